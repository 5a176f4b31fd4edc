package cluster_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
	"github.com/payonce/payonce/store/embedded"
)

// newPair starts a primary whose commits wait for its standby, and returns a URL that names both.
func newPair(t *testing.T) (primary, standby *embedded.Server, url string) {
	t.Helper()
	primary = dbtest.Cluster(t, embedded.Setting("synchronous_standby_names", "*"))
	standby = dbtest.Cluster(t, embedded.StandbyOf(primary))
	apptest.Eventually(t, "synchronous replication", func() bool {
		return holds(t, primary, "EXISTS (SELECT FROM pg_stat_replication WHERE sync_state = 'sync')")
	})
	// The standby is listed first, so the URL's order cannot be what finds the primary.
	hosts := standby.Addr() + "," + primary.Addr()
	return primary, standby, strings.Replace(primary.URL(), primary.Addr(), hosts, 1) + "&target_session_attrs=read-write"
}

func holds(t *testing.T, server *embedded.Server, condition string) (result bool) {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	require.NoError(t, conn.QueryRow(t.Context(), "SELECT "+condition).Scan(&result))
	return result
}

func TestAStandbyPromotedUnderLoadLosesNoAcknowledgedPayment(t *testing.T) {
	t.Parallel()
	primary, standby, url := newPair(t)
	w := apptest.New(t, apptest.Options{DatabaseURL: url})
	hooks := listen(t, w)
	load, events := startTraffic(t, w.Replica, w.AddReplica()), newFeed(t, w.Caller)
	load.awaitMore(t, 100)
	events.read()
	require.NotEmpty(t, events.versions, "the cursor comes from the old primary")

	require.NoError(t, primary.Crash())
	crashed := time.Now()
	w.Get("/readyz").Problem(http.StatusServiceUnavailable, models.CodeUnavailable)
	require.True(t, holds(t, standby, "pg_promote()"))

	load.awaitMore(t, 16) // more than can have been under way at the crash
	t.Log("payments were acknowledged again", time.Since(crashed), "after the crash")
	load.awaitMore(t, 100)
	load.audit(t, w, events, hooks)
	delete(load.refusals, http.StatusServiceUnavailable)
	require.Empty(t, load.refusals, "no client was told to give up")
}

func TestNothingIsAcknowledgedOrSentThatTheStandbyLacks(t *testing.T) {
	t.Parallel()
	primary, standby, url := newPair(t)
	w := apptest.New(t, apptest.Options{DatabaseURL: url})
	require.NoError(t, standby.Crash())

	// The first try commits on the primary alone; the second may find that row.
	for range 2 {
		w.Create("key", approved()).Problem(http.StatusServiceUnavailable, models.CodeUnavailable)
	}
	require.Empty(t, w.Sandbox.AllCharges())

	require.NoError(t, primary.Crash())
	require.NoError(t, standby.Restart())
	require.True(t, holds(t, standby, "pg_promote()"))
	apptest.Eventually(t, "readiness", func() bool { return w.Get("/readyz").Status == http.StatusOK })
	w.Await(w.Create("key", approved()).Payment().ID, models.StatusSucceeded)
	require.Len(t, w.Sandbox.AllCharges(), 1)
}
