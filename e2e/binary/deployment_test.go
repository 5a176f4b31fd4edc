//go:build unix

// Package binary_test runs the installed program as its operators do: in a
// directory of its own, under signals, and beside other copies of itself.
package binary_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli"
	"github.com/payonce/payonce/sandbox"
)

const (
	embeddedDatabase = "data_dir: data"
	mtnPhone         = "+260961234"
)

// installDir holds the program. Any user may enter it.
var installDir string

func TestMain(m *testing.M) {
	err := install()
	if err == nil {
		apptest.Main(m)
	}
	_ = os.RemoveAll(installDir)
	if err != nil {
		fmt.Fprintln(os.Stderr, err)
		os.Exit(1)
	}
}

func install() (err error) {
	if installDir, err = os.MkdirTemp("", "payonce-binary-"); err != nil {
		return err
	}
	cmd := exec.CommandContext(context.Background(), "go", "install", "-buildvcs=false", "-ldflags=-s -w", "../..")
	cmd.Env = append(os.Environ(), "GOBIN="+installDir)
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("go install: %w\n%s", err, out)
	}
	return os.Chmod(installDir, 0o755)
}

// deployment is a working directory with a configuration, the sandbox, and a
// load balancer that leads to the newest replica and answers 502 while it is down.
type deployment struct {
	*apptest.Caller
	sandbox *sandbox.Sandbox
	dir     string
	user    *syscall.Credential // nil for the test's own

	t       *testing.T
	backend atomic.Pointer[url.URL]
}

func newDeployment(t *testing.T, database string) *deployment {
	t.Helper()
	d := &deployment{t: t, sandbox: sandbox.New(sandbox.Options{PayerDelay: 20 * time.Millisecond})}
	gateways := httptest.NewServer(d.sandbox)
	t.Cleanup(gateways.Close)
	t.Cleanup(d.sandbox.Close)
	balancer := httptest.NewServer(&httputil.ReverseProxy{
		Rewrite:      func(r *httputil.ProxyRequest) { r.SetURL(d.backend.Load()) },
		Transport:    &http.Transport{DisableKeepAlives: true},
		ErrorHandler: func(w http.ResponseWriter, _ *http.Request, _ error) { w.WriteHeader(http.StatusBadGateway) },
	})
	t.Cleanup(balancer.Close)
	cli.CallBack(d.sandbox, balancer.URL)
	d.Caller = apptest.NewCaller(t, balancer.URL)

	var err error
	d.dir, err = os.MkdirTemp(installDir, "home-") // closed to other users, as /root is
	require.NoError(t, err)
	settings := "listen: 127.0.0.1:0\npublic_url: " + balancer.URL + "\n" + database + "\n" +
		strings.ReplaceAll(sandbox.Config(gateways.URL), "    driver:", "    rate_limit: 10000\n    driver:")
	require.NoError(t, os.WriteFile(filepath.Join(d.dir, "payonce.yaml"), []byte(settings), 0o644))
	if database == embeddedDatabase {
		// A killed replica leaves PostgreSQL running; any command adopts it and stops it.
		t.Cleanup(func() { d.run("migrate") })
	}
	return d
}

func databaseAt(url string) string { return "database_url: '" + url + "'" }

func (d *deployment) command(args ...string) *exec.Cmd {
	cmd := exec.CommandContext(context.WithoutCancel(d.t.Context()), filepath.Join(installDir, "payonce"), args...)
	cmd.Dir = d.dir
	cmd.Env = append(os.Environ(), "HOME="+d.dir, "TMPDIR="+d.dir)
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Credential: d.user}
	return cmd
}

// run returns what a command that must succeed prints.
func (d *deployment) run(args ...string) string {
	d.t.Helper()
	var stderr strings.Builder
	cmd := d.command(args...)
	cmd.Stderr = &stderr
	stdout, err := cmd.Output()
	require.NoError(d.t, err, stderr.String())
	return string(stdout)
}

func (d *deployment) newKey(account string) string {
	d.t.Helper()
	printed := d.run("keys", "create", "--account", account)
	require.Regexp(d.t, `^\S+\n$`, printed, "the key and nothing else")
	return strings.TrimSpace(printed)
}

// serve starts a replica, and sends the traffic to it once it is ready.
func (d *deployment) serve() *process {
	d.t.Helper()
	replica := d.start("serve")
	d.backend.Store(&url.URL{Scheme: "http", Host: replica.address()})
	return replica
}

func approved() apptest.Body { return apptest.MobileMoney(mtnPhone + sandbox.PhoneApproves) }
