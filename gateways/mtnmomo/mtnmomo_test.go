package mtnmomo

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{Name: sandbox.MTN, New: New, Currency: "ZMW", Phone: "+260961234", Operator: "mtn", Tokens: true}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"duplicate":        {Status: 409, Body: `{"code":"RESOURCE_ALREADY_EXIST"}`, Want: models.OutcomePending},
		"empty 400":        {Status: 400, Want: models.OutcomeRefused, Failure: models.FailGatewayRefused},
		"definite 500":     {Status: 500, Body: `{"code":"NOT_ENOUGH_FUNDS"}`, Want: models.OutcomeRefused, Failure: models.FailInsufficientFunds},
		"general 500":      {Status: 500, Body: `{"code":"INTERNAL_PROCESSING_ERROR"}`, Trouble: true},
		"general 400":      {Status: 400, Body: `{"code":"COULD_NOT_PERFORM_TRANSACTION"}`, Trouble: true},
		"throttled":        {Status: 429, Trouble: true},
		"words for a code": {Status: 500, Body: `{"code":"the secret of 260961234900"}`, Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Query, readings{
		"numbers":           {Body: `{"status":"SUCCESSFUL","amount":150.5,"currency":"ZMW","financialTransactionId":41}`, Want: models.OutcomeSucceeded, Money: "ZMW 150.50"},
		"bare success":      {Body: `{"status":"SUCCESSFUL"}`, Want: models.OutcomeSucceeded},
		"other currency":    {Body: `{"status":"SUCCESSFUL","amount":"150","currency":"EUR"}`, Want: models.OutcomeSucceeded, Money: "EUR 150.00"},
		"unreadable amount": {Body: `{"status":"SUCCESSFUL","amount":"7e900000000"}`, Want: models.OutcomeSucceeded, Money: "ZMW 0.00"},
		"other reference":   {Body: `{"status":"SUCCESSFUL","externalId":"order-7"}`, Trouble: true},
		"reason as text":    {Body: `{"status":"FAILED","reason":"APPROVAL_REJECTED"}`, Want: models.OutcomeFailed, Failure: models.FailRejectedByPayer},
		"reason as object":  {Body: `{"status":"FAILED","reason":{"code":"EXPIRED"}}`, Want: models.OutcomeFailed, Failure: models.FailPayerTimedOut},
		"no reason":         {Body: `{"status":"FAILED"}`, Want: models.OutcomeFailed, Failure: models.FailGatewayRefused},
		"unlisted status":   {Body: `{"status":"TIMEOUT"}`},
		"a router's 404":    {Status: 404, Body: `{"statusCode":404}`, Trouble: true},
	})
}

func TestUgandanShillingsHaveNoDecimals(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec, "mtnzambia", "mtnuganda", "[ZMW]", "[UGX]")
	p := rig.Payment(gatewaytest.Approves)
	p.Currency, p.Phone = "UGX", "+256771234900"
	require.Equal(t, "150", newTransfer(p.ID, p.Money, "Payment").Amount)
	require.Equal(t, "UGX 150", rig.Pay(p).Money.String())
}

func TestSettings(t *testing.T) {
	t.Parallel()
	_, err := spec.Build("http://localhost", gateways.Env{}, "mtnzambia", "zambia")
	require.ErrorContains(t, err, "target_environment: must be one of")
	_, err = spec.Build("http://localhost", gateways.Env{}, "mtnzambia", "mtnghana")
	require.ErrorContains(t, err, "currencies: this target_environment takes only GHS")

	driver, err := spec.Build("http://localhost", gateways.Env{}, "disbursement:", "#")
	require.NoError(t, err)
	p := spec.Payment(gatewaytest.Approves)
	require.Equal(t, models.CodeNotRefundable, models.CodeOf(driver.CheckRefund(p, p.Amount)))
}

func FuzzWebhook(f *testing.F) {
	spec.Fuzz(f, nil, `{"externalId":"3f6c1d52-8b7e-4a19-9c04-5e2d7a61b0f8","amount":"1e9","status":"SUCCESSFUL"}`,
		`{"externalId":7,"payee":{},"status":"FAILED","reason":{"code":null}}`)
}
