package api_test

import (
	"encoding/json"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/webhooks"
)

func TestWebhooksAreTheFeedFromTheMomentOfAddingSigned(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.AddReplica()
	w.Create("before", apptest.Card(declinedCard)).Payment()
	before := countEvents(w)
	m := newMerchant(t, nil).listenTo(w, "shop")

	w.NewAccount("other").Create("theirs", apptest.Card(declinedCard)).Payment()
	p := w.Create("after", apptest.Card(visa)).Payment()
	require.Equal(t, http.StatusCreated, w.Refund(p.ID, "refund", apptest.Body{"all": true}).Status)
	ours := countEvents(w) - 2*before
	awaitAttempts(t, w, m, ours, 1)

	feed := apptest.List[json.RawMessage](w.Get("/v1/events"))[before:]
	var want, got, types []string
	for i, d := range m.deliveries() {
		require.True(t, d.signedWith(t, m.secret))
		require.Equal(t, d.ID, d.header.Get("webhook-id"))
		require.Equal(t, "application/json", d.header.Get("Content-Type"))
		require.NotContains(t, string(d.body), "status_token")
		want, got, types = append(want, string(feed[i])), append(got, string(d.body)), append(types, d.Type)
	}
	require.Len(t, got, ours)
	require.ElementsMatch(t, want, got)
	require.Subset(t, types, []string{"payment_intent.pending", "payment_intent.succeeded", "refund.pending", "refund.succeeded"})

	id, _ := models.ParseID(models.PaymentPrefix, p.ID)
	listed, err := w.App.Store.PaymentDeliveries(t.Context(), id)
	require.NoError(t, err)
	require.Len(t, listed, ours)
	require.Equal(t, store.DeliveryDelivered, listed[0].Status)
	require.Equal(t, "payment_intent.pending", listed[0].Record.Type())
	require.Equal(t, m.url, "http://"+listed[0].Host+hookPath)
}

func TestAPaymentsEventsArriveInOrder(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	m := newMerchant(t, nil).listenTo(w, "shop")
	for i := range 10 {
		w.Create(fmt.Sprint(i), apptest.Card(visa)).Payment()
	}
	versions := map[string]int{}
	for _, d := range m.await(countEvents(w)) {
		versions[d.Data.ID]++
		require.Equal(t, versions[d.Data.ID], d.Data.Version)
	}
}

func TestRetriesLastThreeDaysAndCanBeSentAgain(t *testing.T) {
	t.Parallel()
	metrics := &scraper{t: t}
	w := apptest.New(t, apptest.Options{Configure: metrics.configure})
	m := newMerchant(t, nil).listenTo(w, "shop")
	m.status.Store(http.StatusInternalServerError)
	p := w.Create("k", apptest.Card(declinedCard)).Payment()
	events, began := countEvents(w), w.Clock.Now()

	const attempts = 11
	for attempt := 1; attempt < attempts; attempt++ {
		awaitAttempts(t, w, m, events, attempt)
		waitMillis := w.Count(`SELECT max(extract(epoch FROM due_at - attempted_at) * 1000)::bigint FROM deliveries`)
		if attempt == 1 {
			require.InDelta(t, 5250, waitMillis, 250)
			require.Equal(t, events, strings.Count(run(t, w, "endpoints", "failed"), "HTTP 500"))
		}
		w.Advance(time.Duration(waitMillis) * time.Millisecond)
	}
	awaitAttempts(t, w, m, events, attempts)
	require.InDelta(t, 78, w.Clock.Now().Sub(began).Hours(), 6)
	require.Equal(t, events, strings.Count(run(t, w, "endpoints", "failed", m.id), "given up"))
	require.EqualValues(t, events, metrics.value("payonce_failed_deliveries"))
	require.Zero(t, metrics.value("payonce_delivery_lag_seconds"))

	m.status.Store(http.StatusOK)
	require.Contains(t, run(t, w, "endpoints", "resend", m.id, "--payment", unknownIntentID), ": 0\n")
	require.Contains(t, run(t, w, "endpoints", "resend", m.id, "--payment", p.ID), fmt.Sprintf(": %d\n", events))
	awaitAttempts(t, w, m, events, attempts+1)
	require.Contains(t, run(t, w, "endpoints", "resend", m.id), ": 0\n")
	require.Zero(t, metrics.value("payonce_failed_deliveries"))
	bodies := map[string]int{}
	for _, d := range m.deliveries() {
		require.True(t, d.signedWith(t, m.secret))
		bodies[string(d.body)]++
	}
	require.Len(t, bodies, events, "every attempt has the same body")
	require.Contains(t, w.Logs(), "gave up on a delivery")
	for _, private := range []string{"private-path", "private-query", m.secret[6:]} {
		require.NotContains(t, w.Logs(), private)
	}
}

func TestBadEndpointsDelayNoOther(t *testing.T) {
	t.Parallel()
	metrics := &scraper{t: t}
	w := apptest.New(t, apptest.Options{Configure: metrics.configure})
	hanging := newMerchant(t, func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }).listenTo(w, "shop")
	dead := (&merchant{t: t, url: "http://" + freeAddress(t) + hookPath}).listenTo(w, "shop")
	healthy := newMerchant(t, nil).listenTo(w, "shop")
	for i := range webhooks.Workers {
		w.Create(fmt.Sprint(i), apptest.Card(declinedCard)).Payment()
	}

	awaitAttempts(t, w, healthy, countEvents(w), 1)
	require.Less(t, w.Count(`SELECT count(*) FROM deliveries WHERE endpoint_id = $1 AND attempts > 0`, hanging.id), countEvents(w))
	require.Positive(t, metrics.value("payonce_delivery_lag_seconds"))
	apptest.Eventually(t, "a time-out", func() bool {
		return w.Count(`SELECT count(*) FROM deliveries WHERE endpoint_id = $1 AND error = 'no reply within 10s'`, hanging.id) > 0
	})
	failed := run(t, w, "endpoints", "failed", dead.id)
	require.Contains(t, failed, "connection refused")
	require.NotContains(t, failed+w.Logs(), "private-")
}

func TestRedirectsAreNotFollowedAndRepliesAreNotReadToTheEnd(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	elsewhere := newMerchant(t, nil)
	moved := newMerchant(t, func(w http.ResponseWriter, r *http.Request) {
		http.Redirect(w, r, elsewhere.url, http.StatusTemporaryRedirect)
	}).listenTo(w, "shop")
	endless := newMerchant(t, func(w http.ResponseWriter, r *http.Request) {
		_, _ = w.Write(make([]byte, 1<<20))
		<-r.Context().Done()
	}).listenTo(w, "shop")
	w.Create("k", apptest.Card(declinedCard)).Payment()

	awaitAttempts(t, w, moved, countEvents(w), 1)
	awaitAttempts(t, w, endless, countEvents(w), 1)
	require.Empty(t, elsewhere.deliveries())
	require.Contains(t, run(t, w, "endpoints", "failed", moved.id), "HTTP 307")
	require.NotContains(t, run(t, w, "endpoints", "failed"), endless.id)
}

func TestDeliveriesOfADeadReplicaAreTakenOver(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	m := newMerchant(t, nil).listenTo(w, "shop")
	w.Create("k", apptest.Card(declinedCard)).Payment()
	awaitAttempts(t, w, m, countEvents(w), 1)
	// What a replica leaves when it dies between its claim and the request.
	exec(t, w, `UPDATE deliveries SET attempts = 0, due_at = $1`, w.Clock.Now().Add(store.Lease))

	w.Advance(store.Lease)
	require.Len(t, m.await(2*countEvents(w)), 2*countEvents(w))
}

func TestRotateAndRemove(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	m, witness := newMerchant(t, nil).listenTo(w, "shop"), newMerchant(t, nil).listenTo(w, "shop")
	pay := func(key string) delivery {
		w.Create(key, apptest.Card(declinedCard)).Payment()
		awaitAttempts(t, w, m, countEvents(w), 1)
		return m.deliveries()[countEvents(w)-1]
	}
	second := strings.TrimSpace(run(t, w, "endpoints", "rotate", m.id))
	third := strings.TrimSpace(run(t, w, "endpoints", "rotate", m.id))

	w.Advance(23 * time.Hour)
	d := pay("within the day")
	require.True(t, d.signedWith(t, m.secret) && d.signedWith(t, second) && d.signedWith(t, third))
	require.False(t, d.signedWith(t, witness.secret))
	w.Advance(2 * time.Hour)
	d = pay("after the day")
	require.True(t, d.signedWith(t, third))
	require.False(t, d.signedWith(t, m.secret) || d.signedWith(t, second))

	listed := run(t, w, "endpoints", "list")
	require.Regexp(t, m.id+` +shop .* http://127`, listed)
	require.NotContains(t, listed, "whsec_")
	sent := len(m.deliveries())
	run(t, w, "endpoints", "remove", m.id)
	w.Create("removed", apptest.Card(declinedCard)).Payment()
	awaitAttempts(t, w, witness, countEvents(w), 1)
	require.Len(t, m.deliveries(), sent)
	require.NotContains(t, run(t, w, "endpoints", "list"), m.id)
	m.listenTo(w, "shop") // its URL is free again
}

func TestEndpointCommandsRefuseBadInput(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	m := newMerchant(t, nil).listenTo(w, "shop")
	for address, reason := range map[string]string{
		"http://shop.example.com/hook": "HTTPS", "shop.example.com/hook": "look like", "ftp://127.0.0.1/": "look like",
		"https:///hook": "look like", "https://127.0.0.1:99999/": "look like", "https://127.0.0.1/a b": "look like",
		"https://127.0.0.1/\xff": "look like", "https://127.0.0.1/" + strings.Repeat("a", 2000): "at most",
	} {
		require.ErrorContains(t, webhooks.CheckURL(address), reason, address)
	}
	for _, tt := range [][]string{
		{"already has an endpoint", "endpoints", "add", "--account", "shop", "--url", m.url},
		{"no account", "endpoints", "add", "--account", "shpo", "--url", m.url},
		{"look like", "endpoints", "add", "--account", "shop", "--url", "nonsense"},
		{"look like", "demo", "--webhook-url", "nonsense"},
		{"no endpoint", "endpoints", "rotate", "ep_none"},
		{"no endpoint", "endpoints", "remove", ""},
		{"no endpoint", "endpoints", "failed", "ep_none"},
		{"no endpoint", "endpoints", "resend", "ep_none"},
		{"--payment", "endpoints", "resend", m.id, "--payment", "1042"},
	} {
		stdout, stderr, code := w.Command(tt[1:]...)
		require.NotZero(t, code, tt)
		require.Empty(t, stdout)
		require.Contains(t, stderr, tt[0])
	}
	require.Equal(t, 1, w.Count(`SELECT count(*) FROM endpoints WHERE removed_at IS NULL`))
}
