// Package payments holds the use cases, and is the only code that changes a payment.
package payments

import (
	"context"
	"errors"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/telemetry"
)

const (
	defaultMaxInFlight = 4096
	// maxAttempts bounds how often a writer that lost a race reads and decides again.
	maxAttempts = 60
)

// Service carries out the use cases on one replica.
type Service struct {
	store     *store.Store
	gateways  gateways.Set
	clock     *clock.Clock
	telemetry *telemetry.Telemetry

	maxInFlight int64
	inFlight    map[string]*atomic.Int64 // by gateway, so that one that hangs takes no other's room
	sends       sync.WaitGroup
	watcher     *watcher
}

// New makes a Service. maxInFlight bounds the new payments and refunds under way at each gateway; 0 is the default.
func New(s *store.Store, set gateways.Set, clk *clock.Clock, t *telemetry.Telemetry, maxInFlight int) *Service {
	if maxInFlight == 0 {
		maxInFlight = defaultMaxInFlight
	}
	service := &Service{
		store: s, gateways: set, clock: clk, telemetry: t,
		maxInFlight: int64(maxInFlight), inFlight: map[string]*atomic.Int64{}, watcher: newWatcher(s),
	}
	for _, g := range set {
		service.inFlight[g.Name] = &atomic.Int64{}
	}
	return service
}

// Close waits until every send under way has been made and recorded.
func (s *Service) Close() {
	s.sends.Wait()
	s.watcher.close()
}

// Get reads a payment that the caller may see.
func (s *Service) Get(caller *auth.Caller, id uuid.UUID) (*models.Payment, error) {
	p := caller.Payment
	if p == nil || p.ID != id {
		var err error
		if p, err = s.store.Payment(id); err != nil {
			return nil, err
		}
	}
	if err := caller.Reach(p); err != nil {
		return nil, err
	}
	return p, nil
}

// List reads a page of the payments that the caller may see.
func (s *Service) List(ctx context.Context, caller *auth.Caller, filter store.PaymentFilter) ([]*models.Payment, error) {
	filter.AccountID = caller.AccountID
	if caller.Role == auth.Checkout {
		if filter.OrderID != "" && filter.OrderID != caller.OrderID {
			return nil, auth.ErrForbidden
		}
		filter.OrderID, filter.Price = caller.OrderID, &caller.Price
	}
	return s.store.ListPayments(ctx, filter)
}

// Decide records a person's resolution of one of a payment's discrepancies.
// stillOpen is asked after each read of the payment, so of two people only one decides.
func (s *Service) Decide(ctx context.Context, id uuid.UUID, decision models.Decision, stillOpen func() error) (*models.Payment, error) {
	p, err := s.store.Payment(id)
	if err != nil {
		return nil, err
	}
	return s.update(ctx, p, func(c *models.Change) error {
		if err := stillOpen(); err != nil {
			return err
		}
		return c.Decide(decision)
	}, nil)
}

// update is the one way in which a stored payment changes. It applies edit and
// commits the result or, if another writer came first, reads and applies it
// again. answer, if set, sees the finished change and may fix a first reply.
func (s *Service) update(ctx context.Context, p *models.Payment, edit func(*models.Change) error, answer func(*models.Change)) (*models.Payment, error) {
	for attempt := 1; ; attempt++ {
		c := models.Edit(p, s.clock.Now())
		if err := edit(c); err != nil {
			return nil, err
		}
		err := s.commit(ctx, c, answer)
		if err == nil {
			return &c.Payment, nil
		}
		if !errors.Is(err, store.ErrConflict) || attempt == maxAttempts {
			return nil, err
		}
		// A random pause stops one replica from losing every round of a crowded race.
		time.Sleep(rand.N(time.Duration(attempt) * time.Millisecond)) //nolint:gosec // not a secret
		if p, err = s.store.Payment(p.ID); err != nil {
			return nil, err
		}
	}
}

func (s *Service) commit(ctx context.Context, c *models.Change, answer func(*models.Change)) error {
	changes := []*models.Change{c}
	if c.NeedsSiblings() {
		siblings, err := s.store.Siblings(ctx, &c.Payment)
		if err != nil {
			return err
		}
		changes = append(changes, c.SettleOrder(siblings)...)
	}
	for _, change := range changes {
		var firstCheck time.Duration
		if g := s.gateways.Named(change.Gateway); g != nil {
			firstCheck = g.FirstCheck
		}
		change.Finish(firstCheck)
	}
	if answer != nil {
		answer(c)
	}
	var err error
	switch {
	case len(changes) > 1:
		err = s.store.SaveTogether(ctx, changes)
	case c.Dirty():
		err = s.store.Save(c)
	}
	if err != nil {
		return err
	}
	for _, change := range changes {
		s.telemetry.Committed(change)
		if len(change.Entries) > 0 {
			s.watcher.wake(change.ID)
		}
	}
	return nil
}

// gatewayOf refuses a payment whose gateway has left the configuration.
func (s *Service) gatewayOf(p *models.Payment) (*gateways.Gateway, error) {
	if g := s.gateways.Named(p.Gateway); g != nil {
		return g, nil
	}
	return nil, models.Refuse(models.CodeConflict, "The payment's gateway is no longer configured.")
}
