package api_test

import (
	"errors"
	"io"
	"maps"
	"net/http"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/labstack/echo/v4"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// answers are the statuses that a route gives each kind of caller, in the order of callerKinds.
type answers [6]int

var callerKinds = [...]string{"no token", "another account", "status token", "checkout token", "secret key", "finance key"}

func everyone(status int) answers    { return answers{status, status, status, status, status, status} }
func financeOnly(status int) answers { return answers{401, 403, 403, 403, 403, status} }

// signInFirst is the console's answer: no key or token stands in for a session.
var signInFirst = everyone(http.StatusSeeOther)

const plainStatement = "date,type,id,reference,amount,fee,currency,status,description\n2026-03-14 08:00:00,fee,F0001,,5.00,,ZMW,success,\n"

// access has every route, in the order in which they are called. Ids name objects of the account "shop".
var access = []struct {
	route, query, body string
	want               answers
}{
	{route: "GET /healthz", want: everyone(200)},
	{route: "GET /readyz", want: everyone(200)},
	{route: "GET /docs", want: everyone(200)},
	{route: "GET /docs/*", want: everyone(200)},
	{route: "GET /openapi.json", want: everyone(200)},
	{route: "GET /openapi.yaml", want: everyone(200)},
	{route: "GET /openapi-3.0.json", want: everyone(200)},
	{route: "GET /openapi-3.0.yaml", want: everyone(200)},
	{route: "POST /webhooks/*", body: "{}", want: everyone(401)},
	{route: "PUT /webhooks/*", body: "{}", want: everyone(401)},

	{route: "POST /v1/payment_intents", body: `{"order_id":"o",` + cardJSON[1:], want: answers{401, 201, 403, 201, 201, 403}},
	{route: "GET /v1/payment_intents", want: answers{401, 200, 403, 200, 200, 200}},
	{route: "GET /v1/payment_intents/:id", want: answers{401, 404, 200, 200, 200, 200}},
	{route: "GET /v1/payment_intents/:id/history", want: answers{401, 404, 403, 403, 200, 200}},
	{route: "POST /v1/payment_intents/:id/cancel", want: answers{401, 404, 403, 409, 409, 403}}, // it is paid
	{route: "POST /v1/payment_intents/:id/refunds", body: `{"amount":"1"}`, want: answers{401, 404, 403, 403, 201, 403}},
	{route: "GET /v1/payment_intents/:id/refunds", want: answers{401, 404, 403, 403, 200, 200}},
	{route: "GET /v1/refunds/:id", want: answers{401, 404, 403, 403, 200, 200}},
	{route: "POST /v1/checkouts", body: `{"order_id":"p","amount":"1","currency":"USD"}`, want: answers{401, 201, 403, 403, 201, 403}},
	{route: "GET /v1/events", want: answers{401, 200, 403, 403, 200, 200}},

	{route: "GET /v1/reports/reconciliation", query: "from=2026-03-01&to=2026-03-31", want: financeOnly(200)},
	{route: "GET /v1/reports/transactions", query: "from=2026-03-01&to=2026-03-31", want: financeOnly(200)},
	{route: "GET /v1/reports/journal", query: "from=2026-03-01&to=2026-03-31", want: financeOnly(200)},
	{route: "POST /v1/statements", query: "gateway=mtn-zm", body: plainStatement, want: financeOnly(201)},
	{route: "GET /v1/statements", want: financeOnly(200)},
	{route: "GET /v1/statements/:id", want: financeOnly(200)},
	{route: "GET /v1/statements/:id/unmatched", want: financeOnly(200)},
	{route: "POST /v1/statements/:id/void", want: financeOnly(200)},
	{route: "GET /v1/discrepancies", want: financeOnly(200)},
	{route: "GET /v1/discrepancies/:id", want: financeOnly(200)},
	{route: "POST /v1/discrepancies/:id/resolve", body: `{"note":"Seen."}`, want: financeOnly(200)},
	{route: "POST /v1/signoffs", body: `{"from":"2026-02-01","to":"2026-02-28"}`, want: financeOnly(201)},
	{route: "GET /v1/signoffs", want: financeOnly(200)},
	{route: "GET /v1/signoffs/:id", want: financeOnly(200)},

	{route: "GET /console/assets/:file", want: everyone(200)},
	{route: "GET /console/sign-in", want: everyone(200)},
	{route: "POST /console/sign-in", want: everyone(403)},
	{route: "POST /console/sign-out", want: signInFirst},
	{route: "GET /console", want: signInFirst},
	{route: "GET /console/", want: signInFirst},
	{route: "GET /console/report", want: signInFirst},
	{route: "GET /console/report/transactions", want: signInFirst},
	{route: "GET /console/report/download", want: signInFirst},
	{route: "POST /console/report/sign-off", want: signInFirst},
	{route: "GET /console/discrepancies", want: signInFirst},
	{route: "GET /console/discrepancies/:id", want: signInFirst},
	{route: "POST /console/discrepancies/:id/resolve", want: signInFirst},
	{route: "GET /console/statements", want: signInFirst},
	{route: "GET /console/statements/sample.csv", want: signInFirst},
	{route: "GET /console/statements/:id", want: signInFirst},
	{route: "POST /console/statements/preview", want: signInFirst},
	{route: "POST /console/statements/import", want: signInFirst},
	{route: "POST /console/statements/:id/void", want: signInFirst},
	{route: "GET /console/payments", want: signInFirst},
	{route: "GET /console/payments/:id", want: signInFirst},
	{route: "POST /console/payments/:id/check", want: signInFirst},
}

func TestEveryRouteWithEveryCaller(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	served, listed := map[string]bool{}, []string{}
	for _, route := range w.Server.Routes() {
		if route.Method != echo.RouteNotFound {
			served[route.Method+" "+route.Path] = true
		}
	}
	for _, row := range access {
		listed = append(listed, row.route)
	}
	require.ElementsMatch(t, slices.Collect(maps.Keys(served)), listed, "each route needs a row in access")

	p := w.Create("k", card(visa, "o")).Payment()
	refund := apptest.Decode[models.RefundView](w.Refund(p.ID, "first", apptest.Body{"amount": "1"}))
	w.Create("mismatch", apptest.Card(sandbox.CardWrongAmount)).Payment()
	tokens := [...]string{"", w.NewAccount("other").Token, p.StatusToken, checkout(w.Caller, "o", "50").Token, w.SecretKey, w.FinanceKey}
	names := strings.NewReplacer("/docs/*", "/docs/swagger-ui.css", "/webhooks/*", "/webhooks/stripe", ":file", "layout.css",
		"payment_intents/:id", "payment_intents/"+p.ID, "payments/:id", "payments/"+p.ID, "refunds/:id", "refunds/"+refund.ID)
	client := &http.Client{Timeout: time.Minute, CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

	for _, row := range access {
		method, path, _ := strings.Cut(names.Replace(row.route), " ")
		if before, _, found := strings.Cut(path, "/:id"); found {
			list := apptest.List[struct{ ID string }](w.Finance().Get("/v1" + before[strings.LastIndex(before, "/"):] + "?limit=1"))
			require.NotEmpty(t, list, path)
			path = strings.Replace(path, ":id", list[0].ID, 1)
		}
		for kind, token := range tokens {
			request, err := http.NewRequestWithContext(t.Context(), method, w.URL+path+"?"+row.query, strings.NewReader(row.body))
			require.NoError(t, err)
			request.Header = http.Header{"Authorization": {"Bearer " + token}, "Cookie": {"payonce_session=" + token}, "Idempotency-Key": {"k"}}
			response, err := client.Do(request)
			require.NoError(t, err)
			body, err := io.ReadAll(response.Body)
			require.NoError(t, errors.Join(err, response.Body.Close()))

			assert.Equal(t, row.want[kind], response.StatusCode, "%s, %s: %.200s", row.route, callerKinds[kind], body)
			if row.want == signInFirst {
				assert.Regexp(t, "^/console/sign-in", response.Header.Get("Location"), row.route)
			}
			if stranger := kind < 2; stranger && !strings.HasPrefix(path, "/console") {
				assert.NotContains(t, string(body), p.ID, "%s, %s", row.route, callerKinds[kind])
			}
		}
	}
}
