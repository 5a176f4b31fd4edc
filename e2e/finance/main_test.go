// Package finance_test drives reports, statements, discrepancies and sign-off over HTTP.
package finance_test

import (
	"flag"
	"testing"

	"github.com/payonce/payonce/apptest"
)

func TestMain(m *testing.M) {
	// The command line is parsed later, and overrides these.
	_ = flag.Set("rapid.seed", "1")
	_ = flag.Set("rapid.checks", "12")
	_ = flag.Set("rapid.nofailfile", "true")
	apptest.Main(m)
}
