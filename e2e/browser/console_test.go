package browser_test

import (
	"fmt"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

const markup = "<script>throw 1</script>"

// tradeForADay leaves the clock on the next day. It returns the date and MTN's statement, which has one line that we lack.
func tradeForADay(t *testing.T, w *apptest.World) (date, statementFile string) {
	w.Clock.Set(time.Now().Truncate(24 * time.Hour).Add(33 * time.Hour))
	date = w.App.Finance.Today()
	statement := "date,type,id,reference,amount,fee,currency\n" + date + " 10:00,collection," + markup + ",,75.00,1.50,ZMW\n"
	for _, amount := range []string{"1250.50", "19999.99", "40.00"} {
		p := w.Await(w.Create(amount, apptest.MobileMoney("+260961234567").With("amount", amount)).Payment().ID, models.StatusSucceeded)
		statement += fmt.Sprintf("%s 09:00,collection,%s,%s,%s,2.00,ZMW\n", date, *p.Receipt, p.ID, amount)
	}
	w.Await(w.Create("declined", apptest.MobileMoney("+260961234"+sandbox.PhoneDeclines)).Payment().ID, models.StatusFailed)
	w.Await(w.Create("airtel", apptest.MobileMoney("+260971234567")).Payment().ID, models.StatusSucceeded)
	w.Create("waits", apptest.MobileMoney("+260971234"+sandbox.PhoneWaits))
	w.Create("card", apptest.Card(sandbox.CardApproves))
	w.Advance(24 * time.Hour)

	statementFile = filepath.Join(t.TempDir(), "mtn.csv")
	require.NoError(t, os.WriteFile(statementFile, []byte(statement), 0o600))
	return date, statementFile
}

// figures reads the cells that a selector picks, without their thousands marks.
func (page *tab) figures(selector string) []string {
	return eval[[]string](page, fmt.Sprintf(`[...document.querySelectorAll(%q)].map(cell => cell.innerText.replaceAll(",", ""))`, selector))
}

func asShown(f finance.Figure) []string {
	return []string{strconv.FormatInt(f.Count, 10), f.Amount.String()}
}

func (page *tab) fitsAPhone() {
	page.t.Helper()
	page.do(chromedp.EmulateViewport(360, 740))
	require.Zero(page.t, eval[int](page, `document.documentElement.scrollWidth - document.documentElement.clientWidth`), page.text("h1"))
	page.do(chromedp.EmulateViewport(1280, 900))
}

func TestMonthEndInTheConsole(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	date, statementFile := tradeForADay(t, w)
	days := "?from=" + date + "&to=" + date
	page := newBrowser(t).open(w.URL + "/console/statements")
	downloads := t.TempDir()
	_, err := chromedp.CallBrowser(page.ctx, cdpbrowser.SetDownloadBehavior, cdpbrowser.SetDownloadBehaviorParams{
		Behavior: cdpbrowser.SetDownloadBehaviorBehaviorAllow, DownloadPath: downloads,
	})
	require.NoError(t, err)
	arrive := func(heading string) {
		t.Helper()
		page.sees("h1", heading)
		apptest.Eventually(t, "the page to load", func() bool { return eval[string](page, "document.readyState") == "complete" })
		page.fitsAPhone()
	}

	arrive("Sign in")
	page.do(chromedp.SendKeys(chromedp.CSS("[name=key]"), w.FinanceKey+kb.Enter))
	arrive("Statements")
	require.Empty(t, eval[string](page, "document.cookie"))

	page.do(chromedp.SendKeys(chromedp.CSS("[name=gateway]"), "mtn"), chromedp.SetUploadFiles(chromedp.CSS("[name=file]"), []string{statementFile}))
	page.click("#preview")
	arrive("Preview")
	previewed := page.figures("[data-line=collections] td, [data-line=fees] td")
	page.click("#import")
	arrive("Statement from mtn-zm")
	totals := apptest.List[finance.Import](w.Finance().Get("/v1/statements?gateway=mtn-zm"))[0].Totals[0]
	require.Equal(t, append(asShown(totals.Collections), asShown(totals.Fees)...), previewed)
	require.Equal(t, []string{"3", "0", "1", "0", "0"}, page.figures("#matching b"))

	page.click("#unmatched a")
	arrive("Only at the gateway")
	page.sees(".sides", markup)
	page.do(chromedp.SendKeys(chromedp.CSS("[name=note]"), "Paid at the counter"))
	page.click("#resolve")
	page.sees("#resolution", "Paid at the counter")
	resolved := apptest.List[finance.Discrepancy](w.Finance().Get("/v1/discrepancies?status=resolved"))
	require.Len(t, resolved, 1)
	require.Equal(t, "Finance Tester", *resolved[0].ResolvedBy)

	page.do(chromedp.Navigate(w.URL + "/console/report" + days))
	arrive("Report")
	report := apptest.Decode[finance.Report](w.Finance().Get("/v1/reports/reconciliation" + days))
	require.Len(t, report.Rows, 3)
	for _, row := range report.Rows {
		column := 2 * strings.Count(strings.Split(page.text("#"+row.Currency+" thead"), row.Gateway)[0], "\t")
		for _, m := range []finance.Movement{
			finance.OpeningPending, finance.Created, finance.Succeeded, finance.Failed, finance.Canceled, finance.Expired,
			finance.ClosingPending, finance.Collected, finance.Refunded,
		} {
			shown := page.figures(fmt.Sprintf("#%s [data-line=%s] td", row.Currency, m))
			require.Equal(t, asShown(row.Figure(m)), shown[column-2:column], "%s at %s", m, row.Gateway)
		}
	}
	require.Equal(t, []string{"–", "75.00", "75.00"}, page.figures("#ZMW [data-line=statement_difference] td:not(.tally)"))

	page.click("#reconciliation-xlsx")
	var workbook *excelize.File
	apptest.Eventually(t, "the workbook", func() bool {
		workbook, err = excelize.OpenFile(filepath.Join(downloads, "reconciliation-"+date+"-to-"+date+".xlsx"))
		return err == nil
	})
	defer workbook.Close()
	sheet, err := workbook.GetRows(workbook.GetSheetName(0), excelize.Options{RawCellValue: true})
	require.NoError(t, err)
	require.Len(t, sheet, 1+len(report.Rows))
	require.Subset(t, sheet[2], []string{"mtn-zm", "21290.49"})

	page.click("#sign-off [type=checkbox]")
	page.click("#sign-off button")
	page.sees("#sign-off", "By Finance Tester")
	require.Len(t, apptest.Decode[finance.Report](w.Finance().Get("/v1/reports/reconciliation"+days)).Signoffs, 1)

	page.do(chromedp.Navigate(w.URL + "/console"))
	arrive("Overview")
	require.Equal(t, []string{"21440.49", "1", "150.00"}, page.figures("#ZMW .headline b, #ZMW .still-pending td"))
	page.click("#ZMW .headline")
	arrive("Transactions")
	require.Equal(t, []string{"1250.50 ZMW", "19999.99 ZMW", "40.00 ZMW", "150.00 ZMW"}, page.figures("#transactions td.number"))
	page.do(chromedp.SendKeys(chromedp.CSS("[name=q]"), "097 123 4567"+kb.Enter))
	arrive("Payments")
	page.click("#payments a")
	arrive("ZMW 150.00")
	page.click(".person button")
	arrive("Sign in")
}
