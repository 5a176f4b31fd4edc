package sandbox

import (
	"bytes"
	"context"
	"io"
	"net/http"
	"sync"
	"time"
)

const (
	callbackWorkers = 64
	callbackTimeout = 10 * time.Second
	// A gateway that retries does so after 1, 2, 4, 8 and 16 seconds.
	callbackRetries = 5
)

// callback is a request from a gateway to the merchant. Like a reply's, its body
// is encoded outside the lock.
type callback struct {
	method, url string
	body        any
	sign        func(header http.Header, body []byte)
	retried     bool
	failures    int
	delay       time.Duration
}

func post(url string, body any) []callback {
	return []callback{{method: http.MethodPost, url: url, body: body}}
}

func opposite(status string) string {
	if status == Succeeded {
		return Failed
	}
	return Succeeded
}

func (s *Sandbox) announceCharge(ch *charge) {
	g := s.gateways[ch.Gateway]
	s.announce(g, ch.is, notEarly, func(forged bool) []callback {
		if !forged {
			return g.protocol.chargeCallbacks(ch, false)
		}
		lie := *ch
		lie.Status, lie.Receipt = opposite(ch.Status), ""
		if lie.Status == Succeeded {
			lie.Receipt, lie.paidAt = g.protocol.receipt(ch), s.opts.Now()
		}
		return g.protocol.chargeCallbacks(&lie, true)
	})
}

func (s *Sandbox) announceRefund(r *refund) {
	g := s.gateways[r.charge.Gateway]
	s.announce(g, r.is, aboutRefunds, func(forged bool) []callback {
		told := *r
		if forged {
			told.Status = opposite(r.Status)
		}
		return g.protocol.refundCallbacks(&told, forged)
	})
}

// announce raises the callbacks for one piece of news, through any fault.
func (s *Sandbox) announce(g *gateway, concerns func(string) bool, wanted func(*Fault) bool, build func(forged bool) []callback) {
	var fault Fault
	if f := s.takeFault(g, OpCallback, concerns, wanted); f != nil {
		fault = *f
	}
	if fault.Kind == Drop {
		return
	}
	for _, cb := range build(fault.Kind == False) {
		if cb.url == "" {
			continue
		}
		if fault.Kind == Repeat {
			s.raise(g, cb)
		}
		cb.delay, cb.retried = fault.Delay, cb.retried && fault.Kind != False
		s.raise(g, cb)
	}
}

func (s *Sandbox) raise(g *gateway, cb callback) {
	g.requests[OpCallback]++
	s.outbox = append(s.outbox, cb)
}

// courier delivers callbacks in the background, over pooled connections.
type courier struct {
	ctx    context.Context
	client *http.Client

	mu      sync.Mutex
	queue   []callback
	workers int
	running sync.WaitGroup
}

func newCourier(ctx context.Context) *courier {
	return &courier{ctx: ctx, client: &http.Client{
		Timeout:       callbackTimeout,
		Transport:     &http.Transport{MaxIdleConnsPerHost: callbackWorkers, IdleConnTimeout: 30 * time.Second},
		CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse },
	}}
}

func (c *courier) post(callbacks ...callback) {
	for _, cb := range callbacks {
		if delay := cb.delay; delay > 0 {
			cb.delay = 0
			time.AfterFunc(delay, func() { c.enqueue(cb) })
		} else {
			c.enqueue(cb)
		}
	}
}

func (c *courier) enqueue(cb callback) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.ctx.Err() != nil {
		return
	}
	c.queue = append(c.queue, cb)
	if c.workers < callbackWorkers {
		c.workers++
		c.running.Go(func() {
			for cb, more := c.next(); more; cb, more = c.next() {
				c.deliver(cb)
			}
		})
	}
}

// next retires the calling worker when nothing is left.
func (c *courier) next() (cb callback, more bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if len(c.queue) == 0 {
		c.workers--
		return cb, false
	}
	cb, c.queue[0], c.queue = c.queue[0], callback{}, c.queue[1:]
	return cb, true
}

func (c *courier) deliver(cb callback) {
	if !c.accepted(cb) && cb.retried && cb.failures < callbackRetries {
		cb.delay = time.Second << cb.failures
		cb.failures++
		c.post(cb)
	}
}

func (c *courier) accepted(cb callback) bool {
	body := encode(cb.body)
	request, err := http.NewRequestWithContext(c.ctx, cb.method, cb.url, bytes.NewReader(body))
	if err != nil {
		return false
	}
	request.Header.Set("Content-Type", "application/json")
	if cb.sign != nil {
		cb.sign(request.Header, body)
	}
	response, err := c.client.Do(request)
	if err != nil {
		return false
	}
	_, _ = io.Copy(io.Discard, io.LimitReader(response.Body, maxBodyBytes)) // lets the connection be reused
	_ = response.Body.Close()
	return response.StatusCode/100 == 2
}

// wait returns once the workers have stopped. The context must be done.
func (c *courier) wait() {
	c.mu.Lock()
	c.queue = nil
	c.mu.Unlock()
	c.running.Wait()
	c.client.CloseIdleConnections()
}
