package api_test

import (
	"bufio"
	"fmt"
	"io"
	"net"
	"net/http"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
)

const cardJSON = `{"amount":"50.00","currency":"USD","method":{"type":"card","token":"pm_card_visa"}}`

func padded(text string, size int) string { return text + strings.Repeat(" ", size-len(text)) }

func TestBodiesThatAreNoRequest(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	for _, body := range []string{"", "{", `{"card": ` + cardNumber + `x}`, cardJSON + "{}", "amount=50.00", strings.Repeat("[", 60000)} {
		r := w.Create("k", body)
		r.Problem(http.StatusBadRequest, models.CodeMalformed)
		require.NotContains(t, string(r.Body), "4242")
	}
	for _, body := range []string{"null", "[]", `"` + cardNumber + `"`} {
		requireInvalid(t, w.Create("k", body), "body")
	}
	for _, mediaType := range []string{"text/plain", "application/x-www-form-urlencoded", "application/xml"} {
		w.Post(intents, cardJSON, "Idempotency-Key", "k", "Content-Type", mediaType).
			Problem(http.StatusUnsupportedMediaType, models.CodeUnsupportedMediaType)
	}
	// Each could be read in two ways: Latin-1, two amounts, and a value hidden from validation.
	for _, members := range []string{"\"order_id\":\"caf\xe9\"", `"amount":"5.00"`, `"order_id":"` + strings.Repeat("o", 9000) + `","order_id":null`} {
		w.Create("k", "{"+members+","+cardJSON[1:]).Problem(http.StatusBadRequest, models.CodeMalformed)
	}
	w.Create("k", padded(cardJSON, 64<<10+1)).Problem(http.StatusRequestEntityTooLarge, models.CodeTooLarge)
	w.Post("/webhooks/stripe", padded("{}", 1<<20+1)).Problem(http.StatusRequestEntityTooLarge, models.CodeTooLarge)
	w.Post("/webhooks/stripe", padded("{}", 1<<20)).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	requireNothingHappened(t, w)

	first := w.Create("k", padded(cardJSON, 64<<10))
	first.Payment()
	for _, mediaType := range []string{"application/json; charset=utf-8", "application/json ;charset=UTF-8", "Application/JSON", ""} {
		requireReplay(t, first, w.Post(intents, cardJSON, "Idempotency-Key", "k", "Content-Type", mediaType, "Accept", "text/html"))
	}
}

func TestEveryErrorIsAProblem(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	for _, path := range []string{
		"/nothing", "/v1/nothing", intents + "/" + unknownIntentID, intents + "/1042", intents + "/%00", intents + "/" + unknownIntentID + "/history",
		"/v1/refunds/" + unknownIntentID, "/v1/refunds/re_" + unknownIntentID[4:],
	} {
		problem := w.Get(path, "Accept", "application/xml").Problem(http.StatusNotFound, models.CodeNotFound)
		require.Equal(t, http.StatusNotFound, problem.Status)
		require.Equal(t, "Not Found", problem.Title)
	}
	w.Post("/webhooks/nowhere", "{}").Problem(http.StatusNotFound, models.CodeNotFound)
	w.Do(http.MethodDelete, intents, nil).Problem(http.StatusMethodNotAllowed, models.CodeMethodNotAllowed)
	for _, header := range []string{"", "Bearer", "Bearer po_sk_wrong", "Bearer st_", "Basic " + w.SecretKey, w.SecretKey} {
		r := w.Get(intents, "Authorization", header)
		r.Problem(http.StatusUnauthorized, models.CodeUnauthorized)
		require.Equal(t, "Bearer", r.Header.Get("WWW-Authenticate"))
	}
	require.Equal(t, http.StatusOK, w.Get(intents, "Authorization", "bearer  "+w.SecretKey).Status)
	require.NotContains(t, w.Logs(), `"level":"ERROR"`)
}

func TestABodyThatNeverEndsTimesOut(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	conn, err := (&net.Dialer{}).DialContext(t.Context(), "tcp", strings.TrimPrefix(w.URL, "http://"))
	require.NoError(t, err)
	defer conn.Close()
	_, err = fmt.Fprintf(conn, "POST %s HTTP/1.1\r\nHost: payonce\r\nAuthorization: Bearer %s\r\nIdempotency-Key: k\r\nContent-Length: 999\r\n\r\n%s",
		intents, w.SecretKey, cardJSON)
	require.NoError(t, err)
	response, err := http.ReadResponse(bufio.NewReader(conn), nil)
	require.NoError(t, err)
	defer response.Body.Close()
	body, _ := io.ReadAll(response.Body)
	require.Equal(t, http.StatusRequestTimeout, response.StatusCode)
	require.Contains(t, string(body), `"code":"request_timeout","retryable":true`)
	require.NotEmpty(t, response.Header.Get("Retry-After"))
	requireNothingHappened(t, w)
}

func TestTheAPIDescribesItselfWithNoOutsideHost(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	anyone := w.As("")
	r := anyone.Get("/openapi.json")
	spec := apptest.Decode[struct {
		OpenAPI    string
		Info       struct{ Description string }
		Paths      map[string]map[string]struct{ Security []any }
		Components struct{ Schemas map[string]any }
	}](r)
	require.Regexp(t, `^3\.1\.`, spec.OpenAPI)
	require.Contains(t, spec.Info.Description, "never expires")
	require.Contains(t, spec.Info.Description, "same key")
	for _, route := range w.Server.Routes() {
		if strings.HasPrefix(route.Path, "/v1/") {
			path := regexp.MustCompile(`:(\w+)`).ReplaceAllString(route.Path, "{$1}")
			require.NotEmpty(t, spec.Paths[path][strings.ToLower(route.Method)].Security, "%s %s", route.Method, path)
		}
	}
	for _, reference := range regexp.MustCompile(`"#/components/schemas/([^"]+)"`).FindAllSubmatch(r.Body, -1) {
		require.Contains(t, spec.Components.Schemas, string(reference[1]))
	}

	page := anyone.Get("/docs")
	require.Equal(t, http.StatusOK, page.Status)
	require.Regexp(t, `validatorUrl"?: *null`, string(page.Body))
	assets := regexp.MustCompile(`(?:src|href)="([^"]*)"`).FindAllSubmatch(page.Body, -1)
	require.NotEmpty(t, assets)
	for _, asset := range assets {
		require.Regexp(t, "^/docs/", string(asset[1]))
		require.Equal(t, http.StatusOK, anyone.Get(string(asset[1])).Status)
	}
}
