// Package clients_test runs the Go client against the real server.
package clients_test

import (
	"context"
	"fmt"
	"iter"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

func TestMain(m *testing.M) { apptest.Main(m) }

func connect(t *testing.T, url, token string, options ...client.Option) (context.Context, *client.Client) {
	t.Helper()
	ctx, cancel := context.WithTimeout(t.Context(), 2*apptest.Patience)
	t.Cleanup(cancel)
	c, err := client.New(url, token, append(options, client.WithBackoff(10*time.Millisecond))...)
	require.NoError(t, err)
	return ctx, c
}

func order(id string, method client.Method) client.PaymentParams {
	return client.PaymentParams{OrderID: id, Amount: "150.00", Currency: "ZMW", Method: method}
}

func phone(ending string) client.Method { return client.MobileMoney("096 123 4" + ending) }

func collect[T any](t *testing.T, items iter.Seq2[*T, error]) (all []*T) {
	t.Helper()
	for item, err := range items {
		require.NoError(t, err)
		all = append(all, item)
	}
	return all
}

func TestLostRepliesChargeOnceAndRefundOnce(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	link := w.NewLink()
	ctx, c := connect(t, link.URL, w.SecretKey)
	params := order("order-1", phone(sandbox.PhoneApproves))
	params.Description, params.Metadata, params.ExpiresAt = "Café", map[string]string{"till": "4"}, time.Now().Add(time.Hour)

	link.Lose(3, false)
	payment, err := c.CreatePayment(ctx, "k1", params)
	require.NoError(t, err)
	payment, err = c.WaitForPayment(ctx, payment.ID)
	require.NoError(t, err)
	require.Equal(t, client.StatusSucceeded, payment.Status)
	require.Equal(t, []any{"Café", params.Metadata, "+26096*****00"}, []any{payment.Description, payment.Metadata, payment.Method.Phone})
	require.WithinDuration(t, params.ExpiresAt, payment.ExpiresAt, time.Millisecond)

	link.Lose(2, true)
	refund, err := c.CreateRefund(ctx, "r1", payment.ID, client.RefundParams{Amount: "40.00"})
	require.NoError(t, err)
	refund, err = c.WaitForRefund(ctx, refund.ID)
	require.NoError(t, err)
	require.Equal(t, client.StatusSucceeded, refund.Status)
	require.Equal(t, []*client.Refund{refund}, collect(t, c.Refunds(ctx, payment.ID)))
	require.Equal(t, 5, link.Lost())
	require.Len(t, w.Sandbox.AllCharges(), 1)
	require.Len(t, w.Sandbox.AllCharges()[0].Refunds, 1)

	again, err := c.CreatePayment(ctx, "k1", params)
	require.NoError(t, err)
	require.Equal(t, "40.00", again.AmountRefunded, "a replay gives the present state")
	history := collect(t, c.History(ctx, payment.ID))
	require.Equal(t, "payment_intent.pending", history[0].Type)
	require.True(t, slices.ContainsFunc(history, func(change *client.Change) bool { return change.RefundID == refund.ID }))

	_, err = c.CreateRefund(ctx, "r2", payment.ID, client.RefundParams{Amount: "110.01"})
	require.Equal(t, client.CodeRefundExceedsBalance, client.CodeOf(err))
	link.Lose(1, false)
	rest, err := c.CreateRefund(ctx, "r2", payment.ID, client.RefundParams{All: true})
	require.NoError(t, err)
	require.Equal(t, "110.00", rest.Amount)
}

func TestRefusalsDeclinesAndCancels(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	ctx, c := connect(t, w.URL, w.SecretKey)

	declined, err := c.CreatePayment(ctx, "k1", order("order-1", client.Card(sandbox.CardInsufficientFunds)))
	require.NoError(t, err)
	require.Equal(t, "insufficient_funds", declined.Failure.Code)
	_, err = c.CreatePayment(ctx, "k1", order("order-1", client.Card(sandbox.CardApproves)))
	require.Equal(t, client.CodeIdempotencyKeyReused, client.CodeOf(err))

	open, err := c.CreatePayment(ctx, "k2", order("order-1", client.Card("")))
	require.NoError(t, err)
	require.Equal(t, "collect", open.NextAction.Step)
	var problem *client.Problem
	_, err = c.CreatePayment(ctx, "k3", order("order-1", client.Card("")))
	require.ErrorAs(t, err, &problem)
	require.Equal(t, open.ID, problem.PaymentID)

	_, err = c.CancelPayment(ctx, open.ID, client.CancelParams{IfVersion: open.Version + 100})
	require.Equal(t, client.CodeVersionMismatch, client.CodeOf(err))
	canceled, err := c.CancelPayment(ctx, open.ID, client.CancelParams{IfVersion: open.Version})
	require.NoError(t, err)
	require.Equal(t, client.StatusCanceled, canceled.Status)

	prompt, err := c.CreatePayment(ctx, "k3", order("order-1", phone(sandbox.PhoneWaits)))
	require.NoError(t, err)
	_, err = c.CancelPayment(ctx, prompt.ID, client.CancelParams{})
	require.Equal(t, client.CodeNotCancelable, client.CodeOf(err))
	prompt, err = c.CancelPayment(ctx, prompt.ID, client.CancelParams{Abandon: true})
	require.NoError(t, err)
	require.True(t, prompt.Abandoned)

	_, err = c.CreatePayment(ctx, "k4", client.PaymentParams{Amount: "1.234", Currency: "ZMW", Method: client.Card("")})
	require.ErrorAs(t, err, &problem)
	require.Equal(t, "amount", problem.Errors[0].Field)

	mismatched, err := c.CreatePayment(ctx, "k5", order("order-2", client.Card(sandbox.CardWrongAmount)))
	require.NoError(t, err)
	_, err = c.WaitForPayment(ctx, mismatched.ID)
	require.ErrorIs(t, err, client.ErrNeedsReview)
}

func TestAWatchOutlastsARestart(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	created := w.Create("k1", apptest.MobileMoney("0961234"+sandbox.PhoneWaits)).Payment()
	ctx, c := connect(t, w.URL, created.StatusToken)
	var seen []client.Status
	for payment, err := range c.WatchPayment(ctx, created.ID) {
		require.NoError(t, err)
		if seen = append(seen, payment.Status); len(seen) == 1 {
			w.Restart()
			require.NoError(t, w.Sandbox.Approve(created.ID))
		}
	}
	require.Equal(t, []client.Status{client.StatusPending, client.StatusSucceeded}, slices.Compact(seen))
}

func TestAnExpiredCheckoutTokenIsRenewedUnderTheSameKey(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	link := w.NewLink()
	ctx, backend := connect(t, w.URL, w.SecretKey)
	price := client.CheckoutParams{OrderID: "order-1", Amount: "150.00", Currency: "ZMW"}
	checkout, err := backend.CreateCheckout(ctx, price)
	require.NoError(t, err)
	require.Equal(t, price, checkout.CheckoutParams)
	require.ElementsMatch(t, []string{"card", "mobile_money"}, checkout.Methods)

	attempts := 0
	_, payer := connect(t, link.URL, "", client.WithTokenSource(func(ctx context.Context) (token string, err error) {
		switch attempts++; attempts {
		case 2:
			w.Advance(16 * time.Minute)
		case 3:
			checkout, err = backend.CreateCheckout(ctx, price)
			require.NoError(t, err)
		}
		return checkout.Token, nil
	}))
	link.Lose(1, false)
	payment, err := payer.CreatePayment(ctx, "k1", order("order-1", client.Card(sandbox.CardApproves)))
	require.NoError(t, err)
	require.Equal(t, client.StatusSucceeded, payment.Status)
	require.Equal(t, 4, attempts, "lost, 401, replayed, read")
	require.Len(t, w.Sandbox.AllCharges(), 1)

	_, err = payer.CreateRefund(ctx, "r1", payment.ID, client.RefundParams{All: true})
	require.Equal(t, client.CodeForbidden, client.CodeOf(err))
}

func TestListsAndTheFeed(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	ctx, c := connect(t, w.URL, w.SecretKey)
	var ids []string
	for i := range 5 {
		payment, err := c.CreatePayment(ctx, fmt.Sprint("key &", i), order(fmt.Sprint("order #", i), client.Card(sandbox.CardApproves)))
		require.NoError(t, err)
		ids = append(ids, payment.ID)
	}
	hourAgo := time.Now().Add(-time.Hour)
	for filter, want := range map[client.PaymentFilter][]string{
		{PageSize: 2}: ids,
		{CreatedFrom: hourAgo, Gateway: "stripe"}: ids,
		{CreatedTo: hourAgo}:                      nil,
		{Status: client.StatusFailed}:             nil,
		{IdempotencyKey: "key &1"}:                ids[1:2],
		{OrderID: "order #3"}:                     ids[3:4],
	} {
		var got []string
		for _, payment := range collect(t, c.Payments(ctx, filter)) {
			got = append(got, payment.ID)
		}
		require.ElementsMatch(t, want, got, "%+v", filter)
	}

	var paid []string
	for event, err := range c.FollowEvents(ctx, "") {
		require.NoError(t, err)
		if event.Type == "payment_intent.succeeded" {
			paid = append(paid, event.Payment.ID)
		}
		if len(paid) == len(ids) {
			break
		}
	}
	require.ElementsMatch(t, ids, paid)

	past := collect(t, c.Events(ctx, ""))
	refund, err := c.CreateRefund(ctx, "r1", ids[0], client.RefundParams{All: true})
	require.NoError(t, err)
	for event, err := range c.FollowEvents(ctx, past[len(past)-1].Cursor) {
		require.NoError(t, err)
		require.False(t, slices.ContainsFunc(past, func(old *client.Event) bool { return old.ID == event.ID }))
		if event.Refund != nil {
			require.Equal(t, refund.ID, event.Refund.ID)
			break
		}
	}
}
