package paystack

import (
	"context"
	"strings"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

type initialization struct {
	Email       string `json:"email"`
	Amount      int64  `json:"amount"`
	Currency    string `json:"currency"`
	Reference   string `json:"reference"`
	CallbackURL string `json:"callback_url,omitempty"`
}

type transaction struct {
	ID        gateways.Text `json:"id"`
	Domain    string        `json:"domain"`
	Status    string        `json:"status"`
	Reference gateways.Text `json:"reference"`
	Amount    gateways.Text `json:"amount"`
	Currency  gateways.Text `json:"currency"`
	Fees      gateways.Text `json:"fees"`
	PageURL   string        `json:"authorization_url"`
	dates
}

// paid is also true once refunded, which does not undo the payment.
func (t transaction) paid() bool {
	return t.Status == "success" || t.Status == "reversal-pending" || t.Status == "reversed"
}

func (d *driver) Check(p *models.Payment) error {
	switch {
	case p.Token != "":
		return models.Invalid("method.token", "must be left out: this gateway takes the card on its own page")
	case p.Email == "":
		return models.Invalid("email", "is required by this gateway")
	}
	return nil
}

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	answer, err := call[transaction](ctx, d, gateways.Post("/transaction/initialize", initialization{
		p.Email, p.Amount.Shift(decimals).IntPart(), p.Currency, models.Hex(p.ID), p.ReturnURL,
	}))
	if err != nil {
		return gateways.SendFailed(err)
	}
	page := answer.Data.PageURL
	switch {
	case answer.Data.Reference.Contradicts(p.ID):
		return models.Observation{}, gateways.ErrForeign
	case answer.ok() && (strings.HasPrefix(page, "https://") || strings.HasPrefix(page, "http://")):
		next := &models.NextAction{Type: models.ActionRedirect, URL: page}
		return models.Observation{Outcome: models.OutcomeNeedsAction, Evidence: "initialized", NextAction: next}, nil
	case answer.is("duplicate_reference", "duplicate transaction reference"), answer.Data.Status != "":
		o, err := d.verify(ctx, p)
		if o.Outcome == models.OutcomeNotFound {
			o.Outcome = models.OutcomeUnknown // it has just said that the reference exists
		}
		return o, err
	}
	return answer.refusal()
}

func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	return d.verify(ctx, p)
}

// Cancel withdraws nothing, since Paystack cannot. It ends an unpaid payment on our side and keeps watching the page.
func (d *driver) Cancel(ctx context.Context, p *models.Payment) (models.Observation, error) {
	o, err := d.verify(ctx, p)
	if o.Outcome == models.OutcomeNeedsAction {
		o.Outcome, o.Watch = models.OutcomeCanceled, pageWatch
	}
	return o, err
}

func (d *driver) verify(ctx context.Context, p *models.Payment) (models.Observation, error) {
	answer, err := call[transaction](ctx, d, gateways.Get("/transaction/verify/"+models.Hex(p.ID)))
	found := answer.Data
	switch {
	case err != nil:
		return models.Observation{}, err
	case answer.is("transaction_not_found", "transaction reference not found"):
		return models.Observation{Outcome: models.OutcomeNotFound, Evidence: "transaction_not_found"}, nil
	case !answer.ok() || found.Status == "":
		return answer.unexpected()
	case found.Reference.Contradicts(p.ID) || d.otherMode(found.Domain):
		return models.Observation{}, gateways.ErrForeign
	}
	o := models.Observation{GatewayID: string(found.ID), Evidence: gateways.Code(found.Status)}
	if found.paid() {
		o.Outcome, o.Money = models.OutcomeSucceeded, gateways.ReportedMinor(found.Amount, found.Currency, p.Currency, decimals)
	}
	switch found.Status {
	case "abandoned", "failed": // the page is still open, and takes another card
		o.Outcome = models.OutcomeNeedsAction
	case "ongoing":
		o.Outcome, o.Reason = models.OutcomePending, models.AwaitingPayer
	case "pending", "processing", "queued":
		o.Outcome, o.Reason = models.OutcomePending, models.Processing
	}
	return o, nil
}
