package main

import (
	"errors"
	"net/http"
	"slices"
	"sync"
	"time"
)

// A database that takes a millisecond for each new payment leaves the machine room to offer five times as many.
const throttleSQL = `
	CREATE FUNCTION throttle() RETURNS trigger LANGUAGE plpgsql AS 'BEGIN PERFORM pg_sleep(0.001); RETURN NULL; END';
	CREATE TRIGGER throttle AFTER INSERT ON payments FOR EACH ROW EXECUTE FUNCTION throttle()`

func (l *lab) overload() {
	const factor, length = 5, 15 * time.Second
	l.remember()
	p := l.payonce(l.newDatabase(), l.mtnConfig("1h"))
	earlier := l.prepare(p, 2000, mobileMoney)
	must(l.connect(p.databaseURL).Exec(l.ctx, throttleSQL))
	peak := l.alternate(l.clients, []*process{p}, create)[0]

	var callbacks, replays result
	var beside sync.WaitGroup
	beside.Go(func() {
		replays = p.load(1, length, len(earlier), replay(earlier))
	})
	beside.Go(func() {
		next := 0
		callbacks = p.load(1, length, len(earlier), func(c *client, _ int) error {
			next++
			return l.callBack(c, earlier[next-1].id)
		})
	})
	created, refused := p.offer(factor*peak.rate, length)
	beside.Wait()
	table("A slow database", "A second", "p50", "p99")
	row("Its peak of creates", peak.rate, peak.percentile(50), peak.percentile(99))
	row("Offered", created.rate+refused.rate, "", "")
	row("Created: "+ratio(created.rate, peak.rate)+" of the peak, in "+p.peakMemory(), created.rate, created.percentile(50), created.percentile(99))
	row("Refused with Retry-After", refused.rate, refused.percentile(50), refused.percentile(99))
	row("A gateway's callbacks meanwhile", "", callbacks.percentile(50), callbacks.percentile(99))
	row("Replays meanwhile", "", replays.percentile(50), replays.percentile(99))
}

// offer begins creates at a fixed rate, however few are answered.
func (p *process) offer(rate float64, length time.Duration) (created, refused result) {
	const mostConnections = 15_000
	var (
		mu      sync.Mutex
		wg      sync.WaitGroup
		idle    []*client
		open    int
		failure error
	)
	attempt := func(c *client) {
		began := time.Now()
		err := create(c, int(sequence.Add(1)))
		mu.Lock()
		defer mu.Unlock()
		switch idle = append(idle, c); {
		case err == nil:
			created.latencies = append(created.latencies, time.Since(began))
		case errors.Is(err, statusError(http.StatusTooManyRequests)) && c.header.Get("Retry-After") != "":
			refused.latencies = append(refused.latencies, time.Since(began))
		default:
			failure = err
		}
	}
	start := time.Now()
	for begun := 0; time.Since(start) < length; time.Sleep(time.Millisecond) {
		mu.Lock()
		for ; float64(begun) < rate*time.Since(start).Seconds() && (len(idle) > 0 || open < mostConnections); begun++ {
			if len(idle) == 0 {
				idle, open = append(idle, p.client()), open+1
			}
			c := idle[len(idle)-1]
			idle = idle[:len(idle)-1]
			wg.Go(func() { attempt(c) })
		}
		mu.Unlock()
	}
	wg.Wait()
	for _, c := range idle {
		c.close()
	}
	check(failure)
	created.rate = float64(len(created.latencies)) / time.Since(start).Seconds()
	refused.rate = float64(len(created.latencies)+len(refused.latencies))/length.Seconds() - created.rate
	slices.Sort(created.latencies)
	slices.Sort(refused.latencies)
	return created, refused
}
