package cluster_test

import (
	"bytes"
	"context"
	"fmt"
	"net"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
)

// Few server connections, taken in turn and wiped after each transaction, so
// that anything which leans on its session breaks at once.
const pgbouncerSettings = `[databases]
postgres = host=127.0.0.1 port=%s user=%s password=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = any
pool_mode = transaction
default_pool_size = 4
max_client_conn = 200
server_round_robin = 1
server_reset_query = DISCARD ALL
server_reset_query_always = 1
`

// startPgBouncer returns the URL of an empty database behind a pooler.
func startPgBouncer(t *testing.T) string {
	t.Helper()
	program, server := dbtest.Need(t, "pgbouncer"), dbtest.Cluster(t)
	direct, err := url.Parse(server.URL())
	require.NoError(t, err)
	password, _ := direct.User.Password()
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, listener.Close())
	port := listener.Addr().(*net.TCPAddr).Port

	// PgBouncer refuses to run as root too, so another user may have to read this.
	dir, err := os.MkdirTemp("", "payonce-pgbouncer-")
	require.NoError(t, err)
	defer os.RemoveAll(dir)
	file := filepath.Join(dir, "pgbouncer.ini")
	require.NoError(t, os.WriteFile(file, fmt.Appendf(nil, pgbouncerSettings, direct.Port(), direct.User.Username(), password, port), 0o644))
	require.NoError(t, os.Chmod(dir, 0o755))

	var log bytes.Buffer
	cmd := server.Command(context.WithoutCancel(t.Context()), program, file)
	cmd.Stderr = &log
	require.NoError(t, cmd.Start())
	t.Cleanup(func() {
		_, _ = cmd.Process.Kill(), cmd.Wait()
		if t.Failed() {
			t.Log(log.String()[max(0, log.Len()-2000):])
		}
	})
	pooled := strings.Replace(server.URL(), server.Addr(), "127.0.0.1:"+strconv.Itoa(port), 1)
	apptest.Eventually(t, "PgBouncer", func() bool {
		conn, err := pgconn.Connect(t.Context(), pooled)
		return err == nil && conn.Close(t.Context()) == nil
	})
	return pooled
}

func TestEverythingWorksBehindPgBouncerInTransactionMode(t *testing.T) {
	t.Parallel()
	w := apptest.New(t, apptest.Options{DatabaseURL: startPgBouncer(t)})
	other, hooks := w.AddReplica(), listen(t, w)
	load := startTraffic(t, w.Replica, other)
	load.awaitMore(t, 100)
	load.audit(t, w, newFeed(t, other.Caller), hooks)
	require.Empty(t, load.refusals)

	// The callback reaches the first replica, and must wake a reader on the other.
	order := apptest.MobileMoney(mtnPhone+sandbox.PhoneWaits).With("order_id", "order-1")
	p := w.Create("waits", order).Payment()
	other.Create("second", order).Problem(http.StatusConflict, models.CodeOrderHasPayment)
	woken := make(chan *apptest.Response, 1)
	go func() {
		woken <- other.Get("/v1/payment_intents/"+p.ID+"?wait=30", "If-None-Match", fmt.Sprintf(`"%d"`, p.Version))
	}()
	require.NoError(t, w.Sandbox.Approve(p.ID))
	require.Equal(t, models.StatusSucceeded, (<-woken).Payment().Status)

	require.Equal(t, http.StatusCreated, other.Refund(p.ID, "refund", apptest.Body{"all": true}).Status)
	apptest.Eventually(t, "the refund", func() bool { return w.Read(p.ID).AmountRefunded == p.Amount })
	require.Equal(t, models.StatusCanceled, other.Cancel(w.Create("sheet", apptest.Card("")).Payment().ID, nil).Payment().Status)
	require.NotRegexp(t, `"level":"(WARN|ERROR)"`, w.Logs())
}
