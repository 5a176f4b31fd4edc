package main

import (
	"fmt"
	"net/http"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
)

// cpuTime is the processor time that some processes have used. One that has ended counts for nothing.
func cpuTime(pids ...int) (used time.Duration) {
	const tick, userField = 10 * time.Millisecond, 11
	for _, pid := range pids {
		if stat, err := os.ReadFile(fmt.Sprintf("/proc/%d/stat", pid)); err == nil {
			fields := strings.Fields(string(stat[strings.LastIndexByte(string(stat), ')')+1:]))
			used += tick * time.Duration(must(strconv.Atoi(fields[userField]))+must(strconv.Atoi(fields[userField+1])))
		}
	}
	return used
}

func (l *lab) cpu() {
	both, db := l.pair(), l.connect(l.postgres.URL())
	table("Processor time for one", "Of", "Service", "PostgreSQL", "Clients and gateway", "In all")
	measure := func(work string, ops ...operation) {
		for i, p := range both {
			p.load(l.clients, time.Second, 0, ops[i])
			backends := must(pgx.CollectRows(must(db.Query(l.ctx, "SELECT pid FROM pg_stat_activity")), pgx.RowTo[int]))
			groups, before := [][]int{{p.command.Process.Pid}, backends, {os.Getpid()}}, make([]time.Duration, 3)
			for g := range groups {
				before[g] = cpuTime(groups[g]...)
			}
			saved := l.profile(p, work)
			done := time.Duration(len(p.load(l.clients, l.duration, 0, ops[i]).latencies))
			cells, total := []any{work, []string{"payonce", "textbook"}[i]}, time.Duration(0)
			for g := range groups {
				each := (cpuTime(groups[g]...) - before[g]) / done
				cells, total = append(cells, fmt.Sprint(each.Microseconds(), " µs")), total+each
			}
			row(append(cells, fmt.Sprint(total.Microseconds(), " µs"))...)
			saved()
		}
	}
	ours, theirs := l.prepare(both[0], 10_000, mobileMoney), l.prepare(both[1], 10_000, mobileMoney)
	measure("create", create, create)
	measure("read", read(ours), read(theirs))
	measure("replay", replay(ours), replay(theirs))
	l.remember()
	measure("whole", l.whole, l.whole)
}

// profile begins a CPU profile of payonce, if asked to, and returns the function that saves it.
func (l *lab) profile(p *process, name string) func() {
	if l.profiles == "" || p.metrics == "" {
		return func() {}
	}
	c := &client{address: p.metrics}
	check(c.write(http.MethodGet, fmt.Sprintf("/debug/pprof/profile?seconds=%.0f", l.duration.Seconds()), "", ""))
	return func() {
		defer c.close()
		check(os.WriteFile(filepath.Join(l.profiles, name+".pprof"), must(c.read()), 0o600))
	}
}
