package console_test

import (
	"html"
	"net/url"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func script(source string) string { return `"'><script>` + source + `</script>` }

func TestEveryPageShowsOutsideTextAsTextAndNoSecret(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	sheet := w.Create("sheet", apptest.Card("").With("order_id", script("order")).With("description", script("description")).
		With("metadata", apptest.Body{script("name"): script("value")})).Payment()
	hosted := w.Create("hosted", apptest.Card("").With("currency", "NGN").With("email", sandbox.EmailWaits)).Payment()
	paid := w.Create("paid", apptest.Card(sandbox.CardApproves)).Payment()
	w.Refund(paid.ID, "refund", apptest.Body{"amount": "5.00"})

	// The sandbox's gateways say only well-formed things, so this answer is recorded directly.
	id, _ := models.ParseReference(w.Create("refused", apptest.MobileMoney("+260961234"+sandbox.PhoneWaits)).Payment().ID)
	apptest.Eventually(t, "the refusal to be saved", func() bool {
		stored, err := w.App.Store.Payment(id)
		require.NoError(t, err)
		change := models.Edit(stored, w.Clock.Now())
		change.Observe(models.Observation{
			Outcome: models.OutcomeFailed, Source: models.SourcePoll, Seen: stored.Status,
			Evidence: script("evidence"), Failure: models.NewFailure(models.FailDeclined, script("message")),
		})
		change.Finish(0)
		return w.App.Store.Save(change) == nil
	})

	b := signedIn(t, w)
	cell := `"` + strings.ReplaceAll(script("cell"), `"`, `""`) + `"`
	file := plainHeader + w.App.Finance.Today() + ",collection," + cell + ",,10.00,,ZMW,success," + cell + "\n"
	preview := b.upload("<script>file.csv", file, "gateway", "airtel-zm").ok()
	b.submit(preview, "/console/statements/import").ok()
	discrepancy := b.get("/console/discrepancies").first(`href="(/console/discrepancies/dis_\w+)"`)
	refusedNote := b.post(discrepancy+"/resolve", "note", script("draft"), "settle_as", "failed")
	b.post(discrepancy+"/resolve", "note", script("note")).ok()

	pages := b.crawl()
	pages["preview"], pages["refused note"] = preview, refusedNote
	pages["search"] = b.get("/console/payments?q=" + url.QueryEscape(script("search")))
	pages["sign-in"] = b.get(signInPath + "?next=" + url.QueryEscape(script("next")))
	secrets := []string{
		sheet.NextAction.ClientSecret, hosted.NextAction.URL, sheet.StatusToken, hosted.StatusToken, paid.StatusToken,
		w.SecretKey, w.FinanceKey, "260961234" + sandbox.PhoneWaits,
	}
	var shown strings.Builder
	for path, p := range pages {
		for _, secret := range secrets {
			require.NotContains(t, p.body, secret, path)
		}
		require.Contains(t, p.header.Get("Content-Security-Policy"), "default-src 'none'", path)
		if strings.HasPrefix(p.header.Get("Content-Type"), "text/html") {
			require.NotRegexp(t, `<script|<style| style=|ZgotmplZ|(src|href|action)="[^/#]`, p.body, path)
			require.Equal(t, "no-store", p.header.Get("Cache-Control"), path)
			shown.WriteString(html.UnescapeString(p.body))
		}
	}
	for _, source := range []string{"order", "description", "name", "value", "evidence", "message", "cell", "draft", "note", "search", "next"} {
		require.True(t, strings.Contains(shown.String(), script(source)), "no page shows the %s", source)
	}
	require.Contains(t, preview.text(), "<script>file.csv")
}
