package store

import (
	"cmp"
	"context"
	"slices"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// unclaimedSQL picks, from history AS h, the events that endpoints AS e has yet to reach.
const unclaimedSQL = `h.account_id = e.account_id AND (h.epoch, h.xid, h.seq) > (e.epoch, e.xid, e.seq)
	AND NOT (h.epoch = e.added_epoch AND pg_visible_in_snapshot(h.xid::text::xid8, e.added_snapshot))`

const readySQL = `SELECT h.payment_number, h.epoch, h.xid, h.seq FROM history h
	WHERE ` + unclaimedSQL + ` AND (h.epoch, h.xid) < ` + feedHorizonSQL + ` ORDER BY h.epoch, h.xid, h.seq`

// One statement moves the endpoint's place in the feed and leases what it
// passed, so a crash loses no event. An idle endpoint is not locked, and costs no write.
const claimDeliveriesSQL = `
	WITH retried AS (
		UPDATE deliveries SET due_at = $3 WHERE ctid = ANY(ARRAY(
			SELECT ctid FROM deliveries WHERE endpoint_id = $1 AND due_at <= $2
				AND EXISTS (SELECT FROM endpoints WHERE id = $1 AND removed_at IS NULL)
			ORDER BY due_at LIMIT ($4::integer + 1) / 2 FOR NO KEY UPDATE SKIP LOCKED))
		RETURNING payment_number, seq, failures
	), locked AS (
		SELECT * FROM endpoints e WHERE id = $1 AND removed_at IS NULL AND (SELECT seq FROM (` + readySQL + ` LIMIT 1) first) IS NOT NULL
		FOR NO KEY UPDATE SKIP LOCKED
	), fresh AS (
		SELECT h.* FROM locked e, LATERAL (` + readySQL + ` LIMIT $4 - (SELECT count(*) FROM retried)) h
	), moved AS (
		UPDATE endpoints e SET epoch = last.epoch, xid = last.xid, seq = last.seq
		FROM (SELECT * FROM fresh ORDER BY epoch DESC, xid DESC, seq DESC LIMIT 1) last WHERE e.id = $1
	), added AS (
		INSERT INTO deliveries (payment_number, seq, endpoint_id, due_at) SELECT payment_number, seq, $1, $3 FROM fresh
	)
	SELECT * FROM retried UNION ALL SELECT payment_number, seq, 0 FROM fresh`

// A failure counts only while its lease stands: after that, the delivery is another claim's.
const finishDeliveriesSQL = `
	UPDATE deliveries d
	SET due_at = r.retry_at, error = r.error, attempted_at = $2, attempts = attempts + 1, failures = failures + (r.error IS NOT NULL)::integer
	FROM unnest($3::bigint[], $4::bigint[], $5::timestamptz[], $6::timestamptz[], $7::text[]) r(payment_number, seq, lease, retry_at, error),
		LATERAL (SELECT ctid, due_at FROM deliveries WHERE payment_number = r.payment_number AND seq = r.seq AND endpoint_id = $1 OFFSET 0) found
	WHERE d.ctid = found.ctid AND (r.error IS NULL OR found.due_at = r.lease)`

// eventKey names a row of history.
type eventKey struct{ PaymentNumber, Seq int64 }

// Attempt is a delivery that is leased to this replica.
type Attempt struct {
	models.Record
	Endpoint *Endpoint // its URL and secrets as of the claim
	Failures int       // so far, in this run of the retry schedule

	// The outcome, for Finish.
	Error   string        // "" if it was delivered
	RetryIn time.Duration // zero if there is to be no other attempt

	key   eventKey
	lease time.Time
}

// DeliveryQueue is what is due to one endpoint.
type DeliveryQueue struct {
	store    *Store
	endpoint string
	outcomes *batcher[*Attempt, struct{}]
}

// DeliveryQueue opens an endpoint's queue, which any number of replicas may work at once.
func (s *Store) DeliveryQueue(endpointID string) *DeliveryQueue {
	q := &DeliveryQueue{store: s, endpoint: endpointID}
	q.outcomes = newBatcher(q.writeOutcomes)
	return q
}

// Claim leases up to limit deliveries, oldest event first. Retries get at most
// half of them, so that they cannot keep new events waiting.
func (q *DeliveryQueue) Claim(ctx context.Context, limit int) ([]*Attempt, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	now, endpoint := q.store.clock.Now(), &Endpoint{ID: q.endpoint}
	var attempts []*Attempt
	batch := hotBatch(lockWaitAlone)
	batch.Queue(`SELECT url, secrets FROM endpoints WHERE id = $1`, q.endpoint).
		QueryRow(func(row pgx.Row) error { return row.Scan(&endpoint.URL, &endpoint.Secrets) })
	batch.Queue(claimDeliveriesSQL, q.endpoint, now, now.Add(Lease), limit).Query(func(rows pgx.Rows) (err error) {
		attempts, err = pgx.CollectRows(rows, func(row pgx.CollectableRow) (*Attempt, error) {
			a := &Attempt{Endpoint: endpoint, lease: now.Add(Lease)}
			return a, row.Scan(&a.key.PaymentNumber, &a.key.Seq, &a.Failures)
		})
		return err
	})
	if err := q.store.send(ctx, batch); err != nil {
		return nil, err
	}
	slices.SortFunc(attempts, func(a, b *Attempt) int { return cmp.Compare(a.key.Seq, b.key.Seq) })
	if err := loadEvents(ctx, q.store, attempts, func(a *Attempt) (eventKey, *models.Record) { return a.key, &a.Record }); err != nil {
		return nil, err
	}
	return attempts, nil
}

// loadEvents fills in each item's record from the row of history that its key names.
func loadEvents[T any](ctx context.Context, s *Store, items []T, parts func(T) (eventKey, *models.Record)) error {
	if len(items) == 0 {
		return nil
	}
	numbers, seqs := make([]int64, len(items)), make([]int64, len(items))
	for i, item := range items {
		key, _ := parts(item)
		numbers[i], seqs[i] = key.PaymentNumber, key.Seq
	}
	records, err := s.records(ctx, `SELECT `+recordColumns+`
		FROM unnest($1::bigint[], $2::bigint[]) WITH ORDINALITY wanted(number, seq, place),
			LATERAL (SELECT * FROM history WHERE payment_number = wanted.number AND seq = wanted.seq OFFSET 0) h
		ORDER BY wanted.place`, numbers, seqs)
	for i, r := range records {
		_, record := parts(items[i])
		*record = r.Record
	}
	return err
}

// Finish records an attempt's outcome, in one commit with others that end meanwhile.
func (q *DeliveryQueue) Finish(a *Attempt) error {
	_, err := q.outcomes.do(a)
	return err
}

func (q *DeliveryQueue) writeOutcomes(ctx context.Context, attempts []*Attempt, lockWait string) ([]struct{}, error) {
	n, now := len(attempts), q.store.clock.Now()
	numbers, seqs, leases := make([]int64, n), make([]int64, n), make([]time.Time, n)
	retries, failures := make([]*time.Time, n), make([]*string, n)
	for i, a := range attempts {
		numbers[i], seqs[i], leases[i] = a.key.PaymentNumber, a.key.Seq, a.lease
		if failures[i] = models.OrNil(models.Storable(a.Error)); a.RetryIn > 0 {
			retries[i] = new(now.Add(a.RetryIn))
		}
	}
	batch := hotBatch(lockWait)
	batch.Queue(finishDeliveriesSQL, q.endpoint, now, numbers, seqs, leases, retries, failures)
	return make([]struct{}, n), q.store.send(ctx, batch)
}
