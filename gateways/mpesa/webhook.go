package mpesa

import (
	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

type callback struct {
	Body struct {
		Push *struct {
			CheckoutRequestID gateways.Text
			ResultCode        gateways.Text
			CallbackMetadata  struct{ Item items }
		} `json:"stkCallback"`
	}
	Result *result
}

// result is how a reversal ended.
type result struct {
	ResultCode       gateways.Text
	TransactionID    gateways.Text
	ResultParameters struct{ ResultParameter items }
}

type item struct {
	Name, Key string // a push uses the one and a result the other
	Value     gateways.Text
}

type items []item

// UnmarshalJSON also takes a lone object, which is how Daraja writes a list of one.
func (list *items) UnmarshalJSON(data []byte) error {
	if data[0] == '{' {
		data = []byte("[" + string(data) + "]")
	}
	gateways.Decode(data, (*[]item)(list))
	return nil
}

func (list items) get(name string) gateways.Text {
	for _, item := range list {
		if (item.Name == name || item.Key == name) && item.Value != "" {
			return item.Value
		}
	}
	return ""
}

// ReadWebhook can tie a callback to a payment only by its URL or by an id that we already hold.
func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	var body callback
	if !gateways.Decode(w.Body, &body) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	notice := gateways.Notice{PaymentID: w.PaymentID, RefundID: w.RefundID}
	switch push := body.Body.Push; {
	case w.RefundID != uuid.Nil && body.Result != nil:
		notice.Evidence = body.Result.evidence(w.RefundID)
	case w.RefundID == uuid.Nil && push != nil:
		notice.GatewayID = string(push.CheckoutRequestID)
		notice.Hint = models.Hint{GatewayID: notice.GatewayID, Paid: push.ResultCode == "0"}
		if details := push.CallbackMetadata.Item; notice.Hint.Paid {
			notice.Hint.Receipt = string(details.get("MpesaReceiptNumber"))
			notice.Hint.Money = gateways.Reported(details.get("Amount"), "", currency)
		}
	}
	return notice, nil
}

func (r *result) evidence(refund uuid.UUID) *models.Observation {
	code := gateways.Code(r.ResultCode)
	o := &models.Observation{RefundID: refund, Evidence: "ResultCode " + code}
	switch code {
	case "0":
		o.Outcome, o.GatewayID = models.OutcomeSucceeded, string(r.TransactionID)
		o.Money = gateways.Reported(r.ResultParameters.ResultParameter.get("Amount"), "", currency)
	case "R000001": // already reversed, perhaps in the portal: the payer has the money either way
		o.Outcome = models.OutcomeSucceeded
	case "1":
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(models.FailInsufficientFunds, code)
	case "R000002", "11", "21", "2001", "2006", "2028", "8006":
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(models.FailGatewayRefused, code)
	default:
		return nil
	}
	return o
}
