//go:build unix

package binary_test

import (
	"os"
	"os/exec"
	"regexp"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
)

// process is a payonce that runs until it is signalled.
type process struct {
	t      *testing.T
	cmd    *exec.Cmd
	output string // the file that takes stdout and stderr
	exited chan struct{}
}

func (d *deployment) start(args ...string) *process {
	d.t.Helper()
	output, err := os.CreateTemp(d.dir, "output-")
	require.NoError(d.t, err)
	defer output.Close()
	p := &process{t: d.t, cmd: d.command(args...), output: output.Name(), exited: make(chan struct{})}
	p.cmd.Stdout, p.cmd.Stderr = output, output
	require.NoError(d.t, p.cmd.Start())
	go func() {
		_ = p.cmd.Wait() // the result is in ProcessState
		close(p.exited)
	}()
	d.t.Cleanup(func() {
		_ = p.cmd.Process.Signal(syscall.SIGTERM) // refused once it has exited
		p.wait()
		if d.t.Failed() {
			d.t.Logf("payonce %v printed:\n%s", args, p.printed())
		}
	})
	return p
}

func (p *process) printed() string {
	text, err := os.ReadFile(p.output)
	require.NoError(p.t, err)
	return string(text)
}

// await returns the submatches of the first output that fits a pattern.
func (p *process) await(pattern string) (match []string) {
	p.t.Helper()
	expression := regexp.MustCompile(pattern)
	apptest.Eventually(p.t, "the output "+pattern, func() bool {
		wasRunning := p.running()
		match = expression.FindStringSubmatch(p.printed())
		require.True(p.t, match != nil || wasRunning, "payonce exited")
		return match != nil
	})
	return match
}

func (p *process) address() string { return p.await(`"msg":"ready","listen":"([^"]+)"`)[1] }

func (p *process) running() bool {
	select {
	case <-p.exited:
		return false
	default:
		return true
	}
}

// signal goes to the whole process group, as a terminal's Ctrl-C does.
func (p *process) signal(signal syscall.Signal) {
	p.t.Helper()
	require.True(p.t, p.running(), "payonce exited by itself")
	require.NoError(p.t, syscall.Kill(-p.cmd.Process.Pid, signal))
}

func (p *process) wait() (exitCode int) {
	select {
	case <-p.exited:
	case <-time.After(apptest.Patience):
		p.t.Error("payonce did not stop")
		_ = p.cmd.Process.Kill()
		<-p.exited
	}
	return p.cmd.ProcessState.ExitCode()
}

func (p *process) stop(signal syscall.Signal) {
	p.t.Helper()
	p.signal(signal)
	require.Zero(p.t, p.wait())
}
