package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// MovementLine is a row of history that the books count, with what identifies its payment.
type MovementLine struct {
	MovementPlace
	Movement    string
	Gateway     string
	Currency    string
	Amount      decimal.Decimal
	Source      string
	PaymentID   uuid.UUID
	RefundID    uuid.NullUUID
	Account     string
	OrderID     string
	Description string
	GatewayID   string // of the refund, on a refund's line
	Receipt     string
}

// MovementPlace is a line's position in a list, which runs oldest first.
type MovementPlace struct {
	At  time.Time
	Seq int64
}

// MovementFilter picks lines. An empty Gateway, Currency or list picks all.
type MovementFilter struct {
	Start, End         time.Time // End is excluded
	Gateway, Currency  string
	Movements, Sources []string
	After              MovementPlace
	Limit              int
}

const (
	lineFieldsSQL = `at, seq, movement_of(refund_id, previous_status, status) AS movement, gateway, currency, amount, source,
		payment_id, refund_id, account_id`

	// linesSQL pages through a CTE named lines. Payments are read only for the page.
	linesSQL = ` SELECT l.at, l.seq, l.movement, l.gateway, l.currency, l.amount, l.source, l.payment_id, l.refund_id,
			(SELECT name FROM accounts WHERE id = l.account_id), coalesce(p.order_id, ''), coalesce(p.description, ''),
			coalesce(CASE WHEN l.refund_id IS NULL THEN p.gateway_id ELSE (SELECT gateway_id FROM refunds WHERE id = l.refund_id) END, ''),
			coalesce(p.receipt, '')
		FROM (SELECT * FROM lines
			WHERE at >= @start AND at < @end AND (at, seq) > (@after_at::timestamptz, @after_seq::bigint) AND movement IS NOT NULL
				AND @gateway::text IN ('', gateway) AND @currency::text IN ('', currency)
				AND (cardinality(@movements::text[]) > 0 AND movement <> ALL(@movements)) IS NOT TRUE
				AND (cardinality(@sources::text[]) > 0 AND source <> ALL(@sources)) IS NOT TRUE
			ORDER BY at, seq LIMIT @limit) l
		LEFT JOIN LATERAL (
			SELECT order_id, details->>'description' AS description, gateway_id, receipt FROM payments WHERE id = l.payment_id OFFSET 0) p ON true
		ORDER BY l.at, l.seq`

	// What was open at a time is open still, or has ended since on a day that the books name.
	openLinesSQL = booksSQL + `, candidates AS (
		SELECT number FROM payments WHERE due_at IS NOT NULL AND status = ANY('{pending,requires_action}')
		UNION
		SELECT h.payment_number FROM (SELECT DISTINCT at, span FROM books WHERE born < @open_at AND at >= @open_at) day, LATERAL (
			SELECT payment_number FROM history WHERE status IS DISTINCT FROM previous_status AND at >= day.at AND at < day.at + day.span
				AND movement_of(refund_id, previous_status, status) IN ` + endingsSQL + ` OFFSET 0) h
	), lines AS (
		SELECT h.* FROM candidates c, LATERAL (
			SELECT ` + lineFieldsSQL + ` FROM history WHERE payment_number = c.number ORDER BY seq LIMIT 1) h
	)` + linesSQL
)

func (f MovementFilter) args() pgx.NamedArgs {
	if f.After.At.After(f.Start) {
		f.Start = f.After.At
	}
	return pgx.NamedArgs{
		"start": f.Start, "end": f.End, "gateway": f.Gateway, "currency": f.Currency, "movements": f.Movements,
		"sources": f.Sources, "after_at": f.After.At, "after_seq": f.After.Seq, "limit": f.Limit,
	}
}

// MovementLines reads a page of the changes that MovementSums sums.
func (s *Store) MovementLines(ctx context.Context, f MovementFilter) ([]MovementLine, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[MovementLine],
		`WITH lines AS (SELECT `+lineFieldsSQL+` FROM history WHERE status IS DISTINCT FROM previous_status)`+linesSQL, f.args())
}

// OpenLines reads a page of the lines that created the payments open at a midnight of a zone.
func (s *Store) OpenLines(ctx context.Context, zone string, midnight time.Time, f MovementFilter) ([]MovementLine, error) {
	if midnight.Before(f.End) {
		f.End = midnight
	}
	args := f.args()
	args["zone"], args["open_at"] = zone, midnight
	return reportQuery(ctx, s, pgx.RowToStructByPos[MovementLine], openLinesSQL, args)
}
