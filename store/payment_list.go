package store

import (
	"cmp"
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// PaymentFilter picks payments. A zero field picks all.
type PaymentFilter struct {
	AccountID uuid.UUID
	Key       string
	OrderID   string
	Price     *models.Money // only with OrderID or Key
	Statuses  []models.Status
	Gateway   string
	Currency  string
	From, To  time.Time // of creation; To is excluded
	Before    Place     // continue a list after this payment
	Limit     int
}

// Place is a row's position in a list that runs by time.
type Place struct {
	At time.Time
	ID uuid.UUID
}

var endOfTime = time.Date(9999, 1, 1, 0, 0, 0, 0, time.UTC)

const (
	accountsSQL = `(SELECT id FROM accounts WHERE @account::uuid IS NULL OR id = @account)`

	inRangeSQL = `created_at >= @from AND (created_at, id) < (@before_at::timestamptz, @before_id::uuid)
		AND (@currency::text IS NULL OR currency = @currency)`

	// The newest of each account, status and gateway, merged: a page costs the
	// same however rare its filter or deep its cursor.
	listAllSQL = `SELECT l.id, l.created_at FROM ` + accountsSQL + ` a, unnest(@statuses::text[]) s(status), gateways g, LATERAL (
			SELECT id, created_at FROM payments
			WHERE account_id = a.id AND status = s.status AND gateway = g.name COLLATE "C" AND ` + inRangeSQL + `
			ORDER BY created_at DESC, id DESC LIMIT @limit) l
		WHERE @gateway::text IS NULL OR g.name = @gateway`

	// OFFSET 0 keeps these filters out of the choice of index.
	fewSQL = ` OFFSET 0) few WHERE status = ANY(@statuses::text[]) AND ` + inRangeSQL + `
		AND (@gateway::text IS NULL OR gateway = @gateway) AND (@order::text IS NULL OR order_id = @order)
		AND (@amount::numeric IS NULL OR amount = @amount)`
	fewColumnsSQL = `SELECT id, created_at FROM (SELECT id, created_at, status, gateway, order_id, amount, currency FROM payments WHERE `
	listOrderSQL  = fewColumnsSQL + `account_id = ANY(ARRAY` + accountsSQL + `) AND order_id = @order` + fewSQL
	listKeySQL    = fewColumnsSQL + `id = ANY(@ids::uuid[])` + fewSQL
)

// ListPayments reads a page of payments, newest first.
func (s *Store) ListPayments(ctx context.Context, f PaymentFilter) ([]*models.Payment, error) {
	before := Place{At: cmp.Or(f.To, endOfTime)}
	if !f.Before.At.IsZero() && f.Before.At.Before(before.At) {
		before = f.Before
	}
	if len(f.Statuses) == 0 {
		f.Statuses = models.Statuses
	}
	args := pgx.NamedArgs{
		"account": models.OrNil(f.AccountID), "statuses": f.Statuses, "gateway": models.OrNil(f.Gateway),
		"order": models.OrNil(f.OrderID), "currency": models.OrNil(f.Currency), "amount": nil,
		"from": f.From, "before_at": before.At, "before_id": before.ID, "limit": f.Limit,
	}
	if f.Price != nil {
		args["amount"], args["currency"] = f.Price.Amount.String(), f.Price.Currency
	}
	candidates := listAllSQL
	switch {
	case f.Key != "":
		ids, err := s.idsForKey(ctx, f.AccountID, f.Key)
		if err != nil {
			return nil, err
		}
		candidates, args["ids"] = listKeySQL, rawIDs(ids)
	case f.OrderID != "":
		candidates = listOrderSQL
	}
	return s.paymentsWhere(ctx, `p.id = ANY(ARRAY(SELECT id FROM (`+candidates+`) c ORDER BY created_at DESC, id DESC LIMIT @limit))
		ORDER BY p.created_at DESC, p.id DESC`, args)
}

// idsForKey is the payment that a key names in one account, or in each.
func (s *Store) idsForKey(ctx context.Context, account uuid.UUID, key string) ([]uuid.UUID, error) {
	if account != uuid.Nil {
		return []uuid.UUID{models.PaymentID(account, key)}, nil
	}
	accounts, err := s.Accounts(ctx)
	ids := make([]uuid.UUID, len(accounts))
	for i, a := range accounts {
		ids[i] = models.PaymentID(a.ID, key)
	}
	return ids, err
}
