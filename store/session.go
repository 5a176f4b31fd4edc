package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// Session is a browser signed in with a finance key that is still live.
type Session struct {
	KeyID       string
	FinanceName string
	StartedAt   time.Time
	SeenAt      time.Time
}

// AddSession stores the hash of a new session's token.
func (s *Store) AddSession(ctx context.Context, hash []byte, keyID string) error {
	_, err := s.pool.Exec(ctx, `INSERT INTO console_sessions VALUES ($1, $2, $3, $3)`, hash, keyID, s.clock.Now())
	return err
}

// Session finds a session by its hash, or returns models.ErrNotFound.
func (s *Store) Session(ctx context.Context, hash []byte) (Session, error) {
	sessions, err := hotQuery(ctx, s, pgx.RowToStructByPos[Session], `
		SELECT k.id, k.finance_name, c.started_at, c.seen_at FROM console_sessions c JOIN api_keys k ON k.id = c.key_id
		WHERE c.hash = $1 AND k.revoked_at IS NULL`, hash)
	if err != nil {
		return Session{}, err
	}
	if len(sessions) == 0 {
		return Session{}, models.ErrNotFound
	}
	return sessions[0], nil
}

// TouchSession notes that a session is in use.
func (s *Store) TouchSession(ctx context.Context, hash []byte) error {
	_, err := s.pool.Exec(ctx, `UPDATE console_sessions SET seen_at = $2 WHERE hash = $1`, hash, s.clock.Now())
	return err
}

// DropSession ends a session, and forgets its uploads.
func (s *Store) DropSession(ctx context.Context, hash []byte) error {
	_, err := s.pool.Exec(ctx, `DELETE FROM console_sessions WHERE hash = $1`, hash)
	return err
}

// DropIdleSessions is DropSession for each that was last seen before a time.
func (s *Store) DropIdleSessions(ctx context.Context, before time.Time) error {
	return s.db.WithContext(ctx).Exec(`DELETE FROM console_sessions WHERE seen_at < ?`, before).Error
}
