//go:build !unix

package main

import "os"

// Only Unix can pause a process. Elsewhere, sending these fails and the drill says so.
var freeze, thaw os.Signal
