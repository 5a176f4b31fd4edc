package stripe

import (
	"bufio"
	"io"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os/exec"
	"regexp"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

func startStripeMock(t *testing.T) *url.URL {
	mock := exec.CommandContext(t.Context(), dbtest.Need(t, "stripe-mock"), "-http-addr", "127.0.0.1:0", "-https-addr", "127.0.0.1:0")
	output, err := mock.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, mock.Start())
	t.Cleanup(func() { _ = mock.Wait() })
	listening := regexp.MustCompile(`HTTP at .*(127\.0\.0\.1:\d+)`)
	for lines := bufio.NewScanner(output); lines.Scan(); {
		if match := listening.FindStringSubmatch(lines.Text()); match != nil {
			go func() { _, _ = io.Copy(io.Discard, output) }()
			return &url.URL{Scheme: "http", Host: match[1]}
		}
	}
	t.Fatal("stripe-mock ended before it listened")
	return nil
}

// stripe-mock checks each request against Stripe's OpenAPI file and answers with
// a fixture, so only its statuses count here.
func TestStripeMockAcceptsEveryRequest(t *testing.T) {
	t.Parallel()
	var accepted sync.Map
	proxy := httputil.NewSingleHostReverseProxy(startStripeMock(t))
	proxy.ModifyResponse = func(response *http.Response) error {
		call := response.Request.Method + " " + response.Request.URL.Path
		accepted.Store(call, assert.Equal(t, http.StatusOK, response.StatusCode, call))
		return nil
	}
	server := httptest.NewServer(http.StripPrefix("/stripe", proxy))
	defer server.Close()
	built, err := spec.Build(server.URL, gateways.Env{})
	require.NoError(t, err)
	d, ctx := built.(*driver), t.Context()

	p := spec.Payment(gatewaytest.Approves)
	for _, details := range []models.Details{{}, {Token: "pm_card_visa", Description: "Order 7 & more"}, {Token: "pm_card_visa", ReturnURL: "shop://paid"}} {
		p.Details = details
		_, err := d.Send(ctx, p)
		require.NoError(t, err)
	}
	_, _ = d.Query(ctx, p)
	d.search(ctx, p.PublicID())
	p.GatewayID = "pi_1"
	_, _ = d.Query(ctx, p)
	_, _ = d.Cancel(ctx, p)
	_, _ = d.SendRefund(ctx, p, gatewaytest.NewRefund(p.Amount))
	_, _ = d.QueryRefunds(ctx, p, nil)
	for _, err := range d.List(ctx, time.Unix(1, 0), time.Now()) {
		require.NoError(t, err)
	}
	_, err = d.Verify(ctx)
	require.NoError(t, err)

	for _, call := range []string{
		"POST /v1/payment_intents", "GET /v1/payment_intents", "GET /v1/payment_intents/search", "GET /v1/payment_intents/pi_1",
		"POST /v1/payment_intents/pi_1/cancel", "POST /v1/refunds", "GET /v1/refunds", "GET /v1/balance_transactions",
	} {
		ok, _ := accepted.Load(call)
		require.Equal(t, true, ok, call)
	}
}
