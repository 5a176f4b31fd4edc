package cluster_test

import (
	"crypto/sha256"
	"encoding/json"
	"flag"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
	"github.com/payonce/payonce/webhooks"
)

var release = flag.String("release", "", "record this build's database in testdata, under this version")

// recorder lives a few days of business and notes the requests whose answers must last.
type recorder struct {
	*apptest.World
	recording
	t *testing.T
}

// TestRecordRelease makes the files that TestEveryReleasesDatabaseOpensWhole reads.
// Run it on the oldest PostgreSQL that is supported, so that all can restore the dump.
func TestRecordRelease(t *testing.T) {
	if *release == "" {
		t.Skip("runs only with -release VERSION")
	}
	server := dbtest.Cluster(t)
	r := &recorder{World: apptest.New(t, apptest.Options{DatabaseURL: server.URL()}), t: t}
	r.recording.SecretKey = r.World.SecretKey
	// It refuses some events, so that deliveries are left in each state.
	endpoint := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		if request.ContentLength%3 == 0 {
			w.WriteHeader(http.StatusInternalServerError)
		}
	}))
	defer endpoint.Close()
	_, err := webhooks.AddEndpoint(t.Context(), r.App.Store, "shop", endpoint.URL)
	require.NoError(t, err)

	firstDay := r.Clock.Now().Format(time.DateOnly)
	r.payInEveryWay()
	r.keepTheBooks(firstDay)
	r.leaveWorkOpen()
	events := newFeed(t, r.Caller)
	events.read()
	r.Cursor = events.cursor
	r.App.Close()

	r.At = r.Clock.Now()
	r.Rows = countRows(t, server)
	for table, count := range r.Rows {
		require.Positive(t, count, "the recording needs a row in %s", table)
	}
	sql := strings.ReplaceAll(dump(t, server), endpoint.URL, merchantPlaceholder)
	_, caller := openAt(t, r.At, server.URL(), sandbox.New(sandbox.Options{}))
	for i, e := range r.Exchanges {
		if e.Key == "" {
			r.Exchanges[i].Reply = apptest.Decode[json.RawMessage](e.send(caller))
		}
	}
	r.save(sql)
}

func (r *recorder) save(sql string) {
	dir := filepath.Join("testdata", *release)
	// One line to a member or an exchange keeps the file short.
	text, err := json.Marshal(r.recording)
	require.NoError(r.t, err)
	lines := strings.ReplaceAll(string(text), `{"Token":`, "\n"+`{"Token":`) + "\n"
	require.NoError(r.t, os.MkdirAll(dir, 0o755))
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, recordingFile), []byte(lines), 0o644))
	require.NoError(r.t, os.WriteFile(filepath.Join(dir, dumpFile), []byte(sql), 0o644))
}

func (r *recorder) read(token string, paths ...string) {
	for _, path := range paths {
		r.Exchanges = append(r.Exchanges, exchange{Token: token, Path: path})
	}
}

func (r *recorder) post(path, key string, body apptest.Body) *apptest.Response {
	e := exchange{Token: r.Token, Path: path, Key: key, Request: body}
	reply := e.send(r.Caller)
	require.Equal(r.t, http.StatusCreated, reply.Status, "%s", reply.Body)
	e.FirstReply = string(reply.Body)
	r.Exchanges = append(r.Exchanges, e)
	return reply
}

func (r *recorder) pay(key string, body apptest.Body, until models.Status) apptest.Payment {
	p := r.Await(r.post("/v1/payment_intents", key, body).Payment().ID, until)
	r.read(p.StatusToken, "/v1/payment_intents/"+p.ID)
	return p
}

func (r *recorder) refund(p apptest.Payment, until models.Status) {
	path := "/v1/payment_intents/" + p.ID
	id := apptest.Decode[models.RefundView](r.post(path+"/refunds", "refund "+p.ID, apptest.Body{"amount": "10.00"})).ID
	apptest.Eventually(r.t, "the refund", func() bool { return apptest.Decode[models.RefundView](r.Get("/v1/refunds/"+id)).Status == until })
	r.read(r.Token, path+"/refunds", path+"/history")
}

func phone(ending string) apptest.Body { return apptest.MobileMoney(mtnPhone + ending) }

func (r *recorder) payInEveryWay() {
	for name, body := range chargesOnce {
		r.pay(name, body, models.StatusSucceeded)
	}
	r.pay("mpesa", wallet("+254712345", "KES"), models.StatusSucceeded)
	detailed := approved().With("order_id", "order-1").With("description", "Ñsima & \"relish\"\t×2").With("metadata", apptest.Body{"till": "7"})
	r.refund(r.pay("refunded", detailed, models.StatusSucceeded), models.StatusSucceeded)
	r.refund(r.pay("refund fails", phone(sandbox.PhoneRefundFails), models.StatusSucceeded), models.StatusFailed)
	r.refund(r.pay("refund waits", phone(sandbox.PhoneRefundWaits), models.StatusSucceeded), models.StatusPending)
	r.Cancel(r.pay("canceled", apptest.Card(""), models.StatusRequiresAction).ID, nil).Payment()
	r.pay("wrong amount", phone(sandbox.PhoneWrongAmount), models.StatusPending)
	r.pay("declined", apptest.Card(sandbox.CardDeclines), models.StatusFailed)

	late := r.pay("late", phone(sandbox.PhoneDeclines), models.StatusFailed)
	require.NoError(r.t, r.Sandbox.Approve(late.ID))
	r.Await(late.ID, models.StatusSucceeded)

	disputed := r.pay("disputed", apptest.Card(sandbox.CardApproves), models.StatusSucceeded)
	require.NoError(r.t, r.Sandbox.Dispute(disputed.ID))
	require.NoError(r.t, r.Sandbox.RefundInDashboard(disputed.ID, "5.00"))
	apptest.Eventually(r.t, "the gateway's refund", func() bool { return r.Read(disputed.ID).AmountRefunded == "5.00" })
	r.read(r.Token, "/v1/payment_intents/"+disputed.ID+"/refunds")

	unpaid := r.pay("expired", apptest.Card(""), models.StatusRequiresAction)
	r.Advance(models.DefaultLifetime)
	r.Await(unpaid.ID, models.StatusExpired)
}

func (r *recorder) keepTheBooks(firstDay string) {
	lastDay := r.Clock.Now().Format(time.DateOnly)
	stranger := r.Clock.Now().Format(time.RFC3339) + ",collection,9999999999,,12.00,,ZMW,success"
	r.Advance(48 * time.Hour)
	importStatement(r.t, r.World, sandbox.Names[sandbox.MTN], stranger)
	late := apptest.List[struct{ ID string }](r.Finance().Get("/v1/discrepancies?status=open&kind=late_success"))[0]
	apptest.Decode[any](r.Finance().Post("/v1/discrepancies/"+late.ID+"/resolve", apptest.Body{"note": "The goods were sent."}))
	signed := apptest.Decode[struct{ ID string }](r.Finance().Post("/v1/signoffs", apptest.Body{"from": firstDay, "to": lastDay}))
	period := "?from=" + firstDay + "&to=" + lastDay
	r.read(r.FinanceKey, "/v1/signoffs/"+signed.ID, "/v1/statements", "/v1/discrepancies?status=open", "/v1/discrepancies?status=resolved",
		"/v1/reports/reconciliation"+period, "/v1/reports/transactions"+period)
	apptest.Eventually(r.t, "the daily listing and the rollup", func() bool {
		return r.Count(`SELECT count(*) FROM statement_listings WHERE due_at IS NULL`) > 0 && r.Count(`SELECT count(*) FROM rollups`) > 0
	})
}

func (r *recorder) leaveWorkOpen() {
	r.pay("waits", phone(sandbox.PhoneWaits).With("order_id", "order-2"), models.StatusPending)
	r.pay("sheet", apptest.Card(""), models.StatusRequiresAction)
	checkout := apptest.Decode[struct{ Token string }](r.Post("/v1/checkouts", apptest.Body{"order_id": "order-2", "amount": "150.00", "currency": "ZMW"}))
	r.read(checkout.Token, "/v1/payment_intents")
	r.read(r.NewAccount("another shop").Token, "/v1/payment_intents")
	r.read(r.Token, "/v1/payment_intents", "/v1/events")

	var err error
	r.Session, err = r.App.Auth.SignIn(r.t.Context(), r.FinanceKey)
	require.NoError(r.t, err)
	session := sha256.Sum256([]byte(r.Session))
	_, err = r.App.Store.HoldUpload(r.t.Context(), session[:], strings.NewReader("a statement that awaits confirmation"))
	require.NoError(r.t, err)
}
