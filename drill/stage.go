package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/embedded"
)

const (
	replicaCount = 3
	account      = "drill"
	// apiURL names no machine: the network sends each request to a replica.
	apiURL = "http://127.0.0.1"
)

// stage is everything that a drill runs, all of it on loopback.
type stage struct {
	plan        plan
	lifetime    context.Context
	cancel      context.CancelFunc
	dir, binary string
	environment []string
	database    *embedded.Server
	sandbox     *sandbox.Sandbox
	replicas    []*replica
	network     *network
	merchant    *merchant
	leaks       *leakScanner
	financeKey  string
	secretKey   string
	cleanups    []func()

	kills, pauses, crashes, outages atomic.Int64
}

// newStage returns a stage to close, also with an error.
func newStage(ctx context.Context, p plan, dir, binary string) (*stage, error) {
	s := &stage{plan: p, dir: dir, binary: binary, leaks: newLeakScanner()}
	s.lifetime, s.cancel = context.WithCancel(ctx)
	for _, step := range []func(context.Context) error{s.build, s.startDatabase, s.configure, s.openAccount, s.startReplicas} {
		if err := step(s.lifetime); err != nil {
			return s, err
		}
	}
	go s.merchant.follow(s.lifetime)
	return s, nil
}

func (s *stage) close() {
	s.cancel()
	for _, cleanup := range slices.Backward(s.cleanups) {
		cleanup()
	}
}

func (s *stage) serve(handler http.Handler) string {
	server := httptest.NewServer(handler)
	s.cleanups = append(s.cleanups, server.Close)
	return server.URL
}

func (s *stage) build(ctx context.Context) (err error) {
	if s.binary != "" {
		s.binary, err = filepath.Abs(s.binary)
		return err
	}
	s.binary = filepath.Join(s.dir, "payonce")
	_, err = output(exec.CommandContext(ctx, "go", "build", "-o", s.binary, "github.com/payonce/payonce"))
	return err
}

func (s *stage) startDatabase(ctx context.Context) (err error) {
	if s.database, err = embedded.Start(ctx, filepath.Join(s.dir, "database")); err != nil {
		return err
	}
	s.cleanups = append(s.cleanups, func() { _ = s.database.Close() })
	address, err := url.Parse(s.database.URL())
	if err != nil {
		return err
	}
	password, _ := address.User.Password()
	s.leaks.forbid(password)
	return nil
}

func (s *stage) configure(context.Context) error {
	for i := range replicaCount {
		s.replicas = append(s.replicas, &replica{stage: s, name: fmt.Sprint("replica-", i+1)})
	}
	s.network = newNetwork(s.replicas)
	s.sandbox = sandbox.New(sandbox.Options{PayerDelay: time.Second, SlowDelay: 5 * time.Second, LateDelay: 4 * time.Second, Seed: s.plan.seed})
	gatewaysURL := s.serve(s.sandbox)
	publicURL := s.serve(&httputil.ReverseProxy{
		Transport: s.network, ErrorLog: log.New(io.Discard, "", 0),
		Rewrite: func(r *httputil.ProxyRequest) {
			r.Out.URL.Scheme = "http"
			if parts := strings.Split(r.In.URL.Path, "/"); len(parts) > 4 {
				s.leaks.forbidWord(parts[4]) // /webhooks/{gateway}/{payment}/{token}
			}
		},
	})
	s.cleanups = append(s.cleanups, s.sandbox.Close)
	for driver, name := range sandbox.Names {
		s.sandbox.SetWebhookURL(driver, publicURL+"/webhooks/"+name)
	}
	s.environment = append(
		slices.DeleteFunc(os.Environ(), func(variable string) bool { return strings.HasPrefix(variable, "OTEL_") }),
		"OTEL_EXPORTER_OTLP_ENDPOINT="+s.serve(http.HandlerFunc(s.leaks.collectTraces)),
		"DATABASE_URL="+s.database.URL(),
	)
	config := "listen: 127.0.0.1:0\nmetrics_listen: ${METRICS_LISTEN}\ndatabase_url: ${DATABASE_URL}\ntimezone: UTC\nlog_level: debug\n" +
		"public_url: " + publicURL + "\n" +
		strings.ReplaceAll(sandbox.Config(gatewaysURL), "    driver:", "    rate_limit: 1000\n    driver:")
	return os.WriteFile(filepath.Join(s.dir, "payonce.yaml"), []byte(config), 0o600)
}

func (s *stage) command(ctx context.Context, metricsAddress string, args ...string) *exec.Cmd {
	command := exec.CommandContext(ctx, s.binary, args...)
	command.Dir, command.Env = s.dir, append(slices.Clip(s.environment), "METRICS_LISTEN="+metricsAddress)
	return command
}

func output(command *exec.Cmd) (string, error) {
	out, err := command.Output()
	if exit, failed := errors.AsType[*exec.ExitError](err); failed {
		err = fmt.Errorf("%s: %w: %s", command, err, exit.Stderr)
	}
	return strings.TrimSpace(string(out)), err
}

func (s *stage) openAccount(ctx context.Context) (err error) {
	makeSecret := func(args ...string) (secret string) {
		if err == nil {
			secret, err = output(s.command(ctx, "127.0.0.1:0", args...))
			s.leaks.forbid(secret)
		}
		return secret
	}
	s.merchant = newMerchant()
	s.secretKey = makeSecret("keys", "create", "--account", account)
	s.financeKey = makeSecret("keys", "create", "--finance", "auditor")
	webhookSecret := makeSecret("endpoints", "add", "--account", account, "--url", s.serve(s.merchant))
	if err != nil {
		return err
	}
	if s.merchant.verifier, err = client.NewWebhookVerifier(webhookSecret); err != nil {
		return err
	}
	s.merchant.api, err = s.client(10 * time.Second)
	return err
}

func (s *stage) client(patience time.Duration) (*client.Client, error) {
	return client.New(apiURL, s.secretKey, client.WithHTTPClient(&http.Client{Transport: s.network}),
		client.WithAttemptTimeout(patience), client.WithBackoff(100*time.Millisecond), client.WithRetryFor(time.Minute))
}

func (s *stage) startReplicas(context.Context) error {
	s.cleanups = append(s.cleanups, func() {
		for _, r := range s.replicas {
			r.kill()
		}
	})
	for _, r := range s.replicas {
		if err := r.start(); err != nil {
			return err
		}
	}
	return nil
}

// stopReplicas ends them as an operator would, so that their last logs and traces arrive.
func (s *stage) stopReplicas() {
	for _, r := range s.replicas {
		r.stop()
	}
}

func (s *stage) reportAccidents(v *verdict) {
	for _, r := range s.replicas {
		if count := r.accidents.Load(); count > 0 {
			v.fault(accidents, "%s panicked or ended by itself %d times", r.name, count)
		}
	}
}
