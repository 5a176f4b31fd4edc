package gateways_test

import (
	"net/http"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestForgedCallback(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.False})
	for _, driver := range wallets {
		id := w.start(driver, waits)
		require.NoError(t, w.Sandbox.ResendCallback(id))
		apptest.Eventually(t, "a query", func() bool { return w.Sandbox.Requests(driver, sandbox.OpQuery) > 0 })
		w.poll(id)
		w.requireStatus(models.StatusPending, id)
	}

	id := w.start(sandbox.MTN, waits)
	require.Equal(t, http.StatusOK, w.As("").Post(w.callbackPath(id), apptest.Body{"status": "FAILED", "reason": "APPROVAL_REJECTED"}).Status)
	w.requireStatus(models.StatusPending, id)

	card := w.create(request(sandbox.Stripe, waits))
	for _, secret := range []string{"", "whsec_guessed"} {
		w.stripeEvent(secret, "payment_intent.succeeded", stripeIntent(card, "succeeded")).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	}
	w.requireStatus(models.StatusRequiresAction, card.ID)
	w.As("").Post("/webhooks/paystack", apptest.Body{"event": "charge.success"}).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
}

func TestEmptySecretIsRefusedWhenNoneIsConfigured(t *testing.T) {
	w := newWorld(t, "webhook_secrets:", "#")
	p := w.create(request(sandbox.Stripe, waits))
	w.stripeEvent("", "payment_intent.succeeded", stripeIntent(p, "succeeded")).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	w.requireStatus(models.StatusRequiresAction, p.ID)
}

// Daraja's query confirms a push, but not whose it is.
func TestMPesaCallbackCannotBorrowAnotherPush(t *testing.T) {
	w := newWorld(t)
	paid := w.charge(w.paid(sandbox.MPesa))
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter})
	id := w.start(sandbox.MPesa, waits)
	claim := apptest.Body{"Body": apptest.Body{"stkCallback": apptest.Body{"CheckoutRequestID": paid.ID, "ResultCode": 0}}}
	path := w.callbackPath(id)
	for _, path := range []string{path[:len(path)-32] + strings.Repeat("0", 32), path} {
		require.Equal(t, http.StatusOK, w.As("").Post(path, claim).Status)
		w.requireStatus(models.StatusPending, id)
		require.Nil(t, w.Read(id).GatewayID)
	}
	require.NoError(t, w.Sandbox.Approve(id))
	require.Equal(t, w.charge(id).ID, *w.Await(id, models.StatusSucceeded).GatewayID)
}

func TestReversalResultNeedsItsSecretURL(t *testing.T) {
	w := newWorld(t)
	id := w.Await(w.start(sandbox.MPesa, payer{phoneEnd: sandbox.PhoneRefundWaits}), models.StatusSucceeded).ID
	refund := w.refund(id, everything).ID
	path := w.callbackPath(id)
	guessed := path[:len(path)-32] + strings.Repeat("0", 32) + "/" + strings.TrimPrefix(refund, models.RefundPrefix)
	for _, path := range []string{guessed, path} { // the second is where a queue time-out is reported
		require.Equal(t, http.StatusOK, w.As("").Post(path, apptest.Body{"Result": apptest.Body{"ResultCode": 1}}).Status)
		require.Equal(t, models.StatusPending, w.readRefund(refund).Status)
	}
}

func TestWrongMoney(t *testing.T) {
	w := newWorld(t)
	ids := w.startAt([]string{sandbox.Stripe, sandbox.Paystack, sandbox.MTN, sandbox.MPesa, sandbox.PawaPay}, paysWrongly)
	theirs := slices.Repeat([]string{"51.00"}, len(ids))
	for figure, change := range map[string]apptest.Body{"0.50": {"amount_received": 50}, "GHS": {"currency": "ghs"}} {
		p := w.create(request(sandbox.Stripe, waits))
		intent := stripeIntent(p, "succeeded")
		for name, value := range change {
			intent[name] = value
		}
		w.deliver("payment_intent.succeeded", intent)
		ids, theirs = append(ids, p.ID), append(theirs, figure)
	}
	for i, id := range ids {
		apptest.Eventually(t, "the flag", func() bool { return w.Read(id).NeedsReview })
		require.True(t, w.Read(id).Status.Open())
		require.Equal(t, 1, w.Count(`SELECT count(*) FROM discrepancies WHERE payment_id = $1 AND kind = 'amount_mismatch'
			AND ours::text LIKE '%50.00%' AND theirs::text LIKE '%' || $2 || '%'`, w.stored(id).ID, theirs[i]))
	}
}

// Daraja's query gives no amount, so a later one must not clear a mismatch that only the Pull API showed.
func TestWrongMoneyAtMPesaStaysFlagged(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	id := w.start(sandbox.MPesa, paysWrongly)
	w.atGateway(sandbox.Succeeded, id)
	w.poll(id)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpList, Kind: sandbox.Status})
	w.poll(id)
	w.requireStatus(models.StatusPending, id)
	require.Equal(t, []string{"amount_mismatch"}, w.OpenDiscrepancies(id))
}

func TestAnotherAppsEvent(t *testing.T) {
	w := newWorld(t)
	p := w.create(request(sandbox.Stripe, waits).With("order_id", "order-7"))
	theirs := stripeIntent(p, "succeeded").With("id", "pi_theirs").With("metadata", apptest.Body{"order_id": "order-7", "payment_id": "order-7"})
	w.deliver("payment_intent.succeeded", theirs)
	w.deliver("customer.created", apptest.Body{"id": "cus_1"})
	require.Equal(t, p, w.Read(p.ID))

	// An event at one gateway cannot settle a payment at another.
	prompt := w.create(request(sandbox.MTN, waits))
	w.deliver("payment_intent.succeeded", stripeIntent(prompt, "succeeded").With("id", "pi_theirs").With("currency", "zmw"))
	w.requireStatus(models.StatusPending, prompt.ID)
}

func TestTestMeetsLive(t *testing.T) {
	w := newWorld(t, sandbox.StripeSecretKey, "sk_live_invented")
	p := w.create(request(sandbox.Stripe, approves))
	w.deliver("payment_intent.succeeded", stripeIntent(p, "succeeded").With("id", "pi_test"))
	require.Equal(t, p, w.Read(p.ID))
	require.Equal(t, models.StatusPending, p.Status)
	require.Empty(t, w.OpenDiscrepancies(p.ID))
	require.Equal(t, "0 for 0.00", w.reported())
}

func TestDisputeGoesToFinance(t *testing.T) {
	w := newWorld(t)
	for _, driver := range []string{sandbox.Stripe, sandbox.Paystack} {
		id := w.paid(driver)
		require.NoError(t, w.Sandbox.Dispute(id))
		apptest.Eventually(t, "the dispute", func() bool { return slices.Equal(w.OpenDiscrepancies(id), []string{"dispute"}) })
		w.requireStatus(models.StatusSucceeded, id)
	}
}
