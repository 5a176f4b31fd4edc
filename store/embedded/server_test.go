package embedded

import (
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"
)

func TestDataIsDurableAndSurvivesARestartOnATakenPort(t *testing.T) {
	t.Parallel()
	dir := filepath.Join(t.TempDir(), "it's [my] däta")
	first := start(t, dir)
	for _, setting := range []string{"fsync", "synchronous_commit", "full_page_writes"} {
		require.Equal(t, "on", mustQuery(t, first.URL(), "SHOW "+setting))
	}
	mustQuery(t, first.URL(), writeNote)
	require.NoError(t, first.Close())
	require.ErrorIs(t, first.Restart(), errClosed)

	squatter, err := new(net.ListenConfig).Listen(t.Context(), "tcp", first.Addr())
	require.NoError(t, err, "Close stops the server")
	defer squatter.Close()
	require.Equal(t, "kept", mustQuery(t, start(t, dir).URL(), readNote))
}

func TestTheLastOfSeveralUsersStopsTheServer(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	servers := make([]*Server, 4)
	var starts errgroup.Group
	for i := range servers {
		starts.Go(func() (err error) {
			servers[i], err = Start(t.Context(), dir, Throwaway())
			return err
		})
	}
	require.NoError(t, starts.Wait())
	started := mustQuery(t, servers[0].URL(), startedAt)
	for _, server := range servers {
		require.Equal(t, started, mustQuery(t, server.URL(), startedAt))
		require.NoError(t, server.Close())
	}
	require.False(t, servers[0].running())
}

func TestCrashKeepsCommitsAndStaysDownUntilRestart(t *testing.T) {
	t.Parallel()
	server := start(t, t.TempDir(), Throwaway(), Setting("max_connections", "17"))
	url := server.URL()
	mustQuery(t, url, writeNote)

	require.NoError(t, server.Crash())
	require.Never(t, server.running, 2*watchInterval, pollInterval)
	require.NoError(t, server.Restart())

	require.Contains(t, wholeLog(t, server), "redo", "the stop made no checkpoint")
	require.Equal(t, "kept", mustQuery(t, url, readNote))
	require.Equal(t, "17", mustQuery(t, url, "SHOW max_connections"))
}

func TestOthersAreKeptOutAndValuesAreNotLogged(t *testing.T) {
	t.Parallel()
	server := start(t, t.TempDir(), Throwaway())
	_, err := query(strings.Replace(server.URL(), server.access.Password, "guess", 1), "SELECT 1")
	require.True(t, hasCode(err, invalidPassword), err)
	require.Equal(t, "scram-sha-256", mustQuery(t, server.URL(), "SELECT string_agg(DISTINCT auth_method, ',') FROM pg_hba_file_rules"))
	require.Equal(t, loopback, mustQuery(t, server.URL(), "SHOW listen_addresses"))
	require.Empty(t, mustQuery(t, server.URL(), "SHOW unix_socket_directories"))

	_, err = query(server.URL(), "CREATE TABLE phones (n text PRIMARY KEY); INSERT INTO phones VALUES ('0961234567'), ('0961234567')")
	require.Error(t, err)
	require.Contains(t, wholeLog(t, server), "duplicate key")
	require.NotContains(t, wholeLog(t, server), "0961234567")
}

func TestAStandbyFollowsAndToolsReachIt(t *testing.T) {
	t.Parallel()
	primary := start(t, t.TempDir(), Throwaway())
	standby := start(t, t.TempDir(), Throwaway(), StandbyOf(primary))
	mustQuery(t, primary.URL(), writeNote)
	requireNoteSoon(t, standby.URL())

	dump, err := standby.Command(t.Context(), "pg_dump").Output()
	require.NoError(t, err)
	require.Contains(t, string(dump), "kept")
}

func TestAFailedStartSaysWhyAndLosesNothing(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	server := start(t, dir, Throwaway())
	mustQuery(t, server.URL(), writeNote)
	require.NoError(t, server.Close())

	_, err := Start(t.Context(), dir, Setting("no_such_setting", "1"))
	require.ErrorContains(t, err, "no_such_setting")

	for missing, want := range map[string]string{
		server.home.path(accessFile):           "its password is not",
		server.home.path("data", "PG_VERSION"): "not a whole PostgreSQL data directory",
	} {
		require.NoError(t, os.Rename(missing, missing+".away"))
		_, err = Start(t.Context(), dir)
		require.ErrorContains(t, err, want)
		require.NoError(t, os.Rename(missing+".away", missing))
	}
	require.Equal(t, "kept", mustQuery(t, start(t, dir, Throwaway()).URL(), readNote))
}

// wholeLog is all that this run logged. Refused pings during a slow start can fill the tail.
func wholeLog(t *testing.T, server *Server) string {
	t.Helper()
	text, err := os.ReadFile(server.home.path(logFile))
	require.NoError(t, err)
	return string(text)
}
