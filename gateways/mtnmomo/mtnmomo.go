// Package mtnmomo drives the MTN MoMo Open API: Collection for payments, Disbursement for refunds.
package mtnmomo

import (
	"cmp"
	"context"
	"fmt"
	"maps"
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
	paymentsPath = "/collection/v1_0/requesttopay"
	refundsPath  = "/disbursement/v1_0/refund"
)

type settings struct {
	TargetEnvironment string       `yaml:"target_environment,required"`
	Collection        credentials  `yaml:"collection,required"`
	Disbursement      *credentials `yaml:"disbursement"`
}

type credentials struct {
	SubscriptionKey string `yaml:"subscription_key,required"`
	APIUser         string `yaml:"api_user,required"`
	APIKey          string `yaml:"api_key,required"`
}

// environments are the values of X-Target-Environment. In three countries MTN's numbers carry another name.
var environments = map[string]struct{ country, currencies, localName string }{
	"sandbox":          {"", "EUR", ""},
	"mtnbenin":         {"BJ", "XOF", ""},
	"mtncameroon":      {"CM", "XAF", ""},
	"mtncongo":         {"CG", "XAF", ""},
	"mtnghana":         {"GH", "GHS", ""},
	"mtnguineaconakry": {"GN", "GNF", "areeba"},
	"mtnivorycoast":    {"CI", "XOF", ""},
	"mtnliberia":       {"LR", "LRD or USD", "lonestar"},
	"mtnrwanda":        {"RW", "RWF", ""},
	"mtnsouthafrica":   {"ZA", "ZAR", ""},
	"mtnswaziland":     {"SZ", "SZL", "swazi"},
	"mtnuganda":        {"UG", "UGX", ""},
	"mtnzambia":        {"ZM", "ZMW", ""},
}

type driver struct {
	env          gateways.Env
	markets      []gateways.Market
	collection   *product
	disbursement *product // nil without its credentials
}

// New makes the driver.
func New(gateway config.Gateway, env gateways.Env) (gateways.Driver, error) {
	var s settings
	if err := gateway.Decode(&s); err != nil {
		return nil, err
	}
	markets, err := marketsOf(gateway, s.TargetEnvironment)
	if err != nil {
		return nil, err
	}
	host := "https://proxy.momoapi.mtn.com"
	if s.TargetEnvironment == "sandbox" {
		host = "https://sandbox.momodeveloper.mtn.com"
	}
	client := gateways.NewClient(cmp.Or(gateway.BaseURL, host))
	open := func(name, path string, c credentials) *product {
		login := func() gateways.Request {
			return gateways.Post("/"+name+"/token/", nil).WithBasic(c.APIUser, c.APIKey).With(subscriptionHeader, c.SubscriptionKey)
		}
		session := &gateways.Session{Client: client, Login: login, Lifetime: time.Hour, Now: env.Now}
		return &product{session, path, c.SubscriptionKey, s.TargetEnvironment}
	}
	d := &driver{env: env, markets: markets, collection: open("collection", paymentsPath, s.Collection)}
	if s.Disbursement != nil {
		d.disbursement = open("disbursement", refundsPath, *s.Disbursement)
	}
	return d, nil
}

func marketsOf(gateway config.Gateway, target string) ([]gateways.Market, error) {
	environment, known := environments[target]
	if !known {
		return nil, gateway.Invalid("target_environment", "must be one of "+strings.Join(slices.Sorted(maps.Keys(environments)), ", "))
	}
	var operators []string
	if environment.country != "" {
		operators = strings.Fields("mtn " + environment.localName)
	}
	simulated := target == "sandbox" && gateway.BaseURL != ""
	var markets []gateways.Market
	for _, currency := range gateway.Currencies {
		if !strings.Contains(environment.currencies, currency) && !simulated {
			return nil, gateway.Invalid("currencies", "this target_environment takes only "+environment.currencies)
		}
		markets = append(markets, gateways.Market{Currency: currency, Country: environment.country, Operators: operators, Sole: operators != nil})
	}
	return markets, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{
		Method: models.MethodMobileMoney, Markets: d.markets,
		Deduplicates: true, DeduplicatesRefunds: true, CallbackPerPayment: true,
		FirstCheck: 2 * time.Second, RateLimit: 10,
	}
}

func (d *driver) Check(*models.Payment) error { return nil }

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	body := newTransfer(p.ID, p.Money, "Payment")
	body.Payer = &party{"MSISDN", gateways.Digits(p)}
	return d.collection.send(ctx, body, d.env.CallbackURL(p))
}

func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	return d.collection.query(ctx, p.ID, p.Currency)
}

func (d *driver) CheckRefund(*models.Payment, decimal.Decimal) error {
	if d.disbursement == nil {
		return gateways.NotRefundable("Refunds at this gateway need its disbursement credentials, which are not configured.")
	}
	return nil
}

// The credentials can be taken out of the configuration while a refund is pending.
var errNoDisbursement = fmt.Errorf("%w: no disbursement credentials are configured", gateways.ErrUnsent)

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (models.Observation, error) {
	if d.disbursement == nil {
		return gateways.SendFailed(errNoDisbursement)
	}
	body := newTransfer(r.ID, models.Money{Amount: r.Amount, Currency: p.Currency}, "Refund")
	body.ReferenceIDToRefund = p.ID.String()
	o, err := d.disbursement.send(ctx, body, d.env.RefundCallbackURL(p, r))
	o.RefundID = r.ID
	return o, err
}

func (d *driver) QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, error) {
	return gateways.QueryEach(refunds, func(r *models.Refund) (models.Observation, error) {
		if d.disbursement == nil {
			return models.Observation{}, errNoDisbursement
		}
		o, err := d.disbursement.query(ctx, r.ID, p.Currency)
		o.GatewayID, o.Receipt = o.Receipt, ""
		return o, err
	})
}

// ReadWebhook trusts nothing in the body, which MTN does not sign.
func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	var body transferStatus
	if !gateways.Decode(w.Body, &body) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	notice := gateways.Notice{PaymentID: w.PaymentID, RefundID: w.RefundID}
	if w.PaymentID == uuid.Nil && body.Payee != nil {
		notice.RefundID = body.ExternalID.Reference()
	} else if w.PaymentID == uuid.Nil {
		notice.PaymentID = body.ExternalID.Reference()
	}
	notice.Hint.Paid = notice.RefundID == uuid.Nil && body.Status == "SUCCESSFUL"
	return notice, nil
}

// Verify asks about a reference that cannot exist, which also tests the environment and the IP allow-list.
func (d *driver) Verify(ctx context.Context) ([]string, error) {
	if _, err := d.collection.query(ctx, uuid.New(), ""); err != nil {
		return nil, fmt.Errorf("collection: %w", err)
	}
	advice := []string{"The API user's providerCallbackHost must be the host of public_url, or MTN refuses every payment."}
	if d.disbursement == nil {
		return append(advice, "Refunds are off until disbursement credentials are configured."), nil
	}
	if _, err := d.disbursement.query(ctx, uuid.New(), ""); err != nil {
		return advice, fmt.Errorf("disbursement: %w", err)
	}
	return advice, nil
}
