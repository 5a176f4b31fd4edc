// Package browser_test drives payonce's pages in real Chromium.
package browser_test

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"testing"
	"time"

	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/store/dbtest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// patience bounds one step. It is long because other packages' tests share the processor.
const patience = 60 * time.Second

// browser is one Chromium with an empty profile, which its tabs share.
type browser struct {
	t   *testing.T
	ctx context.Context
}

func newBrowser(t *testing.T) *browser {
	t.Helper()
	options := append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(dbtest.Need(t, "chromium")),
		chromedp.DisableGPU,
		chromedp.NoFirstRun,
		chromedp.Flag("disable-background-networking", true),
		chromedp.Flag("disable-component-update", true),
		chromedp.Flag("disable-sync", true),
		chromedp.Flag("disable-quic", true),
		// Chromium will not start as root with its sandbox on.
		chromedp.Flag("no-sandbox", os.Geteuid() == 0),
	)
	allocator, release := chromedp.NewExecAllocator(context.Background(), options...)
	t.Cleanup(release)
	ctx, quit := chromedp.NewContext(allocator)
	t.Cleanup(quit)
	require.NoError(t, chromedp.Do(ctx), "start Chromium")
	return &browser{t, ctx}
}

// tab fails the test if a step fails or a script on its page throws.
type tab struct {
	t     *testing.T
	ctx   context.Context
	close context.CancelFunc
}

func (b *browser) open(url string) *tab {
	b.t.Helper()
	ctx, closeTab := chromedp.NewContext(b.ctx, chromedp.WithListener(func(event any) {
		if thrown, ok := event.(*runtime.EventExceptionThrown); ok {
			b.t.Errorf("the page threw: %v", &chromedp.ExceptionError{ExceptionDetails: thrown.ExceptionDetails})
		}
	}))
	b.t.Cleanup(closeTab)
	require.NoError(b.t, chromedp.Do(ctx), "open a tab")
	page := &tab{b.t, ctx, closeTab}
	page.do(chromedp.Navigate(url))
	return page
}

func run[T any](page *tab, action chromedp.Action[T]) T {
	page.t.Helper()
	ctx, cancel := context.WithTimeout(page.ctx, patience)
	defer cancel()
	value, err := chromedp.Run(ctx, action)
	require.NoError(page.t, err)
	return value
}

// eval returns a script's value, awaiting it if it is a promise.
func eval[T any](page *tab, script string) T {
	page.t.Helper()
	return run(page, chromedp.Evaluate[T](script, chromedp.EvalAwaitPromise))
}

func (page *tab) do(steps ...chromedp.Action[chromedp.Void]) {
	page.t.Helper()
	run(page, chromedp.Steps(steps...))
}

func (page *tab) click(selector string) {
	page.t.Helper()
	page.do(chromedp.WaitEnabled(chromedp.CSS(selector)), chromedp.Click(chromedp.CSS(selector)))
}

func textOf(selector string) string {
	return fmt.Sprintf(`document.querySelector(%q)?.innerText ?? ""`, selector)
}

func (page *tab) text(selector string) string {
	page.t.Helper()
	return eval[string](page, textOf(selector))
}

// sees waits until the element's text contains want, through any navigation.
func (page *tab) sees(selector, want string) {
	page.t.Helper()
	require.EventuallyWithT(page.t, func(c *assert.CollectT) {
		text, err := chromedp.Run(page.ctx, chromedp.Evaluate[string](textOf(selector)))
		require.NoError(c, err)
		require.Contains(c, text, want, selector)
	}, patience, 20*time.Millisecond)
}

// screenshot saves the whole page as name.png, if PAYONCE_SCREENSHOTS names a directory.
func (page *tab) screenshot(name string) {
	page.t.Helper()
	if dir := os.Getenv("PAYONCE_SCREENSHOTS"); dir != "" {
		image := run(page, chromedp.FullScreenshot(100))
		require.NoError(page.t, os.WriteFile(filepath.Join(dir, name+".png"), image, 0o600))
	}
}

// screenshotScale draws sharper only when someone will look: it costs four times the pixels.
func screenshotScale() float64 {
	if os.Getenv("PAYONCE_SCREENSHOTS") != "" {
		return 2
	}
	return 1
}
