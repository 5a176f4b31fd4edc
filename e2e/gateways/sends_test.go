package gateways_test

import (
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestCutConnections(t *testing.T) {
	t.Parallel()
	for _, cut := range []string{sandbox.CutBefore, sandbox.CutAfter, sandbox.CutMidReply} {
		for connection, reused := range map[string]bool{"first": false, "reused": true} {
			t.Run(cut+" on a "+connection+" connection", func(t *testing.T) { cutConnections(newWorld(t), cut, reused) })
		}
	}
}

func cutConnections(w world, cut string, reused bool) {
	w.dropCallbacks()
	ids := map[string]string{}
	var all []string
	for _, driver := range drivers {
		if reused {
			w.start(driver, waits)
		}
		before := w.Sandbox.Requests(driver, sandbox.OpCreate)
		w.Sandbox.Inject(sandbox.Fault{Gateway: driver, Op: sandbox.OpCreate, Kind: cut, Times: 1})
		p := w.create(request(driver, approves))
		require.Equal(w.t, models.UnknownOutcome, *p.PendingReason, driver)
		require.Equal(w.t, before+1, w.Sandbox.Requests(driver, sandbox.OpCreate), driver)
		ids[driver], all = p.ID, append(all, p.ID)
	}
	w.pollAfter(4*time.Minute, all...)
	if cut == sandbox.CutBefore {
		// Nobody can tell that the push never arrived, so it is never repeated.
		push := ids[sandbox.MPesa]
		require.Empty(w.t, w.Sandbox.Charges(push))
		w.requireStatus(models.StatusPending, push)
		all = slices.DeleteFunc(all, func(id string) bool { return id == push })
	}
	w.atGateway(sandbox.Succeeded, all...)
	w.poll(all...)
	for _, id := range all {
		w.requireStatus(models.StatusSucceeded, id)
		require.Zero(w.t, w.changes(id, "payment_intent.failed"))
		w.charge(id)
	}
}

func TestHiddenResend(t *testing.T) {
	w := newWorld(t)
	w.start(sandbox.MPesa, waits)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter, Times: 1})
	id := w.Create("k1", request(sandbox.MPesa, waits)).Payment().ID
	w.Restart()
	w.poll(id)
	require.Equal(t, id, w.Create("k1", request(sandbox.MPesa, waits)).Payment().ID)
	w.requireStatus(models.StatusPending, id)
	w.charge(id)
	require.Equal(t, 2, w.Sandbox.Requests(sandbox.MPesa, sandbox.OpCreate))
}

func TestPushThatNeverLeftIsSentLater(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpToken, Kind: sandbox.Status, Status: 503, Times: 1})
	id := w.start(sandbox.MPesa, approves)
	require.Empty(t, w.Sandbox.Charges(id))
	w.poll(id)
	w.Await(id, models.StatusSucceeded)
	w.charge(id)
}

func TestOldKey(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter, Times: 1})
	first := w.Create("k1", request(sandbox.Stripe, approvesSilently))
	id := first.Payment().ID
	w.Sandbox.ForgetIdempotencyKeys()
	w.pollAfter(30*time.Hour, id)

	require.Equal(t, first.Body, w.Create("k1", request(sandbox.Stripe, approvesSilently)).Body)
	w.requireStatus(models.StatusSucceeded, id)
	w.charge(id)
	require.Equal(t, 1, w.Sandbox.Requests(sandbox.Stripe, sandbox.OpCreate))
}

// Stripe's sandbox twin charges again for another key, and refuses the same key with other parameters.
func TestStableGatewayKey(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter, Times: 1})
	id := w.Create("k1", request(sandbox.Stripe, approvesSilently).With("description", "Two mugs")).Payment().ID
	w.Restart()
	w.poll(id)
	require.Equal(t, 2, w.Sandbox.Requests(sandbox.Stripe, sandbox.OpCreate))
	w.requireStatus(models.StatusSucceeded, id)

	refund := apptest.Decode[models.RefundView](w.Refund(id, "k1", everything))
	require.Equal(t, models.StatusSucceeded, refund.Status)
	require.Len(t, w.charge(id).Refunds, 1)
}

func TestTokenRefresh(t *testing.T) {
	w := newWorld(t)
	replicas := []*apptest.Replica{w.Replica, w.AddReplica()}
	for driver, tokensAtOnce := range map[string]int{sandbox.MTN: 2, sandbox.Airtel: 2, sandbox.MPesa: 1} {
		for _, replica := range replicas {
			replica.Create(uuid.NewString(), request(driver, waits)).Payment()
		}
		require.Equal(t, tokensAtOnce, w.Sandbox.TokensIssued(driver), driver)

		w.Sandbox.ExpireTokens(driver)
		for _, reply := range race(30, func(i int) *apptest.Response { return replicas[i%2].Create(uuid.NewString(), request(driver, waits)) }) {
			id := reply.Payment().ID
			apptest.Eventually(t, "the prompt", func() bool { return w.stored(id).PendingReason == models.AwaitingPayer })
			w.charge(id)
		}
		require.Equal(t, 2*tokensAtOnce, w.Sandbox.TokensIssued(driver), driver)
		require.LessOrEqual(t, w.Sandbox.Requests(driver, sandbox.OpCreate), 2+2*30, driver)
	}
}

func TestHangingGatewaySlowsNoOther(t *testing.T) {
	w := newWorld(t)
	stuck := race(300, func(int) *apptest.Response { return w.Create(uuid.NewString(), request(sandbox.MTN, waits)) })
	w.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.MTN, Kind: sandbox.Hang})
	w.Advance(3 * time.Minute)
	apptest.Eventually(t, "checks to hang", func() bool { return w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery) > 128 })
	race(20, func(int) *apptest.Response { return w.Create(uuid.NewString(), request(sandbox.MTN, waits)) })

	require.Equal(t, models.StatusSucceeded, w.create(request(sandbox.Stripe, approves)).Status, "it was answered in the create's own reply")
	other := w.start(sandbox.PawaPay, approvesSilently)
	w.atGateway(sandbox.Succeeded, other)
	w.poll(other)
	w.requireStatus(models.StatusSucceeded, other)
	w.requireStatus(models.StatusPending, stuck[0].Payment().ID)
}

func TestBreakerRefusesNewPaymentsAtThatGatewayAlone(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.MTN, Op: sandbox.OpCreate, Kind: sandbox.Status, Status: 503})
	for range 20 {
		w.start(sandbox.MTN, approves)
	}
	w.Create("k1", request(sandbox.MTN, approves)).Problem(http.StatusServiceUnavailable, models.CodeGatewayUnavailable)
	require.Empty(t, apptest.List[apptest.Payment](w.Get("/v1/payment_intents?idempotency_key=k1")))
	w.paid(sandbox.Airtel)
}

func race(count int, call func(i int) *apptest.Response) []*apptest.Response {
	replies := make([]*apptest.Response, count)
	var calls sync.WaitGroup
	for i := range replies {
		calls.Go(func() { replies[i] = call(i) })
	}
	calls.Wait()
	return replies
}
