package payments

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	// replyWait leaves time for a commit inside the promised 4 s.
	replyWait = 3500 * time.Millisecond
	// recordPatience is how long a gateway's answer waits for the database. Some
	// come only once: M-Pesa's id for a push, Paystack's link.
	recordPatience = 30 * time.Second
)

var errOverloaded = models.Refuse(models.CodeOverloaded, "Too many payments are under way. Nothing was stored; send the same key again shortly.")

// Reply is the first answer to a key.
type Reply struct {
	ID       string
	Version  int // of a payment; 0 for a refund
	Body     []byte
	Replayed bool
}

// transfer is one movement of money under a key: a payment or, with refund set,
// one of its refunds. Both are recorded, sent and recorded again in the same way.
type transfer struct {
	refund   uuid.UUID
	answerBy time.Time
}

func (t transfer) send(ctx context.Context, g *gateways.Gateway, p *models.Payment, now time.Time) models.Observation {
	if t.refund == uuid.Nil {
		return g.Send(ctx, p, now)
	}
	return g.SendRefund(ctx, p, p.Refund(t.refund), now)
}

func (t transfer) answer(c *models.Change) {
	if t.refund == uuid.Nil {
		c.Answer()
	} else {
		c.AnswerRefund(t.refund)
	}
}

// stored is the first reply as far as p has it, and when the key first arrived.
func (t transfer) stored(p *models.Payment) (Reply, time.Time) {
	if t.refund == uuid.Nil {
		return Reply{ID: p.PublicID(), Version: p.ReplyVersion, Body: p.Reply}, p.CreatedAt
	}
	r := p.Refund(t.refund)
	return Reply{ID: r.PublicID(), Body: []byte(r.Reply)}, r.CreatedAt
}

// admit makes room for one new send, which release gives back.
func (s *Service) admit(g *gateways.Gateway) error {
	if g.Down() {
		return models.Refuse(models.CodeGatewayUnavailable, "The gateway is not answering. Nothing was stored; send the same key again later.")
	}
	if s.inFlight[g.Name].Add(1) > s.maxInFlight {
		s.release(g)
		return errOverloaded
	}
	return nil
}

func (s *Service) release(g *gateways.Gateway) { s.inFlight[g.Name].Add(-1) }

// sendAndAnswer makes an admitted first send. If the gateway is slow, the caller
// is told "pending" and the send carries on.
func (s *Service) sendAndAnswer(ctx context.Context, g *gateways.Gateway, p *models.Payment, t transfer) (Reply, error) {
	recorded := make(chan *models.Payment, 1)
	s.sends.Go(func() {
		defer s.release(g)
		recorded <- s.send(ctx, g, p, t)
	})
	slow := time.NewTimer(time.Until(t.answerBy))
	defer slow.Stop()
	select {
	case latest := <-recorded:
		p = latest
	case <-slow.C:
	}
	return s.firstReply(ctx, p, t)
}

// send makes the counted send and records its answer. If it cannot, it returns
// p as it was: the payment is due, and the reconciler will ask.
func (s *Service) send(ctx context.Context, g *gateways.Gateway, p *models.Payment, t transfer) (latest *models.Payment) {
	latest = p
	defer s.survive(p)
	o := t.send(ctx, g, p, s.clock.Now())
	for giveUp := time.Now().Add(recordPatience); ; time.Sleep(250 * time.Millisecond) {
		saved, err := s.update(ctx, p, func(c *models.Change) error {
			observe(c, o)
			return nil
		}, t.answer)
		if err == nil {
			return saved
		}
		if errors.Is(err, store.ErrGatewayIDTaken) && o.GatewayID != "" {
			o = disowned(o)
		} else if !store.Unavailable(err) || time.Now().After(giveUp) {
			s.telemetry.Log.Error("could not record the gateway's answer", "payment", p.PublicID(), "error", err)
			return p
		}
	}
}

// survive keeps one payment's panic from ending the process. Its row is still due.
func (s *Service) survive(p *models.Payment) {
	if cause := recover(); cause != nil {
		s.telemetry.Log.Error("panic", "payment", p.PublicID(), "error", fmt.Sprint(cause))
	}
}

func observe(c *models.Change, o models.Observation) {
	if o.RefundID == uuid.Nil {
		c.Observe(o)
	} else {
		c.ObserveRefund(o)
	}
}

// disowned is what remains of an answer that turns out to be about another payment.
func disowned(o models.Observation) models.Observation {
	return models.Observation{Source: o.Source, Send: o.Send, Evidence: "the gateway's id belongs to another payment"}
}

// firstReply fixes the key's reply unless someone has, and returns the winner's.
func (s *Service) firstReply(ctx context.Context, p *models.Payment, t transfer) (Reply, error) {
	reply, _ := t.stored(p)
	if len(reply.Body) > 0 {
		return reply, nil
	}
	p, err := s.update(ctx, p, func(*models.Change) error { return nil }, t.answer)
	if err != nil {
		return Reply{}, err
	}
	if reply, _ = t.stored(p); len(reply.Body) == 0 {
		if p, err = s.store.PaymentWithReply(p.ID); err != nil {
			return Reply{}, err
		}
		reply, _ = t.stored(p)
	}
	return reply, nil
}

// replay answers a key that arrived again. While the first request may still be
// running, on any replica, it waits for that one's reply.
func (s *Service) replay(ctx context.Context, p *models.Payment, t transfer) (Reply, error) {
	for pause := 5 * time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		reply, arrived := t.stored(p)
		if len(reply.Body) > 0 || s.clock.Now().Sub(arrived) >= replyWait || time.Now().After(t.answerBy) {
			break
		}
		time.Sleep(pause)
		var err error
		if p, err = s.store.PaymentWithReply(p.ID); err != nil {
			return Reply{}, err
		}
	}
	reply, err := s.firstReply(ctx, p, t)
	if reply.Replayed = true; t.refund == uuid.Nil {
		s.telemetry.Replayed("payment")
	} else {
		s.telemetry.Replayed("refund")
	}
	return reply, err
}
