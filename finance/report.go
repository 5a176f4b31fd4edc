package finance

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/store"
)

// Report is the reconciliation of a period. No figure in it mixes currencies.
type Report struct {
	Period
	Rows     []Row      `json:"rows" doc:"One for each gateway and currency."`
	Coverage []Coverage `json:"coverage" doc:"Which days have a statement, for each row and each gateway without one."`
	Signoffs []Signoff  `json:"signoffs" doc:"Those that cover any of its days."`

	// Days has the flows of each day, gateway and currency on which anything moved, in that order.
	Days []Day `json:"-"`
}

// Row rolls one gateway's open payments in one currency forward:
// opening + created - succeeded - failed - canceled - expired = closing.
type Row struct {
	Flows
	OpeningPending Figure    `json:"opening_pending"`
	ClosingPending Figure    `json:"closing_pending"`
	OpenByAge      []AgeBand `json:"open_by_age" doc:"closing_pending by age in days on the period's last day, or today if that is earlier."`
}

// Day is one day's flows.
type Day struct {
	Date string `json:"date"`
	Flows
}

// AgeBand is the open payments that were created on some days.
type AgeBand struct {
	Days string `json:"days" enum:"0,1-3,4-7,8-30,31-60,61-90,91+"`
	Figure
	CreatedFrom string `json:"created_from,omitempty" format:"date" doc:"Left out of the oldest band."`
	CreatedTo   string `json:"created_to" format:"date"`
}

var ageBands = []struct {
	name     string
	youngest int
}{{"0", 0}, {"1-3", 1}, {"4-7", 4}, {"8-30", 8}, {"31-60", 31}, {"61-90", 61}, {"91+", 91}}

// Figure is the row's figure for a movement.
func (r Row) Figure(m Movement) Figure {
	switch m {
	case OpeningPending:
		return r.OpeningPending
	case ClosingPending:
		return r.ClosingPending
	default:
		return *r.figure(m)
	}
}

// Report reconciles a period.
func (s *Service) Report(ctx context.Context, p Period) (*Report, error) {
	sums, err := s.Store.MovementSums(ctx, s.Zone.String(), p.Start, p.End)
	if err != nil {
		return nil, err
	}
	b := books{min(p.To, max(p.From, s.Today())), map[bookKey]*Row{}, map[bookKey]*Day{}}
	for _, sum := range sums {
		b.add(s.dateOf(sum.At), s.dateOf(sum.Born), sum)
	}
	report := &Report{Period: p}
	if err := s.addStatements(ctx, report, b); err != nil {
		return nil, err
	}
	return report, nil
}

// RollUp sums the history that is new since it last ran. Reports are right without it, and slower.
func (s *Service) RollUp(ctx context.Context) (err error) {
	for more := true; more && err == nil; {
		more, err = s.Store.RollUp(ctx, s.Zone.String(), s.startOfDay)
	}
	return err
}

// books is a report being added up.
type books struct {
	agedOn string
	rows   map[bookKey]*Row
	days   map[bookKey]*Day
}

type bookKey struct{ date, gateway, currency string }

func (b books) add(date, born string, sum store.MovementSum) {
	row, movement, figure := b.row(sum.Gateway, sum.Currency), Movement(sum.Movement), newFigure(sum.Count, sum.Amount, sum.Currency)
	if movement == OpeningPending {
		row.OpeningPending.Add(figure)
		row.keepOpen(born, figure)
		return
	}
	row.add(movement, resolver(sum.Source), figure)
	b.day(date, sum.Gateway, sum.Currency).add(movement, resolver(sum.Source), figure)
	if movement == Created {
		row.keepOpen(born, figure)
	} else if movement.endsOpen() {
		row.keepOpen(born, figure.negated())
	}
}

func (r *Row) keepOpen(born string, figure Figure) {
	r.ClosingPending.Add(figure)
	band := slices.IndexFunc(r.OpenByAge, func(band AgeBand) bool { return born >= band.CreatedFrom })
	r.OpenByAge[band].Add(figure)
}

func (b books) row(gateway, currency string) *Row {
	key := bookKey{"", gateway, currency}
	if b.rows[key] == nil {
		zero := newFigure(0, decimal.Zero, currency)
		row := &Row{Flows: newFlows(gateway, currency), OpeningPending: zero, ClosingPending: zero}
		for i, band := range ageBands {
			row.OpenByAge = append(row.OpenByAge, AgeBand{Days: band.name, Figure: zero, CreatedTo: AddDays(b.agedOn, -band.youngest)})
			if i > 0 {
				row.OpenByAge[i-1].CreatedFrom = AddDays(b.agedOn, 1-band.youngest)
			}
		}
		b.rows[key] = row
	}
	return b.rows[key]
}

func (b books) day(date, gateway, currency string) *Day {
	key := bookKey{date, gateway, currency}
	if b.days[key] == nil {
		b.days[key] = &Day{date, newFlows(gateway, currency)}
	}
	return b.days[key]
}

// finish leaves out a row whose earlier payments turned out to have all ended before the period.
func (b books) finish() ([]Row, []Day) {
	days := inOrder(b.days)
	return slices.DeleteFunc(inOrder(b.rows), func(r Row) bool {
		return r.OpeningPending.Count == 0 && !slices.ContainsFunc(days, func(d Day) bool { return d.Gateway == r.Gateway && d.Currency == r.Currency })
	}), days
}

func inOrder[T any](items map[bookKey]*T) []T {
	sorted := make([]T, 0, len(items))
	for _, key := range slices.SortedFunc(maps.Keys(items), func(a, b bookKey) int {
		return cmp.Or(cmp.Compare(a.date, b.date), cmp.Compare(a.gateway, b.gateway), cmp.Compare(a.currency, b.currency))
	}) {
		sorted = append(sorted, *items[key])
	}
	return sorted
}
