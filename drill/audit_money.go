package main

import (
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

// auditRefunds compares sums, and also single refunds where the gateway keeps our id.
func (e *evidence) auditRefunds(v *verdict, p *client.Payment, charge *sandbox.Charge) {
	if charge == nil {
		return
	}
	theirs, theirStatus := map[string]decimal.Decimal{}, map[string]string{}
	for _, r := range charge.Refunds {
		theirs[r.Status] = theirs[r.Status].Add(r.Amount)
		if r.Reference != "" && theirStatus[shortID(r.Reference)] != "" {
			v.fault(overRefunds, "%s was made twice at %s", r.Reference, p.Gateway)
		}
		theirStatus[shortID(r.Reference)] = r.Status
	}
	// Airtel and M-Pesa have no way to ask about a refund.
	askable := !at(p, sandbox.Airtel) && !at(p, sandbox.MPesa)
	ours := map[client.Status]decimal.Decimal{}
	for _, r := range e.refunds[p.ID] {
		if r.Origin == "api" { // any other would be a doubled refund, adopted as the gateway's own
			ours[r.Status] = ours[r.Status].Add(money(r.Amount))
		}
		status, arrived := theirStatus[shortID(r.ID)]
		switch {
		case r.Status == client.StatusPending && (!askable || at(p, sandbox.Paystack) && !arrived):
			v.open[openRefund]++
		case askable && string(r.Status) != status && (arrived || r.Status != client.StatusFailed):
			v.fault(wrongStatuses, "%s of %s is %s, and %q at %s", r.ID, p.ID, r.Status, status, p.Gateway)
		}
	}
	paidOut := theirs[sandbox.Succeeded].Add(theirs[sandbox.Pending])
	reserved := ours[client.StatusSucceeded].Add(ours[client.StatusPending])
	if paidOut.GreaterThan(reserved) || reserved.GreaterThan(money(p.Amount)) {
		v.fault(overRefunds, "%s of %s has %s in refunds, and %s paid out at %s", p.ID, p.Amount, reserved, paidOut, p.Gateway)
	}
	if refunded := money(p.AmountRefunded); !refunded.Equal(ours[client.StatusSucceeded]) || refunded.GreaterThan(theirs[sandbox.Succeeded]) {
		v.fault(wrongStatuses, "%s shows %s refunded; its refunds make %s, and %s's %s",
			p.ID, refunded, ours[client.StatusSucceeded], p.Gateway, theirs[sandbox.Succeeded])
	}
}

func (t total) plus(others ...total) total {
	for _, other := range others {
		t = total{t.Count + other.Count, t.Amount.Add(other.Amount)}
	}
	return t
}

// auditReport checks that each row rolls forward, and that it is the sum of its payments.
func (e *evidence) auditReport(v *verdict) {
	type sums struct {
		created, collected, open, refunded total
		row                                reportRow
	}
	books := map[string]*sums{}
	book := func(gateway, currency string) *sums {
		name := gateway + " " + currency
		if books[name] == nil {
			books[name] = &sums{}
		}
		return books[name]
	}
	for _, row := range e.report {
		book(row.Gateway, row.Currency).row = row
	}
	for _, p := range e.payments {
		b, one := book(p.Gateway, p.Currency), total{1, money(p.Amount)}
		b.created = b.created.plus(one)
		if p.Status == client.StatusSucceeded {
			b.collected = b.collected.plus(one)
		} else if !p.Status.Ended() {
			b.open = b.open.plus(one)
		}
		for _, r := range e.refunds[p.ID] {
			if r.Status == client.StatusSucceeded {
				b.refunded = b.refunded.plus(total{1, money(r.Amount)})
			}
		}
	}
	for name, b := range books {
		for figure, pair := range map[string][2]total{
			"roll-forward": {b.row.Closing.plus(b.row.Succeeded, b.row.Failed, b.row.Canceled, b.row.Expired), b.row.Opening.plus(b.row.Created)},
			"created":      {b.row.Created, b.created},
			"collected":    {b.row.Succeeded.plus(b.row.Late), b.collected},
			"closing":      {b.row.Closing, b.open},
			"refunded":     {b.row.Refunded, b.refunded},
		} {
			if got, want := pair[0], pair[1]; got.Count != want.Count || !got.Amount.Equal(want.Amount) {
				v.fault(untiedReport, "%s: %s is %v, not %v", name, figure, got, want)
			}
		}
	}
}
