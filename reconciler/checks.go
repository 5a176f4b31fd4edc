package reconciler

import (
	"context"
	"math"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/payments"
	"github.com/payonce/payonce/store"
)

const (
	checkWorkers      = 512
	heartbeatInterval = 3 * time.Second
)

// CheckPayments gives each gateway its own queue and workers, so that one
// outage delays no other, and this replica's share of its rate limit.
func (r *Reconciler) CheckPayments(s *store.Store, set gateways.Set, service *payments.Service) {
	for _, g := range set {
		Drain(r, Queue[*models.Payment]{
			Name: "check " + g.Name, Workers: checkWorkers, Pace: g.Turn,
			Claim: (&claimer{store: s, gateway: g}).claim,
			Work:  func(ctx context.Context, p *models.Payment) error { return service.Check(ctx, g, p) },
		})
	}
	replica := uuid.New()
	r.Every(heartbeatInterval, "heartbeat", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, heartbeatInterval)
		defer cancel()
		replicas, err := s.Heartbeat(ctx, replica)
		for i := 0; err == nil && i < len(set); i++ {
			set[i].Share(replicas)
		}
		return err
	})
}

// claimer chooses what goes first when more is due than the rate limit allows.
type claimer struct {
	store   *store.Store
	gateway *gateways.Gateway
	rounds  int
}

// claim serves callbacks and waiting clients first, then what has just fallen
// due, which a backlog therefore cannot starve. Every fifth round belongs to
// what has waited longest.
func (c *claimer) claim(ctx context.Context, limit int) ([]*models.Payment, error) {
	if c.gateway.Down() {
		return nil, nil
	}
	// Half a second's worth, so that the choice is made afresh that often.
	limit = int(min(float64(limit), math.Ceil(c.gateway.Rate()/2)))
	queues := []store.Queue{store.QueueUrgent, store.QueueLatest}
	if c.rounds++; c.rounds%5 == 0 {
		queues = []store.Queue{store.QueueLongest, store.QueueUrgent}
	}
	var claimed []*models.Payment
	for _, queue := range queues {
		due, err := c.store.ClaimPayments(ctx, c.gateway.Name, queue, limit-len(claimed))
		if claimed = append(claimed, due...); err != nil || len(claimed) == limit {
			return claimed, err
		}
	}
	return claimed, nil
}
