package store

import (
	"bytes"
	"context"
	"slices"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Each statement takes its changes as one JSON array ($1) and the clock's offset
// ($2), names the rows that it wrote "saved", and goes on to their history.
const (
	changeColumnsSQL = `id uuid, revision bigint, due_at timestamptz, refund_count integer, urgent boolean,
		holds_order boolean, status text, amount_refunded numeric, gateway_id text, receipt text,
		state json, tracking json, reply text, version integer, previous text, source text, evidence text,
		refund_entries json, refunds json, opened json, closed json`

	// DO NOTHING covers both the key's id and the order's holder.
	insertSQL = `WITH change AS (
		SELECT * FROM json_to_recordset($1::json) AS c(` + changeColumnsSQL + `,
			account_id uuid, fingerprint uuid, secret uuid, created_at timestamptz, expires_at timestamptz,
			gateway text, amount numeric, currency text, order_id text, phone text, details json)
	), inserted AS (
		INSERT INTO payments (id, account_id, fingerprint, secret, created_at, expires_at, revision, due_at,
			refund_count, urgent, holds_order, gateway, amount, currency, order_id, phone,
			status, amount_refunded, details, state, tracking)
		SELECT id, account_id, fingerprint, secret, created_at, expires_at, 1, due_at,
			refund_count, urgent, holds_order, gateway, amount, currency, order_id, phone,
			status, amount_refunded, details, state, tracking
		FROM change ON CONFLICT DO NOTHING RETURNING id, number
	), saved AS (
		SELECT * FROM inserted JOIN change USING (id)
	), entries AS (` + paymentEntriesSQL + `)` + historySQL

	// A reply, a webhook and a poll can reach a row together. Matching on the
	// revision that was read lets one win; the others read again. The ids ($3)
	// keep the scan of payments to the primary key, whichever join is chosen.
	changePaymentsSQL = `WITH saved AS (
		UPDATE payments p SET revision = p.revision + 1, due_at = c.due_at, refund_count = c.refund_count,
			urgent = c.urgent, holds_order = c.holds_order, status = c.status, amount_refunded = c.amount_refunded,
			gateway_id = c.gateway_id, receipt = c.receipt, state = c.state, tracking = c.tracking,
			reply = coalesce(p.reply, c.reply)
		FROM json_to_recordset($1::json) AS c(` + changeColumnsSQL + `)
		WHERE p.id = ANY($3::uuid[]) AND p.id = c.id AND p.revision = c.revision
		RETURNING p.id, p.number, p.account_id, p.gateway, p.currency, p.amount, c.status, c.state,
			c.version, c.previous, c.source, c.evidence, c.refund_entries, c.refunds, c.opened, c.closed
	)`
	updateSQL = changePaymentsSQL + `, entries AS (` + paymentEntriesSQL + `)` + historySQL
	// Most batches have no refund or discrepancy, and skip the cost of opening their tables.
	updateAllSQL = changePaymentsSQL + extrasSQL + `, entries AS (` + refundEntriesSQL + ` UNION ALL ` + paymentEntriesSQL + `)` + historySQL

	paymentEntriesSQL = `SELECT number, account_id, id, gateway, currency,
			NULL::uuid AS refund_id, version, status, previous, amount, source, evidence, state
		FROM saved WHERE version IS NOT NULL`
	refundEntriesSQL = `SELECT s.number, s.account_id, s.id, s.gateway, s.currency, e.*
		FROM saved s, json_to_recordset(s.refund_entries) AS e(refund_id uuid, version integer, status text, previous text,
			amount numeric, source text, evidence text, state json)`
	historySQL = `, logged AS (
		INSERT INTO history (payment_number, account_id, payment_id, gateway, currency,
			refund_id, version, status, previous_status, amount, source, evidence, state, epoch, xid, at)
		SELECT *, (SELECT current_epoch()), (SELECT pg_current_xact_id()::text::bigint), now() + $2::interval FROM entries
	) SELECT id FROM saved`

	extrasSQL = `, refunded AS (
		INSERT INTO refunds (id, payment_id, position, created_at, amount, origin, status, gateway_id, document)
		SELECT r.id, s.id, r.position, r.created_at, r.amount, r.origin, r.status, r.gateway_id, r.document
		FROM saved s, json_to_recordset(s.refunds) AS r(id uuid, position integer, created_at timestamptz,
			amount numeric, origin text, status text, gateway_id text, document json)
		ON CONFLICT (payment_id, position)
		DO UPDATE SET status = excluded.status, gateway_id = excluded.gateway_id, document = excluded.document
	), opened AS (
		INSERT INTO discrepancies (kind, subject, gateway, payment_id, refund_id, amount, currency, ours, theirs, opened_at)
		SELECT f.kind, f.subject, s.gateway, s.id, f.refund_id, f.amount, s.currency, f.ours, f.theirs, now() + $2::interval
		FROM saved s, json_to_recordset(s.opened) AS f(kind text, subject text, refund_id uuid, amount numeric, ours jsonb, theirs jsonb)
		ON CONFLICT DO NOTHING
	), closed AS (
		UPDATE discrepancies d SET status = 'resolved', resolved_at = now() + $2::interval, resolved_by = f.person, note = f.note
		FROM saved s, json_to_recordset(s.closed) AS f(kind text, subject text, person text, note text)
		WHERE d.payment_id = ANY($3::uuid[]) AND d.payment_id = s.id AND d.kind = f.kind AND d.subject = f.subject
			AND d.status = 'open'
	)`
)

// Save commits a finished change with its history, refunds and discrepancies.
// It returns ErrConflict if the payment has changed since it was read or, for a
// new payment, if its key is used or its order is held.
func (s *Store) Save(c *models.Change) error {
	// Encoded here, by each caller, because the batcher runs one batch at a time.
	w, err := newWrite(c)
	if err != nil {
		return err
	}
	join := s.writes.do
	if c.Revision == 0 {
		join = s.writes.offer
	}
	saved, err := join(w)
	if err == nil && !saved {
		return ErrConflict
	}
	if err == nil {
		c.Revision++
	}
	return named(err)
}

// Behind reports whether new payments are queueing for the database.
func (s *Store) Behind() bool { return s.writes.behind() }

// SaveTogether commits changes to an order's payments, all or none.
func (s *Store) SaveTogether(ctx context.Context, changes []*models.Change) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// The order's holder lets go before the next one takes it.
	var releasing, holding []*write
	for _, c := range changes {
		switch w, err := newWrite(c); {
		case err != nil:
			return err
		case c.HoldsOrder:
			holding = append(holding, w)
		default:
			releasing = append(releasing, w)
		}
	}
	saved := map[uuid.UUID]bool{}
	batch := hotBatch(lockWaitAlone)
	// If this replica freezes before COMMIT, the server frees its locks.
	batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '5s', true)`)
	s.queueWrites(batch, releasing, saved)
	s.queueWrites(batch, holding, saved)
	err := pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		if err := tx.SendBatch(ctx, batch).Close(); err != nil || len(saved) == len(changes) {
			return err
		}
		return ErrConflict
	})
	if err != nil {
		return named(err)
	}
	for _, c := range changes {
		c.Revision++
	}
	return nil
}

// writeChanges reports which changes were saved. Of two for one payment, the second loses.
func (s *Store) writeChanges(ctx context.Context, changes []*write, lockWait string) ([]bool, error) {
	first := make(map[uuid.UUID]*write, len(changes))
	var inserts, updates []*write
	for _, c := range changes {
		rival := first[c.ID]
		// A retry's doomed insert gives way to an update of the payment that it repeats.
		if rival == nil || rival.Revision < c.Revision {
			first[c.ID] = c
		}
	}
	for _, c := range changes {
		switch {
		case first[c.ID] != c:
		case c.Revision == 0:
			inserts = append(inserts, c)
		default:
			updates = append(updates, c)
		}
	}
	saved := make(map[uuid.UUID]bool, len(changes))
	batch := hotBatch(lockWait)
	s.queueWrites(batch, updates, saved)
	s.queueWrites(batch, inserts, saved)
	if err := s.send(ctx, batch); err != nil {
		return nil, err
	}
	results := make([]bool, len(changes))
	for i, c := range changes {
		results[i] = saved[c.ID] && first[c.ID] == c
	}
	return results, nil
}

// queueWrites adds one statement for writes that are all inserts or all updates.
func (s *Store) queueWrites(batch *pgx.Batch, writes []*write, saved map[uuid.UUID]bool) {
	if len(writes) == 0 {
		return
	}
	// Replicas that lock rows in one order rarely deadlock.
	slices.SortFunc(writes, func(a, b *write) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	rows, ids, query := make([][]byte, len(writes)), make([][16]byte, len(writes)), updateSQL
	for i, w := range writes {
		if rows[i], ids[i] = w.row, w.ID; w.extras {
			query = updateAllSQL
		}
	}
	args := []any{"[" + string(bytes.Join(rows, []byte(","))) + "]", s.clock.Offset(), ids}
	if writes[0].Revision == 0 {
		query, args = insertSQL, args[:2]
	}
	batch.Queue(query, args...).Query(func(rows pgx.Rows) error {
		var id [16]byte
		_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
			saved[id] = true
			return nil
		})
		return err
	})
}
