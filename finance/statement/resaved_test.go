package statement

import (
	"bytes"
	"compress/gzip"
	"encoding/csv"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
	"golang.org/x/text/encoding/unicode"
)

func cellsOf(t testing.TB, name string) [][]string {
	t.Helper()
	r := csv.NewReader(strings.NewReader(sample(t, name)))
	r.FieldsPerRecord = -1
	rows, err := r.ReadAll()
	require.NoError(t, err)
	return rows
}

func asCSV(t testing.TB, rows [][]string, separator rune) string {
	t.Helper()
	var out strings.Builder
	w := csv.NewWriter(&out)
	w.Comma = separator
	require.NoError(t, w.WriteAll(rows))
	return out.String()
}

func gzipped(t testing.TB, content string) string {
	t.Helper()
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err := w.Write([]byte(content))
	require.NoError(t, err)
	require.NoError(t, w.Close())
	return out.String()
}

var (
	sampleAmount = regexp.MustCompile(`^-?[\d,]+\.\d+$`)
	sampleNumber = regexp.MustCompile(`^-?(0|[1-9]\d*)(\.\d+)?$`)
	ordinal      = regexp.MustCompile(`(\d)(st|nd|rd|th)`)
)

func sampleTime(cell string) (time.Time, bool) {
	for _, layout := range []string{time.DateTime, "2006-01-02 15:04", "02-01-2006 15:04:05", "02/01/2006 15:04:05", "Jan 2, 2006 03:04:05 PM"} {
		if at, err := time.Parse(layout, ordinal.ReplaceAllString(cell, "$1")); err == nil {
			return at, true
		}
	}
	return time.Time{}, false
}

// asWorkbook stores dates and numbers as such, as a spreadsheet does, behind a cover sheet.
func asWorkbook(t testing.TB, rows [][]string) string {
	t.Helper()
	book := excelize.NewFile()
	_, err := book.NewSheet("transaction")
	require.NoError(t, err)
	for i, cells := range rows {
		values := make([]any, len(cells))
		for j, cell := range cells {
			values[j] = cell
			if at, ok := sampleTime(cell); ok {
				values[j] = at
			} else if sampleNumber.MatchString(cell) {
				values[j], _ = strconv.ParseFloat(cell, 64)
			}
		}
		require.NoError(t, book.SetSheetRow("transaction", "A"+strconv.Itoa(i+1), &values))
	}
	out, err := book.WriteToBuffer()
	require.NoError(t, err)
	return out.String()
}

func eachCell(rows [][]string, change func(string) string) [][]string {
	for _, cells := range rows {
		for i := range cells {
			cells[i] = change(cells[i])
		}
	}
	return rows
}

func TestResavedSamplesGiveTheSameLines(t *testing.T) {
	type resave func(*testing.T, [][]string) string
	text := func(change func(string) string) resave {
		return func(t *testing.T, rows [][]string) string { return change(asCSV(t, rows, ',')) }
	}
	dates := func(layout string) resave {
		return func(t *testing.T, rows [][]string) string {
			return asCSV(t, eachCell(rows, func(cell string) string {
				if at, ok := sampleTime(cell); ok {
					return at.Format(layout)
				}
				return cell
			}), ',')
		}
	}
	for how, tt := range map[string]struct {
		resave resave
		order  DateOrder
	}{
		"workbook": {resave: func(t *testing.T, rows [][]string) string { return asWorkbook(t, rows) }},
		"gzip":     {resave: func(t *testing.T, rows [][]string) string { return gzipped(t, asCSV(t, rows, ',')) }},
		"semicolons and decimal commas": {resave: func(t *testing.T, rows [][]string) string {
			return asCSV(t, eachCell(rows, func(cell string) string {
				if sampleAmount.MatchString(cell) {
					return strings.NewReplacer(".", ",", ",", ".").Replace(cell)
				}
				return cell
			}), ';')
		}},
		"UTF-16 and tabs": {resave: func(t *testing.T, rows [][]string) string {
			out, err := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(asCSV(t, rows, '\t'))
			require.NoError(t, err)
			return out
		}},
		"columns reversed": {resave: func(t *testing.T, rows [][]string) string {
			for _, cells := range rows {
				slices.Reverse(cells)
			}
			return asCSV(t, rows, ',')
		}},
		"mark and CRLF": {resave: text(func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") })},
		"CR":            {resave: text(func(s string) string { return strings.ReplaceAll(s, "\n", "\r") })},
		"upper case":    {resave: text(strings.ToUpper)},
		"empty rows":    {resave: text(func(s string) string { return strings.ReplaceAll(s, "\n", "\n,,\n\n") })},
		"title, total":  {resave: text(func(s string) string { return "The \"March\" file; final\n\n" + s + "Total,,,,,,,12.00\n" })},
		"month names":   {resave: dates("2 Jan 2006 3:04 pm")},
		"ISO with T":    {resave: dates("2006-01-02T15:04:05.000")},
		"day first":     {dates("02.01.06 15:04"), DayFirst},
		"month first":   {dates("1/2/2006 3:04:05 PM"), MonthFirst},
	} {
		t.Run(how, func(t *testing.T) {
			t.Parallel()
			for name, want := range controlTotals {
				original, _ := mustRead(t, sample(t, name), inZambia)
				opts := inZambia
				opts.DateOrder = tt.order
				lines, s := mustRead(t, tt.resave(t, cellsOf(t, name)), opts)
				require.Equal(t, want, describe(s))
				for i, line := range lines {
					require.Equal(t, strings.ToLower(original[i].Key+describeLine(original[i])), strings.ToLower(line.Key+describeLine(line)), name)
				}
			}
		})
	}
}

func TestAmountSpellings(t *testing.T) {
	for text, want := range map[string]string{
		"1250": "1250", "1,250": "1250", "1,250.5": "1250.5", "1.250,50": "1250.5", "1\u00a0250,5": "1250.5", "1'250.50": "1250.5",
		"1,250,000": "1250000", "0.125": "0.125", ".5": "0.5", "(45.50)": "-45.5", "45.50-": "-45.5", "−45.50": "-45.5",
		"K 45.50": "45.5", "-ZMW45.50": "-45.5", "45.50 zmw": "45.5", "4.55E+01": "45.5", "45.499999999999993": "45.5",
		"1.250": "", "5K": "", "USD 5.00": "", "1,25.00": "", "1.2.3": "", "--5": "", "(5": "", "NaN": "", "1e99": "",
		"0.00001": "", "1234567890123": "", ".": "",
	} {
		lines, _, err := read(strings.NewReader("date,type,amount\n2026-03-02,other,\""+text+"\"\n"), inZambia)
		if want == "" {
			require.ErrorContains(t, err, `row 2, column "amount"`, text)
			continue
		}
		require.NoError(t, err, text)
		require.Equal(t, want, lines[0].Gross.String(), text)
	}
}

func TestLaterRowsSettleEarlierDoubts(t *testing.T) {
	lines, _ := mustRead(t, "date;type;amount\n03/02/2026 10:00;other;1.250\n03/13/2026 10:00 +03:00;other;7,5\n", inZambia)
	require.Equal(t, "other 03-02 08:00 ZMW 1250-0 <nil> ref= gateway= receipt= refund=", describeLine(lines[0]))
	require.Equal(t, "03-13 07:00", lines[1].At.Format("01-02 15:04"))
}

func TestReceiptOrPeriodSettlesDateOrder(t *testing.T) {
	lines, _ := mustRead(t, strings.ReplaceAll(sample(t, "mpesa-short-statement"), "09/03/2026", "03/09/2026"), inZambia)
	require.Equal(t, time.March, lines[0].At.Month())

	lines, _ = mustRead(t, "date,type,amount\n03/09/2026,other,1\n", Options{Currency: "usd", From: "2026-03-01", To: "2026-03-31"})
	require.Equal(t, time.March, lines[0].At.Month())
}
