package sandbox

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

func (s stripe) refundID() string { return "re_" + s.nextCode() }

func (s stripe) refund(c *call) reply {
	ch := s.g.chargesByID[cmp.Or(c.form.Get("payment_intent"), c.form.Get("charge"))]
	if ch == nil {
		return stripeMissing(http.StatusBadRequest, "payment_intent")
	}
	amount := ch.refundable()
	if c.form.Has("amount") {
		units, err := strconv.ParseInt(c.form.Get("amount"), 10, 64)
		if err != nil || units < 1 {
			return stripeRefusal("parameter_invalid_integer", "amount", "The amount must be a positive integer.")
		}
		amount = decimal.New(units, -stripeDecimals(ch.Currency))
	}
	switch {
	case ch.Status != Succeeded:
		return stripeRefusal("", "", "This PaymentIntent has no successful charge to refund.")
	case ch.disputed:
		return stripeRefusal("charge_disputed", "", "A disputed charge cannot be refunded.")
	case ch.refundable().IsZero():
		return stripeRefusal("charge_already_refunded", "", "The charge has already been refunded.")
	case amount.GreaterThan(ch.refundable()):
		return stripeRefusal("amount_too_large", "amount", "The refund is greater than what is left of the charge.")
	}
	metadata := c.metadata()
	r := &refund{Refund: Refund{Reference: metadata["refund_id"], ID: s.refundID(), Amount: amount}, details: metadata}
	s.openRefund(ch, r)
	if !ch.outcome.refundSlow {
		r.Status = Succeeded
	}
	created := ok(stripeRefund(r))
	if !ch.outcome.silent {
		s.announceRefund(r)
	}
	if ch.outcome.refundSlow || ch.outcome.refundBounces {
		s.settleRefundAfter(s.opts.LateDelay, r, opposite(r.Status))
	}
	return created
}

func (s stripe) queryRefund(c *call) reply {
	r := s.g.refundsByID[c.PathValue("id")]
	if r == nil {
		return stripeMissing(http.StatusNotFound, "refund")
	}
	return ok(stripeRefund(r))
}

func stripeRefund(r *refund) object {
	ch := r.charge
	body := object{
		"id": r.ID, "object": "refund", "status": r.Status, "amount": ch.stripeUnits(r.Amount),
		"currency": strings.ToLower(ch.Currency), "created": r.createdAt.Unix(),
		"charge": ch.Receipt, "payment_intent": ch.ID, "metadata": object{},
	}
	if r.details != nil {
		body["metadata"] = r.details
	}
	if r.Status == Failed {
		body["failure_reason"] = "expired_or_canceled_card"
	}
	return body
}

func stripeDispute(ch *charge) object {
	return object{
		"id": "dp_" + strings.TrimPrefix(ch.Receipt, "ch_"), "object": "dispute", "status": "needs_response", "reason": "fraudulent",
		"amount": ch.stripeUnits(ch.Amount), "currency": strings.ToLower(ch.Currency), "livemode": false,
		"charge": ch.Receipt, "payment_intent": ch.ID, "metadata": object{},
	}
}
