// Package pawapay drives pawaPay's Merchant API v2, which reaches many mobile operators.
package pawapay

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const (
	depositsPath = "/v2/deposits"
	refundsPath  = "/v2/refunds"
)

type settings struct {
	APIToken string `yaml:"api_token,required"`
}

type driver struct {
	settings
	client  *gateways.Client
	markets []gateways.Market
}

// New makes the driver.
func New(gateway config.Gateway, _ gateways.Env) (gateways.Driver, error) {
	d := &driver{client: gateways.NewClient(cmp.Or(gateway.BaseURL, "https://api.pawapay.io"))}
	if err := gateway.Decode(&d.settings); err != nil {
		return nil, err
	}
	for _, currency := range gateway.Currencies {
		market, known := marketOf(currency)
		if !known {
			return nil, gateway.Invalid("currencies", "must be among "+strings.Join(currencies(), ", "))
		}
		d.markets = append(d.markets, market)
	}
	return d, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{
		Method: models.MethodMobileMoney, Markets: d.markets,
		Deduplicates: true, DeduplicatesRefunds: true,
		FirstCheck: 2 * time.Second, RateLimit: 20,
	}
}

func (d *driver) Check(p *models.Payment) error { return checkAmount(p, p.Amount) }

func checkAmount(p *models.Payment, amount decimal.Decimal) error {
	provider, known := providerOf(p)
	if !known {
		return models.Invalid("method.operator", "must name an operator that this gateway reaches")
	}
	return gateways.CheckDecimals(amount, provider.decimals)
}

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	provider, _ := providerOf(p)
	return d.send(ctx, depositsPath, request{
		DepositID: p.ID.String(), Amount: p.Amount.String(), Currency: p.Currency,
		Payer: &payer{"MMO", account{gateways.Digits(p), provider.code}},
	})
}

func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	return d.query(ctx, depositsPath, p.ID, p.Currency)
}

func (d *driver) CheckRefund(p *models.Payment, amount decimal.Decimal) error {
	if err := checkAmount(p, amount); err != nil {
		return err
	}
	if slices.ContainsFunc(p.Refunds, func(r models.Refund) bool { return r.Status == models.StatusPending }) {
		return gateways.ErrOneRefundAtATime
	}
	return nil
}

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (models.Observation, error) {
	o, err := d.send(ctx, refundsPath, request{RefundID: r.ID.String(), DepositID: p.ID.String(), Amount: r.Amount.String(), Currency: p.Currency})
	o.RefundID = r.ID
	return o, err
}

func (d *driver) QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, error) {
	return gateways.QueryEach(refunds, func(r *models.Refund) (models.Observation, error) {
		o, err := d.query(ctx, refundsPath, r.ID, p.Currency)
		o.GatewayID = r.ID.String() // pawaPay has no id of its own
		return o, err
	})
}

// ReadWebhook checks no signature, because a callback only prompts a query.
func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	var body transfer
	if !gateways.Decode(w.Body, &body) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	return gateways.Notice{
		PaymentID: body.DepositID.Reference(), RefundID: body.RefundID.Reference(),
		Hint: models.Hint{Paid: body.RefundID == "" && body.Status == "COMPLETED"},
	}, nil
}

func (d *driver) Verify(ctx context.Context) ([]string, error) {
	if _, err := d.query(ctx, depositsPath, uuid.New(), ""); err != nil {
		return nil, err
	}
	return []string{"Register the webhook URL for both deposits and refunds, and leave signed requests off."}, nil
}
