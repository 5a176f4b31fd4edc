package sandbox_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/payonce/payonce/sandbox"
)

func (r *rig) stripe(request, body string, headers ...string) message {
	return r.send(strings.Replace(request, " ", " /stripe/v1", 1), body, append(headers, bearer(sandbox.StripeSecretKey))...)
}

func (r *rig) payByCard(reference, card string) message {
	return r.stripe("POST /payment_intents",
		"amount=4000&currency=usd&confirm=true&return_url=shop://paid&metadata[payment_id]="+reference+"&payment_method="+card,
		"Idempotency-Key: "+reference)
}

func TestStripeIdempotency(t *testing.T) {
	r := newRig(t, sandbox.Options{SlowDelay: time.Hour})
	first, replay := r.payByCard("a", sandbox.CardApproves), r.payByCard("a", sandbox.CardApproves)
	require.Equal(t, first.body, replay.body)
	require.Equal(t, "true", replay.header.Get("Idempotent-Replayed"))
	require.Equal(t, "idempotency_error", r.payByCard("a", sandbox.CardDeclines).at("error.type"))
	require.Len(t, r.Charges("a"), 1)
	r.ForgetIdempotencyKeys()
	r.payByCard("a", sandbox.CardApproves)
	require.Len(t, r.Charges("a"), 2)

	require.Equal(t, "resource_missing", r.payByCard("b", "pm_unknown").at("error.code"))
	require.Equal(t, "insufficient_funds", r.payByCard("b", sandbox.CardInsufficientFunds).at("error.decline_code"))

	go r.payByCard("c", sandbox.CardSlow)
	require.Eventually(t, func() bool { return len(r.Charges("c")) == 1 }, patience, time.Millisecond)
	require.Equal(t, http.StatusConflict, r.payByCard("c", sandbox.CardSlow).status)

	r.Inject(sandbox.Fault{Kind: sandbox.StatusStored, Times: 1})
	for range 2 {
		require.Equal(t, http.StatusInternalServerError, r.payByCard("d", sandbox.CardApproves).status)
	}
	require.Equal(t, sandbox.Succeeded, r.Charges("d")[0].Status)
}

func TestStripeChallengeAndCancel(t *testing.T) {
	r := instant(t)
	challenge := r.payByCard("a", sandbox.CardAuthentication)
	require.Equal(t, "payment_intent.requires_action", r.callback().at("type"))
	page := strings.TrimPrefix(challenge.at("next_action.redirect_to_url.url"), r.url)
	require.Equal(t, "shop://paid", r.send("POST "+page, "action=pay", formEncoded).header.Get("Location"))
	paid := r.callback()
	require.Equal(t, "4000", paid.at("data.object.amount_received"))
	require.NoError(t, webhook.ValidatePayload([]byte(paid.body), paid.header.Get("Stripe-Signature"), sandbox.StripeWebhookSecret))
	require.Equal(t, "payment_intent_unexpected_state", r.stripe("POST /payment_intents/"+challenge.at("id")+"/cancel", "").at("error.code"))

	r.Inject(sandbox.Fault{Kind: sandbox.False, Times: 1})
	declined := r.payByCard("b", sandbox.CardDeclines)
	forged := r.callback()
	require.Equal(t, "payment_intent.succeeded", forged.at("type"))
	require.Error(t, webhook.ValidatePayload([]byte(forged.body), forged.header.Get("Stripe-Signature"), sandbox.StripeWebhookSecret))
	require.Equal(t, "canceled", r.stripe("POST /payment_intents/"+declined.at("error.payment_intent.id")+"/cancel", "").at("status"))
	require.Error(t, r.Approve("b"))
}

func TestStripeListsAndBalance(t *testing.T) {
	r := instant(t)
	older, newer := r.payByCard("a", sandbox.CardApproves).at("id"), r.payByCard("b", sandbox.CardApproves).at("id")
	require.Equal(t, "true", r.stripe("GET /payment_intents?limit=1", "").at("has_more"))
	require.Equal(t, older, r.stripe("GET /payment_intents?starting_after="+newer, "").at("data.0.id"))
	require.Equal(t, "[]", r.stripe("GET /payment_intents?created[lte]=1000", "").at("data"))

	require.NoError(t, r.RefundInDashboard("a", "15.00"))
	require.Equal(t, "amount_too_large", r.stripe("POST /refunds", "amount=2501&payment_intent="+older).at("error.code"))
	require.Equal(t, "1500", r.stripe("GET /refunds?payment_intent="+older, "").at("data.0.amount"))
	latest := r.stripe("GET /balance_transactions?limit=1", "")
	require.Equal(t, "-1500", latest.at("data.0.amount"))
	rest := r.stripe("GET /balance_transactions?expand[]=data.source&starting_after="+latest.at("data.0.id"), "")
	require.Equal(t, newer, rest.at("data.0.source.payment_intent"))
	require.Equal(t, "6340", r.stripe("GET /balance", "").at("available.0.amount"))
}

const formEncoded = "Content-Type: application/x-www-form-urlencoded"

func TestPaystackHostedPageAndRefunds(t *testing.T) {
	r := instant(t)
	api := func(request, body string) message {
		return r.send(strings.Replace(request, " ", " /paystack", 1), body, bearer(sandbox.PaystackSecretKey))
	}
	const start = `{"email":"approve+wait@example.com","amount":5000,"currency":"GHS","reference":"a"}`
	page := strings.TrimPrefix(api("POST /transaction/initialize", start).at("data.authorization_url"), r.url)
	require.Equal(t, "duplicate_reference", api("POST /transaction/initialize", start).at("code"))
	require.Equal(t, "abandoned", api("GET /transaction/verify/a", "").at("data.status"))
	require.Equal(t, "transaction_not_found", api("GET /transaction/verify/b", "").at("code"))

	require.Contains(t, r.send("POST "+page, "action=decline", formEncoded).body, "Status: failed")
	require.Zero(t, r.Requests(sandbox.Paystack, sandbox.OpCallback))
	r.send("POST "+page, "action=pay", formEncoded)
	require.Equal(t, "charge.success", r.callback().at("event"))
	id := api("GET /transaction?status=success", "").at("data.0.id")

	for range 2 {
		api("POST /refund", `{"transaction":"a","amount":1000,"merchant_note":"same"}`)
	}
	require.Equal(t, "0", api("GET /refund?transaction=a", "").at("meta.total"))
	require.Equal(t, "2", api("GET /refund?transaction="+id, "").at("meta.total"))
	require.Equal(t, "reversed", api("GET /transaction/verify/a", "").at("data.status"))
}
