package api_test

import (
	"context"
	"math/rand"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/models"
)

// feedReader follows next_cursor, as a merchant's job would.
type feedReader struct {
	*apptest.Caller
	cursor string
	events []event
}

func (f *feedReader) await(t *testing.T, count int) []event {
	t.Helper()
	apptest.Eventually(t, "the feed", func() bool {
		page := apptest.Decode[handlers.Page[event]](f.Get("/v1/events?cursor=" + f.cursor))
		require.NotNil(t, page.NextCursor)
		f.cursor, f.events = *page.NextCursor, append(f.events, page.Data...)
		return len(f.events) >= count
	})
	return f.events
}

// writeEvent records another version of the first payment. Doing so in SQL lets a test choose when it commits.
func writeEvent(ctx context.Context, tx pgx.Tx, version int) error {
	_, err := tx.Exec(ctx, `
		INSERT INTO history (payment_number, epoch, xid, at, account_id, payment_id, version, status, previous_status,
			gateway, currency, amount, source, evidence, state)
		SELECT payment_number, current_epoch(), pg_current_xact_id()::text::bigint, now(), account_id, payment_id, $1, status, status,
			gateway, currency, amount, source, evidence, state
		FROM history ORDER BY seq LIMIT 1`, version)
	return err
}

func TestNoEventIsMissedWhileWritersCommitOutOfOrder(t *testing.T) {
	t.Parallel()
	const writers, each = 50, 10
	w := apptest.New(t)
	w.AddReplica()
	m := newMerchant(t, nil).listenTo(w, "shop")
	w.Create("k", apptest.Card(declinedCard)).Payment()
	total := countEvents(w) + writers*each
	m.await(1)

	var writing errgroup.Group
	for writer := range writers {
		writing.Go(func() error {
			conn, err := pgx.Connect(t.Context(), w.DatabaseURL)
			if err != nil {
				return err
			}
			defer conn.Close(t.Context())
			random := rand.New(rand.NewSource(int64(writer)))
			for i := 0; i < each && err == nil; i++ {
				err = pgx.BeginFunc(t.Context(), conn, func(tx pgx.Tx) error {
					defer time.Sleep(time.Duration(random.Intn(250)) * time.Millisecond)
					return writeEvent(t.Context(), tx, 100+writer*each+i)
				})
			}
			return err
		})
	}
	read := (&feedReader{Caller: w.Caller}).await(t, total)
	require.NoError(t, writing.Wait())
	awaitAttempts(t, w, m, total, 1)

	pulled, pushed := map[string]bool{}, map[string]bool{}
	for i, d := range m.deliveries() {
		pulled[read[i].ID], pushed[d.ID] = true, true
	}
	require.Len(t, read, total)
	require.Len(t, pulled, total)
	require.Equal(t, pulled, pushed)
}

func TestAnEndpointStartsWithWhatCommitsAfterIt(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	w.Create("long before", apptest.Card(declinedCard)).Payment()
	m := newMerchant(t, nil)
	require.NoError(t, pgx.BeginFunc(t.Context(), w.DB(), func(slow pgx.Tx) error {
		err := writeEvent(t.Context(), slow, 100)
		w.Create("just before", apptest.Card(declinedCard)).Payment()
		m.listenTo(w, "shop")
		return err
	}))
	before := countEvents(w)
	w.Create("after", apptest.Card(declinedCard)).Payment()

	awaitAttempts(t, w, m, 1+countEvents(w)-before, 1)
	var types []string
	for _, d := range m.deliveries() {
		types = append(types, d.Type)
	}
	require.ElementsMatch(t, []string{"payment_intent.updated", "payment_intent.pending", "payment_intent.failed"}, types)
}

func TestEachSuccessIsOneEventWhateverFoundIt(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) { gateway(c, "mtn-zm").FirstCheck = time.Minute }})
	feed := &feedReader{Caller: w.Caller}
	require.Empty(t, feed.await(t, 0))
	byWebhook := w.Create("webhook", apptest.MobileMoney(waits)).Payment()
	byPoll := w.Create("poll", apptest.MobileMoney(noCallback)).Payment()
	require.NoError(t, w.Sandbox.Approve(byWebhook.ID))
	require.Equal(t, models.SourceWebhook, *w.Await(byWebhook.ID, models.StatusSucceeded).ResolvedBy)
	w.Advance(time.Minute)
	require.Equal(t, models.SourcePoll, *w.Await(byPoll.ID, models.StatusSucceeded).ResolvedBy)

	require.Equal(t, 2, w.Count(`SELECT count(*) FROM history h JOIN payments p ON p.id = h.payment_id
		WHERE h.status = 'succeeded' AND h.xmin = p.xmin`), "an event commits with its change")
	var successes []string
	for _, e := range feed.await(t, countEvents(w)) {
		if e.Type == "payment_intent.succeeded" {
			successes = append(successes, e.Data.ID)
		}
		require.Equal(t, e.Type == "payment_intent.succeeded", e.Data.Status == "succeeded", "the data is as it was then")
	}
	require.ElementsMatch(t, []string{byWebhook.ID, byPoll.ID}, successes)
	require.Empty(t, apptest.List[event](w.NewAccount("other").Get("/v1/events")))
}
