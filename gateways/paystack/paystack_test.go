package paystack

import (
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"io"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{Name: sandbox.Paystack, New: New, Currency: "NGN"}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func data(members string) string { return `{"status":true,"data":{` + members + `}}` }

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"script for a page":     {Body: data(`"authorization_url":"javascript:pay()"`), Trouble: true},
		"duplicate, in words":   {Status: 400, Body: `{"status":false,"message":"Duplicate Transaction Reference"}`, Trouble: true},
		"currency not accepted": {Status: 400, Body: `{"status":false,"message":"Currency not supported by merchant"}`, Want: models.OutcomeRefused, Failure: models.FailGatewayRefused},
		"a proxy's 400":         {Status: 400, Body: "<html></html>", Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Query, readings{
		"partly refunded":     {Body: data(`"status":"reversal-pending","amount":"15000","metadata":0`), Want: models.OutcomeSucceeded, Money: "NGN 150.00"},
		"a hundredth":         {Body: data(`"status":"success","amount":150,"currency":"NGN"`), Want: models.OutcomeSucceeded, Money: "NGN 1.50"},
		"other currency":      {Body: data(`"status":"success","amount":15000,"currency":"GHS"`), Want: models.OutcomeSucceeded, Money: "GHS 150.00"},
		"other mode":          {Body: data(`"status":"success","domain":"live"`), Trouble: true},
		"other reference":     {Body: data(`"status":"success","reference":"order-7"`), Trouble: true},
		"failed try":          {Body: data(`"status":"failed"`), Want: models.OutcomeNeedsAction},
		"unlisted status":     {Body: data(`"status":"held"`)},
		"not found, in words": {Status: 404, Body: `{"status":false,"message":"Transaction reference not found"}`, Want: models.OutcomeNotFound},
	})
}

func TestCheck(t *testing.T) {
	t.Parallel()
	d := &driver{}
	require.ErrorContains(t, d.Check(&models.Payment{}), "email")
	require.ErrorContains(t, d.Check(&models.Payment{Details: models.Details{Token: "pm_1", Email: "a@example.com"}}), "method.token")
}

func TestCancelKeepsWatching(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.Waits)
	rig.Start(p)
	o, err := rig.Driver.(gateways.Canceler).Cancel(t.Context(), p)
	require.NoError(t, err)
	require.Equal(t, models.OutcomeCanceled, o.Outcome)
	require.Equal(t, 7*24*time.Hour, o.Watch)

	require.NoError(t, rig.Sandbox.Approve(p.PublicID()))
	o, err = rig.Driver.(gateways.Canceler).Cancel(t.Context(), p)
	require.NoError(t, err)
	require.Equal(t, models.OutcomeSucceeded, o.Outcome)
}

func TestRefundListIsFilteredAgain(t *testing.T) {
	t.Parallel()
	driver := spec.Scripted(t, func(w http.ResponseWriter, r *http.Request) {
		row := `{"id":1,"transaction":999,"status":"processed","amount":100}`
		if r.FormValue("page") == "2" {
			row = `{"id":2,"transaction":{"id":42},"status":"processed","amount":1500}`
		}
		_, _ = io.WriteString(w, `{"status":true,"meta":{"pageCount":2},"data":[`+row+`]}`)
	})
	p := spec.Payment(gatewaytest.Approves)
	p.GatewayID = "42"
	seen, err := driver.QueryRefunds(t.Context(), p, nil)
	require.NoError(t, err)
	require.Len(t, seen, 1)
	require.Equal(t, "NGN 15.00", seen[0].Money.String())
}

func TestVerifyFailsPagesThatNeverExpire(t *testing.T) {
	t.Parallel()
	driver := spec.Scripted(t, func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, data(`"status":"abandoned","payment_session_timeout":0`))
	})
	_, err := driver.Verify(t.Context())
	require.ErrorContains(t, err, "session timeout")
}

func TestList(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Paid()
	rig.Start(rig.Payment(gatewaytest.Waits))
	require.NoError(t, rig.Sandbox.RefundInDashboard(p.PublicID(), "15.00"))
	now := time.Now()
	require.Equal(t, []string{"collection NGN 150 fee 3 " + p.GatewayID, "refund NGN -15 fee 0 " + p.GatewayID}, rig.Lines(now.Add(-time.Hour), now.Add(time.Hour)))
	require.Empty(t, rig.Lines(now.Add(time.Hour), now.Add(2*time.Hour)))
}

func TestDispute(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Paid()
	require.NoError(t, rig.Sandbox.Dispute(p.PublicID()))
	notice := rig.Notice(func(n gateways.Notice) bool { return n.Dispute != nil })
	require.Equal(t, p.ID, notice.PaymentID)
	require.Equal(t, "NGN 150.00", notice.Dispute.Money.String())
}

func signWith(key string) func([]byte) http.Header {
	return func(body []byte) http.Header {
		mac := hmac.New(sha512.New, []byte(key))
		mac.Write(body)
		return http.Header{"X-Paystack-Signature": {hex.EncodeToString(mac.Sum(nil))}}
	}
}

const paidEvent = `{"event":"charge.success","data":{"reference":"7c1e4b9a2f6d4e0b8a35d91c04f7e2ab","domain":"test","amount":"1"}}`

func TestWebhookKeys(t *testing.T) {
	t.Parallel()
	driver, err := spec.Build("http://localhost", gateways.Env{}, sandbox.PaystackSecretKey, "sk_test_new\n    previous_secret_keys: [sk_test_old]")
	require.NoError(t, err)
	for key, want := range map[string]error{"sk_test_new": nil, "sk_test_old": nil, "": gateways.ErrBadSignature} {
		notice, err := driver.ReadWebhook(gateways.Webhook{Body: []byte(paidEvent), Header: signWith(key)([]byte(paidEvent))})
		require.Equal(t, want, err)
		require.Equal(t, want == nil, notice.Hint.Paid)
		require.Nil(t, notice.Evidence)
	}
}

func FuzzWebhook(f *testing.F) {
	spec.Fuzz(f, signWith(sandbox.PaystackSecretKey), paidEvent,
		`{"event":"charge.dispute.create","data":{"id":1,"refund_amount":7e900000000,"transaction":5}}`)
}
