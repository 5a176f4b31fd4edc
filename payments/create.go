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

var errKeyReused = models.Refuse(models.CodeKeyReused, "This Idempotency-Key was used for a different request. A new attempt needs a new key.")

// Create makes the one payment that a key names, or returns the first reply to that key.
func (s *Service) Create(ctx context.Context, caller *auth.Caller, key string, request *models.PaymentRequest) (Reply, error) {
	draft, err := request.Draft(caller.AccountID, key)
	if err != nil {
		return Reply{}, err
	}
	if err := caller.Reach(draft); err != nil {
		return Reply{}, err
	}
	ctx, span := s.telemetry.Span(context.WithoutCancel(ctx), "create", draft)
	defer span.End()
	t := transfer{answerBy: time.Now().Add(replyWait)}
	// Most keys are new, so inserting comes first, unless that would put a retry behind a queue of them.
	if s.store.Behind() {
		if reply, err := s.repeat(ctx, draft, t); !errors.Is(err, models.ErrNotFound) {
			return reply, err
		}
	}
	for range maxAttempts {
		p, g, refusal := s.insert(ctx, draft)
		if refusal == nil {
			return s.sendAndAnswer(ctx, g, p, t)
		}
		if models.CodeOf(refusal) == "" && !errors.Is(refusal, store.ErrConflict) {
			return Reply{}, refusal
		}
		// A key that has a payment gets its reply, whatever would refuse it today.
		if reply, err := s.repeat(ctx, draft, t); !errors.Is(err, models.ErrNotFound) {
			return reply, err
		}
		if !errors.Is(refusal, store.ErrConflict) {
			return Reply{}, refusal
		}
		if err := s.refuseHeldOrder(ctx, draft); err != nil {
			return Reply{}, err
		}
	}
	return Reply{}, store.ErrConflict
}

// repeat answers a key that already has a payment, or returns models.ErrNotFound.
func (s *Service) repeat(ctx context.Context, draft *models.Payment, t transfer) (Reply, error) {
	first, err := s.store.PaymentWithReply(draft.ID)
	if err != nil {
		return Reply{}, err
	}
	if first.Fingerprint != draft.Fingerprint || !gateways.SamePhone(draft.Phone, first.Phone) {
		return Reply{}, errKeyReused
	}
	return s.replay(ctx, first, t)
}

// insert routes and stores a new payment. When it succeeds, the caller must send.
func (s *Service) insert(ctx context.Context, draft *models.Payment) (*models.Payment, *gateways.Gateway, error) {
	now := s.clock.Now()
	switch {
	case draft.ExpiresAt.IsZero():
	case !draft.ExpiresAt.After(now):
		return nil, nil, models.Refuse(models.CodeRequestExpired, "The request first arrived after its expires_at, so nothing was paid.")
	case draft.ExpiresAt.After(now.Add(models.MaxLifetime)):
		return nil, nil, models.Invalid("expires_at", "must be at most 23 hours ahead")
	}
	p, g, err := s.gateways.Route(draft)
	if err != nil {
		return nil, nil, err
	}
	if p.ExpiresAt.IsZero() {
		p.ExpiresAt = now.Add(models.DefaultLifetime)
	}
	if err := s.admit(g); err != nil {
		return nil, nil, err
	}
	c := models.Create(p, uuid.New(), now)
	if err := s.commit(ctx, c, nil); err != nil {
		if s.release(g); errors.Is(err, store.ErrBacklog) {
			err = errOverloaded
		}
		return nil, nil, err
	}
	return &c.Payment, g, nil
}

// refuseHeldOrder returns nil if what stood in the insert's way has gone, or is the key's own payment.
func (s *Service) refuseHeldOrder(ctx context.Context, draft *models.Payment) error {
	holder, err := s.store.OrderHolder(ctx, draft.AccountID, draft.OrderID)
	switch {
	case errors.Is(err, models.ErrNotFound), err == nil && holder.ID == draft.ID:
		return nil
	case err != nil:
		return err
	}
	return &models.Error{
		Code: models.CodeOrderHasPayment, Payment: holder.PublicID(),
		Detail: "The order already has a payment that is open or paid.",
	}
}
