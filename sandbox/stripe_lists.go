package sandbox

import (
	"cmp"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"
)

const stripeMaxPage = 100

// stripeList pages through items, newest first. position finds the item that
// starting_after names; render gives nil for one that a filter leaves out.
func stripeList[T any](c *call, items []T, position func(id string) int, created func(T) time.Time, render func(T) any) reply {
	limit, err := strconv.Atoi(cmp.Or(c.form.Get("limit"), "10"))
	if err != nil || limit < 1 || limit > stripeMaxPage {
		return stripeRefusal("parameter_invalid_integer", "limit", "The limit must be from 1 to 100.")
	}
	if id := c.form.Get("starting_after"); id != "" {
		end := position(id)
		if end < 0 {
			return stripeMissing(http.StatusBadRequest, "starting_after")
		}
		items = items[:end]
	}
	span := window{
		from: cmp.Or(unixTime(c.form.Get("created[gte]"), 0), unixTime(c.form.Get("created[gt]"), 1)),
		to:   cmp.Or(unixTime(c.form.Get("created[lte]"), 0), unixTime(c.form.Get("created[lt]"), -1)),
	}
	data := []any{}
	for i := len(items) - 1; i >= 0 && len(data) <= limit; i-- {
		if !span.holds(created(items[i])) {
			continue
		}
		if rendered := render(items[i]); rendered != nil {
			data = append(data, rendered)
		}
	}
	return ok(object{
		"object": "list", "url": strings.TrimPrefix(c.URL.Path, "/"+Stripe),
		"data": data[:min(len(data), limit)], "has_more": len(data) > limit,
	})
}

// unixTime reads epoch seconds and adds shift to them. Anything else is the zero time.
func unixTime(text string, shift int64) time.Time {
	seconds, err := strconv.ParseInt(text, 10, 64)
	if err != nil {
		return time.Time{}
	}
	return time.Unix(seconds+shift, 0)
}

func (s stripe) listIntents(c *call) reply {
	position := func(id string) int {
		if ch := s.g.chargesByID[id]; ch != nil {
			return ch.position
		}
		return -1
	}
	return stripeList(c, s.g.charges, position,
		func(ch *charge) time.Time { return ch.CreatedAt }, func(ch *charge) any { return intentOf(ch) })
}

func (s stripe) listRefunds(c *call) reply {
	refunds := s.g.refunds
	if id := cmp.Or(c.form.Get("payment_intent"), c.form.Get("charge")); id != "" {
		ch := s.g.chargesByID[id]
		if ch == nil {
			return stripeMissing(http.StatusBadRequest, "payment_intent")
		}
		refunds = ch.refunds
	}
	return stripeList(c, refunds, func(id string) int { return slices.Index(refunds, s.g.refundsByID[id]) },
		func(r *refund) time.Time { return r.createdAt }, func(r *refund) any { return stripeRefund(r) })
}

func (s stripe) listBalanceTransactions(c *call) reply {
	position := func(id string) int {
		i, found := slices.BinarySearchFunc(s.g.ledger, id, func(e ledgerEntry, id string) int {
			return strings.Compare("txn_"+codeOf(e.serial), id)
		})
		if !found {
			return -1
		}
		return i
	}
	expand := c.expands("data.source")
	return stripeList(c, s.g.ledger, position, func(e ledgerEntry) time.Time { return e.at }, func(e ledgerEntry) any {
		transaction := balanceTransaction(e, expand)
		for _, filter := range []string{"type", "currency"} {
			if c.form.Has(filter) && transaction[filter] != c.form.Get(filter) {
				return nil
			}
		}
		return transaction
	})
}

func balanceTransaction(e ledgerEntry, expandSource bool) object {
	ch, kind := e.charge, e.kind
	var source object
	switch e.kind {
	case entryCharge:
		source = stripeCharge(ch)
	case entryDispute:
		source, kind = stripeDispute(ch), "adjustment"
	default:
		source = stripeRefund(e.refund)
	}
	gross, fee := e.amounts()
	transaction := object{
		"id": "txn_" + codeOf(e.serial), "object": "balance_transaction", "type": kind, "reporting_category": e.kind,
		"amount": ch.stripeUnits(gross), "fee": ch.stripeUnits(fee), "net": ch.stripeUnits(gross.Sub(fee)),
		"currency": strings.ToLower(ch.Currency), "created": e.at.Unix(), "available_on": e.at.Unix(),
		"status": "available", "source": source["id"],
	}
	if expandSource {
		transaction["source"] = source
	}
	return transaction
}

func (s stripe) balance(*call) reply {
	available := []object{}
	for currency, amount := range s.g.balances() {
		available = append(available, object{"currency": strings.ToLower(currency), "amount": amount.Shift(stripeDecimals(currency)).IntPart()})
	}
	return ok(object{"object": "balance", "livemode": false, "available": available, "pending": []object{}})
}
