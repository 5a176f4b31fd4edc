package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// RefundRow is a live statement's row for one refund, or for its return.
type RefundRow struct {
	Import        int32
	Layout        string
	PaymentNumber int64 // 0 if it names none
	At            time.Time
	Currency      string
	Gross         decimal.Decimal

	Label, Reference, Receipt, RefundID string
}

const (
	refundRowsSQL = `WITH i AS MATERIALIZED (
			SELECT number, summary->>'layout' AS layout FROM statement_imports WHERE gateway = $1 AND status = 'live' AND matchable)
		SELECT number, layout, coalesce(payment_number, 0), at, currency, gross::text, label, reference, receipt, refund_receipt FROM i, `
	refundRowSQL = ` kind || '' = 'refund' AND NOT cumulative `

	// equalRefundSQL is the rows, o, that may compete with l for one refund of ours.
	equalRefundSQL = `SELECT FROM statement_lines o WHERE o.payment_number = l.payment_number AND o.gross = l.gross AND o.label <> l.label
		AND` + refundRowSQL + `AND` + liveImportsSQL
)

// RefundRows reads the rows of some payments.
func (s *Store) RefundRows(ctx context.Context, gateway string, payments []int64) ([]RefundRow, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[RefundRow], refundRowsSQL+`(
		SELECT l.* FROM (SELECT DISTINCT unnest($2::bigint[])) p(number), LATERAL (
			SELECT * FROM statement_lines WHERE payment_number = p.number AND`+refundRowSQL+`OFFSET 0) l OFFSET 0) l
		WHERE import_number = number`, gateway, payments)
}

// UnknownRefundRows reads the rows that are no refund of ours, and share a payment, a receipt or a minute with one of the sums.
func (s *Store) UnknownRefundRows(ctx context.Context, gateway string, sums []*Line) ([]RefundRow, error) {
	payments, receipts, minutes := make([]int64, len(sums)), make([]string, len(sums)), make([]time.Time, len(sums))
	for i, l := range sums {
		payments[i], receipts[i], minutes[i] = l.PaymentNumber, l.Receipt, l.At.Truncate(time.Minute)
	}
	return reportQuery(ctx, s, pgx.RowToStructByPos[RefundRow], refundRowsSQL+`LATERAL (
		SELECT * FROM statement_lines WHERE import_number = i.number AND`+unmatchedSQL+`AND`+refundRowSQL+`AND refund_id IS NULL AND gross < 0 OFFSET 0) l
		WHERE payment_number IN (SELECT unnest($2::bigint[])) OR nullif(receipt, '') IN (SELECT unnest($3::text[]))
			OR date_trunc('minute', at) IN (SELECT unnest($4::timestamptz[]))`, gateway, payments, receipts, minutes)
}
