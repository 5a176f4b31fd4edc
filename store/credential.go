package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"
)

// Credential is what a live key or checkout token stands for.
type Credential struct {
	Hash        []byte
	KeyID       string
	AccountID   uuid.UUID // Nil for finance
	FinanceName string
	OrderID     string // these three are set for a checkout token
	Amount      decimal.Decimal
	Currency    string
}

// Credential finds a live key or checkout token by its hash, or returns models.ErrNotFound.
func (s *Store) Credential(hash []byte) (*Credential, error) { return found(s.callers.do(hash)) }

func (s *Store) loadCredentials(ctx context.Context, hashes [][]byte, _ string) ([]*Credential, error) {
	loaded, err := hotQuery(ctx, s, pgx.RowToAddrOfStructByPos[Credential], `
		SELECT hash, id, account_id, coalesce(finance_name, ''), '', 0::numeric, '' FROM api_keys
		WHERE hash = ANY($1::bytea[]) AND revoked_at IS NULL
		UNION ALL
		SELECT hash, key_id, account_id, '', order_id, amount, currency FROM checkouts
		WHERE hash = ANY($1::bytea[]) AND expires_at > $2 AND (SELECT revoked_at IS NULL FROM api_keys WHERE id = key_id)`,
		hashes, s.clock.Now())
	byHash := make(map[string]*Credential, len(loaded))
	for _, c := range loaded {
		byHash[string(c.Hash)] = c
	}
	ordered := make([]*Credential, len(hashes))
	for i, hash := range hashes {
		ordered[i] = byHash[string(hash)]
	}
	return ordered, err
}

// AddCheckout stores a checkout token and voids the order's tokens at any other
// price. The lock stops two new prices from each missing the other.
func (s *Store) AddCheckout(ctx context.Context, c Credential, expires time.Time) error {
	batch := hotBatch(lockWaitAlone)
	batch.Queue(`SELECT pg_advisory_xact_lock(hashtextextended($1::uuid::text || $2::text, 0))`, c.AccountID, c.OrderID)
	batch.Queue(`DELETE FROM checkouts WHERE account_id = $1 AND order_id = $2 AND (amount <> $3 OR currency <> $4)`,
		c.AccountID, c.OrderID, c.Amount, c.Currency)
	batch.Queue(`INSERT INTO checkouts (hash, key_id, account_id, order_id, amount, currency, expires_at) VALUES ($1, $2, $3, $4, $5, $6, $7)`,
		c.Hash, c.KeyID, c.AccountID, c.OrderID, c.Amount, c.Currency, expires)
	return s.send(ctx, batch)
}

// DropExpiredCheckouts forgets tokens that can no longer be used.
func (s *Store) DropExpiredCheckouts(ctx context.Context) error {
	return s.db.WithContext(ctx).Exec(`DELETE FROM checkouts WHERE expires_at < ?`, s.clock.Now()).Error
}
