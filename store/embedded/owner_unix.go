//go:build unix

package embedded

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"os/user"
	"runtime"
	"strconv"
	"syscall"
)

const executableSuffix = ""

// owner is the user that PostgreSQL runs as. That is the caller, unless the
// caller is root, which PostgreSQL refuses.
type owner struct {
	other *syscall.Credential
}

func chooseOwner(data string) (owner, error) {
	if os.Geteuid() != 0 {
		return owner{}, nil
	}
	if stat, err := statOf(data); err == nil && stat.Uid != 0 {
		return owner{&syscall.Credential{Uid: stat.Uid, Gid: stat.Gid}}, nil
	}
	for _, name := range []string{"payonce", "postgres", "nobody"} {
		account, err := user.Lookup(name)
		if err != nil {
			continue
		}
		uid, uidErr := strconv.ParseUint(account.Uid, 10, 32)
		gid, gidErr := strconv.ParseUint(account.Gid, 10, 32)
		if uidErr == nil && gidErr == nil {
			return owner{&syscall.Credential{Uid: uint32(uid), Gid: uint32(gid)}}, nil
		}
	}
	return owner{}, errors.New("PostgreSQL will not run as root: add a user named payonce, or run as an ordinary user")
}

func (o owner) String() string {
	if o.other == nil {
		return "this user"
	}
	return fmt.Sprintf("user %d (PostgreSQL will not run as root, so it must be installed outside root's home)", o.other.Uid)
}

func (o owner) apply(cmd *exec.Cmd) {
	cmd.Dir = "/"
	// In a session of its own, the server misses the Ctrl-C that tells payonce to drain.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true, Credential: o.other}
}

// view is the name by which a command reaches the directory given to share.
// Going through the open descriptor needs no right to the directories above
// it, so the data can lie below /root with nothing opened up.
func (o owner) view(dir string) string {
	if o.other != nil && runtime.GOOS == "linux" {
		return "/proc/self/fd/3"
	}
	return dir
}

// share hands dir to the command as descriptor 3.
func share(dir string, cmd *exec.Cmd) (*os.File, error) {
	handle, err := os.Open(dir) //nolint:gosec // the configured data directory
	cmd.ExtraFiles = []*os.File{handle}
	return handle, err
}

// reclaim gives the owner a tree that root has made or copied.
func (o owner) reclaim(dir string) error {
	stat, err := statOf(dir)
	if err != nil || o.other == nil || stat.Uid == o.other.Uid {
		return err
	}
	root, err := os.OpenRoot(dir)
	if err != nil {
		return err
	}
	defer root.Close()
	give := func(name string) error { return root.Lchown(name, int(o.other.Uid), int(o.other.Gid)) }
	err = fs.WalkDir(root.FS(), ".", func(name string, _ fs.DirEntry, err error) error {
		if err != nil || name == "." {
			return err
		}
		return give(name)
	})
	if err != nil {
		return err
	}
	return give(".") // last, because it marks the job as done
}

func makePrivate(dir string) error {
	stat, err := statOf(dir)
	if err != nil {
		return err
	}
	if int(stat.Uid) != os.Geteuid() {
		return fmt.Errorf("%s belongs to user %d: run payonce as that user", dir, stat.Uid)
	}
	return os.Chmod(dir, 0o700) //nolint:gosec // a directory needs its search bit
}

func statOf(path string) (stat syscall.Stat_t, err error) {
	if err := syscall.Stat(path, &stat); err != nil {
		return stat, &fs.PathError{Op: "stat", Path: path, Err: err}
	}
	return stat, nil
}

func syncDir(dir string) error {
	handle, err := os.Open(dir) //nolint:gosec // the configured data directory
	if err != nil {
		return err
	}
	return errors.Join(handle.Sync(), handle.Close())
}
