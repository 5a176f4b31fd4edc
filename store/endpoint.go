package store

import (
	"context"
	"encoding/json"
	"errors"
	"slices"
	"time"

	"github.com/google/uuid"
	"gorm.io/gorm"
	"gorm.io/gorm/clause"

	"github.com/payonce/payonce/models"
)

// ErrEndpointExists means that the account already has an endpoint at that URL.
var ErrEndpointExists = errors.New("the account already has an endpoint at that URL")

// Endpoint is where an account's events are sent.
type Endpoint struct {
	ID        string
	AccountID uuid.UUID
	Account   *Account
	URL       string
	Secrets   []EndpointSecret `gorm:"serializer:json"` // newest first
	CreatedAt time.Time
}

// EndpointSecret signs deliveries: for good, or until a time once it has been replaced.
type EndpointSecret struct {
	Secret string    `json:"secret"`
	Until  time.Time `json:"until,omitzero"`
}

// SecretsAt are those that still sign at a time.
func (e Endpoint) SecretsAt(now time.Time) []EndpointSecret {
	return slices.DeleteFunc(slices.Clone(e.Secrets), func(s EndpointSecret) bool { return !s.Until.IsZero() && now.After(s.Until) })
}

// AddEndpoint stores an endpoint, which gets every event that commits from now
// on. It starts at the oldest running transaction, whose events are still to come.
func (s *Store) AddEndpoint(ctx context.Context, e Endpoint) error {
	secrets, err := json.Marshal(e.Secrets) //nolint:gosec // signing needs them, so they are stored
	if err != nil {
		return err
	}
	result := s.db.WithContext(ctx).Exec(`
		INSERT INTO endpoints (id, account_id, url, secrets, created_at, added_epoch, added_snapshot, epoch, xid, seq)
		SELECT ?, ?, ?, ?, ?, epoch, snapshot, epoch, pg_snapshot_xmin(snapshot)::text::bigint, 0
		FROM current_epoch() epoch, pg_current_snapshot() snapshot
		ON CONFLICT (account_id, url) WHERE removed_at IS NULL DO NOTHING`,
		e.ID, e.AccountID, e.URL, string(secrets), s.clock.Now())
	if result.Error == nil && result.RowsAffected == 0 {
		return ErrEndpointExists
	}
	return result.Error
}

func liveEndpoints(db *gorm.DB) *gorm.DB { return db.Model(&Endpoint{}).Where("removed_at IS NULL") }

// Endpoints lists those in use, oldest first.
func (s *Store) Endpoints(ctx context.Context) ([]Endpoint, error) {
	var endpoints []Endpoint
	err := liveEndpoints(s.db.WithContext(ctx)).Joins("Account").Order("endpoints.created_at, endpoints.id").Find(&endpoints).Error
	return endpoints, err
}

// Endpoint finds one that is in use, or returns models.ErrNotFound.
func (s *Store) Endpoint(ctx context.Context, id string) (Endpoint, error) {
	var e Endpoint
	err := liveEndpoints(s.db.WithContext(ctx)).Take(&e, "id = ?", models.Storable(id)).Error
	return e, notFound(err)
}

// RotateEndpoint puts a new secret first, and lets the one that it replaces sign for a while longer.
func (s *Store) RotateEndpoint(ctx context.Context, id, secret string, overlap time.Duration) error {
	return s.db.WithContext(ctx).Transaction(func(tx *gorm.DB) error {
		var e Endpoint
		if err := liveEndpoints(tx).Clauses(clause.Locking{Strength: "UPDATE"}).Take(&e, "id = ?", models.Storable(id)).Error; err != nil {
			return notFound(err)
		}
		now := s.clock.Now()
		e.Secrets[0].Until = now.Add(overlap)
		e.Secrets = append([]EndpointSecret{{Secret: secret}}, e.SecretsAt(now)...)
		return tx.Model(&e).Select("Secrets").Updates(&e).Error
	})
}

// RemoveEndpoint stops an endpoint's deliveries and forgets its secrets. What was sent stays on record.
func (s *Store) RemoveEndpoint(ctx context.Context, id string) error {
	result := liveEndpoints(s.db.WithContext(ctx)).Where("id = ?", models.Storable(id)).
		Updates(map[string]any{"removed_at": s.clock.Now(), "secrets": gorm.Expr("'[]'")})
	if result.Error == nil && result.RowsAffected == 0 {
		return models.ErrNotFound
	}
	return result.Error
}
