package reconciler

import (
	"context"
	"fmt"
	"time"

	"golang.org/x/sync/semaphore"
)

// gatherPause lets a steady trickle of due work gather into batches.
const gatherPause = 25 * time.Millisecond

// Queue is work that waits in the database until it is due.
type Queue[T any] struct {
	Name    string
	Workers int
	// Claim leases up to limit due items to this replica. What it does not finish falls due again.
	Claim func(ctx context.Context, limit int) ([]T, error)
	// Pace, if set, waits until the next item may begin.
	Pace func(context.Context) error
	// Work is allowed to finish when the reconciler stops.
	Work func(context.Context, T) error
}

// Drain is the one claim loop: each second, it works through all that is due.
// Workers outlive the tick that began them, so a slow item delays no other.
func Drain[T any](r *Reconciler, q Queue[T]) (remove func()) {
	idle, batch := semaphore.NewWeighted(int64(q.Workers)), max(1, q.Workers/2)
	return r.Every(time.Second, q.Name, func(ctx context.Context) error {
		for {
			// Nothing is claimed until there are workers for it, so no lease runs out in a queue.
			if err := idle.Acquire(ctx, int64(batch)); err != nil {
				return err
			}
			started, err := dispatch(ctx, r, q, batch, idle)
			if err != nil || started == 0 {
				return err
			}
			if started < batch {
				time.Sleep(gatherPause)
			}
		}
	})
}

// dispatch claims one batch and starts its workers. It gives back the places in idle that it did not use.
func dispatch[T any](ctx context.Context, r *Reconciler, q Queue[T], batch int, idle *semaphore.Weighted) (started int, err error) {
	defer func() { idle.Release(int64(batch - started)) }()
	items, err := q.Claim(ctx, batch)
	for _, item := range items {
		if q.Pace != nil {
			if err := q.Pace(ctx); err != nil {
				return started, err
			}
		}
		started++
		r.work.Go(func() {
			defer idle.Release(1)
			defer func() {
				if cause := recover(); cause != nil {
					r.report(q.Name, fmt.Errorf("panic: %v", cause))
				}
			}()
			r.report(q.Name, q.Work(context.WithoutCancel(ctx), item))
		})
	}
	return started, err
}
