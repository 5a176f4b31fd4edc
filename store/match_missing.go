package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Window is a time in which a gateway's statements hold every payment, or every refund.
type Window struct {
	Currency string    `json:"currency"` // "" for all
	Refunds  bool      `json:"refunds"`
	Start    time.Time `json:"starts"`
	End      time.Time `json:"ends"`
}

const (
	windowsSQL = `WITH windows AS MATERIALIZED (
		SELECT * FROM json_to_recordset($2::json) AS w(currency text, refunds boolean, starts timestamptz, ends timestamptz)) `

	// h is a success in history. A line that calls it failed has a discrepancy of its own.
	// Where lines carry no refund's id, equal refunds of a payment are told apart by their number.
	unlistedSQL = ` CASE WHEN h.refund_id IS NULL THEN NOT EXISTS (
			SELECT FROM statement_lines WHERE payment_number = h.payment_number
				AND (kind || '' = 'collection' OR kind || '' = 'unpaid' AND result || '' <> 'none') AND` + liveImportsSQL + `OFFSET 0)
		ELSE (SELECT NOT coalesce(bool_or(l.refund_id = h.refund_id), false) AND count(DISTINCT coalesce(alias, key)) FILTER (WHERE gross = -h.amount)
				< (SELECT count(*) FROM refunds WHERE payment_id = h.payment_id AND amount = h.amount AND status = 'succeeded')
			FROM statement_lines l WHERE payment_number = h.payment_number AND kind || '' = 'refund' AND NOT cumulative AND` + liveImportsSQL + `)
			AND (SELECT status FROM refunds WHERE id = h.refund_id) = 'succeeded' END `

	// The gateway dates a success between our asking for it and our hearing of it, so all of that must be covered.
	coveredSQL = ` EXISTS (SELECT FROM windows w WHERE w.currency IN ('', h.currency) AND w.refunds = (h.refund_id IS NOT NULL) AND h.at < w.ends
		AND w.starts <= coalesce((SELECT created_at FROM refunds WHERE id = h.refund_id), (SELECT created_at FROM payments WHERE id = h.payment_id))) `

	successSQL = ` h.status = 'succeeded' AND h.status IS DISTINCT FROM h.previous_status `
)

// OpenOursOnly opens a discrepancy for each success, recorded in the span, that the windows should hold and no line does.
func (s *Store) OpenOursOnly(ctx context.Context, gateway string, windows []Window, span Span) error {
	type missing struct {
		PaymentID uuid.UUID     `json:"payment_id"`
		RefundID  uuid.NullUUID `json:"refund_id"`
		models.Money
		Subject string      `json:"subject"`
		Ours    models.Side `json:"ours"`
	}
	encoded, err := json.Marshal(windows)
	for after := (MovementPlace{At: span.Start}); err == nil; {
		var found []missing
		found, err = reportQuery(ctx, s, func(row pgx.CollectableRow) (m missing, err error) {
			err = row.Scan(&after.At, &after.Seq, &m.PaymentID, &m.RefundID, &m.Amount, &m.Currency)
			id := models.PaymentPrefix + models.Hex(m.PaymentID)
			if m.RefundID.Valid {
				id = models.RefundPrefix + models.Hex(m.RefundID.UUID)
			}
			m.Subject, m.Ours = "statement/"+id, models.NewSide(string(models.StatusSucceeded), &m.Money, id)
			return m, err
		}, windowsSQL+`SELECT at, seq, payment_id, refund_id, amount::text, currency FROM (
				SELECT at, seq, payment_id, refund_id, amount, currency FROM history h
				WHERE`+successSQL+`AND at >= $3 AND (at, seq) > ($3, $4::bigint) AND at < $5 AND gateway = $1 AND`+unlistedSQL+`ORDER BY at, seq OFFSET 0) h
			WHERE`+coveredSQL+`ORDER BY at, seq LIMIT $6`, gateway, string(encoded), after.At, after.Seq, span.End, stepRows)
		if err != nil || len(found) == 0 {
			break
		}
		rows, _ := json.Marshal(found) // ids, text and decimals always encode
		_, err = s.change(ctx, `INSERT INTO discrepancies (kind, subject, gateway, payment_id, refund_id, amount, currency, ours, theirs, opened_at)
			SELECT 'ours_only', subject, $1, payment_id, refund_id, amount, currency, ours, '{"status": "not_in_statement"}', $3
			FROM json_to_recordset($2::json) AS m(subject text, payment_id uuid, refund_id uuid, amount numeric, currency text, ours jsonb)
			WHERE NOT EXISTS (SELECT FROM discrepancies WHERE payment_id = m.payment_id AND subject = m.subject AND resolved_by IS NOT NULL OFFSET 0)
			ON CONFLICT DO NOTHING`, gateway, string(rows), s.clock.Now())
		if len(found) < stepRows {
			break
		}
	}
	return err
}

// CloseOursOnly closes those that a line has since explained, or that the windows no longer cover.
func (s *Store) CloseOursOnly(ctx context.Context, gateway string, windows []Window) error {
	type closing struct {
		ID   uuid.UUID `json:"id"`
		Note string    `json:"note"`
	}
	encoded, err := json.Marshal(windows)
	const page = 50 * stepRows
	for err == nil {
		var found []closing
		found, err = reportQuery(ctx, s, pgx.RowToStructByPos[closing], windowsSQL+`SELECT d.id, c.note
			FROM discrepancies d, LATERAL (
				SELECT CASE WHEN NOT`+unlistedSQL+`THEN '`+noteAgreed+`' WHEN NOT`+coveredSQL+`THEN '`+noteVoided+`' END AS note
				FROM history h WHERE payment_number = (SELECT number FROM payments WHERE id = d.payment_id)
					AND refund_id IS NOT DISTINCT FROM d.refund_id AND`+successSQL+`ORDER BY seq DESC LIMIT 1) c
			WHERE d.status = 'open' AND d.kind = 'ours_only' AND d.gateway = $1 AND c.note IS NOT NULL LIMIT $3`, gateway, string(encoded), page)
		for step := range slices.Chunk(found, stepRows) {
			if rows, _ := json.Marshal(step); err == nil { // ids and text always encode
				_, err = s.change(ctx, `UPDATE discrepancies d SET status = 'resolved', resolved_at = $2, note = c.note
					FROM json_to_recordset($1::json) AS c(id uuid, note text) WHERE d.id = c.id AND d.status || '' = 'open'`, string(rows), s.clock.Now())
			}
		}
		if len(found) < page {
			break
		}
	}
	return err
}
