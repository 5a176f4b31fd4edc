// Package mpesa drives M-Pesa Express (the STK push) in Kenya, through Safaricom's Daraja API.
// Daraja has no duplicate check and cannot be asked by our reference.
package mpesa

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const currency = "KES"

var (
	nairobi   = time.FixedZone("EAT", 3*60*60)
	shortcode = regexp.MustCompile(`^[0-9]+$`)
	// Safaricom refuses, or never calls, a URL that spells one of these.
	bannedInURL = regexp.MustCompile(`(?i)m-?pesa|safaricom|exe|cmd|sql|query`)
)

type settings struct {
	Shortcode          string `yaml:"shortcode,required"`
	Passkey            string `yaml:"passkey,required"`
	ConsumerKey        string `yaml:"consumer_key,required"`
	ConsumerSecret     string `yaml:"consumer_secret,required"`
	Till               string `yaml:"till"`
	Initiator          string `yaml:"initiator"`
	SecurityCredential string `yaml:"security_credential"`
}

type driver struct {
	settings
	env             gateways.Env
	session         *gateways.Session
	pullPausedUntil atomic.Int64 // Unix seconds
	listings        listings
}

// New makes the driver.
func New(gateway config.Gateway, env gateways.Env) (gateways.Driver, error) {
	d := &driver{env: env}
	if err := gateway.Decode(&d.settings); err != nil {
		return nil, err
	}
	switch {
	case !slices.Equal(gateway.Currencies, []string{currency}):
		return nil, gateway.Invalid("currencies", "M-Pesa takes only KES")
	case !shortcode.MatchString(d.Shortcode):
		return nil, gateway.Invalid("shortcode", "must be digits")
	case d.Till != "" && !shortcode.MatchString(d.Till):
		return nil, gateway.Invalid("till", "must be digits")
	case (d.Initiator == "") != (d.SecurityCredential == ""):
		return nil, gateway.Invalid("initiator", "and security_credential go together: give both for refunds, or neither")
	}
	host := cmp.Or(gateway.BaseURL, "https://api.safaricom.co.ke")
	// A new token ends the app's last one, so all gateways and replicas that use one app share it.
	app := sha256.Sum256([]byte(host + " " + d.ConsumerKey))
	d.session = &gateways.Session{
		Client: gateways.NewClient(host), Lifetime: time.Hour, Now: env.Now, Refused: tokenRefused,
		Store: env.Tokens, Name: "mpesa-" + hex.EncodeToString(app[:8]),
		Login: func() gateways.Request {
			return gateways.Get("/oauth/v1/generate?grant_type=client_credentials").WithBasic(d.ConsumerKey, d.ConsumerSecret)
		},
	}
	return d, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{
		Method:             models.MethodMobileMoney,
		Markets:            []gateways.Market{{Currency: currency, Country: "KE", Operators: []string{"safaricom", "mpesa", "m-pesa"}, Sole: true}},
		CallbackPerPayment: true,
		FirstCheck:         2 * time.Second, RateLimit: 5,
	}
}

// Verify asks about a push that does not exist, which also tests the shortcode and the passkey.
func (d *driver) Verify(ctx context.Context) ([]string, error) {
	var advice []string
	if word := bannedInURL.FindString(d.env.WebhookURL); word != "" {
		advice = append(advice, fmt.Sprintf("The callback URL spells %q, which Safaricom may refuse: change the gateway's name or public_url.", word))
	}
	if d.Initiator == "" {
		advice = append(advice, "Refunds are off until initiator and security_credential are configured.")
	}
	if d.Till == "" {
		advice = append(advice, "Register the shortcode for the Pull API: it finds payments whose reply and callback were both lost.")
	}
	answer, err := d.askPush(ctx, "ws_CO_000000000000000000")
	switch {
	case err != nil:
	case answer.badCredentials():
		err = errors.New("the gateway does not accept the shortcode and passkey")
	case answer.httpStatus != http.StatusOK && answer.ErrorCode == "":
		_, err = answer.unexpected()
	}
	return advice, err
}

// answer is the reply to any call but a Pull.
type answer struct {
	httpStatus        int
	ResponseCode      gateways.Text
	ResultCode        gateways.Text
	CheckoutRequestID gateways.Text
	ErrorCode         string `json:"errorCode"`
	ErrorMessage      string `json:"errorMessage"`
}

// catchAll stands for "still being processed", for several refusals and for outages; only the text tells which.
const catchAll = "500.001.1001"

func (d *driver) post(ctx context.Context, path string, body map[string]string) (answer, error) {
	reply, err := d.session.Do(ctx, gateways.Post(path, body))
	a := answer{httpStatus: reply.Status}
	reply.Decode(&a)
	return a, err
}

func tokenRefused(reply gateways.Reply) bool {
	if reply.OK() {
		return false
	}
	var a answer
	reply.Decode(&a)
	return reply.Status == http.StatusUnauthorized || slices.Contains([]string{"404.001.03", "400.003.01", "401.001"}, a.ErrorCode)
}

func (a answer) says(code, words string) bool {
	return a.ErrorCode == code && strings.Contains(strings.ToLower(a.ErrorMessage), words)
}

func (a answer) accepted() bool { return a.httpStatus == http.StatusOK && a.ResponseCode == "0" }

func (a answer) badCredentials() bool {
	return a.says(catchAll, "wrong credentials") || a.says(catchAll, "merchant does not exist")
}

func (a answer) unexpected() (models.Observation, error) {
	return gateways.Unexpected(a.httpStatus, cmp.Or(a.ErrorCode, string(a.ResponseCode)))
}

// refusal reads the reply to a send that was not accepted. What it calls unsent is sent again, so in doubt it says unknown.
func (a answer) refusal() (models.Observation, error) {
	switch {
	case a.httpStatus == http.StatusTooManyRequests, a.says("500.003.02", "spike"), a.ErrorCode == "500.003.03":
		return gateways.TurnedAway(a.httpStatus, a.ErrorCode)
	case a.says("400.002.02", "phonenumber"):
		return gateways.Refused(models.FailInvalidMethod, a.httpStatus, a.ErrorCode), nil
	case a.badCredentials(), a.says(catchAll, "unable to lock subscriber"),
		slices.Contains([]string{"400.002.02", "400.002.05", "400.003.02", "404.001.01", "404.001.04", "405.001"}, a.ErrorCode):
		return gateways.Refused(models.FailGatewayRefused, a.httpStatus, a.ErrorCode), nil
	}
	return a.unexpected()
}
