package pawapay

import (
	"testing"

	"github.com/nyaruka/phonenumbers"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{Name: sandbox.PawaPay, New: New, Currency: "MWK", Phone: "+265991234", Operator: "airtel"}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"rejected in HTTP 200": {Body: `{"status":"REJECTED","failureReason":{"failureCode":"AMOUNT_OUT_OF_BOUNDS"}}`, Want: models.OutcomeRefused, Failure: models.FailLimitReached},
		"not allowed":          {Status: 403, Body: `{"failureReason":{"failureCode":"DEPOSITS_NOT_ALLOWED"}}`, Want: models.OutcomeRefused, Failure: models.FailGatewayRefused},
		"bad token":            {Status: 403, Body: `{"failureReason":{"failureCode":"AUTHENTICATION_ERROR"}}`, Want: models.OutcomeUnsent, Trouble: true},
		"unknown error":        {Body: `{"status":"REJECTED","failureReason":{"failureCode":"UNKNOWN_ERROR"}}`, Trouble: true},
		"rejected in HTTP 500": {Status: 500, Body: `{"status":"REJECTED"}`, Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	found := func(data string) string { return `{"status":"FOUND","data":{` + data + `}}` }
	spec.Read(t, gatewaytest.Query, readings{
		"padded amount":     {Body: found(`"status":"COMPLETED","amount":"150.0000","currency":"MWK"`), Want: models.OutcomeSucceeded, Money: "MWK 150.00"},
		"other reference":   {Body: found(`"status":"COMPLETED","depositId":"5b0e7d34-91ac-4f28-b6e1-2c8d40a97f13"`), Trouble: true},
		"in reconciliation": {Body: found(`"status":"IN_RECONCILIATION"`), Want: models.OutcomePending},
		"null reason":       {Body: found(`"status":"FAILED","failureReason":null`), Want: models.OutcomeFailed, Failure: models.FailGatewayRefused},
		"unlisted status":   {Body: found(`"status":"ON_HOLD"`)},
		"a router's 404":    {Status: 404, Body: `{"status":"NOT_FOUND"}`, Trouble: true},
	})
}

func TestDecimalsFollowTheProvider(t *testing.T) {
	t.Parallel()
	driver, err := spec.Build("http://localhost", gateways.Env{})
	require.NoError(t, err)
	p := spec.Payment(gatewaytest.Approves)
	p.Money, _ = models.ParseMoney("1000.50", "TZS")
	require.NoError(t, driver.Check(p))
	p.Operator = "vodacom"
	require.ErrorContains(t, driver.Check(p), "amount: must be a whole number")
	require.ErrorContains(t, driver.CheckRefund(p, p.Amount), "amount: must be a whole number")
}

func TestOneRefundAtATime(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Paid()
	p.Refunds = []models.Refund{*gatewaytest.NewRefund(p.Amount)}
	require.Equal(t, models.CodeNotRefundable, models.CodeOf(rig.CheckRefund(p, p.Amount)))
}

func TestOperatorsAreThoseThatNumbersCarry(t *testing.T) {
	t.Parallel()
	samples := map[string][]string{
		"CDF": {"+243993456789", "+243893456789", "+243813456789"}, "GHS": {"+233573456789", "+233593456789", "+233503456789"},
		"KES": {"+254703456789"}, "LSL": {"+26659934567"}, "MWK": {"+265993456789", "+265883456789"},
		"MZN": {"+258879345678", "+258859345678"}, "TZS": {"+255683456789", "+255623456789", "+255713456789", "+255763456789"},
		"UGX": {"+256753456789", "+256783456789"}, "XAF": {"+237673456789", "+237699345678"},
		"ZMW": {"+260973456789", "+260763456789", "+260953456700"},
	}
	samples["USD"] = samples["CDF"]
	var reached []provider
	for _, currency := range currencies() {
		for _, phone := range samples[currency] {
			number, err := phonenumbers.Parse(phone, "")
			require.NoError(t, err)
			carrier, _ := phonenumbers.GetCarrierForNumber(number, "en")
			p := &models.Payment{Money: models.Money{Currency: currency}, Details: models.Details{Operator: gateways.OperatorName(carrier)}}
			found, _ := providerOf(p)
			require.Equal(t, phonenumbers.GetRegionCodeForNumber(number), found.country, phone)
			reached = append(reached, found)
		}
	}
	require.Equal(t, providers, reached)
}

func FuzzWebhook(f *testing.F) {
	spec.Fuzz(f, nil, `{"depositId":"5b0e7d34-91ac-4f28-b6e1-2c8d40a97f13","status":"COMPLETED","amount":"150.0000"}`,
		`{"refundId":1,"status":"FAILED","failureReason":[],"data":{"data":{}}}`)
}
