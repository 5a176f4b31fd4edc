package stripe

import (
	"context"
	"encoding/json"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{Name: sandbox.Stripe, New: New, Currency: "USD"}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func refusal(members string) string { return `{"error":{"message":"secret",` + members + `}}` }

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"decline with a bare intent": {
			Status: 402, Body: refusal(`"type":"card_error","code":"expired_card","payment_intent":{"id":"pi_1","status":"requires_payment_method"}`),
			Want: models.OutcomeDeclined, Failure: models.FailInvalidMethod,
		},
		"too small":        {Status: 400, Body: refusal(`"type":"invalid_request_error","code":"amount_too_small"`), Want: models.OutcomeRefused, Failure: models.FailLimitReached},
		"other parameters": {Status: 400, Body: refusal(`"type":"idempotency_error"`), Trouble: true},
		"still running":    {Status: 409, Body: refusal(`"type":"invalid_request_error","code":"idempotency_key_in_use"`)},
		"throttled":        {Status: 429, Body: refusal(`"type":"invalid_request_error","code":"rate_limit"`), Want: models.OutcomeUnsent, Trouble: true},
		"outage":           {Status: 500, Body: refusal(`"type":"api_error","payment_intent":{"id":"pi_1","client_secret":"secret"}`), Trouble: true},
		"no error inside":  {Status: 400, Body: `{}`, Trouble: true},
		"no intent inside": {Body: `{}`, Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	paid := func(members string) string { return `{"id":"known","status":"succeeded",` + members + `}` }
	spec.Read(t, gatewaytest.Query, readings{
		"partly captured": {Body: paid(`"amount":15000,"amount_received":100,"currency":"usd"`), Want: models.OutcomeSucceeded, Money: "USD 1.00"},
		"other mode":      {Body: paid(`"livemode":true`), Trouble: true},
		"other payment":   {Body: paid(`"metadata":{"payment_id":"pay_7c1e4b9a2f6d4e0b8a35d91c04f7e2ab"}`), Trouble: true},
		"unlisted status": {Body: `{"id":"known","status":"frozen"}`},
		"other account":   {Status: 404, Body: refusal(`"type":"invalid_request_error","code":"resource_missing"`), Trouble: true},
	})
}

func TestUnits(t *testing.T) {
	t.Parallel()
	for currency, want := range map[string]int64{"USD": 700000, "ISK": 700000, "XOF": 7000, "MGA": 7000, "KWD": 7000000} {
		money := models.Money{Amount: decimal.NewFromInt(7000), Currency: currency}
		require.NoError(t, checkAmount(money))
		require.Equal(t, want, toMinor(money), currency)
		require.True(t, money.Equal(fromMinor(want, sdk.Currency(strings.ToLower(currency)))), currency)
	}
	for currency, amount := range map[string]string{"KWD": "3.251", "MGA": "10.20", "UGX": "7000"} {
		err := checkAmount(models.Money{Amount: decimal.RequireFromString(amount), Currency: currency})
		require.Equal(t, models.CodeInvalid, models.CodeOf(err), currency)
	}
}

func TestNextActions(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.Waits)
	require.Equal(t, models.StepCollect, rig.Start(p).NextAction.Step)
	require.NoError(t, rig.Sandbox.Decline(p.PublicID()))
	o := rig.Ask(p)
	require.Equal(t, models.OutcomeDeclined, o.Outcome)
	require.Equal(t, sandbox.StripePublishableKey, o.NextAction.PublishableKey, "the sheet takes another card")

	p = rig.Payment(gatewaytest.Approves)
	p.Token = sandbox.CardAuthentication
	require.Equal(t, models.StepAuthenticate, rig.Start(p).NextAction.Step)

	p = rig.Payment(gatewaytest.Approves)
	p.Token, p.ReturnURL = sandbox.CardAuthentication, "shop://paid"
	require.Equal(t, models.ActionRedirect, rig.Start(p).NextAction.Type)
	require.NoError(t, rig.Sandbox.Approve(p.PublicID()))
	require.Equal(t, models.OutcomeSucceeded, rig.Start(p).Outcome, "a replay shows the past, so it is followed by a read")
}

func TestStolenCardIsAPlainDecline(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.Approves)
	p.Token = sandbox.CardDeclines + "StolenCard"
	o := rig.Start(p)
	require.Equal(t, models.NewFailure(models.FailDeclined, "generic_decline"), o.Failure)
	require.NotContains(t, o.Evidence, "stolen")
}

func TestCancel(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	unpaid := rig.Payment(gatewaytest.Waits)
	rig.Start(unpaid)
	unpaid.GatewayID = "" // as after a lost reply
	for p, want := range map[*models.Payment]models.Outcome{
		unpaid: models.OutcomeCanceled, rig.Paid(): models.OutcomeSucceeded, rig.Payment(gatewaytest.Waits): models.OutcomeNotFound,
	} {
		for range 2 {
			o, err := rig.Driver.(gateways.Canceler).Cancel(t.Context(), p)
			require.NoError(t, err)
			require.Equal(t, want, o.Outcome)
		}
	}
}

func TestLostIntentIsFoundPagesBack(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	rig.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Drop})
	p := rig.Payment(gatewaytest.Approves)
	id := rig.Start(p).GatewayID
	for range 2 * pageSize {
		rig.Start(rig.Payment(gatewaytest.Waits))
	}
	p.GatewayID = ""
	require.Equal(t, id, rig.Ask(p).GatewayID)
}

func TestLostIntentsShareOneListing(t *testing.T) {
	t.Parallel()
	const lost = 20
	var pages atomic.Int64
	driver := spec.Scripted(t, func(w http.ResponseWriter, r *http.Request) {
		pages.Add(1)
		_ = json.NewEncoder(w).Encode(map[string]any{"data": []any{map[string]string{"id": "pi_other"}}, "has_more": !r.URL.Query().Has("starting_after")})
	})
	sent := time.Now().Add(-time.Hour).Truncate(sliceLength).Add(sliceLength / 2)
	for range lost {
		p := spec.Payment(gatewaytest.Approves)
		p.CreatedAt, p.Deadline = sent, sent.Add(models.SendWindow)
		o, err := driver.Query(t.Context(), p)
		require.NoError(t, err)
		require.Equal(t, models.OutcomeNotFound, o.Outcome)
	}
	require.EqualValues(t, 2, pages.Load())
}

func TestAnUnfinishedListingProvesNothing(t *testing.T) {
	t.Parallel()
	release := make(chan struct{})
	defer close(release)
	driver := spec.Scripted(t, func(http.ResponseWriter, *http.Request) { <-release })
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	o, err := driver.Query(ctx, spec.Payment(gatewaytest.Approves))
	require.NoError(t, err, "a long listing is no trouble at the gateway")
	require.Equal(t, models.OutcomeUnknown, o.Outcome)
}

func TestList(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Paid()
	require.NoError(t, rig.Sandbox.RefundInDashboard(p.PublicID(), "15.00"))
	now := time.Now()
	require.Equal(t, []string{"collection USD 150 fee 3 " + p.GatewayID, "refund USD -15 fee 0 " + p.GatewayID}, rig.Lines(now.Add(-time.Hour), now.Add(time.Hour)))
	require.Empty(t, rig.Lines(now.Add(time.Hour), now.Add(2*time.Hour)))

	fee := lineOf(&sdk.BalanceTransaction{Type: "stripe_fee", Amount: -250, Currency: "usd"})
	require.Equal(t, "0 2.5", fee.Gross.String()+" "+fee.Fee.String())
}

func TestKeysInTheWrongPlace(t *testing.T) {
	t.Parallel()
	_, err := spec.Build("http://localhost", gateways.Env{}, sandbox.StripePublishableKey, "sk_live_hidden")
	require.ErrorContains(t, err, "publishable_key")
	require.NotContains(t, err.Error(), "hidden")
	_, err = spec.Build("http://localhost", gateways.Env{}, sandbox.StripeWebhookSecret, `" "`)
	require.ErrorContains(t, err, "webhook_secrets[0]: is empty")
}
