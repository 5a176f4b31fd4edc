package embedded

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// prepare finds programs that can open the data, and makes the data if there is none.
func (s *Server) prepare(ctx context.Context) error {
	major, err := s.home.major()
	if err != nil {
		return err
	}
	owner, err := chooseOwner(s.home.data())
	if err != nil {
		return err
	}
	if s.tools, err = s.locate(ctx, owner, major); err != nil {
		return err
	}
	if major == 0 {
		return s.create(ctx)
	}
	if err := s.home.read(accessFile, &s.access); err != nil {
		return fmt.Errorf("the data is there but its password is not: %w", err)
	}
	return owner.reclaim(s.home.data())
}

// create builds the data aside and moves it into place, so that a start cut
// short leaves nothing half made.
func (s *Server) create(ctx context.Context) error {
	if _, err := os.Lstat(s.home.data()); err == nil {
		return fmt.Errorf("%s is not a whole PostgreSQL data directory: restore it, or move it away to start empty", s.home.data())
	}
	s.home.removeStaging()
	defer s.home.removeStaging()
	staging, err := os.MkdirTemp(string(s.home), stagingPrefix)
	if err != nil {
		return err
	}
	if s.access.Port, err = freePort(); err != nil {
		return err
	}
	s.access.Password = rand.Text()
	if s.primary != nil {
		s.access.Password = s.primary.access.Password
	}
	if err := errors.Join(
		s.home.write(accessFile, s.access),
		os.WriteFile(filepath.Join(staging, "password"), []byte(scramVerifier(s.access.Password)), 0o600),
	); err != nil {
		return err
	}
	if err := s.tools.owner.reclaim(staging); err != nil {
		return err
	}
	if err := s.fill(ctx, staging); err != nil {
		return err
	}
	return s.home.rename(filepath.Join(staging, "data"), s.home.data())
}

func (s *Server) fill(ctx context.Context, staging string) error {
	inside := s.tools.owner.view(staging)
	args := []string{"--pgdata", filepath.Join(inside, "data")}
	if s.throwaway {
		args = append(args, "--no-sync")
	}
	if s.primary != nil {
		args = append(args, "--write-recovery-conf", "--checkpoint=fast")
		return runIn(staging, s.primary.Command(ctx, "pg_basebackup", args...))
	}
	args = append(args, "--username", superuser, "--pwfile", filepath.Join(inside, "password"),
		"--auth=scram-sha-256", "--encoding=UTF8", "--locale=C")
	return runIn(staging, s.tools.command(ctx, "initdb", args...))
}

const stagingPrefix = "new-"

// removeStaging is best effort: a leftover costs disk space only, and the
// initdb of a killed process may still be writing to one.
func (h home) removeStaging() {
	names, _ := fs.Glob(os.DirFS(string(h)), stagingPrefix+"*")
	for _, name := range names {
		_ = os.RemoveAll(h.path(name))
	}
}
