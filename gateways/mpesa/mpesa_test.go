package mpesa

import (
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type readings = map[string]gatewaytest.Reading

var spec = gatewaytest.Spec{
	Name: sandbox.MPesa, New: New, Currency: "KES", Phone: "+254712345", Operator: "safaricom",
	Tokens: true, WholeRefundsOnly: true, NoRefundQuery: true,
}

func TestSuite(t *testing.T) {
	t.Parallel()
	gatewaytest.Run(t, spec)
}

func fault(code, message string) string {
	return `{"errorCode":"` + code + `","errorMessage":"` + message + `"}`
}

func TestSendReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Send, readings{
		"phone is busy":      {Status: 500, Body: fault(catchAll, "Unable to lock subscriber, a transaction is already in process"), Want: models.OutcomeRefused, Failure: models.FailGatewayRefused},
		"same code, no text": {Status: 500, Body: fault(catchAll, ""), Trouble: true},
		"throttled":          {Status: 500, Body: fault("500.003.02", "Error Occurred: Spike Arrest Violation"), Want: models.OutcomeUnsent, Trouble: true},
		"same code, busy":    {Status: 500, Body: fault("500.003.02", "System is busy"), Trouble: true},
		"bad token as 404":   {Status: 404, Body: fault("404.001.03", "Invalid Access Token"), Want: models.OutcomeUnsent, Trouble: true},
		"firewall":           {Status: 403, Body: "<html></html>", Trouble: true},
		"accepted, no id":    {Body: `{"ResponseCode":"0"}`, Trouble: true},
	})
}

func TestQueryReplies(t *testing.T) {
	t.Parallel()
	spec.Read(t, gatewaytest.Query, readings{
		"being processed": {Status: 500, Body: fault(catchAll, "The transaction is being processed"), Want: models.OutcomePending},
		"4999":            {Body: `{"ResultCode":"4999"}`, Want: models.OutcomePending},
		"number":          {Body: `{"ResultCode":0}`, Want: models.OutcomeSucceeded},
		"no result":       {Body: `{"ResponseCode":"0","ResultCode":null}`, Trouble: true},
		"other push":      {Body: `{"ResultCode":"0","CheckoutRequestID":"ws_CO_other"}`, Trouble: true},
		"unlisted result": {Body: `{"ResultCode":"1001"}`},
		"ignored prompt":  {Body: `{"ResultCode":"1037"}`, Want: models.OutcomeFailed, Failure: models.FailPayerTimedOut},
	})
}

func TestCallbackTiesALostReplyBack(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.LacksFunds)
	id := rig.Start(p).GatewayID
	p.GatewayID = ""
	require.Equal(t, models.OutcomeUnknown, rig.Ask(p).Outcome)

	p.Hint = models.Hint{Paid: true, GatewayID: "ws_CO_invented", Receipt: "UA40FORGED"}
	o, _ := rig.Query(t.Context(), p)
	require.Equal(t, models.OutcomeUnknown, o.Outcome)
	require.Empty(t, o.GatewayID, "an id that the gateway has not answered about must not be bound")

	p.Hint = rig.Notice(func(n gateways.Notice) bool { return n.PaymentID == p.ID }).Hint
	o = rig.Ask(p)
	require.Equal(t, models.OutcomeFailed, o.Outcome)
	require.Equal(t, id, o.GatewayID)
}

func TestReceiptWithoutACallback(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	p := rig.Payment(gatewaytest.Approves)
	rig.Start(p)
	p.Hint = models.Hint{Paid: true, GatewayID: "ws_CO_other", Receipt: "UA40OTHER"}
	rig.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpList, Kind: sandbox.Status, Times: 1})
	o := rig.Ask(p)
	require.Equal(t, models.OutcomeSucceeded, o.Outcome)
	require.Empty(t, o.Receipt)
	require.Equal(t, pullHistory, o.Watch)
	require.ErrorContains(t, rig.CheckRefund(p, p.Amount), "receipt")

	o = rig.Ask(p)
	require.Equal(t, rig.Sandbox.Charges(p.PublicID())[0].Receipt, o.Receipt)
	require.Zero(t, o.Watch)
}

func TestClosedPullDoesNotChurnTheToken(t *testing.T) {
	t.Parallel()
	rig := gatewaytest.NewRig(t, spec)
	rig.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpList, Kind: sandbox.Status, Status: 401})
	for range 5 {
		require.Equal(t, models.OutcomeUnknown, rig.Ask(rig.Payment(gatewaytest.Approves)).Outcome)
	}
	require.Equal(t, 2, rig.Sandbox.TokensIssued(sandbox.MPesa))
}

func TestSettings(t *testing.T) {
	t.Parallel()
	_, err := spec.Build("http://localhost", gateways.Env{}, "initiator:", "#")
	require.ErrorContains(t, err, "security_credential")

	rig := gatewaytest.NewRig(t, spec, "initiator:", "#", "security_credential:", "#", sandbox.MPesaPasskey, "mistyped")
	p := rig.Payment(gatewaytest.Approves)
	require.ErrorContains(t, rig.CheckRefund(p, p.Amount), "initiator")
	_, err = rig.Verify(t.Context())
	require.ErrorContains(t, err, "passkey")
	p.Money, _ = models.ParseMoney("250001", currency)
	require.ErrorContains(t, rig.Check(p), "at most 250000")
}

func TestReversalResults(t *testing.T) {
	t.Parallel()
	for code, want := range map[gateways.Text]models.Outcome{"0": models.OutcomeSucceeded, "R000001": models.OutcomeSucceeded, "R000002": models.OutcomeFailed} {
		require.Equal(t, want, (&result{ResultCode: code}).evidence([16]byte{1}).Outcome)
	}
	require.Nil(t, (&result{}).evidence([16]byte{1}), "a missing code must not read as 0")
	require.Nil(t, (&result{ResultCode: "9999"}).evidence([16]byte{1}))
}

func FuzzWebhook(f *testing.F) {
	spec.Fuzz(f, nil,
		`{"Body":{"stkCallback":{"CheckoutRequestID":"ws_CO_1","ResultCode":0,"CallbackMetadata":{"Item":[{"Name":"Amount","Value":7e900000000},{"Name":"Balance"}]}}}}`,
		`{"Result":{"ResultCode":0,"TransactionID":"UA40TEST02","ResultParameters":{"ResultParameter":{"Key":"Amount","Value":150.00}}}}`)
}
