package finance

import (
	"testing"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

func TestComparingALineWithItsPayment(t *testing.T) {
	amount := decimal.RequireFromString
	sent, failed := uuid.UUID{1}, uuid.UUID{2}
	payment := &store.Counterpart{
		Status: models.StatusSucceeded, Money: models.Money{Amount: amount("1850"), Currency: "ZAR"}, Receipt: "ch_1", Refunded: amount("10"),
		Refunds: []store.CounterpartRefund{
			{ID: sent, Amount: amount("10"), Status: models.StatusSucceeded}, {ID: failed, Amount: amount("20"), Status: models.StatusFailed},
		},
	}
	line := func(kind models.LineKind, gross string, edit func(*store.Line)) *store.Line {
		l := &store.Line{StatementLine: models.StatementLine{Kind: kind, Gross: amount(gross), Currency: "ZAR"}}
		edit(l)
		return l
	}
	naming := func(id uuid.UUID) func(*store.Line) { return func(l *store.Line) { l.Reference = id.String() } }
	attempt := func(status, receipt string) *store.Line {
		return line(models.LineUnpaid, "0", func(l *store.Line) { l.Type, l.Receipt = status, receipt })
	}
	cumulative := func(l *store.Line) { l.Cumulative = true }
	for name, tt := range map[string]struct {
		line   *store.Line
		others store.OtherLines
		want   models.DiscrepancyKind
	}{
		"converted, as the payer saw it": {line: line(models.LineCollection, "100", func(l *store.Line) { l.Currency, l.Charged = "USD", &payment.Money })},
		"converted, and not shown":       {line: line(models.LineCollection, "100", func(l *store.Line) { l.Currency, l.Converted = "USD", true })},
		"another currency":               {line: line(models.LineCollection, "1850", func(l *store.Line) { l.Currency = "USD" }), want: models.AmountMismatch},
		"our charge failed":              {line: attempt("failed", "ch_1"), want: models.StatusMismatch},
		"an earlier attempt failed":      {line: attempt("failed", "ch_0")},
		"failed, then paid":              {line: attempt("failed", ""), others: store.OtherLines{Paid: true}},
		"pending when downloaded":        {line: attempt("pending", "")},
		"a refund shown as a transfer":   {line: line(models.LineOther, "-10", naming(sent))},
		"a refund of another amount":     {line: line(models.LineRefund, "-11", naming(sent)), want: models.AmountMismatch},
		"a failed refund paid out":       {line: line(models.LineRefund, "-20", naming(failed)), want: models.StatusMismatch},
		"a failed refund that came back": {line: line(models.LineRefund, "-20", naming(failed)), others: store.OtherLines{Returned: true}},
		"a good refund that came back":   {line: line(models.LineRefund, "10", naming(sent)), want: models.StatusMismatch},
		"refunded so far":                {line: line(models.LineRefund, "-10", cumulative)},
		"more refunded than we know":     {line: line(models.LineRefund, "-30", cumulative), want: models.GatewayOnly},
	} {
		var got models.DiscrepancyKind
		if finding := (comparison{tt.line, payment, tt.others, true}).compare(); finding != nil {
			got = finding.Kind
		}
		require.Equal(t, tt.want, got, name)
	}
}

func TestAListedRefundIsNotTakenForAnotherOfTheSameAmount(t *testing.T) {
	ten := decimal.NewFromInt(10)
	payment := &store.Counterpart{
		Status: models.StatusSucceeded, Money: models.Money{Amount: decimal.NewFromInt(50), Currency: "ZAR"},
		Refunds: []store.CounterpartRefund{{ID: uuid.UUID{1}, Amount: ten, Status: models.StatusSucceeded, GatewayID: "701"}},
	}
	for id, want := range map[string]store.LineResult{"701": store.LineMatched, "702": store.LineUnknown} {
		line := &store.Line{StatementLine: models.StatementLine{Kind: models.LineRefund, Gross: ten.Neg(), Currency: "ZAR", RefundID: id}}
		comparison{line: line, payment: payment, sameIDs: sameIDs(&gateways.Gateway{DriverName: "paystack"}, line)}.compare()
		require.Equal(t, want, line.Result, id)
	}
}
