package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"gorm.io/gorm/clause"
)

// Gateway is a gateway that is, or once was, configured.
type Gateway struct {
	Name   string `gorm:"primaryKey"`
	Driver string
}

// KnownGateway is a Gateway, and whether payments or refunds there still wait for an outcome.
type KnownGateway struct {
	Gateway
	Waiting bool
}

// KnownGateways lists every gateway that was ever configured.
func (s *Store) KnownGateways(ctx context.Context) ([]KnownGateway, error) {
	return hotQuery(ctx, s, pgx.RowToStructByPos[KnownGateway], `
		SELECT g.name, g.driver, EXISTS (
			SELECT FROM payments p WHERE p.gateway = g.name COLLATE "C" AND p.due_at IS NOT NULL
				AND (p.status = ANY('{pending,requires_action}')
					OR EXISTS (SELECT FROM refunds WHERE payment_id = p.id AND status = 'pending')) OFFSET 0)
		FROM gateways g ORDER BY g.name`)
}

// AddGateway notes a configured gateway.
func (s *Store) AddGateway(ctx context.Context, g Gateway) error {
	return s.db.WithContext(ctx).Clauses(clause.OnConflict{UpdateAll: true}).Create(&g).Error
}

// Heartbeat notes that a replica is alive, and counts those seen within a lease.
func (s *Store) Heartbeat(ctx context.Context, replica uuid.UUID) (int, error) {
	var others int
	err := s.db.WithContext(ctx).Raw(`
		WITH seen AS (INSERT INTO replicas VALUES (@id, now()) ON CONFLICT (id) DO UPDATE SET seen_at = now()),
		gone AS (DELETE FROM replicas WHERE id <> @id AND seen_at < now() - interval '1 hour')
		SELECT count(*) FROM replicas WHERE id <> @id AND seen_at > now() - make_interval(secs => @lease)`,
		map[string]any{"id": replica, "lease": Lease.Seconds()}).Scan(&others).Error
	return others + 1, err
}

// SharedToken gives every replica the same access token, for a gateway where
// each new token ends the last. One replica at a time may call fetch.
func (s *Store) SharedToken(ctx context.Context, name, rejected string,
	fetch func(context.Context) (string, time.Time, error),
) (token string, expires time.Time, err error) {
	err = pgx.BeginFunc(ctx, s.pool, func(tx pgx.Tx) error {
		// An advisory lock takes no transaction id, so a slow fetch does not hold
		// back the event feed; the time-out frees it if this replica freezes.
		_, err := tx.Exec(ctx, `SELECT set_config('idle_in_transaction_session_timeout', '15s', true),
			pg_advisory_xact_lock(hashtextextended('token ' || $1::text, 0))`, name)
		if err != nil {
			return err
		}
		err = tx.QueryRow(ctx, `SELECT token, expires_at FROM gateway_tokens WHERE name = $1 AND token <> $2 AND expires_at > $3`,
			name, rejected, s.clock.Now()).Scan(&token, &expires)
		if !errors.Is(err, pgx.ErrNoRows) {
			return err
		}
		if token, expires, err = fetch(ctx); err != nil {
			return err
		}
		_, err = tx.Exec(ctx, `INSERT INTO gateway_tokens VALUES ($1, $2, $3)
			ON CONFLICT (name) DO UPDATE SET token = excluded.token, expires_at = excluded.expires_at`, name, token, expires)
		return err
	})
	return token, expires, err
}
