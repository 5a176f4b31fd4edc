package webhooks

import (
	"context"
	"log/slog"
	"math/rand/v2"
	"net/http"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/store"
)

const (
	// Workers is how many requests one replica has open to one endpoint, at most.
	Workers = 128
	// turnTimeout is the longest that an event waits for its payment's previous
	// one. With attemptTimeout, it leaves time to record the outcome within store.Lease.
	turnTimeout = 2 * time.Second
)

// retryDelays follow each failure in turn, and add up to just over three days.
var retryDelays = []time.Duration{
	5 * time.Second, 30 * time.Second, 5 * time.Minute, 30 * time.Minute,
	2 * time.Hour, 5 * time.Hour, 10 * time.Hour, 14 * time.Hour, 20 * time.Hour, 24 * time.Hour,
}

// Courier delivers one endpoint's events. It shares no queue or connection with another's.
type Courier struct {
	queue  *store.DeliveryQueue
	client *http.Client
	clock  *clock.Clock
	log    *slog.Logger

	latest sync.Map // a payment's id to the done of its newest Parcel under way
}

// Parcel is a claimed delivery, in line behind any other of the same payment.
type Parcel struct {
	*store.Attempt
	ahead, done chan struct{}
}

// NewCourier makes the Courier for an endpoint.
func NewCourier(s *store.Store, endpointID string, clk *clock.Clock, log *slog.Logger) *Courier {
	return &Courier{queue: s.DeliveryQueue(endpointID), client: newClient(), clock: clk, log: log.With("endpoint", endpointID)}
}

// Claim leases up to limit deliveries, each of which must go to Deliver.
func (c *Courier) Claim(ctx context.Context, limit int) ([]Parcel, error) {
	attempts, err := c.queue.Claim(ctx, limit)
	parcels := make([]Parcel, len(attempts))
	for i, a := range attempts {
		parcels[i] = Parcel{Attempt: a, done: make(chan struct{})}
		if ahead, found := c.latest.Swap(a.Payment.ID, parcels[i].done); found {
			parcels[i].ahead = ahead.(chan struct{})
		}
	}
	return parcels, err
}

// Deliver makes one attempt and records its outcome. The endpoint's failure is not an error.
func (c *Courier) Deliver(ctx context.Context, p Parcel) error {
	// Sent side by side, "pending" would often arrive after "succeeded".
	if p.ahead != nil {
		select {
		case <-p.ahead:
		case <-time.After(turnTimeout):
		}
	}
	event := p.Event()
	err := post(ctx, c.client, p.Endpoint.URL, p.Endpoint.SecretsAt(c.clock.Now()), event)
	c.release(p.Payment.ID, p.done)
	if err != nil {
		p.Error = err.Error()
		level, message := slog.LevelWarn, "gave up on a delivery"
		if p.Failures < len(retryDelays) {
			delay := retryDelays[p.Failures]
			p.RetryIn = delay + rand.N(delay/10) //nolint:gosec // jitter
			level, message = slog.LevelDebug, "a delivery failed"
		}
		// The error can name the endpoint's host, so it goes to the database alone.
		c.log.Log(ctx, level, message, "event", event.ID, "failures", p.Failures+1)
	}
	return c.queue.Finish(p.Attempt)
}

func (c *Courier) release(payment uuid.UUID, done chan struct{}) {
	close(done)
	c.latest.CompareAndDelete(payment, done)
}
