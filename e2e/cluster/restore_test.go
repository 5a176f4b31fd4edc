package cluster_test

import (
	"bytes"
	"encoding/json"
	"net/http"
	"strings"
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

func wallet(phonePrefix, currency string) apptest.Body {
	return apptest.MobileMoney(phonePrefix+sandbox.PhoneApproves).With("currency", currency)
}

// The gateways that know a repeated refund, and those that know a repeated payment.
var (
	refundsOnce = map[string]apptest.Body{
		"stripe": apptest.Card(sandbox.CardApproves), "mtn": approved(), "pawapay": wallet("+265991234", "MWK"),
	}
	chargesOnce = map[string]apptest.Body{
		"stripe": refundsOnce["stripe"], "mtn": refundsOnce["mtn"], "pawapay": refundsOnce["pawapay"],
		"airtel":   wallet("+260971234", "ZMW"),
		"paystack": apptest.Card("").With("currency", "NGN").With("email", sandbox.EmailApproves),
	}
)

// payAll makes each payment under its name and a prefix, and waits until all have succeeded.
func payAll(w *apptest.World, prefix string, bodies map[string]apptest.Body) map[string]apptest.Payment {
	paid := map[string]apptest.Payment{}
	for name, body := range bodies {
		paid[name] = w.Create(prefix+name, body).Payment()
	}
	for name, p := range paid {
		paid[name] = w.Await(p.ID, models.StatusSucceeded)
	}
	return paid
}

func refundAll(t *testing.T, w *apptest.World, paid map[string]apptest.Payment) {
	t.Helper()
	for name, p := range paid {
		apptest.Decode[models.RefundView](w.Refund(p.ID, name, apptest.Body{"amount": "10.00"}))
	}
	for name, p := range paid {
		apptest.Eventually(t, "the refund at "+name, func() bool { return w.Read(p.ID).AmountRefunded == "10.00" })
		require.Len(t, w.Sandbox.Charges(p.ID)[0].Refunds, 1, name)
	}
}

// This follows "Restoring a dump" and "After any restore" in docs/operations.md.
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
	kept := payAll(w, "kept-", refundsOnce)
	firstReply := w.Create("kept-mtn", approved())
	open := w.Create("open", apptest.MobileMoney(mtnPhone+sandbox.PhoneWaits)).Payment()

	dump := runTool(t, lost, nil, "pg_dump", "--format=custom")

	require.NoError(t, w.Sandbox.Approve(open.ID))
	payAll(w, "since-", chargesOnce)
	refundAll(t, w, kept)
	forgotten := payAll(w, "never-retried-", refundsOnce)["mtn"]
	upToDate := newFeed(t, w.Caller)
	upToDate.requireEveryVersion(forgotten)
	upToDate.requireEveryVersion(w.Await(open.ID, models.StatusSucceeded))

	require.NoError(t, lost.Crash())
	runTool(t, fresh, dump, "pg_restore", "--single-transaction", "--no-owner", "--dbname=postgres")
	database = fresh
	w.Restart()
	w.Advance(time.Minute)
	// One reader's cursor is later than anything in the dump.
	ahead, fromStart := newFeed(t, w.Caller), newFeed(t, w.Caller)
	ahead.cursor = upToDate.cursor

	require.Equal(t, string(firstReply.Body), string(w.Create("kept-mtn", approved()).Body))
	fromStart.requireEveryVersion(kept["mtn"])
	fromStart.requireEveryVersion(w.Await(open.ID, models.StatusSucceeded))

	// A lost key gives the gateway the same reference, which brings its payment back uncharged.
	for name, p := range payAll(w, "since-", chargesOnce) {
		require.Len(t, w.Sandbox.Charges(p.ID), 1, name)
		ahead.requireEveryVersion(p)
		fromStart.requireEveryVersion(p)
	}
	refundAll(t, w, kept)
	require.Len(t, ahead.versions[open.ID], 1, "the outcome that was learnt again")
	merchant.await(w.Create("new", approved()).Payment().ID)

	w.Get("/v1/payment_intents/"+forgotten.ID).Problem(http.StatusNotFound, models.CodeNotFound)
	importStatement(t, w, forgotten.Gateway)
	found := apptest.List[json.RawMessage](w.Finance().Get("/v1/discrepancies?status=open&kind=gateway_only"))
	require.Len(t, found, 1)
	require.Contains(t, string(found[0]), w.Sandbox.Charges(forgotten.ID)[0].Receipt)
}

// importStatement imports what the sandbox has collected at a gateway, and any other lines.
func importStatement(t *testing.T, w *apptest.World, gateway string, lines ...string) {
	t.Helper()
	for _, c := range w.Sandbox.AllCharges() {
		if sandbox.Names[c.Gateway] == gateway && c.Status == sandbox.Succeeded {
			lines = append(lines, strings.Join([]string{
				c.CreatedAt.Format(time.RFC3339), "collection", c.Receipt, c.Reference, c.Amount.StringFixed(2), "3.00", c.Currency, "success",
			}, ","))
		}
	}
	file := "date,type,id,reference,amount,fee,currency,status\n" + strings.Join(lines, "\n")
	reply := w.Finance().Post("/v1/statements?gateway="+gateway, file, "Content-Type", "text/csv")
	require.Equal(t, http.StatusCreated, reply.Status, "%s", reply.Body)
}
