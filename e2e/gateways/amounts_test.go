package gateways_test

import (
	"encoding/json"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestUnitsByGateway(t *testing.T) {
	w := newWorld(t, "mtnzambia", "mtnuganda", "driver: mtnmomo\n    currencies: [ZMW]", "driver: mtnmomo\n    currencies: [UGX]")
	for currency, onTheWire := range map[string]int{"ISK": 700000, "XOF": 7000} {
		p := w.create(request(sandbox.Stripe, approves).With("amount", "7000").With("currency", currency))
		require.Equal(t, "7000", w.Await(p.ID, models.StatusSucceeded).Amount)
		stripe := w.As(sandbox.StripeSecretKey)
		stripe.URL = w.SandboxURL + "/stripe"
		require.Equal(t, onTheWire, apptest.Decode[struct{ Amount int }](stripe.Get("/v1/payment_intents/"+w.charge(p.ID).ID)).Amount)
	}

	p := w.create(apptest.MobileMoney("0771 234 900").With("amount", "7000").With("currency", "UGX"))
	require.Equal(t, "7000", w.Await(p.ID, models.StatusSucceeded).Amount)
	require.Equal(t, sandbox.MTN+" 7000", w.charge(p.ID).Gateway+" "+w.charge(p.ID).Amount.String())

	w.requireRefused("amount", request(sandbox.MPesa, approves).With("amount", "99.50"))
}

// requireRefused also shows that the request reached no gateway and left nothing behind.
func (w world) requireRefused(field string, body apptest.Body) {
	w.t.Helper()
	traces := func() int {
		count := w.Count(`SELECT count(*) FROM payments`)
		for _, driver := range drivers {
			count += w.Sandbox.Requests(driver, sandbox.OpCreate)
		}
		return count
	}
	before := traces()
	problem := w.Create("refused", body).Problem(http.StatusUnprocessableEntity, models.CodeInvalid)
	require.Contains(w.t, problem.Errors[0].Field, field)
	require.Equal(w.t, before, traces())
}

func TestHugeExponent(t *testing.T) {
	w := newWorld(t)
	paid := w.paid(sandbox.Stripe)
	for _, amount := range []string{"7e900000000", "7e-900000000"} {
		w.requireRefused("amount", request(sandbox.MTN, approves).With("amount", amount))
		w.Refund(paid, "k1", apptest.Body{"amount": amount}).Problem(http.StatusUnprocessableEntity, models.CodeInvalid)

		p := w.create(request(sandbox.Stripe, waits))
		w.deliver("payment_intent.succeeded", stripeIntent(p, "succeeded").With("amount_received", json.Number(amount)))
		require.Equal(t, []string{"amount_mismatch"}, w.OpenDiscrepancies(p.ID))
	}
}

func TestUnstorableText(t *testing.T) {
	w := newWorld(t)
	w.requireRefused("metadata", request(sandbox.Stripe, approves).With("metadata", apptest.Body{"note": "a\x00b"}))

	p := w.create(request(sandbox.Stripe, waits))
	w.deliver("payment_intent.succeeded", stripeIntent(p, "succeeded").With("description", "a\x00b").With("latest_charge", "ch_\x00"))
	w.requireStatus(models.StatusSucceeded, p.ID)

	w.deliver("charge.refunded", apptest.Body{"id": "ch_other\x00", "payment_intent": "pi_\x00"})
	w.deliver("charge.dispute.created", apptest.Body{"id": "dp_\x00", "payment_intent": p.GatewayID, "amount": 5000, "currency": "u\x00d"})
	require.Contains(t, w.OpenDiscrepancies(p.ID), "dispute")

	push := apptest.Body{"Body": apptest.Body{"stkCallback": apptest.Body{"CheckoutRequestID": "ws_\x00", "ResultCode": 0}}}
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter})
	for _, path := range []string{"/webhooks/" + sandbox.Names[sandbox.MPesa], w.callbackPath(w.start(sandbox.MPesa, waits))} {
		require.Equal(t, http.StatusOK, w.As("").Post(path, push).Status)
	}
}

func TestWhatAGatewayCannotCarry(t *testing.T) {
	w := newWorld(t)
	w.requireRefused("email", apptest.Card("").With("currency", "NGN"))
	w.requireRefused("token", apptest.Card(sandbox.CardApproves).With("currency", "NGN").With("email", sandbox.EmailApproves))
	w.requireRefused("amount", apptest.MobileMoney("+255763456789").With("currency", "TZS").With("amount", "1000.50"))
}

func TestRouting(t *testing.T) {
	w := newWorld(t, "country: ZM", "country: ZM\n    accept_new: false")
	named := func(operator string) apptest.Body {
		return apptest.Body{"type": "mobile_money", "phone": "0951234908", "operator": operator}
	}
	for _, tt := range []struct {
		want string
		body apptest.Body
	}{
		{sandbox.MTN, apptest.MobileMoney("096 123 4908")},
		{sandbox.PawaPay, apptest.MobileMoney("260951234908")},
		{sandbox.PawaPay, apptest.MobileMoney("097 123 4908")}, // Airtel's own gateway is draining
		{sandbox.MTN, apptest.MobileMoney("").With("method", named("MTN"))},
		{sandbox.PawaPay, apptest.MobileMoney("096 123 4908").With("gateway", "pawapay")},
		{sandbox.MPesa, apptest.MobileMoney("0733 123 908").With("currency", "KES").With("gateway", sandbox.Names[sandbox.MPesa])}, // a ported number
	} {
		require.Equal(t, tt.want, w.charge(w.create(tt.body).ID).Gateway, tt.body)
	}
	w.Create("k1", apptest.MobileMoney("0733 123 908").With("currency", "KES")).Problem(http.StatusUnprocessableEntity, models.CodeNoGateway)
}
