package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"

	"github.com/shopspring/decimal"
)

var paystackRefundStatuses = map[string]string{Pending: "pending", Succeeded: "processed", Failed: "failed"}

func (p *paystack) refundID() string { return p.nextNumber() }

// refund caps the total and deduplicates nothing, so a repeated partial refund pays twice.
func (p *paystack) refund(c *call) reply {
	var request struct {
		Transaction, Amount scalar
		Currency            string
		Note                string `json:"merchant_note"`
	}
	c.decode(&request) // a bad body names no transaction
	ch := p.g.chargesByID[string(request.Transaction)]
	if ch == nil {
		return paystackNotFound()
	}
	units, err := strconv.ParseInt(cmp.Or(string(request.Amount), strconv.FormatInt(hundredths(ch.Amount), 10)), 10, 64)
	amount := decimal.New(units, -2)
	switch {
	case ch.Status != Succeeded:
		return paystackRefusal("invalid_params", "Only a successful transaction can be refunded")
	case ch.refundable().IsZero():
		return paystackRefusal("transaction_reversed", "Transaction has been fully reversed")
	case cmp.Or(request.Currency, ch.Currency) != ch.Currency:
		return paystackRefusal("invalid_params", "Refund currency does not match the transaction")
	case err != nil || units < 1 || amount.GreaterThan(ch.refundable()):
		return paystackRefusal("invalid_amount", "Total refund amount cannot exceed original transaction amount")
	}
	r := &refund{Refund: Refund{Reference: request.Note, ID: p.refundID(), Amount: amount}}
	p.queueRefund(ch, r)
	queued := paystackRefund(r)
	queued["status"], queued["transaction"] = "pending", paystackTransaction(ch) // an object here, a number elsewhere
	return paystackReply("Refund has been queued for processing", queued)
}

func (p *paystack) queryRefund(c *call) reply {
	r := p.g.refundsByID[c.PathValue("id")]
	if r == nil {
		return respond(http.StatusNotFound, object{"status": false, "message": "Refund not found"})
	}
	return paystackReply("Refund retrieved", paystackRefund(r))
}

func paystackRefund(r *refund) object {
	return object{
		"id": json.Number(r.ID), "transaction": json.Number(r.charge.ID), "domain": "test",
		"amount": hundredths(r.Amount), "currency": r.charge.Currency, "status": paystackRefundStatuses[r.Status],
		"merchant_note": r.Reference, "createdAt": r.createdAt.UTC().Format(paystackTime),
	}
}

// refundCallbacks does not say which of a payment's refunds moved.
func (p *paystack) refundCallbacks(r *refund, forged bool) []callback {
	status := paystackRefundStatuses[r.Status]
	return p.event("refund."+status, object{
		"status": status, "transaction_reference": r.charge.Reference, "refund_reference": nil,
		"amount": strconv.FormatInt(hundredths(r.Amount), 10), "currency": r.charge.Currency, "domain": "test",
	}, forged)
}
