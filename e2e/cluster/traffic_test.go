// Package cluster_test runs payonce on PostgreSQL's own machinery: a pooler, a
// standby, dumps and the databases of earlier releases.
package cluster_test

import (
	"fmt"
	"net/http"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestMain(m *testing.M) { apptest.Main(m) }

const mtnPhone = "+260961234"

func approved() apptest.Body { return apptest.MobileMoney(mtnPhone + sandbox.PhoneApproves) }

// traffic is clients that pay without end and, as they are told to, send the same key again after a 429 or a 503.
type traffic struct {
	clients sync.WaitGroup
	stop    func()

	mu           sync.Mutex
	acknowledged []acknowledgement
	refusals     map[int]int // by status, but for 429: a busy machine may always give that
}

type acknowledgement struct {
	key   string
	body  apptest.Body
	reply *apptest.Response
}

func startTraffic(t *testing.T, replicas ...*apptest.Replica) *traffic {
	stopping := make(chan struct{})
	tr := &traffic{refusals: map[int]int{}}
	tr.stop = sync.OnceFunc(func() {
		close(stopping)
		tr.clients.Wait()
	})
	t.Cleanup(tr.stop)
	for client := range 8 {
		body := []apptest.Body{approved(), apptest.Card(sandbox.CardApproves)}[client%2]
		tr.clients.Go(func() {
			for n := 0; t.Context().Err() == nil; n++ {
				select {
				case <-stopping:
					return
				default:
				}
				key := fmt.Sprintf("client-%d-%d", client, n)
				for try := n; t.Context().Err() == nil && !tr.pay(replicas[try%len(replicas)], key, body); try++ {
					time.Sleep(50 * time.Millisecond)
				}
			}
		})
	}
	return tr
}

// pay reports whether the key needs no further try.
func (tr *traffic) pay(replica *apptest.Replica, key string, body apptest.Body) bool {
	reply := replica.Create(key, body)
	tr.mu.Lock()
	defer tr.mu.Unlock()
	switch reply.Status {
	case http.StatusCreated:
		tr.acknowledged = append(tr.acknowledged, acknowledgement{key, body, reply})
	case http.StatusTooManyRequests:
		return false
	default:
		tr.refusals[reply.Status]++
	}
	return reply.Status != http.StatusServiceUnavailable
}

func (tr *traffic) count() int {
	tr.mu.Lock()
	defer tr.mu.Unlock()
	return len(tr.acknowledged)
}

func (tr *traffic) awaitMore(t *testing.T, more int) {
	t.Helper()
	goal := tr.count() + more
	apptest.Eventually(t, "more payments", func() bool { return tr.count() >= goal })
}

// audit ends the traffic and holds payonce's records against the clients' and the sandbox's.
func (tr *traffic) audit(t *testing.T, w *apptest.World, events *feed, hooks *merchant) {
	t.Helper()
	tr.stop()
	// A send or a check that was cut off is due again once its time is up.
	w.Advance(models.SendWindow)
	for _, a := range tr.acknowledged {
		replay := w.Create(a.key, a.body)
		require.Equal(t, "true", replay.Header.Get("Idempotent-Replayed"), a.key)
		require.Equal(t, string(a.reply.Body), string(replay.Body))
		p := w.Await(replay.Payment().ID, models.StatusSucceeded)
		require.Len(t, w.Sandbox.Charges(p.ID), 1)
		events.requireEveryVersion(p)
		hooks.await(p.ID)
	}
	require.Len(t, w.Sandbox.AllCharges(), len(tr.acknowledged))
}

// feed is a merchant who follows /v1/events with one cursor.
type feed struct {
	t        *testing.T
	caller   *apptest.Caller
	cursor   string
	versions map[string][]int // by payment or refund, as they came
}

func newFeed(t *testing.T, caller *apptest.Caller) *feed {
	return &feed{t: t, caller: caller, versions: map[string][]int{}}
}

func (f *feed) read() {
	f.t.Helper()
	page := apptest.Decode[struct {
		Data       []struct{ Data models.PaymentIntent }
		NextCursor string `json:"next_cursor"`
	}](f.caller.Get("/v1/events?limit=1000&cursor=" + f.cursor))
	for _, event := range page.Data {
		f.versions[event.Data.ID] = append(f.versions[event.Data.ID], event.Data.Version)
	}
	f.cursor = page.NextCursor
}

// requireEveryVersion waits for a payment's events: each once, in order.
func (f *feed) requireEveryVersion(p apptest.Payment) {
	f.t.Helper()
	apptest.Eventually(f.t, "the events of "+p.ID, func() bool {
		if len(f.versions[p.ID]) < p.Version {
			f.read()
		}
		return len(f.versions[p.ID]) >= p.Version
	})
	for i, version := range f.versions[p.ID] {
		require.Equal(f.t, i+1, version, "versions of %s: %v", p.ID, f.versions[p.ID])
	}
}
