package console_test

import (
	"crypto/rand"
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
	plainHeader = "date,type,id,reference,amount,fee,currency,status,description\n"
	importPath  = "/console/statements/import"
)

func TestAStatementPreviewedOnOneReplicaIsImportedOnAnother(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	paid := w.Await(w.Create("paid", apptest.MobileMoney("+260961234567")).Payment().ID, models.StatusSucceeded)
	today := w.App.Finance.Today()
	var file strings.Builder
	fmt.Fprintf(&file, "%s%s,collection,%s,%s,150.00,3.00,ZMW,success,\n", plainHeader, today, *paid.Receipt, paid.ID)
	// Random text does not shrink, so the file is held in several parts.
	for i := range 1000 {
		fmt.Fprintf(&file, "%s,fee,F%d,,1.25,,ZMW,success,", today, i)
		for range 70 {
			file.WriteString(rand.Text())
		}
		file.WriteString("\n")
	}

	b, colleague := signedIn(t, w), signedIn(t, w)
	preview := b.upload("today.csv", file.String(), "gateway", "mtn-zm", "from", today, "to", today).ok()
	require.Contains(t, preview.text(), "Collections 1 150.00 − Refunds 0 0.00 − Fees 1,001 1,253.00")
	require.Greater(t, w.Count(`SELECT count(*) FROM console_upload_parts`), 1)
	require.Empty(t, apptest.List[finance.Import](w.Finance().Get("/v1/statements?gateway=mtn-zm")))
	require.Equal(t, http.StatusConflict, colleague.submit(preview, importPath, "csrf", colleague.token).status)

	imported := b.at(w.AddReplica()).submit(preview, importPath).ok()
	require.Contains(t, imported.text(), "Matched 1 Differ from ours 0 Only at the gateway 0")
	require.Contains(t, imported.text(), "by Finance Tester")
	require.Zero(t, w.Count(`SELECT count(*) FROM console_upload_parts`))
	require.Contains(t, b.submit(preview, importPath).text(), "no longer waiting")

	require.Contains(t, b.post(imported.path+"/void", "note", "Wrong file").ok().text(), "by Finance Tester Wrong file")
	imports := apptest.List[finance.Import](w.Finance().Get("/v1/statements?gateway=mtn-zm"))
	require.Len(t, imports, 1)
	require.Equal(t, "void", imports[0].Status)
}

func TestARefusedUploadNamesTheCauseAndKeepsTheChoices(t *testing.T) {
	t.Parallel()
	b := signedIn(t, apptest.New(t))
	bad := b.upload("bad.csv", plainHeader+"2026-03-02,collection,A1,,10.00,,ZMW,success,\n2026-03-02,collection,A2,,ten,,ZMW,success,\n",
		"gateway", "airtel-zm", "timezone", "Africa/Lusaka")
	require.Equal(t, http.StatusUnprocessableEntity, bad.status)
	require.Regexp(t, `(?i)row 3, column "amount": \w+`, bad.text())
	require.Contains(t, bad.body, `value="airtel-zm" selected`)
	require.Equal(t, "Africa/Lusaka", bad.value("timezone"))

	require.Contains(t, b.upload("", "", "gateway", "mtn-zm").text(), "Choose a file")
	require.Contains(t, b.upload("empty.csv", "", "gateway", "mtn-zm").text(), "is empty")
	require.Contains(t, b.upload("a.csv", plainHeader, "gateway", "nobody").body, `role="alert"`)
}

func TestResolvingCanSettleAStuckPaymentAndARefusalKeepsTheNote(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	stuck := w.Create("stuck", apptest.MobileMoney("+260961234"+sandbox.PhoneWaits)).Payment()
	w.Advance(time.Hour)
	b := signedIn(t, w)
	path := b.post("/console/payments/" + stuck.ID + "/check").first(`href="(/console/discrepancies/dis_\w+)"`)

	refused := b.post(path+"/resolve", "note", "Seen in the portal", "settle_as", "succeeded")
	require.Equal(t, http.StatusUnprocessableEntity, refused.status)
	require.Contains(t, refused.body, ">Seen in the portal</textarea>")
	require.Equal(t, models.StatusPending, w.Read(stuck.ID).Status)

	done := b.post(path+"/resolve", "note", "Seen in the portal", "settle_as", "succeeded", "receipt", "R-1").ok()
	require.Contains(t, done.text(), "Seen in the portal By Finance Tester")
	require.Equal(t, models.StatusSucceeded, w.Read(stuck.ID).Status)
	require.Equal(t, http.StatusConflict, b.post(path+"/resolve", "note", "Again").status)
}
