package finance

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	// reviewBudget is how long one round goes on. What is left stays due for the next.
	reviewBudget = 10 * time.Second
	reviewLease  = 30 * time.Second
	askers       = 8
	// answerWait is how long a finding is held back for a gateway that has not answered.
	answerWait = time.Minute
	// refundWait is how long a refund may stay pending after its money has left the balance.
	refundWait = 10 * 24 * time.Hour
)

// ReviewStatements compares again the lines that are due, and finishes any settling that a crash cut short.
func (s *Service) ReviewStatements(ctx context.Context) error {
	unsettled, err := s.Store.ClaimUnsettledImports(ctx)
	for _, imported := range unsettled {
		s.settleNow(ctx, imported)
	}
	for _, g := range s.Gateways {
		err = errors.Join(err, s.review(ctx, g, false))
	}
	return err
}

// settleNow brings discrepancies into line with an import that went live or void.
// That has been committed, so a failure here is only logged: ReviewStatements tries again.
func (s *Service) settleNow(ctx context.Context, imported store.StatementImport) {
	defer s.holdLease(ctx, imported.Number)()
	if err := s.settle(ctx, imported); err != nil && ctx.Err() == nil {
		s.Log.Warn("could not finish matching a statement", "gateway", imported.Gateway, "error", err)
	}
}

func (s *Service) settle(ctx context.Context, imported store.StatementImport) error {
	if imported.Status == store.ImportVoid {
		if err := s.Store.CloseVoided(ctx, imported.Number); err != nil {
			return err
		}
	}
	if err := s.Store.WakeLines(ctx, imported); err != nil {
		return err
	}
	if g := s.Gateways.Named(imported.Gateway); g != nil {
		if err := s.review(ctx, g, true); err != nil {
			return err
		}
	}
	if err := s.settleOursOnly(ctx, imported); err != nil {
		return err
	}
	return s.Store.MarkSettled(ctx, imported)
}

func (s *Service) review(ctx context.Context, g *gateways.Gateway, settling bool) error {
	dueBy, stop, linked := s.Clock.Now(), time.Now().Add(reviewBudget), false
	for time.Now().Before(stop) {
		due, err := s.Store.ClaimDueLines(ctx, g.Name, settling, dueBy, reviewLease)
		if err != nil {
			return err
		} else if len(due) == 0 {
			break
		}
		reviews, err := s.reviewLines(ctx, g, due, stop)
		if err == nil {
			err = s.Store.SaveReviews(ctx, g.Name, reviews)
		}
		if err != nil {
			return err
		}
		for _, line := range due {
			linked = linked || line.Result == store.LineMatched
		}
	}
	if linked {
		return s.closeOursOnly(ctx, g.Name)
	}
	return nil
}

// reviewLines asks the gateway about each payment that a line newly disagrees
// with. Only what still disagrees after its answer becomes a discrepancy.
func (s *Service) reviewLines(ctx context.Context, g *gateways.Gateway, due []store.DueLine, stop time.Time) ([]store.Review, error) {
	reviews, err := s.compareDue(ctx, g, due)
	if err != nil {
		return nil, err
	}
	toAsk := map[uuid.UUID]bool{}
	for _, r := range reviews {
		if mustAsk(r) && r.Line.AskedAt.IsZero() {
			toAsk[r.Line.PaymentID.UUID] = true
		}
	}
	answers, err := s.ask(ctx, toAsk, stop)
	if err == nil && len(answers) > 0 {
		reviews, err = s.compareDue(ctx, g, due)
	}
	now := s.Clock.Now()
	for i := 0; i < len(reviews) && err == nil; i++ {
		r, line := &reviews[i], reviews[i].Line
		answered, asked := answers[line.PaymentID.UUID]
		if line.AskedAt.IsZero() && (asked || !mustAsk(*r)) {
			line.AskedAt = now
		}
		if r.Finding != nil || line.Result == store.LineUnknown {
			line.ReviewAt = now.Add(reviewInterval(now.Sub(due[i].ImportedAt), line.PaymentID.Valid))
		}
		if r.Finding == nil {
			continue
		}
		if mustAsk(*r) && !answered && !line.DiscrepancyID.Valid {
			answered, err = s.answeredSince(line, now)
		} else {
			answered = true
		}
		inTransit := r.Finding.Kind == models.StatusMismatch && line.OurRefundID.Valid &&
			r.Finding.Ours.Status == string(models.StatusPending) && now.Sub(line.At) < refundWait
		if !answered {
			line.ReviewAt = now.Add(time.Second)
		}
		if !answered || inTransit {
			line.Result, r.Finding = store.LineChecking, nil
		}
	}
	return reviews, err
}

func mustAsk(r store.Review) bool {
	return r.Finding != nil && r.Line.PaymentID.Valid && r.Finding.Kind != models.Disputed
}

// answeredSince reports whether the reconciler has had the answer that a line asked for, or has had time enough.
func (s *Service) answeredSince(line *store.Line, now time.Time) (bool, error) {
	if line.AskedAt.IsZero() || now.Sub(line.AskedAt) >= answerWait {
		return !line.AskedAt.IsZero(), nil
	}
	p, err := s.Store.Payment(line.PaymentID.UUID)
	return err == nil && !p.Prompted(), err
}

// reviewInterval grows with the wait so far. A line that names no payment seldom comes to.
func reviewInterval(waited time.Duration, hasPayment bool) time.Duration {
	if hasPayment {
		return min(max(waited/5, 2*time.Second), time.Hour)
	}
	return max(waited, time.Minute)
}

func (s *Service) compareDue(ctx context.Context, g *gateways.Gateway, due []store.DueLine) ([]store.Review, error) {
	lines := make([]*store.Line, len(due))
	for i := range due {
		lines[i] = &due[i].Line
	}
	payments, err := s.Store.Counterparts(ctx, g.Name, lines)
	if err == nil {
		err = s.weighRefunds(ctx, g.Name, due, payments)
	}
	if err != nil {
		return nil, err
	}
	reviews := make([]store.Review, len(due))
	for i, line := range lines {
		line.OurRefundID = uuid.NullUUID{} // an earlier comparison may have chosen another
		reviews[i] = store.Review{Line: line, Finding: comparison{line, payments[i], due[i].OtherLines, sameIDs(g, line)}.compare()}
	}
	return reviews, nil
}

// sameIDs holds for a refund listed through the API, and for Stripe's ids, which are known by their
// shape. Elsewhere a file may show another id than the API did, so a difference proves nothing by itself.
func sameIDs(g *gateways.Gateway, line *store.Line) bool {
	if listed := line.Row == 0; listed && line.RefundID != "" {
		return true
	}
	id := cmp.Or(line.RefundID, line.Receipt)
	return g.DriverName == "stripe" && slices.ContainsFunc([]string{"ch_", "py_", "re_", "pyr_"}, func(prefix string) bool { return strings.HasPrefix(id, prefix) })
}

// ask queries the gateway about the payments, within its rate limit and until stop.
// The result has those that were asked about, and whether each was answered.
func (s *Service) ask(ctx context.Context, payments map[uuid.UUID]bool, stop time.Time) (map[uuid.UUID]bool, error) {
	var mu sync.Mutex
	answers := map[uuid.UUID]bool{}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(askers)
	for id := range payments {
		if !time.Now().Before(stop) {
			break
		}
		group.Go(func() error {
			_, answered, err := s.Payments.CheckNow(ctx, id, models.SourceStatement)
			mu.Lock()
			defer mu.Unlock()
			answers[id] = answered
			return err
		})
	}
	return answers, group.Wait()
}
