package api_test

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
)

const hookPath = "/hooks/private-path?token=private-query"

type event struct {
	ID, Type string
	Data     struct {
		ID, Status string
		Version    int
	}
}

// delivery is one request as a merchant's server saw it.
type delivery struct {
	event
	header http.Header
	body   []byte
	at     time.Time
}

func (d delivery) signedWith(t *testing.T, secret string) bool {
	verifier, err := standardwebhooks.NewWebhook(secret)
	require.NoError(t, err)
	return verifier.Verify(d.body, d.header) == nil
}

// merchant is a server that takes webhooks.
type merchant struct {
	id, secret, url string
	status          atomic.Int64 // of its replies

	t    *testing.T
	mu   sync.Mutex
	seen []delivery
}

// newMerchant starts a server, whose handler, if given, answers in place of its status.
func newMerchant(t *testing.T, handler http.HandlerFunc) *merchant {
	m := &merchant{t: t}
	m.status.Store(http.StatusNoContent)
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		d, status := delivery{header: r.Header, at: time.Now()}, m.status.Load()
		d.body, _ = io.ReadAll(r.Body)
		assert.NoError(t, json.Unmarshal(d.body, &d.event))
		m.mu.Lock()
		m.seen = append(m.seen, d)
		m.mu.Unlock()
		if handler != nil {
			handler(w, r)
		} else {
			w.WriteHeader(int(status))
		}
	}))
	t.Cleanup(func() {
		_ = server.Config.Close() // frees handlers that hang
		server.Close()
	})
	m.url = server.URL + hookPath
	return m
}

// listenTo registers the merchant for an account's events.
func (m *merchant) listenTo(w *apptest.World, account string) *merchant {
	stdout, stderr, code := w.Command("endpoints", "add", "--account", account, "--url", m.url)
	require.Zero(m.t, code, stderr)
	require.Regexp(m.t, `^whsec_[A-Za-z0-9+/]{43}=\n$`, stdout)
	m.id, m.secret = regexp.MustCompile(`ep_\w+`).FindString(stderr), strings.TrimSpace(stdout)
	return m
}

func (m *merchant) deliveries() []delivery {
	m.mu.Lock()
	defer m.mu.Unlock()
	return slices.Clone(m.seen)
}

func (m *merchant) await(count int) []delivery {
	m.t.Helper()
	apptest.Eventually(m.t, "deliveries", func() bool { return len(m.deliveries()) >= count })
	return m.deliveries()
}

func countEvents(w *apptest.World) int { return w.Count(`SELECT count(*) FROM history`) }

// awaitAttempts waits until each of count deliveries has that many attempts on record.
func awaitAttempts(t *testing.T, w *apptest.World, m *merchant, count, attempts int) {
	t.Helper()
	apptest.Eventually(t, "recorded attempts", func() bool {
		return w.Count(`SELECT count(*) FROM deliveries WHERE endpoint_id = $1 AND attempts = $2`, m.id, attempts) == count
	})
}
