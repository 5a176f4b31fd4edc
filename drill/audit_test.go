package main

import (
	"maps"
	"slices"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

const (
	paid    = "pay_3f6c1d528b7e4a199c045e2d7a61b0f8"
	stuck   = "pay_7c1e4b9a2f6d4e0b8a35d91c04f7e2ab"
	another = "pay_5b0e7d3491ac4f28b6e12c8d40a97f13"
	refund  = "re_b81d0e472c954f63a7d809e4c3f15a26"
)

// soundEvidence has a payment of 100 with 40 refunded, and one of 50 that never reached MTN.
func soundEvidence() *evidence {
	heard := events{
		{paid, 1}: client.StatusPending, {paid, 2}: client.StatusSucceeded, {paid, 3}: client.StatusSucceeded,
		{refund, 1}: client.StatusPending, {refund, 2}: client.StatusSucceeded, {stuck, 1}: client.StatusPending,
	}
	payment := func(id, amount, refunded string, status client.Status, version int64) *client.Payment {
		return &client.Payment{
			ID: id, OrderID: id, Gateway: "mtn-zm", Currency: "ZMW", Amount: amount, AmountRefunded: refunded,
			Status: status, Version: version, NeedsReview: status == client.StatusPending,
		}
	}
	return &evidence{
		payments: map[string]*client.Payment{
			paid:  payment(paid, "100.00", "40.00", client.StatusSucceeded, 3),
			stuck: payment(stuck, "50.00", "0.00", client.StatusPending, 1),
		},
		refunds:       map[string][]*client.Refund{paid: {{ID: refund, Amount: "40.00", Status: client.StatusSucceeded, Origin: "api", Version: 2}}},
		discrepancies: map[discrepancy]bool{{stuck, "stuck_pending"}: true},
		report: []reportRow{{
			Gateway: "mtn-zm", Currency: "ZMW", Created: total{2, money("150")}, Succeeded: total{1, money("100")},
			Closing: total{1, money("50")}, Refunded: total{1, money("40")},
		}},
		charges: []sandbox.Charge{{
			Reference: "3f6c1d52-8b7e-4a19-9c04-5e2d7a61b0f8", Amount: money("100"), Currency: "ZMW", Status: sandbox.Succeeded,
			Refunds: []sandbox.Refund{{Reference: "b81d0e47-2c95-4f63-a7d8-09e4c3f15a26", Amount: money("40"), Status: sandbox.Succeeded}},
		}},
		receipts: map[string][]receipt{"key": {{ID: paid, Status: client.StatusPending, Version: 1}}},
		fed:      heard, delivered: maps.Clone(heard),
	}
}

func chargeFor(id, status string) sandbox.Charge {
	return sandbox.Charge{Reference: id, Amount: money("50"), Currency: "ZMW", Status: status}
}

func TestAuditPassesSoundRecords(t *testing.T) {
	t.Parallel()
	v := audit(soundEvidence())
	require.Empty(t, v.faults)
	require.Equal(t, map[string]int{openNeverArrived: 1}, v.open)
}

func TestAuditCanFail(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		spoil func(*evidence)
		want  check
	}{
		"second charge at the gateway": {func(e *evidence) { e.charges = append(e.charges, e.charges[0]) }, doubleCharges},
		"one key, two payments": {func(e *evidence) {
			e.receipts["key"] = append(e.receipts["key"], receipt{ID: stuck, Version: 1})
		}, doubleCharges},
		"acknowledged payment is gone":          {func(e *evidence) { e.receipts["other"] = []receipt{{ID: another}} }, lostPayments},
		"acknowledged version is gone":          {func(e *evidence) { e.receipts["key"][0].Version = 4 }, lostPayments},
		"announced version is gone":             {func(e *evidence) { e.announced = events{{stuck, 2}: client.StatusFailed} }, lostPayments},
		"charge without a payment":              {func(e *evidence) { e.charges = append(e.charges, chargeFor(another, sandbox.Succeeded)) }, lostPayments},
		"success that the gateway lacks":        {func(e *evidence) { e.charges[0].Status = sandbox.Failed }, wrongStatuses},
		"success at another amount":             {func(e *evidence) { e.charges[0].Amount = money("101") }, wrongStatuses},
		"never sent, and still open long after": {func(e *evidence) { e.patient = true }, wrongStatuses},
		"paid, and left pending":                {func(e *evidence) { e.charges = append(e.charges, chargeFor(stuck, sandbox.Succeeded)) }, wrongStatuses},
		"declined, and left pending":            {func(e *evidence) { e.charges = append(e.charges, chargeFor(stuck, sandbox.Failed)) }, wrongStatuses},
		"false failure, since put right":        {func(e *evidence) { e.fed[version{paid, 2}] = client.StatusFailed }, wrongStatuses},
		"refund that did not go out":            {func(e *evidence) { e.charges[0].Refunds[0].Status = sandbox.Failed }, wrongStatuses},
		"refund paid twice within the amount": {func(e *evidence) {
			e.charges[0].Refunds = append(e.charges[0].Refunds, sandbox.Refund{Amount: money("40"), Status: sandbox.Succeeded})
		}, overRefunds},
		"gap in the feed":         {func(e *evidence) { delete(e.fed, version{paid, 2}) }, missingEvents},
		"webhook never delivered": {func(e *evidence) { delete(e.delivered, version{refund, 2}) }, missingEvents},
		"report is a cent out":    {func(e *evidence) { e.report[0].Refunded.Amount = money("40.01") }, untiedReport},
		"report does not roll":    {func(e *evidence) { e.report[0].Failed = total{1, money("5")} }, untiedReport},
		"report is empty":         {func(e *evidence) { e.report = nil }, untiedReport},
		"finance is not told":     {func(e *evidence) { clear(e.discrepancies) }, hiddenPayments},
		"replay differs": {func(e *evidence) {
			e.receipts["key"] = append(e.receipts["key"], receipt{ID: paid, Version: 2})
		}, wrongReplies},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			e := soundEvidence()
			tt.spoil(e)
			v := audit(e)
			require.False(t, v.passed())
			require.Equal(t, []check{tt.want}, slices.Collect(maps.Keys(v.faults)))
		})
	}
}

func TestAuditFindsAnOrderPaidTwiceInSilence(t *testing.T) {
	t.Parallel()
	e := soundEvidence()
	e.payments[paid].AmountRefunded = "0.00"
	e.payments[stuck].Status, e.payments[stuck].OrderID = client.StatusSucceeded, paid
	require.Len(t, audit(e).faults[doubleCharges], 1)
	e.payments[stuck].DuplicateOf = paid
	require.Empty(t, audit(e).faults[doubleCharges])
}
