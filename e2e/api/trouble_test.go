package api_test

import (
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// refuseWrites makes one kind of statement on payments fail with a PostgreSQL condition.
func refuseWrites(t *testing.T, w *apptest.World, statement, condition string) (allow func()) {
	exec(t, w, `CREATE FUNCTION broken() RETURNS trigger LANGUAGE plpgsql AS $$ BEGIN RAISE `+condition+`; END $$;
		CREATE TRIGGER broken BEFORE `+statement+` ON payments FOR EACH ROW EXECUTE FUNCTION broken()`)
	return func() { exec(t, w, `DROP FUNCTION broken CASCADE`) }
}

func TestNoChargeBeforeItsRecord(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	allow := refuseWrites(t, w, "INSERT", "disk_full")
	requireRetryable(t, w.Create("k", apptest.Card(visa)), http.StatusServiceUnavailable, models.CodeUnavailable)
	requireNothingHappened(t, w)
	allow()
	require.Equal(t, models.StatusSucceeded, w.Create("k", apptest.Card(visa)).Payment().Status)
}

func TestAChargeThatCouldNotBeRecordedIsFoundLater(t *testing.T) {
	t.Parallel()
	for condition, status := range map[string]int{"disk_full": http.StatusServiceUnavailable, "data_corrupted": http.StatusInternalServerError} {
		t.Run(condition, func(t *testing.T) {
			t.Parallel()
			w := apptest.New(t)
			allow := refuseWrites(t, w, "UPDATE", condition)
			require.Equal(t, status, w.Create("k", apptest.Card(sandbox.CardNoCallback)).Status)
			saved := ids(w.Get(intents + "?status=pending"))
			require.Len(t, saved, 1)
			require.Len(t, w.Sandbox.Charges(saved[0]), 1)

			allow()
			w.Advance(time.Minute)
			w.Await(saved[0], models.StatusSucceeded)
			require.Equal(t, saved[0], w.Create("k", apptest.Card(sandbox.CardNoCallback)).Payment().ID)
			require.Len(t, w.Sandbox.AllCharges(), 1)
		})
	}
}

func TestTheBreakerRefusesNewPaymentsAtOneGateway(t *testing.T) {
	t.Parallel()
	metrics := &scraper{t: t}
	w := apptest.New(t, apptest.Options{Configure: metrics.configure})
	first := w.Create("first", apptest.MobileMoney(waits))
	w.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.MTN, Kind: sandbox.Status, Status: http.StatusBadGateway})
	var (
		last  *apptest.Response
		tries int
	)
	apptest.Eventually(t, "the breaker", func() bool {
		tries++
		last = w.Create(fmt.Sprint(tries), apptest.MobileMoney(approves))
		return last.Status != http.StatusCreated
	})
	requireRetryable(t, last, http.StatusServiceUnavailable, models.CodeGatewayUnavailable)
	require.EqualValues(t, 1, metrics.value(`payonce_gateway_breaker_open{gateway="mtn-zm"}`))
	require.Len(t, ids(w.Get(intents+"?status=pending&limit=1000")), tries, "the refused one is not stored, and none has failed")
	requireReplay(t, first, w.Create("first", apptest.MobileMoney(waits)))
	require.Equal(t, models.StatusSucceeded, w.Create("card", apptest.Card(visa)).Payment().Status)

	w.Sandbox.ClearFaults()
	apptest.Eventually(t, "recovery", func() bool {
		last = w.Create(fmt.Sprint(tries), apptest.MobileMoney(approves))
		return last.Status == http.StatusCreated
	})
	w.Await(last.Payment().ID, models.StatusSucceeded)
}

// hangCreates starts count payments whose calls to MTN hang until the faults are cleared.
func hangCreates(t *testing.T, w *apptest.World, count int) (replies func() []*apptest.Response) {
	before := w.Sandbox.Requests(sandbox.MTN, sandbox.OpCreate)
	w.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.MTN, Op: sandbox.OpCreate, Kind: sandbox.HangAfter})
	replies = together(count, func(i int) *apptest.Response { return w.Create(fmt.Sprint("hung ", i), apptest.MobileMoney(waits)) })
	apptest.Eventually(t, "the calls", func() bool { return w.Sandbox.Requests(sandbox.MTN, sandbox.OpCreate) >= before+count })
	return replies
}

func TestOverloadRefusesOnlyNewWork(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) {
		c.MaxInFlight, gateway(c, "mtn-zm").FirstCheck = 3, time.Hour
	}})
	first := w.Create("first", apptest.MobileMoney(waits))
	replies := hangCreates(t, w, 3)

	requireRetryable(t, w.Create("extra", apptest.MobileMoney(approves)), http.StatusTooManyRequests, models.CodeOverloaded)
	require.Empty(t, ids(w.Get(intents+"?idempotency_key=extra")))
	requireReplay(t, first, w.Create("first", apptest.MobileMoney(waits)))
	require.NoError(t, w.Sandbox.Approve(first.Payment().ID))
	require.Equal(t, models.SourceWebhook, *w.Await(first.Payment().ID, models.StatusSucceeded).ResolvedBy)
	require.Equal(t, models.StatusSucceeded, w.Create("another gateway", apptest.Card(visa)).Payment().Status)

	w.Sandbox.ClearFaults()
	replies()
	apptest.Eventually(t, "room", func() bool { return w.Create("extra", apptest.MobileMoney(approves)).Status == http.StatusCreated })
}

func TestSmallPool(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{DatabaseURL: withPoolOf(t, 4)})
	earlier := w.Create("earlier", apptest.MobileMoney(waits)).Payment()
	replies := hangCreates(t, w, 50)

	// All of this happens while 50 gateway calls are open.
	require.NoError(t, w.Sandbox.Approve(earlier.ID))
	w.Await(earlier.ID, models.StatusSucceeded)
	require.Len(t, ids(w.Get(intents)), 51)
	for _, r := range replies() {
		require.Equal(t, models.StatusPending, r.Payment().Status)
	}
	require.NotContains(t, w.Logs(), "gateway call failed", "no call has ended yet")
	require.Len(t, w.Sandbox.AllCharges(), 51)
}

func TestServeRefusesToStrandOpenPayments(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	startWithoutMTN := func() error {
		settings := w.App.Config
		settings.Gateways = slices.DeleteFunc(slices.Clone(settings.Gateways), func(g config.Gateway) bool { return g.Name == "mtn-zm" })
		app, err := cli.Open(t.Context(), settings, cli.Options{Logs: t.Output()})
		require.NoError(t, err)
		defer app.Close()
		return app.Serve(t.Context(), listen(t), http.NotFoundHandler())
	}
	p := w.Create("k", apptest.MobileMoney(waits)).Payment()
	require.ErrorContains(t, startWithoutMTN(), "gateway mtn-zm")
	require.NoError(t, w.Sandbox.Decline(p.ID))
	w.Await(p.ID, models.StatusFailed)
	require.NoError(t, startWithoutMTN())
}
