package stripe

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/sandbox"
)

const paidEvent = `{"type":"payment_intent.succeeded","api_version":"2017-08-15","livemode":false,"data":{"object":{"id":"pi_1","status":"succeeded",
"amount_received":700000,"currency":"isk","latest_charge":"ch_1","metadata":{"payment_id":"pay_7c1e4b9a2f6d4e0b8a35d91c04f7e2ab"}}}}`

func sign(body []byte, secret string, age time.Duration) http.Header {
	signed := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: secret, Timestamp: time.Now().Add(-age)})
	return http.Header{"Stripe-Signature": {signed.Header}}
}

func TestWebhook(t *testing.T) {
	t.Parallel()
	driver, err := spec.Build("http://localhost", gateways.Env{}, sandbox.StripeWebhookSecret, "whsec_old, whsec_new")
	require.NoError(t, err)
	read := func(secret string, age time.Duration, oldNew ...string) (gateways.Notice, error) {
		body := []byte(strings.NewReplacer(oldNew...).Replace(paidEvent))
		return driver.ReadWebhook(gateways.Webhook{Body: body, Header: sign(body, secret, age), Now: time.Now()})
	}

	notice, err := read("whsec_new", 0)
	require.NoError(t, err)
	require.Equal(t, "7c1e4b9a-2f6d-4e0b-8a35-d91c04f7e2ab", notice.PaymentID.String())
	require.Equal(t, "ISK 7000 ch_1", notice.Evidence.Money.String()+" "+notice.Evidence.Receipt)

	_, err = read("", 0)
	require.ErrorIs(t, err, gateways.ErrBadSignature)
	_, err = read("whsec_old", 6*time.Minute)
	require.ErrorIs(t, err, gateways.ErrBadSignature)

	notice, _ = read("whsec_old", 0, `"livemode":false`, `"livemode":true`)
	require.Equal(t, gateways.Notice{Signed: true}, notice)

	notice, _ = read("whsec_old", 0, "payment_intent.succeeded", "payment_intent.payment_failed")
	require.Equal(t, "pi_1", notice.GatewayID)
	require.Nil(t, notice.Evidence)

	notice, _ = read("whsec_old", 0, "700000", "7e900000000")
	require.True(t, notice.Evidence.Money.Amount.IsZero())
}

func TestDispute(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Paid()
	require.NoError(t, rig.Sandbox.Dispute(p.PublicID()))
	notice := rig.Notice(func(n gateways.Notice) bool { return n.Dispute != nil })
	require.Equal(t, p.GatewayID, notice.GatewayID)
	require.Equal(t, "USD 150.00", notice.Dispute.Money.String())
}

func FuzzWebhook(f *testing.F) {
	spec.Fuzz(f, func(body []byte) http.Header { return sign(body, sandbox.StripeWebhookSecret, 0) }, paidEvent,
		`{"type":"charge.dispute.closed","data":{"object":{"amount":{},"payment_intent":{"id":1},"status":"won"}}}`)
}
