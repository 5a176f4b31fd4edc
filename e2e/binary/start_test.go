//go:build unix

package binary_test

import (
	"encoding/json"
	"net/http"
	"os"
	"os/exec"
	"os/user"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

// asEachUser runs a test as root, where that is possible, and as an ordinary user.
func asEachUser(t *testing.T, test func(*testing.T, *deployment)) {
	t.Run("root", func(t *testing.T) {
		t.Parallel()
		if os.Geteuid() != 0 {
			t.Skip("run the tests as root to cover this")
		}
		test(t, newDeployment(t, embeddedDatabase))
	})
	t.Run("an ordinary user", func(t *testing.T) {
		t.Parallel()
		d := newDeployment(t, embeddedDatabase)
		if os.Geteuid() == 0 {
			nobody, err := user.Lookup("nobody")
			require.NoError(t, err)
			id, err := strconv.ParseUint(nobody.Uid, 10, 32)
			require.NoError(t, err)
			d.user = &syscall.Credential{Uid: uint32(id), Gid: uint32(id)}
			require.NoError(t, os.Chown(d.dir, int(id), -1))
		}
		test(t, d)
	})
}

func TestTheDemosCurlLinePaysOnce(t *testing.T) {
	t.Parallel()
	dbtest.Need(t, "curl")
	asEachUser(t, func(t *testing.T, d *deployment) {
		began := time.Now()
		demo := d.start("demo", "--listen", "127.0.0.1:0")
		line := demo.await(`(?m)^curl .*?(http://[^/]+).*Bearer ([^']+)'.*Idempotency-Key.*\n`)
		t.Log("ready after", time.Since(began))

		paste := func() []byte {
			reply, err := exec.CommandContext(t.Context(), "sh", "-c", line[0]).Output()
			require.NoError(t, err)
			return reply
		}
		reply := paste()
		require.Equal(t, reply, paste())
		var p apptest.Payment
		require.NoError(t, json.Unmarshal(reply, &p))
		require.Equal(t, models.StatusPending, p.Status)
		apptest.NewCaller(t, line[1]).As(line[2]).Await(p.ID, models.StatusSucceeded)

		demo.stop(syscall.SIGINT)
		left, err := filepath.Glob(filepath.Join(d.dir, "payonce-demo-*"))
		require.NoError(t, err)
		require.Empty(t, left, "the demo keeps nothing")
	})
}

func TestKeysWorkWithAndWithoutServe(t *testing.T) {
	t.Parallel()
	asEachUser(t, func(t *testing.T, d *deployment) {
		madeBefore := d.newKey("shop")
		replica := d.serve()
		p := d.As(madeBefore).Create("key", approved()).Payment()

		madeDuring := d.newKey("shop")
		d.As(madeDuring).Await(p.ID, models.StatusSucceeded)
		d.run("keys", "revoke", madeBefore[:strings.LastIndex(madeBefore, "_")])
		apptest.Eventually(t, "the revoked key to stop", func() bool {
			return d.As(madeBefore).Get("/v1/payment_intents").Status == http.StatusUnauthorized
		})
		replica.stop(syscall.SIGTERM)
		require.NotContains(t, replica.printed(), `"level":"WARN"`, "the commands did not disturb the database")
		require.NoFileExists(t, filepath.Join(d.dir, "data", "postgres", "data", "postmaster.pid"))

		madeAfter := d.newKey("shop")
		d.serve()
		require.Equal(t, models.StatusSucceeded, d.As(madeAfter).Read(p.ID).Status)
	})
}

func TestReplicasThatStartTogetherMigrateOnce(t *testing.T) {
	t.Parallel()
	for name, database := range map[string]string{"a server": databaseAt(dbtest.New(t)), "one data_dir": embeddedDatabase} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, database)
			replicas := []*process{d.start("serve"), d.start("serve"), d.start("serve")}
			key := d.newKey("shop")
			replies := map[string]bool{}
			for _, replica := range replicas {
				reply := apptest.NewCaller(t, "http://"+replica.address()).As(key).Create("key", apptest.Card(""))
				require.Equal(t, http.StatusCreated, reply.Status)
				replies[string(reply.Body)] = true
				replica.stop(syscall.SIGTERM) // and the others carry on
			}
			require.Len(t, replies, 1)
			require.Len(t, d.sandbox.AllCharges(), 1)
		})
	}
}
