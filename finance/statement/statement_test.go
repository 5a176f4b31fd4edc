package statement

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/models"
)

// controlTotals are, for each sample: layout, rows, currency, then collections,
// refunds, fees, disputes, payouts, internal and other, unpaid rows and the net.
var controlTotals = map[string]string{
	"stripe-balance-activity":      "stripe-balance-activity 11 USD 7/1955.50 2/245.50 9/76.66 1/-120.00 - - - 0 1513.34",
	"stripe-payout-reconciliation": "stripe-payout-reconciliation 10 USD 6/1895.50 2/245.50 8/74.62 1/-120.00 - - - 0 1455.38",
	"stripe-balance-history":       "stripe-balance-history 13 USD 7/1955.50 2/245.50 9/76.66 1/-120.00 2/-1455.38 - - 0 57.96",
	"stripe-payments":              "stripe-payments 9 USD 7/1955.50 2/245.50 7/61.31 - - - - 2 1648.69",
	"paystack-transactions":        "paystack-transactions 9 ZAR 7/17545.49 - 7/568.24 - - - - 2 16977.25",
	"mpesa-org-statement":          "mpesa-organisation 10 KES 5/17150.00 1/450.00 3/89.38 - - 1/-15000.00 - 0 1610.62",
	"mpesa-short-statement":        "mpesa-short 9 KES 4/81370.00 - - - 1/-81370.00 4/0.00 - 0 0.00",
	"mtn-momo-transactions":        "mtn-momo-transactions 8 ZMW 5/6835.49 - 5/68.34 - - - 2/-40.00 1 6727.15",
	"pawapay-statement":            "pawapay-statement 13 ZMW 3/1839.90 1/89.90 6/46.00 - 1/-1500.00 - 2/0.00 0 204.00",
	"plain":                        "plain 5 ZMW 1/1150.00 1/50.00 2/16.50 - 1/-1000.00 - - 1 83.50",
}

var inZambia = Options{DefaultZone: time.FixedZone("CAT", 2*3600)}

func sample(t testing.TB, name string) string {
	t.Helper()
	content, err := os.ReadFile("testdata/" + name + ".csv")
	require.NoError(t, err)
	return string(content)
}

func read(content io.Reader, opts Options) (lines []models.StatementLine, s *Summary, err error) {
	f, err := Open(context.Background(), content, opts)
	if err != nil {
		return nil, nil, err
	}
	defer func() { _ = f.Close() }()
	if opts.DefaultZone == inZambia.DefaultZone {
		f.AssumeCurrency("ZMW")
	}
	s, err = f.Read(context.Background(), func(line models.StatementLine) error {
		lines = append(lines, line)
		return nil
	})
	return lines, s, err
}

func mustRead(t *testing.T, content string, opts Options) ([]models.StatementLine, *Summary) {
	t.Helper()
	lines, s, err := read(strings.NewReader(content), opts)
	require.NoError(t, err)
	return lines, s
}

func describe(s *Summary) string {
	words := []any{s.Layout.Name, s.Rows}
	for _, total := range s.Totals {
		words = append(words, total.Currency)
		for _, f := range []Figure{total.Collections, total.Refunds, total.Fees, total.Disputes, total.Payouts, total.Internal, total.Other} {
			if f.Count == 0 {
				words = append(words, "-")
			} else {
				words = append(words, fmt.Sprintf("%d/%s", f.Count, f.Amount.StringFixed(2)))
			}
		}
		words = append(words, total.Unpaid, total.Net().StringFixed(2))
	}
	return strings.TrimSpace(fmt.Sprintln(words...))
}

func describeLine(l models.StatementLine) string {
	return fmt.Sprintf("%s %s %s %s-%s %v ref=%s gateway=%s receipt=%s refund=%s", l.Kind, l.At.Format("01-02 15:04"),
		l.Currency, l.Gross, l.Fee, l.Charged, l.Reference, l.GatewayID, l.Receipt, l.RefundID)
}

func TestSamplesGiveTheirControlTotals(t *testing.T) {
	for name, want := range controlTotals {
		_, s := mustRead(t, sample(t, name), inZambia)
		require.Equal(t, want, describe(s))
		require.Equal(t, name != "stripe-payout-reconciliation", s.Matchable, name)
	}
}

func TestLinesCarryTimesAndIDs(t *testing.T) {
	for _, tt := range []struct {
		sample string
		line   int
		want   string
	}{
		{"stripe-balance-activity", 2, "collection 03-02 22:30 USD 100-5.7 ZAR 1850.00 ref=ORD-1003 gateway=pi_3 receipt=ch_3 refund="},
		{"stripe-balance-activity", 4, "refund 03-03 14:20 USD -45.5-0 <nil> ref=ORD-1002 gateway=pi_2 receipt=ch_2 refund=re_2"},
		{"stripe-balance-activity", 6, "fee 03-04 18:02 USD 0-0.35 <nil> ref= gateway= receipt= refund="},
		{"stripe-balance-history", 2, "dispute 03-09 06:30 USD -120-15 <nil> ref= gateway= receipt=ch_1 refund=du_1"},
		{"stripe-payout-reconciliation", 2, "collection 03-02 22:30 USD 100-5.7 <nil> ref= gateway= receipt= refund="},
		{"stripe-payments", 6, "refund 03-04 07:45 USD -200-0 <nil> ref=ORD-1004 gateway= receipt=ch_4 refund="},
		{"paystack-transactions", 2, "collection 03-21 22:17 ZAR 150.5-6.17 <nil> ref=T000000000000707 gateway=5000000107 receipt= refund="},
		{"mpesa-org-statement", 3, "refund 03-04 05:30 KES -450-0 <nil> ref= gateway= receipt=UC3SAMP004 refund=UC4SAMP005"},
		{"mpesa-org-statement", 4, "collection 03-03 08:04 KES 450-0 <nil> ref=003003 gateway= receipt=UC3SAMP004 refund="},
		{"mpesa-short-statement", 8, "collection 03-09 05:15 KES 1100-0 <nil> ref=ORD3101 gateway= receipt=UC9SAMP101 refund="},
		{"mtn-momo-transactions", 7, "collection 03-01 22:40 ZMW 250-2.5 <nil> ref=ORD-4001 gateway= receipt=90000000001 refund="},
		{"pawapay-statement", 3, "refund 03-03 12:30 ZMW -89.9-0 <nil> ref=00000000-0000-4000-8000-000000005004 gateway= receipt= refund="},
	} {
		lines, _ := mustRead(t, sample(t, tt.sample), inZambia)
		require.Equal(t, tt.want, strings.ReplaceAll(describeLine(lines[tt.line]), "3Sample0000000000000000", ""), tt.sample)
	}
}

func TestOurStripeMetadataIsTheReference(t *testing.T) {
	for name, column := range map[string][2]string{
		"stripe-balance-activity": {"[reference]", "[payment_id]"},
		"stripe-payments":         {"reference (", "payment_id ("},
	} {
		lines, _ := mustRead(t, strings.Replace(sample(t, name), column[0], column[1], 1), inZambia)
		require.Contains(t, lines[0].Reference, "ORD-100")
	}
}

func TestFileWithoutIDsSaysWhatToAskFor(t *testing.T) {
	_, s := mustRead(t, sample(t, "stripe-payout-reconciliation"), inZambia)
	require.Equal(t, []string{"payment_intent_id", "source_id", "payment_metadata[payment_id]"}, s.AskFor)
}

func TestPeriod(t *testing.T) {
	march := inZambia
	march.From, march.To = "2026-03-01", "2026-03-31"
	mpesa := sample(t, "mpesa-org-statement")
	for name, tt := range map[string]struct {
		content string
		opts    Options
		want    string
	}{
		"from the lines, by any clock": {sample(t, "stripe-balance-activity"), inZambia, "2026-03-02 2026-03-31 false"},
		"from the uploader":            {sample(t, "stripe-balance-activity"), march, "2026-03-01 2026-03-31 true"},
		"from the title":               {mpesa, inZambia, "2026-03-01 2026-03-05 true"},
		"not from a cut file's title":  {mpesa[:strings.Index(mpesa, "UC2SAMP002")], inZambia, "2026-03-03 2026-03-05 false"},
		"with nothing in it":           {"date,type,amount\n", march, "2026-03-01 2026-03-31 true"},
	} {
		_, s := mustRead(t, tt.content, tt.opts)
		require.Equal(t, tt.want, fmt.Sprintf("%s %s %t", s.Period.From(), s.Period.To(), s.Period.Stated), name)
	}
}

func TestRepeatedRowsCountOnceAndLookAlikesTwice(t *testing.T) {
	activity := sample(t, "stripe-balance-activity")
	lines, s := mustRead(t, activity+activity, inZambia)
	require.Len(t, lines, 11)
	require.Equal(t, []string{"Rows that repeat an earlier one, counted once: 11, the first in row 14."}, s.Notes)

	lines, _ = mustRead(t, "date,type,amount\n2026-03-02 10:00,fee,5\n2026-03-02 10:00,fee,5\n", inZambia)
	require.Len(t, lines, 2)
	require.NotEqual(t, lines[0].Key, lines[1].Key)
}

func TestUnknownTypeIsKeptAndReported(t *testing.T) {
	lines, s := mustRead(t, strings.Replace(sample(t, "stripe-balance-activity"), `"charge"`, `"topup"`, 1), inZambia)
	require.Equal(t, models.LineOther, lines[0].Kind)
	require.Equal(t, "1513.34", s.Totals[0].Net().String())
	require.Equal(t, []string{"Rows of an unknown type, counted under other: 1, the first in row 2."}, s.Notes)
}

func TestPayerCannotTurnAPaymentIntoAFee(t *testing.T) {
	lines, _ := mustRead(t, strings.Replace(sample(t, "mpesa-short-statement"), "ORD3101", "Pay Bill Charge", 1), inZambia)
	require.Equal(t, models.LineCollection, lines[8].Kind)
}

func FuzzRead(f *testing.F) {
	for name := range controlTotals {
		f.Add([]byte(sample(f, name)))
	}
	f.Add([]byte(gzipped(f, sample(f, "plain"))))
	f.Add([]byte(asWorkbook(f, cellsOf(f, "plain"))))
	f.Fuzz(func(t *testing.T, content []byte) {
		lines, s, err := read(bytes.NewReader(content), inZambia)
		if err != nil {
			require.IsType(t, &Error{}, err)
			return
		}
		require.Len(t, lines, s.Lines)
		keys := map[string]bool{}
		for _, line := range lines {
			require.False(t, keys[line.Key], "two lines share a key")
			keys[line.Key] = true
			text := fmt.Sprint(line)
			require.Equal(t, strings.ToValidUTF8(text, "?"), text)
			require.NotContains(t, text, "\x00")
		}
	})
}
