package api_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestCancel(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	created := w.Create("sheet", apptest.Card(""))
	p, tag := created.Payment(), created.Header.Get("ETag")
	w.Cancel(p.ID, nil, "If-Match", `"1"`).Problem(http.StatusPreconditionFailed, models.CodeVersionMismatch)
	requireInvalid(t, w.Cancel(p.ID, apptest.Body{"abandon": "yes"}), "abandon")
	requireInvalid(t, w.Cancel(p.ID, apptest.Body{"force": true}), "force")
	require.Zero(t, w.Sandbox.Requests(sandbox.Stripe, sandbox.OpCancel))

	w.Sandbox.Inject(sandbox.Fault{Kind: sandbox.Status, Status: http.StatusServiceUnavailable})
	requireRetryable(t, w.Cancel(p.ID, nil), http.StatusServiceUnavailable, models.CodeGatewayUnavailable)
	require.Equal(t, models.StatusRequiresAction, w.Read(p.ID).Status)
	w.Sandbox.ClearFaults()

	canceled := w.Cancel(p.ID, nil, "If-Match", tag)
	require.Equal(t, http.StatusOK, canceled.Status)
	require.Equal(t, models.StatusCanceled, canceled.Payment().Status)
	require.Equal(t, sandbox.Canceled, w.Sandbox.Charges(p.ID)[0].Status)
	require.Nil(t, w.Read(p.ID).NextAction)
	require.Contains(t, []models.Source{"reply", "webhook", "poll", "statement", "person"}, *canceled.Payment().ResolvedBy)
	for _, body := range []any{nil, "", "{}"} {
		require.Equal(t, string(canceled.Body), string(w.Cancel(p.ID, body, "If-Match", tag).Body))
	}

	failed := w.Create("failed", apptest.Card(declinedCard)).Payment()
	require.Equal(t, models.StatusFailed, w.Cancel(failed.ID, nil).Payment().Status)
}

func TestCancelFindsMoneyThatHasMoved(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Drop})
	p := w.Create("sheet", apptest.Card("")).Payment()
	require.NoError(t, w.Sandbox.Approve(p.ID))
	for _, body := range []any{nil, apptest.Body{"abandon": true}} {
		w.Cancel(p.ID, body).Problem(http.StatusConflict, models.CodeNotCancelable)
		require.Equal(t, models.StatusSucceeded, w.Read(p.ID).Status)
	}
}

func TestAbandonFreesTheOrderAtTheMerchantsRisk(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	prompt := w.Create("prompt", apptest.MobileMoney(waits).With("order_id", "o")).Payment()
	w.Cancel(prompt.ID, nil).Problem(http.StatusConflict, models.CodeNotCancelable)
	w.Create("card", card(visa, "o")).Problem(http.StatusConflict, models.CodeOrderHasPayment)

	for range 2 {
		abandoned := w.Cancel(prompt.ID, apptest.Body{"abandon": true}).Payment()
		require.Equal(t, models.StatusPending, abandoned.Status)
		require.True(t, abandoned.Abandoned)
	}
	paid := w.Create("card", card(visa, "o")).Payment()
	require.NoError(t, w.Sandbox.Approve(prompt.ID))
	require.Equal(t, paid.ID, *w.Await(prompt.ID, models.StatusSucceeded).DuplicateOf)
	require.Contains(t, w.OpenDiscrepancies(prompt.ID), "duplicate_payment")
}
