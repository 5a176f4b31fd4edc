package cluster_test

import (
	"bytes"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
	"github.com/payonce/payonce/store/embedded"
)

// runTool runs one of PostgreSQL's programs and returns its output.
func runTool(t *testing.T, server *embedded.Server, input []byte, program string, args ...string) []byte {
	t.Helper()
	var stderr bytes.Buffer
	cmd := server.Command(t.Context(), program, args...)
	cmd.Stdin, cmd.Stderr = bytes.NewReader(input), &stderr
	output, err := cmd.Output()
	require.NoError(t, err, stderr.String())
	return output
}

// This follows "Restoring a dump" in docs/operations.md.
func TestADumpRestoredIntoANewCluster(t *testing.T) {
	t.Parallel()
	lost, fresh := dbtest.Cluster(t), dbtest.Cluster(t)
	// The lost cluster's transaction ids are far ahead of any that the new one will reach.
	runTool(t, lost, nil, "psql", "-c", `DO $$ BEGIN FOR i IN 1..20000 LOOP PERFORM pg_current_xact_id(); COMMIT; END LOOP; END $$`)
	database := lost
	w := apptest.New(t, apptest.Options{
		DatabaseURL: lost.URL(), Configure: func(c *config.Config) { c.DatabaseURL = database.URL() },
	})
	merchant := listen(t, w)
	kept := w.Create("kept", approved())
	keptPayment := w.Await(kept.Payment().ID, models.StatusSucceeded)
	open := w.Create("open", apptest.MobileMoney(mtnPhone+sandbox.PhoneWaits)).Payment()

	dump := runTool(t, lost, nil, "pg_dump", "--format=custom")

	require.NoError(t, w.Sandbox.Approve(open.ID))
	since := map[string]apptest.Body{"wallet": approved(), "card": apptest.Card(sandbox.CardApproves)}
	upToDate := newFeed(t, w.Caller)
	for key, body := range since {
		upToDate.requireEveryVersion(w.Await(w.Create(key, body).Payment().ID, models.StatusSucceeded))
	}
	forgotten := w.Await(w.Create("never retried", apptest.Card(sandbox.CardApproves)).Payment().ID, models.StatusSucceeded)
	upToDate.requireEveryVersion(w.Await(open.ID, models.StatusSucceeded))

	require.NoError(t, lost.Crash())
	runTool(t, fresh, dump, "pg_restore", "--single-transaction", "--no-owner", "--dbname=postgres")
	database = fresh
	w.Restart()
	w.Advance(time.Minute)
	// This reader's cursor is later than anything in the dump.
	ahead, fromStart := newFeed(t, w.Caller), newFeed(t, w.Caller)
	ahead.cursor = upToDate.cursor

	require.Equal(t, string(kept.Body), string(w.Create("kept", approved()).Body))
	fromStart.requireEveryVersion(keptPayment)
	fromStart.requireEveryVersion(w.Await(open.ID, models.StatusSucceeded))

	// A lost payment's key gives the gateway the same reference, which brings it back uncharged.
	since["new"] = approved()
	for key, body := range since {
		p := w.Await(w.Create(key, body).Payment().ID, models.StatusSucceeded)
		require.Len(t, w.Sandbox.Charges(p.ID), 1, key)
		ahead.requireEveryVersion(p)
		fromStart.requireEveryVersion(p)
	}
	require.Len(t, ahead.versions[open.ID], 1, "the outcome that was learnt again")
	merchant.await(w.Create("new", approved()).Payment().ID)
	_ = forgotten
}
