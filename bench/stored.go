package main

import (
	"crypto/md5" //nolint:gosec // it repeats PostgreSQL's ids, and guards nothing
	"fmt"
	"net/http"
	"strconv"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/store"
)

// seeded is the hash from which copy g takes an id.
func seeded(kind string, g int) string {
	return fmt.Sprintf("%x", md5.Sum([]byte(kind+strconv.Itoa(g)))) //nolint:gosec // as above
}

func get(path string) operation {
	return func(c *client, _ int) error {
		_, err := c.do(http.MethodGet, path, "", "")
		return err
	}
}

func (l *lab) fullDatabase() {
	l.remember()
	full := l.payonce(l.newDatabase(), l.mtnConfig("1h"))
	model, c := l.prepare(full, 1, mobileMoney)[0].id, full.client()
	check(l.callBack(c, model))
	c.close()
	l.gateway.remembers.Store(false)
	full.stop()
	l.seed(full.databaseURL, model)
	l.awaitRollup(l.serveOn(full))
	both := []*process{full, l.payonce(l.newDatabase(), l.mtnConfig("1h"))}

	table("Work", fmt.Sprint("A second, with ", l.stored, " stored"), "p99", "A second, from empty", "p99", "Ratio")
	recent := [][]made{l.prepare(both[0], 10_000, mobileMoney), l.prepare(both[1], 10_000, mobileMoney)}
	pairRow("Status read of a recent payment", l.alternate(l.clients, both, read(recent[0]), read(recent[1])))
	pairRow("Status read of any payment", l.alternate(l.clients, both, func(c *client, n int) error {
		return get(intents+"/pay_"+seeded("seed", 1+n*7919%l.stored))(c, n)
	}, read(recent[1])))
	pairRow("List of 100", l.alternate(l.clients, both, get(intents)))
	pairRow("Reconciler's tick", l.alternate(1, both, l.tick(both[0]), l.tick(both[1])))
	pairRow("Create", l.alternate(l.clients, both, create))
	must(l.connect(full.databaseURL).Exec(l.ctx, prewarmSQL))
	pairRow("Create, with its indexes in memory", l.alternate(l.clients, both, create))
}

// Each create touches a random page of these two. Steady use keeps them in the
// system's cache; seeding more than the machine's memory pushes them out.
const prewarmSQL = `CREATE EXTENSION pg_prewarm;
	SELECT pg_prewarm('payments_pkey', 'read'), pg_prewarm('payments_by_phone', 'read')`

// tick is what the reconciler asks each second when nothing is due.
func (l *lab) tick(p *process) operation {
	s := must(store.Open(l.ctx, p.databaseURL, &clock.Clock{}))
	l.later(s.Close)
	return func(*client, int) error {
		for _, queue := range []store.Queue{store.QueueUrgent, store.QueueLatest} {
			if _, err := s.ClaimPayments(l.ctx, "mtn-zm", queue, 128); err != nil {
				return err
			}
		}
		return nil
	}
}

// awaitRollup waits until the reports' sums have caught up with the seeded history, as they do in a database that grew by itself.
func (l *lab) awaitRollup(p *process) {
	l.await(l.connect(p.databaseURL), `SELECT coalesce(sum(count), 0) >= $1 FROM rollups WHERE movement = 'succeeded'`, l.stored)
}
