package finance_test

import (
	"fmt"
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
)

// refundedBooks has one payment of 50.00 with a refund of 10.00, on a day that is over.
func refundedBooks(t *testing.T) (b *books, id, charge string) {
	b = newBooks(t, "UTC", noon)
	id = b.paid("order", "50.00")
	b.refunded(id, "refund", "10.00")
	b.at("2026-03-13T12:00:00Z")
	return b, id, b.stored(id).Receipt
}

func stripePaymentsFile(charge, refunded string) string {
	return "id,Created date (UTC),Amount,Amount Refunded,Currency,Captured,Fee,Refunded date (UTC),Status\n" +
		fmt.Sprintf("%s,2026-03-10 12:00:00,50.00,%s,usd,true,0.00,2026-03-11 09:00:20,Paid\n", charge, refunded)
}

func (b *books) requireOpen(want ...string) {
	b.t.Helper()
	var open []string
	for _, d := range apptest.List[finance.Discrepancy](b.Finance().Get("/v1/discrepancies?status=open")) {
		open = append(open, fmt.Sprint(d.Kind, " ", d.Amount))
	}
	require.ElementsMatch(b.t, want, open)
}

func TestOurRefundsDifferOnlyFromAStatementThatListsRefunds(t *testing.T) {
	t.Parallel()
	const day = "from=2026-03-10&to=2026-03-10"
	b, _, charge := refundedBooks(t)
	b.imported("gateway=stripe"+tenth, stripePaymentsFile(charge, "10.00"))
	require.Equal(t, "0.00", b.row(day).Statement.Difference.String())

	b.state(day, noon+",collection,"+charge+",,50,\n")
	require.Equal(t, "10.00", b.row(day).Statement.Difference.String())
}

func TestARefundPaidOutTwiceIsFound(t *testing.T) {
	t.Parallel()
	const query = "gateway=stripe&currency=USD"
	for name, ids := range map[string][2]string{"with ids": {"A", "B"}, "without": {}} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, id, charge := refundedBooks(t)
			once := plainHeader + plainRow("collection", charge, id, "50") + plainRow("refund", ids[0], id, "10")
			twice := once + plainRow("refund", ids[1], id, "10")
			first := b.imported(query, twice)
			require.Equal(t, finance.Matching{Matched: 2, GatewayOnly: 1}, *first.Matching)
			second := b.imported(query+tenth, twice)
			b.requireOpen("gateway_only 10.00")
			require.Equal(t, first.Matching, apptest.Decode[finance.Import](b.Finance().Get("/v1/statements/"+*first.ID)).Matching)
			b.void(first)
			b.void(second)

			b.imported(query, once)
			b.imported(query+tenth, once)
			b.requireOpen()
			nextDay := plainHeader + "2026-03-11 09:00,refund," + ids[1] + "," + id + ",10\n"
			later := b.imported(query, nextDay)
			b.requireOpen("gateway_only 10.00")
			b.void(later)
			b.imported(query, nextDay+"2026-03-11 08:00,refund_reversal,,"+id+",10\n")
			require.Zero(t, b.openKinds()["gateway_only"], "one of the two came back")
		})
	}
}

func TestTwoEqualRefundsMatchTwoLines(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	id := b.paid("order", "50.00")
	b.refunded(id, "first", "10.00")
	require.Equal(t, http.StatusCreated, b.Refund(id, "second", apptest.Body{"amount": "10.00"}).Status)
	apptest.Eventually(t, "both refunds", func() bool { return b.Read(id).AmountRefunded == "20.00" })
	b.at("2026-03-13T12:00:00Z")
	i := b.imported("gateway=stripe&currency=USD", plainHeader+plainRow("collection", "", id, "50")+
		plainRow("refund", "A", id, "10")+plainRow("refund", "B", id, "10"))
	require.Equal(t, finance.Matching{Matched: 3}, *i.Matching)
}

func TestAnUnknownRefundInTwoStripeFilesOpensOnce(t *testing.T) {
	t.Parallel()
	for name, namesCharge := range map[string]bool{"the row names its charge": true, "it does not": false} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			b, _, charge := refundedBooks(t)
			balance := "balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,charge_id\n" +
				"txn_1,2026-03-11 09:00:20,usd,-7.00,0.00,-7.00,refund,re_unknown,"
			if namesCharge {
				balance += charge
			}
			balance += "\n"
			sums := b.imported("gateway=stripe", stripePaymentsFile(charge, "17.00"))
			rows := b.imported("gateway=stripe", balance)
			b.requireOpen("gateway_only 7.00")
			b.void(rows)
			b.requireOpen("gateway_only 7.00")
			b.void(sums)

			b.imported("gateway=stripe", balance)
			b.imported("gateway=stripe", stripePaymentsFile(charge, "20.00"))
			b.requireOpen("gateway_only 7.00", "gateway_only 3.00")
		})
	}
}
