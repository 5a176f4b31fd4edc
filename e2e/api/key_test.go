package api_test

import (
	"bytes"
	"context"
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
)

// rawCreate is a create that may go unanswered.
func rawCreate(ctx context.Context, t *testing.T, address, token, key string, body apptest.Body) *http.Request {
	content, err := json.Marshal(body)
	require.NoError(t, err)
	request, err := http.NewRequestWithContext(ctx, http.MethodPost, address+intents, bytes.NewReader(content))
	require.NoError(t, err)
	request.Header = http.Header{"Authorization": {"Bearer " + token}, "Idempotency-Key": {key}, "Content-Type": {"application/json"}}
	request.Close = true // on a kept connection, Go would send it again by itself
	return request
}

// statusOf is 0 for a request that got no reply.
func statusOf(request *http.Request) int {
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return 0
	}
	defer response.Body.Close()
	return response.StatusCode
}

func TestTheKeysShape(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Post(intents, apptest.Card(visa)).Problem(http.StatusBadRequest, models.CodeKeyMissing)
	w.Create("", apptest.Card(visa)).Problem(http.StatusBadRequest, models.CodeKeyMissing)
	for _, key := range []string{`""`, strings.Repeat("k", 256), "clé", "a\tb"} {
		w.Create(key, apptest.Card(visa)).Problem(http.StatusBadRequest, models.CodeMalformed)
	}
	twice := rawCreate(t.Context(), t, w.URL, w.SecretKey, "one", apptest.Card(visa))
	twice.Header.Add("Idempotency-Key", "another")
	require.Equal(t, http.StatusBadRequest, statusOf(twice))
	requireNothingHappened(t, w)

	for _, key := range []string{"k", "K", strings.Repeat("k", 255), `a b'c%&/\~`} {
		requireReplay(t, w.Create(key, apptest.Card(visa)), w.Create(`"`+key+`"`, apptest.Card(visa)))
	}
	require.Len(t, w.Sandbox.AllCharges(), 4)
}

func TestFingerprint(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	body := apptest.MobileMoney(approves).With("amount", "40.00").With("metadata", apptest.Body{"a": "1", "b": "2"})
	first := w.Create("k1", body)
	requireReplay(t, first, w.Create("k1", ` { "metadata": {"b": "2", "a": "\u0031"},
		"method": {"phone": "096 123 4567", "type": "mobile_money"}, "currency": "zmw", "amount": "40" }`))

	for field, values := range map[string][]any{
		"amount": {"41.00"}, "currency": {"KES"}, "order_id": {"o"}, "gateway": {"pawapay"}, "description": {"d"},
		"email": {"a@example.com"}, "return_url": {"https://example.com"}, "expires_at": {models.Timestamp(time.Now().Add(time.Hour))},
		"metadata": {apptest.Body{"a": "1"}, apptest.Body{"a": "2", "b": "1"}, apptest.Body{"a": "1b2"}},
		"method": {
			apptest.Body{"type": "card"},
			apptest.Body{"type": "mobile_money", "phone": "+260961234568"},
			apptest.Body{"type": "mobile_money", "phone": "+265961234567"},
			apptest.Body{"type": "mobile_money", "phone": approves, "operator": "airtel"},
		},
	} {
		for _, value := range values {
			require.False(t, w.Create("k1", body.With(field, value)).Problem(http.StatusConflict, models.CodeKeyReused).Retryable)
		}
	}
	require.Len(t, w.Sandbox.AllCharges(), 1)
	require.Equal(t, 1, w.Sandbox.Requests(sandbox.MTN, sandbox.OpCreate))
}

func TestKeyScope(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	ours := w.Create("order-7", apptest.Card(visa))
	theirs := w.NewAccount("other").Create("order-7", apptest.Card(visa)).Payment()
	require.NotEqual(t, ours.Payment().ID, theirs.ID)
	charges := w.Sandbox.AllCharges()
	require.Len(t, charges, 2)
	require.NotEqual(t, charges[0].Reference, charges[1].Reference)
	require.NotContains(t, charges[0].Reference, "order-7")
	requireReplay(t, ours, w.NewAccount("shop").Create("order-7", apptest.Card(visa)))

	refund := w.Refund(ours.Payment().ID, "order-7", apptest.Body{"amount": "10.00"})
	require.Regexp(t, "^re_", apptest.Decode[models.RefundView](refund).ID)
	require.Empty(t, refund.Header.Get("Idempotent-Replayed"))
	requireReplay(t, ours, w.Create("order-7", apptest.Card(visa)))
}

func TestAKeyReplaysWhatWouldBeRefusedNow(t *testing.T) {
	t.Parallel()
	gone := false
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) {
		if gone {
			c.Gateways = c.Gateways[:1]
		}
	}})
	expiry := w.Clock.Now().Add(time.Hour)
	body := apptest.MobileMoney("0961234567").With("expires_at", expiry.Format(time.RFC3339Nano))
	first, open := w.Create("k", body), w.Create("no expiry", apptest.MobileMoney(approves))
	require.Equal(t, models.StatusPending, first.Payment().Status)
	w.Await(first.Payment().ID, models.StatusSucceeded)
	w.Await(open.Payment().ID, models.StatusSucceeded)

	gone = true
	w.Restart()
	w.Advance(10 * 365 * 24 * time.Hour)
	w.Create("new", body).Problem(http.StatusUnprocessableEntity, models.CodeRequestExpired)
	w.Create("new", apptest.MobileMoney(approves)).Problem(http.StatusUnprocessableEntity, models.CodeNoGateway)
	requireReplay(t, first, w.Create("k", body))
	requireReplay(t, first, w.Create("k", body.With("expires_at", expiry.In(time.FixedZone("", 7200)).Format(time.RFC3339Nano))))
	requireReplay(t, open, w.Create("no expiry", apptest.MobileMoney("096 123 4567")))
	require.Len(t, w.Sandbox.AllCharges(), 2)
}

func TestImpatientRetry(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	replicas := []*apptest.Replica{w.Replica, w.AddReplica()}
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.DelayBefore, Delay: 8 * time.Second})
	replies := together(20, func(i int) *apptest.Response {
		return replicas[i%2].Create("k1", apptest.Card(visa).With("amount", "40.00"))
	})()

	p, firsts := replies[0].Payment(), 0
	require.Equal(t, models.StatusPending, p.Status, "the reply did not wait for the gateway")
	for _, r := range replies {
		require.Equal(t, string(replies[0].Body), string(r.Body))
		if r.Header.Get("Idempotent-Replayed") == "" {
			firsts++
		}
	}
	require.Equal(t, 1, firsts)
	w.Await(p.ID, models.StatusSucceeded)
	require.Len(t, w.Sandbox.AllCharges(), 1)
	require.Equal(t, 1, w.Sandbox.Requests(sandbox.Stripe, sandbox.OpCreate))
}

func TestCallerHangsUp(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.Delay, Delay: 3 * time.Second})
	ctx, hangUp := context.WithCancel(t.Context())
	defer hangUp()
	request, status := rawCreate(ctx, t, w.URL, w.SecretKey, "k", apptest.Card(sandbox.CardNoCallback)), make(chan int, 1)
	go func() { status <- statusOf(request) }()
	apptest.Eventually(t, "the gateway call", func() bool { return len(w.Sandbox.AllCharges()) == 1 })
	hangUp()
	require.Zero(t, <-status)

	apptest.Eventually(t, "the outcome", func() bool { return len(ids(w.Get(intents+"?status=succeeded"))) == 1 })
	p := w.Read(w.Create("k", apptest.Card(sandbox.CardNoCallback)).Payment().ID)
	require.Equal(t, models.SourceReply, *p.ResolvedBy, "the first call ran to its end")
	require.Equal(t, 1, w.Sandbox.Requests(sandbox.Stripe, sandbox.OpCreate))
}

func TestTwentyRetriesOfALostReply(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	link := w.NewLink()
	// The gateway's reply to payonce is lost as well.
	for key, body := range map[string]apptest.Body{"phone": apptest.MobileMoney(lostReply), "card": apptest.Card(sandbox.CardLostReply)} {
		link.Lose(20, false)
		for range 20 {
			require.Zero(t, statusOf(rawCreate(t.Context(), t, link.URL, w.SecretKey, key, body)))
		}
		last := w.Create(key, body)
		require.Equal(t, "true", last.Header.Get("Idempotent-Replayed"))
		w.Await(last.Payment().ID, models.StatusSucceeded)
		require.Equal(t, sandbox.Succeeded, w.Sandbox.Charges(last.Payment().ID)[0].Status)
	}
	require.Equal(t, 40, link.Lost())
	require.Len(t, w.Sandbox.AllCharges(), 2)
}
