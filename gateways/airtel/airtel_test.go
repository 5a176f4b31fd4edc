package airtel

import (
	"crypto/aes"
	"crypto/cipher"
	"crypto/rand"
	"crypto/rsa"
	"crypto/x509"
	"encoding/base64"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{
	Name: sandbox.Airtel, New: New, Currency: "ZMW", Phone: "+260971234", Operator: "airtel",
	Tokens: true, WholeRefundsOnly: true, NoRefundQuery: true, NoAmount: true,
}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func status(members string) string { return `{"status":{"success":false,` + members + `}}` }

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"SUCCESS is not paid": {Body: `{"data":{"transaction":{"id":false,"status":"SUCCESS"}}}`, Want: models.OutcomePending},
		"duplicate":           {Status: 400, Body: status(`"result_code":"ESB000041"`), Want: models.OutcomePending},
		"unknown number":      {Body: status(`"code":"400","response_code":"DP00800001005"`), Want: models.OutcomeRefused, Failure: models.FailInvalidMethod},
		"same code, outage":   {Body: status(`"code":"500","response_code":"DP00800001005"`), Trouble: true},
		"low balance":         {Body: status(`"response_code":"DP008001021"`), Want: models.OutcomeRefused, Failure: models.FailInsufficientFunds},
		"general error":       {Body: status(`"code":"400","result_code":"ESB000001"`), Trouble: true},
		"ambiguous":           {Body: status(`"result_code":"ESB000011","response_code":"DP00800001000"`), Trouble: true},
		"set-up":              {Status: 400, Body: `{"status_code":"ROUTER003"}`, Want: models.OutcomeRefused, Failure: models.FailGatewayRefused},
		"router time-out":     {Status: 400, Body: `{"status_code":"ROUTER117"}`, Trouble: true},
		"no route":            {Status: 404, Body: `{"message":"no Route matched with those values"}`, Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	enquiry := func(transaction, code string) string {
		return `{"data":{"transaction":{` + transaction + `}},"status":{"success":false,"response_code":"` + code + `"}}`
	}
	spec.Read(t, gatewaytest.Query, readings{
		"TS beside a failure":  {Body: enquiry(`"status":"TS"`, "DP00800001008"), Want: models.OutcomeSucceeded},
		"TIP beside a failure": {Body: enquiry(`"status":"TIP"`, "DP00800001007"), Want: models.OutcomePending},
		"TA beside a failure":  {Body: enquiry(`"status":"TA"`, "DP00800001007")},
		"TE":                   {Body: enquiry(`"status":"TE"`, ""), Want: models.OutcomeFailed, Failure: models.FailPayerTimedOut},
		"success without TS":   {Body: enquiry(``, "DP00800001001"), Trouble: true},
		"other reference":      {Body: enquiry(`"status":"TS","id":"order7"`, ""), Trouble: true},
		"wrong PIN":            {Body: enquiry(``, "DP00800001002"), Want: models.OutcomeFailed, Failure: models.FailAuthentication},
		"our bad signature":    {Body: enquiry(``, "DP00800001026"), Trouble: true},
		"not found, in words":  {Body: status(`"code":"400","response_code":"DP00800001005","message":"TransactionNot Found"`), Want: models.OutcomeNotFound},
		"not found, in a 404":  {Status: 404, Body: status(`"result_code":"ESB000045"`), Trouble: true},
	})
}

func TestRefundReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.SendRefund, readings{
		"failed under SUCCESS": {Body: `{"data":{"transaction":{"status":"FAILED"}},"status":{"message":"SUCCESS","success":true}}`, Want: models.OutcomeFailed, Failure: models.FailGatewayRefused},
		"no status":            {Body: `{"status":{"message":"SUCCESS","success":true}}`, Trouble: true},
	})
}

func TestEarlyNotFoundIsUnknown(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.Approves)
	require.Equal(t, models.OutcomeUnknown, rig.Ask(p).Outcome)
	p.Unsent = p.Sends
	require.Equal(t, models.OutcomeNotFound, rig.Ask(p).Outcome)
}

func TestWholeAmounts(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec, "country: ZM", "country: zm\n    whole_amounts: true")
	p := rig.Payment(gatewaytest.Approves)
	p.Money, _ = models.ParseMoney("99.50", "ZMW")
	require.ErrorContains(t, rig.Check(p), "amount: must be a whole number")
}

func TestSignedRequest(t *testing.T) {
	t.Parallel()
	private, err := rsa.GenerateKey(rand.Reader, 1024) //nolint:gosec // the size of Airtel's key
	require.NoError(t, err)
	der, _ := x509.MarshalPKIXPublicKey(&private.PublicKey)
	var path, body string
	var header http.Header
	driver := spec.Scripted(t, func(w http.ResponseWriter, r *http.Request) {
		sent, _ := io.ReadAll(r.Body)
		path, body, header = r.URL.Path, string(sent), r.Header
		_, _ = io.WriteString(w, `{"status":{"success":true},"data":{"key":"`+base64.StdEncoding.EncodeToString(der)+`"}}`)
	}, "country: ZM", "country: ZM\n    sign_requests: true")
	_, err = driver.Send(t.Context(), spec.Payment(gatewaytest.Approves))
	require.NoError(t, err)
	require.Equal(t, "/airtel/merchant/v2/payments/", path)

	decode := func(text string) []byte {
		raw, err := base64.StdEncoding.DecodeString(text)
		require.NoError(t, err)
		return raw
	}
	pair, err := rsa.DecryptPKCS1v15(nil, private, decode(header.Get("X-Key"))) //nolint:staticcheck // Airtel's scheme
	require.NoError(t, err)
	key, iv, _ := strings.Cut(string(pair), ":")
	block, err := aes.NewCipher(decode(key))
	require.NoError(t, err)
	opened := decode(header.Get("X-Signature"))
	cipher.NewCBCDecrypter(block, decode(iv)).CryptBlocks(opened, opened)
	require.Equal(t, body, string(opened[:len(opened)-int(opened[len(opened)-1])]))
}

const hashedCallback = `{"transaction":{"id":"7c1e4b9a2f6d4e0b8a35d91c04f7e2ab","message":"Paid ZMW 150 to EXAMPLE SHOP","status_code":"TS","airtel_money_id":"MP270104.1015.A00001"},"hash":"O2RFp/EUFBFaxf3R7yC71QZDXQJzFpkOVdL1YTWfM94="}`

func TestCallbackHash(t *testing.T) {
	t.Parallel()
	driver, err := spec.Build("http://localhost", gateways.Env{}, "country: ZM", "country: ZM\n    callback_key: example-callback-key")
	require.NoError(t, err)
	notice, err := driver.ReadWebhook(gateways.Webhook{Body: []byte(hashedCallback)})
	require.NoError(t, err)
	require.True(t, notice.Signed && notice.Hint.Paid)
	require.Nil(t, notice.Evidence)
	_, err = driver.ReadWebhook(gateways.Webhook{Body: []byte(strings.Replace(hashedCallback, "150", "950", 1))})
	require.ErrorIs(t, err, gateways.ErrBadSignature)
}

func FuzzWebhook(f *testing.F) { spec.Fuzz(f, nil, hashedCallback, `{"transaction":{"id":false}}`) }
