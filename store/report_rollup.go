package store

import (
	"context"
	"encoding/json"
	"time"

	"github.com/jackc/pgx/v5"
)

// rollupStep bounds the rows of one account that a step reads.
const rollupStep = 100_000

// The next step runs from the mark to the feed's horizon, below which nothing
// can still commit, or to where an account has had its share of rows.
const rollupStepSQL = markSQL + `
	SELECT m.*, stop.* FROM mark m, LATERAL (
		SELECT h.*, true AS partial FROM accounts a, LATERAL (
			SELECT epoch, xid, seq FROM history WHERE account_id = a.id AND (epoch, xid, seq) > (m.epoch, m.xid, m.seq)
			ORDER BY epoch, xid, seq OFFSET @step LIMIT 1) h
		UNION ALL
		SELECT *, 0, false FROM (VALUES ` + feedHorizonSQL + `) horizon
		ORDER BY epoch, xid, seq LIMIT 1) stop`

// An index scan would not stop at a row comparison's upper bound, so the limit stops it.
const rollupReadSQL = `WITH changes AS (
		SELECT h.* FROM accounts a, LATERAL (
			SELECT epoch, xid, seq, ` + changeFieldsSQL + ` FROM history
			WHERE account_id = a.id AND (epoch, xid, seq) > ($1::bigint, $2::bigint, $3::bigint) ORDER BY epoch, xid, seq LIMIT $7) h
		WHERE (epoch, xid, seq) <= ($4::bigint, $5::bigint, $6::bigint)
	) ` + sumsSQL

// Replicas can read the same step together. Only the one that moves the mark adds it.
const rollupAddSQL = `WITH moved AS (
		INSERT INTO rollup_marks AS m VALUES ($7, $4, $5, $6)
		ON CONFLICT (zone) DO UPDATE SET epoch = $4, xid = $5, seq = $6
		WHERE (m.epoch, m.xid, m.seq) = ($1::bigint, $2::bigint, $3::bigint)
		RETURNING zone
	), added AS (
		INSERT INTO rollups AS r
		SELECT moved.zone, at, born, gateway, currency, movement, source, sum(count), sum(amount)
		FROM moved, json_populate_recordset(NULL::rollups, $8::json) GROUP BY 1, 2, 3, 4, 5, 6, 7
		ON CONFLICT (zone, at, born, gateway, currency, movement, source)
		DO UPDATE SET count = r.count + excluded.count, amount = r.amount + excluded.amount
	) SELECT count(*) FROM moved`

// RollUp adds the next stretch of history to a zone's rollups, and reports whether
// more is waiting. It reads outside any write transaction, so it never holds
// back the feed. Days come from dayStart: the server's time zone data may differ from ours.
func (s *Store) RollUp(ctx context.Context, zone string, dayStart func(time.Time) time.Time) (more bool, err error) {
	var from, to Position
	_, err = reportQuery(ctx, s, func(row pgx.CollectableRow) (struct{}, error) {
		return struct{}{}, row.Scan(&from.Epoch, &from.XID, &from.Seq, &to.Epoch, &to.XID, &to.Seq, &more)
	}, rollupStepSQL, pgx.NamedArgs{"zone": zone, "step": rollupStep})
	if err != nil {
		return false, err
	}
	stretch := []any{from.Epoch, from.XID, from.Seq, to.Epoch, to.XID, to.Seq}
	sums, err := reportQuery(ctx, s, pgx.RowToStructByPos[MovementSum], rollupReadSQL, append(stretch, rollupStep+1)...)
	if err != nil || len(sums) == 0 && !more {
		return false, err
	}
	for i, sum := range sums {
		sums[i].At, sums[i].Born = dayStart(sum.At).UTC(), dayStart(sum.Born).UTC()
	}
	encoded, err := json.Marshal(sums)
	if err != nil {
		return false, err
	}
	_, err = reportQuery(ctx, s, pgx.RowTo[int], rollupAddSQL, append(stretch, zone, string(encoded))...)
	return more, err
}
