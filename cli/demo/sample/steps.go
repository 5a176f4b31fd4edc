package sample

import (
	"context"
	"time"

	"github.com/payonce/payonce/models"
)

// step is one thing that the shop, the payer, the gateway or payonce does about a sale.
type step func(context.Context, *history, *sale) error

func create(ctx context.Context, h *history, s *sale) error {
	_, err := h.Payments.Create(ctx, h.shop, s.request.OrderID, &s.request)
	return err
}

func approve(_ context.Context, h *history, s *sale) error { return h.sandbox.Approve(s.id.String()) }

func decline(_ context.Context, h *history, s *sale) error { return h.sandbox.Decline(s.id.String()) }

// check does what the reconciler would have by now.
func check(ctx context.Context, h *history, s *sale) error {
	_, _, err := h.Payments.CheckNow(ctx, s.id, models.SourcePoll)
	return err
}

func refund(ctx context.Context, h *history, s *sale) error {
	_, err := h.Payments.Refund(ctx, h.shop, s.id, s.request.OrderID, models.RefundRequest{All: true})
	if err == nil {
		err = h.sandbox.SettleRefund(s.id.String(), "", string(models.StatusSucceeded))
	}
	if err != nil {
		return err
	}
	return h.until(ctx, s, func(p *models.Payment) bool { return p.AmountRefunded.IsPositive() })
}

func dispute(ctx context.Context, h *history, s *sale) error {
	if err := h.sandbox.Dispute(s.id.String()); err != nil {
		return err
	}
	return h.until(ctx, s, func(p *models.Payment) bool { return len(p.Flags) > 0 })
}

func await(status models.Status) step {
	return func(ctx context.Context, h *history, s *sale) error {
		return h.until(ctx, s, func(p *models.Payment) bool { return p.Status == status })
	}
}

// until holds the clock while a callback is on its way, and asks the gateway if none comes.
func (h *history) until(ctx context.Context, s *sale, arrived func(*models.Payment) bool) error {
	for giveUp := time.Now().Add(500 * time.Millisecond); time.Now().Before(giveUp); {
		time.Sleep(2 * time.Millisecond)
		if p, err := h.Store.Payment(s.id); err != nil || arrived(p) {
			return err
		}
	}
	return check(ctx, h, s)
}
