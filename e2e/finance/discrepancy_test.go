package finance_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
)

// stuck is the discrepancies of prompts that nobody answers.
func (b *books) stuck(count int) (found []finance.Discrepancy) {
	ids := make([]string, count)
	for i := range ids {
		ids[i] = b.Create(fmt.Sprint("stuck", i), apptest.MobileMoney("+260961234908")).Payment().ID
	}
	b.Advance(time.Hour)
	for _, id := range ids {
		found = append(found, b.openDiscrepancy(id, models.StuckPending))
	}
	return found
}

func (b *books) resolve(d finance.Discrepancy, body apptest.Body) *apptest.Response {
	return b.Finance().Post("/v1/discrepancies/"+d.ID+"/resolve", body)
}

func TestResolvingEachWay(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	stuck, note := b.stuck(3), apptest.Body{"note": "Asked the gateway."}
	require.Equal(t, models.Side{Status: "pending", Amount: "150.00", Currency: "ZMW", Reference: *stuck[0].PaymentIntent}, stuck[0].Ours)
	for _, bad := range []struct {
		field string
		body  apptest.Body
	}{
		{"note", apptest.Body{}},
		{"note", note.With("note", " \n")},
		{"note", note.With("note", "a\x00")},
		{"settle_as", note.With("settle_as", "expired")},
		{"receipt", note.With("settle_as", "succeeded")},
		{"receipt", note.With("receipt", "R1")},
	} {
		require.Equal(t, bad.field, b.resolve(stuck[0], bad.body).Problem(http.StatusUnprocessableEntity, models.CodeInvalid).Errors[0].Field)
	}
	asPaid := note.With("settle_as", "succeeded").With("receipt", "R1")
	for i, way := range []struct {
		body apptest.Body
		want models.Status
	}{{asPaid, models.StatusSucceeded}, {note.With("settle_as", "failed"), models.StatusFailed}, {note, models.StatusPending}} {
		d := apptest.Decode[finance.Discrepancy](b.resolve(stuck[i], way.body))
		require.Equal(t, []string{"resolved", "Finance Tester", "Asked the gateway."}, []string{d.Status, *d.ResolvedBy, *d.Note})
		require.Equal(t, d, apptest.Decode[finance.Discrepancy](b.Finance().Get("/v1/discrepancies/"+d.ID)))
		b.resolve(stuck[i], note.With("settle_as", "failed")).Problem(http.StatusConflict, models.CodeConflict)
		require.Equal(t, way.want, b.Read(*d.PaymentIntent).Status)
		if i == 0 {
			require.Contains(t, b.resolve(stuck[1], asPaid).Problem(http.StatusConflict, models.CodeConflict).Detail, "another payment")
		}
	}
	require.Equal(t, finance.ResolvedBy{Person: 2}, b.row(march).ResolvedBy)

	// The person was wrong about the one that they failed.
	require.NoError(t, b.Sandbox.Approve(*stuck[1].PaymentIntent))
	late := b.openDiscrepancy(*stuck[1].PaymentIntent, models.LateSuccess)
	require.Equal(t, []string{"failed", "succeeded"}, []string{late.Ours.Status, late.Theirs.Status})
	b.resolve(late, note.With("settle_as", "failed")).Problem(http.StatusConflict, models.CodeConflict)
	row := b.row(march)
	require.Equal(t, []string{"1 / 150.00", "1 / 150.00", "2 / 300.00"}, []string{shown(row.Failed), shown(row.LateSucceeded), shown(row.Collected)})
}

func TestOnlyOneOfManyResolves(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	d, statuses := b.stuck(1)[0], make([]int, 8)
	var people sync.WaitGroup
	for i := range statuses {
		body := apptest.Body{"note": fmt.Sprint(i)}
		if i%2 == 1 {
			body["settle_as"] = "failed"
		}
		people.Go(func() { statuses[i] = b.resolve(d, body).Status })
	}
	people.Wait()
	winner := *apptest.Decode[finance.Discrepancy](b.Finance().Get("/v1/discrepancies/" + d.ID)).Note
	for i, status := range statuses {
		if fmt.Sprint(i) != winner {
			require.Equal(t, http.StatusConflict, status)
			continue
		}
		require.Equal(t, http.StatusOK, status)
		require.Equal(t, i%2 == 1, b.Read(*d.PaymentIntent).Status == models.StatusFailed)
	}
}

func TestQueueHasANextStepForEveryKind(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	_, err := b.DB().Exec(t.Context(), `INSERT INTO discrepancies (kind, subject, gateway, amount, currency, ours, theirs, opened_at)
		SELECT kind, '', 'past', n, 'USD', '{}', '{"reference": "=1+1", "amount": "2.50"}', '2026-03-08 09:00Z'::timestamptz + n * interval '1 second'
		FROM unnest($1::text[]) WITH ORDINALITY k(kind, n)`, models.DiscrepancyKinds)
	require.NoError(t, err)
	queue := everyPage[finance.Discrepancy](b.Finance(), "/v1/discrepancies?status=open&limit=4")
	require.Len(t, queue, len(models.DiscrepancyKinds))
	for i, d := range queue {
		require.Equal(t, models.DiscrepancyKinds[i], d.Kind)
		require.NotEmpty(t, d.NextStep, d.Kind)
		require.Nil(t, d.PaymentIntent)
		require.EqualValues(t, 2, d.AgeSeconds/86400)
		require.Len(t, apptest.List[finance.Discrepancy](b.Finance().Get("/v1/discrepancies?gateway=past&currency=usd&kind="+string(d.Kind))), 1)
	}
	note := apptest.Body{"note": "Booked."}
	b.resolve(queue[2], note.With("settle_as", "failed")).Problem(http.StatusUnprocessableEntity, models.CodeInvalid)
	require.Equal(t, http.StatusOK, b.resolve(queue[2], note).Status)
	b.resolve(queue[2], note).Problem(http.StatusConflict, models.CodeConflict)

	largest := everyPage[finance.Discrepancy](b.Finance(), "/v1/discrepancies?order=largest&limit=2")
	require.Len(t, largest, len(queue), "resolved ones too")
	for i, d := range largest {
		require.Equal(t, queue[len(queue)-1-i].ID, d.ID)
	}
	file := csvRows(t, b.Finance().Get("/v1/discrepancies?status=resolved&format=csv"))
	require.Len(t, file, 1)
	require.Equal(t, []string{"'=1+1", "2.50", "Booked."}, []string{file[0]["their_reference"], file[0]["their_amount"], file[0]["note"]})
}

func TestGaugeCountsOpenDiscrepancies(t *testing.T) {
	t.Parallel()
	b := &books{t: t, World: apptest.New(t, apptest.Options{Configure: func(c *config.Config) { c.MetricsListen = "127.0.0.1:0" }})}
	b.openDiscrepancy(b.Create("k1", apptest.Card("pm_card_wrongAmount")).Payment().ID, models.AmountMismatch)
	scrape := httptest.NewRecorder()
	b.App.Telemetry.MetricsHandler().ServeHTTP(scrape, httptest.NewRequestWithContext(t.Context(), http.MethodGet, "/metrics", nil))
	require.Contains(t, scrape.Body.String(), `payonce_open_discrepancies{kind="amount_mismatch"} 1`)
	require.Contains(t, scrape.Body.String(), `payonce_open_discrepancies{kind="dispute"} 0`)
}
