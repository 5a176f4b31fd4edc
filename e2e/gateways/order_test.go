package gateways_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestEarlyWebhook(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Early})
	for _, driver := range drivers {
		p := w.Await(w.start(driver, approves), models.StatusSucceeded)
		require.Equal(t, models.SourceWebhook, *p.ResolvedBy, driver)
		require.Equal(t, 1, w.changes(p.ID, "payment_intent.succeeded"), driver)
		require.Empty(t, w.OpenDiscrepancies(p.ID), driver)
	}
}

func TestStaleReplyOverwritesNothing(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.Delay, Delay: 2 * time.Second})
	id := w.start(sandbox.MTN, approves)
	apptest.Eventually(t, "the slow reply", func() bool { return w.stored(id).Answered == 1 })
	w.Await(id, models.StatusSucceeded)
	history := apptest.List[models.HistoryEntry](w.Get("/v1/payment_intents/" + id + "/history"))
	require.Equal(t, "payment_intent.succeeded", history[len(history)-1].Type)
}

func TestStalePollOverwritesNothing(t *testing.T) {
	w := newWorld(t)
	id := w.start(sandbox.MTN, waits)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpQuery, Kind: sandbox.Delay, Delay: 2 * time.Second, Times: 1})
	w.Advance(3 * time.Minute)
	apptest.Eventually(t, "the slow poll", func() bool { return w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery) == 1 })
	require.NoError(t, w.Sandbox.Approve(id))
	paid := w.Await(id, models.StatusSucceeded)
	w.Restart() // waits for the poll to be recorded
	require.Equal(t, paid, w.Read(id))
	require.Empty(t, w.OpenDiscrepancies(id))
}

func TestLateDecline(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	p := w.create(request(sandbox.Stripe, waits))
	require.NoError(t, w.Sandbox.Decline(p.ID))
	w.poll(p.ID)
	w.requireStatus(models.StatusRequiresAction, p.ID)
	require.NoError(t, w.Sandbox.Approve(p.ID))

	w.deliver("payment_intent.succeeded", stripeIntent(p, "succeeded"))
	w.deliver("payment_intent.payment_failed", stripeIntent(p, "requires_payment_method").With("last_payment_error", apptest.Body{"code": "card_declined"}))
	w.requireStatus(models.StatusSucceeded, p.ID)
	require.Zero(t, w.changes(p.ID, "payment_intent.failed"))
	require.Empty(t, w.OpenDiscrepancies(p.ID))
}

func TestFailedThenPaid(t *testing.T) {
	w := newWorld(t)
	for _, driver := range append([]string{sandbox.Stripe}, wallets...) {
		id := w.Await(w.start(driver, declines), models.StatusFailed).ID
		require.NoError(t, w.Sandbox.Approve(id))
		require.Nil(t, w.Await(id, models.StatusSucceeded).Failure)
		require.Equal(t, []string{"late_success"}, w.OpenDiscrepancies(id), driver)
	}
	apptest.Eventually(t, "the merchant's events", func() bool {
		events := apptest.List[models.Event](w.Get("/v1/events?limit=100"))
		return len(slices.DeleteFunc(events, func(e models.Event) bool { return e.Type != "payment_intent.succeeded" })) == 5
	})
}

func TestSameSuccessTwice(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	p := w.create(request(sandbox.Stripe, waits))
	require.NoError(t, w.Sandbox.Approve(p.ID))
	w.Advance(3 * time.Minute)
	// The first kind of event is believed, and the second sets off a query.
	for _, reply := range race(10, func(i int) *apptest.Response {
		eventType := []string{"payment_intent.succeeded", "payment_intent.processing"}[i%2]
		return w.stripeEvent(sandbox.StripeWebhookSecret, eventType, stripeIntent(p, "succeeded"))
	}) {
		require.Equal(t, http.StatusOK, reply.Status)
	}
	require.Equal(t, 1, w.changes(p.ID, "payment_intent.succeeded"))
	require.Empty(t, w.OpenDiscrepancies(p.ID))
	require.Equal(t, "1 for 50.00", w.reported())
}

func TestPaidAfterTheEnd(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	canceled, expired, justInTime := w.start(sandbox.Paystack, waits), w.start(sandbox.Paystack, waits), w.start(sandbox.Paystack, waits)
	require.Equal(t, models.StatusCanceled, w.Cancel(canceled, nil).Payment().Status)
	require.NoError(t, w.Sandbox.Approve(justInTime))
	w.pollAfter(15*time.Minute, canceled, expired, justInTime)
	w.requireStatus(models.StatusExpired, expired)
	w.requireStatus(models.StatusSucceeded, justInTime)
	require.Empty(t, w.OpenDiscrepancies(justInTime), "the gateway is asked before a payment expires")

	require.NoError(t, w.Sandbox.Approve(canceled))
	require.NoError(t, w.Sandbox.Approve(expired))
	w.poll(canceled, expired)
	for _, id := range []string{canceled, expired} {
		w.requireStatus(models.StatusSucceeded, id)
		require.Equal(t, []string{"late_success"}, w.OpenDiscrepancies(id))
	}
}

func TestSeenButNotApplied(t *testing.T) {
	w := newWorld(t)
	p := w.create(request(sandbox.Stripe, waits))
	_, err := w.DB().Exec(t.Context(), `ALTER TABLE history ADD CONSTRAINT broken CHECK (false) NOT VALID`)
	require.NoError(t, err)
	reply := w.stripeEvent(sandbox.StripeWebhookSecret, "payment_intent.succeeded", stripeIntent(p, "succeeded"))
	require.GreaterOrEqual(t, reply.Status, http.StatusInternalServerError)
	w.requireStatus(models.StatusRequiresAction, p.ID)

	_, err = w.DB().Exec(t.Context(), `ALTER TABLE history DROP CONSTRAINT broken`)
	require.NoError(t, err)
	for range 2 {
		w.deliver("payment_intent.succeeded", stripeIntent(p, "succeeded"))
	}
	require.Equal(t, 1, w.changes(p.ID, "payment_intent.succeeded"))
}

func TestAbandonedPromptIsPaidAfterTheCard(t *testing.T) {
	w := newWorld(t)
	card := request(sandbox.Stripe, approves).With("currency", "ZMW").With("order_id", "order-7")
	prompt := w.create(request(sandbox.MTN, waits).With("order_id", "order-7")).ID
	w.Create("card", card).Problem(http.StatusConflict, models.CodeOrderHasPayment)
	w.Cancel(prompt, nil).Problem(http.StatusConflict, models.CodeNotCancelable)
	require.Equal(t, models.StatusPending, w.Cancel(prompt, apptest.Body{"abandon": true}).Payment().Status)
	first := w.Await(w.Create("card", card).Payment().ID, models.StatusSucceeded)

	require.NoError(t, w.Sandbox.Approve(prompt))
	require.Equal(t, first.ID, *w.Await(prompt, models.StatusSucceeded).DuplicateOf)
	require.Equal(t, []string{"duplicate_payment"}, w.OpenDiscrepancies(prompt))

	w.awaitRefund(w.refund(prompt, everything).ID, models.StatusSucceeded)
	require.Equal(t, "50.00", w.Read(prompt).AmountRefunded)
	require.Empty(t, w.OpenDiscrepancies(prompt))
	require.Equal(t, first, w.Read(first.ID))
	w.Create("third", card).Problem(http.StatusConflict, models.CodeOrderHasPayment)
}

func TestFailedChallengeIsCanceledAtStripeFirst(t *testing.T) {
	w := newWorld(t)
	id := w.start(sandbox.Stripe, payer{token: sandbox.CardAuthentication})
	w.requireStatus(models.StatusRequiresAction, id)
	require.NoError(t, w.Sandbox.Decline(id))
	w.Await(id, models.StatusFailed)
	require.Equal(t, sandbox.Canceled, w.charge(id).Status, "whoever holds the client secret could otherwise still pay")
}

func TestCancelAsksTheGateway(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	for _, driver := range drivers {
		id := w.start(driver, waits)
		require.NoError(t, w.Sandbox.Approve(id))
		w.Cancel(id, apptest.Body{"abandon": true}).Problem(http.StatusConflict, models.CodeNotCancelable)
		w.requireStatus(models.StatusSucceeded, id)
	}
	canceled, expired := w.start(sandbox.Stripe, waits), w.start(sandbox.Stripe, waits)
	require.Equal(t, models.StatusCanceled, w.Cancel(canceled, nil).Payment().Status)
	w.pollAfter(15*time.Minute, expired)
	w.requireStatus(models.StatusExpired, expired)
	w.atGateway(sandbox.Canceled, canceled, expired)
}
