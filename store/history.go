package store

import (
	"context"
	"encoding/json"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Position is a place in the event feed. The zero value is its start.
type Position struct{ Epoch, XID, Seq int64 }

// Record is a row of history with its place in the feed.
type Record struct {
	models.Record
	Position Position

	paymentID uuid.UUID
	state     []byte
}

// recordColumns are what scanRecord reads, from history AS h.
const recordColumns = `h.epoch, h.xid, h.seq, h.at, h.payment_id, h.refund_id, h.version, h.status,
	coalesce(h.previous_status, ''), h.source, h.evidence, h.state`

// feedHorizonSQL is the (epoch, xid) below which no transaction is still
// running, so nothing can appear there later.
const feedHorizonSQL = `((SELECT current_epoch()), (SELECT pg_snapshot_xmin(pg_current_snapshot())::text::bigint))`

func scanRecord(row pgx.CollectableRow) (Record, error) {
	var (
		r      Record
		refund uuid.NullUUID
	)
	err := row.Scan(&r.Position.Epoch, &r.Position.XID, &r.Position.Seq, &r.At, (*[16]byte)(&r.paymentID), &refund,
		&r.Version, &r.Status, &r.Previous, &r.Source, &r.Evidence, &r.state)
	r.RefundID = refund.UUID
	return r, err
}

// records runs a query for recordColumns and gives each row its payment as it was then.
func (s *Store) records(ctx context.Context, query string, args ...any) ([]Record, error) {
	records, err := hotQuery(ctx, s, scanRecord, query, args...)
	if len(records) == 0 {
		return nil, err
	}
	ids := make([]uuid.UUID, len(records))
	for i, r := range records {
		ids[i] = r.paymentID
	}
	payments, err := s.Payments(ctx, ids)
	for i := 0; i < len(records) && err == nil; i++ {
		err = records[i].rewind(*payments[i])
	}
	return records, err
}

func (r *Record) rewind(p models.Payment) error {
	r.Payment, r.Amount = &p, p.Amount
	if r.RefundID == uuid.Nil {
		p.State = models.State{}
		return json.Unmarshal(r.state, &p.State)
	}
	refund := *p.Refund(r.RefundID)
	refund.RefundState, r.Amount = models.RefundState{}, refund.Amount
	p.Refunds = []models.Refund{refund}
	return json.Unmarshal(r.state, &p.Refunds[0].RefundState)
}

// History reads the changes to a payment and its refunds after a given Seq, oldest first.
func (s *Store) History(ctx context.Context, payment uuid.UUID, afterSeq int64, limit int) ([]Record, error) {
	return s.records(ctx, `SELECT `+recordColumns+` FROM history h
		WHERE h.payment_number = (SELECT number FROM payments WHERE id = $1) AND h.seq > $2
		ORDER BY h.seq LIMIT $3`, payment, afterSeq, limit)
}

// Feed reads the changes after a position, for one account or, given Nil, for
// all. It stops short of any transaction that may still commit, so a reader
// that continues from the last position misses nothing.
func (s *Store) Feed(ctx context.Context, account uuid.UUID, after Position, limit int) ([]Record, error) {
	return s.records(ctx, `SELECT `+recordColumns+` FROM `+accountsSQL+` a, LATERAL (
			SELECT * FROM history
			WHERE account_id = a.id AND (epoch, xid, seq) > (@epoch::bigint, @xid::bigint, @seq::bigint) AND (epoch, xid) < `+feedHorizonSQL+`
			ORDER BY epoch, xid, seq LIMIT @limit) h
		ORDER BY h.epoch, h.xid, h.seq LIMIT @limit`,
		pgx.NamedArgs{"account": models.OrNil(account), "epoch": after.Epoch, "xid": after.XID, "seq": after.Seq, "limit": limit})
}

// Snapshot says which transactions had committed at some moment.
type Snapshot struct {
	Epoch   int64
	Next    int64   // this and later ones had not
	Running []int64 // nor had these
}

// ChangedSince names the payments changed by transactions that committed after
// a snapshot, and takes a new one. Unlike Feed, it does not wait for slow
// transactions. If the two snapshots' epochs differ, anything may have changed.
func (s *Store) ChangedSince(ctx context.Context, since Snapshot) ([]uuid.UUID, Snapshot, error) {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	type changes struct {
		Snapshot
		IDs []uuid.UUID
	}
	rows, err := hotQuery(ctx, s, pgx.RowToStructByPos[changes], `
		SELECT current_epoch(), pg_snapshot_xmax(pg_current_snapshot())::text::bigint,
			ARRAY(SELECT pg_snapshot_xip(pg_current_snapshot())::text::bigint),
			ARRAY(SELECT h.payment_id FROM accounts a, LATERAL (
				SELECT payment_id FROM history WHERE account_id = a.id AND epoch = $1 AND xid >= $2
				UNION ALL
				SELECT r.payment_id FROM unnest($3::bigint[]) running, LATERAL (
					SELECT payment_id FROM history WHERE account_id = a.id AND epoch = $1 AND xid = running OFFSET 0) r
				OFFSET 0) h)`, since.Epoch, since.Next, since.Running)
	if err != nil {
		return nil, since, err
	}
	return rows[0].IDs, rows[0].Snapshot, nil
}
