//go:build unix

package embedded

import (
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	embeddedpostgres "github.com/fergusstrange/embedded-postgres/v2"
	"github.com/stretchr/testify/require"
)

// installation makes a bin directory whose programs only state their version.
// Its callers do not run in parallel: a fork during the write would leave the script busy.
func installation(t *testing.T, major int) string {
	t.Helper()
	dir, err := filepath.EvalSymlinks(t.TempDir())
	require.NoError(t, err)
	dir = filepath.Join(dir, "bin")
	require.NoError(t, os.Mkdir(dir, 0o755))
	for _, program := range []string{"postgres", "initdb", "pg_ctl", "psql", "createdb"} {
		script := fmt.Sprintf("#!/bin/sh\necho '%s (PostgreSQL) %d.2'\n", program, major)
		require.NoError(t, os.WriteFile(filepath.Join(dir, program), []byte(script), 0o755))
	}
	return dir
}

func installed(dirs ...string) options {
	return options{searchDirs: func() []string { return dirs }}
}

func TestLocate(t *testing.T) {
	v14, v15, v18, loneLink := installation(t, 14), installation(t, 15), installation(t, 18), t.TempDir()
	require.NoError(t, os.Symlink(filepath.Join(v15, "postgres"), filepath.Join(loneLink, "postgres")))
	downloadOnly := installed(v14)
	downloadOnly.download = embeddedpostgres.LocalProvider(filepath.Dir(v18))

	for name, tt := range map[string]struct {
		options   options
		dataMajor int
		want      string
	}{
		"the first that is new enough":     {installed(v14, v18, v15), 0, v18},
		"the version that made the data":   {installed(v18, v15), 15, v15},
		"the directory behind a lone link": {installed(loneLink), 0, v15},
		"the directory that was named":     {options{namedDir: v18}, 0, v18},
		"a download when none fits":        {downloadOnly, 0, v18},
	} {
		t.Run(name, func(t *testing.T) {
			found, err := tt.options.locate(t.Context(), owner{}, tt.dataMajor)
			require.NoError(t, err)
			require.Equal(t, tt.want, found.dir)
		})
	}

	_, err := options{namedDir: v18}.locate(t.Context(), owner{}, 15)
	require.ErrorContains(t, err, "is PostgreSQL 18, and the data was made by PostgreSQL 15")
	_, err = options{namedDir: t.TempDir()}.locate(t.Context(), owner{}, 0)
	require.ErrorContains(t, err, binVariable)
}

func TestAnAlteredDownloadIsRefusedWithAdvice(t *testing.T) {
	for dataMajor, want := range map[int]struct{ path, advice string }{
		0:  {"/18.", "apt install postgresql\n"},
		16: {"/16.", "apt install postgresql-16\n"},
	} {
		mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
			if !strings.HasPrefix(r.URL.Path, want.path) {
				w.WriteHeader(http.StatusNotFound)
			}
			_, _ = io.WriteString(w, "not the pinned build")
		}))
		defer mirror.Close()
		o := installed()
		o.download = embeddedpostgres.DownloadProvider{BaseURL: mirror.URL, CacheDir: t.TempDir()}

		_, err := o.locate(t.Context(), owner{}, dataMajor)
		require.ErrorContains(t, err, "SHA-256 mismatch")
		require.ErrorContains(t, err, want.advice)
		require.ErrorContains(t, err, binVariable)
	}
}
