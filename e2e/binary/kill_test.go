//go:build unix

package binary_test

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// attempt is one key, with its first answer and the answer to its last retry.
type attempt struct {
	key          string
	body         apptest.Body
	first, retry *apptest.Response
}

var killedRequests = []apptest.Body{
	approved(),
	apptest.MobileMoney(mtnPhone + sandbox.PhoneDeclines),
	apptest.MobileMoney(mtnPhone + sandbox.PhoneNoCallback),
	apptest.Card(sandbox.CardApproves),
	apptest.Card(sandbox.CardDeclines),
	apptest.Card(sandbox.CardNoCallback),
}

func TestTwentyKillsChargeNobodyTwiceAndLoseNothing(t *testing.T) {
	t.Parallel()
	const kills, seed = 20, 7
	random := rand.New(rand.NewPCG(seed, 0))
	d := newDeployment(t, embeddedDatabase)
	d.Token = d.newKey("shop")
	// Both sides of the gateway's work take time, so that kills land on each.
	d.sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.DelayBefore, Delay: 10 * time.Millisecond, Probability: 0.5})
	d.sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.Delay, Delay: 10 * time.Millisecond})

	var attempts []*attempt
	for life := range kills {
		attempts = append(attempts, payUntilKilled(d, life, time.Duration(random.Int64N(int64(40*time.Millisecond))))...)
	}
	d.serve()
	var retries sync.WaitGroup
	for _, a := range attempts {
		retries.Go(func() {
			apptest.Eventually(t, "room for "+a.key, func() bool {
				a.retry = d.Create(a.key, a.body)
				return a.retry.Status != http.StatusTooManyRequests
			})
		})
	}
	retries.Wait()

	interrupted := 0
	for _, a := range attempts {
		p := a.retry.Payment()
		if a.first.Status == http.StatusCreated {
			require.Equal(t, string(a.first.Body), string(a.retry.Body), "an acknowledged reply is kept")
		} else if a.retry.Header.Get("Idempotent-Replayed") == "true" {
			interrupted++
		}
		apptest.Eventually(t, "the end of "+a.key, func() bool {
			p = d.Read(p.ID)
			return !p.Status.Open()
		})
		charges := d.sandbox.Charges(p.ID)
		require.Len(t, charges, 1, a.key)
		// A declined card's intent is canceled at Stripe, so that nobody can pay it later.
		want := map[string]models.Status{
			sandbox.Succeeded: models.StatusSucceeded, sandbox.Failed: models.StatusFailed, sandbox.Canceled: models.StatusFailed,
		}[charges[0].Status]
		require.Equal(t, want, p.Status, a.key)
	}
	require.Len(t, d.sandbox.AllCharges(), len(attempts))
	require.Positive(t, interrupted, "no kill fell between a payment's record and its reply")
	t.Logf("seed %d: %d kills, %d payments, %d of them cut off after being recorded", seed, kills, len(attempts), interrupted)
}

// payUntilKilled keeps several payments under way, and kills the replica a while after its first reply.
func payUntilKilled(d *deployment, life int, delay time.Duration) (attempts []*attempt) {
	replica := d.serve()
	var (
		clients sync.WaitGroup
		mu      sync.Mutex
		killing atomic.Bool
	)
	kill := sync.OnceFunc(func() {
		time.AfterFunc(delay, func() {
			killing.Store(true)
			_ = replica.cmd.Process.Kill() // the exit code below shows that it worked
		})
	})
	for client, body := range killedRequests {
		clients.Go(func() {
			for n := 0; !killing.Load(); n++ {
				a := &attempt{key: fmt.Sprintf("life-%d-client-%d-%d", life, client, n), body: body}
				a.first = d.Create(a.key, a.body)
				mu.Lock()
				attempts = append(attempts, a)
				mu.Unlock()
				kill()
			}
		})
	}
	clients.Wait()
	require.Equal(d.t, -1, replica.wait(), "ended by a signal")
	return attempts
}

func TestAStopLetsGatewayCallsFinish(t *testing.T) {
	t.Parallel()
	for name, tt := range map[string]struct {
		signal  syscall.Signal
		gateway time.Duration
		reply   models.Status
	}{
		"SIGTERM while the client waits":              {syscall.SIGTERM, 1500 * time.Millisecond, models.StatusSucceeded},
		"Ctrl-C and a call that outlasts its request": {syscall.SIGINT, 6 * time.Second, models.StatusPending},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			d := newDeployment(t, embeddedDatabase)
			replica := d.serve()
			d.Token = d.newKey("shop")
			d.sandbox.Inject(sandbox.Fault{Op: sandbox.OpCreate, Kind: sandbox.Delay, Delay: tt.gateway})
			replies := make(chan *apptest.Response, 1)
			go func() { replies <- d.Create("key", apptest.Card(sandbox.CardNoCallback)) }()
			apptest.Eventually(t, "the call to the gateway", func() bool { return len(d.sandbox.AllCharges()) == 1 })

			replica.stop(tt.signal)

			p := (<-replies).Payment()
			require.Equal(t, tt.reply, p.Status)
			// No replica has run since, so only the stopped one can have recorded this.
			require.Regexp(t, `payment_intent.succeeded +reply`, d.run("payments", "show", p.ID))
		})
	}
}
