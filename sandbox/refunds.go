package sandbox

import (
	"time"

	"github.com/shopspring/decimal"
)

// Refund is one payout that a gateway really started, so a doubled refund shows as two.
type Refund struct {
	Reference string          `json:"reference"` // empty where the gateway takes none, or staff made it
	ID        string          `json:"id"`
	Amount    decimal.Decimal `json:"amount"`
	Status    string          `json:"status"`
}

type refund struct {
	Refund
	charge      *charge
	createdAt   time.Time
	changed     bool // since it was first announced
	callbackURL string
	alias       string // a second id on the wire
	details     any
}

// openRefund records a pending refund of ch.
func (s *Sandbox) openRefund(ch *charge, r *refund) {
	g := s.gateways[ch.Gateway]
	r.charge, r.Status, r.createdAt = ch, Pending, s.opts.Now()
	ch.refunds = append(ch.refunds, r)
	g.refunds = append(g.refunds, r)
	g.refundsByID[r.ID] = r
	s.book(entryRefund, ch, r)
}

// queueRefund records a refund that the gateway settles after PayerDelay.
func (s *Sandbox) queueRefund(ch *charge, r *refund) {
	s.openRefund(ch, r)
	switch {
	case ch.outcome.refundWaits:
	case ch.outcome.refundFails:
		s.settleRefundAfter(s.opts.PayerDelay, r, Failed)
	default:
		s.settleRefundAfter(s.opts.PayerDelay, r, Succeeded)
	}
}

// settleRefundAfter gives way to a SettleRefund that comes first.
func (s *Sandbox) settleRefundAfter(delay time.Duration, r *refund, status string) {
	s.after(delay, func() {
		if !r.changed {
			s.settleRefund(r, status)
		}
	})
}

func (s *Sandbox) settleRefund(r *refund, status string) {
	switch {
	case status == Failed && r.Status != Failed:
		s.book(entryRefundFailure, r.charge, r)
	case status != Failed && r.Status == Failed:
		s.book(entryRefund, r.charge, r)
	}
	r.Status, r.changed = status, true
	s.announceRefund(r)
}

func (r *refund) is(reference string) bool {
	return r.charge.is(reference) || sameReference(r.Reference, reference)
}

// refundable leaves out pending refunds as well as paid ones.
func (ch *charge) refundable() decimal.Decimal {
	left := ch.Amount
	for _, r := range ch.refunds {
		if r.Status != Failed {
			left = left.Sub(r.Amount)
		}
	}
	return left
}

func (ch *charge) hasRefund(status string) bool {
	for _, r := range ch.refunds {
		if r.Status == status {
			return true
		}
	}
	return false
}
