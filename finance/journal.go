package finance

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"
)

// JournalLine is one side of an entry. Each entry is two lines in one currency, a debit and an equal credit.
type JournalLine struct {
	Entry       string `json:"entry" doc:"The same in every export that holds the entry's day."`
	Date        string `json:"date" format:"date"`
	Account     string `json:"account"`
	Debit       Amount `json:"debit"`
	Credit      Amount `json:"credit"`
	Currency    string `json:"currency"`
	Gateway     string `json:"gateway"`
	Description string `json:"description"`
}

// posting moves money between a gateway's clearing account and another.
type posting struct {
	name    string
	account string
	figure  Figure // a positive amount goes into clearing
}

// Collections and refunds come from our records. The rest only a statement knows.
func (d Day) postings() []posting {
	out := func(f Figure) Figure { return Figure{f.Count, f.negated().Amount} }
	postings := []posting{
		{"collections", "Receivable", d.Collected},
		{"refunds", "Refunds", out(d.Refunded)},
		{"reversed-refunds", "Refunds", d.RefundReversed},
	}
	if stated := d.Statement; stated != nil {
		postings = append(postings,
			posting{"fees", "Fees", out(stated.Fees)},
			posting{"disputes", "Disputes", stated.Disputes},
			posting{"payouts", "Bank", stated.Payouts},
			posting{"transfers", "Transfers", stated.Internal},
			posting{"other", "Suspense", stated.Other})
	}
	return postings
}

// Journal has one entry for each day, gateway, currency and kind of money moved.
func (s *Service) Journal(ctx context.Context, p Period) (lines []JournalLine, err error) {
	report, err := s.Report(ctx, p)
	if err != nil {
		return nil, err
	}
	for _, day := range report.Days {
		for _, post := range day.postings() {
			if !post.figure.Amount.IsZero() {
				lines = append(lines, day.entry(post)...)
			}
		}
	}
	return lines, nil
}

func (d Day) entry(post posting) []JournalLine {
	zero, amount := newAmount(decimal.Zero, d.Currency), Amount{post.figure.Amount.Abs()}
	debit := JournalLine{
		Entry: fmt.Sprintf("%s/%s/%s/%s", d.Date, d.Gateway, d.Currency, post.name), Date: d.Date,
		Account: "Clearing:" + d.Gateway + ":" + d.Currency, Debit: amount, Credit: zero, Currency: d.Currency, Gateway: d.Gateway,
		Description: fmt.Sprintf("%s %s (%d)", d.Gateway, post.name, post.figure.Count),
	}
	credit := debit
	credit.Account, credit.Debit, credit.Credit = post.account, zero, amount
	if post.figure.Amount.IsNegative() {
		debit.Account, credit.Account = credit.Account, debit.Account
	}
	return []JournalLine{debit, credit}
}
