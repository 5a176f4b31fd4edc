package gateways_test

import (
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

var everything = apptest.Body{"all": true}

func amount(text string) apptest.Body { return apptest.Body{"amount": text} }

func (w world) refund(id string, body apptest.Body) models.RefundView {
	w.t.Helper()
	return apptest.Decode[models.RefundView](w.Refund(id, uuid.NewString(), body))
}

func (w world) readRefund(id string) models.RefundView {
	w.t.Helper()
	return apptest.Decode[models.RefundView](w.Get("/v1/refunds/" + id))
}

func (w world) refunds(id string) []models.RefundView {
	w.t.Helper()
	return apptest.List[models.RefundView](w.Get("/v1/payment_intents/" + id + "/refunds"))
}

func (w world) awaitRefund(id string, status models.Status) (r models.RefundView) {
	w.t.Helper()
	apptest.Eventually(w.t, "the refund's status "+string(status), func() bool {
		r = w.readRefund(id)
		return r.Status == status
	})
	return r
}

func (w world) requireExceeds(id, text string) {
	w.t.Helper()
	w.Refund(id, uuid.NewString(), amount(text)).Problem(http.StatusUnprocessableEntity, models.CodeExceedsBalance)
}

func TestRefundRace(t *testing.T) {
	w := newWorld(t)
	replicas := []*apptest.Replica{w.Replica, w.AddReplica()}
	for _, tt := range []struct {
		driver, amount   string
		racers, accepted int
	}{{sandbox.Stripe, "35.00", 2, 1}, {sandbox.Stripe, "7.00", 20, 7}, {sandbox.MTN, "7.00", 20, 7}, {sandbox.Airtel, "50.00", 20, 1}} {
		id, accepted := w.paid(tt.driver), 0
		for _, reply := range race(tt.racers, func(i int) *apptest.Response { return replicas[i%2].Refund(id, uuid.NewString(), amount(tt.amount)) }) {
			if reply.Status == http.StatusCreated {
				w.awaitRefund(apptest.Decode[models.RefundView](reply).ID, models.StatusSucceeded)
				accepted++
			} else {
				reply.Problem(http.StatusUnprocessableEntity, models.CodeExceedsBalance)
			}
		}
		require.Equal(t, tt.accepted, accepted, tt)
		require.Len(t, w.charge(id).Refunds, tt.accepted, tt)
	}
}

func TestRefundKeyRace(t *testing.T) {
	w := newWorld(t)
	replicas := []*apptest.Replica{w.Replica, w.AddReplica()}
	for _, driver := range drivers {
		id := w.paid(driver)
		replies := race(10, func(i int) *apptest.Response { return replicas[i%2].Refund(id, driver, everything) })
		for _, reply := range replies {
			require.Equal(t, http.StatusCreated, reply.Status, "%s: %s", driver, reply.Body)
			require.Equal(t, replies[0].Body, reply.Body, driver)
		}
		w.awaitRefund(apptest.Decode[models.RefundView](replies[0]).ID, models.StatusSucceeded)
		require.Equal(t, 1, w.Sandbox.Requests(driver, sandbox.OpRefund), driver)
	}
}

func TestLostRefundIsPaidOutOnce(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{sandbox.CutBefore, sandbox.CutAfter, sandbox.CutMidReply} {
		t.Run(cut, func(t *testing.T) { loseRefunds(newWorld(t), cut) })
	}
}

func loseRefunds(w world, cut string) {
	var ids, refunds []string
	for _, driver := range drivers {
		body := amount("20.00") // a part, which a gateway's own cap would let through twice
		if driver == sandbox.Airtel || driver == sandbox.MPesa {
			body = everything
		}
		id := w.paid(driver)
		w.Sandbox.Inject(sandbox.Fault{Gateway: driver, Op: sandbox.OpRefund, Kind: cut, Times: 1})
		refund := apptest.Decode[models.RefundView](w.Refund(id, driver, body))
		require.Equal(w.t, refund, apptest.Decode[models.RefundView](w.Refund(id, driver, body)))
		ids, refunds = append(ids, id), append(refunds, refund.ID)
	}
	w.pollAfter(16*time.Minute, ids...)

	for i, driver := range drivers {
		resent := slices.Contains([]string{sandbox.Stripe, sandbox.MTN, sandbox.PawaPay}, driver)
		payouts := 1
		if cut == sandbox.CutBefore && !resent {
			payouts = 0
		}
		if payouts == 0 || driver == sandbox.Airtel {
			require.Equal(w.t, models.StatusPending, w.readRefund(refunds[i]).Status, driver)
			require.Equal(w.t, []string{"stuck_pending"}, w.OpenDiscrepancies(ids[i]), driver)
			w.requireExceeds(ids[i], "30.01")
		} else {
			w.awaitRefund(refunds[i], models.StatusSucceeded)
		}
		require.Len(w.t, w.charge(ids[i]).Refunds, payouts, driver)
		require.Len(w.t, w.refunds(ids[i]), 1, driver)
	}
}

func TestRefundTimeout(t *testing.T) {
	w := newWorld(t)
	id := w.paid(sandbox.MTN)
	w.dropCallbacks()
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpRefund, Kind: sandbox.HangAfter, Times: 1})
	refund := w.refund(id, amount("20.00"))
	require.Equal(t, models.StatusPending, refund.Status)
	require.Equal(t, "0.00", w.Read(id).AmountRefunded)
	w.requireExceeds(id, "30.01")

	w.Advance(time.Minute)
	w.awaitRefund(refund.ID, models.StatusSucceeded)
	require.Equal(t, "20.00", w.Read(id).AmountRefunded)
	require.Len(t, w.charge(id).Refunds, 1)
}

func TestRefundThatNeverLeftIsSentLater(t *testing.T) {
	w := newWorld(t)
	for _, driver := range []string{sandbox.Airtel, sandbox.MPesa} {
		id := w.paid(driver)
		w.Sandbox.ExpireTokens(driver)
		w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpToken, Kind: sandbox.Status, Times: 1})
		refund := w.refund(id, everything)
		require.Empty(t, w.charge(id).Refunds)
		w.poll(id)
		w.awaitRefund(refund.ID, models.StatusSucceeded)
		require.Len(t, w.charge(id).Refunds, 1)
	}
}

func TestRefundFails(t *testing.T) {
	w := newWorld(t)
	for _, driver := range append([]string{sandbox.Paystack}, wallets...) {
		id := w.Await(w.start(driver, payer{phoneEnd: sandbox.PhoneRefundFails, email: sandbox.EmailRefundFails}), models.StatusSucceeded).ID
		require.NotNil(t, w.awaitRefund(w.refund(id, everything).ID, models.StatusFailed).Failure)
		require.Equal(t, "50.00", w.refund(id, everything).Amount, driver)
	}
}

func TestRefundFailsLater(t *testing.T) {
	w := newWorld(t)
	for _, driver := range []string{sandbox.Stripe, sandbox.Paystack, sandbox.MTN, sandbox.PawaPay} {
		id := w.paid(driver)
		refund := w.awaitRefund(w.refund(id, amount("20.00")).ID, models.StatusSucceeded)
		w.Advance(48 * time.Hour)
		require.NoError(t, w.Sandbox.SettleRefund(id, "", sandbox.Failed))

		require.True(t, w.awaitRefund(refund.ID, models.StatusFailed).NeedsReview, driver)
		require.Equal(t, []string{string(models.RefundReversed)}, w.OpenDiscrepancies(id), driver)
		w.requireStatus(models.StatusSucceeded, id)
		require.Equal(t, "0.00", w.Read(id).AmountRefunded, driver)
		require.Equal(t, "50.00", w.refund(id, everything).Amount, driver)
	}
}

func TestDashboardRefund(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Repeat})
	for _, driver := range []string{sandbox.Stripe, sandbox.Paystack} {
		id := w.paid(driver)
		require.NoError(t, w.Sandbox.RefundInDashboard(id, "15.00"))
		apptest.Eventually(t, "the refund", func() bool { return w.Read(id).AmountRefunded == "15.00" })
		w.requireExceeds(id, "35.01")
		require.Equal(t, "35.00", w.awaitRefund(w.refund(id, everything).ID, models.StatusSucceeded).Amount)

		refunds := w.refunds(id)
		require.Len(t, refunds, 2)
		require.ElementsMatch(t, []models.Origin{models.OriginGateway, models.OriginAPI}, []models.Origin{refunds[0].Origin, refunds[1].Origin})
	}
}

func TestRefundsThatAGatewayCannotMake(t *testing.T) {
	w := newWorld(t, "disbursement:", "#")
	busy := w.Await(w.start(sandbox.PawaPay, payer{phoneEnd: sandbox.PhoneRefundWaits}), models.StatusSucceeded).ID
	w.refund(busy, amount("5.00"))
	for id, reason := range map[string]string{
		w.paid(sandbox.Airtel): "whole payment", w.paid(sandbox.MPesa): "whole payment", w.paid(sandbox.MTN): "disbursement credentials",
		busy: "one refund", w.start(sandbox.MTN, waits): "succeeded",
	} {
		before := w.refunds(id)
		require.Contains(t, w.Refund(id, "k1", amount("20.00")).Problem(http.StatusConflict, models.CodeNotRefundable).Detail, reason)
		require.Equal(t, before, w.refunds(id))
		require.Len(t, w.charge(id).Refunds, len(before))
	}
}

func TestRefundThatAPersonFailedIsPaidOutAfterAll(t *testing.T) {
	w := newWorld(t)
	id := w.paid(sandbox.MTN)
	w.dropCallbacks()
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpRefund, Kind: sandbox.CutAfter, Times: 1})
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpRefundQuery, Kind: sandbox.Status})
	refund := w.refund(id, amount("20.00"))
	w.Advance(time.Hour)
	apptest.Eventually(t, "the refund to be flagged", func() bool { return w.readRefund(refund.ID).NeedsReview })
	stuck := apptest.List[struct{ ID string }](w.Finance().Get("/v1/discrepancies?payment_intent=" + id))[0]
	resolved := w.Finance().Post("/v1/discrepancies/"+stuck.ID+"/resolve", apptest.Body{"note": "No trace of it.", "settle_as": "failed"})
	require.Equal(t, http.StatusOK, resolved.Status)
	require.Equal(t, models.StatusFailed, w.readRefund(refund.ID).Status)

	w.Sandbox.ClearFaults()
	w.dropCallbacks()
	w.Advance(time.Hour)
	w.awaitRefund(refund.ID, models.StatusSucceeded)
	require.Equal(t, []string{string(models.RefundReversed)}, w.OpenDiscrepancies(id))
}
