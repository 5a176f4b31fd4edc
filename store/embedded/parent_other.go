//go:build unix && !linux

package embedded

import "syscall"

// Only Linux can tie a process's life to its parent's.
func endWithParent(*syscall.SysProcAttr) {}
