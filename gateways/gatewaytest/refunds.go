package gatewaytest

import (
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// refundOf is a part of the payment, or all of it where the gateway takes no less.
func (r *Rig) refundOf(p *models.Payment) *models.Refund {
	r.t.Helper()
	part := decimal.RequireFromString("20.50")
	if r.WholeRefundsOnly {
		require.Equal(r.t, models.CodeNotRefundable, models.CodeOf(r.CheckRefund(p, part)))
		part = p.Amount
	}
	require.NoError(r.t, r.CheckRefund(p, part))
	return NewRefund(part)
}

func (r *Rig) askRefund(p *models.Payment, refund *models.Refund) models.Observation {
	r.t.Helper()
	seen, err := r.QueryRefunds(r.t.Context(), p, []models.Refund{*refund})
	require.NoError(r.t, err)
	if r.NoRefundQuery {
		require.Empty(r.t, seen)
		return models.Observation{}
	}
	require.Len(r.t, seen, 1)
	require.Equal(r.t, refund.ID, seen[0].RefundID)
	return seen[0]
}

func refund(t *testing.T, r *Rig) {
	p := r.Paid()
	refund := r.refundOf(p)
	o, err := r.SendRefund(t.Context(), p, refund)
	require.NoError(t, err)
	switch {
	case !r.NoRefundQuery:
		o = r.askRefund(p, refund)
	case o.Outcome == models.OutcomePending:
		o = *r.Notice(func(n gateways.Notice) bool { return n.RefundID == refund.ID && n.Evidence != nil }).Evidence
	}
	require.Equal(t, models.OutcomeSucceeded, o.Outcome)
	require.Equal(t, refund.ID, o.RefundID)
	require.NotEmpty(t, o.GatewayID)
	require.True(t, r.NoAmount || o.Money.Equal(models.Money{Amount: refund.Amount, Currency: p.Currency}))

	paidOut := r.charges(p)[0].Refunds
	require.Len(t, paidOut, 1)
	require.Equal(t, refund.Amount.String(), paidOut[0].Amount.String())
	require.Equal(t, models.OutcomeSucceeded, r.Ask(p).Outcome, "a refund does not undo the payment")
}

func refundRepeat(t *testing.T, r *Rig) {
	if !r.Traits().DeduplicatesRefunds {
		t.Skip("refunds are sent at most once")
	}
	p := r.Paid()
	refund := r.refundOf(p)
	for range 2 {
		o, err := r.SendRefund(t.Context(), p, refund)
		require.NoError(t, err)
		require.Contains(t, []models.Outcome{models.OutcomePending, models.OutcomeSucceeded}, o.Outcome)
	}
	require.Len(t, r.charges(p)[0].Refunds, 1)
}

func refundNeverSent(t *testing.T, r *Rig) {
	r.server.Config.SetKeepAlivesEnabled(false)
	p := r.Paid()
	r.server.Close()
	o, err := r.SendRefund(t.Context(), p, r.refundOf(p))
	require.Error(t, err)
	require.Equal(t, models.OutcomeUnsent, o.Outcome)
}

func cutRefund(cut string, reused bool) check {
	return func(t *testing.T, r *Rig) {
		r.server.Config.SetKeepAlivesEnabled(reused)
		p := r.Paid()
		refund := r.refundOf(p)
		r.inject(sandbox.OpRefund, cut, 0)
		o, err := r.SendRefund(t.Context(), p, refund)
		require.Error(t, err)
		require.Equal(t, models.OutcomeUnknown, o.Outcome)
		require.Equal(t, 1, r.Sandbox.Requests(r.Name, sandbox.OpRefund), "one send is one request")

		want, payouts := models.OutcomeSucceeded, 1
		if cut == sandbox.CutBefore {
			want, payouts = models.OutcomeNotFound, 0
		}
		if o = r.askRefund(p, refund); !r.NoRefundQuery {
			require.Equal(t, want, o.Outcome)
		}
		require.Len(t, r.charges(p)[0].Refunds, payouts)
	}
}
