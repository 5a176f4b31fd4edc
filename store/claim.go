package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Lease is how long claimed work is left to its replica before another may take it.
const Lease = 15 * time.Second

// A claim moves due_at to the end of its lease, so the work of a replica that
// dies simply falls due again. SKIP LOCKED lets replicas claim side by side.
func claimSQL(order string) string {
	return `UPDATE payments p SET due_at = $5 WHERE p.id = ANY(ARRAY(
		SELECT id FROM payments WHERE gateway = $1 AND urgent = $2 AND due_at <= $3
		ORDER BY due_at ` + order + ` LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED))
	RETURNING ` + paymentColumns
}

var claimOldestSQL, claimNewestSQL = claimSQL("ASC"), claimSQL("DESC")

// Queue is a part of a gateway's due payments.
type Queue int

// The queues. Longest and Latest are the two ends of one.
const (
	QueueUrgent  Queue = iota // a callback came, or a client is waiting
	QueueLongest              // overdue for longest
	QueueLatest               // has just fallen due
)

// ClaimPayments leases up to limit due payments to the caller.
func (s *Store) ClaimPayments(ctx context.Context, gateway string, queue Queue, limit int) ([]*models.Payment, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	query, now := claimOldestSQL, s.clock.Now()
	if queue == QueueLatest {
		query = claimNewestSQL
	}
	return hotQuery(ctx, s, scanPayment, query, gateway, queue == QueueUrgent, now, limit, now.Add(Lease))
}

// MakeDue brings forward every waiting check at a gateway, and counts them.
// It works in small transactions, so that payments never wait long for a row.
func (s *Store) MakeDue(ctx context.Context, gateway string) (int, error) {
	const chunk = 500
	now, total := s.clock.Now(), 0
	// Working from the latest check down, a row that is checked and scheduled
	// again meanwhile cannot keep the loop going.
	for latest := endOfTime; ; {
		moved, err := hotQuery(ctx, s, pgx.RowTo[time.Time], `
			WITH later AS (
				SELECT id, due_at FROM payments WHERE gateway = $1 AND NOT urgent AND due_at > $2 AND due_at <= $3
				ORDER BY due_at DESC LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
			), moved AS (UPDATE payments SET due_at = $2 WHERE id = ANY(ARRAY(SELECT id FROM later)))
			SELECT due_at FROM later ORDER BY due_at`, gateway, now, latest, chunk)
		if total += len(moved); len(moved) < chunk {
			return total, err
		}
		latest = moved[0]
	}
}

// Backlog is what the reconciler still has to learn from one gateway.
type Backlog struct {
	Gateway    string
	Open       int64
	OldestOpen *time.Time
	OldestDue  *time.Time
}

// Backlogs has a row for every gateway that was ever configured.
func (s *Store) Backlogs(ctx context.Context) ([]Backlog, error) {
	return hotQuery(ctx, s, pgx.RowToStructByPos[Backlog], `
		SELECT g.name, o.count, o.oldest, least(
			(SELECT min(due_at) FROM payments WHERE gateway = g.name COLLATE "C" AND urgent),
			(SELECT min(due_at) FROM payments WHERE gateway = g.name COLLATE "C" AND NOT urgent))
		FROM gateways g, LATERAL (
			SELECT count(*), min(created_at) AS oldest FROM payments
			WHERE account_id = ANY(ARRAY(SELECT id FROM accounts)) AND status = ANY('{pending,requires_action}')
				AND gateway = g.name COLLATE "C") o
		ORDER BY g.name`)
}
