package finance

import (
	"context"
	"slices"
	"time"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// StatementFigures are a gateway's own account. Refunds and Fees are positive
// when they cost money; the rest are signed by what they did to the balance.
type StatementFigures struct {
	Collections Figure `json:"collections"`
	Refunds     Figure `json:"refunds"`
	Fees        Figure `json:"fees"`
	Disputes    Figure `json:"disputes"`
	Payouts     Figure `json:"payouts"`
	Internal    Figure `json:"internal"`
	Other       Figure `json:"other"`
	Net         Amount `json:"net" doc:"collections - refunds - fees + disputes"`
	Difference  Amount `json:"difference" doc:"Its collections less refunds, less our net_collected, on the days that have a whole statement. Our refunds are left out where its layout lists none."`
	LateLines   int64  `json:"late_lines" doc:"Lines for days already signed off, which count on the day that they were imported, and not in the difference."`
}

var statementParts = []struct {
	name string
	of   func(*StatementFigures) *Figure
}{
	{"collections", func(f *StatementFigures) *Figure { return &f.Collections }},
	{"refunds", func(f *StatementFigures) *Figure { return &f.Refunds }},
	{"fees", func(f *StatementFigures) *Figure { return &f.Fees }},
	{"disputes", func(f *StatementFigures) *Figure { return &f.Disputes }},
	{"payouts", func(f *StatementFigures) *Figure { return &f.Payouts }},
	{"internal", func(f *StatementFigures) *Figure { return &f.Internal }},
	{"other", func(f *StatementFigures) *Figure { return &f.Other }},
}

// stated is the flows' statement figures, which begin at zero.
func (f *Flows) stated() *StatementFigures {
	if f.Statement == nil {
		zero := newFigure(0, decimal.Zero, f.Currency)
		f.Statement = &StatementFigures{zero, zero, zero, zero, zero, zero, zero, zero.Amount, zero.Amount, 0}
	}
	return f.Statement
}

func (f *StatementFigures) add(other StatementFigures) {
	for _, part := range statementParts {
		part.of(f).Add(*part.of(&other))
	}
	f.Net = Amount{f.Collections.Amount.Sub(f.Refunds.Amount.Decimal).Sub(f.Fees.Amount.Decimal).Add(f.Disputes.Amount.Decimal)}
	f.Difference, f.LateLines = Amount{f.Difference.Add(other.Difference.Decimal)}, f.LateLines+other.LateLines
}

func statedFigures(sum store.StatedSum) StatementFigures {
	f := StatementFigures{Fees: newFigure(sum.FeeCount, sum.Fee, sum.Currency)}
	gross := newFigure(sum.Count, sum.Gross, sum.Currency)
	switch sum.Kind {
	case models.LineCollection:
		f.Collections, f.Difference = gross, gross.Amount
	case models.LineRefund:
		f.Refunds, f.Difference = Figure{gross.Count, gross.negated().Amount}, gross.Amount
	case models.LineDispute:
		f.Disputes = gross
	case models.LinePayout:
		f.Payouts = gross
	case models.LineInternal:
		f.Internal = gross
	case models.LineOther:
		f.Other = gross
	case models.LineFee, models.LineUnpaid:
	}
	if sum.Late {
		f.Difference, f.LateLines = Amount{}, sum.Count
	}
	return f
}

func (b books) state(date, gateway, currency string, figures StatementFigures) {
	b.day(date, gateway, currency).stated().add(figures)
	b.row(gateway, currency).stated().add(figures)
}

// addStatements completes a report with what the gateways say: as it was
// frozen for the days that are signed off, and as it stands for the others.
func (s *Service) addStatements(ctx context.Context, report *Report, b books) error {
	dates := report.dates(s.Today())
	signoffs, err := s.signedPeriods(ctx, store.SignedFilter{Since: report.From, Before: AddDays(report.To, 1)})
	if err != nil {
		return err
	}
	statements, err := s.Store.StatedDaysBetween(ctx, report.From, report.To)
	if err != nil {
		return err
	}
	record := statementRecord{s, signoffs, statements}
	if err := record.addSums(ctx, b, report.Period); err != nil {
		return err
	}
	report.Signoffs = make([]Signoff, len(signoffs))
	for i, signoff := range signoffs {
		report.Signoffs[i] = signoff.view().Signoff
	}
	rows, days := b.finish()
	report.Coverage = record.coverage(rows, dates)
	record.statements = slices.DeleteFunc(statements, func(s store.StatedDays) bool { return !s.Refunds })
	refundCoverage := record.coverage(rows, dates)
	for _, d := range days {
		_, covered := slices.BinarySearch(report.CoverageOf(d.Gateway, d.Currency).With, d.Date)
		_, listsRefunds := slices.BinarySearch(coverageOf(refundCoverage, d.Gateway, d.Currency).With, d.Date)
		switch {
		case record.signoffOf(d.Date) != nil:
		case covered && !listsRefunds && (d.Statement == nil || d.Statement.Refunds.Count == 0):
			// The statement is silent on refunds, so ours have nothing set against them.
			b.state(d.Date, d.Gateway, d.Currency, StatementFigures{Difference: d.Collected.negated().Amount})
		case covered:
			b.state(d.Date, d.Gateway, d.Currency, StatementFigures{Difference: Amount{d.NetCollected.Neg()}})
		case d.Statement != nil:
			// Lines from a part of a day have nothing of ours set against them, so they are no difference.
			b.state(d.Date, d.Gateway, d.Currency, StatementFigures{Difference: Amount{d.Statement.Difference.Neg()}})
		}
	}
	report.Rows, report.Days = b.finish()
	if len(signoffs) == 1 && signoffs[0].From == report.From && signoffs[0].To == report.To {
		// As it was signed, even if the time zone has changed since.
		report.Timezone, report.Rows, report.Coverage = signoffs[0].Timezone, signoffs[0].Rows, signoffs[0].Coverage
	}
	return nil
}

// statementRecord is the statements and sign-offs that touch a period.
type statementRecord struct {
	*Service
	signoffs   []signed
	statements []store.StatedDays
}

func (r statementRecord) signoffOf(date string) *signed {
	if i := slices.IndexFunc(r.signoffs, func(s signed) bool { return s.From <= date && date <= s.To }); i >= 0 {
		return &r.signoffs[i]
	}
	return nil
}

func (r statementRecord) addSums(ctx context.Context, b books, p Period) error {
	dates := p.dates(p.To)
	midnights := make([]time.Time, len(dates))
	for i, date := range dates {
		midnights[i] = r.startOf(calendarDay(date))
	}
	sums, err := r.Store.StatedSums(ctx, append(midnights, p.End))
	for _, sum := range sums {
		if date := dates[sum.Day]; r.signoffOf(date) == nil && sum.Kind != models.LineUnpaid {
			b.state(date, sum.Gateway, sum.Currency, statedFigures(sum))
		}
	}
	for _, signoff := range r.signoffs {
		for _, d := range signoff.Days {
			if p.From <= d.Date && d.Date <= p.To {
				b.state(d.Date, d.Gateway, d.Currency, d.StatementFigures)
			}
		}
	}
	return err
}
