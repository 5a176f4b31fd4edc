// Package store holds all of payonce's SQL. Plain reads and writes go through
// GORM; the few statements on the way to a payment's reply are batched, and run
// on the pgx pool beneath it.
package store

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"
	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/pgxpool"
	"github.com/jackc/pgx/v5/stdlib"
	"gorm.io/driver/postgres"
	"gorm.io/gorm"
	"gorm.io/gorm/logger"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/migrations"
	"github.com/payonce/payonce/models"
)

const (
	defaultPoolSize = 16
	connectTimeout  = 4 * time.Second
	pingTimeout     = 2 * time.Second
)

// Store is the database.
type Store struct {
	pool  *pgxpool.Pool
	sqlDB *sql.DB
	db    *gorm.DB
	clock *clock.Clock

	writes  *batcher[*write, bool]
	reads   *batcher[uuid.UUID, *models.Payment]
	replays *batcher[uuid.UUID, *models.Payment]
	callers *batcher[[]byte, *Credential]
}

// Open connects to the database, and does not migrate it.
func Open(ctx context.Context, url string, clk *clock.Clock) (*Store, error) {
	config, err := pgxpool.ParseConfig(url)
	if err != nil {
		// The parser's own message can repeat the password.
		return nil, errors.New("database_url is not a PostgreSQL connection string")
	}
	if !strings.Contains(url, "pool_max_conns") {
		config.MaxConns = defaultPoolSize
	}
	if config.ConnConfig.ConnectTimeout == 0 {
		config.ConnConfig.ConnectTimeout = connectTimeout
	}
	config.PingTimeout = pingTimeout
	if !strings.Contains(url, "default_query_exec_mode") {
		if err := avoidNamedStatementsBehindPooler(ctx, config.ConnConfig); err != nil {
			return nil, fmt.Errorf("connect to the database: %w", err)
		}
	}
	pool, err := pgxpool.NewWithConfig(ctx, config)
	if err != nil {
		return nil, err
	}
	s := &Store{pool: pool, sqlDB: stdlib.OpenDBFromPool(pool), clock: clk}
	// Reports and imports get half the pool, so that they cannot starve payments.
	s.sqlDB.SetMaxOpenConns(max(2, int(config.MaxConns)/2))
	s.db, err = gorm.Open(postgres.New(postgres.Config{Conn: s.sqlDB}), &gorm.Config{
		Logger: logger.Discard, SkipDefaultTransaction: true, NowFunc: clk.Now,
	})
	if err != nil {
		pool.Close()
		return nil, fmt.Errorf("connect to the database: %w", err)
	}
	s.writes = newBatcher(s.writeChanges)
	s.reads = newBatcher(s.paymentLoader(paymentColumns))
	s.replays = newBatcher(s.paymentLoader(paymentColumnsWithReply))
	s.callers = newBatcher(s.loadCredentials)
	return s, nil
}

// Migrate brings the schema up to date.
func (s *Store) Migrate(ctx context.Context) error { return migrations.Apply(ctx, s.sqlDB) }

// Ping reports whether the database would take a write.
func (s *Store) Ping(ctx context.Context) error {
	var readOnly bool
	err := s.pool.QueryRow(ctx, `SELECT current_setting('transaction_read_only')::boolean`).Scan(&readOnly)
	if err == nil && readOnly {
		s.pool.Reset()
		return errors.New("the database is read-only")
	}
	return err
}

// CheckDurable refuses a server that could lose an acknowledged commit in a power cut.
func (s *Store) CheckDurable(ctx context.Context) error {
	var durable bool
	err := s.pool.QueryRow(ctx, `SELECT current_setting('fsync')::boolean`).Scan(&durable)
	if err == nil && !durable {
		return errors.New("fsync is off, so a power cut can lose payments")
	}
	return err
}

// Close waits for statements under way, then disconnects.
func (s *Store) Close() {
	s.writes.close()
	s.reads.close()
	s.replays.close()
	s.callers.close()
	_ = s.sqlDB.Close() // it only hands connections back to the pool
	s.pool.Close()
}

// These statements are prepared once and must stay index look-ups even if the
// table was tiny then. The settings end with the transaction, as PgBouncer
// needs, and no server default can turn off the flush before a reply.
const hotSettingsSQL = `SELECT set_config('enable_seqscan', 'off', true), set_config('jit', 'off', true),
	set_config('plan_cache_mode', 'force_generic_plan', true), set_config('lock_timeout', $1, true),
	CASE current_setting('synchronous_commit') WHEN 'off' THEN set_config('synchronous_commit', 'on', true) END`

// How long a statement waits for a row that is locked elsewhere.
const (
	lockWaitShared = "100ms" // others are in its batch, or behind it
	lockWaitAlone  = "2s"
)

// hotBatch begins statements that travel in one round trip and commit together.
func hotBatch(lockWait string) *pgx.Batch {
	batch := &pgx.Batch{}
	batch.Queue(hotSettingsSQL, lockWait)
	return batch
}

// send runs a batch. A server that has gone or become a standby makes every
// pooled connection useless, so they are dropped together.
func (s *Store) send(ctx context.Context, batch *pgx.Batch) error {
	err := s.pool.SendBatch(ctx, batch).Close()
	// Failing to open one more connection says nothing against those that are open.
	if _, connecting := errors.AsType[*pgconn.ConnectError](err); serverGone(err) && !connecting {
		s.pool.Reset()
	}
	return err
}

// hotQuery runs one statement under hotSettingsSQL and scans each row.
func hotQuery[T any](ctx context.Context, s *Store, scan pgx.RowToFunc[T], query string, args ...any) ([]T, error) {
	var found []T
	batch := hotBatch(lockWaitAlone)
	batch.Queue(query, args...).Query(func(rows pgx.Rows) (err error) {
		found, err = pgx.CollectRows(rows, scan)
		return err
	})
	if err := s.send(ctx, batch); err != nil {
		return nil, err
	}
	return found, nil
}

// rawIDs lets pgx send ids as bytes; it would print and parse each uuid.UUID.
func rawIDs(ids []uuid.UUID) [][16]byte {
	raw := make([][16]byte, len(ids))
	for i, id := range ids {
		raw[i] = id
	}
	return raw
}
