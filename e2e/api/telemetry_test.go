package api_test

import (
	"encoding/hex"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// collector receives OTLP over HTTP.
type collector struct {
	mu  sync.Mutex
	raw []byte // messages joined end to end read as one
}

func (c *collector) spans(t *testing.T) (spans []*tracepb.Span) {
	c.mu.Lock()
	defer c.mu.Unlock()
	var traces tracepb.TracesData
	require.NoError(t, proto.Unmarshal(c.raw, &traces))
	for _, resource := range traces.GetResourceSpans() {
		for _, scope := range resource.GetScopeSpans() {
			spans = append(spans, scope.GetSpans()...)
		}
	}
	return spans
}

// tracedWorld must be called before t.Parallel, while no other test can see the environment.
func tracedWorld(t *testing.T, options apptest.Options) (*apptest.World, *collector) {
	c := &collector{}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(r.Body)
		assert.NoError(t, err)
		c.mu.Lock()
		defer c.mu.Unlock()
		c.raw = append(c.raw, body...)
	}))
	t.Cleanup(server.Close)
	require.NoError(t, os.Setenv("OTEL_EXPORTER_OTLP_ENDPOINT", server.URL))
	defer os.Unsetenv("OTEL_EXPORTER_OTLP_ENDPOINT")
	return apptest.New(t, options), c
}

func TestTelemetryFollowsAPaymentAndKeepsSecrets(t *testing.T) {
	metrics := &scraper{t: t}
	w, traces := tracedWorld(t, apptest.Options{Configure: metrics.configure})
	t.Parallel()
	const key, traceID = "a-private-key", "4bf92f3577b34da6a3ce929d0e0e4736"
	p := w.Post(intents, apptest.MobileMoney(waits), "Idempotency-Key", key, "Traceparent", "00-"+traceID+"-00f067aa0ba902b7-01").Payment()
	w.Create(key, apptest.MobileMoney(waits)).Payment()
	require.EqualValues(t, 1, metrics.value(`payonce_open_payments{gateway="mtn-zm"}`))
	require.NoError(t, w.Sandbox.Approve(p.ID))
	w.As(p.StatusToken).Await(p.ID, models.StatusSucceeded)
	polled := w.Await(w.Create("polled", apptest.MobileMoney(noCallback)).Payment().ID, models.StatusSucceeded)

	phone := checkout(w.Caller, "o", "50")
	sheet := phone.Create("sheet", card("", "o")).Payment()
	w.Get(intents + "?idempotency_key=" + key)
	w.Finance().Get(intents)
	w.Create("number", apptest.Card(cardNumber))
	for i, kind := range []string{sandbox.Status, sandbox.CutBefore} {
		w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: kind})
		w.Create(fmt.Sprint("phone", i), apptest.MobileMoney(approves)).Payment()
		w.Create(fmt.Sprint("card", i), apptest.Card(visa).With("email", "payer@example.com")).Payment()
		w.Sandbox.ClearFaults()
	}

	require.EqualValues(t, 1, metrics.value(`payonce_replays_total{operation="payment"}`))
	require.Positive(t, metrics.value(`payonce_outcomes_total{gateway="mtn-zm",source="poll",type="payment_intent.succeeded"}`))
	require.Positive(t, metrics.value(`payonce_gateway_call_seconds_count{gateway="stripe",operation="send",result="error"}`))
	require.Positive(t, metrics.value(`payonce_oldest_open_payment_seconds{gateway="stripe"}`))
	scraped := metrics.text()
	require.NotContains(t, scraped, p.ID[4:])
	id, _ := models.ParseID(models.PaymentPrefix, p.ID)
	stored, err := w.App.Store.Payment(id)
	require.NoError(t, err)
	w.App.Close() // sends the spans

	steps := map[string][]string{}
	for _, span := range traces.spans(t) {
		for _, attribute := range span.GetAttributes() {
			if id := attribute.GetValue().GetStringValue(); attribute.GetKey() == "payonce.payment_id" {
				steps[id] = append(steps[id], span.GetName())
				if id == p.ID && span.GetName() == "gateway send" {
					require.Equal(t, traceID, hex.EncodeToString(span.GetTraceId()), "the caller's trace reaches the gateway call")
				}
			}
		}
	}
	require.Subset(t, steps[p.ID], []string{"create", "gateway send", "callback", "gateway query"})
	require.Subset(t, steps[polled.ID], []string{"create", "gateway send", "poll", "gateway query"})

	for place, text := range map[string]string{"logs": w.Logs(), "metrics": scraped, "traces": string(traces.raw)} {
		for _, secret := range []string{
			key, w.SecretKey, w.FinanceKey, phone.Token, p.StatusToken, stored.CallbackToken(), sheet.NextAction.ClientSecret, waits[4:], approves[4:],
			cardNumber, visa, "payer@example.com", sandbox.StripeSecretKey, sandbox.MTNCollectionKey, sandbox.MTNCollectionSubscriptionKey,
		} {
			require.False(t, strings.Contains(text, secret), "%s hold %s", place, secret)
		}
	}
}

func TestCallersCannotInventMetricLabels(t *testing.T) {
	t.Parallel()
	metrics := &scraper{t: t}
	w := apptest.New(t, apptest.Options{Configure: metrics.configure})
	for _, path := range []string{"/invented", intents + "/invented", intents + "?invented=1", "/webhooks/invented/x", "/docs/invented", "/console/invented"} {
		for _, method := range []string{http.MethodGet, http.MethodPost, "invented"} {
			w.Do(method, path, nil)
		}
	}
	w.Create("invented", apptest.Card(visa).With("gateway", "invented"))
	require.Positive(t, metrics.value(`payonce_http_request_seconds_count{code="404",method="GET",route="/v1/payment_intents/:id"}`))
	require.NotContains(t, metrics.text()+w.Logs(), "invented")
}
