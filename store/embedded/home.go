package embedded

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/gofrs/flock"
)

const (
	accessFile = "access.json"
	logFile    = "postgres.log"
)

// home is the private directory that holds the data, the password, the log and the locks.
type home string

func openHome(dir string) (home, error) {
	if dir == "" {
		return "", errors.New("no directory was given")
	}
	path, err := filepath.Abs(filepath.Join(dir, "postgres"))
	if err != nil {
		return "", err
	}
	if err := os.MkdirAll(path, 0o700); err != nil {
		return "", err
	}
	return home(path), makePrivate(path)
}

func (h home) path(name ...string) string { return filepath.Join(string(h), filepath.Join(name...)) }

func (h home) data() string { return h.path("data") }

func (h home) lock(name string) *flock.Flock {
	return flock.New(h.path(name), flock.SetPermissions(0o600))
}

// exclusively runs change while no other process starts, stops, joins or leaves the server.
func (h home) exclusively(ctx context.Context, change func(context.Context) error) error {
	ctx, cancel := context.WithTimeout(ctx, startTimeout)
	defer cancel()
	lock := h.lock("control.lock")
	if _, err := lock.TryLockContext(ctx, pollInterval); err != nil {
		return fmt.Errorf("wait for other users of the directory: %w", err)
	}
	return errors.Join(change(ctx), lock.Unlock())
}

// major is the PostgreSQL version that wrote the data, or 0 if there is none yet.
func (h home) major() (int, error) {
	text, err := os.ReadFile(h.path("data", "PG_VERSION"))
	if errors.Is(err, fs.ErrNotExist) {
		return 0, nil
	}
	if err != nil {
		return 0, err
	}
	major, err := strconv.Atoi(strings.TrimSpace(string(text)))
	if err != nil {
		return 0, fmt.Errorf("%s holds no version number", h.path("data", "PG_VERSION"))
	}
	return major, nil
}

func (h home) read(name string, value any) error {
	text, err := os.ReadFile(h.path(name))
	if err != nil {
		return err
	}
	if err := json.Unmarshal(text, value); err != nil {
		return fmt.Errorf("read %s: %w", h.path(name), err)
	}
	return nil
}

// write replaces a file whole, so that a crash leaves the old one or the new.
func (h home) write(name string, value any) error {
	file, err := os.OpenFile(h.path(name+".new"), os.O_WRONLY|os.O_CREATE|os.O_TRUNC, 0o600)
	if err != nil {
		return err
	}
	if err := errors.Join(json.NewEncoder(file).Encode(value), file.Sync(), file.Close()); err != nil {
		return err
	}
	return h.rename(file.Name(), h.path(name))
}

// rename moves a file into the home directory and makes the move durable.
func (h home) rename(from, to string) error {
	if err := os.Rename(from, to); err != nil {
		return err
	}
	return syncDir(string(h))
}

// logTail is the end of the server's log, which says why it stopped.
func (h home) logTail() string {
	const tailLines = 6
	text, _ := os.ReadFile(h.path(logFile))
	lines := strings.Split(strings.TrimSpace(string(text)), "\n")
	return strings.Join(lines[max(0, len(lines)-tailLines):], "\n")
}
