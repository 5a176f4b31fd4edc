package store

import (
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// Counterpart is as much of a payment as a statement line is compared with.
type Counterpart struct {
	ID     uuid.UUID
	Number int64
	Status models.Status
	models.Money
	Receipt  string
	Refunded decimal.Decimal
	Refunds  []CounterpartRefund // read only for lines of money out or returned
}

// CounterpartRefund is one of a Counterpart's refunds.
type CounterpartRefund struct {
	ID        uuid.UUID       `json:"id"`
	Amount    decimal.Decimal `json:"amount"`
	Status    models.Status   `json:"status"`
	GatewayID string          `json:"gateway_id"`
}

// counterpartsSQL tries a line's ids from the surest to the least sure, and stops
// at the first that names a payment. Each try is one index look-up.
var counterpartsSQL = func() string {
	tries := []string{
		`id = l.reference`,
		`id = (SELECT payment_id FROM refunds WHERE id = l.reference)`,
		`gateway_id = l.gateway_id`,
		`receipt = l.receipt`,
		`gateway_id = l.receipt`,
		`id = ANY (ARRAY(SELECT payment_id FROM refunds WHERE gateway_id = l.refund))`,
		// Two payments can share the 12 digits that M-Pesa carries; then they name neither.
		`id = (SELECT (array_agg(id))[1] FROM payments WHERE gateway || '' = $1
			AND id BETWEEN (l.short || '00000000000000000000')::uuid AND (l.short || 'ffffffffffffffffffff')::uuid HAVING count(*) = 1)`,
	}
	for i, try := range tries {
		tries[i] = `SELECT id, number, status, amount, currency, receipt, amount_refunded FROM payments WHERE gateway || '' = $1 AND ` + try
	}
	return `SELECT l.i, p.id, p.number, p.status, p.amount::text, p.currency, coalesce(p.receipt, ''), p.amount_refunded::text,
			CASE WHEN l.with_refunds THEN (
				SELECT json_agg(json_build_object('id', id, 'amount', amount, 'status', status, 'gateway_id', gateway_id) ORDER BY position)
				FROM refunds WHERE payment_id = p.id) END
		FROM (SELECT reference, nullif(short, '') AS short, nullif(gateway_id, '') AS gateway_id, nullif(receipt, '') AS receipt,
				nullif(refund, '') AS refund, with_refunds, i
			FROM unnest($2::uuid[], $3::text[], $4::text[], $5::text[], $6::text[], $7::boolean[]) WITH ORDINALITY
				ids(reference, short, gateway_id, receipt, refund, with_refunds, i)) l,
			LATERAL (` + strings.Join(tries, " UNION ALL ") + ` LIMIT 1) p`
}()

// Counterparts finds the payment that each line names at a gateway, or nil. A
// line that has its PaymentID already keeps it.
func (s *Store) Counterparts(ctx context.Context, gateway string, lines []*Line) ([]*Counterpart, error) {
	n := len(lines)
	references, withRefunds := make([]pgtype.UUID, n), make([]bool, n)
	shorts, gatewayIDs, receipts, refunds := make([]string, n), make([]string, n), make([]string, n), make([]string, n)
	for i, l := range lines {
		id, _ := models.ParseReference(strings.ToLower(l.Reference))
		if l.PaymentID.Valid {
			id = l.PaymentID.UUID
		}
		references[i], withRefunds[i] = orNullID(id), l.Kind == models.LineRefund || l.Kind == models.LineOther
		shorts[i], gatewayIDs[i], receipts[i], refunds[i] = shortReference(l.Reference), l.GatewayID, l.Receipt, l.RefundID
	}
	found := make([]*Counterpart, n)
	_, err := reportQuery(ctx, s, func(row pgx.CollectableRow) (none struct{}, err error) {
		var i int
		var c Counterpart
		err = row.Scan(&i, (*[16]byte)(&c.ID), &c.Number, (*string)(&c.Status), &c.Amount, &c.Currency, &c.Receipt, &c.Refunded, &c.Refunds)
		if err == nil {
			found[i-1] = &c
		}
		return none, err
	}, counterpartsSQL, gateway, references, shorts, gatewayIDs, receipts, refunds, withRefunds)
	return found, err
}

// shortReference is the text as models.ShortReference would have it, or "". Payers type it with spaces.
func shortReference(text string) string {
	text = strings.ReplaceAll(text, " ", "")
	if len(text) != 12 || strings.Trim(text, "0123456789abcdefABCDEF") != "" {
		return ""
	}
	return text
}
