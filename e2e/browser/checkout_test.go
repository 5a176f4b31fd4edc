package browser_test

import (
	"fmt"
	"math"
	"net/http"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli/demo/checkout"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func newShop(t *testing.T) *apptest.World {
	t.Helper()
	w := apptest.New(t)
	mountShop(t, w)
	return w
}

func mountShop(t *testing.T, w *apptest.World) {
	t.Helper()
	shop, err := checkout.New(w.URL, w.SecretKey, w.Sandbox)
	require.NoError(t, err)
	w.Server.Mount(checkout.Path, shop)
}

func (page *tab) enterPhone(number string) {
	page.t.Helper()
	page.click("label:has(#by-phone)")
	page.do(chromedp.SetValue(chromedp.ID("phone"), number))
}

func (page *tab) chooseCard(token string) {
	page.t.Helper()
	page.click("label:has(#by-card)")
	page.do(chromedp.SetValue(chromedp.ID("card"), token))
}

func TestACutConnectionAndAClosedPageChargeOnce(t *testing.T) {
	t.Parallel()
	b, w := newBrowser(t), newShop(t)
	link := w.NewLink()
	page := b.open(link.URL + "/checkout")
	for round := range 20 {
		if round%2 == 0 {
			page.chooseCard(sandbox.CardApproves)
		} else {
			page.enterPhone("096 123 4" + sandbox.PhoneApproves)
		}
		link.Lose(math.MaxInt, round%4 >= 2)
		page.click("#pay")
		page.sees("#status-title", "Pending confirmation")
		key := page.text("#log code")
		committed := apptest.List[apptest.Payment](w.Get("/v1/payment_intents?idempotency_key=" + key))
		require.Len(t, committed, 1, "round %d", round)
		page.close()

		link.Lose(0, false)
		page = b.open(link.URL + "/checkout/")
		page.sees("#status-title", "Confirmed")
		page.sees("#log", "201 Replayed")
		page.sees("#charges", "1")
		require.Equal(t, key, page.text("#log code"))
		charges := w.Sandbox.Charges(committed[0].ID)
		require.Len(t, charges, 1)
		require.Equal(t, sandbox.Succeeded, charges[0].Status)
		require.Len(t, w.Sandbox.AllCharges(), round+1)

		page.click("#new-order")
		page.sees("#status-title", "Ready to pay")
	}
}

func TestTheCheckoutPage(t *testing.T) {
	t.Parallel()
	b, w := newBrowser(t), newShop(t)
	page := b.open(w.URL + "/checkout/")
	story := func(name string, steps func(t *testing.T, page *tab)) {
		t.Run(name, func(t *testing.T) {
			page := &tab{t, page.ctx, page.close}
			page.do(chromedp.EmulateViewport(1240, 690, chromedp.EmulateScale(screenshotScale())))
			page.click("#new-order")
			page.sees("#status-title", "Ready to pay")
			page.enterPhone("096 123 4" + sandbox.PhoneWaits)
			steps(t, page)
		})
	}

	story("lost replies, a dropped callback and a changed payload", func(t *testing.T, page *tab) {
		page.screenshot("checkout-ready")
		page.click("#lose-reply")
		page.click("#drop-callback")
		page.click("#pay")
		page.sees("#log", "Attempt 3")
		page.click("#approve")
		page.sees("#handset", "ZMW 150.00 paid")
		require.NotEqual(t, "Confirmed", page.text("#status-title"), "no reply has reached the page")
		page.click("#lose-reply")
		page.sees("#status", "payonce asked the gateway")
		require.Zero(t, w.Sandbox.Requests(sandbox.MTN, sandbox.OpCallback))
		page.screenshot("checkout")

		page.click("#drop-callback")
		page.click("#tamper")
		page.sees("#tamper-result", "409 idempotency_key_reused")
		require.Equal(t, "Confirmed", page.text("#status-title"))
		require.Len(t, w.Sandbox.AllCharges(), 1)
	})

	story("many taps in two tabs while offline", func(t *testing.T, page *tab) {
		before := len(w.Sandbox.AllCharges())
		page.click("#offline")
		page.do(chromedp.DoubleClick(chromedp.ID("pay")))
		page.click("#pay")
		page.sees("#status-title", "Saved on this device")
		second := b.open(w.URL + "/checkout/")
		second.click("#pay")
		second.sees("#log code", page.text("#log code"))
		require.Equal(t, "0", second.text("#requests"))

		second.click("#offline")
		second.click("#approve")
		second.sees("#status-title", "Confirmed")
		second.close()
		page.sees("#status-title", "Confirmed")
		require.Equal(t, "1", page.text("#keys"))
		require.Len(t, w.Sandbox.AllCharges(), before+1)
	})

	story("on a phone, a mistyped number, a decline and then a payment", func(t *testing.T, page *tab) {
		page.do(chromedp.EmulateViewport(360, 740, chromedp.EmulateMobile, chromedp.EmulateScale(screenshotScale())))
		page.enterPhone("<b>12</b>")
		page.click("#pay")
		page.sees("#status", "Not paid")
		page.sees("#status", "The phone number ")
		page.enterPhone("096 123 4" + sandbox.PhoneWaits)
		page.click("#pay")
		page.sees("#handset", "Pay ZMW 150.00?")
		page.sees("#status-title", "Waiting for you")
		page.screenshot("checkout-phone-prompt")
		page.click("#decline")
		page.sees("#status-title", "Not paid")
		page.sees("#charges-note", "1 declined")
		page.click("#pay")
		page.click("#approve")
		page.sees("#status-title", "Confirmed")
		page.sees("#charges-note", "1 paid, 1 declined")
		require.Equal(t, []string{"3", "1"}, []string{page.text("#keys"), page.text("#charges")})
		require.Equal(t, 360, eval[int](page, "document.documentElement.scrollWidth"), "nothing sticks out sideways")
		page.screenshot("checkout-phone")
	})

	story("a card waiting at the bank is cancelled, and another approved", func(_ *testing.T, page *tab) {
		page.chooseCard(sandbox.CardAuthentication)
		page.click("#pay")
		page.sees("#status-title", "Waiting for you")
		page.click("#cancel")
		page.sees("#status", "It was cancelled.")
		page.sees("#charges-note", "1 cancelled")
		page.click("#pay")
		page.click("#approve")
		page.sees("#status-title", "Confirmed")
		page.sees("#charges-note", "1 paid, 1 cancelled")
	})

	story("a saved payload that changes under its key needs attention", func(t *testing.T, page *tab) {
		before := len(w.Sandbox.AllCharges())
		page.click("#offline")
		page.click("#pay")
		page.sees("#status-title", "Saved on this device")
		order := eval[string](page, `localStorage.getItem("checkout:order")`)
		w.Create(page.text("#log code"), apptest.MobileMoney("096 765 4"+sandbox.PhoneWaits).With("order_id", order)).Payment()
		page.click("#offline")
		page.sees("#status-title", "Needs attention")
		page.sees("#log", "409 idempotency_key_reused")
		require.Len(t, w.Sandbox.AllCharges(), before+1)
	})

	story("a restarted demo starts a new order", func(t *testing.T, page *tab) {
		page.chooseCard(sandbox.CardApproves)
		page.click("#pay")
		page.sees("#status-title", "Confirmed")
		page.do(chromedp.Navigate("about:blank"))
		w.Restart()
		mountShop(t, w)
		page.do(chromedp.Navigate(w.URL + "/checkout/"))
		page.do(chromedp.WaitEnabled(chromedp.ID("pay")))
		require.Equal(t, "Ready to pay", page.text("#status-title"))
	})
}

func TestTheShopsBackendServesOnlyItsOwnOrdersAtItsOwnPrice(t *testing.T) {
	t.Parallel()
	payer := newShop(t).As("")
	const order = "shop-0123456789abcdef"
	path := fmt.Sprintf("/checkout/orders/%s/checkout", order)

	token := apptest.Decode[struct{ Token string }](payer.Post(path, apptest.Body{"amount": "1.00"})).Token
	request := apptest.MobileMoney("0961234900").With("order_id", order)
	payer.As(token).Create("k1", request.With("amount", "1.00")).Problem(http.StatusForbidden, models.CodeForbidden)
	require.Equal(t, "150.00", payer.As(token).Create("k1", request).Payment().Amount)

	require.Equal(t, http.StatusNotFound, payer.Post("/checkout/orders/order-1042/checkout", nil).Status)
	require.Equal(t, http.StatusForbidden, payer.Post(path, nil, "Sec-Fetch-Site", "cross-site").Status)
}
