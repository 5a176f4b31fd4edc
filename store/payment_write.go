package store

import (
	"bytes"
	"context"
	"encoding/json"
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
		state json, tracking json, reply text, entries json, refunds json, opened json, closed json`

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
		SELECT id, number, account_id, gateway, currency, state, entries FROM inserted JOIN change USING (id)
	)` + historySQL

	// A reply, a webhook and a poll can reach a row together. Matching on the
	// revision that was read lets one win; the others read again. The ids ($3)
	// keep the scan of payments to the primary key, whichever join is chosen.
	updateSQL = `WITH saved AS (
		UPDATE payments p SET revision = p.revision + 1, due_at = c.due_at, refund_count = c.refund_count,
			urgent = c.urgent, holds_order = c.holds_order, status = c.status, amount_refunded = c.amount_refunded,
			gateway_id = c.gateway_id, receipt = c.receipt, state = c.state, tracking = c.tracking,
			reply = coalesce(p.reply, c.reply)
		FROM json_to_recordset($1::json) AS c(` + changeColumnsSQL + `)
		WHERE p.id = ANY($3::uuid[]) AND p.id = c.id AND p.revision = c.revision
		RETURNING p.id, p.number, p.account_id, p.gateway, p.currency, c.state, c.entries, c.refunds, c.opened, c.closed
	)` + historySQL

	historySQL = `, logged AS (
		INSERT INTO history (payment_number, epoch, xid, at, account_id, payment_id, refund_id, version,
			status, previous_status, gateway, currency, amount, source, evidence, state)
		SELECT s.number, (SELECT current_epoch()), (SELECT pg_current_xact_id()::text::bigint), now() + $2::interval,
			s.account_id, s.id, e.refund_id, e.version, e.status, e.previous, s.gateway, s.currency,
			e.amount, e.source, e.evidence, coalesce(e.state, s.state)
		FROM saved s, json_to_recordset(s.entries) AS e(refund_id uuid, version integer, status text, previous text,
			amount numeric, source text, evidence text, state json)
	)`

	// Most batches have none of these, and skip the cost of opening their tables.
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

	savedIDsSQL = ` SELECT id FROM saved`
)

// Save commits a finished change with its history, refunds and discrepancies.
// It returns ErrConflict if the payment has changed since it was read or, for a
// new payment, if its key is used or its order is held.
func (s *Store) Save(c *models.Change) error {
	write := s.writes.do
	if c.Revision == 0 {
		write = s.writes.offer
	}
	saved, err := write(c)
	if err == nil && !saved {
		return ErrConflict
	}
	if err == nil {
		c.Revision++
	}
	return named(err)
}

// SaveTogether commits changes to an order's payments, all or none.
func (s *Store) SaveTogether(ctx context.Context, changes []*models.Change) error {
	ctx, cancel := context.WithTimeout(ctx, batchTimeout)
	defer cancel()
	// The order's holder lets go before the next one takes it.
	var releasing, holding []*models.Change
	for _, c := range changes {
		if c.HoldsOrder {
			holding = append(holding, c)
		} else {
			releasing = append(releasing, c)
		}
	}
	saved := map[uuid.UUID]bool{}
	batch := hotBatch(lockWaitAlone)
	// If this replica freezes before COMMIT, the server frees its locks.
	batch.Queue(`SELECT set_config('idle_in_transaction_session_timeout', '5s', true)`)
	for _, group := range [][]*models.Change{releasing, holding} {
		if err := s.queueChanges(batch, group, saved); err != nil {
			return err
		}
	}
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
func (s *Store) writeChanges(ctx context.Context, changes []*models.Change, lockWait string) ([]bool, error) {
	first := make(map[uuid.UUID]*models.Change, len(changes))
	var inserts, updates []*models.Change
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
	for _, group := range [][]*models.Change{updates, inserts} {
		if err := s.queueChanges(batch, group, saved); err != nil {
			return nil, err
		}
	}
	if err := s.send(ctx, batch); err != nil {
		return nil, err
	}
	results := make([]bool, len(changes))
	for i, c := range changes {
		results[i] = saved[c.ID] && first[c.ID] == c
	}
	return results, nil
}

// queueChanges adds one statement for changes that are all inserts or all updates.
func (s *Store) queueChanges(batch *pgx.Batch, changes []*models.Change, saved map[uuid.UUID]bool) error {
	if len(changes) == 0 {
		return nil
	}
	// Replicas that lock rows in one order rarely deadlock.
	slices.SortFunc(changes, func(a, b *models.Change) int { return bytes.Compare(a.ID[:], b.ID[:]) })
	rows, ids, query := make([]changeRow, len(changes)), make([][16]byte, len(changes)), updateSQL+savedIDsSQL
	for i, c := range changes {
		rows[i], ids[i] = newChangeRow(c), c.ID
		if len(rows[i].Refunds)+len(rows[i].Opened)+len(rows[i].Closed) > 0 {
			query = updateSQL + extrasSQL + savedIDsSQL
		}
	}
	encoded, err := json.Marshal(rows)
	if err != nil {
		return err
	}
	args := []any{string(encoded), s.clock.Offset(), ids}
	if changes[0].Revision == 0 {
		query, args = insertSQL+savedIDsSQL, args[:2]
	}
	batch.Queue(query, args...).Query(func(rows pgx.Rows) error {
		var id [16]byte
		_, err := pgx.ForEachRow(rows, []any{&id}, func() error {
			saved[id] = true
			return nil
		})
		return err
	})
	return nil
}
