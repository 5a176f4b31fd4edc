package client_test

import (
	"bytes"
	"context"
	"net/http"
	"net/http/httptest"
	"strconv"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/client"
)

func TestWaitOutlastsFaultsAndQuietSpells(t *testing.T) {
	t.Parallel()
	server := serve(t, answer(200, pending), answer(304, ""), problem(503, client.CodeUnavailable), answer(200, succeeded))
	payment, err := server.client(t, client.WithRetryFor(time.Nanosecond)).WaitForPayment(t.Context(), "pay_1")
	require.NoError(t, err)
	require.Equal(t, client.StatusSucceeded, payment.Status)
	for _, request := range server.received()[1:] {
		require.Equal(t, "GET /v1/payment_intents/pay_1?wait=25", request.line)
		require.Equal(t, `"2"`, request.header.Get("If-None-Match"))
	}
}

func TestWaitEndsWithoutAnOutcome(t *testing.T) {
	t.Parallel()
	flagged := serve(t, answer(200, `{"id":"pay_1","status":"pending","needs_review":true}`)).client(t)
	_, err := flagged.WaitForPayment(t.Context(), "pay_1")
	require.ErrorIs(t, err, client.ErrNeedsReview)
	_, err = flagged.WaitForRefund(t.Context(), "re_1")
	require.ErrorIs(t, err, client.ErrNeedsReview)

	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, answer(200, pending), func(w http.ResponseWriter, r *http.Request) { cancel(); hang(w, r) })
	payment, err := server.client(t).WaitForPayment(ctx, "pay_1")
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, client.StatusPending, payment.Status)
}

func TestAListFetchesPagesAsNeededAndEndsOnAnError(t *testing.T) {
	t.Parallel()
	server := serve(t, answer(200, `{"data":[`+pending+`],"next_cursor":"c1"}`), problem(403, client.CodeForbidden))
	var codes []client.Code
	for _, err := range server.client(t).Payments(t.Context(), client.PaymentFilter{OrderID: "a&b", PageSize: 1}) {
		codes = append(codes, client.CodeOf(err))
		require.Len(t, server.received(), len(codes))
	}
	require.Equal(t, []client.Code{"", client.CodeForbidden}, codes)
	require.Equal(t, "GET /v1/payment_intents?cursor=c1&limit=1&order_id=a%26b", server.received()[1].line)
}

func TestAnEventsCursorNeverSkipsTheRestOfItsPage(t *testing.T) {
	t.Parallel()
	server := serve(t,
		answer(200, `{"data":[`+paidEvent+`,{"id":"evt_2","type":"payout.paid","data":[]}],"next_cursor":"c2"}`),
		answer(200, `{"data":[],"next_cursor":"c2"}`))
	var cursors []string
	for event, err := range server.client(t).Events(t.Context(), "c0") {
		require.NoError(t, err)
		cursors = append(cursors, event.Cursor)
	}
	require.Equal(t, []string{"c0", "c2"}, cursors)
}

const (
	paidEvent = `{"id":"evt_1","type":"payment_intent.succeeded","timestamp":"2027-01-04T10:15:00Z","data":` + succeeded + `}`
	oldSecret = "whsec_b2xkLWV4YW1wbGU="
	newSecret = "whsec_bmV3LWV4YW1wbGU="
)

// delivery is body under a signature made for paidEvent.
func delivery(secret string, at time.Time, body []byte) *http.Request {
	signer, _ := standardwebhooks.NewWebhook(secret)
	signature, _ := signer.Sign("evt_1", at, []byte(paidEvent))
	r := httptest.NewRequestWithContext(context.Background(), http.MethodPost, "/", bytes.NewReader(body))
	r.Header.Set("webhook-id", "evt_1")
	r.Header.Set("webhook-timestamp", strconv.FormatInt(at.Unix(), 10))
	r.Header.Set("webhook-signature", signature)
	return r
}

func TestWebhookVerification(t *testing.T) {
	t.Parallel()
	verifier, err := client.NewWebhookVerifier(newSecret+"\n", oldSecret)
	require.NoError(t, err)
	now, body := time.Now(), []byte(paidEvent)
	for _, secret := range []string{oldSecret, newSecret} {
		event, err := verifier.VerifyRequest(delivery(secret, now, body))
		require.NoError(t, err)
		require.Equal(t, "150.00", event.Payment.Amount)
	}
	for name, tt := range map[string]struct {
		request *http.Request
		want    string
	}{
		"another secret": {delivery("whsec_b3RoZXI=", now, body), "no matching signature"},
		"changed body":   {delivery(newSecret, now, bytes.Replace(body, []byte("150"), []byte("950"), 1)), "no matching signature"},
		"old delivery":   {delivery(newSecret, now.Add(-time.Hour), body), "too old"},
		"huge body":      {delivery(newSecret, now, make([]byte, 2<<20)), "too large"},
	} {
		_, err := verifier.VerifyRequest(tt.request)
		require.ErrorContains(t, err, tt.want, name)
	}
	for _, secrets := range [][]string{nil, {""}, {"whsec_"}} {
		_, err := client.NewWebhookVerifier(secrets...)
		require.Error(t, err)
	}
}
