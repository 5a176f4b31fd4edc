package console_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/webhooks"
)

func TestSearchFindsAPaymentByWhateverThePayerHas(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	mobile := w.Create("mobile", apptest.MobileMoney("+260961234567").With("order_id", "Order 7")).Payment()
	mpesa := w.Create("mpesa", apptest.MobileMoney("+254712345678").With("currency", "KES")).Payment()
	card := w.Create("card", apptest.Card(sandbox.CardApproves)).Payment()
	elsewhere := w.NewAccount("other").Create("x", apptest.Card(sandbox.CardApproves).With("order_id", "order-9")).Payment()
	refund := apptest.Decode[models.RefundView](w.Refund(card.ID, "refund", apptest.Body{"all": true}))
	apptest.Eventually(t, "a receipt", func() bool { mpesa = w.Read(mpesa.ID); return mpesa.Receipt != nil })
	id, _ := models.ParseReference(mpesa.ID)

	b := signedIn(t, w)
	for want, queries := range map[string][]string{
		mobile.ID:    {"+260961234567", "096 123 4567", "260-96-1234567", "Order 7", " Order 7 "},
		mpesa.ID:     {"0712345678", *mpesa.Receipt, strings.ToLower(*mpesa.Receipt), models.ShortReference(id), id.String(), strings.ToUpper(mpesa.ID), mpesa.ID[:16]},
		card.ID:      {*card.GatewayID, *card.Receipt, refund.ID, *refund.GatewayID},
		elsewhere.ID: {"order-9", "ORDER-9"},
	} {
		for _, q := range queries {
			require.Equal(t, []string{want}, b.get("/console/payments?q="+url.QueryEscape(q)).ok().payments(), q)
		}
	}
	for _, q := range []string{"0961234568", "Order", "%", mpesa.ID[:12], "a\x00\xff", strings.Repeat("é", 600)} {
		require.Contains(t, b.get("/console/payments?q="+url.QueryEscape(q)).ok().text(), "No payment matches", q)
	}
}

func TestListsArePagedWithoutGapsOrRepeats(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	var made []string
	for i := range 53 {
		made = append(made, w.Create(fmt.Sprint(i), apptest.MobileMoney("+260961234908")).Payment().ID)
	}
	b, today := signedIn(t, w), w.App.Finance.Today()
	for _, path := range []string{
		"/console/payments", "/console/payments?q=0961234908", "/console/payments?status=open&currency=ZMW&gateway=mtn-zm&to=" + today,
		"/console/report/transactions?movement=closing_pending&from=" + today + "&to=" + today,
	} {
		first := b.get(path).ok()
		require.Len(t, first.payments(), 50, path)
		last := b.get(first.first(`href="([^"]+)" rel="next"`)).ok()
		require.ElementsMatch(t, made, append(first.payments(), last.payments()...), path)
		require.NotContains(t, last.body, `rel="next"`)
	}
	require.Empty(t, b.get("/console/payments?status=succeeded").ok().payments())
}

func TestBadLinksGetAnExplanation(t *testing.T) {
	t.Parallel()
	b := signedIn(t, apptest.New(t))
	for path, status := range map[string]int{
		"/nowhere": 404, "/payments/pay_1": 404, "/discrepancies/dis_" + strings.Repeat("0", 32): 404, "/statements/x": 404, "/statements/sample.csv": 404,
		"/payments?after=!": 422, "/payments?from=soon": 422, "/payments?status=x": 422, "/discrepancies?gateway=%00": 422,
		"/report?from=2027-02-01&to=2027-01-01": 422, "/report/transactions?movement=x": 422, "/report/download?file=x": 404,
	} {
		answer := b.get("/console" + path)
		require.Equal(t, status, answer.status, path)
		require.Contains(t, answer.body, `role="alert"`, path)
	}
}

func TestCheckNowAsksTheGatewayAndTheTimelineShowsIt(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	merchant := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) {}))
	t.Cleanup(merchant.Close)
	_, err := webhooks.AddEndpoint(t.Context(), w.App.Store, "shop", merchant.URL+"/hook?secret=hush")
	require.NoError(t, err)
	p := w.Create("key", apptest.MobileMoney("+260961234"+sandbox.PhoneDeclinesSilently)).Payment()
	b, path := signedIn(t, w), "/console/payments/"+p.ID
	apptest.Eventually(t, "the refusal", func() bool { return strings.Contains(b.post(path+"/check").ok().text(), "Failed") })
	require.Contains(t, b.post(path+"/check").text(), "nothing has changed")

	require.NoError(t, w.Sandbox.Approve(p.ID))
	checked := b.post(path + "/check").ok().text()
	for _, want := range []string{"The gateway had news", "Status check SUCCESSFUL", "Late success", "+26096*****10"} {
		require.Contains(t, checked, want)
	}
	apptest.Eventually(t, "the delivery", func() bool {
		return strings.Contains(b.get(path).text(), "payment_intent.succeeded "+strings.TrimPrefix(merchant.URL, "http://"))
	})
	require.NotContains(t, b.get(path).body, "hush")

	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpQuery, Kind: sandbox.CutBefore})
	require.Contains(t, b.post(path+"/check").text(), "The gateway did not answer")
}
