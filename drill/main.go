// Drill runs the real binary on real PostgreSQL through kills, crashes and bad
// networks, then audits its records against the gateways' and the clients' own.
// docs/reliability.md describes the method.
package main

import (
	"cmp"
	"context"
	"errors"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"os"
	"os/signal"
	"syscall"
	"time"

	"golang.org/x/sync/errgroup"
)

// plan is the size of a drill.
type plan struct {
	seed                     uint64
	payments, perSecond      int
	kills, pauses, crashes   int
	outages                  int
	longestPause             time.Duration
	expiry, settlingAtLatest time.Duration
	patience                 time.Duration // between the last expiry and the audit
}

var (
	// A pause can outlast a send's 15 s window and a claim's lease.
	fullPlan = plan{
		payments: 100_000, perSecond: 250, kills: 120, pauses: 20, crashes: 6, outages: 12,
		longestPause: 25 * time.Second, expiry: time.Minute, settlingAtLatest: 3 * time.Minute,
	}
	shortPlan = plan{
		payments: 1200, perSecond: 150, kills: 6, pauses: 2, crashes: 1, outages: 1,
		longestPause: 3 * time.Second, expiry: 20 * time.Second, settlingAtLatest: 90 * time.Second,
	}
)

// untilAbsenceIsBelieved is the 15 quiet minutes after a last send, and the longest wait for a check at that age.
const untilAbsenceIsBelieved = 19 * time.Minute

type flags struct {
	short, patient bool
	seed           uint64
	payments, rate int
}

func (f flags) plan() plan {
	p := fullPlan
	if f.short {
		p = shortPlan
	}
	if f.patient {
		p.patience = untilAbsenceIsBelieved
	}
	payments := cmp.Or(max(f.payments, 0), p.payments)
	for _, count := range []*int{&p.kills, &p.pauses, &p.crashes, &p.outages} {
		*count = (*count*payments + p.payments - 1) / p.payments
	}
	p.seed, p.payments, p.perSecond = cmp.Or(f.seed, 1+rand.Uint64N(1e6)), payments, cmp.Or(max(f.rate, 0), p.perSecond)
	return p
}

// offering is how long it takes to start every order, if the service keeps up.
func (p plan) offering() time.Duration {
	return time.Duration(p.payments) * time.Second / time.Duration(p.perSecond)
}

// dice gives each order and each kind of fault its own stream, so that timing cannot reorder the draws.
func (p plan) dice(stream int) *rand.Rand {
	return rand.New(rand.NewPCG(p.seed, uint64(stream))) //nolint:gosec // any stream number will do
}

func main() {
	var f flags
	flag.BoolVar(&f.short, "short", false, "run the small drill that CI runs")
	flag.BoolVar(&f.patient, "patient", false, "wait 19 minutes more, so that payments which never reached a gateway must have expired")
	flag.Uint64Var(&f.seed, "seed", 0, "repeat an earlier drill's orders and schedule of faults")
	flag.IntVar(&f.payments, "payments", 0, "place this many orders, with faults in proportion")
	flag.IntVar(&f.rate, "rate", 0, "start this many orders a second")
	binary := flag.String("binary", "", "drill this build of payonce, not the checkout's")
	flag.Parse()
	log.SetFlags(log.Ltime)
	if err := run(f.plan(), *binary); err != nil {
		log.Fatal("drill: ", err)
	}
}

func run(p plan, binary string) error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	ctx, cancel := context.WithTimeout(ctx, 2*p.offering()+p.expiry+p.patience+p.settlingAtLatest+10*time.Minute)
	defer cancel()

	dir, err := os.MkdirTemp("", "payonce-drill-")
	if err != nil {
		return err
	}
	log.Printf("seed %d: %d orders, %d kills, %d pauses, %d database crashes", p.seed, p.payments, p.kills, p.pauses, p.crashes)
	if err := drill(ctx, p, dir, binary); err != nil {
		return fmt.Errorf("%w (seed %d; the logs and the database are in %s)", err, p.seed, dir)
	}
	return os.RemoveAll(dir)
}

func drill(ctx context.Context, p plan, dir, binary string) error {
	s, err := newStage(ctx, p, dir, binary)
	defer s.close()
	if err != nil {
		return err
	}
	started, crowd := time.Now(), newCrowd(s)
	injectGatewayFaults(s.sandbox)
	group, groupCtx := errgroup.WithContext(ctx)
	group.Go(func() error { return wreakHavoc(groupCtx, s) })
	group.Go(func() error { return crowd.arrive(groupCtx) })
	err = group.Wait()
	s.sandbox.ClearFaults()
	s.network.calm.Store(true)
	log.Print("the faults have stopped")
	calmed := time.Now()
	if err = errors.Join(err, crowd.leave(ctx)); err != nil {
		return err
	}
	e, result, err := settle(ctx, s, crowd, started)
	if err != nil {
		return err
	}
	s.stopReplicas()
	s.leaks.report(result)
	s.reportAccidents(result)
	printTables(os.Stdout, s, e, result, calmed.Sub(started), time.Since(calmed))
	if !result.passed() {
		return errors.New("the audit failed")
	}
	return nil
}

// settle audits until the records agree or time is up. Nothing prompts the
// service: the reconciler has to get there on its own schedule.
func settle(ctx context.Context, s *stage, crowd *crowd, started time.Time) (*evidence, *verdict, error) {
	for limit := time.Now().Add(s.plan.settlingAtLatest); ; {
		e, err := gather(ctx, s, crowd, started)
		if err != nil {
			return nil, nil, fmt.Errorf("reading the records: %w", err)
		}
		result := audit(e)
		if result.passed() || time.Now().After(limit) {
			return e, result, nil
		}
		log.Print("not yet settled: ", result.summary())
	}
}

func sleep(ctx context.Context, d time.Duration) {
	select {
	case <-time.After(d):
	case <-ctx.Done():
	}
}

func upTo(dice *rand.Rand, limit time.Duration) time.Duration {
	return time.Duration(dice.Int64N(int64(limit)))
}
