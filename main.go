// Command payonce makes one payment for each key, never two, and always finds out how it ended.
package main

import (
	"os"

	"github.com/payonce/payonce/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }
