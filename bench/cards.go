package main

import (
	"fmt"
	"math/rand/v2"
	"net/http"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/payonce/payonce/sandbox"
)

// onSandbox starts payonce on the full sandbox, with callbacks dropped and every gateway's settings changed alike.
func (l *lab) onSandbox(payerDelay time.Duration, settings string) (*process, *sandbox.Sandbox) {
	gateways := sandbox.New(sandbox.Options{PayerDelay: payerDelay})
	gateways.Inject(sandbox.Fault{Op: "callback", Kind: "drop"})
	config := strings.ReplaceAll(sandbox.Config(l.serve(gateways)), "first_check: 2s", settings)
	l.later(gateways.Close)
	return l.payonce(l.newDatabase(), config), gateways
}

const unhindered = "first_check: 1h\n    rate_limit: 1000000"

func (l *lab) cards() {
	p, _ := l.onSandbox(-1, unhindered)
	paid := l.prepare(p, 30_000, card)
	r := l.alternate(l.clients, []*process{p, p, p}, create,
		func(c *client, n int) error {
			_, err := pay(c, n, card)
			return err
		},
		func(c *client, n int) error {
			_, err := c.do(http.MethodPost, intents+"/"+paid[n%len(paid)].id+"/refunds", key(n), `{"amount":"0.50"}`)
			return err
		})
	table("Against the full sandbox", "A second", "p99", "Of the mobile-money rate")
	for i, work := range []string{"Mobile-money payments", "Card payments", "Card refunds"} {
		row(work, r[i].rate, r[i].percentile(99), ratio(r[i].rate, r[0].rate))
	}
}

// each runs count clients at once, each with one task that reports a duration.
func (p *process) each(count int, task func(c *client, i int) (time.Duration, error)) result {
	took, errs := make([]time.Duration, count), make([]error, count)
	var wg sync.WaitGroup
	for i := range count {
		wg.Go(func() {
			c := p.client()
			defer c.close()
			took[i], errs[i] = task(c, i)
		})
	}
	wg.Wait()
	for _, err := range errs {
		check(err)
	}
	slices.Sort(took)
	return result{latencies: took}
}

func latencyTable(work string, r result) {
	table("Work", "p50", "p95", "Slowest")
	row(work, r.percentile(50), r.percentile(95), r.percentile(100))
}

func (l *lab) noCallback() {
	p, gateways := l.onSandbox(time.Hour, "first_check: 2s\n    rate_limit: 1000000")
	latencyTable("From a payer's approval in the first 15 s to succeeded, with no callback", p.each(300, func(c *client, _ int) (time.Duration, error) {
		time.Sleep(rand.N(2 * time.Second))
		id, err := pay(c, int(sequence.Add(1)), mobileMoney)
		if err != nil {
			return 0, err
		}
		time.Sleep(rand.N(15 * time.Second))
		approved := time.Now()
		if err := gateways.Approve(id); err != nil {
			return 0, err
		}
		err = readSucceeded(c, intents+"/"+id+"?wait=30")
		return time.Since(approved), err
	}))
}

func (l *lab) reconnect() {
	const phones = 1000
	p, _ := l.onSandbox(-1, unhindered)
	latencyTable(fmt.Sprint("From reconnection to succeeded, ", phones, " unsent card payments at the same instant"),
		p.each(phones, func(c *client, _ int) (time.Duration, error) {
			online := time.Now()
			id, err := pay(c, int(sequence.Add(1)), card)
			if err == nil {
				err = readSucceeded(c, intents+"/"+id+"?wait=30")
			}
			return time.Since(online), err
		}))
}
