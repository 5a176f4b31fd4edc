package gateways_test

import (
	"context"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store"
)

func TestPollError(t *testing.T) {
	w := newWorld(t)
	w.dropCallbacks()
	ids := w.startAt(wallets, waits)
	var gap time.Duration
	for _, fault := range []sandbox.Fault{
		{Kind: sandbox.Status, Status: 401}, {Kind: sandbox.Status, Status: 429}, {Kind: sandbox.Status, Status: 503}, {Kind: sandbox.Hang},
	} {
		fault.Op = sandbox.OpQuery
		w.Sandbox.Inject(fault)
		w.pollAfter(2*time.Minute, ids...)
		w.Sandbox.ClearFaults()
		w.requireStatus(models.StatusPending, ids...)
		gap = w.stored(ids[0]).DueAt.Sub(w.Clock.Now())
	}
	require.Greater(t, gap, time.Minute, "checks back off")

	w.dropCallbacks()
	for _, id := range ids {
		require.NoError(t, w.Sandbox.Approve(id))
	}
	w.poll(ids...)
	w.requireStatus(models.StatusSucceeded, ids...)
}

func TestNeverArrived(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutBefore})
	ids := w.startAt([]string{sandbox.Stripe, sandbox.Paystack, sandbox.MTN, sandbox.Airtel, sandbox.PawaPay}, approves)
	w.pollAfter(5*time.Minute, ids...)
	w.Sandbox.ClearFaults()

	w.pollAfter(11*time.Minute, ids...)
	for _, id := range ids {
		require.Equal(t, 2, w.stored(id).Sends, "resent while wanted, and not after")
		w.requireStatus(models.StatusPending, id)
		require.Equal(t, []string{"stuck_pending"}, w.OpenDiscrepancies(id))
	}
	w.pollAfter(5*time.Minute, ids...)
	for _, id := range ids {
		w.requireStatus(models.StatusExpired, id)
		require.Empty(t, w.OpenDiscrepancies(id))
	}
	require.Empty(t, w.Sandbox.AllCharges())
}

func TestMisleadingStatus(t *testing.T) {
	w := newWorld(t)
	open, page := w.startAt([]string{sandbox.MPesa, sandbox.Airtel}, waits), w.start(sandbox.Paystack, waits)
	for range 2 { // M-Pesa alternates between HTTP 500 and 4999, and Airtel between TIP and TA
		w.poll(append(open, page)...)
		w.requireStatus(models.StatusPending, open...)
		w.requireStatus(models.StatusRequiresAction, page)
	}
	require.NotEmpty(t, w.Read(page).NextAction.URL)

	refused := w.create(request(sandbox.Airtel, isRefused))
	require.Equal(t, models.StatusFailed, refused.Status)
	require.Equal(t, models.FailInvalidMethod, refused.Failure.Code)
}

func TestNoCallback(t *testing.T) {
	w := newWorld(t)
	approved, declined := w.startAt(wallets, approvesSilently), w.startAt(wallets, declinesSilently)
	w.atGateway(sandbox.Succeeded, approved...)
	w.atGateway(sandbox.Failed, declined...)
	w.poll(slices.Concat(approved, declined)...)
	w.requireStatus(models.StatusSucceeded, approved...)
	w.requireStatus(models.StatusFailed, declined...)
	for _, id := range approved {
		p := w.Read(id)
		require.Equal(t, models.SourcePoll, *p.ResolvedBy)
		require.Equal(t, w.charge(id).Receipt, *p.Receipt)
	}
}

func TestLostMPesaID(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter})
	for payer, want := range map[payer]models.Status{approves: models.StatusSucceeded, declines: models.StatusFailed} {
		p := w.Await(w.start(sandbox.MPesa, payer), want)
		require.Equal(t, w.charge(p.ID).ID, *p.GatewayID)
		require.Equal(t, models.SourceWebhook, *p.ResolvedBy)
	}

	pulled, untied := w.start(sandbox.MPesa, approvesSilently), w.start(sandbox.MPesa, declinesSilently)
	w.atGateway(sandbox.Succeeded, pulled)
	w.pollAfter(16*time.Minute, pulled, untied)
	require.Equal(t, w.charge(pulled).Receipt, *w.Read(pulled).Receipt)
	w.requireStatus(models.StatusSucceeded, pulled)
	w.requireStatus(models.StatusPending, untied)
	require.Equal(t, []string{"stuck_pending"}, w.OpenDiscrepancies(untied))
	require.Equal(t, 4, w.Sandbox.Requests(sandbox.MPesa, sandbox.OpCreate))
}

func TestMPesaCallbackIsKeptWhileQueriesFail(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter})
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpList, Kind: sandbox.Status})
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpQuery, Kind: sandbox.Status, Status: 503, Times: 1})
	p := w.Await(w.start(sandbox.MPesa, approves), models.StatusSucceeded)
	require.Equal(t, w.charge(p.ID).Receipt, *p.Receipt)
	require.Equal(t, 1, w.Sandbox.Requests(sandbox.MPesa, sandbox.OpCallback))
}

func TestLostPaystackLinkEndsThePayment(t *testing.T) {
	w := newWorld(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.CutAfter, Times: 1})
	body := request(sandbox.Paystack, waits).With("order_id", "order-7")
	id := w.create(body).ID
	w.poll(id)
	w.requireStatus(models.StatusExpired, id)
	require.Equal(t, models.StatusRequiresAction, w.create(body).Status)
}

func TestStarvedQueue(t *testing.T) {
	w := newWorld(t, "first_check: 2s", "first_check: 1m\n    rate_limit: 5")
	race(150, func(int) *apptest.Response { return w.Create(uuid.NewString(), request(sandbox.MTN, waits)) })
	w.Advance(5 * time.Minute)
	fresh := w.start(sandbox.MTN, approvesSilently)
	w.atGateway(sandbox.Succeeded, fresh)
	w.poll(fresh)
	w.requireStatus(models.StatusSucceeded, fresh)
	require.Less(t, w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery), 50, "it did not wait behind the old ones")
}

// panicky panics the first time that it is asked about one payment.
type panicky struct {
	gateways.Driver
	target *atomic.Pointer[models.Payment]
}

func (d panicky) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	if target := d.target.Load(); target != nil && target.ID == p.ID && d.target.CompareAndSwap(target, nil) {
		panic("a bug in a driver")
	}
	return d.Driver.Query(ctx, p)
}

func TestOverlapOrCrash(t *testing.T) {
	w := newWorld(t)
	name := sandbox.Names[sandbox.MTN]
	var target atomic.Pointer[models.Payment]
	for _, replica := range []*apptest.Replica{w.Replica, w.AddReplica()} {
		g := replica.App.Gateways.Named(name)
		g.Driver = panicky{g.Driver, &target}
	}
	ids := w.startAt(slices.Repeat([]string{sandbox.MTN}, 40), approvesSilently)
	w.atGateway(sandbox.Succeeded, ids...)
	target.Store(w.stored(ids[len(ids)-1]))

	// The test claims some rows as a third replica would, and dies.
	w.Advance(3 * time.Minute)
	_, err := w.App.Store.ClaimPayments(t.Context(), name, store.QueueLongest, 10)
	require.NoError(t, err)
	apptest.Eventually(t, "the panic", func() bool { return target.Load() == nil })
	w.Await(ids[len(ids)-2], models.StatusSucceeded)

	w.Advance(20 * time.Second)
	for _, id := range ids {
		w.Await(id, models.StatusSucceeded)
		require.Equal(t, 1, w.changes(id, "payment_intent.succeeded"))
	}
	require.Contains(t, w.Logs(), "a bug in a driver")
}
