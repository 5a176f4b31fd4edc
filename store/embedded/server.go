// Package embedded runs a real PostgreSQL over a directory, for the demo, the
// tests and the data_dir setting.
//
// Any number of processes may use one directory at once. The first to arrive
// starts PostgreSQL, each restarts it if it dies, and the last to leave stops
// it. A server left behind by a killed process is adopted by the next.
package embedded

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net"
	"net/url"
	"os/exec"
	"strconv"
	"sync"
	"time"

	"github.com/gofrs/flock"
)

const (
	superuser = "payonce"
	loopback  = "127.0.0.1"

	pollInterval  = 10 * time.Millisecond
	watchInterval = 250 * time.Millisecond
	reviveBackoff = 2 * time.Second
	startTimeout  = 5 * time.Minute // crash recovery of a busy database takes a while
	stopTimeout   = time.Minute
)

// Server is one process's hold on the PostgreSQL of a directory.
type Server struct {
	options
	home   home
	tools  tools
	access access

	// users is locked in shared mode by every process that needs the server. The
	// system drops the lock of a killed process, so the count cannot go stale.
	users *flock.Flock

	mu      sync.Mutex
	crashed bool // stopped on purpose, so the watcher leaves it down
	closed  bool

	stopWatching context.CancelFunc
}

// Start returns once the PostgreSQL kept in dir accepts connections, creating
// and starting it as needed. The context bounds the start only.
func Start(ctx context.Context, dir string, opts ...Option) (*Server, error) {
	s := &Server{options: newOptions(opts)}
	var err error
	if s.home, err = openHome(dir); err == nil {
		err = s.home.exclusively(ctx, s.join)
	}
	if err != nil {
		return nil, fmt.Errorf("embedded database in %s: %w", dir, err)
	}
	ctx, s.stopWatching = context.WithCancel(context.WithoutCancel(ctx))
	go s.watch(ctx)
	return s, nil
}

// URL is the address of the database, with its password. It stays the same until Close.
func (s *Server) URL() string {
	u := url.URL{
		Scheme: "postgres", User: url.UserPassword(superuser, s.access.Password),
		Host: s.Addr(), Path: "/postgres", RawQuery: "sslmode=disable",
	}
	return u.String()
}

// Addr is the host and port that the server listens on.
func (s *Server) Addr() string { return net.JoinHostPort(loopback, strconv.Itoa(s.access.Port)) }

// BinDir is the directory of the PostgreSQL programs in use.
func (s *Server) BinDir() string { return s.tools.dir }

// DataDir is PostgreSQL's own data directory.
func (s *Server) DataDir() string { return s.home.data() }

// Command prepares one of PostgreSQL's tools, such as "pg_dump", or any program
// given by absolute path. It runs as the server's user, with the PG variables
// pointing at this server. That user may not see the caller's files: use pipes.
func (s *Server) Command(ctx context.Context, program string, args ...string) *exec.Cmd {
	cmd := s.tools.command(ctx, program, args...)
	cmd.Env = append(cmd.Env, s.access.environment()...)
	return cmd
}

// Crash stops the server at once, with no checkpoint, and leaves it down until Restart.
func (s *Server) Crash() error {
	return s.control(context.Background(), func(ctx context.Context) error {
		s.crashed = true
		return s.stop(ctx, stopImmediate)
	})
}

// Restart brings a crashed server back on the same address, and returns once it has recovered.
func (s *Server) Restart() error {
	return s.control(context.Background(), func(ctx context.Context) error {
		s.crashed = false
		return s.ensureRunning(ctx)
	})
}

// Close lets go of the server, and stops it unless another process still uses it.
func (s *Server) Close() error {
	s.stopWatching()
	err := s.control(context.Background(), func(ctx context.Context) error {
		s.closed = true
		return s.leave(ctx)
	})
	if errors.Is(err, errClosed) {
		return nil
	}
	return err
}

var errClosed = errors.New("the embedded database is closed")

// control runs a start or stop with no other under way, in this process or any other.
func (s *Server) control(ctx context.Context, change func(context.Context) error) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.closed {
		return errClosed
	}
	return s.home.exclusively(ctx, change)
}

func (s *Server) join(ctx context.Context) error {
	if err := s.prepare(ctx); err != nil {
		return err
	}
	s.users = s.home.lock("users.lock")
	alone, err := s.alone()
	if err != nil {
		return err
	}
	// Other users already hold the URL, so only a lone process may change the port.
	if alone && !s.running() && !portFree(s.access.Port) {
		if s.access.Port, err = freePort(); err != nil {
			return err
		}
		if err := s.home.write(accessFile, s.access); err != nil {
			return err
		}
	}
	if _, err := s.users.TryRLockContext(ctx, pollInterval); err != nil {
		return err
	}
	if err := s.ensureRunning(ctx); err != nil {
		return errors.Join(err, s.leave(context.WithoutCancel(ctx)))
	}
	return nil
}

func (s *Server) leave(ctx context.Context) error {
	if err := s.users.Unlock(); err != nil {
		return err
	}
	if alone, err := s.alone(); err != nil || !alone {
		return err
	}
	if s.throwaway {
		return s.stop(ctx, stopImmediate)
	}
	return s.stop(ctx, stopFast)
}

// alone reports whether no other process uses the server. The caller holds no share itself.
func (s *Server) alone() (bool, error) {
	locked, err := s.users.TryLock()
	if !locked {
		return false, err
	}
	return true, s.users.Unlock()
}

// watch restarts a server that has died.
func (s *Server) watch(ctx context.Context) {
	for delay := watchInterval; sleep(ctx, delay) == nil; {
		delay = watchInterval
		if s.running() {
			continue
		}
		err := s.control(ctx, func(ctx context.Context) error {
			if s.crashed {
				return nil
			}
			slog.Warn("the embedded database stopped; starting it again")
			return s.ensureRunning(ctx)
		})
		if err != nil && ctx.Err() == nil {
			slog.Error("the embedded database did not start", "error", err)
			delay = reviveBackoff
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
