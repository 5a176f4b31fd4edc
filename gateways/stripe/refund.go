package stripe

import (
	"context"

	"github.com/shopspring/decimal"
	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

func (d *driver) CheckRefund(p *models.Payment, amount decimal.Decimal) error {
	if p.GatewayID == "" {
		return gateways.NotRefundable("Stripe's id for this payment is not known, and a refund needs it.")
	}
	return checkAmount(models.Money{Amount: amount, Currency: p.Currency})
}

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (o models.Observation, err error) {
	defer func() { o.RefundID = r.ID }()
	refund, err := d.refunds.New(&sdk.RefundParams{
		Params:        sdk.Params{Context: ctx, IdempotencyKey: new(r.ID.String())},
		PaymentIntent: &p.GatewayID,
		Amount:        new(toMinor(models.Money{Amount: r.Amount, Currency: p.Currency})),
		Metadata:      map[string]string{refundKey: r.PublicID(), paymentKey: p.PublicID()},
	})
	if err != nil {
		return sendError(err)
	}
	if refund.ID == "" {
		return models.Observation{}, errUnreadable
	}
	if replayed(refund.LastResponse) {
		if refund, err = d.refunds.Get(refund.ID, &sdk.RefundParams{Params: sdk.Params{Context: ctx}}); err != nil {
			return models.Observation{}, redact(err)
		}
	}
	if gateways.Text(refund.Metadata[refundKey]).Contradicts(r.ID) {
		return models.Observation{}, gateways.ErrForeign
	}
	return observeRefund(p, refund), nil
}

func (d *driver) QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, error) {
	if p.GatewayID == "" {
		return nil, nil // without the filter, Stripe would list the whole account's refunds
	}
	list := d.refunds.List(&sdk.RefundListParams{
		ListParams:    sdk.ListParams{Context: ctx, Limit: sdk.Int64(pageSize)},
		PaymentIntent: &p.GatewayID,
	})
	var listed []models.Observation
	for list.Next() {
		if refund := list.Refund(); refund != nil && (refund.PaymentIntent == nil || refund.PaymentIntent.ID == p.GatewayID) {
			listed = append(listed, observeRefund(p, refund))
		}
	}
	if err := list.Err(); err != nil {
		return nil, redact(err)
	}
	if list.RefundList().Data == nil {
		return nil, errUnreadable
	}
	return gateways.WithMissing(listed, refunds), nil
}

func observeRefund(p *models.Payment, refund *sdk.Refund) models.Observation {
	o := models.Observation{
		Evidence:  gateways.Code(refund.Status),
		GatewayID: refund.ID,
		Money:     reported(refund.Amount, refund.Currency, p.Currency),
	}
	if id, ours := models.ParseID(models.RefundPrefix, refund.Metadata[refundKey]); ours {
		o.RefundID = id
	}
	switch refund.Status {
	case sdk.RefundStatusSucceeded:
		o.Outcome = models.OutcomeSucceeded
	case sdk.RefundStatusPending, sdk.RefundStatusRequiresAction:
		o.Outcome, o.Reason = models.OutcomePending, models.Processing
	case sdk.RefundStatusFailed, sdk.RefundStatusCanceled:
		code := gateways.Code(refund.FailureReason)
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(failures[code], code)
	}
	return o
}
