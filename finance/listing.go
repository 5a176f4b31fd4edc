package finance

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const (
	listingSource = "listing"
	// listingDelay gives a gateway's ledger time to catch up after midnight.
	listingDelay = 30 * time.Minute
	// listingRetry is how long a day is left to the replica that claimed it.
	listingRetry = 10 * time.Minute
	listingPage  = 100
)

// ListStatements imports each day that has ended from the gateways that can list
// their transactions. Days missed while nothing ran are made up, for a month back.
func (s *Service) ListStatements(ctx context.Context) (err error) {
	today := s.startOfDay(s.Clock.Now().Add(-listingDelay))
	for _, g := range s.Gateways {
		if lister, ok := g.Driver.(gateways.Lister); ok && !g.Down() {
			if failure := s.listDays(ctx, g, lister, today); failure != nil {
				err = errors.Join(err, fmt.Errorf("list %s: %w", g.Name, failure))
			}
		}
	}
	return err
}

func (s *Service) listDays(ctx context.Context, g *gateways.Gateway, lister gateways.Lister, today time.Time) error {
	for {
		day, err := s.Store.ClaimListing(ctx, g.Name, AddDays(s.dateOf(today), -1), today, listingRetry)
		if err != nil || day == "" {
			return err
		}
		period, err := s.Period(day, day)
		if err != nil {
			return err
		}
		src := source{name: listingSource, fingerprint: day, layout: statement.Layout{Name: listingSource, Driver: g.DriverName, ListsRefunds: true}}
		src.read = func(ctx context.Context, each func(models.StatementLine) error) (*statement.Summary, error) {
			return s.readListing(ctx, g, lister, period, each)
		}
		if _, err := s.importFrom(ctx, g, src, ImportRequest{By: "payonce"}, s.Clock.Now()); err != nil {
			return err
		}
		if err := s.Store.FinishListing(ctx, g.Name, day); err != nil {
			return err
		}
	}
}

func (s *Service) readListing(ctx context.Context, g *gateways.Gateway, lister gateways.Lister, day Period,
	each func(models.StatementLine) error,
) (*statement.Summary, error) {
	summary := &statement.Summary{Zone: s.Zone, Matchable: true, Period: statement.Period{Start: day.Start, End: day.End, Stated: true}}
	seen := map[string]bool{} // numbered pages shift as transactions arrive, and repeat rows
	for line, err := range lister.List(ctx, day.Start, day.End) {
		if err == nil && summary.Lines%listingPage == 0 {
			err = g.Turn(ctx)
		}
		if err != nil {
			return nil, err
		}
		for _, text := range []*string{&line.EntryID, &line.Reference, &line.GatewayID, &line.Receipt, &line.RefundID, &line.Type, &line.Currency} {
			*text = models.Storable(*text)
		}
		if line.Key = cmp.Or(line.EntryID, string(line.Kind)+"/"+line.RefundID); seen[line.Key] {
			continue
		}
		seen[line.Key] = true
		summary.Lines++
		summary.Totals.Add(line)
		if err := each(line); err != nil {
			return nil, err
		}
	}
	return summary, nil
}
