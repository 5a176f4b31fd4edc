package statement

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// Summary is what a whole file says.
type Summary struct {
	Layout Layout
	Zone   *time.Location // that its times were read in
	Rows   int            // of data
	Lines  int
	Period Period
	Totals Totals

	// Matchable is false for a file whose payments carry no id. It gives totals
	// only, and AskFor names the columns to download.
	Matchable bool
	AskFor    []string

	Notes []string // what the uploader should know about how it was read
}

// Period is the time that a file covers.
type Period struct {
	// Start and End are the midnights around its days; End is excluded.
	Start, End time.Time
	// Stated is true if the uploader or the file gave both ends. Otherwise they
	// are those of the days of its first and last line.
	Stated bool
	// First and Last are the times of its earliest and latest line, if it has any.
	First, Last time.Time
}

// From is the first day, as YYYY-MM-DD.
func (p Period) From() string { return p.Start.Format(time.DateOnly) }

// To is the last day, as YYYY-MM-DD.
func (p Period) To() string { return p.End.AddDate(0, 0, -1).Format(time.DateOnly) }

// Figure is a number of lines and their sum.
type Figure struct {
	Count  int
	Amount decimal.Decimal
}

func (f *Figure) add(amount decimal.Decimal) { f.Count, f.Amount = f.Count+1, f.Amount.Add(amount) }

// Total sums one currency. Refunds and Fees are positive when they cost money;
// the rest are signed by what they did to the balance.
type Total struct {
	Currency                           string
	Collections, Refunds, Fees         Figure
	Disputes, Payouts, Internal, Other Figure
	Unpaid                             int
}

// Net is the change in the balance.
func (t Total) Net() decimal.Decimal {
	return decimal.Sum(t.Collections.Amount, t.Refunds.Amount.Neg(), t.Fees.Amount.Neg(),
		t.Disputes.Amount, t.Payouts.Amount, t.Internal.Amount, t.Other.Amount)
}

// Totals has one Total for each currency, in alphabetical order.
type Totals []Total

// Add counts a line.
func (totals *Totals) Add(line models.StatementLine) {
	i, found := slices.BinarySearchFunc(*totals, line.Currency, func(t Total, currency string) int { return strings.Compare(t.Currency, currency) })
	if !found {
		*totals = slices.Insert(*totals, i, Total{Currency: line.Currency})
	}
	t := &(*totals)[i]
	if !line.Fee.IsZero() {
		t.Fees.add(line.Fee)
	}
	switch line.Kind {
	case models.LineCollection:
		t.Collections.add(line.Gross)
	case models.LineRefund:
		t.Refunds.add(line.Gross.Neg())
	case models.LineDispute:
		t.Disputes.add(line.Gross)
	case models.LinePayout:
		t.Payouts.add(line.Gross)
	case models.LineInternal:
		t.Internal.add(line.Gross)
	case models.LineOther:
		t.Other.add(line.Gross)
	case models.LineUnpaid:
		t.Unpaid++
	case models.LineFee:
	}
}

// tally is what a reading gathers for its summary.
type tally struct {
	rows, lines                 int
	totals                      Totals
	first, last                 time.Time
	paidIn, withdrawn           units
	withID, withoutID           int
	sawClock                    bool
	unknown, wrongWay, repeated remark
}

// remark counts the rows that have something in common.
type remark struct{ count, firstRow int }

func (m *remark) note(row int) {
	if m.count++; m.count == 1 {
		m.firstRow = row
	}
}

func (t *tally) add(line models.StatementLine) {
	t.lines++
	t.totals.Add(line)
	if line.Cumulative {
		return // its date says nothing about which payments the file lists
	}
	if t.first.IsZero() || line.At.Before(t.first) {
		t.first = line.At
	}
	if line.At.After(t.last) {
		t.last = line.At
	}
	if line.Kind == models.LineCollection || line.Kind == models.LineRefund {
		if line.Reference == "" && line.GatewayID == "" && line.Receipt == "" && line.RefundID == "" {
			t.withoutID++
		} else {
			t.withID++
		}
	}
}

func (r *reading) summary() (*Summary, error) {
	t := &r.tally
	s := &Summary{
		Layout: r.file.Layout(), Zone: r.clock(), Rows: t.rows, Lines: t.lines, Totals: t.totals,
		Matchable: t.withID > 0 || t.withoutID == 0,
	}
	if !s.Matchable {
		s.AskFor = slices.Clone(r.layout.idAdvice)
		s.Notes = append(s.Notes, "The file has no ids to match on, so it gives totals only. Download it with the columns "+strings.Join(s.AskFor, ", ")+".")
	}
	if !r.inUTC() && t.sawClock && r.settings.zone == nil {
		s.Notes = append(s.Notes, "The file names no time zone, so its times were read in "+s.Zone.String()+". Set timezone if that is wrong.")
	}
	if !r.has(fieldCurrency) && r.settings.currency == "" && r.layout.currency == "" && len(s.Totals) > 0 {
		s.Notes = append(s.Notes, "The file names no currency, so it was read in "+s.Totals[0].Currency+". Set currency if that is wrong.")
	}
	for _, m := range []struct {
		remark
		text string
	}{
		{t.unknown, "Rows of an unknown type, counted under other"},
		{t.wrongWay, "Rows whose sign does not fit their type, counted under other"},
		{t.repeated, "Rows that repeat an earlier one, counted once"},
	} {
		if m.count > 0 {
			s.Notes = append(s.Notes, fmt.Sprintf("%s: %d, the first in row %d.", m.text, m.count, m.firstRow))
		}
	}
	whole := r.titleTotalsAgree()
	if !whole {
		s.Notes = append(s.Notes, "The rows do not add up to the totals above the header, so some are missing or changed.")
	}
	var err error
	s.Period, err = r.period(whole)
	return s, err
}
