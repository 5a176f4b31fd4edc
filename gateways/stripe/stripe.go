// Package stripe drives Stripe's PaymentIntents: with a token, through a mobile
// SDK's sheet, and with 3-D Secure.
package stripe

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"

	sdk "github.com/stripe/stripe-go/v76"
	"github.com/stripe/stripe-go/v76/balancetransaction"
	"github.com/stripe/stripe-go/v76/paymentintent"
	"github.com/stripe/stripe-go/v76/refund"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// The metadata that carries our references.
const (
	paymentKey = "payment_id"
	refundKey  = "refund_id"
)

const pageSize = 100

type settings struct {
	SecretKey      string   `yaml:"secret_key,required"`
	PublishableKey string   `yaml:"publishable_key"`
	WebhookSecrets []string `yaml:"webhook_secrets"`
}

type driver struct {
	settings
	live    bool
	intents paymentintent.Client
	refunds refund.Client
	ledger  balancetransaction.Client
	finder
}

// New makes the driver.
func New(gateway config.Gateway, env gateways.Env) (gateways.Driver, error) {
	d := &driver{finder: finder{now: env.Now, readings: map[int64]*reading{}}}
	if err := gateway.Decode(&d.settings); err != nil {
		return nil, err
	}
	d.live = strings.Contains(d.SecretKey, "_live_")
	switch {
	case strings.HasPrefix(d.SecretKey, "pk_"):
		return nil, gateway.Invalid("secret_key", "is a publishable key; the secret key starts with sk_ or rk_")
	case d.PublishableKey != "" && !strings.HasPrefix(d.PublishableKey, "pk_"):
		return nil, gateway.Invalid("publishable_key", "must start with pk_: it is handed to payers' apps")
	}
	host := cmp.Or(gateway.BaseURL, sdk.APIURL)
	backend := sdk.GetBackendWithConfig(sdk.APIBackend, &sdk.BackendConfig{
		URL:               &host,
		HTTPClient:        gateways.NewClient(host).ForSDK(),
		MaxNetworkRetries: sdk.Int64(0),
		EnableTelemetry:   sdk.Bool(false),
		LeveledLogger:     &sdk.LeveledLogger{Level: sdk.LevelNull},
	})
	d.intents = paymentintent.Client{B: backend, Key: d.SecretKey}
	d.refunds = refund.Client{B: backend, Key: d.SecretKey}
	d.ledger = balancetransaction.Client{B: backend, Key: d.SecretKey}
	return d, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{
		Method:       models.MethodCard,
		Deduplicates: true, DeduplicatesRefunds: true, ResendToLearn: true,
		FirstCheck: 2 * time.Second, RateLimit: 10, // Stripe allows 25 a second to one endpoint
	}
}

func (d *driver) Verify(ctx context.Context) ([]string, error) {
	list := d.intents.List(&sdk.PaymentIntentListParams{ListParams: sdk.ListParams{Context: ctx, Limit: sdk.Int64(1), Single: true}})
	if err := list.Err(); err != nil {
		return nil, redact(err)
	}
	var advice []string
	if !d.live {
		advice = append(advice, "This is a test-mode key: no real money moves.")
	}
	if len(d.WebhookSecrets) == 0 {
		advice = append(advice, "Without webhook_secrets every webhook is refused, so disputes and dashboard refunds go unnoticed.")
	}
	if d.PublishableKey != "" && strings.Contains(d.PublishableKey, "_live_") != d.live {
		advice = append(advice, "publishable_key and secret_key are for different modes, so apps cannot confirm payments.")
	}
	return advice, nil
}

// redact replaces the SDK's errors, which print whole replies with their client secrets.
func redact(err error) error {
	if refusal, ok := errors.AsType[*sdk.Error](err); ok {
		_, err = gateways.Unexpected(refusal.HTTPStatusCode, codeOf(refusal))
		return err
	}
	if transport, ok := errors.AsType[*url.Error](err); ok {
		return transport.Err
	}
	return errUnreadable
}

var errUnreadable = errors.New("the gateway's reply could not be read")

// sendError reads the error of a POST that can move money.
func sendError(err error) (models.Observation, error) {
	refusal, ok := errors.AsType[*sdk.Error](err)
	if !ok {
		return gateways.SendFailed(redact(err))
	}
	status := refusal.HTTPStatusCode
	switch {
	case status == http.StatusConflict:
		return models.Observation{Evidence: codeOf(refusal)}, nil // an earlier send is still running
	case status == http.StatusUnauthorized, status == http.StatusForbidden, status == http.StatusTooManyRequests:
		return gateways.TurnedAway(status, codeOf(refusal))
	case definite(refusal):
		failure := failureOf(refusal)
		o := gateways.Refused(failure.Code, status, failure.GatewayCode)
		if replayed(refusal.LastResponse) {
			o.Outcome = models.OutcomeFailed // the stored answer to the one send that ran
		}
		return o, nil
	}
	return gateways.Unexpected(status, codeOf(refusal))
}

func definite(refusal *sdk.Error) bool {
	status := refusal.HTTPStatusCode
	return (refusal.Type == sdk.ErrorTypeCard || refusal.Type == sdk.ErrorTypeInvalidRequest) &&
		(status == http.StatusBadRequest || status == http.StatusPaymentRequired || status == http.StatusNotFound)
}

// replayed reports whether a reply is the stored one, which shows the past and not the present.
func replayed(response *sdk.APIResponse) bool {
	return response != nil && response.Header.Get("Idempotent-Replayed") == "true"
}
