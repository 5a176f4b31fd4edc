package mpesa

import (
	"context"
	"fmt"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

func (d *driver) CheckRefund(p *models.Payment, amount decimal.Decimal) error {
	if d.Initiator == "" {
		return gateways.NotRefundable("Refunds at this gateway need an initiator and a security_credential, which are not configured.")
	}
	return gateways.CheckReversal(p, amount)
}

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (o models.Observation, err error) {
	defer func() { o.RefundID = r.ID }()
	if d.Initiator == "" {
		return gateways.SendFailed(fmt.Errorf("%w: no initiator is configured", gateways.ErrUnsent))
	}
	answer, err := d.post(ctx, "/mpesa/reversal/v1/request", map[string]string{
		"Initiator":              d.Initiator,
		"SecurityCredential":     d.SecurityCredential,
		"CommandID":              "TransactionReversal",
		"TransactionID":          p.Receipt,
		"Amount":                 r.Amount.String(),
		"ReceiverParty":          d.Shortcode,
		"RecieverIdentifierType": "11", // Daraja's spelling
		"ResultURL":              d.env.RefundCallbackURL(p, r),
		"QueueTimeOutURL":        d.env.CallbackURL(p), // not the refund's, so that a time-out is never read as its result
		"Remarks":                "Refund " + models.ShortReference(r.ID),
	})
	if err != nil {
		return gateways.SendFailed(err)
	}
	if !answer.accepted() {
		return answer.refusal()
	}
	return gateways.Pending(models.Processing, "accepted"), nil
}

// QueryRefunds has nothing to ask: a reversal's result comes only to its ResultURL.
func (d *driver) QueryRefunds(context.Context, *models.Payment, []models.Refund) ([]models.Observation, error) {
	return nil, nil
}
