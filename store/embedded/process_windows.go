package embedded

import (
	"context"
	"fmt"
	"io"
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

const executableSuffix = ".exe"

// owner is always the caller on Windows: pg_ctl and initdb shed an administrator's rights themselves.
type owner struct{}

func chooseOwner(string) (owner, error) { return owner{}, nil }

func (owner) String() string { return "this user" }

func (owner) view(dir string) string { return dir }

func (owner) reclaim(string) error { return nil }

func (owner) apply(cmd *exec.Cmd) {
	// With a console of its own, the server misses the Ctrl-C that tells payonce to drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW}
}

func share(string, *exec.Cmd) (io.Closer, error) { return io.NopCloser(nil), nil }

// syncDir has nothing to do: Windows cannot sync a directory, and NTFS journals renames.
func syncDir(string) error { return nil }

func makePrivate(dir string) error {
	me, err := windows.GetCurrentProcessToken().GetTokenUser()
	if err != nil {
		return err
	}
	descriptor, err := windows.SecurityDescriptorFromString("D:P(A;OICI;FA;;;SY)(A;OICI;FA;;;" + me.User.Sid.String() + ")")
	if err != nil {
		return err
	}
	acl, _, err := descriptor.DACL()
	if err != nil {
		return err
	}
	return windows.SetNamedSecurityInfo(dir, windows.SE_FILE_OBJECT,
		windows.DACL_SECURITY_INFORMATION|windows.PROTECTED_DACL_SECURITY_INFORMATION, nil, nil, acl, nil)
}

func (s *Server) launch(ctx context.Context) error {
	// No output is captured: the server would inherit the pipe and hold it open.
	err := s.tools.command(ctx, "pg_ctl", "start", "--pgdata", s.home.data(), "--log", s.home.path(logFile),
		"--options", windows.ComposeCommandLine(s.serverArgs())).Run()
	if err != nil && !s.running() {
		return fmt.Errorf("%w:\n%s", err, s.home.logTail())
	}
	return nil
}

func (s *Server) running() bool { return s.pgCtl(context.Background(), "status") == nil }
