package statement

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFaultsNameRowColumnAndCause(t *testing.T) {
	edit := func(name, from, to string) string { return strings.Replace(sample(t, name), from, to, 1) }
	activity := sample(t, "stripe-balance-activity")
	for name, tt := range map[string]struct {
		content string
		opts    Options
		want    string
	}{
		"either date order": {"date,type,amount\n02/03/2026,fee,1\n", inZambia, `row 2, column "date": this date could be day first or month first`},
		"both date orders":  {"date,type,amount\n13/03/2026,fee,1\n03/14/2026,fee,1\n", inZambia, `row 3, column "date": this date is impossible in the order`},
		"half converted":    {"date,type,amount\n46268.5,fee,1\n13/03/2026,fee,1\n", inZambia, `row 3, column "date": day and month seem to have been swapped`},
		"swapped M-Pesa":    {edit("mpesa-short-statement", "09/03/2026", "2026-09-03"), inZambia, `row 2, column "Completion Time": day and month seem`},
		"no such day":       {"date,type,amount\n2026-02-30,fee,1\n", inZambia, `row 2, column "date": is not a date`},
		"ruined id":         {edit("mtn-momo-transactions", "90000000007", "9E+10"), inZambia, `row 3, column "Id": a spreadsheet has turned this id`},
		"ruined reference":  {edit("mpesa-org-statement", ",003003,", ",1.23E+11,"), inZambia, `row 12, column "A/C No.": a spreadsheet`},
		"net disagrees":     {edit("stripe-balance-activity", "45.50", "455.0"), inZambia, `row 3, column "net": is not the row's amount less its fee`},
		"unknown status":    {edit("paystack-transactions", ",success,", ",held,"), inZambia, `row 2, column "Status": is not a status`},
		"missing column":    {edit("stripe-balance-activity", `"gross"`, `"x"`), inZambia, `row 1, column "gross": this column is missing`},
		"column twice":      {edit("stripe-balance-activity", `"net"`, `"Gross"`), inZambia, `row 1, column "gross": two columns`},
		"one id, two sums":  {edit("mtn-momo-transactions", "90000000007", "90000000008"), inZambia, `row 3, column "Id": an earlier row`},
		"unquoted comma":    {edit("pawapay-statement", "-1500.00", "-1500,00"), inZambia, "row 2: has 10 cells and the header 9"},
		"open quote":        {edit("pawapay-statement", "Settlement", `"Settlement`), inZambia, "row 2: a quotation mark"},
		"cut short":         {"date,type,amount,fee\n2026-03-02,payment,12", inZambia, `row 2, column "fee": the file ends`},
		"cut gzip":          {gzipped(t, activity)[:300], inZambia, "damaged or cut short"},
		"broken sheet":      {withSheet(t, `<worksheet><sheetData><row r="1"><c`), inZambia, "damaged or cut short"},
		"no currency":       {sample(t, "pawapay-statement"), Options{}, "row 2: the file does not say which currency"},
		"another month":     {activity, Options{From: "2026-04-01", To: "2026-04-30"}, `row 2, column "created_utc": this date is more than a day outside`},
		"bad zone":          {activity, Options{Timezone: "Lusaka"}, "timezone must be an IANA name"},
		"backward period":   {activity, Options{From: "2026-03-02", To: "2026-03-01"}, "to must not be before from"},
		"not a statement":   {"name,age\nAda,36\n", inZambia, "no header of a known layout"},
		"only a header":     {"date,type,amount\n", inZambia, "no rows follow the header"},
		"empty":             {"", inZambia, "the file is empty"},
		"old workbook":      {"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", inZambia, "old .xls workbook"},
	} {
		_, _, err := read(strings.NewReader(tt.content), tt.opts)
		require.IsType(t, &Error{}, err, name)
		require.ErrorContains(t, err, tt.want, name)
		require.NotErrorIs(t, err, ErrTooLarge, name)
	}
}

func TestIDsSurviveASpreadsheet(t *testing.T) {
	for text, want := range map[string]string{
		"850060.0": "850060", "9.0000000008E+10": "90000000008", "5,000,000,109": "5000000109", "'003003": "003003",
		"1E2345678901": "1E2345678901", "003003": "003003",
	} {
		id, err := parseID(text)
		require.NoError(t, err)
		require.Equal(t, want, id)
	}
}

func archiveOf(t *testing.T, fill func(*zip.Writer) error) string {
	t.Helper()
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	require.NoError(t, fill(w))
	require.NoError(t, w.Close())
	return out.String()
}

func withSheet(t *testing.T, xml string) string {
	t.Helper()
	return archiveOf(t, func(w *zip.Writer) error {
		part, err := w.Create("xl/worksheets/sheet1.xml")
		if err == nil {
			_, err = io.WriteString(part, xml)
		}
		return err
	})
}

type endless struct{}

func (endless) Read(p []byte) (int, error) { return len(p), nil }

func TestFilesPastALimitAreRefused(t *testing.T) {
	declaring := func(parts int, name string, size uint64) io.Reader {
		return strings.NewReader(archiveOf(t, func(w *zip.Writer) (err error) {
			for i := 0; i < parts && err == nil; i++ {
				_, err = w.CreateRaw(&zip.FileHeader{Name: name, UncompressedSize64: size})
			}
			return err
		}))
	}
	for name, content := range map[string]io.Reader{
		"bytes":          endless{},
		"rows":           strings.NewReader("date,type,amount\n" + strings.Repeat(strings.Repeat("\n", 999)+",\n", MaxRows/1000+1)),
		"one row":        strings.NewReader(gzipped(t, "date,type,amount\n"+strings.Repeat("x", 2*maxRowBytes))),
		"unpacked sheet": declaring(1, "xl/worksheets/sheet1.xml", MaxUnpackedBytes+1),
		"styles":         declaring(1, "xl/styles.xml", maxHeldXMLBytes+1),
		"parts":          declaring(10_000, "a", 0),
		"one cell":       strings.NewReader(withSheet(t, "<worksheet>"+strings.Repeat("x", 2*maxRowBytes)+"</worksheet>")),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			_, _, err := read(content, inZambia)
			require.ErrorIs(t, err, ErrTooLarge)
		})
	}
}
