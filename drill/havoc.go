package main

import (
	"context"
	"fmt"
	"math/rand/v2"
	"net/http"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/sandbox"
)

var drivers = []string{sandbox.Stripe, sandbox.MTN, sandbox.Airtel, sandbox.MPesa, sandbox.Paystack, sandbox.PawaPay}

// injectGatewayFaults spoils about one call in ten and one callback in five.
func injectGatewayFaults(gateways *sandbox.Sandbox) {
	for _, fault := range []sandbox.Fault{
		{Kind: sandbox.CutBefore, Probability: 0.01},
		{Kind: sandbox.CutAfter, Probability: 0.02},
		{Kind: sandbox.CutMidReply, Probability: 0.01},
		{Kind: sandbox.Hang, Probability: 0.002},
		{Kind: sandbox.HangAfter, Probability: 0.003},
		{Kind: sandbox.Delay, Delay: 4 * time.Second, Probability: 0.015},
		{Kind: sandbox.DelayBefore, Delay: 4 * time.Second, Probability: 0.01},
		{Kind: sandbox.Status, Status: http.StatusServiceUnavailable, Probability: 0.005},
		{Kind: sandbox.Status, Status: http.StatusTooManyRequests, Probability: 0.005},
		{Kind: sandbox.StatusAfter, Status: http.StatusBadGateway, Probability: 0.01},
		{Kind: sandbox.StatusStored, Status: http.StatusInternalServerError, Probability: 0.005},

		{Op: sandbox.OpCallback, Kind: sandbox.Drop, Probability: 0.05},
		{Op: sandbox.OpCallback, Kind: sandbox.Early, Probability: 0.05},
		{Op: sandbox.OpCallback, Kind: sandbox.Delay, Delay: 6 * time.Second, Probability: 0.04},
		{Op: sandbox.OpCallback, Kind: sandbox.Repeat, Probability: 0.02},
		{Op: sandbox.OpCallback, Kind: sandbox.Repeat, Delay: 3 * time.Second, Probability: 0.02},
	} {
		gateways.Inject(fault)
	}
	for _, driver := range drivers {
		// A reversal's result cannot be confirmed with M-Pesa: its secret URL is all that vouches for it.
		gateways.Inject(sandbox.Fault{Gateway: driver, Kind: sandbox.False, Probability: 0.03, PaymentsOnly: driver == sandbox.MPesa})
	}
}

// wreakHavoc spreads each kind of fault over the time in which orders arrive, and
// returns when the last has been repaired.
func wreakHavoc(ctx context.Context, s *stage) error {
	group, ctx := errgroup.WithContext(ctx)
	started := time.Now()
	for stream, havoc := range []struct {
		count  int
		strike func(context.Context, *rand.Rand) error
	}{
		{s.plan.kills, s.killReplica},
		{s.plan.pauses, s.pauseReplica},
		{s.plan.crashes, s.crashDatabase},
		{s.plan.outages, s.upsetGateway},
	} {
		group.Go(func() error {
			dice, slot := s.plan.dice(-1-stream), s.plan.offering()/time.Duration(havoc.count)
			for i := range havoc.count {
				sleep(ctx, time.Until(started.Add(time.Duration(i)*slot+upTo(dice, slot))))
				if err := havoc.strike(ctx, dice); err != nil {
					return err
				}
			}
			return ctx.Err()
		})
	}
	return group.Wait()
}

// seize takes a replica that no other fault has. Kills and pauses hold one each, so one is always free.
func (s *stage) seize(dice *rand.Rand) *replica {
	for i := dice.IntN(replicaCount); ; i++ {
		if r := s.replicas[i%replicaCount]; r.inUse.TryLock() {
			return r
		}
	}
}

func (s *stage) killReplica(ctx context.Context, dice *rand.Rand) error {
	r := s.seize(dice)
	defer r.inUse.Unlock()
	r.scrape()
	r.kill()
	s.kills.Add(1)
	sleep(ctx, upTo(dice, 500*time.Millisecond))
	return r.start()
}

func (s *stage) pauseReplica(ctx context.Context, dice *rand.Rand) error {
	r := s.seize(dice)
	defer r.inUse.Unlock()
	p := r.running.Load()
	if p == nil {
		return r.start() // it ended by itself, which the audit reports
	}
	if err := p.Signal(freeze); err != nil {
		return fmt.Errorf("pausing %s: %w", r.name, err)
	}
	s.pauses.Add(1)
	sleep(ctx, upTo(dice, s.plan.longestPause))
	return p.Signal(thaw)
}

func (s *stage) crashDatabase(ctx context.Context, dice *rand.Rand) error {
	if err := s.database.Crash(); err != nil {
		return err
	}
	s.crashes.Add(1)
	sleep(ctx, upTo(dice, time.Second))
	return s.database.Restart()
}

// upsetGateway ends every token early, and takes one gateway down for a while.
func (s *stage) upsetGateway(_ context.Context, dice *rand.Rand) error {
	for _, driver := range drivers {
		s.sandbox.ExpireTokens(driver)
	}
	s.sandbox.Inject(sandbox.Fault{
		Gateway: pick(dice, drivers), Kind: sandbox.Status, Status: http.StatusServiceUnavailable,
		Until: time.Now().Add(upTo(dice, s.plan.longestPause)),
	})
	s.outages.Add(1)
	return nil
}

func pick[T any](dice *rand.Rand, from []T) T { return from[dice.IntN(len(from))] }
