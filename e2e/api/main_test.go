// Package api_test calls the payment API over HTTP, as merchants and their apps do.
package api_test

import (
	"net"
	"net/http"
	"net/url"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// The sandbox's test values.
const (
	approves        = "+260961234567"
	lostReply       = "+260961234904"
	noCallback      = "+260961234905"
	waits           = "+260961234908"
	visa            = "pm_card_visa"
	declinedCard    = "pm_card_visa_chargeDeclined"
	intents         = "/v1/payment_intents"
	unknownIntentID = "pay_3f6c1d528b7e4a199c045e2d7a61b0f8"
)

// run runs a command that must succeed, and returns what it printed.
func run(t *testing.T, w *apptest.World, args ...string) string {
	t.Helper()
	stdout, stderr, code := w.Command(args...)
	require.Zero(t, code, stderr)
	return stdout
}

func listen(t *testing.T) net.Listener {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	return listener
}

func freeAddress(t *testing.T) string {
	listener := listen(t)
	defer listener.Close()
	return listener.Addr().String()
}

// scraper reads the metrics of a World's newest replica.
type scraper struct {
	t       *testing.T
	address string
}

func (s *scraper) configure(c *config.Config) {
	s.address = freeAddress(s.t)
	c.MetricsListen = s.address
}

func (s *scraper) text() string {
	return string(apptest.NewCaller(s.t, "http://"+s.address).Get("/metrics").Body)
}

// value reads one series, named with its labels.
func (s *scraper) value(series string) float64 {
	s.t.Helper()
	_, rest, found := strings.Cut(s.text(), "\n"+series+" ")
	require.True(s.t, found, "no series %s", series)
	line, _, _ := strings.Cut(rest, "\n")
	value, err := strconv.ParseFloat(line, 64)
	require.NoError(s.t, err)
	return value
}

// card is a request for an order, paid with a token or, given "", through the gateway's sheet.
func card(token, order string) apptest.Body { return apptest.Card(token).With("order_id", order) }

func ids(r *apptest.Response) []string {
	found := []string{}
	for _, p := range apptest.List[apptest.Payment](r) {
		found = append(found, p.ID)
	}
	return found
}

// together makes count calls at once, and returns a function that waits for their replies.
func together(count int, call func(i int) *apptest.Response) (replies func() []*apptest.Response) {
	var calls sync.WaitGroup
	got := make([]*apptest.Response, count)
	for i := range got {
		calls.Go(func() { got[i] = call(i) })
	}
	return func() []*apptest.Response {
		calls.Wait()
		return got
	}
}

func requireReplay(t *testing.T, first, again *apptest.Response) {
	t.Helper()
	require.Equal(t, http.StatusCreated, again.Status, "%s", again.Body)
	require.Equal(t, string(first.Body), string(again.Body))
	require.Equal(t, "true", again.Header.Get("Idempotent-Replayed"))
	require.Equal(t, first.Header.Get("Location"), again.Header.Get("Location"))
	require.Equal(t, first.Header.Get("ETag"), again.Header.Get("ETag"))
}

// requireInvalid wants a 422 that names the field.
func requireInvalid(t *testing.T, r *apptest.Response, field string) {
	t.Helper()
	require.Equal(t, http.StatusUnprocessableEntity, r.Status, "%s: %s", field, r.Body)
	problem := r.Problem(http.StatusUnprocessableEntity, models.CodeInvalid)
	require.False(t, problem.Retryable)
	require.True(t, slices.ContainsFunc(problem.Errors, func(e models.FieldError) bool { return e.Field == field }), "%s: %s", field, r.Body)
}

func requireRetryable(t *testing.T, r *apptest.Response, status int, code models.Code) {
	t.Helper()
	require.True(t, r.Problem(status, code).Retryable)
	require.Regexp(t, `^[1-9]\d*$`, r.Header.Get("Retry-After"))
}

func requireNothingHappened(t *testing.T, w *apptest.World) {
	t.Helper()
	require.Zero(t, w.Count(`SELECT count(*) FROM payments`))
	for driver := range sandbox.Names {
		require.Zero(t, w.Sandbox.Requests(driver, sandbox.OpCreate), driver)
	}
}

func exec(t *testing.T, w *apptest.World, statement string, args ...any) {
	t.Helper()
	_, err := w.DB().Exec(t.Context(), statement, args...)
	require.NoError(t, err)
}

// gateway finds one gateway's settings, to change them.
func gateway(c *config.Config, name string) *config.Gateway {
	return &c.Gateways[slices.IndexFunc(c.Gateways, func(g config.Gateway) bool { return g.Name == name })]
}

func withPoolOf(t *testing.T, size int) string {
	address, err := url.Parse(dbtest.New(t))
	require.NoError(t, err)
	query := address.Query()
	query.Set("pool_max_conns", strconv.Itoa(size))
	address.RawQuery = query.Encode()
	return address.String()
}
