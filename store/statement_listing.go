package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
)

// ClaimListing leases the oldest of a gateway's days that is still to be listed,
// or returns "". It first queues the days up to last, which ended at end. A
// gateway's days begin once it has had a payment; earlier traffic was not ours.
func (s *Store) ClaimListing(ctx context.Context, gateway, last string, end time.Time, lease time.Duration) (string, error) {
	_, err := s.change(ctx, `INSERT INTO statement_listings
		SELECT $1::text, $2::text::date - behind, '-infinity' FROM (SELECT max(day) AS day FROM statement_listings WHERE gateway = $1) newest,
			generate_series(0, least(31, coalesce($2::text::date - newest.day - 1, 0))) behind
		WHERE newest.day IS NOT NULL OR EXISTS (
			SELECT FROM accounts a, unnest('{succeeded,pending,requires_action,failed,canceled,expired}'::text[]) known, LATERAL (
				SELECT FROM payments WHERE account_id = a.id AND status = known AND gateway = $1 AND created_at < $3 LIMIT 1) p)
		ON CONFLICT DO NOTHING`, gateway, last, end)
	if err != nil {
		return "", err
	}
	days, err := reportQuery(ctx, s, pgx.RowTo[string], `UPDATE statement_listings SET due_at = $2::timestamptz + $3::interval
		WHERE gateway = $1 AND day = (
			SELECT day FROM statement_listings WHERE gateway = $1 AND due_at <= $2 ORDER BY day LIMIT 1 FOR UPDATE SKIP LOCKED)
		RETURNING to_char(day, 'YYYY-MM-DD')`, gateway, s.clock.Now(), lease)
	return append(days, "")[0], err
}

// FinishListing notes that a day is imported.
func (s *Store) FinishListing(ctx context.Context, gateway, day string) error {
	_, err := s.change(ctx, `UPDATE statement_listings SET due_at = NULL WHERE gateway = $1 AND day = $2::text::date`, gateway, day)
	return err
}
