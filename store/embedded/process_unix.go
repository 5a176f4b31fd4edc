//go:build unix

package embedded

import (
	"context"
	"errors"
	"os"
	"strconv"
	"strings"
	"syscall"
)

const launchedFile = "launched.json"

// launch starts PostgreSQL holding a lock on its data directory. Every process
// of the server inherits the lock, so it is free exactly when all have gone:
// unlike a process id, that cannot be fooled by a reboot or a zombie.
func (s *Server) launch(ctx context.Context) error {
	args := append([]string{"-D", s.tools.owner.view(s.home.data())}, s.serverArgs()...)
	cmd := s.tools.command(context.WithoutCancel(ctx), "postgres", args...)
	if s.throwaway {
		endWithParent(cmd.SysProcAttr)
	}
	data, err := share(s.home.data(), cmd)
	if err != nil {
		return err
	}
	defer data.Close()
	// A copy of the directory may have looser permissions than PostgreSQL accepts.
	if err := errors.Join(data.Chmod(0o700), lockFile(data, syscall.LOCK_EX)); err != nil {
		return err
	}
	s.removeStalePID()

	log, err := os.OpenFile(s.home.path(logFile), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	if err != nil {
		return err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return err
	}
	go func() { _ = cmd.Wait() }()
	return s.home.write(launchedFile, cmd.Process.Pid)
}

// removeStalePID clears the record of a dead server, which would stop the next
// if its process id is in use again. One that we did not launch never held the
// lock and may be alive, so its record is left for PostgreSQL to judge.
func (s *Server) removeStalePID() {
	path := s.home.path("data", "postmaster.pid")
	record, _ := os.ReadFile(path) //nolint:gosec // inside the data directory
	var launched int
	if s.home.read(launchedFile, &launched) == nil && strings.HasPrefix(string(record), strconv.Itoa(launched)+"\n") {
		_ = os.Remove(path)
	}
}

func (s *Server) running() bool {
	data, err := os.Open(s.home.data())
	if err != nil {
		return false
	}
	defer data.Close()
	return errors.Is(lockFile(data, syscall.LOCK_SH|syscall.LOCK_NB), syscall.EWOULDBLOCK)
}

func lockFile(file *os.File, how int) error { return syscall.Flock(int(file.Fd()), how) }
