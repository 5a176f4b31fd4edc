package dbtest_test

import (
	"runtime"
	"testing"

	"github.com/jackc/pgx/v5"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/store/dbtest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestEachDatabaseIsEmptyAndDroppedAfterwards(t *testing.T) {
	var last string
	for range 3 {
		t.Run("create the same table", func(t *testing.T) {
			last = dbtest.New(t)
			conn, err := pgx.Connect(t.Context(), last) // left open, as a careless test would
			require.NoError(t, err)
			_, err = conn.Exec(t.Context(), "CREATE TABLE once (id int)")
			require.NoError(t, err)
		})
	}
	_, err := pgx.Connect(t.Context(), last)
	require.ErrorContains(t, err, "does not exist")
}

type verdictRecorder struct {
	testing.TB
	verdict chan string
}

func (r verdictRecorder) Fatalf(string, ...any) { r.verdict <- "failed"; runtime.Goexit() }
func (r verdictRecorder) Skipf(string, ...any)  { r.verdict <- "skipped"; runtime.Goexit() }

func TestAMissingProgramSkipsExceptInCI(t *testing.T) {
	require.FileExists(t, dbtest.Need(t, "go"))
	for ci, want := range map[string]string{"": "skipped", "true": "failed"} {
		t.Setenv("CI", ci)
		recorder := verdictRecorder{t, make(chan string)}
		go dbtest.Need(recorder, "no-such-program")
		require.Equal(t, want, <-recorder.verdict)
	}
}
