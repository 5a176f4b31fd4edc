package api_test

import (
	"context"
	"fmt"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store"
)

func TestABacklogDoesNotStarveANewPayment(t *testing.T) {
	t.Parallel()
	const backlog = 150
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) { gateway(c, "mtn-zm").RateLimit = 4 }})
	together(backlog, func(i int) *apptest.Response { return w.Create(fmt.Sprint(i), apptest.MobileMoney(waits)) })()
	w.Advance(10 * time.Minute)
	before := w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery)

	p := w.Await(w.Create("new", apptest.MobileMoney(noCallback)).Payment().ID, models.StatusSucceeded)
	require.Equal(t, models.SourcePoll, *p.ResolvedBy)
	require.Less(t, w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery)-before, backlog/2, "it did not wait its turn behind them")
	require.Len(t, ids(w.Get(intents+"?status=pending&limit=1000")), backlog)
}

// panicking is a driver with a bug that one order sets off.
type panicking struct {
	gateways.Driver
	mended *atomic.Bool
}

func (d panicking) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	if p.OrderID == "0" && !d.mended.Load() {
		panic("a driver's bug")
	}
	return d.Driver.Query(ctx, p)
}

func TestReconcilersOverlapPanicAndDie(t *testing.T) {
	t.Parallel()
	const payments, lost = 30, 10
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) { gateway(c, "mtn-zm").FirstCheck = 5 * time.Minute }})
	var mended atomic.Bool
	for _, replica := range []*apptest.Replica{w.Replica, w.AddReplica()} {
		g := replica.App.Gateways.Named("mtn-zm")
		g.Driver = panicking{g.Driver, &mended}
	}
	for i := range payments {
		w.Create(fmt.Sprint(i), apptest.MobileMoney(noCallback).With("order_id", fmt.Sprint(i))).Payment()
	}
	apptest.Eventually(t, "the last payer", func() bool { return w.Sandbox.AllCharges()[payments-1].Status == sandbox.Succeeded })
	succeeded := func() int { return len(ids(w.Get(intents + "?status=succeeded"))) }

	// A third replica, whose clock is ahead, claims a batch and is never heard of again.
	ahead := &clock.Clock{}
	ahead.Advance(10 * time.Minute)
	dying, err := store.Open(t.Context(), w.DatabaseURL, ahead)
	require.NoError(t, err)
	claimed, err := dying.ClaimPayments(t.Context(), "mtn-zm", store.QueueLatest, lost)
	dying.Close()
	require.NoError(t, err)
	require.Len(t, claimed, lost)

	w.Advance(6 * time.Minute)
	apptest.Eventually(t, "the others", func() bool { return succeeded() == payments-lost-1 })
	apptest.Eventually(t, "the panic's report", func() bool { return strings.Contains(w.Logs(), "a driver's bug") })
	mended.Store(true)
	w.Advance(4*time.Minute + store.Lease)
	apptest.Eventually(t, "the rest", func() bool { return succeeded() == payments })
	require.Equal(t, payments, w.Count(`SELECT count(*) FROM history WHERE status = 'succeeded'`))
	require.Equal(t, payments, w.Sandbox.Requests(sandbox.MTN, sandbox.OpQuery), "no payment was claimed twice")
}
