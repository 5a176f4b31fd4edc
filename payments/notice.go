package payments

import (
	"context"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// How long someone who is waiting for our answer waits for the rate limit, and then for the gateway too.
const (
	turnWait    = time.Second
	confirmWait = 3500 * time.Millisecond
)

// Notify acts on a gateway's callback about p. Trusted says that it bore a
// signature or the payment's own token. When Notify returns nil, what the
// callback taught us, or the need to ask, is committed.
func (s *Service) Notify(ctx context.Context, g *gateways.Gateway, p *models.Payment, n gateways.Notice, trusted bool) error {
	ctx, span := s.telemetry.Span(context.WithoutCancel(ctx), "callback", p)
	defer span.End()
	if !trusted {
		n = gateways.Notice{Hint: models.Hint{Paid: n.Hint.Paid}}
	}
	if n.Evidence == nil && n.Dispute == nil {
		_, _, err := s.confirm(ctx, g, p, models.SourceWebhook, n.Hint)
		return err
	}
	_, err := s.update(ctx, p, func(c *models.Change) error {
		if n.Dispute != nil {
			c.Dispute(*n.Dispute)
		}
		if n.Evidence != nil {
			o := *n.Evidence
			// Events come in any order, so one contradicts nothing; but a refund's
			// only result may follow a person's guess at it.
			if o.Source = models.SourceWebhook; o.RefundID != uuid.Nil && c.Refund(o.RefundID) != nil {
				o.Seen = c.Refund(o.RefundID).Status
			}
			observe(c, o)
		}
		return nil
	}, nil)
	return err
}

// confirm queries at once if the gateway and its rate limit allow, and otherwise leaves the payment due.
func (s *Service) confirm(ctx context.Context, g *gateways.Gateway, p *models.Payment, source models.Source, hint models.Hint) (*models.Payment, bool, error) {
	var q inquiry
	if !g.Down() && takeTurn(ctx, g) {
		hinted := models.Edit(p, s.clock.Now())
		hinted.Heed(hint)
		// Running out of our own patience is no fault of the gateway's, so this cancels and sets no deadline.
		asking, cancel := context.WithCancel(ctx)
		impatience := time.AfterFunc(confirmWait, cancel)
		q = s.inquire(asking, g, &hinted.Payment, source, true)
		impatience.Stop()
		cancel()
	}
	latest, err := s.record(ctx, p, q, func(c *models.Change) {
		c.Heed(hint)
		if q.answered {
			c.Checked(p.Prompts, true)
		} else {
			c.Prompt(source)
		}
	})
	return latest, q.answered, err
}

func takeTurn(ctx context.Context, g *gateways.Gateway) bool {
	ctx, cancel := context.WithTimeout(ctx, turnWait)
	defer cancel()
	return g.Turn(ctx) == nil
}
