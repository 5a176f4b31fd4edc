package main

import (
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// alternate measures each process in turn, several times over, so that a slow
// moment on the machine falls on all alike. It returns the medians.
func (l *lab) alternate(clients int, processes []*process, ops ...operation) []result {
	rounds := make([][]result, len(processes))
	for round := -1; round < l.rounds; round++ {
		for i, p := range processes {
			if op := ops[i%len(ops)]; round < 0 {
				p.load(clients, max(l.duration/5, time.Second), 0, op) // warms connections and statements
			} else {
				rounds[i] = append(rounds[i], p.load(clients, l.duration, 0, op))
			}
		}
	}
	medians := make([]result, len(processes))
	for i := range medians {
		medians[i] = median(rounds[i])
	}
	return medians
}

func (l *lab) pair() []*process {
	return []*process{l.payonce(l.newDatabase(), l.mtnConfig("1h")), l.textbook()}
}

func pairTable() {
	table("Work", "payonce a second", "p99", "textbook a second", "p99", "Ratio")
}

func pairRow(work string, r []result) {
	row(work, r[0].rate, r[0].percentile(99), r[1].rate, r[1].percentile(99), ratio(r[0].rate, r[1].rate))
}

// remember has the gateway keep callback URLs until the scope ends.
func (l *lab) remember() {
	l.gateway.remembers.Store(true)
	l.later(func() { l.gateway.remembers.Store(false) })
}

func (l *lab) creates() {
	both := l.pair()
	time.Sleep(10 * time.Second)
	idle, _ := both[0].memory()
	peerIdle, _ := both[1].memory()
	r := l.alternate(l.clients, append(both, l.textbook("RELAY=1")), create)
	pairTable()
	pairRow("Create", r)
	fmt.Printf("\nWith no database at all, the textbook peer creates %.0f a second.\n", r[2].rate)
	table("Memory", "payonce", "textbook")
	row("Idle, 10 s after the start", idle, peerIdle)
	row("Peak while creating", both[0].peakMemory(), both[1].peakMemory())
}

func (l *lab) wholePayments() {
	l.remember()
	r := l.alternate(l.clients, l.pair(), l.whole)
	pairTable()
	pairRow("Create, callback, confirm, read", r)
}

func (l *lab) reads() {
	both := l.pair()
	ours, theirs := l.prepare(both[0], 10_000, mobileMoney), l.prepare(both[1], 10_000, mobileMoney)
	pairTable()
	pairRow("Status read", l.alternate(l.clients, both, read(ours), read(theirs)))
	pairRow("Replay of a key", l.alternate(l.clients, both, replay(ours), replay(theirs)))
}

func (l *lab) alone() {
	both := l.pair()
	ours, theirs := l.prepare(both[0], 1000, mobileMoney), l.prepare(both[1], 1000, mobileMoney)
	table("One client", "payonce p50", "textbook p50")
	report := func(work string, ops ...operation) {
		r := l.alternate(1, both, ops...)
		row(work, r[0].percentile(50).Round(time.Microsecond).String(), r[1].percentile(50).Round(time.Microsecond).String())
	}
	report("Create", create)
	report("Status read", read(ours), read(theirs))
	report("Replay of a key", replay(ours), replay(theirs))
	l.remember()
	report("Create, callback, confirm, read", l.whole)
}

func (l *lab) slowGateway() {
	const clients, delay = 2000, 300 * time.Millisecond
	p := l.payonce(l.newDatabase(), l.mtnConfig("1h"))
	instant := l.alternate(l.clients, []*process{p}, create)[0]
	l.gateway.delay.Store(int64(delay))
	defer l.gateway.delay.Store(0)
	p.load(clients, 2*time.Second, 0, create)
	slow := p.load(clients, l.duration*time.Duration(l.rounds), 0, create)
	table("Gateway", "Clients", "Creates a second", "p99", "Of the instant rate", "Of what the clients can offer", "Peak memory")
	row("Instant", l.clients, instant.rate, instant.percentile(99), "", "", "")
	row(delay, clients, slow.rate, slow.percentile(99), ratio(slow.rate, instant.rate), ratio(slow.rate, clients/delay.Seconds()), p.peakMemory())
}

func (l *lab) drain() {
	const due, confirmed = 100_000, 20_000
	both := l.pair()
	l.prepare(both[0], due, mobileMoney)
	db := l.connect(both[0].databaseURL)
	both[0].stop()
	l.command(both[0], "payments", "check", "--gateway", "mtn-zm")
	l.serveOn(both[0])
	began := time.Now()
	l.await(db, `SELECT NOT EXISTS (SELECT FROM (SELECT FROM payments WHERE gateway = 'mtn-zm' AND NOT urgent AND due_at IS NOT NULL ORDER BY due_at LIMIT 1) head)`)
	took := time.Since(began)
	l.await(db, `SELECT count(*) = $1 FROM payments WHERE status = 'succeeded'`, due)

	l.remember()
	waiting := make(chan string, confirmed)
	for _, m := range l.prepare(both[1], confirmed, mobileMoney) {
		waiting <- m.id
	}
	theirs := both[1].load(l.clients, 0, confirmed, func(c *client, _ int) error { return l.callBack(c, <-waiting) })
	table("Work", "payonce a second", "textbook's callbacks a second", "Ratio")
	row("Drain 100,000 due payments, from a cold start", due/took.Seconds(), theirs.rate, ratio(due/took.Seconds(), theirs.rate))
}

func (l *lab) medusa() {
	dir := filepath.Join(l.dir, "medusa")
	check(os.CopyFS(dir, os.DirFS(filepath.Join(l.run("", "go", "list", "-m", "-f", "{{.Dir}}"), "bench", "peers", "medusa"))))
	l.run(dir, "npm", "install", "--no-package-lock", "--ignore-scripts")
	both := []*process{l.payonce(l.newDatabase(), l.mtnConfig("1h")), l.peer(nil, "node", filepath.Join(dir, "server.js"))}
	r := l.alternate(l.clients, both, create)
	table("Work", "payonce a second", "p99", "Medusa a second", "p99", "Ratio")
	pairRow("Create", r)
}
