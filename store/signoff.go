package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// SignedPeriod is a sign-off.
type SignedPeriod struct {
	ID         uuid.UUID
	From, To   string    // dates, both included
	Start, End time.Time // the same in the zone that it was signed in; End is excluded
	Signer     string
	SignedAt   time.Time
	Report     []byte // JSON
}

// SignedFilter picks sign-offs. A zero field picks all.
type SignedFilter struct {
	ID     *uuid.UUID
	Before string // begun before this date
	Since  string // ended on or after this date
	Limit  int
}

// SignedPeriods reads sign-offs, the latest period first.
func (s *Store) SignedPeriods(ctx context.Context, f SignedFilter) ([]SignedPeriod, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[SignedPeriod], `
		SELECT id, to_char(from_day, 'YYYY-MM-DD'), to_char(to_day, 'YYYY-MM-DD'), starts_at, ends_at, signer, signed_at, report FROM signoffs
		WHERE ($1::uuid IS NULL OR id = $1) AND from_day < coalesce($2::text::date, 'infinity') AND to_day >= coalesce($3::text::date, '-infinity')
		ORDER BY from_day DESC LIMIT $4`, f.ID, models.OrNil(f.Before), models.OrNil(f.Since), models.OrNil(f.Limit))
}

const signedImportsSQL = `ARRAY(SELECT i.number FROM statement_imports i, (SELECT $1::text::date AS from_day, $2::text::date AS to_day) g
	WHERE ` + nearSignoffSQL + ` ORDER BY i.number)`

// AddSignedPeriod stores a sign-off with the report that freeze makes. It refuses
// days that are already signed, and a report whose statements changed meanwhile.
func (s *Store) AddSignedPeriod(ctx context.Context, p SignedPeriod, freeze func() ([]byte, error)) error {
	imports, err := reportQuery(ctx, s, pgx.RowTo[[]int32], `SELECT `+signedImportsSQL, p.From, p.To)
	if err != nil {
		return err
	}
	if p.Report, err = freeze(); err != nil {
		return err
	}
	var unchanged, added bool
	batch := hotBatch(lockWaitAlone)
	// The lock keeps any statement from going live or void until this commits.
	batch.Queue(`DO $$ BEGIN LOCK statement_imports IN SHARE MODE; END $$`)
	batch.Queue(`WITH seen AS (SELECT `+signedImportsSQL+` = $3::integer[] AS unchanged), added AS (
			INSERT INTO signoffs (from_day, to_day, imports, id, starts_at, ends_at, signer, signed_at, report)
			SELECT $1::text::date, $2::text::date, $3, $4, $5, $6, $7, $8, $9::text::json FROM seen WHERE unchanged
			ON CONFLICT DO NOTHING RETURNING id
		) SELECT unchanged, EXISTS (SELECT FROM added) FROM seen`,
		p.From, p.To, imports[0], p.ID, p.Start, p.End, p.Signer, p.SignedAt, string(p.Report),
	).QueryRow(func(row pgx.Row) error { return row.Scan(&unchanged, &added) })
	switch err := s.send(ctx, batch); {
	case err != nil:
		return err
	case !unchanged:
		return models.Refuse(models.CodeConflict, "A statement for these days was imported or voided just now. Read the report again, then sign.")
	case !added:
		return models.Refuse(models.CodeConflict, "Some of these days are already signed off.")
	}
	return nil
}

// AwaitWriters returns once every transaction that is now writing history has
// ended. It reads pg_locks, which shows other roles' sessions where pg_stat_activity does not.
func (s *Store) AwaitWriters(ctx context.Context) error {
	var writers []string // nil asks for all
	for giveUp := time.Now().Add(batchTimeout); time.Now().Before(giveUp); time.Sleep(20 * time.Millisecond) {
		var err error
		writers, err = reportQuery(ctx, s, pgx.RowTo[string], `SELECT virtualtransaction FROM pg_locks
			WHERE relation = 'history'::regclass AND mode = 'RowExclusiveLock'
				AND database = (SELECT oid FROM pg_database WHERE datname = current_database())
				AND ($1::text[] IS NULL OR virtualtransaction = ANY($1))`, writers)
		if err != nil || len(writers) == 0 {
			return err
		}
	}
	return models.Refuse(models.CodeUnavailable, "A write that may belong to these days has not ended, so they are not final yet. Sign again shortly.")
}
