// Package api_test calls the payment API over HTTP, as merchants and their apps do.
package api_test

import (
	"net"
	"strconv"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// The sandbox's test values.
const (
	approves        = "+260961234567"
	declines        = "+260961234901"
	slowReply       = "+260961234903"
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

func freeAddress(t *testing.T) string {
	listener, err := (&net.ListenConfig{}).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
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
