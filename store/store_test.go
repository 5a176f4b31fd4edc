package store

import (
	"context"
	"errors"
	"strconv"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

type fixture struct {
	*Store
	t       *testing.T
	account uuid.UUID
}

func newFixture(t *testing.T) fixture {
	t.Parallel()
	s, err := Open(t.Context(), dbtest.New(t), &clock.Clock{})
	require.NoError(t, err)
	t.Cleanup(s.Close)
	require.NoError(t, s.Migrate(t.Context()))
	account, err := s.EnsureAccount(t.Context(), "shop")
	require.NoError(t, err)
	require.NoError(t, s.AddGateway(t.Context(), Gateway{"g", "g"}))
	return fixture{s, t, account.ID}
}

func (f fixture) creation(key, order string) *models.Change {
	money, err := models.ParseMoney("50.00", "ZMW")
	require.NoError(f.t, err)
	c := models.Create(&models.Payment{
		ID: models.PaymentID(f.account, key), AccountID: f.account, Gateway: "g", Money: money, OrderID: order,
		ExpiresAt: f.clock.Now().Add(time.Hour), Details: models.Details{Method: models.MethodCard},
	}, uuid.New(), f.clock.Now())
	c.Finish(0)
	return c
}

func (f fixture) stored(key string) *models.Payment {
	c := f.creation(key, "")
	require.NoError(f.t, f.Save(c))
	return &c.Payment
}

func (f fixture) success(p *models.Payment) *models.Change {
	c := models.Edit(p, f.clock.Now())
	c.Observe(models.Observation{Outcome: models.OutcomeSucceeded, Source: models.SourcePoll})
	c.Finish(0)
	c.Answer()
	return c
}

// saveInOneBatch holds the batcher until every change is waiting.
func (f fixture) saveInOneBatch(changes ...*models.Change) []error {
	errs := make([]error, len(changes))
	var wg sync.WaitGroup
	f.writes.running.Wait()
	f.writes.busy = true
	f.writes.running.Add(1)
	for i, c := range changes {
		wg.Go(func() { errs[i] = f.Save(c) })
		require.Eventually(f.t, func() bool {
			f.writes.mu.Lock()
			defer f.writes.mu.Unlock()
			return len(f.writes.begun.calls)+len(f.writes.fresh.calls) == i+1
		}, 10*time.Second, time.Millisecond)
	}
	f.writes.drain()
	wg.Wait()
	return errs
}

func TestTheDatabaseItselfHoldsThePromises(t *testing.T) {
	f := newFixture(t)
	require.NoError(t, f.Save(f.success(f.stored("paid"))))
	require.NoError(t, f.Save(f.creation("holder", "order")))
	copyAs := func(id string) string {
		const rest = `account_id, fingerprint, secret, created_at, expires_at, revision, due_at, refund_count, urgent, holds_order,
			gateway, amount, currency, order_id, status, amount_refunded, details, state, tracking`
		return `INSERT INTO payments (id, ` + rest + `) SELECT ` + id + `, ` + rest + ` FROM payments WHERE holds_order`
	}
	for statement, refusal := range map[string]string{
		copyAs("id"):                "payments_pkey",
		copyAs("gen_random_uuid()"): "payments_one_holder",
		`UPDATE payments SET status = 'failed' WHERE status = 'succeeded'`: "final",
		`UPDATE payments SET reply = '{}' WHERE status = 'succeeded'`:      "final",
		`UPDATE payments SET amount = 1`:                                   "never change",
		`UPDATE payments SET due_at = NULL`:                                "payments_open_is_due",
		`DELETE FROM payments`:                                             "for ever",
		`UPDATE history SET evidence = ''`:                                 "history never changes",
		`DELETE FROM history`:                                              "history never changes",
		`TRUNCATE history`:                                                 "history never changes",
		`INSERT INTO refunds SELECT gen_random_uuid(), id, 0, now(), 50.01, 'api', 'pending', NULL, '{}' FROM payments`: "would pass",
	} {
		_, err := f.pool.Exec(t.Context(), statement)
		assert.ErrorContains(t, err, refusal, statement)
	}
}

func TestABatchSurvivesOneBadRow(t *testing.T) {
	f := newFixture(t)
	errs := f.saveInOneBatch(f.creation("a", ""), f.creation("bad", "\x00"), f.creation("b", ""))
	assert.NoError(t, errors.Join(errs[0], errs[2]))
	assert.Error(t, errs[1])
}

func TestRivalsInOneBatchHaveOneWinner(t *testing.T) {
	f := newFixture(t)
	p := f.stored("p")
	errs := f.saveInOneBatch(f.creation("k", ""), f.creation("k", ""), f.creation("p", ""), f.success(p), f.success(p))
	assert.Equal(t, []error{nil, ErrConflict, ErrConflict, nil, ErrConflict}, errs)
	assert.ElementsMatch(t, []error{nil, ErrConflict}, f.saveInOneBatch(f.creation("x", "order"), f.creation("y", "order")))
	events, err := f.History(t.Context(), p.ID, 0, 10)
	require.NoError(t, err)
	assert.Len(t, events, 2)
}

// A batch gives up its locks rather than wait, which is also what breaks a deadlock.
func TestALockedRowHoldsUpNoOther(t *testing.T) {
	f := newFixture(t)
	first, second := f.stored("a"), f.stored("b")
	if first.ID.String() > second.ID.String() {
		first, second = second, first
	}
	other, err := f.pool.Begin(t.Context())
	require.NoError(t, err)
	_, err = other.Exec(t.Context(), `SELECT FROM payments WHERE id = $1 FOR UPDATE`, second.ID)
	require.NoError(t, err)
	results := make(chan []error)
	go func() { results <- f.saveInOneBatch(f.success(first), f.success(second)) }()
	require.Eventually(t, func() bool {
		var status models.Status
		return other.QueryRow(t.Context(), `SELECT status FROM payments WHERE id = $1`, first.ID).Scan(&status) == nil && status == models.StatusSucceeded
	}, 10*time.Second, 5*time.Millisecond)
	require.NoError(t, other.Rollback(t.Context()))
	assert.Equal(t, []error{nil, nil}, <-results)
}

func TestAPaymentComesBackAsItWasSaved(t *testing.T) {
	f := newFixture(t)
	c := f.success(f.stored("k"))
	require.NoError(t, f.Save(c))
	read, err := f.PaymentWithReply(c.ID)
	require.NoError(t, err)
	assert.Equal(t, c.ViewWithSecrets(), read.ViewWithSecrets())
	assert.Equal(t, c.Reply, read.Reply)
	assert.Equal(t, c.Tracking, read.Tracking)
	assert.Equal(t, c.Revision, read.Revision)
}

func TestReplicasNeverClaimTheSamePayment(t *testing.T) {
	f := newFixture(t)
	for i := range 60 {
		f.stored(strconv.Itoa(i))
	}
	claimAll := func() int {
		var claimed sync.Map
		var wg sync.WaitGroup
		for range 6 {
			wg.Go(func() {
				due, err := f.ClaimPayments(t.Context(), "g", QueueLongest, 20)
				assert.NoError(t, err)
				for _, p := range due {
					_, twice := claimed.LoadOrStore(p.ID, true)
					assert.False(t, twice)
				}
			})
		}
		wg.Wait()
		count := 0
		for range claimed.Range {
			count++
		}
		return count
	}
	f.clock.Advance(-time.Hour)
	assert.Zero(t, claimAll(), "none is due")
	moved, err := f.MakeDue(t.Context(), "g")
	require.NoError(t, err)
	assert.Equal(t, 60, moved)
	assert.Equal(t, 60, claimAll())
	assert.Zero(t, claimAll(), "all are leased")
	f.clock.Advance(Lease)
	assert.Equal(t, 60, claimAll(), "a dead replica's leases run out")
}

// A plan made while the table is tiny is kept while it grows.
func TestHotStatementsUseTheirIndexEvenOnATinyTable(t *testing.T) {
	f := newFixture(t)
	f.stored("k")
	_, err := f.pool.Exec(t.Context(), "ANALYZE")
	require.NoError(t, err)
	for query, want := range map[string]struct{ args, condition string }{
		updateSQL:      {`'[]', '0', '{}'`, `Index Cond: .*\bid = ANY`},
		claimOldestSQL: {`'g', true, now(), 1, now()`, `payments_due`},
	} {
		require.NoError(t, pgx.BeginFunc(t.Context(), f.pool, func(tx pgx.Tx) error {
			assert.Regexp(t, want.condition, explain(t.Context(), t, tx, query, want.args))
			return nil
		}))
	}
}

func explain(ctx context.Context, t *testing.T, tx pgx.Tx, query, args string) string {
	_, err := tx.Exec(ctx, hotSettingsSQL, lockWaitAlone)
	require.NoError(t, err)
	name := "q" + models.Hex(uuid.New())
	_, err = tx.Exec(ctx, "PREPARE "+name+" AS "+query)
	require.NoError(t, err)
	var plan string
	rows, _ := tx.Query(ctx, "EXPLAIN EXECUTE "+name+"("+args+")")
	lines, err := pgx.CollectRows(rows, pgx.RowTo[string])
	require.NoError(t, err)
	for _, line := range lines {
		plan += line + "\n"
	}
	assert.NotContains(t, plan, "Seq Scan")
	return plan
}
