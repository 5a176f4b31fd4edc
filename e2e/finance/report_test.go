package finance_test

import (
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

func TestDayBoundary(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-31T22:30:00Z")
	b.paid("k1", "40.00")
	apptest.Eventually(t, "the rollup", func() bool { return b.Count(`SELECT count(*) FROM rollups WHERE movement = 'succeeded'`) == 1 })
	require.Equal(t, "1 / 40.00", shown(b.row(march).Succeeded))
	require.Empty(t, reportOf(b.Finance(), april).Rows)

	nairobi := b.inZone("Africa/Nairobi")
	require.Empty(t, reportOf(nairobi, march).Rows)
	require.Equal(t, "1 / 40.00", shown(reportOf(nairobi, "from=2026-04-01&to=2026-04-01").Rows[0].Succeeded))
	lines := csvRows(t, nairobi.Get("/v1/reports/transactions?format=csv&movement=succeeded&"+april))
	require.Equal(t, "2026-04-01", lines[0]["date"])
	require.Regexp(t, `^2026-04-01T01:3.*\+03:00$`, lines[0]["at"])
}

func TestClosedPeriodAndARefundThatFailsLater(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "Africa/Lusaka", "2026-03-20T10:00:00Z")
	id := b.paid("k1", "80.00")
	b.at("2026-04-02T10:00:00Z")
	before := b.Finance().Get("/v1/reports/reconciliation?" + march).Body
	b.refunded(id, "r1", "80.00")
	require.Equal(t, "1 / 80.00", shown(b.row(april).Refunded))
	require.Equal(t, "-80.00", b.row(april).NetCollected.String())

	b.at("2026-05-01T10:00:00Z")
	require.NoError(t, b.Sandbox.SettleRefund(id, "", "failed"))
	require.NotNil(t, b.openDiscrepancy(id, models.RefundReversed).Refund)
	require.Equal(t, "1 / 80.00", shown(b.row(april).Refunded))
	may := b.row("from=2026-05-01&to=2026-05-31")
	require.Equal(t, []string{"1 / 80.00", "80.00"}, []string{shown(may.RefundReversed), may.NetCollected.String()})
	require.JSONEq(t, string(before), string(b.Finance().Get("/v1/reports/reconciliation?"+march).Body))
}

func TestSameSuccessTwiceCountsOnce(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	id := b.Create("k1", apptest.Card("pm_card_processing").With("amount", "40.00")).Payment().ID
	require.Equal(t, "1 / 40.00", shown(b.row(march).ClosingPending))
	require.NoError(t, b.Sandbox.Approve(id))
	reference, _ := models.ParseReference(id)
	var reports sync.WaitGroup
	for range 2 {
		reports.Go(func() { assert.NoError(t, b.Sandbox.ResendCallback(id)) })
		reports.Go(func() {
			_, _, err := b.App.Payments.CheckNow(t.Context(), reference, models.SourcePoll)
			assert.NoError(t, err)
		})
	}
	reports.Wait()
	b.Await(id, models.StatusSucceeded)
	row := b.row(march)
	require.Equal(t, []string{"1 / 40.00", "1 / 40.00", "0 / 0.00"}, []string{shown(row.Succeeded), shown(row.Collected), shown(row.ClosingPending)})
}

func TestResolvedByShowsMissingCallbacks(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	b.paid("card", "10.00")
	silent := b.Create("silent", apptest.MobileMoney("+260961234905")).Payment().ID
	called := b.Create("called", apptest.MobileMoney("+260961234567")).Payment().ID
	b.Await(called, models.StatusSucceeded)
	b.Await(silent, models.StatusSucceeded)
	rows := reportOf(b.Finance(), march).Rows
	require.Len(t, rows, 2, "one for each gateway and currency")
	require.Equal(t, finance.ResolvedBy{Webhook: 1, Poll: 1}, rows[0].ResolvedBy)
	require.Equal(t, finance.Callbacks{Expected: 2, Arrived: 1, Percent: new(int64(50))}, rows[0].Callbacks)
	polled := apptest.List[finance.Transaction](b.Finance().Get("/v1/reports/transactions?source=poll&currency=zmw&" + march))
	require.Len(t, polled, 1)
	require.Equal(t, silent, polled[0].PaymentIntent)

	table, stderr, code := b.Command("report", "--to", "2026-03-31")
	require.Zero(t, code, stderr)
	require.Contains(t, table, "2026-03-01 to 2026-03-31")
	require.Regexp(t, `ZMW\n(?s:.*)Succeeded +2 +300\.00\n(?s:.*)Callbacks: 1 of 2 came first \(50%\)`, table)
	file, _, _ := b.Command("report", "journal", "--from", "2026-03-01", "--to", "2026-03-31")
	require.Equal(t, string(b.Finance().Get("/v1/reports/journal?format=csv&"+march).Body), file)
	_, stderr, code = b.Command("report", "--to", "31/03/2026")
	require.Equal(t, 1, code)
	require.Contains(t, stderr, "to: must be a date")
}

// A write can commit after later ones have been rolled up.
func TestSlowWriteIsCountedAndHoldsBackSignoff(t *testing.T) {
	t.Parallel()
	b := &books{World: apptest.New(t, apptest.Options{DatabaseURL: dbtest.Cluster(t).URL()}), t: t} // it holds back a whole cluster's feed
	b.at("2026-03-31T10:00:00Z")
	b.paid("k1", "10.00")
	slow, err := b.DB().Begin(t.Context())
	require.NoError(t, err)
	defer func() { _ = slow.Rollback(t.Context()) }()
	_, err = slow.Exec(t.Context(), copyHistory, 1)
	require.NoError(t, err)
	b.paid("k2", "5.00")
	require.NoError(t, b.App.Finance.RollUp(t.Context()))
	b.Advance(24 * time.Hour)
	b.Finance().Post("/v1/signoffs", marchDays).Problem(http.StatusServiceUnavailable, models.CodeUnavailable)

	require.NoError(t, slow.Commit(t.Context()))
	require.NoError(t, b.App.Finance.RollUp(t.Context()))
	require.Equal(t, "3 / 25.00", shown(apptest.Decode[finance.SignedReport](b.Finance().Post("/v1/signoffs", marchDays)).Rows[0].Succeeded))
}

// copyHistory repeats all of history as that of other payments.
const copyHistory = `INSERT INTO history (payment_number, epoch, xid, at, account_id, payment_id, version, status, previous_status,
		gateway, currency, amount, source, evidence, state)
	SELECT payment_number + 1000 * copy, current_epoch(), pg_current_xact_id()::text::bigint, at, account_id, payment_id, version,
		status, previous_status, gateway, currency, amount, source, evidence, state
	FROM history, generate_series(1, $1::integer) copy ORDER BY seq`

func TestOnlyFinanceMayCallAndBadInputIsNamed(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T10:00:00Z")
	const unknown = "00000000000000000000000000000001"
	for path, method := range map[string]string{
		"/v1/reports/reconciliation?" + march: "GET", "/v1/reports/transactions?" + march: "GET", "/v1/reports/journal?" + march: "GET",
		"/v1/discrepancies": "GET", "/v1/discrepancies/dis_" + unknown: "GET", "/v1/discrepancies/dis_" + unknown + "/resolve": "POST",
		"/v1/signoffs": "POST", "/v1/signoffs?limit=1": "GET", "/v1/signoffs/sig_" + unknown: "GET",
	} {
		b.Do(method, path, nil).Problem(http.StatusForbidden, models.CodeForbidden)
		b.As("").Do(method, path, nil).Problem(http.StatusUnauthorized, models.CodeUnauthorized)
	}
	b.Finance().Get("/v1/discrepancies/dis_"+unknown).Problem(http.StatusNotFound, models.CodeNotFound)
	b.Finance().Get("/v1/signoffs/sig_"+unknown).Problem(http.StatusNotFound, models.CodeNotFound)
	for path, field := range map[string]string{
		"reports/reconciliation?to=2026-03-01":                 "from",
		"reports/reconciliation?from=2026-02-30&to=2026-03-01": "from",
		"reports/reconciliation?from=2026-03-02&to=2026-03-01": "to",
		"reports/journal?from=1926-03-02&to=2026-03-01":        "to",
		"reports/journal?format=pdf&" + march:                  "format",
		"reports/transactions?format=csv&limit=5&" + march:     "format",
		"reports/transactions?gateway=%00&" + march:            "gateway",
		"reports/transactions?cursor=x&" + march:               "cursor",
		"discrepancies?currency=%ff":                           "currency",
		"discrepancies?payment_intent=7":                       "payment_intent",
		"discrepancies?state=open":                             "state",
	} {
		require.Equal(t, field, b.Finance().Get("/v1/"+path).Problem(http.StatusUnprocessableEntity, models.CodeInvalid).Errors[0].Field, path)
	}
	require.Equal(t, "from: is required", b.Finance().Get("/v1/reports/journal").Problem(http.StatusUnprocessableEntity, models.CodeInvalid).Detail)
	require.Contains(t, string(b.Finance().Get("/v1/reports/reconciliation?from=2000-01-01&to=2049-12-31").Body), `"rows":[]`)
}
