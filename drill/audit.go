package main

import (
	"strings"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

// audit holds the service's records against the gateways' and the clients'. It
// shares no code with the service.
func audit(e *evidence) *verdict {
	v := newVerdict()
	charges := map[string][]sandbox.Charge{}
	for _, charge := range e.charges {
		charges[shortID(charge.Reference)] = append(charges[shortID(charge.Reference)], charge)
	}
	for _, p := range e.payments {
		var charge *sandbox.Charge
		if made := charges[shortID(p.ID)]; len(made) > 1 {
			v.fault(doubleCharges, "%s has %d charges at %s", p.ID, len(made), p.Gateway)
			charge = &made[0]
		} else if len(made) == 1 {
			charge = &made[0]
		}
		delete(charges, shortID(p.ID))
		e.auditStatus(v, p, charge)
		e.auditRefunds(v, p, charge)
		e.auditEvents(v, p)
	}
	for _, orphans := range charges {
		v.fault(lostPayments, "%s has a charge for %s, and there is no such payment", orphans[0].Gateway, orphans[0].Reference)
	}
	e.auditOrders(v)
	e.auditReceipts(v)
	e.auditReport(v)
	return v
}

// shortID is the part of an id that every gateway keeps.
func shortID(id string) string {
	digits := strings.ToLower(strings.ReplaceAll(id[strings.IndexByte(id, '_')+1:], "-", ""))
	return digits[:min(len(digits), 12)]
}

func money(amount string) decimal.Decimal { return decimal.RequireFromString(amount) }

func at(p *client.Payment, driver string) bool { return p.Gateway == sandbox.Names[driver] }

func (e *evidence) auditStatus(v *verdict, p *client.Payment, charge *sandbox.Charge) {
	theirs := "absent"
	if charge != nil {
		theirs = charge.Status
	}
	paid := theirs == sandbox.Succeeded
	var right bool
	switch {
	case paid && (!charge.Amount.Equal(money(p.Amount)) || charge.Currency != p.Currency):
		right = p.Status != client.StatusSucceeded
		e.excuse(v, p, right, openWrongAmount, "amount_mismatch")
	case paid || p.Status == client.StatusSucceeded:
		right = paid && p.Status == client.StatusSucceeded
	case p.Status.Ended():
		// A Paystack page cannot be closed, so it outlives its payment.
		right = theirs != sandbox.Pending || at(p, sandbox.Paystack) && p.Status != client.StatusFailed
	default:
		reason := whyOpen(p, theirs)
		right = reason != "" && (reason != openNeverArrived || !e.patient)
		e.excuse(v, p, right, reason, "stuck_pending")
	}
	if !right {
		v.fault(wrongStatuses, "%s is %s, and %s at %s", p.ID, p.Status, theirs, p.Gateway)
	}
}

// whyOpen gives the reason that an unpaid payment may outlive its expiry, or "" if there is none.
func whyOpen(p *client.Payment, theirs string) string {
	switch {
	case p.Status != client.StatusPending:
		return ""
	case at(p, sandbox.MPesa) && p.GatewayID == "":
		return openNoID
	case theirs == "absent":
		return openNeverArrived
	case theirs == sandbox.Pending && p.Method.Type == "mobile_money":
		return openUnanswered
	}
	return ""
}

// excuse counts a payment that is rightly unresolved, provided that finance can see it.
func (e *evidence) excuse(v *verdict, p *client.Payment, rightly bool, reason, kind string) {
	switch {
	case !rightly:
	case p.NeedsReview && e.discrepancies[discrepancy{p.ID, kind}]:
		v.open[reason]++
	default:
		v.fault(hiddenPayments, "%s at %s needs review and an open %s", p.ID, p.Gateway, kind)
	}
}

// auditEvents also reads the payment's past, where a false failure would be.
func (e *evidence) auditEvents(v *verdict, p *client.Payment) {
	e.auditVersions(v, p.ID, p.Version, p.Status)
	for _, r := range e.refunds[p.ID] {
		e.auditVersions(v, r.ID, r.Version, r.Status)
	}
	for number := range p.Version {
		was := e.fed[version{p.ID, number}]
		if !was.Ended() || was == p.Status {
			continue
		}
		if page := at(p, sandbox.Paystack) && was != client.StatusFailed; p.Status != client.StatusSucceeded || !page && !e.paidLate[p.ID] {
			v.fault(wrongStatuses, "%s was called %s at %s, and is %s", p.ID, was, p.Gateway, p.Status)
		} else if money(p.AmountRefunded).LessThan(money(p.Amount)) && !e.discrepancies[discrepancy{p.ID, "late_success"}] {
			v.fault(hiddenPayments, "%s at %s needs an open late_success", p.ID, p.Gateway)
		}
		return
	}
}

func (e *evidence) auditVersions(v *verdict, id string, latest int64, status client.Status) {
	for _, channel := range []struct {
		name  string
		heard events
	}{{"the feed", e.fed}, {"the webhooks", e.delivered}} {
		for number := int64(1); number <= latest; number++ {
			if told, found := channel.heard[version{id, number}]; !found || number == latest && told != status {
				v.fault(missingEvents, "version %d of %s is not in %s", number, id, channel.name)
			}
		}
	}
	if _, found := e.announced[version{id, latest + 1}]; found {
		v.fault(lostPayments, "version %d of %s was announced and is not in the records", latest+1, id)
	}
}

// auditOrders allows an order a second success only if that names the first.
func (e *evidence) auditOrders(v *verdict) {
	paidBy := map[string]string{}
	for _, p := range e.payments {
		switch {
		case p.Status != client.StatusSucceeded || !money(p.AmountRefunded).IsZero():
		case p.DuplicateOf != "" && !e.discrepancies[discrepancy{p.ID, "duplicate_payment"}]:
			v.fault(hiddenPayments, "%s needs an open duplicate_payment", p.ID)
		case p.DuplicateOf != "":
		case paidBy[p.OrderID] != "":
			v.fault(doubleCharges, "%s and %s both paid %s, and neither says so", paidBy[p.OrderID], p.ID, p.OrderID)
		default:
			paidBy[p.OrderID] = p.ID
		}
	}
}

func (e *evidence) auditReceipts(v *verdict) {
	kept := map[string]receipt{}
	for _, p := range e.payments {
		kept[p.ID] = receipt{Status: p.Status, Version: p.Version}
		for _, r := range e.refunds[p.ID] {
			kept[r.ID] = receipt{Status: r.Status, Version: r.Version}
		}
	}
	for key, receipts := range e.receipts {
		for _, told := range receipts {
			if now, found := kept[told.ID]; !found || now.Version < told.Version {
				v.fault(lostPayments, "%s was acknowledged at version %d, and is at %d", told.ID, told.Version, now.Version)
			} else if told.Status == client.StatusSucceeded && now.Status != told.Status {
				v.fault(wrongStatuses, "%s was answered as succeeded, and is %s", told.ID, now.Status)
			}
			if told.ID != receipts[0].ID {
				v.fault(doubleCharges, "%s made both %s and %s", key, receipts[0].ID, told.ID)
			} else if told != receipts[0] {
				v.fault(wrongReplies, "%s got different replies", key)
			}
		}
	}
	for _, surprise := range e.surprises {
		v.fault(wrongReplies, "%s", surprise)
	}
}
