package paystack

import (
	"context"
	"net/url"
	"slices"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

type refundRequest struct {
	Transaction  string `json:"transaction"`
	Amount       int64  `json:"amount"` // left out, it would mean the whole payment
	Currency     string `json:"currency"`
	MerchantNote string `json:"merchant_note"` // the only place for our reference
}

type refund struct {
	ID           gateways.Text `json:"id"`
	Transaction  gateways.Text `json:"transaction"` // an id, or an object that holds one
	Status       string        `json:"status"`
	Amount       gateways.Text `json:"amount"`
	Currency     gateways.Text `json:"currency"`
	MerchantNote string        `json:"merchant_note"`
	dates
}

func (r refund) transactionID() string {
	nested := transaction{ID: r.Transaction}
	gateways.Decode([]byte(r.Transaction), &nested)
	return string(nested.ID)
}

// CheckRefund holds a new refund back while the fate of another is unknown, since Paystack would pay both.
func (d *driver) CheckRefund(p *models.Payment, _ decimal.Decimal) error {
	if slices.ContainsFunc(p.Refunds, func(r models.Refund) bool { return r.Status == models.StatusPending && !r.Acknowledged }) {
		return gateways.ErrOneRefundAtATime
	}
	return nil
}

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (o models.Observation, err error) {
	defer func() { o.RefundID = r.ID }()
	answer, err := call[refund](ctx, d, gateways.Post("/refund", refundRequest{
		models.Hex(p.ID), r.Amount.Shift(decimals).IntPart(), p.Currency, r.PublicID(),
	}))
	if err != nil {
		return gateways.SendFailed(err)
	}
	if !answer.ok() || answer.Data.Status == "" {
		return answer.refusal()
	}
	return answer.Data.observe(p), nil
}

// QueryRefunds needs Paystack's numeric id: given our reference, the listing is empty and not an error.
func (d *driver) QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, error) {
	id := p.GatewayID
	if id == "" {
		o, err := d.verify(ctx, p)
		if id = o.GatewayID; id == "" {
			return nil, err
		}
	}
	var listed []models.Observation
	for row, err := range pages[refund](ctx, d, "/refund", url.Values{"transaction": {id}}) {
		if err != nil {
			return nil, err
		}
		// The filter is undocumented, so each row must show that it belongs.
		if o := row.observe(p); row.transactionID() == id || p.Refund(o.RefundID) != nil {
			listed = append(listed, o)
		}
	}
	return gateways.WithMissing(listed, refunds), nil
}

func (r refund) observe(p *models.Payment) models.Observation {
	o := models.Observation{
		Evidence: gateways.Code(r.Status), GatewayID: string(r.ID),
		Money: gateways.ReportedMinor(r.Amount, r.Currency, p.Currency, decimals),
	}
	if id, ours := models.ParseID(models.RefundPrefix, r.MerchantNote); ours {
		o.RefundID = id
	}
	switch r.Status {
	case "processed":
		o.Outcome = models.OutcomeSucceeded
	case "failed":
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(models.FailGatewayRefused, r.Status)
	case "pending", "processing", "needs-attention":
		o.Outcome, o.Reason = models.OutcomePending, models.Processing
	}
	return o
}
