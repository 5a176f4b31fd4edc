package console_test

import (
	"bufio"
	"context"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli"
)

// startDemo signs in with what the banner prints.
func startDemo(t *testing.T, dataDir string) (b *browser, stop func()) {
	ctx, cancel := context.WithCancel(t.Context())
	banner, out := io.Pipe()
	done := make(chan struct{})
	go func() {
		defer close(done)
		defer out.Close()
		cli.Run(ctx, []string{"demo", "--listen", "127.0.0.1:0", "--data-dir", dataDir}, out, t.Output())
	}()
	stop = func() { cancel(); _ = banner.Close(); <-done }
	t.Cleanup(stop)
	var printed string
	for lines := bufio.NewScanner(banner); !strings.Contains(printed, "po_fk_") && lines.Scan(); {
		printed += lines.Text() + "\n"
	}
	found := regexp.MustCompile(`(?s)Console +(http://\S+)/console\n.*(po_fk_\S+)`).FindStringSubmatch(printed)
	require.NotNil(t, found, printed)
	b = newBrowserAt(t, found[1])
	b.token = b.signIn(found[2]).ok().value("csrf")
	return b, stop
}

func TestTheDemosHistoryIsMadeOnceAndItsStatementShowsThePlantedDifferences(t *testing.T) {
	t.Parallel()
	dataDir := t.TempDir()
	b, stop := startDemo(t, dataDir)
	kinds := func(query string) []string {
		return b.get("/console/discrepancies?" + query).ok().all(`dis_\w+"><b>([^<]+)`)
	}
	require.Subset(t, kinds(""), []string{"Stuck pending", "Dispute", "Late success", "Amount mismatch"})
	require.Equal(t, []string{"Stuck pending"}, kinds("gateway=mtn-zm"))
	require.ElementsMatch(t, []string{"Late success", "Stuck pending"}, kinds("gateway=airtel-zm"), "its statement agrees")

	statement := b.get("/console/statements/sample.csv").ok().body
	b.submit(b.upload("sample-statement.csv", statement, "gateway", "mtn-zm").ok(), importPath).ok()
	apptest.Eventually(t, "the gateway's answers", func() bool { return len(kinds("gateway=mtn-zm")) >= 5 })
	require.ElementsMatch(t, []string{"Stuck pending", "Amount mismatch", "Only in our books", "Only at the gateway", "Late success"}, kinds("gateway=mtn-zm"))
	collected := func() []string { return b.get("/console").ok().all(`</h2><b>([^<]+)`) }
	before := collected()
	require.Len(t, before, 3)

	stop()
	b, _ = startDemo(t, dataDir)
	require.Equal(t, before, collected())
	require.Equal(t, statement, b.get("/console/statements/sample.csv").body)
	require.Contains(t, b.get("/console/payments").text(), "Sample data")
}
