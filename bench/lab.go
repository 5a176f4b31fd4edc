package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/store/embedded"
)

const module = "github.com/payonce/payonce"

// lab is the machine's set-up: built programs, one PostgreSQL with its default durability, and a gateway.
type lab struct {
	options
	ctx        context.Context
	dir        string
	postgres   *embedded.Server
	gateway    *instantMTN
	gatewayURL string
	cleanups   []func()
}

func (l *lab) open() {
	l.dir = must(os.MkdirTemp("", "payonce-bench-"))
	l.later(func() { _ = os.RemoveAll(l.dir) })
	l.run("", "go", "build", "-o", l.dir+string(filepath.Separator), module, module+"/bench/peers/textbook")
	l.postgres = must(embedded.Start(l.ctx, filepath.Join(l.dir, "db")))
	l.later(func() { _ = l.postgres.Close() })
	l.gateway = &instantMTN{}
	l.gatewayURL = l.serve(l.gateway.handler())
}

func (l *lab) later(cleanup func()) { l.cleanups = append(l.cleanups, cleanup) }

// scope returns the function that undoes all that is set up from now on.
func (l *lab) scope() func() {
	mark := len(l.cleanups)
	return func() {
		for _, cleanup := range slices.Backward(l.cleanups[mark:]) {
			cleanup()
		}
		l.cleanups = l.cleanups[:mark]
	}
}

func (l *lab) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	l.later(server.Close)
	return server.URL
}

// run waits for a program, and returns what it printed.
func (l *lab) run(dir, program string, args ...string) string {
	command := exec.CommandContext(l.ctx, program, args...)
	command.Dir = dir
	out, err := command.Output()
	if failure, ok := errors.AsType[*exec.ExitError](err); ok {
		err = fmt.Errorf("%s %s: %w: %s", program, args[0], err, failure.Stderr)
	}
	return strings.TrimSpace(string(must(out, err)))
}

func (l *lab) connect(databaseURL string) *pgx.Conn {
	conn := must(pgx.Connect(l.ctx, databaseURL))
	l.later(func() { _ = conn.Close(context.Background()) })
	return conn
}

func (l *lab) newDatabase() string {
	name, admin := "bench"+strconv.FormatInt(sequence.Add(1), 10), l.connect(l.postgres.URL())
	must(admin.Exec(l.ctx, "CREATE DATABASE "+name))
	l.later(func() { _, _ = admin.Exec(l.ctx, "DROP DATABASE "+name+" WITH (FORCE)") })
	address := must(url.Parse(l.postgres.URL()))
	address.Path = name
	return address.String()
}

// process is a running payonce or peer.
type process struct {
	address     string
	token       string
	databaseURL string
	config      string // payonce's file
	metrics     string
	command     *exec.Cmd
}

func (p *process) client() *client { return &client{address: p.address, token: p.token} }

func (l *lab) freeAddress() string {
	listener := must((&net.ListenConfig{}).Listen(l.ctx, "tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// start runs a server, with its logs in a file, until its scope ends.
func (l *lab) start(p *process, env []string, program string, args ...string) *process {
	logs := must(os.CreateTemp(l.dir, "log"))
	p.command = exec.CommandContext(l.ctx, program, args...)
	p.command.Env, p.command.Stdout, p.command.Stderr = append(os.Environ(), env...), logs, logs
	check(p.command.Start())
	l.later(func() {
		p.stop()
		_ = logs.Close()
	})
	for giveUp := time.Now().Add(2 * time.Minute); time.Now().Before(giveUp) && l.ctx.Err() == nil; time.Sleep(20 * time.Millisecond) {
		c := p.client()
		_, err := c.do(http.MethodGet, "/readyz", "", "")
		if c.close(); err == nil {
			return p
		}
	}
	panic(fmt.Errorf("%s did not start: %s", program, must(os.ReadFile(logs.Name()))))
}

func (p *process) stop() {
	if p.command.Process.Signal(syscall.SIGTERM) != nil {
		_ = p.command.Process.Kill()
	}
	_ = p.command.Wait()
}

// mtnConfig keeps the reconciler out of the way, as the peer's is, and lifts the rate limit.
func (l *lab) mtnConfig(firstCheck string) string {
	return `gateways:
  - {name: mtn-zm, driver: mtnmomo, currencies: [ZMW], target_environment: mtnzambia, rate_limit: 1000000,
     first_check: ` + firstCheck + `, base_url: "` + l.gatewayURL + `", collection: {subscription_key: a, api_user: b, api_key: c}}
`
}

// payonce starts the real binary with authentication, metrics and its default logging.
func (l *lab) payonce(databaseURL, settings string) *process {
	p := &process{address: l.freeAddress(), metrics: l.freeAddress(), databaseURL: databaseURL}
	p.config = filepath.Join(l.dir, "payonce"+strconv.FormatInt(sequence.Add(1), 10)+".yaml")
	check(os.WriteFile(p.config, fmt.Appendf(nil, "listen: %s\nmetrics_listen: %s\ndatabase_url: '%s'\n%s", p.address, p.metrics, databaseURL, settings), 0o600))
	p.token = l.command(p, "keys", "create", "--account", "shop")
	return l.serveOn(p)
}

// serveOn starts payonce, or starts it again, on p's configuration.
func (l *lab) serveOn(p *process) *process {
	return l.start(p, nil, filepath.Join(l.dir, "payonce"), "serve", "--config", p.config)
}

// command runs one of payonce's commands on p's configuration.
func (l *lab) command(p *process, args ...string) string {
	return l.run("", filepath.Join(l.dir, "payonce"), append(args, "--config", p.config)...)
}

func (l *lab) peer(env []string, program string, args ...string) *process {
	p := &process{address: l.freeAddress(), token: "none", databaseURL: l.newDatabase()}
	_, port, _ := net.SplitHostPort(p.address)
	return l.start(p, append(env, "PORT="+port, "DATABASE_URL="+p.databaseURL, "GATEWAY_URL="+l.gatewayURL, "FIRST_CHECK=1h"), program, args...)
}

func (l *lab) textbook(env ...string) *process { return l.peer(env, filepath.Join(l.dir, "textbook")) }

// memory is the process's resident size now and at its peak, where Linux tells.
func (p *process) memory() (now, peak string) {
	status, _ := os.ReadFile(fmt.Sprintf("/proc/%d/status", p.command.Process.Pid))
	megabytes := func(name string) string {
		var kilobytes int
		_, rest, _ := strings.Cut(string(status), name)
		if _, err := fmt.Sscan(rest, &kilobytes); err != nil {
			return "unknown"
		}
		return strconv.Itoa(kilobytes/1024) + " MB"
	}
	return megabytes("VmRSS:"), megabytes("VmHWM:")
}

func (p *process) peakMemory() string {
	_, peak := p.memory()
	return peak
}

// await polls a query until it gives true, and returns how long that took.
func (l *lab) await(db *pgx.Conn, query string, args ...any) time.Duration {
	began := time.Now()
	for done := false; ; time.Sleep(50 * time.Millisecond) {
		if check(db.QueryRow(l.ctx, query, args...).Scan(&done)); done {
			return time.Since(began)
		} else if time.Since(began) > longestStep {
			panic(errors.New("gave up waiting for: " + query))
		}
	}
}
