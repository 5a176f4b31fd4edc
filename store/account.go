package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/payonce/payonce/models"
)

// Account is one of the business's shops or apps.
type Account struct {
	ID        uuid.UUID
	Name      string
	CreatedAt time.Time
}

// APIKey is a secret key or a finance key, of which only the hash is kept.
type APIKey struct {
	ID          string
	Hash        []byte
	AccountID   *uuid.UUID
	Account     *Account
	FinanceName *string
	CreatedAt   time.Time
	RevokedAt   *time.Time
}

// EnsureAccount finds the named account, and makes it if it is new.
func (s *Store) EnsureAccount(ctx context.Context, name string) (Account, error) {
	err := s.db.WithContext(ctx).Clauses(clause.OnConflict{DoNothing: true}).Create(&Account{ID: uuid.New(), Name: name}).Error
	if err != nil {
		return Account{}, err
	}
	return s.AccountNamed(ctx, name)
}

// AccountNamed finds an account, or returns models.ErrNotFound.
func (s *Store) AccountNamed(ctx context.Context, name string) (Account, error) {
	var account Account
	err := s.db.WithContext(ctx).Take(&account, "name = ?", name).Error
	return account, notFound(err)
}

// Accounts lists them all by name.
func (s *Store) Accounts(ctx context.Context) ([]Account, error) {
	var accounts []Account
	err := s.db.WithContext(ctx).Order("name").Find(&accounts).Error
	return accounts, err
}

// AddKey stores a new key.
func (s *Store) AddKey(ctx context.Context, key APIKey) error {
	return s.db.WithContext(ctx).Create(&key).Error
}

// Keys lists every key, revoked ones too, oldest first.
func (s *Store) Keys(ctx context.Context) ([]APIKey, error) {
	var keys []APIKey
	err := s.db.WithContext(ctx).Preload("Account").Order("created_at, id").Find(&keys).Error
	return keys, err
}

// RevokeKey ends a key and the checkout tokens made with it.
func (s *Store) RevokeKey(ctx context.Context, id string) error {
	result := s.db.WithContext(ctx).Model(&APIKey{ID: id}).Where("id = ?", id).
		Update("revoked_at", gorm.Expr("coalesce(revoked_at, ?)", s.clock.Now()))
	if result.Error == nil && result.RowsAffected == 0 {
		return models.ErrNotFound
	}
	return result.Error
}

// notFound gives GORM's "no rows" the product's name for it.
func notFound(err error) error {
	if errors.Is(err, gorm.ErrRecordNotFound) {
		return models.ErrNotFound
	}
	return err
}
