package payments

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// Refund makes the one refund that a key names, or returns the first reply to that key.
func (s *Service) Refund(ctx context.Context, caller *auth.Caller, payment uuid.UUID, key string, request models.RefundRequest) (Reply, error) {
	t := transfer{refund: models.RefundID(caller.AccountID, key), answerBy: time.Now().Add(replyWait)}
	p, err := s.Get(caller, payment)
	if err != nil {
		return Reply{}, err
	}
	asked, fingerprint, err := request.Draft(p)
	if err != nil {
		return Reply{}, err
	}
	ctx, span := s.telemetry.Span(context.WithoutCancel(ctx), "refund", p)
	defer span.End()

	var admitted *gateways.Gateway
	var repeated bool
	// Racing refunds all write the payment, so each sees the balance that the last one left.
	p, err = s.update(ctx, p, func(c *models.Change) error {
		if repeated = c.Refund(t.refund) != nil; repeated {
			return nil
		}
		g := s.gateways.Named(c.Gateway)
		amount, err := c.RefundAmount(asked)
		switch {
		case err != nil:
			return err
		case g == nil:
			return models.Refuse(models.CodeNotRefundable, "The payment's gateway is no longer configured.")
		}
		if err := g.Driver.CheckRefund(&c.Payment, amount); err != nil {
			return err
		}
		if admitted == nil {
			if err := s.admit(g); err != nil {
				return err
			}
			admitted = g
		}
		c.AddRefund(t.refund, fingerprint, amount)
		return nil
	}, nil)
	if err == nil && !repeated {
		return s.sendAndAnswer(ctx, admitted, p, t)
	}
	if admitted != nil {
		s.release(admitted)
	}
	switch {
	case err != nil:
		return Reply{}, s.refundRefusal(ctx, payment, t.refund, err)
	case p.Refund(t.refund).Fingerprint != fingerprint:
		return Reply{}, errKeyReused
	}
	return s.replay(ctx, p, t)
}

// refundRefusal puts a key's use on another payment before any other reason.
func (s *Service) refundRefusal(ctx context.Context, payment, refund uuid.UUID, refusal error) error {
	if errors.Is(refusal, store.ErrRefundKeyTaken) {
		return errKeyReused
	}
	if models.CodeOf(refusal) == "" {
		return refusal
	}
	owner, err := s.store.PaymentOfRefund(ctx, refund)
	switch {
	case errors.Is(err, models.ErrNotFound):
		return refusal
	case err != nil:
		return err
	case owner.ID == payment:
		return store.ErrConflict // this key's own refund has just been made; a retry gets its reply
	}
	return errKeyReused
}

// GetRefund reads the payment that holds a refund which the caller may see.
func (s *Service) GetRefund(ctx context.Context, caller *auth.Caller, id uuid.UUID) (*models.Payment, error) {
	p, err := s.store.PaymentOfRefund(ctx, id)
	if err != nil {
		return nil, err
	}
	return p, caller.Reach(p)
}
