package store

import (
	"context"
	"sync"
	"time"
)

const (
	maxBatch   = 256
	maxWaiting = 1 << 15
	// batchTimeout bounds both the wait for a turn and the statement itself.
	batchTimeout = 3 * time.Second
)

// batcher shares one statement and one commit among concurrent callers: it takes
// whatever is waiting, runs it, and answers each. It has no timer, so a lone
// caller waits for nobody.
type batcher[In, Out any] struct {
	run batchFunc[In, Out]

	mu      sync.Mutex
	waiting []*call[In, Out]
	busy    bool
	closed  bool
	running sync.WaitGroup
}

// batchFunc answers its inputs in order, or fails them all.
type batchFunc[In, Out any] func(ctx context.Context, inputs []In, lockWait string) ([]Out, error)

type call[In, Out any] struct {
	in     In
	queued time.Time
	out    Out
	err    error
	done   sync.WaitGroup
}

func newBatcher[In, Out any](run batchFunc[In, Out]) *batcher[In, Out] {
	return &batcher[In, Out]{run: run}
}

// do takes no context: a caller who left early would not know whether its write committed.
func (b *batcher[In, Out]) do(in In) (Out, error) {
	c := &call[In, Out]{in: in, queued: time.Now()}
	c.done.Add(1)
	b.mu.Lock()
	if b.closed || len(b.waiting) >= maxWaiting {
		b.mu.Unlock()
		return c.out, errBacklog
	}
	b.waiting = append(b.waiting, c)
	if !b.busy {
		b.busy = true
		b.running.Go(b.drain)
	}
	b.mu.Unlock()
	c.done.Wait()
	return c.out, c.err
}

func (b *batcher[In, Out]) drain() {
	for {
		calls := b.take()
		if len(calls) == 0 {
			return
		}
		outputs, err := b.attempt(calls, lockWaitShared)
		if !rolledBack(err) {
			answer(calls, outputs, err)
			continue
		}
		// One bad or locked row, or a deadlock, undid them all. Each tries again
		// by itself, beside the batches that follow.
		for i := range calls {
			b.running.Go(func() {
				outputs, err := b.attempt(calls[i:i+1], lockWaitAlone)
				answer(calls[i:i+1], outputs, err)
			})
		}
	}
}

func (b *batcher[In, Out]) take() []*call[In, Out] {
	b.mu.Lock()
	defer b.mu.Unlock()
	for len(b.waiting) > 0 && time.Since(b.waiting[0].queued) > batchTimeout {
		answer(b.waiting[:1], nil, errBacklog)
		b.waiting = b.waiting[1:]
	}
	n := min(len(b.waiting), maxBatch)
	calls := b.waiting[:n:n]
	b.waiting, b.busy = b.waiting[n:], n > 0
	return calls
}

func (b *batcher[In, Out]) attempt(calls []*call[In, Out], lockWait string) ([]Out, error) {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	inputs := make([]In, len(calls))
	for i, c := range calls {
		inputs[i] = c.in
	}
	return b.run(ctx, inputs, lockWait)
}

func answer[In, Out any](calls []*call[In, Out], outputs []Out, err error) {
	for i, c := range calls {
		if c.err = err; err == nil {
			c.out = outputs[i]
		}
		c.done.Done()
	}
}

func (b *batcher[In, Out]) close() {
	b.mu.Lock()
	b.closed = true
	b.mu.Unlock()
	b.running.Wait()
}
