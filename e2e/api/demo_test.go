package api_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli"
)

// withDemo runs the demo until use returns. It passes a caller with the demo's key, and the webhook secret printed.
func withDemo(t *testing.T, args []string, use func(shop *apptest.Caller, secret string)) {
	ctx, stop := context.WithCancel(t.Context())
	banner, stdout := io.Pipe()
	exited := make(chan int)
	go func() {
		code := cli.Run(ctx, append([]string{"demo", "--listen", "127.0.0.1:0"}, args...), stdout, t.Output())
		_ = stdout.Close()
		exited <- code
	}()
	defer func() {
		stop()
		_, _ = io.Copy(io.Discard, banner)
		require.Zero(t, <-exited)
	}()
	printed, entry := map[string]string{}, regexp.MustCompile(`^  (\S.*?)  +(\S+)`)
	for lines := bufio.NewScanner(banner); printed["Webhook key"] == "" && lines.Scan() && !strings.HasPrefix(lines.Text(), "curl"); {
		if parts := entry.FindStringSubmatch(lines.Text()); parts != nil {
			printed[parts[1]] = parts[2]
		}
	}
	require.NotEmpty(t, printed["Webhook key"])
	use(apptest.NewCaller(t, printed["API"]).As(printed["Secret key"]), printed["Webhook key"])
}

func TestTheDemoKeepsOneEndpointAcrossRuns(t *testing.T) {
	t.Parallel()
	m := newMerchant(t, nil)
	args, secrets := []string{"--data-dir", t.TempDir(), "--webhook-url", m.url}, map[string]bool{}
	for run := 1; run <= 2; run++ {
		withDemo(t, args, func(shop *apptest.Caller, secret string) {
			secrets[secret] = true
			p := shop.Create(fmt.Sprint(run), apptest.Card(declinedCard)).Payment()
			apptest.Eventually(t, "the payment's last event", func() bool {
				return slices.ContainsFunc(m.deliveries(), func(d delivery) bool { return d.Data.ID == p.ID && d.Data.Version == p.Version })
			})
			for _, d := range m.deliveries() {
				require.True(t, d.signedWith(t, secret))
			}
		})
	}
	require.Len(t, secrets, 1)
}
