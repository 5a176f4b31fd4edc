package store

import (
	"context"
	"runtime"
	"sync"
	"time"
)

const (
	maxBatch   = 256
	maxWaiting = 1 << 15

	batchTimeout  = 3 * time.Second
	freshPatience = 1500 * time.Millisecond
)

// batcher shares one statement and one commit among concurrent callers: it takes
// whatever is waiting, runs it, and answers each. It has no timer, so a lone
// caller waits for nobody.
type batcher[In, Out any] struct {
	run batchFunc[In, Out]

	mu      sync.Mutex
	begun   queue[In, Out]
	fresh   queue[In, Out]
	busy    bool
	closed  bool
	running sync.WaitGroup
}

type queue[In, Out any] struct {
	calls    []*call[In, Out]
	patience time.Duration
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
	return &batcher[In, Out]{run: run, begun: queue[In, Out]{patience: 2 * batchTimeout}, fresh: queue[In, Out]{patience: freshPatience}}
}

// do takes no context: a caller who left early would not know whether its write committed.
func (b *batcher[In, Out]) do(in In) (Out, error) { return b.join(&b.begun, in) }

// offer is do for new work, which goes after all that was already begun and is the first to be turned away.
func (b *batcher[In, Out]) offer(in In) (Out, error) { return b.join(&b.fresh, in) }

func (b *batcher[In, Out]) join(q *queue[In, Out], in In) (Out, error) {
	c := &call[In, Out]{in: in, queued: time.Now()}
	c.done.Add(1)
	b.mu.Lock()
	// A queue that is both longer than a batch and old is growing, and a quick no beats a slow one.
	if b.closed || len(q.calls) >= maxWaiting || len(q.calls) >= maxBatch && c.queued.Sub(q.calls[0].queued) > q.patience/2 {
		b.mu.Unlock()
		return c.out, ErrBacklog
	}
	q.calls = append(q.calls, c)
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
		runtime.Gosched() // callers that are ready to run join this batch and not the next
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
	calls := b.begun.take(maxBatch)
	calls = append(calls, b.fresh.take(maxBatch-len(calls))...)
	b.busy = len(calls) > 0
	return calls
}

// take removes up to limit calls. If more than that wait, it first turns away those that have waited too long.
func (q *queue[In, Out]) take(limit int) []*call[In, Out] {
	for len(q.calls) > limit && time.Since(q.calls[0].queued) > q.patience {
		answer(q.calls[:1], nil, ErrBacklog)
		q.calls = q.calls[1:]
	}
	n := min(len(q.calls), limit)
	taken := q.calls[:n:n]
	q.calls = q.calls[n:]
	return taken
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
