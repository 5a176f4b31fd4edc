package main

import (
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync/atomic"
	"time"
)

func (l *lab) waiters() {
	const waiting, woken = 10_000, 75
	l.remember()
	changer := l.payonce(l.newDatabase(), l.mtnConfig("1h"))
	holder := l.payonce(changer.databaseURL, l.mtnConfig("1h"))
	payments := l.prepare(changer, waiting, mobileMoney)
	clients := make([]*client, waiting)
	for i, m := range payments {
		clients[i] = holder.client()
		l.later(clients[i].close)
		check(clients[i].write(http.MethodGet, intents+"/"+m.id+"?wait=30", "", ""))
	}
	gateway := changer.client()
	defer gateway.close()
	var wakes result
	for i, m := range payments[:woken] {
		time.Sleep(time.Duration(i) * 2 * time.Millisecond) // lands at every phase of the other replica's polling
		check(l.callBack(gateway, m.id))
		changed := time.Now()
		if status := field(must(clients[i].read()), "status"); status != "succeeded" {
			panic(fmt.Errorf("a waiting client was told %s", status))
		}
		wakes.latencies = append(wakes.latencies, time.Since(changed))
	}
	slices.Sort(wakes.latencies)
	table("Waiting clients", "Peak memory", "Told of another replica's change in, p50", "Slowest")
	row(waiting, holder.peakMemory(), wakes.percentile(50), wakes.percentile(100))
}

func (l *lab) deliveries() {
	var received atomic.Int64
	merchant := l.serve(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		received.Add(1)
	}))
	both := l.pair()
	l.command(both[0], "endpoints", "add", "--account", "shop", "--url", merchant)
	db := l.connect(both[0].databaseURL)
	var creates, sent, theirs []result
	for range l.rounds {
		began, before := time.Now(), received.Load()
		r := both[0].load(l.clients, l.duration, 0, create)
		var events int64
		check(db.QueryRow(l.ctx, "SELECT count(*) FROM history").Scan(&events))
		for received.Load() < events && time.Since(began) < longestStep {
			time.Sleep(10 * time.Millisecond)
		}
		creates, sent = append(creates, r), append(sent, result{rate: float64(events-before) / time.Since(began).Seconds()})
		theirs = append(theirs, both[1].load(l.clients, l.duration, 0, create))
	}
	const eventsPerCreate = 2
	peer, steady := median(theirs).rate, median(sent).rate/eventsPerCreate
	table("With an endpoint registered", "A second", "Of the textbook's creates")
	row("Creates, in a burst", median(creates).rate, ratio(median(creates).rate, peer))
	row("Creates, counting the time until both events of each are delivered", steady, ratio(steady, peer))
	row("Deliveries, over that time", median(sent).rate, "")
}
