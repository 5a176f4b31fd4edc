package store

import (
	"context"

	"github.com/jackc/pgx/v5"
)

// avoidNamedStatementsBehindPooler stops pgx from preparing statements where
// each transaction may meet another server connection: PgBouncer follows them
// only from 1.21, and only if configured to. A pooler gives itself away by
// making up the process id that it announces.
func avoidNamedStatementsBehindPooler(ctx context.Context, config *pgx.ConnConfig) error {
	conn, err := pgx.ConnectConfig(ctx, config)
	if err != nil {
		return err
	}
	defer conn.Close(ctx)
	var pid uint32
	if err := conn.QueryRow(ctx, `SELECT pg_backend_pid()`, pgx.QueryExecModeSimpleProtocol).Scan(&pid); err != nil {
		return err
	}
	if pid != conn.PgConn().PID() {
		config.DefaultQueryExecMode = pgx.QueryExecModeCacheDescribe
	}
	return nil
}
