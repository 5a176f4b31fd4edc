package finance_test

import (
	"context"
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/models"
)

const samples = "../../finance/statement/testdata/"

func statementSample(t *testing.T, name string) string {
	content, err := os.ReadFile(samples + name + ".csv")
	require.NoError(t, err)
	return string(content)
}

func (b *books) upload(query, content string) *apptest.Response {
	return b.Finance().Post("/v1/statements?"+query, content, "Content-Type", "application/x-www-form-urlencoded") // as curl sends it
}

func (b *books) imported(query, content string) finance.Import {
	b.t.Helper()
	r := b.upload(query, content)
	require.Equal(b.t, http.StatusCreated, r.Status, "%s", r.Body)
	return apptest.Decode[finance.Import](r)
}

func (b *books) void(i finance.Import) *apptest.Response {
	return b.Finance().Post("/v1/statements/"+*i.ID+"/void", nil)
}

// counted is what reports count: collections, refunds and fees.
func (b *books) counted() (sums string) {
	require.NoError(b.t, b.DB().QueryRow(b.t.Context(), `SELECT concat_ws(' ', coalesce(sum(gross) FILTER (WHERE kind = 'collection'), 0),
		coalesce(-sum(gross) FILTER (WHERE kind = 'refund'), 0), coalesce(sum(fee), 0)) FROM statement_figures`).Scan(&sums))
	return sums
}

func (b *books) openKinds() map[models.DiscrepancyKind]int {
	kinds := map[models.DiscrepancyKind]int{}
	for _, d := range everyPage[finance.Discrepancy](b.Finance(), "/v1/discrepancies?status=open") {
		kinds[d.Kind]++
	}
	return kinds
}

type kindCounts = map[models.DiscrepancyKind]int

func TestEverySampleImportsAsItPreviews(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "Africa/Lusaka", "2026-04-10T12:00:00Z")
	for name, tt := range map[string]struct{ query, collections string }{
		"stripe-balance-activity":      {"gateway=stripe", "7 / 1955.50"},
		"stripe-payout-reconciliation": {"gateway=stripe", "6 / 1895.50"},
		"stripe-balance-history":       {"gateway=stripe", "7 / 1955.50"},
		"stripe-payments":              {"gateway=stripe", "7 / 1955.50"},
		"paystack-transactions":        {"gateway=paystack", "7 / 17545.49"},
		"mpesa-org-statement":          {"gateway=ke-paybill", "5 / 17150.00"},
		"mpesa-short-statement":        {"gateway=ke-paybill", "4 / 81370.00"},
		"mtn-momo-transactions":        {"gateway=mtn-zm", "5 / 6835.49"},
		"pawapay-statement":            {"gateway=pawapay&currency=ZMW", "3 / 1839.90"},
		"plain":                        {"gateway=airtel-zm", "1 / 1150.00"},
	} {
		before := b.Count(`SELECT count(*) FROM statement_imports`)
		r := b.upload(tt.query+"&preview=true", statementSample(t, name))
		require.Equal(t, http.StatusOK, r.Status, "%s", r.Body)
		require.Equal(t, before, b.Count(`SELECT count(*) FROM statement_imports`))
		i := b.imported(tt.query, statementSample(t, name))
		require.Equal(t, apptest.Decode[finance.Import](r).Totals, i.Totals)
		require.Equal(t, tt.collections, shown(i.Totals[0].Collections), name)
	}
}

func TestFourViewsOfOneMonthCountOnceAndSurviveVoids(t *testing.T) {
	t.Parallel()
	const month = "1955.50 245.50 76.66"
	b := newBooks(t, "Africa/Lusaka", "2026-04-10T12:00:00Z")
	payouts := b.imported("gateway=stripe", statementSample(t, "stripe-payout-reconciliation"))
	require.Nil(t, payouts.Matching)
	require.NotEmpty(t, payouts.AskFor)
	require.Empty(t, b.openKinds())

	payments := b.imported("gateway=stripe", statementSample(t, "stripe-payments"))
	require.Equal(t, month, b.counted())
	require.Equal(t, http.StatusOK, b.void(payments).Status)

	activity := b.imported("gateway=stripe", statementSample(t, "stripe-balance-activity"))
	history := b.imported("gateway=stripe", statementSample(t, "stripe-balance-history"))
	require.Equal(t, 11, history.Repeated)
	require.Equal(t, month, b.counted())
	require.Equal(t, kindCounts{models.GatewayOnly: 9, models.Disputed: 1}, b.openKinds())

	again := b.imported("gateway=stripe", statementSample(t, "stripe-balance-activity"))
	require.True(t, again.AlreadyImported)
	require.Equal(t, activity.ID, again.ID)

	for _, i := range []finance.Import{payouts, activity, activity} {
		require.Equal(t, "void", apptest.Decode[finance.Import](b.void(i)).Status)
		require.Equal(t, month, b.counted())
		require.Equal(t, kindCounts{models.GatewayOnly: 9, models.Disputed: 1}, b.openKinds())
	}
	b.void(history)
	require.Equal(t, "0 0 0", b.counted())
	require.Empty(t, b.openKinds())
	require.Len(t, everyPage[finance.Import](b.Finance(), "/v1/statements?limit=3"), 4)
}

func feeRows(from, to int) string {
	var rows strings.Builder
	rows.WriteString("date,type,id,amount\n")
	for i := from; i < to; i++ {
		fmt.Fprintf(&rows, "2026-03-02 10:00:00,fee,F%d,1.00\n", i)
	}
	return rows.String()
}

func TestOverlappingFilesSentTogetherCountOnce(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T12:00:00Z")
	replicas := []*apptest.Caller{b.Finance(), b.AddReplica().As(b.FinanceKey)}
	statuses := make([]int, 4)
	var uploads sync.WaitGroup
	for i, start := range []int{0, 0, 1000, 2000} {
		uploads.Go(func() {
			statuses[i] = replicas[i%2].Post("/v1/statements?gateway=mtn-zm", feeRows(start, start+2500)).Status
		})
	}
	uploads.Wait()
	require.Equal(t, []int{201, 201, 201, 201}, statuses)
	require.Equal(t, "0 0 4500.00", b.counted())
}

func TestImportIsAllOrNothing(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T12:00:00Z")
	problem := b.upload("gateway=mtn-zm", feeRows(0, 7000)+"2026-03-02 10:00:00,fee,1.23E+11,1.00\n").Problem(422, models.CodeInvalid)
	require.Contains(t, problem.Detail, `row 7002, column "id"`)
	require.Equal(t, "0 0 0", b.counted())
	require.Empty(t, apptest.List[finance.Import](b.Finance().Get("/v1/statements")))

	// What a replica leaves when it dies half-way holds nobody up.
	_, err := b.DB().Exec(t.Context(), `UPDATE statement_imports SET status = 'loading', heartbeat_at = now() - interval '1 minute'`)
	require.NoError(t, err)
	require.Zero(t, b.imported("gateway=mtn-zm", feeRows(0, 3)).Repeated)
	require.NoError(t, b.App.Store.SweepImports(t.Context()))
	require.Equal(t, 3, b.Count(`SELECT count(*) FROM statement_lines`))
}

func TestImportRefusals(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T12:00:00Z")
	pawaPay := statementSample(t, "pawapay-statement")
	for query, field := range map[string]string{
		"gateway=nobody": "gateway", "gateway=mtn-zm": "gateway", "gateway=pawapay": "currency", "gateway=pawapay&timezone=x": "timezone",
	} {
		require.Equal(t, field, b.upload(query, pawaPay).Problem(422, models.CodeInvalid).Errors[0].Field)
	}
	b.upload("gateway=stripe", "").Problem(422, models.CodeInvalid)
	b.upload("gateway=stripe", strings.Repeat("x", 2<<20)).Problem(413, models.CodeTooLarge)
	b.Post("/v1/statements?gateway=pawapay", pawaPay).Problem(403, models.CodeForbidden)
	b.Finance().Get("/v1/statements/stm_"+strings.Repeat("0", 32)).Problem(404, models.CodeNotFound)
}

func TestSignedOffImportCannotBeVoided(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T12:00:00Z")
	signed := b.imported("gateway=mtn-zm", feeRows(0, 1))
	require.Equal(t, http.StatusCreated, b.Finance().Post("/v1/signoffs", apptest.Body{"from": "2026-03-01", "to": "2026-03-31"}).Status)
	b.void(signed).Problem(409, models.CodeConflict)
	require.Equal(t, http.StatusOK, b.void(b.imported("gateway=mtn-zm", feeRows(1, 2))).Status)
}

func TestImportFromTheShell(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-04-10T12:00:00Z")
	out, progress, code := b.Command("statements", "import", filepath.Join(samples, "mtn-momo-transactions.csv"))
	require.Zero(t, code, progress)
	require.Contains(t, progress, "matching: 8 lines")
	require.Contains(t, out, "6835.49 (5)")
	require.Contains(t, out, "0 matched, 0 differ, 7 only at the gateway, 0 awaiting its answer, 1 not payments")
	require.Contains(t, out, "90000000008")

	plain := filepath.Join(t.TempDir(), "plain.csv")
	require.NoError(t, os.WriteFile(plain, []byte(plainHeader+plainRow("collection", "A", "", "5")), 0o600))
	_, refusal, _ := b.Command("statements", "import", plain)
	require.Contains(t, refusal, "gateway: is required, because the layout plain fits none or several")

	out, _, _ = b.Command("statements", "list")
	_, _, code = b.Command("statements", "void", strings.Fields(strings.Split(out, "\n")[1])[0], "--by", "Ada")
	require.Zero(t, code)
	require.Empty(t, b.openKinds())
}

func TestMatchingThatWasCutShortIsFinished(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	missing := b.paid("missing", "50.00")
	b.at("2026-03-11T00:10:00Z")
	ctx, cut := context.WithCancel(t.Context())
	defer cut()
	_, err := b.App.Finance.ImportStatement(ctx, strings.NewReader(plainHeader+plainRow("collection", "A", "", "5")), finance.ImportRequest{
		Gateway: "stripe", Options: statement.Options{Currency: "USD"},
		Progress: func(stage string, _ int) {
			if stage == finance.StageMatching {
				cut()
			}
		},
	})
	require.ErrorIs(t, err, context.Canceled)
	require.Empty(t, b.openKinds())

	_, err = b.DB().Exec(t.Context(), `UPDATE statement_imports SET heartbeat_at = now() - interval '1 minute'`)
	require.NoError(t, err)
	b.openDiscrepancy(missing, models.OursOnly)
	require.Equal(t, kindCounts{models.OursOnly: 1, models.GatewayOnly: 1}, b.openKinds())
}
