package finance

import (
	"context"
	"slices"
	"time"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/store"
)

const (
	// clockSkew allows for a gateway's clock that is behind ours.
	clockSkew = 5 * time.Minute
	// postingLag is how long after our record a gateway may date a payment.
	postingLag = time.Hour
)

func earlierOf(a, b time.Time) time.Time {
	if b.Before(a) {
		return b
	}
	return a
}

func laterOf(a, b time.Time) time.Time {
	if b.After(a) {
		return b
	}
	return a
}

// coverage is the time that a statement covers, and the part of it in which a
// missing payment cannot be timing. Near a midnight it may be in the next file,
// the more so if the file's clock is not ours.
func coverage(p statement.Period, clock *time.Location, received time.Time) (covers, surely store.Span) {
	byTheirClock := func(midnight time.Time) time.Time {
		return time.Date(midnight.Year(), midnight.Month(), midnight.Day(), 0, 0, 0, 0, clock)
	}
	covers = store.Span{Start: p.Start, End: p.End}
	surely = store.Span{
		Start: laterOf(p.Start, byTheirClock(p.Start)).Add(clockSkew),
		End:   earlierOf(p.End, byTheirClock(p.End)).Add(-postingLag),
	}
	if !p.First.IsZero() {
		surely.Start = earlierOf(surely.Start, laterOf(p.First, p.Start))
	}
	if received.Before(p.End) {
		// Its last day has not ended. It can speak for no more than had happened when it was sent.
		covers.End = received
		if !p.Stated {
			covers.End = earlierOf(received, p.Last.Add(time.Minute))
		}
		if surely.End = laterOf(surely.End, p.Last.Add(time.Minute)); surely.End.After(covers.End) {
			surely.End = covers.End
		}
	}
	return covers, surely
}

// windows joins the live imports that touch, for each currency, so that only the outer edges are in doubt.
func windows(imports []store.StatementImport) []store.Window {
	slices.SortFunc(imports, func(a, b store.StatementImport) int { return a.Covers.Start.Compare(b.Covers.Start) })
	currencies := []string{""}
	for _, i := range imports {
		currencies = append(currencies, i.Currencies...)
	}
	slices.Sort(currencies)
	all := []store.Window{}
	for _, currency := range slices.Compact(currencies) {
		for _, refunds := range []bool{false, true} {
			var reached time.Time
			for _, i := range imports {
				if !i.Matchable || refunds && !i.ListsRefunds || i.Currencies != nil && !slices.Contains(i.Currencies, currency) ||
					!i.Surely.End.After(i.Surely.Start) {
					continue
				}
				if reached.IsZero() || i.Covers.Start.After(reached) {
					all = append(all, store.Window{Currency: currency, Refunds: refunds, Start: i.Surely.Start})
				}
				w := &all[len(all)-1]
				w.Start, w.End, reached = earlierOf(w.Start, i.Surely.Start), laterOf(w.End, i.Surely.End), laterOf(reached, i.Covers.End)
			}
		}
	}
	return all
}

func (s *Service) liveWindows(ctx context.Context, gateway string) ([]store.Window, error) {
	live, err := s.Store.StatementImports(ctx, store.ImportFilter{Gateway: gateway, Live: true})
	return windows(live), err
}

// settleOursOnly looks a day past each end of the import, whose neighbours' edges it may have put beyond doubt.
func (s *Service) settleOursOnly(ctx context.Context, imported store.StatementImport) error {
	covered, err := s.liveWindows(ctx, imported.Gateway)
	if err == nil && imported.Matchable && len(covered) > 0 {
		around := store.Span{Start: imported.Covers.Start.AddDate(0, 0, -1), End: imported.Covers.End.AddDate(0, 0, 1)}
		err = s.Store.OpenOursOnly(ctx, imported.Gateway, covered, around)
	}
	if err != nil {
		return err
	}
	return s.closeOursOnly(ctx, imported.Gateway)
}

// closeOursOnly reads the imports afresh: another may have gone live or void meanwhile.
func (s *Service) closeOursOnly(ctx context.Context, gateway string) error {
	covered, err := s.liveWindows(ctx, gateway)
	if err != nil {
		return err
	}
	return s.Store.CloseOursOnly(ctx, gateway, covered)
}
