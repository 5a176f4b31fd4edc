package payments

import (
	"context"

	"github.com/google/uuid"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
)

var errVersionMismatch = models.Refuse(models.CodeVersionMismatch, "The payment has changed since the version in If-Match. Read it again.")

// Cancel ends an unpaid payment, after asking its gateway. One that cannot be
// ended is refused or, with abandon, left pending with its order freed.
// matches says whether the caller accepts a version.
func (s *Service) Cancel(ctx context.Context, caller *auth.Caller, id uuid.UUID, abandon bool, matches func(version int) bool) (*models.Payment, error) {
	if abandon && caller.Role != auth.Merchant {
		return nil, auth.ErrForbidden
	}
	p, err := s.Get(caller, id)
	switch {
	case err != nil:
		return nil, err
	case p.Status == models.StatusCanceled, abandon && p.Abandoned && p.Status.Open():
		return p, nil // a repeat, whose If-Match the first one outdated
	case !matches(p.Version):
		return nil, errVersionMismatch
	}
	answered := true
	if p.Status.Open() {
		if p, answered, err = s.withdraw(context.WithoutCancel(ctx), p, abandon); err != nil {
			return nil, err
		}
	}
	switch {
	case p.Status == models.StatusSucceeded:
		return nil, models.Refuse(models.CodeNotCancelable, "The money has moved. Refund the payment instead.")
	case !p.Status.Open(), abandon:
		return p, nil
	case !answered && p.Status == models.StatusRequiresAction:
		return nil, models.Refuse(models.CodeGatewayUnavailable, "The gateway did not answer, so the payment may still be payable. Cancel it again.")
	}
	return nil, models.Refuse(models.CodeNotCancelable, "A prompt or a charge is under way, and cannot be called back.")
}

func (s *Service) withdraw(ctx context.Context, p *models.Payment, abandon bool) (*models.Payment, bool, error) {
	ctx, span := s.telemetry.Span(ctx, "cancel", p)
	defer span.End()
	g, err := s.gatewayOf(p)
	if err != nil {
		return nil, false, err
	}
	if !takeTurn(ctx, g) {
		return nil, false, models.Refuse(models.CodeOverloaded, "The gateway's rate limit leaves no room to ask it now. Cancel again shortly.")
	}
	o, answered := ask(ctx, g, p, p.Status == models.StatusRequiresAction)
	if o.Outcome == models.OutcomeNeedsAction && p.Status == models.StatusPending {
		// Only the gateway's reply to us had been lost or slow.
		learnt := models.Edit(p, s.clock.Now())
		learnt.Observe(o)
		o, answered = ask(ctx, g, &learnt.Payment, true)
	}
	o.Source, o.Seen = models.SourceRequest, p.Status
	p, err = s.record(ctx, p, inquiry{payment: &o}, func(c *models.Change) {
		// Decided on the latest version, in case a resend has begun since we asked.
		if o.Outcome == models.OutcomeNotFound && c.NeverArrived() {
			c.Observe(models.Observation{Outcome: models.OutcomeCanceled, Source: o.Source, Evidence: "never sent"})
		}
		if abandon {
			c.Abandon()
		}
	})
	return p, answered, err
}
