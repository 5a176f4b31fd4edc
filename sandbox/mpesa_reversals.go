package sandbox

import (
	"cmp"
	"encoding/json"
)

var mpesaStatuses = map[string]string{Pending: "Initiated", Succeeded: "Completed", Failed: "Declined"}

// conversation is a request whose result comes only to its ResultURL.
type conversation struct{ id, resultURL string }

func (v conversation) accepted() reply {
	return ok(object{
		"OriginatorConversationID": v.id, "ConversationID": "AG_" + v.id,
		"ResponseCode": "0", "ResponseDescription": "Accept the service request successfully.",
	})
}

// result takes a number as its code, or a string such as R000001.
func (v conversation) result(code any, description, transactionID string, parameters ...object) []callback {
	result := object{
		"ResultType": 0, "ResultCode": code, "ResultDesc": description, "TransactionID": transactionID,
		"OriginatorConversationID": v.id, "ConversationID": "AG_" + v.id,
	}
	if len(parameters) > 0 {
		result["ResultParameters"] = object{"ResultParameter": parameters}
	}
	return post(v.resultURL, object{"Result": result})
}

func parameter(key string, value any) object { return object{"Key": key, "Value": value} }

// conclude accepts a request, and sends a result that changes nothing after PayerDelay.
func (m mpesa) conclude(v conversation, ch *charge, result []callback) reply {
	m.after(m.opts.PayerDelay, func() {
		concerns := func(reference string) bool { return ch != nil && ch.is(reference) }
		m.announce(m.g, concerns, aboutRefunds, func(bool) []callback { return result })
	})
	return v.accepted()
}

func (r mpesaRequest) isFromInitiator() bool {
	return r.Initiator == MPesaInitiator && r.SecurityCredential == MPesaSecurityCredential
}

func (m mpesa) refundID() string { return m.nextCode() }

func (m mpesa) reverse(_ *call, r mpesaRequest) reply {
	amount, validAmount := parseAmount(string(r.Amount))
	switch {
	case r.CommandID != "TransactionReversal":
		return mpesaInvalid("CommandID")
	case r.RecieverIdentifierType != "11" || r.ReceiverParty != MPesaShortcode:
		return mpesaInvalid("ReceiverParty or RecieverIdentifierType")
	case r.ResultURL == "" || r.QueueTimeOutURL == "":
		return mpesaInvalid("ResultURL or QueueTimeOutURL")
	case !validAmount:
		return mpesaInvalid("Amount")
	}
	v, ch := conversation{"oc-" + m.nextCode(), r.ResultURL}, m.g.chargesByID[r.TransactionID]
	switch {
	case !r.isFromInitiator():
		return m.conclude(v, ch, v.result(2001, "The initiator information is invalid.", ""))
	case ch == nil || ch.Receipt != r.TransactionID || !amount.Equal(ch.Amount):
		return m.conclude(v, ch, v.result("R000002", "The OriginalTransactionID is invalid.", ""))
	case ch.refundable().LessThan(amount):
		return m.conclude(v, ch, v.result("R000001", "The transaction has already been reversed.", ""))
	}
	reversal := &refund{Refund: Refund{ID: m.refundID(), Amount: amount}, alias: v.id, callbackURL: v.resultURL}
	m.g.refundsByID[v.id] = reversal
	m.queueRefund(ch, reversal)
	return v.accepted()
}

func (mpesa) refundCallbacks(r *refund, _ bool) []callback {
	switch v := (conversation{r.alias, r.callbackURL}); r.Status {
	case Succeeded:
		return v.result(0, "The service request is processed successfully.", r.ID,
			parameter("OriginalTransactionID", r.charge.Receipt), parameter("Amount", json.Number(r.Amount.StringFixed(2))))
	case Failed:
		return v.result(1, "The balance is insufficient for the transaction.", r.ID)
	}
	return nil
}

func (m mpesa) transactionStatus(_ *call, r mpesaRequest) reply {
	if r.CommandID != "TransactionStatusQuery" || r.ResultURL == "" {
		return mpesaInvalid("CommandID or ResultURL")
	}
	v, id := conversation{"oc-" + m.nextCode(), r.ResultURL}, cmp.Or(r.TransactionID, r.OriginalConversationID)
	report := func(ch *charge, receipt, status, amount string) reply {
		return m.conclude(v, ch, v.result(0, "The service request is processed successfully.", m.nextCode(),
			parameter("ReceiptNo", receipt), parameter("TransactionStatus", mpesaStatuses[status]), parameter("Amount", json.Number(amount))))
	}
	switch ch, reversal := m.g.chargesByID[id], m.g.refundsByID[id]; {
	case !r.isFromInitiator():
		return m.conclude(v, ch, v.result(2001, "The initiator information is invalid.", ""))
	case reversal != nil:
		return report(reversal.charge, reversal.ID, reversal.Status, reversal.Amount.String())
	case ch != nil && ch.Receipt == id:
		return report(ch, ch.Receipt, ch.Status, ch.Amount.String())
	}
	return m.conclude(v, nil, v.result(25, "The format of a parameter is invalid.", ""))
}
