package api_test

import (
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/models"
)

func checkoutBody(order, amount string) apptest.Body {
	return apptest.Body{"order_id": order, "amount": amount, "currency": "usd"}
}

// checkout calls as a phone that may pay an order in USD.
func checkout(merchant *apptest.Caller, order, amount string) *apptest.Caller {
	return merchant.As(apptest.Decode[handlers.Checkout](merchant.Post("/v1/checkouts", checkoutBody(order, amount))).Token)
}

func TestACheckoutTokenIsForOneOrderAtOnePrice(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	elsewhere := w.Create("elsewhere", card("", "another")).Payment()
	oldPrice := w.Create("old price", card(declinedCard, "o").With("amount", "60.00")).Payment()
	phone := checkout(w.Caller, "o", "50")

	for _, r := range []*apptest.Response{
		phone.Create("k", card(visa, "another")),
		phone.Create("k", apptest.Card(visa)),
		phone.Create("k", card(visa, "o").With("amount", "0.50")),
		phone.Create("k", card(visa, "o").With("currency", "ZAR")),
		phone.Create("elsewhere", card("", "another")),
		phone.Get(intents + "/" + elsewhere.ID),
		phone.Get(intents + "/" + oldPrice.ID),
		phone.Get(intents + "?order_id=another"),
		phone.Cancel(elsewhere.ID, nil),
		phone.Post("/v1/checkouts", checkoutBody("o", "0.50")),
	} {
		r.Problem(http.StatusForbidden, models.CodeForbidden)
	}
	require.NotContains(t, string(phone.Create("elsewhere", card("", "o")).Body), elsewhere.ID)
	require.Empty(t, ids(phone.Get(intents+"?idempotency_key=elsewhere")))
	require.Len(t, w.Sandbox.AllCharges(), 2)

	sheet := phone.Create("sheet", card("", "o")).Payment()
	require.Equal(t, sheet, phone.Read(sheet.ID))
	require.Equal(t, []string{sheet.ID}, ids(phone.Get(intents)))
	phone.Cancel(sheet.ID, apptest.Body{"abandon": true}).Problem(http.StatusForbidden, models.CodeForbidden)
	require.Equal(t, models.StatusCanceled, phone.Cancel(sheet.ID, nil).Payment().Status)
	paid := phone.Create("k", card(visa, "o")).Payment()
	phone.Refund(paid.ID, "r", apptest.Body{"all": true}).Problem(http.StatusForbidden, models.CodeForbidden)
}

func TestACheckoutTokenEndsAndItsKeyDoesNot(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	r := w.Post("/v1/checkouts", checkoutBody("both ways", "150").With("currency", "ZMW"))
	require.Equal(t, http.StatusCreated, r.Status)
	require.ElementsMatch(t, []models.MethodType{"card", "mobile_money"}, apptest.Decode[handlers.Checkout](r).Methods)
	for field, value := range map[string]any{"order_id": "", "amount": 50, "currency": "dollars"} {
		requireInvalid(t, w.Post("/v1/checkouts", checkoutBody("o", "50").With(field, value)), field)
	}

	cheap, bystander := checkout(w.Caller, "o", "40"), checkout(w.NewAccount("other"), "o", "40")
	phone, secondTab := checkout(w.Caller, "o", "50"), checkout(w.Caller, "o", "50.00")
	cheap.Create("k", card(visa, "o").With("amount", "40")).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	require.Empty(t, ids(bystander.Get(intents)))
	first := phone.Create("k", card(visa, "o"))

	w.Advance(14 * time.Minute)
	requireReplay(t, first, secondTab.Create("k", card(visa, "o")))
	w.Advance(time.Minute)
	phone.Create("k", card(visa, "o")).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	requireReplay(t, first, checkout(w.Caller, "o", "50").Create("k", card(visa, "o")))
	requireReplay(t, first, w.Create("k", card(visa, "o")))
}

func TestBrowsersMayCallTheAPI(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	const origin = "https://shop.example.com"
	preflight := w.As("").Do(http.MethodOptions, intents, nil, "Origin", origin, "Access-Control-Request-Method", "POST")
	require.Equal(t, http.StatusNoContent, preflight.Status)
	require.Subset(t, strings.Split(preflight.Header.Get("Access-Control-Allow-Headers"), ","),
		[]string{"Authorization", "Content-Type", "Idempotency-Key", "If-Match", "If-None-Match"})

	for _, r := range []*apptest.Response{
		checkout(w.Caller, "o", "50").Post(intents, card(visa, "o"), "Origin", origin, "Idempotency-Key", "k"),
		w.As("ct_expired").Get(intents, "Origin", origin),
		w.Get("/v1/nothing", "Origin", origin),
	} {
		require.Equal(t, "*", r.Header.Get("Access-Control-Allow-Origin"))
		require.Empty(t, r.Header.Get("Access-Control-Allow-Credentials"))
		require.Subset(t, strings.Split(r.Header.Get("Access-Control-Expose-Headers"), ","),
			[]string{"ETag", "Location", "Retry-After", "Idempotent-Replayed", "Date"})
	}
	require.Empty(t, w.Get("/console", "Origin", origin).Header.Get("Access-Control-Allow-Origin"))
}

func TestARevokedKeyStopsOnEveryReplica(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	key := strings.TrimSuffix(run(t, w, "keys", "create", "--account", "shop"), "\n")
	callers := []*apptest.Caller{w.As(key), w.AddReplica().As(key)}
	callers = append(callers, checkout(callers[0], "o", "50"))
	for _, c := range callers {
		require.Equal(t, http.StatusOK, c.Get(intents).Status)
	}
	id, secret := key[:strings.LastIndex(key, "_")], key[strings.LastIndex(key, "_"):]
	listed := run(t, w, "keys", "list")
	require.Contains(t, listed, id)
	require.NotContains(t, listed, secret)
	require.Zero(t, w.Count(`SELECT count(*) FROM api_keys k WHERE strpos(k::text, $1) > 0`, secret))

	run(t, w, "keys", "revoke", id)
	limit := time.Now().Add(5 * time.Second)
	for _, c := range callers {
		apptest.Eventually(t, "a refusal", func() bool {
			late, status := time.Now().After(limit), c.Get(intents).Status
			require.False(t, late && status == http.StatusOK, "the key outlived its 5 s")
			return status == http.StatusUnauthorized
		})
	}
	require.Equal(t, http.StatusOK, w.Get(intents).Status, "the account's other key lives on")
}
