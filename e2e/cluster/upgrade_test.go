package cluster_test

import (
	"encoding/json"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/cli"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
	"github.com/payonce/payonce/store/embedded"
)

// Each directory of testdata holds a release's database and what that release answered from it.
const (
	dumpFile      = "database.sql"
	recordingFile = "recording.json"
	// merchantPlaceholder stands in the dump for the address of the merchant's endpoint.
	merchantPlaceholder = "http://merchant.invalid"
)

type recording struct {
	At        time.Time
	SecretKey string
	Session   string         // of the console
	Cursor    string         // at the end of the feed
	Rows      map[string]int // by table
	Exchanges []exchange
}

// exchange is a read or, with a Key, a replay.
type exchange struct {
	Token, Path string
	Key         string          `json:",omitempty"`
	Request     apptest.Body    `json:",omitempty"`
	Reply       json.RawMessage `json:",omitempty"`
	FirstReply  string          `json:",omitempty"` // byte for byte
}

func (e exchange) send(caller *apptest.Caller) *apptest.Response {
	if e.Key == "" {
		return caller.As(e.Token).Get(e.Path)
	}
	return caller.As(e.Token).Post(e.Path, e.Request, "Idempotency-Key", e.Key)
}

func TestEveryReleasesDatabaseOpensWhole(t *testing.T) {
	t.Parallel()
	releases, err := os.ReadDir("testdata")
	require.NoError(t, err)
	require.NotEmpty(t, releases)
	for _, release := range releases {
		t.Run(release.Name(), func(t *testing.T) { testUpgrade(t, filepath.Join("testdata", release.Name())) })
	}
}

func testUpgrade(t *testing.T, dir string) {
	var old recording
	require.NoError(t, json.Unmarshal([]byte(readFile(t, dir, recordingFile)), &old))
	server, merchant := dbtest.Cluster(t), newMerchant(t)
	restore(t, server, "postgres", strings.ReplaceAll(readFile(t, dir, dumpFile), merchantPlaceholder, merchant.url))
	gateways := sandbox.New(sandbox.Options{})
	app, caller := openAt(t, old.At, server.URL(), gateways)

	require.Equal(t, freshSchema(t, server), schema(t, server, "postgres"),
		"an upgrade must end in the schema of a new database: a released migration is never edited (record an unreleased version again with -release)")
	rows := countRows(t, server)
	for table, count := range old.Rows {
		require.GreaterOrEqual(t, rows[table], count, table)
	}
	for _, e := range old.Exchanges {
		reply := e.send(caller)
		if e.Key != "" {
			require.Equal(t, e.FirstReply, string(reply.Body), e.Key)
			continue
		}
		var want any
		require.NoError(t, json.Unmarshal(e.Reply, &want))
		got := trimTo(want, apptest.Decode[any](reply))
		require.Equal(t, want, got, e.Path)
	}
	_, err := app.Auth.Resume(t.Context(), old.Session)
	require.NoError(t, err)
	require.Empty(t, gateways.AllCharges(), "a replay reaches no gateway")

	// Business goes on, for a reader of the feed and for the endpoint too.
	listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	require.NoError(t, app.Serve(t.Context(), listener, http.NotFoundHandler()))
	caller = caller.As(old.SecretKey)
	p := caller.Await(caller.Create("after the upgrade", apptest.Card(sandbox.CardApproves)).Payment().ID, models.StatusSucceeded)
	events := newFeed(t, caller)
	events.cursor = old.Cursor
	events.requireEveryVersion(p)
	merchant.await(p.ID)
}

// openAt migrates and answers requests as of a past moment. No job runs, so nothing changes by itself.
func openAt(t *testing.T, now time.Time, databaseURL string, gateways *sandbox.Sandbox) (*cli.App, *apptest.Caller) {
	t.Helper()
	gatewayServer := httptest.NewServer(gateways)
	t.Cleanup(gatewayServer.Close)
	t.Cleanup(gateways.Close)
	api := httptest.NewUnstartedServer(nil)
	t.Cleanup(api.Close)
	settings, err := config.Parse([]byte("log_level: error\npublic_url: http://" + api.Listener.Addr().String() + "\n" + sandbox.Config(gatewayServer.URL)))
	require.NoError(t, err)
	settings.DatabaseURL = databaseURL
	then := &clock.Clock{}
	then.Set(now)
	app, err := cli.Open(t.Context(), settings, cli.Options{Logs: t.Output(), Clock: then})
	require.NoError(t, err)
	t.Cleanup(app.Close)
	api.Config.Handler = handlers.New(app.Services)
	api.Start()
	return app, apptest.NewCaller(t, api.URL)
}

// unstored are the members of a reply that come from the clock or the build, not from the database.
var unstored = []string{"age_seconds", "next_step"}

// trimTo drops the members that a later release has added and, from both sides, the unstored ones.
func trimTo(old, current any) any {
	switch current := current.(type) {
	case map[string]any:
		known, _ := old.(map[string]any)
		for _, name := range unstored {
			delete(known, name)
		}
		for name, value := range current {
			if was, ok := known[name]; ok {
				current[name] = trimTo(was, value)
			} else {
				delete(current, name)
			}
		}
	case []any:
		known, _ := old.([]any)
		for i := range min(len(known), len(current)) {
			current[i] = trimTo(known[i], current[i])
		}
	}
	return current
}

func readFile(t *testing.T, dir, name string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join(dir, name))
	require.NoError(t, err)
	return string(text)
}

// dumpNoise is comments, blank lines, and what only some versions of PostgreSQL understand.
var dumpNoise = regexp.MustCompile(`(?m)^(--.*|\\(un)?restrict .*|SET transaction_timeout.*|)\n`)

func dump(t *testing.T, server *embedded.Server, args ...string) string {
	t.Helper()
	return dumpNoise.ReplaceAllString(string(runTool(t, server, nil, "pg_dump", append(args, "--no-owner")...)), "")
}

func restore(t *testing.T, server *embedded.Server, database, sql string) {
	t.Helper()
	runTool(t, server, []byte(sql), "psql", "--single-transaction", "--set=ON_ERROR_STOP=1", "--file=-", database)
}

// schema is taken after one more restore, since that respells some expressions.
func schema(t *testing.T, server *embedded.Server, database string) string {
	t.Helper()
	runTool(t, server, nil, "createdb", database+"_again")
	restore(t, server, database+"_again", dump(t, server, "--schema-only", database))
	return dump(t, server, "--schema-only", database+"_again")
}

func freshSchema(t *testing.T, server *embedded.Server) string {
	t.Helper()
	runTool(t, server, nil, "createdb", "fresh")
	openAt(t, time.Now(), strings.Replace(server.URL(), "/postgres?", "/fresh?", 1), sandbox.New(sandbox.Options{}))
	return schema(t, server, "fresh")
}

func countRows(t *testing.T, server *embedded.Server) map[string]int {
	t.Helper()
	conn, err := pgx.Connect(t.Context(), server.URL())
	require.NoError(t, err)
	defer conn.Close(t.Context())
	var tables []string
	require.NoError(t, conn.QueryRow(t.Context(), `SELECT array_agg(tablename::text) FROM pg_tables WHERE schemaname = 'public'`).Scan(&tables))
	rows := map[string]int{}
	for _, table := range tables {
		var count int
		require.NoError(t, conn.QueryRow(t.Context(), `SELECT count(*) FROM `+table).Scan(&count))
		rows[table] = count
	}
	return rows
}
