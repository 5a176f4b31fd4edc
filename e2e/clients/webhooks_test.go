package clients_test

import (
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

func TestTheVerifierAcceptsRealDeliveries(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	var verifier atomic.Pointer[client.WebhookVerifier]
	var paid atomic.Pointer[client.Payment]
	merchant := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		event, err := verifier.Load().VerifyRequest(r)
		if assert.NoError(t, err) && event.Type == "payment_intent.succeeded" {
			paid.Store(event.Payment)
		}
	}))
	defer merchant.Close()
	secret, stderr, exitCode := w.Command("endpoints", "add", "--account", "shop", "--url", merchant.URL)
	require.Zero(t, exitCode, stderr)
	made, err := client.NewWebhookVerifier(secret)
	require.NoError(t, err)
	verifier.Store(made)

	payment := w.Create("k1", apptest.Card(sandbox.CardApproves)).Payment()
	apptest.Eventually(t, "the delivery", func() bool { return paid.Load() != nil })
	require.Equal(t, []string{payment.ID, "50.00"}, []string{paid.Load().ID, paid.Load().Amount})
}
