package store

import (
	"cmp"
	"context"
	"strings"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Search finds payments, in every account, by something that a payer or a gateway can quote.
type Search struct {
	Text   string   // an order, a receipt, or an id of a payment or a refund: ours or the gateway's
	Phones []string // the numbers that Text could mean, in E.164
	Before Place
	Limit  int
}

// Each branch is a look-up in one index. Only a phone can have very many
// payments, so its branch asks for no order that the index lacks.
const searchSQL = `p.id = ANY(ARRAY(SELECT id FROM (
		SELECT id, created_at FROM payments WHERE id = ANY(ARRAY(
			SELECT id FROM payments WHERE id BETWEEN @low::uuid AND @high::uuid
			UNION ALL SELECT payment_id FROM refunds WHERE id BETWEEN @low::uuid AND @high::uuid
			UNION ALL SELECT payment_id FROM refunds WHERE gateway_id = ANY(@texts::text[])
			UNION ALL SELECT id FROM payments WHERE gateway_id = ANY(@texts::text[])
			UNION ALL SELECT id FROM payments WHERE receipt = ANY(@texts::text[])
			UNION ALL SELECT o.id FROM accounts a, unnest(@texts::text[]) t, LATERAL (
				SELECT id FROM payments WHERE account_id = a.id AND order_id = t COLLATE "C" OFFSET 0) o))
		UNION
		SELECT l.* FROM unnest(@phones::text[]) n, LATERAL (
			SELECT id, created_at FROM payments
			WHERE phone = n COLLATE "C" AND created_at <= @before_at AND (created_at < @before_at OR id < @before_id)
			ORDER BY created_at DESC FETCH FIRST (@limit) ROWS WITH TIES) l
		OFFSET 0) c
	WHERE (created_at, id) < (@before_at::timestamptz, @before_id::uuid) ORDER BY created_at DESC, id DESC LIMIT @limit))
	ORDER BY p.created_at DESC, p.id DESC`

// SearchPayments reads a page of matches, newest first.
func (s *Store) SearchPayments(ctx context.Context, q Search) ([]*models.Payment, error) {
	text := models.Storable(strings.TrimSpace(q.Text))
	low, high := idsStartingWith(text)
	return s.paymentsWhere(ctx, searchSQL, pgx.NamedArgs{
		// What is read out over the phone has no letter case.
		"texts": []string{models.Storable(q.Text), text, strings.ToUpper(text), strings.ToLower(text)}, "phones": q.Phones,
		"low": low, "high": high, "before_at": cmp.Or(q.Before.At, endOfTime), "before_id": q.Before.ID, "limit": q.Limit,
	})
}

// idsStartingWith bounds the ids that begin with text, which must be at least
// as long as M-Pesa's reference. For any other text the range is empty.
func idsStartingWith(text string) (low, high uuid.UUID) {
	digits := strings.NewReplacer(models.PaymentPrefix, "", models.RefundPrefix, "", "-", "", " ", "", "…", "").Replace(strings.ToLower(text))
	const whole = 32
	if len(digits) < len(models.ShortReference(uuid.Nil)) || len(digits) > whole {
		return uuid.Max, uuid.Nil
	}
	low, err := uuid.Parse(digits + strings.Repeat("0", whole-len(digits)))
	if err != nil {
		return uuid.Max, uuid.Nil
	}
	return low, uuid.MustParse(digits + strings.Repeat("f", whole-len(digits)))
}
