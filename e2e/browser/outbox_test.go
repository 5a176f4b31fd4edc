package browser_test

import (
	"context"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"

	"github.com/chromedp/cdproto/network"
	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/client/js"
	"github.com/payonce/payonce/sandbox"
)

// merchant is a site on another origin than payonce's, with client/js as it ships.
type merchant struct {
	url   string
	price atomic.Value
}

// newMerchant's beforeToken, if any, may refuse or delay a token.
func newMerchant(t *testing.T, w *apptest.World, apiURL string, beforeToken func(*http.Request) bool) *merchant {
	t.Helper()
	m := &merchant{}
	m.price.Store("150.00")
	payonce, err := client.New(w.URL, w.SecretKey)
	require.NoError(t, err)
	mux := http.NewServeMux()
	mux.Handle("/", http.FileServer(http.Dir("testdata/merchant")))
	mux.Handle("/src/", http.FileServerFS(js.Files))
	mux.HandleFunc("/options.js", func(out http.ResponseWriter, _ *http.Request) {
		out.Header().Set("Content-Type", "text/javascript")
		// The longest backoff, so that events, not timers, drive these tests.
		_, _ = fmt.Fprintf(out, `export default {baseUrl: %q, backoffMs: 3600000, timeoutMs: 60000,
			getToken: async ({order_id}) => (await fetch("/token/" + order_id)).text()}`, apiURL)
	})
	mux.HandleFunc("/token/{order}", func(out http.ResponseWriter, r *http.Request) {
		if beforeToken != nil && !beforeToken(r) {
			return
		}
		params := client.CheckoutParams{OrderID: r.PathValue("order"), Amount: m.price.Load().(string), Currency: "ZMW"}
		if checkout, err := payonce.CreateCheckout(r.Context(), params); err == nil {
			_, _ = out.Write([]byte(checkout.Token))
		}
	})
	site := httptest.NewServer(mux)
	t.Cleanup(site.Close)
	m.url = site.URL
	return m
}

func (page *tab) pay(order, amount, phoneEnding string) (key string) {
	page.t.Helper()
	return eval[string](page, fmt.Sprintf(`outbox.pay({order_id: %q, amount: %q, currency: "ZMW",
		method: {type: "mobile_money", phone: "0961234%s"}}).then((entry) => entry.key)`, order, amount, phoneEnding))
}

func (page *tab) setOffline(offline bool) {
	page.t.Helper()
	_, err := chromedp.Call(page.ctx, network.OverrideNetworkState, network.OverrideNetworkStateParams{
		Offline: offline, DownloadThroughput: -1, UploadThroughput: -1,
	})
	require.NoError(page.t, err)
}

func TestTheOutboxOnAMerchantsOwnSite(t *testing.T) {
	t.Parallel()
	b, w := newBrowser(t), apptest.New(t)
	open := func(t *testing.T, m *merchant) *tab {
		page := (&browser{t, b.ctx}).open(m.url)
		page.sees("output", "[]")
		return page
	}
	paymentsOf := func(order string) []apptest.Payment {
		return apptest.List[apptest.Payment](w.Get("/v1/payment_intents?order_id=" + order))
	}

	t.Run("it sends when the network returns, and only the latest cart", func(t *testing.T) {
		page := open(t, newMerchant(t, w, w.URL, nil))
		page.setOffline(true)
		page.pay("queued", "90.00", sandbox.PhoneApproves)
		page.pay("queued", "150.00", sandbox.PhoneApproves)
		page.sees("output", "[failed,saved]")
		page.setOffline(false)
		page.sees("output", "[failed,confirmed]")
		require.Len(t, paymentsOf("queued"), 1)
	})

	t.Run("a cart changed during a prompt cannot charge beside it", func(t *testing.T) {
		m := newMerchant(t, w, w.URL, nil)
		page := open(t, m)
		page.pay("repriced", "150.00", sandbox.PhoneWaits)
		page.sees("output", "[needs_payer]")
		m.price.Store("200.00")
		page.pay("repriced", "200.00", sandbox.PhoneApproves)
		page.sees("output", "[needs_payer,needs_attention]")

		page.do(chromedp.Reload())
		require.NoError(t, w.Sandbox.Approve(paymentsOf("repriced")[0].ID))
		page.sees("output", "[confirmed,needs_attention]")
		require.Len(t, paymentsOf("repriced"), 1)
	})

	t.Run("a cancel after a lost reply finds that it was paid", func(t *testing.T) {
		link := w.NewLink()
		page := open(t, newMerchant(t, w, link.URL, nil))
		link.Lose(1, true)
		key := page.pay("cancelled", "150.00", sandbox.PhoneApproves)
		page.sees("output", "[pending_confirmation]")
		eval[any](page, fmt.Sprintf("outbox.cancel(%q)", key))
		page.sees("output", "[confirmed]")
	})

	t.Run("a phone whose clock is a day slow pays at the second tap", func(t *testing.T) {
		page := open(t, newMerchant(t, w, w.URL, nil))
		eval[bool](page, "{ const now = Date.now; Date.now = () => now() - 86400000; true }")
		page.pay("slow-clock", "150.00", sandbox.PhoneApproves)
		page.sees("output", "[failed]")
		page.pay("slow-clock", "150.00", sandbox.PhoneApproves)
		page.sees("output", "[failed,confirmed]")
	})

	t.Run("Background Sync delivers after the page has closed", func(t *testing.T) {
		var workerAsked atomic.Bool
		pageClosed, notePageClosed := context.WithCancel(t.Context())
		defer notePageClosed()
		m := newMerchant(t, w, w.URL, func(r *http.Request) bool {
			if r.Referer() != "http://"+r.Host+"/worker.js" {
				return false
			}
			workerAsked.Store(true)
			<-pageClosed.Done()
			return true
		})
		page := open(t, m)
		eval[bool](page, `navigator.serviceWorker.register("worker.js", {type: "module"})
			.then(() => navigator.serviceWorker.ready).then(() => true)`)
		page.pay("background", "150.00", sandbox.PhoneApproves)
		apptest.Eventually(t, "the worker to wake", workerAsked.Load)
		page.close()
		notePageClosed()

		apptest.Eventually(t, "the payment", func() bool { return len(paymentsOf("background")) == 1 })
		(&browser{t, b.ctx}).open(m.url).sees("output", "[confirmed]")
		require.Len(t, w.Sandbox.Charges(paymentsOf("background")[0].ID), 1)
	})
}
