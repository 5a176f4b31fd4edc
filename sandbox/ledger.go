package sandbox

import (
	"time"

	"github.com/shopspring/decimal"
)

// ledgerEntry is one movement of the merchant's balance.
type ledgerEntry struct {
	serial int64
	kind   string
	at     time.Time
	charge *charge
	refund *refund
}

const (
	entryCharge        = "charge"
	entryRefund        = "refund"
	entryRefundFailure = "refund_failure"
	entryDispute       = "dispute"
)

func (s *Sandbox) book(kind string, ch *charge, r *refund) (serial int64) {
	g := s.gateways[ch.Gateway]
	g.ledger = append(g.ledger, ledgerEntry{s.nextSerial(), kind, s.opts.Now(), ch, r})
	return s.serial
}

// amounts gives the entry's signed effect on the balance, and the fee taken from it.
func (e ledgerEntry) amounts() (gross, fee decimal.Decimal) {
	switch e.kind {
	case entryRefund:
		return e.refund.Amount.Neg(), decimal.Zero
	case entryRefundFailure:
		return e.refund.Amount, decimal.Zero
	case entryDispute:
		return e.charge.Amount.Neg(), decimal.Zero
	}
	return e.charge.Amount, e.charge.fee()
}

// balances sums the ledger by currency.
func (g *gateway) balances() map[string]decimal.Decimal {
	for _, entry := range g.ledger[g.summed:] {
		gross, fee := entry.amounts()
		g.balance[entry.charge.Currency] = g.balance[entry.charge.Currency].Add(gross).Sub(fee)
	}
	g.summed = len(g.ledger)
	return g.balance
}

// window is a span of time, both ends included. A zero end is open.
type window struct{ from, to time.Time }

func (w window) holds(t time.Time) bool {
	t = t.Truncate(time.Second)
	return !t.Before(w.from.Truncate(time.Second)) && (w.to.IsZero() || !t.After(w.to))
}

// payments lists the charges that were paid in the window, oldest first.
func (g *gateway) payments(w window) []*charge {
	var paid []*charge
	for _, entry := range g.ledger {
		if entry.kind == entryCharge && w.holds(entry.at) {
			paid = append(paid, entry.charge)
		}
	}
	return paid
}
