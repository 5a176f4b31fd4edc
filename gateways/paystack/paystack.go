// Package paystack drives Paystack's hosted checkout page.
package paystack

import (
	"cmp"
	"context"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const (
	// decimals is the same for every currency, even XOF, which has none of its own.
	decimals = 2
	// pageWatch is how long an ended payment is still asked about, since its page cannot be closed.
	pageWatch = 7 * 24 * time.Hour
)

var currencies = []string{"GHS", "KES", "NGN", "USD", "XOF", "ZAR"}

type settings struct {
	SecretKey          string   `yaml:"secret_key,required"`
	PreviousSecretKeys []string `yaml:"previous_secret_keys"` // still accepted on webhooks
}

type driver struct {
	settings
	client *gateways.Client
	domain string // "live" or "test"
}

// New makes the driver.
func New(gateway config.Gateway, _ gateways.Env) (gateways.Driver, error) {
	d := &driver{client: gateways.NewClient(cmp.Or(gateway.BaseURL, "https://api.paystack.co")), domain: "test"}
	if err := gateway.Decode(&d.settings); err != nil {
		return nil, err
	}
	if strings.HasPrefix(d.SecretKey, "pk_") {
		return nil, gateway.Invalid("secret_key", "is a public key; the secret key starts with sk_")
	}
	if slices.ContainsFunc(gateway.Currencies, func(c string) bool { return !slices.Contains(currencies, c) }) {
		return nil, gateway.Invalid("currencies", "must be among "+strings.Join(currencies, ", "))
	}
	if strings.HasPrefix(d.SecretKey, "sk_live_") {
		d.domain = "live"
	}
	return d, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{Method: models.MethodCard, Deduplicates: true, FirstCheck: 10 * time.Second, RateLimit: 20}
}

func (d *driver) Verify(ctx context.Context) ([]string, error) {
	if _, err := d.verify(ctx, &models.Payment{ID: uuid.New()}); err != nil {
		return nil, err
	}
	var advice []string
	if d.domain == "test" {
		advice = append(advice, "This is a test-mode key: no real money moves.")
	}
	answer, err := call[struct {
		Timeout gateways.Text `json:"payment_session_timeout"`
	}](ctx, d, gateways.Get("/integration/payment_session_timeout"))
	if err != nil {
		return advice, err
	}
	seconds, unreadable := strconv.Atoi(string(answer.Data.Timeout))
	switch {
	case !answer.ok() || unreadable != nil:
		advice = append(advice, "The account's payment session timeout could not be read; see that it is set, to 7 days or less.")
	case seconds <= 0 || seconds > int(pageWatch.Seconds()):
		err = errors.New("checkout pages stay payable after payonce stops watching them: set the account's payment session timeout, to 7 days or less")
	}
	return advice, err
}

// envelope is any reply. Its status says only that the call worked.
type envelope[T any] struct {
	httpStatus int
	Status     *bool  `json:"status"`
	Message    string `json:"message"`
	Code       string `json:"code"`
	Data       T      `json:"data"`
	Meta       struct {
		PageCount gateways.Text `json:"pageCount"`
	} `json:"meta"`
}

func call[T any](ctx context.Context, d *driver, r gateways.Request) (envelope[T], error) {
	reply, err := d.client.Do(ctx, r.WithBearer(d.SecretKey))
	answer := envelope[T]{httpStatus: reply.Status}
	reply.Decode(&answer)
	return answer, err
}

func (e envelope[T]) ok() bool { return e.httpStatus/100 == 2 && (e.Status == nil || *e.Status) }

// is falls back on the words, because older errors have no code.
func (e envelope[T]) is(code, words string) bool {
	return e.httpStatus/100 == 4 && (e.Code == code || strings.Contains(strings.ToLower(e.Message), words))
}

func (e envelope[T]) unexpected() (models.Observation, error) {
	return gateways.Unexpected(e.httpStatus, e.Code)
}

// refusal reads the reply to a send that was not accepted.
func (e envelope[T]) refusal() (models.Observation, error) {
	switch {
	case e.httpStatus == http.StatusUnauthorized, e.httpStatus == http.StatusTooManyRequests:
		return gateways.TurnedAway(e.httpStatus, e.Code)
	case e.httpStatus == http.StatusBadRequest && e.Status != nil && !*e.Status:
		return gateways.Refused(models.FailGatewayRefused, e.httpStatus, e.Code), nil
	}
	return e.unexpected()
}

func (d *driver) otherMode(domain string) bool { return domain != "" && domain != d.domain }
