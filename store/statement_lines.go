package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// LineResult is how a statement line compares with our records.
type LineResult string

// The results.
const (
	LineNotPayment LineResult = "none"
	LineMatched    LineResult = "matched"
	LineChecking   LineResult = "checking" // disagrees, and waits for the gateway's answer
	LineDiffers    LineResult = "differs"
	LineUnknown    LineResult = "unknown"
)

// Line is a statement line as an import holds it.
type Line struct {
	models.StatementLine
	Import, Position int32
	Identity, Alias  uuid.UUID // what counts it once across imports; Alias may be Nil
	Label            string    // the gateway's best id for it
	Converted        bool      // the file may not show the payer's currency
	Repeats          []int32   // the earlier imports that hold it too

	Result        LineResult
	PaymentNumber int64
	PaymentID     uuid.NullUUID
	OurRefundID   uuid.NullUUID
	OtherReceipt  bool // the payment or refund lacks its id, so another line may be the true one
	DiscrepancyID uuid.NullUUID
	ReviewAt      time.Time // zero once nothing can change
	AskedAt       time.Time
}

// liveImportsSQL tests l.import_number. The sum keeps the planner on the index that found the line.
const liveImportsSQL = ` import_number + 0 = ANY (ARRAY(SELECT number FROM statement_imports WHERE status = 'live')) `

// twinsSQL is the lines that share an identity with l, itself included.
const twinsSQL = `(SELECT * FROM statement_lines WHERE key = l.key UNION ALL SELECT * FROM statement_lines WHERE alias = l.key
	UNION ALL SELECT * FROM statement_lines WHERE key = l.alias UNION ALL SELECT * FROM statement_lines WHERE alias = l.alias OFFSET 0)`

func orNullID(id uuid.UUID) pgtype.UUID { return pgtype.UUID{Bytes: id, Valid: id != uuid.Nil} }

func orNullTime(t time.Time) pgtype.Timestamptz {
	return pgtype.Timestamptz{Time: t, Valid: !t.IsZero()}
}

func numeric(d decimal.Decimal) pgtype.Numeric {
	return pgtype.Numeric{Int: d.Coefficient(), Exp: d.Exponent(), Valid: true}
}

// FindRepeats adds to each line the live imports that hold it already, and
// counts the lines to which one of those gives another amount.
func (s *Store) FindRepeats(ctx context.Context, lines []Line) (changed int, err error) {
	keys, aliases := make([][16]byte, len(lines)), make([]pgtype.UUID, len(lines))
	for i := range lines {
		keys[i], aliases[i] = lines[i].Identity, orNullID(lines[i].Alias)
	}
	_, err = reportQuery(ctx, s, func(row pgx.CollectableRow) (none struct{}, err error) {
		var i int
		var imports []int32
		var gross, fee decimal.Decimal
		if err = row.Scan(&i, &imports, &gross, &fee); err == nil {
			line := &lines[i-1]
			if line.Repeats = append(line.Repeats, imports...); !gross.Equal(line.Gross) || !fee.Equal(line.Fee) {
				changed++
			}
		}
		return none, err
	}, `SELECT l.i, t.* FROM unnest($1::uuid[], $2::uuid[]) WITH ORDINALITY l(key, alias, i), LATERAL (
			SELECT array_agg(DISTINCT import_number) AS imports, min(gross)::text, min(fee)::text FROM `+twinsSQL+` twin WHERE`+liveImportsSQL+`) t
		WHERE t.imports IS NOT NULL`, keys, aliases)
	return changed, err
}

var lineColumns = []string{
	"import_number", "position", "at", "payment_number", "review_at", "key", "alias", "file_row", "refund_id",
	"cumulative", "converted", "other_receipt", "result", "kind", "currency", "gross", "fee", "charged", "charged_in",
	"repeats", "label", "reference", "gateway_id", "receipt", "refund_receipt", "type",
}

// AddLines stores some lines of an import that is loading, in one short transaction.
func (s *Store) AddLines(ctx context.Context, lines []Line) error {
	values := make([]any, 0, len(lineColumns))
	source := pgx.CopyFromSlice(len(lines), func(i int) ([]any, error) {
		l := &lines[i]
		var charged pgtype.Numeric
		var chargedIn pgtype.Text
		if l.Charged != nil {
			charged, chargedIn = numeric(l.Charged.Amount), pgtype.Text{String: l.Charged.Currency, Valid: true}
		}
		if l.Repeats == nil {
			l.Repeats = []int32{}
		}
		return append(values, l.Import, l.Position, l.At, pgtype.Int8{Int64: l.PaymentNumber, Valid: l.PaymentID.Valid}, orNullTime(l.ReviewAt),
			orNullID(l.Identity), orNullID(l.Alias), l.Row, orNullID(l.OurRefundID.UUID), l.Cumulative, l.Converted, l.OtherReceipt,
			string(l.Result), string(l.Kind), l.Currency, numeric(l.Gross), numeric(l.Fee), charged, chargedIn,
			l.Repeats, l.Label, l.Reference, l.GatewayID, l.Receipt, l.RefundID, l.Type), nil
	})
	return s.withReportConn(ctx, func(conn *pgx.Conn) error {
		_, err := conn.CopyFrom(ctx, pgx.Identifier{"statement_lines"}, lineColumns, source)
		return err
	})
}

const storedLineSQL = ` l.import_number, l.position, l.file_row, l.at, l.kind, l.currency, l.gross::text, l.charged::text, l.charged_in,
	l.cumulative, l.converted, l.label, l.reference, l.gateway_id, l.receipt, l.refund_receipt, l.type, l.result, l.discrepancy_id, l.asked_at,
	(SELECT payment_id FROM history WHERE payment_number = l.payment_number ORDER BY seq LIMIT 1) `

// scanLine reads storedLineSQL, and any columns after it.
func scanLine(row pgx.CollectableRow, more ...any) (l Line, err error) {
	var charged decimal.NullDecimal
	var chargedIn pgtype.Text
	var asked pgtype.Timestamptz
	err = row.Scan(append([]any{
		&l.Import, &l.Position, &l.Row, &l.At, &l.Kind, &l.Currency, &l.Gross, &charged, &chargedIn, &l.Cumulative, &l.Converted,
		&l.Label, &l.Reference, &l.GatewayID, &l.Receipt, &l.RefundID, &l.Type, &l.Result, &l.DiscrepancyID, &asked, &l.PaymentID,
	}, more...)...)
	if l.AskedAt = asked.Time; charged.Valid {
		l.Charged = &models.Money{Amount: charged.Decimal, Currency: chargedIn.String}
	}
	return l, err
}

const unmatchedSQL = ` result IN ('checking', 'differs', 'unknown') `

// UnmatchedLines reads a page of an import's lines that are checking, differ or are unknown.
func (s *Store) UnmatchedLines(ctx context.Context, number, after int32, limit int) ([]Line, error) {
	return reportQuery(ctx, s, func(row pgx.CollectableRow) (Line, error) { return scanLine(row) },
		`SELECT`+storedLineSQL+`FROM statement_lines l WHERE import_number = $1 AND position > $2 AND`+unmatchedSQL+`ORDER BY position LIMIT $3`,
		number, after, limit)
}

// UnmatchedCounts counts an import's unmatched lines by result. Unpaid of them moved no money.
type UnmatchedCounts struct{ Checking, Differs, Unknown, Unpaid, OursOnly int }

// CountUnmatched also counts the open ours_only discrepancies in the time that the import covers.
func (s *Store) CountUnmatched(ctx context.Context, number int32) (UnmatchedCounts, error) {
	counts, err := reportQuery(ctx, s, pgx.RowToStructByPos[UnmatchedCounts], `SELECT count(*) FILTER (WHERE result = 'checking'),
			count(*) FILTER (WHERE result = 'differs'), count(*) FILTER (WHERE result = 'unknown'), count(*) FILTER (WHERE kind = 'unpaid'),
			(SELECT count(*) FROM statement_imports i JOIN discrepancies d ON d.gateway = i.gateway AND d.status = 'open' AND d.kind = 'ours_only'
				WHERE i.number = $1 AND i.covers @> coalesce(
					(SELECT created_at FROM refunds WHERE id = d.refund_id), (SELECT created_at FROM payments WHERE id = d.payment_id)))
		FROM statement_lines WHERE import_number = $1 AND`+unmatchedSQL, number)
	return append(counts, UnmatchedCounts{})[0], err
}
