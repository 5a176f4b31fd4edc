package store

import (
	"context"
	"errors"

	"github.com/go-json-experiment/json" // encoding/json/v2, which reads twice as fast
	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgtype"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// The columns that scanPayment reads, from payments AS p. Refunds come in the
// same statement, so that they agree with the payment's revision.
const (
	sharedColumns = `p.id, p.account_id, p.fingerprint, p.secret, p.created_at, p.expires_at, p.revision, p.due_at,
		p.urgent, p.holds_order, p.gateway, p.amount::text, p.currency, coalesce(p.order_id, ''), coalesce(p.phone, ''),
		p.details, p.state, p.tracking,
		CASE WHEN p.refund_count > 0 THEN
			(SELECT json_agg(document ORDER BY position) FROM refunds WHERE payment_id = p.id) END`
	paymentColumns          = sharedColumns + `, NULL::text`
	paymentColumnsWithReply = sharedColumns + `, p.reply`
)

func scanPayment(row pgx.CollectableRow) (*models.Payment, error) {
	var (
		p                                 models.Payment
		due                               pgtype.Timestamptz
		amount                            string
		details, state, tracking, refunds pgtype.DriverBytes
	)
	err := row.Scan((*[16]byte)(&p.ID), (*[16]byte)(&p.AccountID), (*[16]byte)(&p.Fingerprint), (*[16]byte)(&p.Secret),
		&p.CreatedAt, &p.ExpiresAt, &p.Revision, &due, &p.Urgent, &p.HoldsOrder, &p.Gateway, &amount, &p.Currency,
		&p.OrderID, &p.Phone, &details, &state, &tracking, &refunds, &p.Reply)
	if err != nil {
		return nil, err
	}
	p.CreatedAt, p.ExpiresAt, p.DueAt = p.CreatedAt.UTC(), p.ExpiresAt.UTC(), due.Time.UTC()
	p.Amount, err = decimal.NewFromString(amount)
	if refunds != nil {
		err = errors.Join(err, json.Unmarshal(refunds, &p.Refunds))
	}
	return &p, errors.Join(err, json.Unmarshal(details, &p.Details), json.Unmarshal(state, &p.State), json.Unmarshal(tracking, &p.Tracking))
}

// Payment reads one payment, or returns models.ErrNotFound. Concurrent callers
// may share the result, so it must not be changed.
func (s *Store) Payment(id uuid.UUID) (*models.Payment, error) { return found(s.reads.do(id)) }

// PaymentWithReply is Payment with the first reply to its key.
func (s *Store) PaymentWithReply(id uuid.UUID) (*models.Payment, error) {
	return found(s.replays.do(id))
}

func found[T any](object *T, err error) (*T, error) {
	if err == nil && object == nil {
		return nil, models.ErrNotFound
	}
	return object, err
}

// Payments reads many, in the order asked; an unknown id gives nil.
func (s *Store) Payments(ctx context.Context, ids []uuid.UUID) ([]*models.Payment, error) {
	return s.reads.run(ctx, ids, lockWaitAlone)
}

func (s *Store) paymentLoader(columns string) batchFunc[uuid.UUID, *models.Payment] {
	query := `SELECT ` + columns + ` FROM payments p WHERE p.id = ANY($1::uuid[])`
	return func(ctx context.Context, ids []uuid.UUID, _ string) ([]*models.Payment, error) {
		loaded, err := hotQuery(ctx, s, scanPayment, query, rawIDs(ids))
		byID := make(map[uuid.UUID]*models.Payment, len(loaded))
		for _, p := range loaded {
			byID[p.ID] = p
		}
		ordered := make([]*models.Payment, len(ids))
		for i, id := range ids {
			ordered[i] = byID[id]
		}
		return ordered, err
	}
}

// paymentsWhere reads the payments that a condition on payments AS p picks through an index.
func (s *Store) paymentsWhere(ctx context.Context, condition string, args ...any) ([]*models.Payment, error) {
	return hotQuery(ctx, s, scanPayment, `SELECT `+paymentColumns+` FROM payments p WHERE `+condition, args...)
}

func (s *Store) onePayment(ctx context.Context, condition string, args ...any) (*models.Payment, error) {
	matches, err := s.paymentsWhere(ctx, condition+` LIMIT 1`, args...)
	if len(matches) == 0 {
		return found[models.Payment](nil, err)
	}
	return matches[0], nil
}

// OrderHolder is the payment that stands in the way of a new one for the order.
func (s *Store) OrderHolder(ctx context.Context, account uuid.UUID, orderID string) (*models.Payment, error) {
	return s.onePayment(ctx, `p.account_id = $1 AND p.order_id = $2 AND NULLIF(p.holds_order, false)`, account, orderID)
}

// Siblings are the order's other payments that are open or have succeeded.
func (s *Store) Siblings(ctx context.Context, p *models.Payment) ([]*models.Payment, error) {
	return s.paymentsWhere(ctx, `p.id IN (SELECT id FROM payments WHERE account_id = $1 AND order_id = $2 OFFSET 0)
		AND p.id <> $3 AND p.status <> ALL ('{failed,canceled,expired}') ORDER BY p.number`, p.AccountID, p.OrderID, p.ID)
}

// PaymentOfRefund finds a payment by one of its refunds.
func (s *Store) PaymentOfRefund(ctx context.Context, refund uuid.UUID) (*models.Payment, error) {
	return s.onePayment(ctx, `p.id = (SELECT payment_id FROM refunds WHERE id = $1)`, refund)
}

// PaymentAtGateway finds a payment by the gateway's id for it or, failing that, by its receipt.
func (s *Store) PaymentAtGateway(ctx context.Context, gateway, gatewayID, receipt string) (*models.Payment, error) {
	return s.onePayment(ctx, `p.id = coalesce(
		(SELECT id FROM payments WHERE gateway_id = $2 AND gateway = $1),
		(SELECT id FROM (SELECT id, gateway FROM payments WHERE receipt = $3 OFFSET 0) r WHERE gateway = $1 LIMIT 1))`,
		gateway, models.Storable(gatewayID), models.Storable(receipt))
}
