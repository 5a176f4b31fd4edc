// Package apptest runs the whole product inside a test: real PostgreSQL, the
// sandbox and any number of replicas, all over HTTP on loopback.
package apptest

import (
	"bytes"
	"cmp"
	"context"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/cli"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
)

// Options change a World. The zero value has every sandbox gateway, with the
// rate limits lifted, and a payer who answers in 20 ms.
type Options struct {
	Sandbox     sandbox.Options
	DatabaseURL string               // instead of a fresh database
	Configure   func(*config.Config) // called for each replica
}

// World is one deployment. Its embedded Replica is the first, which gateways call back.
type World struct {
	*Replica
	Sandbox     *sandbox.Sandbox
	SandboxURL  string
	Clock       *clock.Clock // of every replica and of the sandbox's records
	DatabaseURL string
	SecretKey   string // of the account "shop"
	FinanceKey  string // of "Finance Tester"

	t         testing.TB
	configure func(*config.Config)
	publicURL string
	logs      lockedBuffer
	db        func() *pgxpool.Pool
}

// Replica is one running payonce. Its embedded Caller holds the secret key.
type Replica struct {
	*Caller
	App    *cli.App
	Server *handlers.Server
}

// New starts a World, which ends with the test.
func New(t testing.TB, options ...Options) *World {
	t.Helper()
	o := append(options, Options{})[0]
	w := &World{t: t, Clock: &clock.Clock{}, DatabaseURL: o.DatabaseURL, configure: o.Configure}
	if w.DatabaseURL == "" {
		w.DatabaseURL = dbtest.New(t)
	}
	t.Cleanup(func() {
		if logs := w.Logs(); t.Failed() {
			t.Log("payonce's last logs:\n" + logs[max(0, len(logs)-4000):])
		}
	})
	o.Sandbox.PayerDelay, o.Sandbox.Now = cmp.Or(o.Sandbox.PayerDelay, 20*time.Millisecond), w.Clock.Now
	w.Sandbox = sandbox.New(o.Sandbox)
	gateways := httptest.NewServer(w.Sandbox)
	w.SandboxURL = gateways.URL
	t.Cleanup(gateways.Close)
	w.db = sync.OnceValue(func() *pgxpool.Pool {
		pool, err := pgxpool.New(context.Background(), w.DatabaseURL)
		require.NoError(t, err)
		t.Cleanup(pool.Close)
		return pool
	})
	w.Replica = w.AddReplica()
	cli.CallBack(w.Sandbox, w.URL)
	w.SecretKey = w.NewAccount("shop").Token
	w.Token = w.SecretKey
	var err error
	w.FinanceKey, err = w.App.Auth.CreateFinanceKey(t.Context(), "Finance Tester")
	require.NoError(t, err)
	return w
}

// AddReplica starts another replica on the same database.
func (w *World) AddReplica() *Replica { return w.start("127.0.0.1:0") }

// Restart stops the first replica and starts it again on its address.
func (w *World) Restart() {
	w.App.Close()
	w.Replica = w.start(strings.TrimPrefix(w.URL, "http://"))
}

func (w *World) start(address string) *Replica {
	w.t.Helper()
	listener, err := (&net.ListenConfig{}).Listen(w.t.Context(), "tcp", address)
	require.NoError(w.t, err)
	url := "http://" + listener.Addr().String()
	w.publicURL = cmp.Or(w.publicURL, url)
	settings, err := config.Parse(w.yaml())
	require.NoError(w.t, err)
	for i := range settings.Gateways {
		settings.Gateways[i].RateLimit = 1e6
	}
	if w.configure != nil {
		w.configure(&settings)
	}
	app, err := cli.Open(w.t.Context(), settings, cli.Options{Logs: &w.logs, Clock: w.Clock})
	require.NoError(w.t, err)
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{MaxIdleConnsPerHost: 64}}
	w.t.Cleanup(func() {
		w.Sandbox.Close() // frees calls that hang, which the replica would wait for
		client.CloseIdleConnections()
		app.Close()
	})
	r := &Replica{&Caller{URL: url, Token: w.SecretKey, t: w.t, client: client}, app, handlers.New(app.Services)}
	require.NoError(w.t, app.Serve(w.t.Context(), listener, r.Server))
	return r
}

func (w *World) yaml() []byte {
	return []byte("log_level: debug\npublic_url: " + w.publicURL + "\ndatabase_url: '" + w.DatabaseURL + "'\n" + sandbox.Config(w.SandboxURL))
}

// NewAccount makes a secret key for the named account.
func (w *World) NewAccount(name string) *Caller {
	key, err := w.App.Auth.CreateSecretKey(w.t.Context(), name)
	require.NoError(w.t, err)
	return w.As(key)
}

// Finance calls with the finance key.
func (w *World) Finance() *Caller { return w.As(w.FinanceKey) }

// Advance moves the clock. What falls due is checked at the reconciler's next tick.
func (w *World) Advance(d time.Duration) { w.Clock.Advance(d) }

// DB is direct access to the database.
func (w *World) DB() *pgxpool.Pool { return w.db() }

// Count runs a query for one number.
func (w *World) Count(query string, args ...any) (count int) {
	w.t.Helper()
	require.NoError(w.t, w.DB().QueryRow(w.t.Context(), query, args...).Scan(&count))
	return count
}

// OpenDiscrepancies are the kinds that are open on a payment, in order of name.
func (w *World) OpenDiscrepancies(paymentID string) (kinds []string) {
	w.t.Helper()
	require.NoError(w.t, w.DB().QueryRow(w.t.Context(),
		`SELECT ARRAY(SELECT kind FROM discrepancies WHERE status = 'open' AND payment_id = $1::text::uuid ORDER BY kind)`,
		strings.TrimPrefix(paymentID, "pay_")).Scan(&kinds))
	return kinds
}

// Command runs payonce's command line on this deployment, without Options.Configure or the Clock.
func (w *World) Command(args ...string) (stdout, stderr string, exitCode int) {
	file := filepath.Join(w.t.TempDir(), "payonce.yaml")
	require.NoError(w.t, os.WriteFile(file, w.yaml(), 0o600))
	var out, err lockedBuffer
	exitCode = cli.Run(w.t.Context(), append(args, "--config", file), &out, &err)
	return out.String(), err.String(), exitCode
}

// Logs is all that the replicas have logged, at debug level.
func (w *World) Logs() string { return w.logs.String() }

type lockedBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *lockedBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
