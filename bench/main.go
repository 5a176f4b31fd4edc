// Command bench measures the real payonce binary beside its peers, in one run,
// on loopback and with PostgreSQL's default durability. It prints Markdown tables.
package main

import (
	"context"
	"flag"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"runtime/debug"
	"slices"
	"time"
)

// longestStep bounds any wait, so that a run always stops by itself.
const longestStep = 20 * time.Minute

type options struct {
	clients  int
	rounds   int
	duration time.Duration
	stored   int
	profiles string
}

type scenario struct {
	name, about string
	run         func(*lab)
	byDefault   bool
}

var scenarios = []scenario{
	{"create", "creates, memory, and the ceiling with no database", (*lab).creates, true},
	{"whole", "create, callback, confirm and read", (*lab).wholePayments, true},
	{"reads", "status reads and replays", (*lab).reads, true},
	{"alone", "one client's latency", (*lab).alone, false},
	{"slow", "a gateway that takes 300 ms, and 2,000 clients", (*lab).slowGateway, false},
	{"drain", "the reconciler against 100,000 due payments", (*lab).drain, false},
	{"cards", "card payments and refunds beside mobile money", (*lab).cards, false},
	{"silent", "how soon an approval is noticed with no callback", (*lab).noCallback, false},
	{"reconnect", "1,000 phones that come online together", (*lab).reconnect, false},
	{"waiters", "10,000 waiting clients", (*lab).waiters, false},
	{"deliveries", "merchant webhooks, and what they cost", (*lab).deliveries, false},
	{"overload", "five times the load that can be carried", (*lab).overload, false},
	{"stored", "a database that already holds -stored payments, beside an empty one", (*lab).fullDatabase, false},
	{"finance", "statements, reports, and every call, page and command, on -stored payments", (*lab).finance, false},
	{"cpu", "where the processor's time goes; needs Linux", (*lab).cpu, false},
	{"medusa", "creates beside Medusa's payment module; needs npm", (*lab).medusa, false},
}

func main() {
	l := &lab{}
	flag.IntVar(&l.clients, "clients", 64, "concurrent clients")
	flag.IntVar(&l.rounds, "rounds", 3, "rounds of each load, of which the median counts")
	flag.DurationVar(&l.duration, "duration", 4*time.Second, "length of a round")
	flag.IntVar(&l.stored, "stored", 1_000_000, "payments in the database for the stored and finance scenarios")
	flag.StringVar(&l.profiles, "profiles", "", "a directory for the cpu scenario's profiles of payonce")
	flag.Usage = usage
	flag.Parse()
	for _, name := range flag.Args() {
		if name != "all" && !slices.ContainsFunc(scenarios, func(s scenario) bool { return s.name == name }) {
			usage()
			os.Exit(2)
		}
	}
	// The load shares its cores with what it measures, so it spends memory to save them.
	debug.SetGCPercent(800)
	if err := l.runAll(flag.Args()); err != nil {
		fmt.Fprintln(os.Stderr, "bench:", err)
		os.Exit(1)
	}
}

func usage() {
	fmt.Fprintln(os.Stderr, "usage: go run ./bench [flags] [all | scenario...]\n\nScenarios (* run when none is named):")
	for _, s := range scenarios {
		fmt.Fprintf(os.Stderr, "  %-12s%s\n", s.name+map[bool]string{true: " *"}[s.byDefault], s.about)
	}
	fmt.Fprintln(os.Stderr, "\nFlags:")
	flag.PrintDefaults()
}

func (l *lab) runAll(names []string) (err error) {
	var stop context.CancelFunc
	l.ctx, stop = signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	defer l.scope()()
	defer func() {
		if cause := recover(); cause != nil {
			err = fmt.Errorf("%v", cause)
		}
	}()
	l.open()
	var version string
	check(l.connect(l.postgres.URL()).QueryRow(l.ctx, "SHOW server_version").Scan(&version))
	fmt.Printf("%d cores, %s, PostgreSQL %s; %d clients, the median of %d rounds of %s.\n",
		runtime.NumCPU(), runtime.Version(), version, l.clients, l.rounds, l.duration)
	for _, s := range scenarios {
		if len(names) == 0 && s.byDefault || slices.Contains(names, s.name) || slices.Contains(names, "all") {
			undo := l.scope()
			s.run(l)
			undo()
		}
	}
	return nil
}

// check and must end the run through runAll, which cleans up.
func check(err error) {
	if err != nil {
		panic(err)
	}
}

func must[T any](value T, err error) T {
	check(err)
	return value
}
