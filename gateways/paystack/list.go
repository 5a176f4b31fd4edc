package paystack

import (
	"cmp"
	"context"
	"errors"
	"iter"
	"net/url"
	"strconv"
	"strings"
	"time"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const (
	pageSize = 100
	// Listings filter by the time of creation, and money moves later: by up to this much for a refund.
	refundDelay = 30 * 24 * time.Hour
)

var errUnreadableRow = errors.New("a listed transaction has no readable date, amount or currency")

// dates has both of Paystack's spellings.
type dates struct {
	PaidAt         string `json:"paid_at"`
	PaidAtCamel    string `json:"paidAt"`
	RefundedAt     string `json:"refunded_at"`
	CreatedAt      string `json:"created_at"`
	CreatedAtCamel string `json:"createdAt"`
}

// pages yields every row of a listing.
func pages[T any](ctx context.Context, d *driver, path string, query url.Values) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		query.Set("perPage", strconv.Itoa(pageSize))
		for page := 1; ; page++ {
			query.Set("page", strconv.Itoa(page))
			answer, err := call[[]T](ctx, d, gateways.Get(path+"?"+query.Encode()))
			if err == nil && (!answer.ok() || answer.Data == nil) {
				_, err = answer.unexpected()
			}
			if err != nil {
				yield(*new(T), err)
				return
			}
			for _, row := range answer.Data {
				if !yield(row, nil) {
					return
				}
			}
			last, uncounted := strconv.Atoi(string(answer.Meta.PageCount))
			if uncounted == nil && page >= last || uncounted != nil && len(answer.Data) < pageSize {
				return
			}
		}
	}
}

// List yields paid transactions and processed refunds, each dated when its money moved.
func (d *driver) List(ctx context.Context, from, to time.Time) iter.Seq2[models.StatementLine, error] {
	return func(yield func(models.StatementLine, error) bool) {
		if list(ctx, d, "/transaction", from, to, pageWatch, transaction.line, yield) {
			list(ctx, d, "/refund", from, to, refundDelay, refund.line, yield)
		}
	}
}

// list reports whether it reached the end. A row that moved no money has a line without a Kind.
func list[T any](ctx context.Context, d *driver, path string, from, to time.Time, delay time.Duration,
	lineOf func(T) (models.StatementLine, error), yield func(models.StatementLine, error) bool,
) bool {
	window := url.Values{"from": {from.Add(-delay).UTC().Format(time.RFC3339)}, "to": {to.Add(time.Second).UTC().Format(time.RFC3339)}}
	for row, err := range pages[T](ctx, d, path, window) {
		var line models.StatementLine
		if err == nil {
			line, err = lineOf(row)
		}
		if err != nil {
			yield(models.StatementLine{}, err)
			return false
		}
		if line.Kind != "" && !line.At.Before(from) && line.At.Before(to) && !yield(line, nil) {
			return false
		}
	}
	return true
}

func (t transaction) line() (models.StatementLine, error) {
	if !t.paid() {
		return models.StatementLine{}, nil
	}
	line, err := newLine(t.dates, t.Amount, t.Currency)
	fee, _ := t.Fees.Amount()
	line.Kind, line.Type, line.Fee = models.LineCollection, t.Status, fee.Shift(-decimals)
	line.Reference, line.GatewayID, line.EntryID = string(t.Reference), string(t.ID), string(t.ID)
	return line, err
}

func (r refund) line() (models.StatementLine, error) {
	if r.Status != "processed" {
		return models.StatementLine{}, nil
	}
	line, err := newLine(r.dates, r.Amount, r.Currency)
	line.Kind, line.Type, line.Gross = models.LineRefund, "refund", line.Gross.Neg()
	line.GatewayID, line.RefundID = r.transactionID(), string(r.ID)
	if _, ours := models.ParseID(models.RefundPrefix, r.MerchantNote); ours {
		line.Reference = r.MerchantNote
	}
	return line, err
}

func newLine(d dates, amount, currency gateways.Text) (models.StatementLine, error) {
	at, err := time.Parse(time.RFC3339, cmp.Or(d.RefundedAt, d.PaidAt, d.PaidAtCamel, d.CreatedAt, d.CreatedAtCamel))
	gross, readable := amount.Amount()
	if err != nil || !readable || currency == "" {
		return models.StatementLine{}, errUnreadableRow
	}
	return models.StatementLine{At: at.UTC(), Currency: strings.ToUpper(string(currency)), Gross: gross.Shift(-decimals)}, nil
}
