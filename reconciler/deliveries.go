package reconciler

import (
	"context"
	"time"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/webhooks"
)

// DeliverEvents gives each endpoint its own queue and workers, so that a dead
// or slow one delays no other. It follows the endpoints as they come and go.
func (r *Reconciler) DeliverEvents(s *store.Store, clk *clock.Clock) {
	draining := map[string]func(){}
	r.Every(time.Second, "follow endpoints", func(ctx context.Context) error {
		ctx, cancel := context.WithTimeout(ctx, store.Lease)
		defer cancel()
		endpoints, err := s.Endpoints(ctx)
		if err != nil {
			return err
		}
		inUse := make(map[string]bool, len(endpoints))
		for _, e := range endpoints {
			if inUse[e.ID] = true; draining[e.ID] == nil {
				courier := webhooks.NewCourier(s, e.ID, clk, r.log)
				draining[e.ID] = Drain(r, Queue[webhooks.Parcel]{
					Name: "deliver to " + e.ID, Workers: webhooks.Workers, Claim: courier.Claim, Work: courier.Deliver,
				})
			}
		}
		for id, stop := range draining {
			if !inUse[id] {
				stop()
				delete(draining, id)
			}
		}
		return nil
	})
}
