package finance_test

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"net/http"
	"slices"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
)

const march, april = "from=2026-03-01&to=2026-03-31", "from=2026-04-01&to=2026-04-30"

// books is a deployment as finance sees it.
type books struct {
	*apptest.World
	t    *testing.T
	zone *time.Location // of the next replica
}

// newBooks starts a deployment in a time zone, at an RFC 3339 time. It lists no day of spring 2026.
func newBooks(t *testing.T, zone, now string) *books {
	b := &books{t: t, zone: mustZone(t, zone)}
	b.World = apptest.New(t, apptest.Options{Configure: func(c *config.Config) { c.Timezone = b.zone }})
	// The daily listing would bring statements of its own, at times that no test chooses.
	_, err := b.DB().Exec(t.Context(), `INSERT INTO statement_listings (gateway, day)
		SELECT name, '2026-02-01'::date + n FROM gateways, generate_series(0, 120) n ON CONFLICT DO NOTHING`)
	require.NoError(t, err)
	b.at(now)
	return b
}

func mustZone(t *testing.T, name string) *time.Location {
	zone, err := time.LoadLocation(name)
	require.NoError(t, err)
	return zone
}

// inZone adds a replica with another time zone, and calls it as finance.
func (b *books) inZone(name string) *apptest.Caller {
	b.zone = mustZone(b.t, name)
	return b.AddReplica().As(b.FinanceKey)
}

func (b *books) at(now string) {
	instant, err := time.Parse(time.RFC3339, now)
	require.NoError(b.t, err)
	b.Clock.Set(instant)
}

// paid is a card payment in USD that has succeeded.
func (b *books) paid(key, amount string) string {
	return b.Await(b.Create(key, apptest.Card("pm_card_visa").With("amount", amount)).Payment().ID, models.StatusSucceeded).ID
}

func (b *books) refunded(id, key, amount string) {
	require.Equal(b.t, http.StatusCreated, b.Refund(id, key, apptest.Body{"amount": amount}).Status)
	apptest.Eventually(b.t, "the refund", func() bool { return b.Read(id).AmountRefunded == amount })
}

// state imports rows of the plain layout as Stripe's statement for a period.
func (b *books) state(period, rows string) (importID string) {
	r := b.Finance().Post("/v1/statements?gateway=stripe&currency=USD&"+period, "date,type,id,reference,amount,fee\n"+rows, "Content-Type", "text/csv")
	require.Equal(b.t, http.StatusCreated, r.Status, "%s", r.Body)
	return apptest.Decode[struct{ ID string }](r).ID
}

func (b *books) row(period string) finance.Row {
	b.t.Helper()
	rows := reportOf(b.Finance(), period).Rows
	require.Len(b.t, rows, 1)
	return rows[0]
}

// openDiscrepancy waits for the one of a kind on a payment.
func (b *books) openDiscrepancy(id string, kind models.DiscrepancyKind) finance.Discrepancy {
	var found []finance.Discrepancy
	apptest.Eventually(b.t, string(kind), func() bool {
		found = apptest.List[finance.Discrepancy](b.Finance().Get("/v1/discrepancies?status=open&kind=" + string(kind) + "&payment_intent=" + id))
		return len(found) > 0
	})
	require.Len(b.t, found, 1)
	return found[0]
}

func reportOf(c *apptest.Caller, period string) finance.Report {
	return apptest.Decode[finance.Report](c.Get("/v1/reports/reconciliation?" + period))
}

func shown(f finance.Figure) string { return fmt.Sprint(f.Count, " / ", f.Amount) }

func csvRows(t *testing.T, r *apptest.Response) []map[string]string {
	require.Equal(t, "text/csv; charset=utf-8", r.Header.Get("Content-Type"), "%s", r.Body)
	records, err := csv.NewReader(bytes.NewReader(r.Body)).ReadAll()
	require.NoError(t, err)
	return byHeader(records)
}

func byHeader(records [][]string) (rows []map[string]string) {
	for _, record := range slices.Clone(records[1:]) {
		row := map[string]string{}
		for i, cell := range record {
			row[records[0][i]] = cell
		}
		rows = append(rows, row)
	}
	return rows
}

// everyPage follows next_cursor to the end of a list.
func everyPage[T any](c *apptest.Caller, path string) (all []T) {
	for cursor := ""; ; {
		page := apptest.Decode[struct {
			Data       []T
			NextCursor *string `json:"next_cursor"`
		}](c.Get(path + cursor))
		if all = append(all, page.Data...); page.NextCursor == nil {
			return all
		}
		cursor = "&cursor=" + *page.NextCursor
	}
}
