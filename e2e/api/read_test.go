package api_test

import (
	"fmt"
	"net/http"
	"net/url"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/models"
)

// pages follows a list's cursors to its end. The path ends in a query.
func pages[T any](c *apptest.Caller, path string) (all []T) {
	for cursor := ""; ; {
		page := apptest.Decode[handlers.Page[T]](c.Get(path + "&cursor=" + cursor))
		if all = append(all, page.Data...); page.NextCursor == nil {
			return all
		}
		cursor = *page.NextCursor
	}
}

func TestListFilters(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) { c.Timezone = time.FixedZone("Nairobi", 3*3600) }})
	const awkward = `a+b &;c%'"`
	w.Clock.Set(time.Date(2031, 3, 31, 20, 30, 0, 0, time.UTC))
	march := w.Create(awkward, card(declinedCard, awkward)).Payment()
	w.Advance(time.Hour) // past midnight in Nairobi
	paid := w.Create("paid", card(visa, awkward)).Payment()
	w.Advance(time.Second)
	open := w.Create("open", apptest.MobileMoney(waits)).Payment()
	w.Advance(time.Second)
	theirs := w.NewAccount("other").Create("paid", card(visa, awkward)).Payment()

	for query, want := range map[string][]string{
		"": {open.ID, paid.ID, march.ID},
		"idempotency_key=" + url.QueryEscape(awkward): {march.ID},
		"idempotency_key=%22paid%22":                  {paid.ID},
		"idempotency_key=unused":                      {},
		"idempotency_key=paid&status=failed":          {},
		"order_id=" + url.QueryEscape(awkward):        {paid.ID, march.ID},
		"status=failed":                               {march.ID},
		"gateway=mtn-zm":                              {open.ID},
		"gateway=nowhere":                             {},
		"gateway=stripe&status=succeeded":             {paid.ID},
		"created_to=2031-03-31":                       {march.ID},
		"created_from=2031-04-01":                     {open.ID, paid.ID},
		"created_from=" + paid.CreatedAt + "&created_to=" + paid.CreatedAt: {paid.ID},
		"created_from=2031-04-02&created_to=2031-03-01":                    {},
	} {
		require.Equal(t, want, ids(w.Get(intents+"?"+query)), query)
	}
	require.Equal(t, []string{theirs.ID, paid.ID}, ids(w.Finance().Get(intents+"?idempotency_key=paid")))
	require.JSONEq(t, `{"data": [], "next_cursor": null}`, string(w.Get(intents+"?status=expired").Body))

	feedCursor := *apptest.Decode[handlers.Page[event]](w.Get("/v1/events")).NextCursor
	listCursor := *apptest.Decode[handlers.Page[apptest.Payment]](w.Get(intents + "?limit=1")).NextCursor
	requireInvalid(t, w.Get("/v1/events?cursor="+listCursor), "cursor")
	// A filter that was dropped would show somebody else's payment as this order's.
	for query, field := range map[string]string{
		"status=paid": "status", "limit=0": "limit", "limit=1001": "limit", "limit=ten": "limit", "cursor=nonsense": "cursor",
		"cursor=" + feedCursor: "cursor", "created_from=yesterday": "created_from", "created_to=2031-02-30": "created_to",
		"order_id=%00": "order_id", "order_id=%ff": "order_id", "idempotency_key=%00": "idempotency_key", "order=1042": "order",
		"order_id=": "order_id", "idempotency_key=": "idempotency_key", "status=failed&status=succeeded": "status",
	} {
		requireInvalid(t, w.Get(intents+"?"+query), field)
	}
	for _, query := range []string{"order_id=50%", "order_id=a;b"} {
		w.Get(intents+"?"+query).Problem(http.StatusBadRequest, models.CodeMalformed)
	}
}

func TestCursorsSkipAndRepeatNothing(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	together(25, func(i int) *apptest.Response {
		return w.Create(fmt.Sprint(i), apptest.Card([]string{visa, declinedCard}[i%2]))
	})()
	whole := apptest.List[models.PaymentIntent](w.Get(intents))
	require.Len(t, whole, 25)
	for _, limit := range []int{1, 5, 7, 25} {
		require.Equal(t, whole, pages[models.PaymentIntent](w.Caller, fmt.Sprint(intents, "?limit=", limit)))
	}
	first := apptest.Decode[handlers.Page[models.PaymentIntent]](w.Get(intents + "?limit=10"))
	w.Create("newer", apptest.Card(visa)).Payment()
	require.Equal(t, whole[10:], apptest.List[models.PaymentIntent](w.Get(intents+"?cursor="+*first.NextCursor)))

	p := w.Create("refunded", apptest.Card(visa)).Payment()
	for i := range 3 {
		require.Equal(t, http.StatusCreated, w.Refund(p.ID, fmt.Sprint(i), apptest.Body{"amount": fmt.Sprint(i + 1)}).Status)
	}
	refunds := pages[models.RefundView](w.Caller, intents+"/"+p.ID+"/refunds?limit=2")
	require.Len(t, refunds, 3)
	require.Equal(t, "3.00", apptest.Decode[models.RefundView](w.Get("/v1/refunds/"+refunds[2].ID)).Amount)
	history := apptest.List[models.HistoryEntry](w.Get(intents + "/" + p.ID + "/history"))
	require.Equal(t, history, pages[models.HistoryEntry](w.Caller, intents+"/"+p.ID+"/history?limit=2"))
	require.Equal(t, models.SourceRequest, history[0].Source)
	require.Equal(t, "payment_intent.succeeded", history[1].Type)
	require.NotEmpty(t, history[1].Evidence)
}

func TestSecretsAreOnlyInSingleReads(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	p := w.Create("k", apptest.Card("")).Payment()
	one := intents + "/" + p.ID
	require.Equal(t, p, w.Read(p.ID))
	require.Equal(t, p, w.As(p.StatusToken).Read(p.ID))
	apptest.Eventually(t, "the feed", func() bool { return len(apptest.List[event](w.Get("/v1/events"))) == p.Version })
	for _, r := range []*apptest.Response{w.Get(intents), w.Get(one + "/history"), w.Get("/v1/events"), w.Finance().Get(one), w.Finance().Get(intents)} {
		require.Equal(t, http.StatusOK, r.Status)
		for _, secret := range []string{p.StatusToken, p.NextAction.ClientSecret, "status_token", "next_action"} {
			require.NotContains(t, string(r.Body), secret)
		}
	}
	another := w.Create("another", apptest.Card(visa)).Payment()
	w.As(p.StatusToken).Get(intents+"/"+another.ID).Problem(http.StatusNotFound, models.CodeNotFound)
	w.As(p.StatusToken[:len(p.StatusToken)-1]).Get(one).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
}

func TestETag(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	created := w.Create("k", apptest.MobileMoney(waits))
	path, tag := created.Header.Get("Location"), created.Header.Get("ETag")
	for _, header := range []string{tag, "W/" + tag, `"0", ` + tag} {
		r := w.Get(path, "If-None-Match", header)
		require.Equal(t, http.StatusNotModified, r.Status)
		require.Empty(t, r.Body)
		require.Equal(t, tag, r.Header.Get("ETag"))
		require.NotEmpty(t, r.Header.Get("Retry-After"))
	}
	began := time.Now()
	require.Equal(t, http.StatusNotModified, w.Get(path+"?wait=1", "If-None-Match", tag).Status)
	require.Equal(t, models.StatusPending, w.Get(path+"?wait=1").Payment().Status)
	require.GreaterOrEqual(t, time.Since(began), 2*time.Second)
	for _, wait := range []string{"31", "-1", "soon"} {
		requireInvalid(t, w.Get(path+"?wait="+wait), "wait")
	}

	require.NoError(t, w.Sandbox.Decline(created.Payment().ID))
	require.Equal(t, models.StatusFailed, w.Get(path+"?wait=30", "If-None-Match", tag).Payment().Status)
	began = time.Now()
	ended := w.Get(path + "?wait=30")
	require.Less(t, time.Since(began), 20*time.Second, "an ended payment is not waited for")
	require.NotEqual(t, tag, ended.Header.Get("ETag"))
	require.Empty(t, ended.Header.Get("Retry-After"))
}

func TestWaitersHoldNoConnectionAndAreWokenByAnotherReplica(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{
		DatabaseURL: withPoolOf(t, 4),
		// With no check due, only the change itself can end a wait.
		Configure: func(c *config.Config) { gateway(c, "stripe").FirstCheck = time.Hour },
	})
	other := w.AddReplica()
	p := w.Create("k", apptest.Card("")).Payment()
	path, began := intents+"/"+p.ID+"?wait=30", time.Now()
	replies := together(100, func(int) *apptest.Response { return other.As(p.StatusToken).Get(path) })

	require.Equal(t, models.StatusRequiresAction, other.Get(intents+"/"+p.ID+"?wait=1").Payment().Status)
	require.Equal(t, models.StatusSucceeded, other.Create("meanwhile", apptest.Card(visa)).Payment().Status)
	w.Cancel(p.ID, nil).Payment()
	require.False(t, slices.ContainsFunc(replies(), func(r *apptest.Response) bool { return r.Payment().Status != models.StatusCanceled }))
	require.Less(t, time.Since(began), 25*time.Second)
}
