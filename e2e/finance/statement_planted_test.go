package finance_test

import (
	"cmp"
	"crypto/md5" //nolint:gosec // only to make the ids that the SQL below makes
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// copyPaymentsSQL makes 10,000 succeeded payments like a real one, over the week before it.
const copyPaymentsSQL = `WITH copies AS (
		INSERT INTO payments (id, account_id, fingerprint, secret, created_at, expires_at, revision, refund_count, urgent, holds_order,
			gateway, amount, currency, status, amount_refunded, gateway_id, receipt, details, state, tracking)
		SELECT md5(n::text)::uuid, account_id, fingerprint, secret, '2026-03-02T06:00:00Z'::timestamptz + n * interval '1 minute', expires_at, revision, 0, false, false,
			gateway, amount, currency, status, 0, 'pi_' || n, 'ch_' || n, details,
			(state::jsonb || jsonb_build_object('gateway_id', 'pi_' || n, 'receipt', 'ch_' || n))::json, tracking
		FROM payments, generate_series(1, 10000) n RETURNING *
	) INSERT INTO history (payment_number, epoch, xid, at, account_id, payment_id, version, status, previous_status, gateway, currency, amount, source, evidence, state)
	SELECT number, current_epoch(), pg_current_xact_id()::text::bigint, created_at, account_id, id, 2, status, 'pending', gateway, currency, amount, 'reply', '', state
	FROM copies`

func TestHundredPlantedDifferencesAreFoundAndNothingElse(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	b.paid("model", "50.00")
	_, err := b.DB().Exec(t.Context(), copyPaymentsSQL)
	require.NoError(t, err)

	var file strings.Builder
	file.WriteString("balance_transaction_id,created_utc,currency,gross,fee,reporting_category,source_id,payment_intent_id,payment_metadata[payment_id]\n")
	row := func(gross, category, source, intent, reference string) {
		fmt.Fprintf(&file, "txn_%s,2026-03-05 12:00:00,usd,%s,1.75,%s,%s,%s,%s\n", source, gross, category, source, intent, reference)
	}
	var want []string
	plant := func(kind models.DiscrepancyKind, where string) { want = append(want, string(kind)+" "+where) }
	for i, n := range rand.New(rand.NewPCG(1, 1)).Perm(10_000) {
		name := fmt.Sprint(n + 1)
		id, gross := fmt.Sprintf("pay_%x", md5.Sum([]byte(name))), "50.00" //nolint:gosec // not for security
		switch i / 20 {
		case 0:
			plant(models.OursOnly, id)
			continue
		case 1:
			plant(models.AmountMismatch, id)
			gross = "50.01"
		case 2:
			plant(models.GatewayOnly, "ch_stranger"+name)
			row(gross, "charge", "ch_stranger"+name, "pi_stranger"+name, "")
		case 3:
			plant(models.DuplicatePayment, id)
			row(gross, "charge", "ch_again"+name, "", id)
		case 4:
			plant(models.Disputed, id)
			row("-50.00", "dispute", "du_"+name, "pi_"+name, "")
		}
		row(gross, "charge", "ch_"+name, []string{"", "pi_" + name}[n%2], []string{"", "", id}[n%3])
	}

	// The sandbox has never heard of the copies; were it to say so, that would be a difference of its own.
	b.Sandbox.Inject(sandbox.Fault{Gateway: sandbox.Stripe, Op: sandbox.OpQuery, Kind: sandbox.Status, Status: 503})
	i := b.imported("gateway=stripe&from=2026-03-01&to=2026-03-09", file.String())
	require.Equal(t, 9960, i.Matching.Matched)
	require.Equal(t, 40, i.Matching.Checking, "held back while the gateway may still answer")
	b.Advance(2 * time.Minute)
	apptest.Eventually(t, "the findings", func() bool { return b.openKinds()[models.AmountMismatch] > 0 })

	var found []string
	for _, d := range everyPage[finance.Discrepancy](b.Finance(), "/v1/discrepancies?status=open") {
		found = append(found, string(d.Kind)+" "+*cmp.Or(d.PaymentIntent, &d.Theirs.Reference))
	}
	require.Len(t, want, 100)
	require.ElementsMatch(t, want, found)
}
