package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// The modes of pg_ctl stop.
const (
	stopFast      = "fast"
	stopImmediate = "immediate"
)

// ensureRunning waits until the server answers, launching it if need be. One
// that is found running may be on its way down, hence the single loop.
func (s *Server) ensureRunning(ctx context.Context) error {
	for launched := false; ; {
		if !s.running() {
			if launched {
				return fmt.Errorf("PostgreSQL stopped while starting:\n%s", s.home.logTail())
			}
			// The last run's log is kept: it says why that run ended.
			_ = os.Rename(s.home.path(logFile), s.home.path(logFile+".old"))
			if err := s.launch(ctx); err != nil {
				return fmt.Errorf("start PostgreSQL: %w", err)
			}
			launched = true
		}
		err := s.ping(ctx)
		if err == nil || hasCode(err, invalidPassword) {
			return err
		}
		if waitErr := sleep(ctx, pollInterval); waitErr != nil {
			return fmt.Errorf("PostgreSQL does not answer: %w", errors.Join(waitErr, err))
		}
	}
}

const (
	invalidPassword    = "28P01"
	tooManyConnections = "53300"
)

func hasCode(err error, code string) bool {
	pgErr, ok := errors.AsType[*pgconn.PgError](err)
	return ok && pgErr.Code == code
}

func (s *Server) ping(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, 2*time.Second)
	defer cancel()
	conn, err := pgconn.Connect(ctx, s.URL())
	if hasCode(err, tooManyConnections) {
		return nil
	}
	if err != nil {
		return err
	}
	return conn.Close(ctx)
}

func (s *Server) serverArgs() []string {
	args := []string{"-p", strconv.Itoa(s.access.Port)}
	for name, value := range s.settings {
		args = append(args, "-c", name+"="+value)
	}
	return args
}

// stop returns once every process of the server has gone.
func (s *Server) stop(ctx context.Context, mode string) error {
	ctx, cancel := context.WithTimeout(ctx, stopTimeout)
	defer cancel()
	// pg_ctl cannot signal a server that has not written its process id yet, so a failure is retried.
	err := errors.New("not signalled")
	for s.running() {
		if err != nil {
			err = s.pgCtl(ctx, "stop", "--no-wait", "--mode", mode)
		}
		if waitErr := sleep(ctx, pollInterval); waitErr != nil {
			return fmt.Errorf("stop PostgreSQL: %w", errors.Join(waitErr, err))
		}
	}
	return nil
}

func (s *Server) pgCtl(ctx context.Context, args ...string) error {
	args = append(args, "--pgdata", s.tools.owner.view(s.home.data()))
	return runIn(s.home.data(), s.tools.command(ctx, "pg_ctl", args...))
}
