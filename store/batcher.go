package store

import (
	"context"
	"fmt"
	"runtime"
	"sync"
	"time"
)

const (
	maxBatch   = 256
	maxWaiting = 1 << 15

	batchTimeout  = 3 * time.Second
	freshPatience = 1500 * time.Millisecond

	// A batch takes as much new work as fits in batchAim, so that a slow database keeps begun work waiting only that long.
	batchAim = 100 * time.Millisecond
	minRoom  = 64
)

// batcher shares one statement and one commit among concurrent callers: it takes
// whatever is waiting, runs it, and answers each. It has no timer, so a lone
// caller waits for nobody.
type batcher[In, Out any] struct {
	run batchFunc[In, Out]

	mu      sync.Mutex
	begun   queue[In, Out]
	fresh   queue[In, Out]
	room    int // for new work in the next batch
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
	return &batcher[In, Out]{run: run, room: maxBatch, begun: queue[In, Out]{patience: 2 * batchTimeout}, fresh: queue[In, Out]{patience: freshPatience}}
}

// do takes no context: a caller who left early would not know whether its write committed.
func (b *batcher[In, Out]) do(in In) (Out, error) { return b.join(&b.begun, in) }

// offer is do for new work, which queues apart from what was already begun and is the first to be turned away.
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
	lead := !b.busy
	if lead {
		b.busy = true
		b.running.Add(1)
	}
	b.mu.Unlock()
	// Whoever finds it idle runs the first batch, which spares a lone caller two changes of thread.
	if lead && b.round() {
		go b.drain()
	}
	c.done.Wait()
	return c.out, c.err
}

// behind reports whether new work is having to wait for more than the batch in progress.
func (b *batcher[In, Out]) behind() bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	return len(b.fresh.calls) > 0 && time.Since(b.fresh.calls[0].queued) > 2*batchAim
}

func (b *batcher[In, Out]) drain() {
	for more := true; more; more = b.round() {
		runtime.Gosched() // callers that are ready to run join this batch and not the next
	}
}

// round runs one batch, and reports whether more calls wait. If none does, the batcher is idle again.
func (b *batcher[In, Out]) round() (more bool) {
	// Each queue has its own room in a batch, so a backlog of new work delays no other.
	b.mu.Lock()
	calls := append(b.begun.take(maxBatch), b.fresh.take(b.room)...)
	b.mu.Unlock()
	began := time.Now()
	outputs, err := b.attempt(calls, lockWaitShared)
	if rolledBack(err) {
		b.retryEachAlone(calls)
	} else {
		answer(calls, outputs, err)
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	fits := batchAim * time.Duration(len(calls)) / max(time.Since(began), 1)
	b.room = int(min(max(fits, minRoom), maxBatch))
	if b.busy = len(b.begun.calls)+len(b.fresh.calls) > 0; !b.busy {
		b.running.Done()
	}
	return b.busy
}

// retryEachAlone is for a batch that one bad or locked row, or a deadlock, undid. The batches that follow do not wait for it.
func (b *batcher[In, Out]) retryEachAlone(calls []*call[In, Out]) {
	for i := range calls {
		b.running.Go(func() {
			outputs, err := b.attempt(calls[i:i+1], lockWaitAlone)
			answer(calls[i:i+1], outputs, err)
		})
	}
}

// take removes up to limit calls. If more than a full batch wait, it first turns away those that have waited too long.
func (q *queue[In, Out]) take(limit int) []*call[In, Out] {
	for len(q.calls) > maxBatch && time.Since(q.calls[0].queued) > q.patience {
		answer(q.calls[:1], nil, ErrBacklog)
		q.calls = q.calls[1:]
	}
	n := min(len(q.calls), limit)
	taken := q.calls[:n:n]
	q.calls = q.calls[n:]
	return taken
}

func (b *batcher[In, Out]) attempt(calls []*call[In, Out], lockWait string) (outputs []Out, err error) {
	ctx, cancel := context.WithTimeout(context.Background(), batchTimeout)
	defer cancel()
	defer func() {
		if cause := recover(); cause != nil { // or the batcher would stay busy for good
			err = fmt.Errorf("panic: %v", cause)
		}
	}()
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
