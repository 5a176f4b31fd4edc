package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// MovementSum adds up the changes of one kind. Its times are the start of a day or
// of a quarter of an hour, which lies within one day in every time zone.
type MovementSum struct {
	At       time.Time       `json:"at"`
	Born     time.Time       `json:"born"` // where the changes end open payments, when those were created; else At
	Gateway  string          `json:"gateway"`
	Currency string          `json:"currency"`
	Movement string          `json:"movement"`
	Source   string          `json:"source"`
	Count    int64           `json:"count"`
	Amount   decimal.Decimal `json:"amount"`
}

const (
	endingsSQL = `('succeeded', 'failed', 'canceled', 'expired')`

	// sumsSQL sums the rows of history that a CTE named changes holds.
	sumsSQL = `SELECT date_bin('15 minutes', at, 'epoch'::timestamptz) AS at, date_bin('15 minutes', born, 'epoch'::timestamptz) AS born,
			gateway, currency, movement, source, count(*) AS count, sum(amount) AS amount
		FROM (SELECT *, coalesce(CASE WHEN movement IN ` + endingsSQL + ` THEN (
				SELECT at FROM history WHERE payment_number = c.payment_number ORDER BY seq LIMIT 1) END, at) AS born
			FROM changes c WHERE movement IS NOT NULL) moved
		GROUP BY 1, 2, 3, 4, 5, 6`
	changeFieldsSQL = `payment_number, at, gateway, currency, amount, source, movement_of(refund_id, previous_status, status) AS movement`

	markSQL = `WITH mark AS (
		SELECT coalesce(max(epoch), 0) AS epoch, coalesce(max(xid), 0) AS xid, coalesce(max(seq), 0) AS seq
		FROM rollup_marks WHERE zone = @zone::text
	)`

	// booksSQL is all of history in sums: the zone's rollups, and the rows past
	// their mark. Being one statement, it sees the mark that goes with the rollups.
	booksSQL = markSQL + `, changes AS (
		SELECT h.* FROM mark m, accounts a, LATERAL (
			SELECT ` + changeFieldsSQL + ` FROM history
			WHERE account_id = a.id AND (epoch, xid, seq) > (m.epoch, m.xid, m.seq) OFFSET 0) h
	), books AS (
		SELECT at, born, gateway, currency, movement, source, count, amount, interval '25 hours' AS span
		FROM rollups WHERE zone = @zone
		UNION ALL
		SELECT *, interval '15 minutes' FROM (` + sumsSQL + `) tail
	)`
)

// MovementSums sums the changes between two midnights of a zone. What was open
// at the first comes too, as the movement opening_pending.
func (s *Store) MovementSums(ctx context.Context, zone string, start, end time.Time) ([]MovementSum, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[MovementSum], booksSQL+`
		SELECT at, born, gateway, currency, movement, source, count, amount FROM books WHERE at >= @start AND at < @end
		UNION ALL
		SELECT born, born, gateway, currency, 'opening_pending', '', sum(sign * count)::bigint, sum(sign * amount)
		FROM books, LATERAL (SELECT CASE movement WHEN 'created' THEN 1 ELSE -1 END AS sign) s
		WHERE at < @start AND (movement = 'created' OR movement IN `+endingsSQL+`)
		GROUP BY born, gateway, currency HAVING sum(sign * count) <> 0 OR sum(sign * amount) <> 0`,
		pgx.NamedArgs{"zone": zone, "start": start, "end": end})
}
