package embedded

import (
	"context"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"
)

const patience = time.Minute

func start(t *testing.T, dir string, opts ...Option) *Server {
	t.Helper()
	server, err := Start(t.Context(), dir, opts...)
	require.NoError(t, err)
	t.Cleanup(func() { require.NoError(t, server.Close()) })
	return server
}

// query runs statements and returns the last one's first value.
func query(url, statements string) (string, error) {
	ctx := context.Background()
	conn, err := pgx.Connect(ctx, url)
	if err != nil {
		return "", err
	}
	defer conn.Close(ctx)
	results, err := conn.PgConn().Exec(ctx, statements).ReadAll()
	if err != nil || len(results[len(results)-1].Rows) == 0 {
		return "", err
	}
	return string(results[len(results)-1].Rows[0][0]), nil
}

func mustQuery(t *testing.T, url, statements string) string {
	t.Helper()
	value, err := query(url, statements)
	require.NoError(t, err)
	return value
}

const (
	writeNote = "CREATE TABLE notes AS SELECT 'kept' AS note"
	readNote  = "SELECT note FROM notes"
	startedAt = "SELECT pg_postmaster_start_time()"
)

func requireNoteSoon(t *testing.T, url string) {
	t.Helper()
	require.Eventually(t, func() bool {
		note, _ := query(url, readNote)
		return note == "kept"
	}, patience, pollInterval)
}
