package store

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// stepRows bounds the rows that one transaction of matching writes.
const stepRows = 2000

// Why a discrepancy from statements closed itself.
const (
	noteAgreed = "Later evidence agrees."
	noteVoided = "The statement that it came from was voided."
)

// OtherLines is what the rest of the live statements say about a line.
type OtherLines struct {
	Paid      bool // one has its payment as collected
	Rival     bool // one has its payment as collected under a receipt with a better claim
	Returned  bool // one has its refund or dispute coming back
	Corrected bool // a later import has this very line, and there it matches

	Ahead    int             // equal pay-outs with a better claim to the payment's refunds
	Itemised decimal.Decimal // the part of a sum of refunds that is in unknown rows
}

// DueLine is a line to compare again.
type DueLine struct {
	Line
	OtherLines
	ImportedAt time.Time
	Layout     string
}

const (
	collectedSQL = `SELECT FROM statement_lines o WHERE o.payment_number = l.payment_number AND o.kind || '' = 'collection' AND` + liveImportsSQL
	rivalSQL     = ` EXISTS (` + collectedSQL + `AND o.receipt NOT IN ('', l.receipt) AND o.key <> l.key
		AND (NOT o.other_receipt OR (o.at, o.receipt) < (l.at, l.receipt)) OFFSET 0) `
)

// ClaimDueLines leases some of a gateway's lines that are due to be compared.
// One that names no payment borrows it from the same line in a richer file.
// While an import is settling, only its settler claims, so that it can report the outcome.
func (s *Store) ClaimDueLines(ctx context.Context, gateway string, settling bool, dueBy time.Time, lease time.Duration) ([]DueLine, error) {
	return reportQuery(ctx, s, func(row pgx.CollectableRow) (d DueLine, err error) {
		var borrowed uuid.NullUUID
		d.Line, err = scanLine(row, &borrowed, &d.Paid, &d.Rival, &d.Returned, &d.Corrected, &d.ImportedAt, &d.Layout)
		if !d.PaymentID.Valid {
			d.PaymentID = borrowed
		}
		return d, err
	}, `WITH due AS MATERIALIZED (
			SELECT d.ctid FROM statement_imports i, LATERAL (
				SELECT ctid FROM statement_lines WHERE import_number = i.number AND review_at <= $2 ORDER BY review_at LIMIT $4 FOR UPDATE SKIP LOCKED) d
			WHERE i.gateway = $1 AND i.status = 'live' AND i.matchable
				AND ($5 OR NOT EXISTS (SELECT FROM statement_imports WHERE gateway = $1 AND NOT settled)) LIMIT $4
		), l AS (
			UPDATE statement_lines SET review_at = $3 WHERE ctid = ANY (ARRAY(SELECT ctid FROM due)) RETURNING *
		) SELECT`+storedLineSQL+`,
			(SELECT payment_id FROM history WHERE payment_number = (
				SELECT payment_number FROM `+twinsSQL+` t WHERE payment_number IS NOT NULL AND`+liveImportsSQL+`LIMIT 1) ORDER BY seq LIMIT 1),
			EXISTS (`+collectedSQL+`OFFSET 0), l.other_receipt AND`+rivalSQL+`,
			l.refund_receipt <> '' AND EXISTS (SELECT FROM statement_lines o WHERE o.refund_receipt = l.refund_receipt
				AND o.kind IN ('refund', 'dispute') AND o.gross > 0 AND`+liveImportsSQL+`OFFSET 0),
			EXISTS (SELECT FROM `+twinsSQL+` t WHERE t.import_number > l.import_number AND t.result = 'matched' AND t.review_at IS NULL AND`+liveImportsSQL+`),
			(SELECT live_at FROM statement_imports WHERE number = l.import_number),
			CASE WHEN l.kind = 'refund' THEN (SELECT summary->>'layout' FROM statement_imports WHERE number = l.import_number) ELSE '' END
		FROM l`, gateway, dueBy, s.clock.Now().Add(lease), stepRows, settling)
}

// Review is the outcome of comparing one line again.
type Review struct {
	Line    *Line
	Finding *models.Finding // the discrepancy that the line gives, if any
}

const (
	reviewsSQL = `WITH v AS MATERIALIZED (
		SELECT * FROM json_to_recordset($1::json) AS v(import_number integer, position integer, result text, payment_number bigint,
			payment_id uuid, refund_id uuid, other_receipt boolean, review_at timestamptz, asked_at timestamptz,
			kind text, subject text, amount numeric, currency text, ours jsonb, theirs jsonb))`

	// A finding is raised once. It joins one that the payment's own checks have
	// raised, and neither a person's word nor a won dispute is undone by it.
	raisedSQL = `SELECT id, status FROM (
			SELECT * FROM discrepancies WHERE payment_id = v.payment_id
			UNION ALL SELECT * FROM discrepancies WHERE v.payment_id IS NULL AND payment_id IS NULL AND subject = v.subject OFFSET 0) d
		WHERE gateway = $2 AND kind = v.kind AND (subject = v.subject OR subject = '' AND kind LIKE '%mismatch' AND v.refund_id IS NULL)
			AND (status = 'open' OR resolved_by IS NOT NULL OR kind = 'dispute' AND note NOT IN ('` + noteVoided + `', '` + noteAgreed + `'))
		ORDER BY status LIMIT 1`

	// The lock makes a void wait, so that it finds what is opened here.
	raiseSQL = reviewsSQL + `, live AS (
			SELECT number FROM statement_imports WHERE number = ANY (ARRAY(SELECT DISTINCT import_number FROM v)) AND status = 'live' FOR SHARE
		) INSERT INTO discrepancies (kind, subject, gateway, payment_id, refund_id, amount, currency, ours, theirs, opened_at)
		SELECT * FROM (
			SELECT kind, subject, $2::text, payment_id, refund_id, amount, currency, ours, theirs, $3::timestamptz FROM v
			WHERE kind IS NOT NULL AND import_number = ANY (ARRAY(SELECT * FROM live)) AND (SELECT id FROM (` + raisedSQL + `) d) IS NULL
			ORDER BY payment_id, kind, subject) raised
		ON CONFLICT DO NOTHING`

	linkSQL = reviewsSQL + `, linked AS MATERIALIZED (
			SELECT v.*, d.id, d.status, (SELECT ctid FROM statement_lines WHERE import_number = v.import_number AND position = v.position) AS place
			FROM v LEFT JOIN LATERAL (` + raisedSQL + `) d ON true
		) UPDATE statement_lines l SET result = v.result, payment_number = v.payment_number, refund_id = v.refund_id,
			other_receipt = v.other_receipt, asked_at = v.asked_at, discrepancy_id = v.id,
			review_at = CASE WHEN v.status = 'resolved' THEN NULL ELSE v.review_at END
		FROM linked v WHERE l.ctid = v.place`
)

// SaveReviews records the lines' results, opens their findings, and closes what they no longer give.
func (s *Store) SaveReviews(ctx context.Context, gateway string, reviews []Review) error {
	type record struct {
		Import        int32                  `json:"import_number"`
		Position      int32                  `json:"position"`
		Result        LineResult             `json:"result"`
		PaymentNumber int64                  `json:"payment_number,omitzero"`
		PaymentID     uuid.NullUUID          `json:"payment_id"`
		RefundID      uuid.NullUUID          `json:"refund_id"`
		OtherReceipt  bool                   `json:"other_receipt"`
		ReviewAt      time.Time              `json:"review_at,omitzero"`
		AskedAt       time.Time              `json:"asked_at,omitzero"`
		Kind          models.DiscrepancyKind `json:"kind,omitzero"`
		Subject       string                 `json:"subject"`
		Amount        decimal.Decimal        `json:"amount"`
		Currency      string                 `json:"currency"`
		Ours          models.Side            `json:"ours"`
		Theirs        models.Side            `json:"theirs"`
	}
	records := make([]record, len(reviews))
	var earlier []uuid.UUID
	for i, review := range reviews {
		l, r := review.Line, &records[i]
		*r = record{
			Import: l.Import, Position: l.Position, Result: l.Result, PaymentNumber: l.PaymentNumber, PaymentID: l.PaymentID,
			RefundID: l.OurRefundID, OtherReceipt: l.OtherReceipt, ReviewAt: l.ReviewAt, AskedAt: l.AskedAt,
		}
		if f := review.Finding; f != nil {
			r.Kind, r.Subject, r.Amount, r.Currency, r.Ours, r.Theirs = f.Kind, f.Subject, f.Amount, f.Currency, f.Ours, f.Theirs
		}
		if l.DiscrepancyID.Valid {
			earlier = append(earlier, l.DiscrepancyID.UUID)
		}
	}
	encoded, err := json.Marshal(records)
	if err != nil {
		return err
	}
	now := s.clock.Now()
	batch := hotBatch(lockWaitAlone)
	batch.Queue(raiseSQL, string(encoded), gateway, now)
	batch.Queue(linkSQL, string(encoded), gateway)
	batch.Queue(closeUnheldSQL, rawIDs(earlier), now, noteAgreed)
	return s.send(ctx, batch)
}

// closeUnheldSQL closes the discrepancies that no live line gives any more. One
// that the payment's own checks have raised is theirs to close, unless it is a dispute whose money came back.
const closeUnheldSQL = `UPDATE discrepancies d SET status = 'resolved', resolved_at = $2, note = $3
	WHERE id = ANY ($1::uuid[]) AND status || '' = 'open'
		AND NOT EXISTS (SELECT FROM statement_lines WHERE discrepancy_id = d.id AND` + liveImportsSQL + `OFFSET 0)
		AND (kind = 'dispute' AND $3 = '` + noteAgreed + `' OR NOT EXISTS (
			SELECT FROM payments, json_array_elements_text(tracking->'flags') flag WHERE id = d.payment_id AND flag = d.kind || ' ' || d.subject OFFSET 0))`

// CloseVoided closes the discrepancies that only a void import gave.
func (s *Store) CloseVoided(ctx context.Context, number int32) error {
	for after := int32(0); ; {
		ids, err := reportQuery(ctx, s, func(row pgx.CollectableRow) (id [16]byte, err error) { return id, row.Scan(&after, &id) },
			`SELECT position, discrepancy_id FROM statement_lines
			WHERE import_number = $1 AND position > $2 AND`+unmatchedSQL+`AND discrepancy_id IS NOT NULL ORDER BY position LIMIT $3`, number, after, stepRows)
		if err != nil || len(ids) == 0 {
			return err
		}
		if _, err := s.change(ctx, closeUnheldSQL, ids, s.clock.Now(), noteVoided); err != nil {
			return err
		}
	}
}

// WakeLines makes due the lines of a gateway on which an import, by going live
// or void, can have changed the verdict.
func (s *Store) WakeLines(ctx context.Context, changed StatementImport) error {
	imports, err := reportQuery(ctx, s, pgx.RowTo[int32], `SELECT number FROM statement_imports WHERE gateway = $1 AND status = 'live' AND matchable`, changed.Gateway)
	for i := 0; i < len(imports) && err == nil; i++ {
		// Reading comes first, so that the write transactions stay short.
		var positions []int32
		positions, err = reportQuery(ctx, s, pgx.RowTo[int32], `
			SELECT position FROM statement_lines WHERE import_number = $1 AND $1 <> $2 AND`+unmatchedSQL+`AND review_at > $3
				AND (result <> 'unknown' OR at BETWEEN $4 AND $5 OR kind = 'refund' AND (cumulative OR payment_number IS NOT NULL))
			UNION ALL
			SELECT position FROM statement_lines l WHERE import_number = $1 AND other_receipt AND result = 'matched'
				AND CASE WHEN kind = 'refund' THEN EXISTS (`+equalRefundSQL+`AND $2 IN ($1, o.import_number) OFFSET 0)
					ELSE ($1 = $2 OR at BETWEEN $4 AND $5) AND`+rivalSQL+`END
			UNION ALL
			SELECT position FROM statement_lines WHERE $6 AND import_number = $1 AND asked_at IS NOT NULL AND review_at IS NULL AND result IN ('matched', 'none')`,
			imports[i], changed.Number, s.clock.Now(), changed.Covers.Start.AddDate(0, 0, -2), changed.Covers.End.AddDate(0, 0, 2), changed.Status == ImportVoid)
		for step := range slices.Chunk(positions, stepRows) {
			if err == nil {
				_, err = s.change(ctx, `UPDATE statement_lines SET review_at = $3 WHERE import_number = $1 AND position = ANY ($2)`, imports[i], step, s.clock.Now())
			}
		}
	}
	return err
}
