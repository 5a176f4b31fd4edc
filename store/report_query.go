package store

import (
	"context"

	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/stdlib"
)

// withReportConn lends a connection from the half of the pool that reports and imports may use.
func (s *Store) withReportConn(ctx context.Context, use func(*pgx.Conn) error) error {
	conn, err := s.sqlDB.Conn(ctx)
	if err != nil {
		return err
	}
	defer conn.Close()
	return conn.Raw(func(driver any) error { return use(driver.(*stdlib.Conn).Conn()) })
}

// reportQuery is hotQuery within the reports' share of the pool.
func reportQuery[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], query string, args ...any) (found []T, err error) {
	batch := hotBatch(lockWaitAlone)
	// A page must follow its index: without statistics, the planner would sort the whole period for each one.
	batch.Queue(`SELECT set_config('enable_sort', 'off', true), set_config('enable_bitmapscan', 'off', true)`)
	batch.Queue(query, args...).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	err = s.withReportConn(ctx, func(conn *pgx.Conn) error { return conn.SendBatch(ctx, batch).Close() })
	return found, err
}

// change runs one statement within the reports' share of the pool, and counts the rows that it returns.
func (s *Store) change(ctx context.Context, query string, args ...any) (int, error) {
	rows, err := reportQuery(ctx, s, func(pgx.CollectableRow) (struct{}, error) { return struct{}{}, nil }, query, args...)
	return len(rows), err
}
