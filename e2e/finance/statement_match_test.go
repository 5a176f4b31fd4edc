package finance_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

const (
	plainHeader = "date,type,id,reference,amount\n"
	noon        = "2026-03-10T12:00:00Z"
	tenth       = "&from=2026-03-10&to=2026-03-10"
)

func plainRow(kind, id, reference, amount string) string {
	return strings.Join([]string{noon, kind, id, reference, amount}, ",") + "\n"
}

func (b *books) mobile(key, gateway, outcome string, status models.Status) string {
	request := apptest.MobileMoney("+260961234"+outcome).With("gateway", gateway)
	switch gateway {
	case "ke-paybill":
		request = apptest.MobileMoney("+254712345"+outcome).With("currency", "KES")
	case "airtel-zm":
		request = apptest.MobileMoney("+260971234"+outcome).With("gateway", gateway)
	}
	return b.Await(b.Create(key, request).Payment().ID, status).ID
}

func (b *books) stored(id string) *models.Payment {
	parsed, _ := models.ParseReference(id)
	p, err := b.App.Store.Payment(parsed)
	require.NoError(b.t, err)
	return p
}

func TestEachFormOfReferenceMatches(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	var paid []*models.Payment
	for i := range 5 {
		paid = append(paid, b.stored(b.mobile(fmt.Sprint(i), "ke-paybill", sandbox.PhoneApproves, models.StatusSucceeded)))
	}
	b.at("2026-03-11T12:00:00Z")
	i := b.imported("gateway=ke-paybill"+tenth, plainHeader+
		plainRow("collection", "", paid[0].ID.String(), "150")+
		plainRow("collection", "", strings.ToUpper(paid[1].PublicID()), "150")+
		plainRow("collection", "", models.ShortReference(paid[2].ID), "150")+
		plainRow("collection", paid[3].GatewayID, "", "150")+
		plainRow("collection", "", "", "150")) // the same amount and time as the fifth, which proves nothing
	require.Equal(t, finance.Matching{Matched: 4, GatewayOnly: 1, OursOnly: 1}, *i.Matching)
	require.Equal(t, []string{"ours_only"}, b.OpenDiscrepancies(paid[4].PublicID()))
	require.Equal(t, 6, apptest.List[finance.UnmatchedLine](b.Finance().Get("/v1/statements/" + *i.ID + "/unmatched"))[0].Row)
}

func TestLinePromptsAQueryAndNeverChangesAPaymentItself(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	reallyPaid := b.mobile("paid", "mtn-zm", sandbox.PhoneDeclinesSilently, models.StatusFailed)
	unpaid := b.mobile("unpaid", "mtn-zm", sandbox.PhoneDeclinesSilently, models.StatusFailed)
	require.NoError(t, b.Sandbox.Approve(reallyPaid))

	file := plainHeader + plainRow("collection", "", reallyPaid, "150") + plainRow("collection", "", unpaid, "150")
	i := b.imported("gateway=mtn-zm", file)
	// An import waits only a few seconds for the gateway, and then leaves its lines checking.
	apptest.Eventually(t, "the gateway's answers", func() bool {
		i = apptest.Decode[finance.Import](b.Finance().Get("/v1/statements/" + *i.ID))
		return i.Matching.Checking == 0
	})
	require.Equal(t, finance.Matching{Matched: 1, Differs: 1}, *i.Matching)
	require.Equal(t, models.SourceStatement, b.stored(reallyPaid).ResolvedBy)
	require.Equal(t, []string{"late_success"}, b.OpenDiscrepancies(reallyPaid))
	require.Equal(t, models.StatusFailed, b.Read(unpaid).Status)
	d := b.openDiscrepancy(unpaid, models.StatusMismatch)
	require.Equal(t, []string{"failed", "150.00", "succeeded", "150.00"}, []string{d.Ours.Status, d.Ours.Amount, d.Theirs.Status, d.Theirs.Amount})

	require.NoError(t, b.Sandbox.Approve(unpaid))
	_, _, err := b.App.Payments.CheckNow(t.Context(), b.stored(unpaid).ID, models.SourcePoll)
	require.NoError(t, err)
	apptest.Eventually(t, "the mismatch to close itself", func() bool { return b.openKinds()[models.StatusMismatch] == 0 })
}

func TestCorrectedFileClosesAMismatchAndAPersonsWordStands(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	corrected, accepted := b.paid("corrected", "50.00"), b.paid("accepted", "50.00")
	rest := plainRow("collection", "B", accepted, "49") + plainRow("collection", "C", "stranger", "5")
	b.imported("gateway=stripe&currency=USD", plainHeader+plainRow("collection", "A", corrected, "500")+rest)
	require.Equal(t, kindCounts{models.AmountMismatch: 2, models.GatewayOnly: 1}, b.openKinds())
	for _, d := range apptest.List[finance.Discrepancy](b.Finance().Get("/v1/discrepancies?status=open")) {
		if d.PaymentIntent == nil || *d.PaymentIntent == accepted {
			require.Equal(t, http.StatusOK, b.resolve(d, apptest.Body{"note": "Known."}).Status)
		}
	}

	second := b.imported("gateway=stripe&currency=USD", plainHeader+plainRow("collection", "A", corrected, "50")+rest)
	require.Empty(t, b.openKinds())
	require.Contains(t, strings.Join(second.Notes, " "), "another amount or fee: 1.")

	b.void(second)
	require.Equal(t, kindCounts{models.AmountMismatch: 1}, b.openKinds())
}

func TestMidnightIsTimingUntilBothDaysAreIn(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "Africa/Lusaka", "2026-03-10T10:00:00Z")
	midday := b.mobile("midday", "mtn-zm", sandbox.PhoneApproves, models.StatusSucceeded)
	b.at("2026-03-10T21:58:00Z")
	late := b.mobile("late", "mtn-zm", sandbox.PhoneApproves, models.StatusSucceeded)
	lost := b.mobile("lost", "mtn-zm", sandbox.PhoneApproves, models.StatusSucceeded)
	b.at("2026-03-13T10:00:00Z")

	b.imported("gateway=mtn-zm"+tenth, plainHeader+plainRow("collection", "", midday, "150"))
	require.Empty(t, b.openKinds())
	next := b.imported("gateway=mtn-zm&from=2026-03-11&to=2026-03-11", plainHeader+"2026-03-11 00:00:30,collection,,"+late+",150\n")
	require.Equal(t, kindCounts{models.OursOnly: 1}, b.openKinds())
	b.openDiscrepancy(lost, models.OursOnly)

	b.void(next)
	require.Empty(t, b.openKinds())
	b.imported("gateway=mtn-zm&from=2026-03-11&to=2026-03-11", plainHeader)
	require.Equal(t, kindCounts{models.OursOnly: 2}, b.openKinds())
	b.imported("gateway=mtn-zm", plainHeader+"2026-03-12 09:00,collection,,"+late+",150\n2026-03-12 09:00,collection,,"+lost+",150\n")
	require.Empty(t, b.openKinds())
}

func TestRefundsDisputesAndSecondReceipts(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	file, ids := plainHeader, map[string]string{}
	for _, name := range []string{"listed", "unlisted", "invented", "twice", "disputed", "won"} {
		ids[name] = b.paid(name, "50.00")
		file += plainRow("collection", b.stored(ids[name]).Receipt, "", "50")
	}
	b.refunded(ids["listed"], "r1", "10.00")
	b.refunded(ids["unlisted"], "r2", "10.00")
	b.at("2026-03-11T00:10:00Z")
	b.imported("gateway=stripe&currency=USD"+tenth, file+
		plainRow("refund", b.stored(ids["listed"]).Refunds[0].GatewayID, "", "10")+
		plainRow("refund", "re_invented", ids["invented"], "10")+
		plainRow("collection", "second", ids["twice"], "50")+
		plainRow("dispute", "du_1", ids["disputed"], "50")+
		plainRow("dispute", "du_2", ids["won"], "50"))
	b.openDiscrepancy(ids["won"], models.Disputed)
	b.imported("gateway=stripe&currency=USD", plainHeader+"2026-03-11 00:05,dispute_reversal,du_2,,50\n")
	for name, want := range map[string]string{
		"listed": "", "unlisted": "ours_only", "invented": "gateway_only", "twice": "duplicate_payment", "disputed": "dispute", "won": "",
	} {
		require.Equal(t, want, strings.Join(b.OpenDiscrepancies(ids[name]), " "), name)
	}
}

func TestYesterdayIsListedOnceAndAgreesWithItsFile(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "Africa/Lusaka", noon)
	require.Positive(t, b.Count(`WITH freed AS (DELETE FROM statement_listings RETURNING day) SELECT count(*) FROM freed`))
	other := b.AddReplica()
	card := b.paid("card", "50.00")
	b.refunded(card, "refund", "10.00")
	page := b.Create("page", apptest.Card("").With("currency", "NGN").With("amount", "500.00").With("email", "ada@example.com")).Payment().ID
	require.NoError(t, b.Sandbox.Approve(page))
	b.Await(page, models.StatusSucceeded)

	b.Advance(24 * time.Hour)
	require.NoError(t, other.App.Finance.ListStatements(t.Context()))
	var listed []finance.Import
	apptest.Eventually(t, "both listings", func() bool {
		require.NoError(t, b.App.Finance.ListStatements(t.Context()))
		listed = apptest.List[finance.Import](b.Finance().Get("/v1/statements"))
		return len(listed) == 2
	})
	for _, i := range listed {
		i = apptest.Decode[finance.Import](b.Finance().Get("/v1/statements/" + *i.ID))
		require.Equal(t, "2026-03-10", i.From)
		require.Equal(t, finance.Matching{Matched: map[string]int{"stripe": 2, "paystack": 1}[i.Gateway]}, *i.Matching)
	}
	p := b.stored(card)
	file := b.imported("gateway=stripe&currency=USD", plainHeader+plainRow("collection", p.Receipt, card, "50")+plainRow("refund", p.Refunds[0].GatewayID, "", "10"))
	require.Equal(t, 2, file.Repeated)
	require.Empty(t, b.openKinds())

	b.Advance(48 * time.Hour)
	require.NoError(t, b.App.Finance.ListStatements(t.Context()))
	apptest.Eventually(t, "the missed days", func() bool { return len(apptest.List[finance.Import](b.Finance().Get("/v1/statements"))) == 7 })
}

func TestADayWithoutAWholeStatementShowsNoDifference(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", noon)
	paid := b.paid("morning", "50.00")
	b.at("2026-03-10T15:00:00Z")
	b.imported("gateway=stripe&currency=USD", plainHeader+plainRow("collection", "A", paid, "50"))
	const day = "from=2026-03-10&to=2026-03-10"
	require.Equal(t, "0.00", b.row(day).Statement.Difference.String())

	b.at("2026-03-11T00:10:00Z")
	stated := b.row(day).Statement
	require.Equal(t, []string{"1 / 50.00", "0.00"}, []string{shown(stated.Collections), stated.Difference.String()})
}
