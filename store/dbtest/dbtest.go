// Package dbtest gives tests real PostgreSQL databases, with no set-up.
package dbtest

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/store/embedded"
)

const dirPrefix = "payonce-dbtest-"

// shared is the one cluster of a test binary.
var shared struct {
	inMain    bool
	once      sync.Once
	dir       string
	server    *embedded.Server
	err       error
	databases atomic.Int64
}

// Main runs a package's tests and then removes the cluster that New started:
//
//	func TestMain(m *testing.M) { dbtest.Main(m) }
//
// It returns, so TestMain can clean up after it; the exit code is still the tests'.
func Main(m *testing.M) {
	shared.inMain = true
	m.Run()
	var err error
	if shared.server != nil {
		err = shared.server.Close()
	}
	if err = errors.Join(err, os.RemoveAll(shared.dir)); err != nil {
		fmt.Fprintln(os.Stderr, "dbtest:", err)
		os.Exit(1)
	}
}

// New returns the URL of a new, empty database, which is dropped when the test ends.
func New(t testing.TB) string {
	t.Helper()
	require.True(t, shared.inMain, "dbtest.New needs: func TestMain(m *testing.M) { dbtest.Main(m) }")
	shared.once.Do(startShared)
	require.NoError(t, shared.err)

	name := fmt.Sprintf("test_%d", shared.databases.Add(1))
	require.NoError(t, administer("CREATE DATABASE "+name+" STRATEGY FILE_COPY"))
	t.Cleanup(func() { require.NoError(t, administer("DROP DATABASE "+name+" WITH (FORCE)")) })

	address, err := url.Parse(shared.server.URL())
	require.NoError(t, err)
	address.Path = name
	return address.String()
}

// Cluster starts a server for this test alone, to crash or to replicate. Its
// commits survive Crash, which loses memory and not the system's disk cache.
func Cluster(t testing.TB, opts ...embedded.Option) *embedded.Server {
	t.Helper()
	server, err := embedded.Start(t.Context(), t.TempDir(), append([]embedded.Option{embedded.Throwaway()}, opts...)...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

// Need returns the path of an outside program. Without it the test is skipped,
// except where CI=true: there a skip would hide that the test never runs.
func Need(t testing.TB, program string) string {
	t.Helper()
	// Debian keeps servers such as PgBouncer off an ordinary user's PATH.
	for _, name := range []string{program, "/usr/sbin/" + program} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	if os.Getenv("CI") == "true" {
		t.Fatalf("%s is not on PATH, and CI skips no test", program)
	}
	t.Skipf("install %s to run this test", program)
	return ""
}

func startShared() {
	removeAbandoned()
	if shared.dir, shared.err = os.MkdirTemp("", dirPrefix); shared.err != nil {
		return
	}
	shared.server, shared.err = embedded.Start(context.Background(), shared.dir, embedded.Throwaway(),
		embedded.Setting("max_connections", "400"), embedded.Setting("shared_buffers", "64MB"))
}

// removeAbandoned clears up after test binaries that panicked or were killed long ago.
func removeAbandoned() {
	dirs, _ := filepath.Glob(filepath.Join(os.TempDir(), dirPrefix+"*"))
	for _, dir := range dirs {
		if info, err := os.Lstat(dir); err == nil && time.Since(info.ModTime()) > 24*time.Hour {
			_ = os.RemoveAll(dir)
		}
	}
}

func administer(statement string) error {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	conn, err := pgconn.Connect(ctx, shared.server.URL())
	if err != nil {
		return err
	}
	return errors.Join(conn.Exec(ctx, statement).Close(), conn.Close(ctx))
}
