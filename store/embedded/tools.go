package embedded

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
)

// tools are the programs of one PostgreSQL installation, and who runs them.
type tools struct {
	dir   string
	owner owner
}

// inherited is all of our environment that PostgreSQL sees. The rest holds
// gateways' secrets, and PG variables that were meant for some other server.
var inherited = []string{"PATH", "LD_LIBRARY_PATH", "DYLD_LIBRARY_PATH", "SYSTEMROOT", "COMSPEC", "TEMP"}

func (t tools) command(ctx context.Context, program string, args ...string) *exec.Cmd {
	if !filepath.IsAbs(program) {
		program = filepath.Join(t.dir, program+executableSuffix)
	}
	cmd := exec.CommandContext(ctx, program, args...) //nolint:gosec // the operator's own PostgreSQL
	cmd.Env = []string{"LC_ALL=C"}
	for _, name := range inherited {
		if value, ok := os.LookupEnv(name); ok {
			cmd.Env = append(cmd.Env, name+"="+value)
		}
	}
	t.owner.apply(cmd)
	return cmd
}

var versionPattern = regexp.MustCompile(`\(PostgreSQL\) (\d+)`)

// major also proves that the owner can run these programs.
func (t tools) major(ctx context.Context) (int, error) {
	for _, program := range []string{"initdb", "pg_ctl"} {
		if _, err := os.Stat(filepath.Join(t.dir, program+executableSuffix)); err != nil {
			return 0, fmt.Errorf("has no %s", program)
		}
	}
	out, err := t.command(ctx, "postgres", "--version").Output()
	if err != nil {
		return 0, fmt.Errorf("cannot be run by %s: %w", t.owner, err)
	}
	match := versionPattern.FindSubmatch(out)
	if match == nil {
		return 0, fmt.Errorf("reports the version %q", out)
	}
	return strconv.Atoi(string(match[1]))
}

// runIn runs a command that names dir by owner.view.
func runIn(dir string, cmd *exec.Cmd) error {
	handle, err := share(dir, cmd)
	if err != nil {
		return err
	}
	defer handle.Close()
	if out, err := cmd.CombinedOutput(); err != nil {
		return fmt.Errorf("%s: %w: %s", filepath.Base(cmd.Path), err, strings.TrimSpace(string(out)))
	}
	return nil
}
