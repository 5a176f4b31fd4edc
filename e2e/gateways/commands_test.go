package gateways_test

import (
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestDoctor(t *testing.T) {
	w := newWorld(t)
	out, _, _ := w.Command("doctor")
	for driver, name := range sandbox.Names {
		require.Contains(t, out, fmt.Sprintf("ok    gateway %s (%s)", name, driver))
		require.Contains(t, out, w.URL+"/webhooks/"+name)
	}
	require.Empty(t, w.Sandbox.AllCharges())

	w.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.MTN, Op: sandbox.OpToken, Kind: sandbox.Status, Status: 401})
	out, stderr, code := w.Command("doctor")
	require.Equal(t, 1, code)
	require.Regexp(t, `FAIL  gateway mtn-zm .*check the credentials`, out)
	require.Contains(t, out, "ok    gateway pawapay")
	require.NotContains(t, out+stderr, sandbox.MTNCollectionKey)
}

func TestPaymentsShowAndCheck(t *testing.T) {
	w := newWorld(t)
	p := w.create(request(sandbox.MTN, approvesSilently).With("order_id", "order-7"))
	w.atGateway(sandbox.Succeeded, p.ID)
	out, _, code := w.Command("payments", "show", w.charge(p.ID).Reference)
	require.Zero(t, code)
	require.Regexp(t, `(?s)`+p.ID+`.*pending awaiting_payer.*ZMW 50.00.*order-7`, out)
	require.NotContains(t, out, "961234905")
	require.NotContains(t, out, p.StatusToken)

	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpQuery, Kind: sandbox.Status})
	_, stderr, code := w.Command("payments", "check", p.ID)
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "did not answer")

	w.Sandbox.ClearFaults()
	out, _, code = w.Command("payments", "check", p.ID)
	require.Zero(t, code)
	require.Regexp(t, `payment_intent.succeeded +poll +"SUCCESSFUL"`, out)
	w.requireStatus(models.StatusSucceeded, p.ID)

	_, stderr, code = w.Command("payments", "show", "pay_nonsense")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "no payment has that id")
}

func TestPaymentsCheckAGateway(t *testing.T) {
	w := newWorld(t)
	ids := w.startAt([]string{sandbox.MTN, sandbox.MTN, sandbox.PawaPay}, approvesSilently)
	w.atGateway(sandbox.Succeeded, ids...)
	out, _, code := w.Command("payments", "check", "--gateway", "mtn-zm")
	require.Zero(t, code)
	require.Contains(t, out, "mtn-zm: 2.")
	w.Await(ids[0], models.StatusSucceeded)
	w.Await(ids[1], models.StatusSucceeded)
	w.requireStatus(models.StatusPending, ids[2])
}
