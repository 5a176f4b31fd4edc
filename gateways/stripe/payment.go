package stripe

import (
	"cmp"
	"context"
	"errors"
	"strings"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

func (d *driver) Check(p *models.Payment) error { return checkAmount(p.Money) }

// createParams depend on the payment alone, because a replay with other parameters is refused.
func createParams(ctx context.Context, p *models.Payment) *sdk.PaymentIntentParams {
	params := &sdk.PaymentIntentParams{
		Params:                  sdk.Params{Context: ctx, IdempotencyKey: new(p.ID.String())},
		Amount:                  new(toMinor(p.Money)),
		Currency:                new(strings.ToLower(p.Currency)),
		Metadata:                map[string]string{paymentKey: p.PublicID()},
		AutomaticPaymentMethods: &sdk.PaymentIntentAutomaticPaymentMethodsParams{Enabled: new(true)},
	}
	if p.Description != "" {
		params.Description = &p.Description
	}
	if p.Token == "" {
		return params
	}
	params.PaymentMethod, params.Confirm = &p.Token, new(true)
	if p.ReturnURL != "" {
		params.ReturnURL = &p.ReturnURL
	} else {
		params.AutomaticPaymentMethods.AllowRedirects, params.UseStripeSDK = new("never"), new(true)
	}
	return params
}

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	intent, err := d.intents.New(createParams(ctx, p))
	response := intent.LastResponse
	if err != nil {
		refusal, ok := errors.AsType[*sdk.Error](err)
		if !ok || refusal.PaymentIntent == nil || refusal.PaymentIntent.ID == "" || !definite(refusal) {
			return sendError(err)
		}
		intent, response = refusal.PaymentIntent, refusal.LastResponse
		intent.LastPaymentError = cmp.Or(intent.LastPaymentError, refusal)
	}
	if intent.ID != "" && (replayed(response) || intent.Status == "") {
		return d.get(ctx, p, intent.ID)
	}
	return d.observe(p, intent)
}

func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	if p.GatewayID != "" {
		return d.get(ctx, p, p.GatewayID)
	}
	id, sure, err := d.find(ctx, p)
	switch {
	case err != nil:
		return models.Observation{}, err
	case id != "":
		return d.get(ctx, p, id)
	case !sure:
		return models.Observation{Evidence: "still listing"}, nil
	}
	return models.Observation{Outcome: models.OutcomeNotFound, Evidence: "not listed"}, nil
}

func (d *driver) get(ctx context.Context, p *models.Payment, id string) (models.Observation, error) {
	intent, err := d.intents.Get(id, &sdk.PaymentIntentParams{Params: sdk.Params{Context: ctx}})
	if err != nil {
		return models.Observation{}, redact(err)
	}
	if intent.ID != id {
		return models.Observation{}, gateways.ErrForeign
	}
	return d.observe(p, intent)
}

// Cancel lets the SDK pick a new key each time: under a fixed one, a refusal
// made while the payment was processing would be replayed for a day.
func (d *driver) Cancel(ctx context.Context, p *models.Payment) (models.Observation, error) {
	id := p.GatewayID
	if id == "" {
		found, err := d.Query(ctx, p)
		if id = found.GatewayID; id == "" {
			return found, err
		}
	}
	intent, err := d.intents.Cancel(id, &sdk.PaymentIntentCancelParams{
		Params:             sdk.Params{Context: ctx},
		CancellationReason: new(string(sdk.PaymentIntentCancellationReasonAbandoned)),
	})
	if err != nil {
		return d.get(ctx, p, id) // the payer may have won the race
	}
	return d.observe(p, intent)
}

func (d *driver) observe(p *models.Payment, intent *sdk.PaymentIntent) (models.Observation, error) {
	if intent.ID == "" {
		return models.Observation{}, errUnreadable
	}
	paid := intent.Status == sdk.PaymentIntentStatusSucceeded
	if gateways.Text(intent.Metadata[paymentKey]).Contradicts(p.ID) || paid && intent.Livemode != d.live {
		return models.Observation{}, gateways.ErrForeign
	}
	o := models.Observation{GatewayID: intent.ID, Evidence: gateways.Code(intent.Status)}
	switch intent.Status {
	case sdk.PaymentIntentStatusSucceeded:
		o.Outcome = models.OutcomeSucceeded
		o.Money = reported(cmp.Or(intent.AmountReceived, intent.Amount), intent.Currency, p.Currency)
		if intent.LatestCharge != nil {
			o.Receipt = intent.LatestCharge.ID
		}
	case sdk.PaymentIntentStatusCanceled:
		o.Outcome = models.OutcomeCanceled
	case sdk.PaymentIntentStatusProcessing, sdk.PaymentIntentStatusRequiresCapture:
		o.Outcome, o.Reason = models.OutcomePending, models.Processing
	case sdk.PaymentIntentStatusRequiresAction:
		o.Outcome, o.NextAction = models.OutcomeNeedsAction, d.useSDK(intent, models.StepAuthenticate)
		if next := intent.NextAction; p.ReturnURL != "" && next != nil && next.RedirectToURL != nil && next.RedirectToURL.URL != "" {
			o.NextAction = &models.NextAction{Type: models.ActionRedirect, URL: next.RedirectToURL.URL}
		}
	case sdk.PaymentIntentStatusRequiresPaymentMethod, sdk.PaymentIntentStatusRequiresConfirmation:
		o.Outcome, o.NextAction = models.OutcomeNeedsAction, d.useSDK(intent, models.StepCollect)
		if intent.LastPaymentError != nil && intent.Status == sdk.PaymentIntentStatusRequiresPaymentMethod {
			o.Outcome, o.Failure = models.OutcomeDeclined, failureOf(intent.LastPaymentError)
			o.Evidence += " " + o.Failure.GatewayCode
			if p.Token != "" {
				o.NextAction = nil
			}
		}
	}
	return o, nil
}

func (d *driver) useSDK(intent *sdk.PaymentIntent, step string) *models.NextAction {
	if intent.ClientSecret == "" {
		return nil
	}
	return &models.NextAction{Type: models.ActionUseSDK, Step: step, ClientSecret: intent.ClientSecret, PublishableKey: d.PublishableKey}
}
