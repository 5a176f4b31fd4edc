package finance_test

import (
	"bytes"
	"errors"
	"fmt"
	"net/http"
	"testing"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/models"
)

func workbookOf(t *testing.T, r *apptest.Response) (*excelize.File, []map[string]string) {
	require.Equal(t, http.StatusOK, r.Status)
	book, err := excelize.OpenReader(bytes.NewReader(r.Body))
	require.NoError(t, err)
	records, err := book.GetRows(book.GetSheetName(0))
	require.NoError(t, err)
	return book, byHeader(records)
}

func TestUsersTextStaysTextAndAmountsAreNumbers(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "Africa/Lusaka", "2026-03-10T22:30:00Z")
	texts := [][2]string{ // as typed, and in a CSV
		{`=HYPERLINK("https://example.com","x")`, `'=HYPERLINK("https://example.com","x")`},
		{"+260", "'+260"},
		{"-1+2", "'-1+2"},
		{"@SUM(A1)", "'@SUM(A1)"},
		{" =1+1", "' =1+1"},
		{"000123", "000123"},
		{"<é> & \"a\",\nb _x0041_", "<é> & \"a\",\nb _x0041_"},
	}
	for i, text := range texts {
		b.Create(fmt.Sprint(i), apptest.Card("pm_card_visa").With("amount", "1234.50").With("order_id", text[0]).With("description", text[0])).Payment()
	}
	const path = "/v1/reports/transactions?movement=created&" + march
	download := b.Finance().Get(path + "&format=xlsx")
	require.Equal(t, "attachment; filename=transactions-2026-03-01-to-2026-03-31.xlsx", download.Header.Get("Content-Disposition"))
	book, sheet := workbookOf(t, download)
	plain, lines := csvRows(t, b.Finance().Get(path+"&format=csv")), apptest.List[finance.Transaction](b.Finance().Get(path))
	for i, text := range texts {
		require.Equal(t, text[0], *lines[i].OrderID)
		require.Equal(t, []string{text[1], text[1], "1234.50"}, []string{plain[i]["order_id"], plain[i]["description"], plain[i]["amount"]})
		require.Equal(t, []string{text[0], "1,234.50", "2026-03-11"}, []string{sheet[i]["order_id"], sheet[i]["amount"], sheet[i]["date"]})
		require.Contains(t, sheet[i]["at"], "2026-03-11 00:3")
		for column, want := range map[string]excelize.CellType{"F": excelize.CellTypeUnset, "I": excelize.CellTypeInlineString} {
			kind, err := book.GetCellType("Transactions", fmt.Sprint(column, i+2))
			require.NoError(t, err)
			require.Equal(t, want, kind, "a cell without a type is a number")
		}
	}
	_, sheet = workbookOf(t, b.Finance().Get("/v1/reports/reconciliation?format=xlsx&"+march))
	require.Equal(t, "8,641.50", sheet[0]["created_amount"])
	plain = csvRows(t, b.Finance().Get("/v1/reports/reconciliation?format=csv&"+march))
	require.Equal(t, []string{"7", "8641.50", "", "2026-03-01 to 2026-03-11"},
		[]string{plain[0]["created_count"], plain[0]["created_amount"], plain[0]["statement_fees_amount"], plain[0]["days_without_statement"]})
}

type watchedWriter func() error

func (w watchedWriter) Write(p []byte) (int, error) { return len(p), w() }

func TestLongExportIsWholeAndHoldsNothingWhileItWaits(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	b.paid("k1", "10.00")
	_, err := b.DB().Exec(t.Context(), copyHistory, 2100) // more than a page at each instant
	require.NoError(t, err)
	require.Len(t, csvRows(t, b.Finance().Get("/v1/reports/transactions?format=csv&"+march)), 2*2101)
	require.Len(t, apptest.List[finance.Transaction](b.Finance().Get("/v1/reports/transactions?movement=collected&"+march)), 2101)

	period, err := b.App.Finance.Period("2026-03-01", "2026-03-31")
	require.NoError(t, err)
	gone := errors.New("the reader has gone")
	err = b.App.Finance.TransactionsFile(t.Context(), finance.TransactionFilter{Period: period}, export.CSV).Write(watchedWriter(func() error {
		require.Zero(t, b.Count(`SELECT count(*) FROM pg_stat_activity
			WHERE datname = current_database() AND state <> 'idle' AND query LIKE 'WITH lines%'`))
		return gone
	}))
	require.ErrorIs(t, err, gone)
}

func TestJournalBalancesAndClearingEqualsTheGatewaysBalance(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	first, second := b.paid("k1", "100.00"), b.paid("k2", "50.00")
	b.at("2026-03-12T10:00:00Z")
	b.refunded(first, "r1", "30.00")
	b.at("2026-04-02T10:00:00Z")
	b.state(march, "2026-03-10 10:00:05,collection,,"+first+",100.00,3.00\n2026-03-10 10:00:06,collection,,"+second+",50.00,1.50\n"+
		"2026-03-12 10:00:05,refund,,"+first+",30.00,\n2026-03-14 09:00:00,dispute,dp_1,"+second+",50.00,15.00\n"+
		"2026-03-20 09:00:00,payout,po_1,,40.00,\n2026-03-21 09:00:00,other,adj_1,,2.00,\n2026-03-22 09:00:00,fee_reversal,fee_1,,0.50,\n")

	stated := b.row(march).Statement
	require.Equal(t, []string{"2 / 150.00", "1 / 30.00", "4 / 19.00", "51.00", "0.00"},
		[]string{shown(stated.Collections), shown(stated.Refunds), shown(stated.Fees), stated.Net.String(), stated.Difference.String()})
	entries, accounts := map[string]decimal.Decimal{}, map[string]decimal.Decimal{}
	for _, line := range csvRows(t, b.Finance().Get("/v1/reports/journal?format=csv&"+march)) {
		debit, credit := decimal.RequireFromString(line["debit"]), decimal.RequireFromString(line["credit"])
		require.True(t, debit.Sign()+credit.Sign() == 1 && debit.Mul(credit).IsZero(), "one side, above zero: %v", line)
		entries[line["entry"]] = entries[line["entry"]].Add(debit).Sub(credit)
		accounts[line["account"]] = accounts[line["account"]].Add(debit).Sub(credit)
	}
	for entry, balance := range entries {
		require.True(t, balance.IsZero(), entry)
	}
	require.Equal(t, "map[Bank:40 Clearing:stripe:USD:13 Disputes:50 Fees:19 Receivable:-150 Refunds:30 Suspense:-2]", fmt.Sprint(accounts))
	require.Equal(t, models.StatusSucceeded, b.Read(second).Status)
}
