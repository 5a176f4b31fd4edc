package payments

import (
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	watchInterval = 150 * time.Millisecond
	maxWaiters    = 50_000
	// overdueGrace is how late a check may be before a waiting client hurries it.
	overdueGrace = 2 * time.Second
)

// Wait returns the payment as soon as done accepts it, or as it stands once
// ctx ends. It holds no database connection.
func (s *Service) Wait(ctx context.Context, p *models.Payment, done func(*models.Payment) bool) (*models.Payment, error) {
	if done(p) {
		return p, nil
	}
	changed, leave, err := s.watcher.join(p.ID)
	if err != nil {
		return nil, err
	}
	defer leave()
	for {
		// Reading after joining leaves no gap for a change to fall into.
		if p, err = s.store.Payment(p.ID); err != nil || done(p) {
			return p, err
		}
		var overdue <-chan time.Time
		if !p.DueAt.IsZero() && !p.Urgent {
			if left := p.DueAt.Add(overdueGrace).Sub(s.clock.Now()); left > 0 {
				overdue = time.After(left)
			} else if err := s.hurry(ctx, p); err != nil {
				return nil, err
			}
		}
		select {
		case <-changed:
		case <-overdue:
		case <-ctx.Done():
			return p, nil
		case <-s.watcher.stopped.Done():
			return p, nil
		}
	}
}

func (s *Service) hurry(ctx context.Context, p *models.Payment) error {
	_, err := s.update(ctx, p, func(c *models.Change) error {
		c.Urgent = true
		return nil
	}, nil)
	return err
}

// ReleaseWaiters answers every waiting client now, so that none holds up a shutdown.
func (s *Service) ReleaseWaiters() { s.watcher.stop() }

// watcher wakes waiting clients: at once for this replica's changes, and by one
// shared query for the others'. LISTEN would not survive PgBouncer.
type watcher struct {
	store   *store.Store
	stopped context.Context
	stop    context.CancelFunc
	polling sync.WaitGroup

	mu      sync.Mutex
	waiters map[uuid.UUID][]chan struct{}
	count   int
	running bool
}

func newWatcher(s *store.Store) *watcher {
	w := &watcher{store: s, waiters: map[uuid.UUID][]chan struct{}{}}
	w.stopped, w.stop = context.WithCancel(context.Background())
	return w
}

func (w *watcher) join(id uuid.UUID) (<-chan struct{}, func(), error) {
	w.mu.Lock()
	defer w.mu.Unlock()
	if w.count >= maxWaiters {
		return nil, nil, models.Refuse(models.CodeOverloaded, "Too many clients are waiting. Ask again shortly.")
	}
	changed := make(chan struct{}, 1)
	w.waiters[id], w.count = append(w.waiters[id], changed), w.count+1
	if !w.running {
		w.running = true
		w.polling.Go(w.poll)
	}
	return changed, func() {
		w.mu.Lock()
		defer w.mu.Unlock()
		w.count--
		if w.waiters[id] = slices.DeleteFunc(w.waiters[id], func(c chan struct{}) bool { return c == changed }); len(w.waiters[id]) == 0 {
			delete(w.waiters, id)
		}
	}, nil
}

func (w *watcher) wake(ids ...uuid.UUID) {
	w.mu.Lock()
	defer w.mu.Unlock()
	for _, id := range ids {
		for _, changed := range w.waiters[id] {
			select {
			case changed <- struct{}{}:
			default:
			}
		}
	}
}

// poll runs while anyone waits.
func (w *watcher) poll() {
	tick := time.NewTicker(watchInterval)
	defer tick.Stop()
	var since store.Snapshot
	for w.stillWanted() {
		// An error leaves the snapshot as it was, so the next round catches up.
		ids, next, _ := w.store.ChangedSince(w.stopped, since)
		if next.Epoch != since.Epoch {
			ids = w.everyone()
		}
		w.wake(ids...)
		since = next
		select {
		case <-tick.C:
		case <-w.stopped.Done():
			return
		}
	}
}

func (w *watcher) stillWanted() bool {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.running = w.count > 0
	return w.running
}

func (w *watcher) everyone() []uuid.UUID {
	w.mu.Lock()
	defer w.mu.Unlock()
	return slices.Collect(maps.Keys(w.waiters))
}

func (w *watcher) close() {
	w.stop()
	w.polling.Wait()
}
