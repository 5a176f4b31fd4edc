//go:build unix

package embedded

import (
	"bufio"
	"context"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"

	"github.com/stretchr/testify/require"
)

const childDirVariable = "EMBEDDED_TEST_CHILD_DIR"

func TestMain(m *testing.M) {
	if dir := os.Getenv(childDirVariable); dir != "" {
		fmt.Println(actAsPayonce(dir))
		return
	}
	m.Run()
}

// actAsPayonce prints the URL and, on Ctrl-C, uses the database once more before closing it.
func actAsPayonce(dir string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	server, err := Start(ctx, dir, Setting("fsync", "off"))
	if err != nil {
		return err
	}
	defer server.Close()
	fmt.Println(server.URL())
	<-ctx.Done()
	_, err = query(server.URL(), "SELECT pg_sleep(0.1); "+writeNote)
	return err
}

func startChild(t *testing.T, dir string) (child *exec.Cmd, url string, lines *bufio.Scanner) {
	t.Helper()
	child = exec.CommandContext(t.Context(), os.Args[0])
	child.Env = append(os.Environ(), childDirVariable+"="+dir)
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	out, err := child.StdoutPipe()
	require.NoError(t, err)
	require.NoError(t, child.Start())
	lines = bufio.NewScanner(out)
	require.True(t, lines.Scan())
	return child, lines.Text(), lines
}

func TestCtrlCLeavesTheServerUpForTheDrain(t *testing.T) {
	t.Parallel()
	child, url, lines := startChild(t, t.TempDir())
	require.NoError(t, syscall.Kill(-child.Process.Pid, syscall.SIGINT))
	require.True(t, lines.Scan())
	require.Equal(t, "<nil>", lines.Text())
	require.NoError(t, child.Wait())
	_, err := query(url, readNote)
	require.ErrorIs(t, err, syscall.ECONNREFUSED)
}

func TestTheServerOfAKilledProcessIsAdopted(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	child, url, _ := startChild(t, dir)
	started := mustQuery(t, url, startedAt)
	require.NoError(t, child.Process.Kill())
	require.Error(t, child.Wait())

	server := start(t, dir)
	require.Equal(t, started, mustQuery(t, server.URL(), startedAt))
	require.NoError(t, server.Close())
	require.False(t, server.running())
}

func TestAKilledServerComesBackOnTheSameAddress(t *testing.T) {
	t.Parallel()
	server := start(t, t.TempDir(), Throwaway())
	url := server.URL()
	started := mustQuery(t, url, writeNote+"; "+startedAt)
	var pid int
	require.NoError(t, server.home.read(launchedFile, &pid))
	require.NoError(t, syscall.Kill(pid, syscall.SIGKILL))

	requireNoteSoon(t, url)
	require.NotEqual(t, started, mustQuery(t, url, startedAt))
}

func TestAProcessIDReusedAfterARebootDoesNotBlockTheStart(t *testing.T) {
	t.Parallel()
	server := start(t, t.TempDir(), Throwaway())
	require.NoError(t, server.Crash())
	bystander := server.Command(t.Context(), "/bin/sleep", "600")
	require.NoError(t, bystander.Start())
	t.Cleanup(func() { _ = bystander.Wait() })
	pid := bystander.Process.Pid
	require.NoError(t, server.home.write(launchedFile, pid))
	require.NoError(t, os.WriteFile(server.home.path("data", "postmaster.pid"), []byte(strconv.Itoa(pid)+"\n"), 0o644))

	require.NoError(t, server.Restart())
	require.NoError(t, bystander.Process.Signal(syscall.Signal(0)))
}

func TestACopyOfTheDirectoryOpensAndIsMadePrivate(t *testing.T) {
	t.Parallel()
	dir := t.TempDir()
	original := start(t, dir, Throwaway())
	mustQuery(t, original.URL(), writeNote)
	require.NoError(t, original.Close())

	closedParent := t.TempDir() // as /root is
	require.NoError(t, os.Chmod(closedParent, 0o700))
	copied := filepath.Join(closedParent, "copy")
	require.NoError(t, os.CopyFS(copied, os.DirFS(dir)))
	server := start(t, copied, Throwaway())
	require.Equal(t, "kept", mustQuery(t, server.URL(), readNote))
	for _, private := range []string{closedParent, string(server.home), server.DataDir()} {
		info, err := os.Stat(private)
		require.NoError(t, err)
		require.Equal(t, os.FileMode(0o700), info.Mode().Perm(), private)
	}
}

func TestTheServerSeesNoSecretOfOurs(t *testing.T) {
	t.Setenv("STRIPE_SECRET_KEY", "sk_test_private")
	t.Setenv("PGDATA", "/elsewhere")
	environment := strings.Join(tools{}.command(t.Context(), "postgres").Env, "\n")
	require.NotContains(t, environment, "sk_test_private")
	require.NotContains(t, environment, "PGDATA")
}
