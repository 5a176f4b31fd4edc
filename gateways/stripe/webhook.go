package stripe

import (
	"cmp"
	"slices"
	"strings"
	"time"

	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// event has only members that every API version shares, because an endpoint's
// events come in its own version and not in the SDK's.
type event struct {
	Type     string `json:"type"`
	Livemode bool   `json:"livemode"`
	Data     struct {
		Object eventObject `json:"object"`
	} `json:"data"`
}

type eventObject struct {
	ID             string        `json:"id"`
	Livemode       *bool         `json:"livemode"`
	Status         string        `json:"status"`
	Amount         gateways.Text `json:"amount"`
	AmountReceived gateways.Text `json:"amount_received"`
	Currency       gateways.Text `json:"currency"`
	LatestCharge   string        `json:"latest_charge"`
	Charge         string        `json:"charge"`
	PaymentIntent  string        `json:"payment_intent"`
	Metadata       struct {
		PaymentID string `json:"payment_id"`
	} `json:"metadata"`
}

func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	// A signature's age is judged by the system's clock, as its signer's is, unless ours has been set back.
	tolerance := webhook.DefaultTolerance + max(0, time.Since(w.Now))
	if !slices.ContainsFunc(d.WebhookSecrets, func(secret string) bool {
		return webhook.ValidatePayloadWithTolerance(w.Body, w.Header.Get("Stripe-Signature"), secret, tolerance) == nil
	}) {
		return gateways.Notice{}, gateways.ErrBadSignature
	}
	var e event
	if !gateways.Decode(w.Body, &e) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	notice := gateways.Notice{Signed: true}
	object := e.Data.Object
	switch {
	case e.Livemode != d.live || object.Livemode != nil && *object.Livemode != d.live:
	case strings.HasPrefix(e.Type, "payment_intent."):
		if id, ours := models.ParseID(models.PaymentPrefix, object.Metadata.PaymentID); ours {
			notice.PaymentID = id
		}
		notice.GatewayID, notice.Evidence = object.ID, evidence(e.Type, object)
		notice.Hint.Paid = e.Type == "payment_intent.succeeded"
	case strings.HasPrefix(e.Type, "charge.dispute."):
		notice.GatewayID, notice.Receipt = object.PaymentIntent, object.Charge
		notice.Dispute = &models.Dispute{ID: object.ID, Status: gateways.Code(object.Status), Won: object.Status == "won" || object.Status == "warning_closed"}
		if money := object.money(object.Amount); money != nil {
			notice.Dispute.Money = *money
		}
	case e.Type == "charge.refunded":
		notice.GatewayID, notice.Receipt = object.PaymentIntent, object.ID
	case strings.HasPrefix(e.Type, "refund."), strings.HasPrefix(e.Type, "charge.refund."):
		notice.GatewayID, notice.Receipt = object.PaymentIntent, object.Charge
	}
	return notice, nil
}

// evidence is nil for all but the two final statuses: events come in any order.
func evidence(eventType string, object eventObject) *models.Observation {
	o := &models.Observation{Evidence: eventType, GatewayID: object.ID}
	switch {
	case object.ID == "" || eventType != "payment_intent."+object.Status:
		return nil
	case object.Status == "canceled":
		o.Outcome = models.OutcomeCanceled
	case object.Status == "succeeded" && object.Currency != "" && cmp.Or(object.AmountReceived, object.Amount) != "":
		o.Outcome, o.Receipt = models.OutcomeSucceeded, object.LatestCharge
		o.Money = object.money(cmp.Or(object.AmountReceived, object.Amount))
	default:
		return nil
	}
	return o
}

func (o eventObject) money(amount gateways.Text) *models.Money {
	return gateways.ReportedMinor(amount, o.Currency, "", decimals(strings.ToUpper(string(o.Currency))))
}
