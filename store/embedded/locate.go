package embedded

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
)

const (
	binVariable    = "PAYONCE_POSTGRES_BIN"
	mirrorVariable = "PAYONCE_POSTGRES_MIRROR"

	oldestMajor = 15
	newestMajor = 18
)

var pinnedVersions = map[int]embeddedpostgres.PostgresVersion{
	15: embeddedpostgres.V15, 16: embeddedpostgres.V16, 17: embeddedpostgres.V17, 18: embeddedpostgres.V18,
}

// locate finds a PostgreSQL of the given major version, or of any supported one for 0.
func (o options) locate(ctx context.Context, who owner, major int) (tools, error) {
	if o.namedDir != "" {
		found, err := usable(ctx, o.namedDir, who, major)
		if err != nil {
			return tools{}, fmt.Errorf("%s: %w", binVariable, err)
		}
		return found, nil
	}
	var reasons []error
	for _, dir := range o.searchDirs() {
		found, err := usable(ctx, dir, who, major)
		if err == nil {
			return found, nil
		}
		reasons = append(reasons, err)
	}
	dir, err := o.fetch(ctx, major)
	if err == nil {
		var found tools
		if found, err = usable(ctx, dir, who, major); err == nil {
			return found, nil
		}
	}
	if ctx.Err() != nil {
		return tools{}, ctx.Err()
	}
	reasons = append(reasons, fmt.Errorf("download: %w", err))
	return tools{}, fmt.Errorf("%s\n%w", installAdvice(major), errors.Join(reasons...))
}

func usable(ctx context.Context, dir string, who owner, want int) (tools, error) {
	// A directory on PATH may hold only a link; the other programs are beside its target.
	postgres, err := filepath.EvalSymlinks(filepath.Join(dir, "postgres"+executableSuffix))
	if err == nil {
		postgres, err = filepath.Abs(postgres)
	}
	if err != nil {
		return tools{}, fmt.Errorf("%s has no postgres program", dir)
	}
	found := tools{dir: filepath.Dir(postgres), owner: who}
	major, err := found.major(ctx)
	switch {
	case err != nil:
		return tools{}, fmt.Errorf("%s %w", dir, err)
	case want != 0 && major != want:
		return tools{}, fmt.Errorf("%s is PostgreSQL %d, and the data was made by PostgreSQL %d", dir, major, want)
	case major < oldestMajor:
		return tools{}, fmt.Errorf("%s is PostgreSQL %d, older than %d", dir, major, oldestMajor)
	}
	return found, nil
}

// installedDirs lists the directories that hold a postgres program: PATH's
// first, then those that package managers leave off it, newest first.
func installedDirs() []string {
	dirs := filepath.SplitList(os.Getenv("PATH"))
	userHome, _ := os.UserHomeDir()
	for _, pattern := range []string{
		"/usr/lib/postgresql/*/bin",
		"/usr/pgsql-*/bin",
		filepath.Join(os.Getenv("CONDA_PREFIX"), "bin"),
		filepath.Join(os.Getenv("CONDA_PREFIX"), "Library", "bin"),
		filepath.Join(userHome, ".pixi", "envs", "postgresql", "bin"),
		"/opt/conda/bin",
		"/opt/homebrew/opt/postgresql*/bin",
		"/usr/local/opt/postgresql*/bin",
		"/home/linuxbrew/.linuxbrew/opt/postgresql*/bin",
		"/Applications/Postgres.app/Contents/Versions/*/bin",
		filepath.Join(os.Getenv("ProgramFiles"), "PostgreSQL", "*", "bin"),
	} {
		matches, _ := filepath.Glob(pattern)
		slices.Reverse(matches)
		dirs = append(dirs, matches...)
	}
	// A relative entry would run whatever lies in the working directory.
	return slices.DeleteFunc(dirs, func(dir string) bool {
		_, err := os.Stat(filepath.Join(dir, "postgres"+executableSuffix))
		return err != nil || !filepath.IsAbs(dir)
	})
}

// sharedCache takes root's download, since PostgreSQL's user cannot enter root's own cache.
const sharedCache = "/var/cache/payonce"

func downloadCache() string {
	if os.Geteuid() == 0 {
		return sharedCache
	}
	return ""
}

// fetch downloads a build whose checksum the library pins, or finds it in the cache.
func (o options) fetch(ctx context.Context, major int) (string, error) {
	if major == 0 {
		major = newestMajor
	}
	version, ok := pinnedVersions[major]
	if !ok {
		return "", fmt.Errorf("none is offered for PostgreSQL %d", major)
	}
	installed, err := o.download.Acquire(ctx, embeddedpostgres.BinaryRequest{Version: version, GOOS: runtime.GOOS, GOARCH: runtime.GOARCH})
	if err != nil {
		return "", err
	}
	if installed.Release != nil {
		// The lease only holds off pruning of the cache, which payonce never does.
		err = installed.Release()
	}
	for dir := installed.Dir; strings.HasPrefix(dir, sharedCache); dir = filepath.Dir(dir) {
		err = errors.Join(err, os.Chmod(dir, 0o755)) //nolint:gosec // public programs, which another user must reach
	}
	return filepath.Join(installed.Dir, "bin"), err
}

func installAdvice(major int) string {
	needed, debian, conda, brew := fmt.Sprintf("%d or later", oldestMajor), "postgresql", "postgresql", newestMajor
	if major != 0 {
		needed = fmt.Sprintf("%d, which made this data,", major)
		debian, conda, brew = fmt.Sprintf("postgresql-%d", major), fmt.Sprintf("postgresql=%d", major), major
	}
	return fmt.Sprintf(`PostgreSQL %s is not installed and could not be downloaded. Install it with one of
  apt install %s
  brew install postgresql@%d
  conda install -c conda-forge %s
or set %s to the directory of its programs, or use a server of your own through database_url.`,
		needed, debian, brew, conda, binVariable)
}
