package payments

import (
	"context"
	"errors"
	"slices"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// maxBlindResends is how often a send is repeated as a way of asking, before a query is used.
const maxBlindResends = 2

// inquiry is what one round of questions to a gateway taught.
type inquiry struct {
	payment  *models.Observation // nil if the payment itself was not asked about
	refunds  []models.Observation
	answered bool // every question was
}

// Check asks the gateway about a claimed payment, records the answers, and
// repeats any send that never arrived. The caller has taken a Turn at g.
func (s *Service) Check(ctx context.Context, g *gateways.Gateway, p *models.Payment) error {
	defer s.survive(p)
	ctx, span := s.telemetry.Span(ctx, "poll", p)
	defer span.End()
	source := models.SourcePoll
	if p.Prompted() {
		source = p.PromptedBy
	}
	var q inquiry
	if g.ResendToLearn && p.GatewayID == "" && p.Sends <= maxBlindResends && p.MayResend(g.Deduplicates, s.clock.Now()) {
		q.payment = &models.Observation{Outcome: models.OutcomeUnsent, Source: source}
	} else {
		q = s.inquire(ctx, g, p, source, p.Prompted())
	}
	var resends []transfer
	latest, err := s.record(ctx, p, q, func(c *models.Change) {
		c.Checked(p.Prompts, q.answered)
		resends = beginResends(c, g, q)
	})
	if err != nil {
		return err
	}
	for _, t := range resends {
		latest = s.send(ctx, g, latest, t)
	}
	return nil
}

// beginResends counts a new send for each transfer that the gateway lacks and may safely be sent again.
func beginResends(c *models.Change, g *gateways.Gateway, q inquiry) []transfer {
	missing := func(o models.Observation) bool {
		return o.Outcome == models.OutcomeNotFound || o.Outcome == models.OutcomeUnsent
	}
	if q.payment != nil && missing(*q.payment) && c.MayResend(g.Deduplicates, c.Now()) {
		c.BeginSend()
		return []transfer{{}}
	}
	var resends []transfer
	for _, o := range q.refunds {
		if r := c.Refund(o.RefundID); r != nil && missing(o) && r.MayResend(g.DeduplicatesRefunds, c.Now()) {
			c.BeginRefundSend(r.ID)
			resends = append(resends, transfer{refund: r.ID})
		}
	}
	return resends
}

// inquire asks what is still unknown about a payment or, if thorough, asks about everything.
func (s *Service) inquire(ctx context.Context, g *gateways.Gateway, p *models.Payment, source models.Source, thorough bool) inquiry {
	q, now := inquiry{answered: true}, s.clock.Now()
	if thorough || p.NeedsQuery(now) {
		var o models.Observation
		o, q.answered = ask(ctx, g, p, p.ShouldCancel(now))
		o.Source, o.Seen = source, p.Status
		q.payment = &o
	}
	asked := p.Refunds
	if !thorough {
		asked = slices.DeleteFunc(slices.Clone(asked), func(r models.Refund) bool { return !r.NeedsQuery(now) })
	}
	if p.Status != models.StatusSucceeded || !thorough && len(asked) == 0 {
		return q
	}
	answered := q.payment == nil || g.Turn(ctx) == nil
	if answered {
		q.refunds, answered = g.QueryRefunds(ctx, p, asked)
	}
	q.answered = q.answered && answered
	// A refund that the gateway said nothing of still grows overdue, or is known never to have left.
	for _, r := range asked {
		if slices.ContainsFunc(q.refunds, func(o models.Observation) bool { return p.ObservedRefund(o) == p.Refund(r.ID) }) {
			continue
		}
		o := models.Observation{RefundID: r.ID, Evidence: "no answer"}
		if r.NeverArrived() {
			o.Outcome = models.OutcomeUnsent
		}
		q.refunds = append(q.refunds, o)
	}
	for i := range q.refunds {
		o := &q.refunds[i]
		if o.Source = source; p.ObservedRefund(*o) != nil {
			o.Seen = p.ObservedRefund(*o).Status
		}
	}
	return q
}

// ask makes one query about a payment, withdrawing it first if told to.
func ask(ctx context.Context, g *gateways.Gateway, p *models.Payment, cancel bool) (models.Observation, bool) {
	switch {
	case p.NeverArrived() && !g.Deduplicates:
		// Such a gateway cannot be asked by our reference, and need not be.
		return models.Observation{Outcome: models.OutcomeNotFound, Evidence: "never sent"}, true
	case cancel:
		return g.Cancel(ctx, p)
	}
	return g.Query(ctx, p)
}

// record commits what an inquiry taught, and whatever else the caller adds to the same change.
func (s *Service) record(ctx context.Context, p *models.Payment, q inquiry, also func(*models.Change)) (*models.Payment, error) {
	var falseHint bool
	edit := func(c *models.Change) error {
		if q.payment != nil {
			c.Observe(*q.payment)
		}
		for _, o := range q.refunds {
			c.ObserveRefund(o)
		}
		if also(c); falseHint {
			c.Hint = models.Hint{}
		}
		return nil
	}
	saved, err := s.update(ctx, p, edit, nil)
	if errors.Is(err, store.ErrGatewayIDTaken) && q.payment != nil {
		q.payment, falseHint = new(disowned(*q.payment)), true
		return s.update(ctx, p, edit, nil)
	}
	return saved, err
}

// CheckNow asks the gateway all about a payment, whatever its status, and
// reports whether it answered. If not, the reconciler goes on asking.
func (s *Service) CheckNow(ctx context.Context, id uuid.UUID, source models.Source) (*models.Payment, bool, error) {
	p, err := s.store.Payment(id)
	if err != nil {
		return nil, false, err
	}
	g, err := s.gatewayOf(p)
	if err != nil {
		return nil, false, err
	}
	return s.confirm(ctx, g, p, source, models.Hint{})
}
