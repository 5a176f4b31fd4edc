package main

import (
	"context"
	"errors"
	"fmt"
	"log"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

const (
	maxShoppers = 4000
	// impatience is shorter than the service's own 4 s, so retries meet requests that still run.
	impatience    = 2 * time.Second
	racingRefunds = 3
)

// crowd is the shoppers, who retry, double-tap, cancel and ask for their money back.
type crowd struct {
	*stage
	api      *client.Client
	shoppers errgroup.Group

	mu         sync.Mutex
	lastExpiry time.Time
	paidLate   map[string]bool // payments whose gateway will take back a failure
	refunded   map[string]bool // payments that a refund was asked of
	surprises  []string
}

func newCrowd(s *stage) *crowd {
	return &crowd{stage: s, paidLate: map[string]bool{}, refunded: map[string]bool{}}
}

// arrive starts the orders at the planned rate, and returns when the last has started.
func (c *crowd) arrive(ctx context.Context) (err error) {
	if c.api, err = c.client(impatience); err != nil {
		return err
	}
	c.shoppers.SetLimit(maxShoppers)
	started, progress := time.Now(), time.Now()
	for order := 0; order < c.plan.payments && ctx.Err() == nil; order++ {
		sleep(ctx, time.Until(started.Add(time.Duration(order)*time.Second/time.Duration(c.plan.perSecond))))
		c.shoppers.Go(func() error {
			c.shop(c.lifetime, order)
			return nil
		})
		if time.Since(progress) > 30*time.Second {
			progress = time.Now()
			log.Printf("%d orders, %d kills, %d database crashes", order, c.kills.Load(), c.crashes.Load())
		}
	}
	return ctx.Err()
}

// leave returns once no payment can be sent again.
func (c *crowd) leave(ctx context.Context) error {
	_ = c.shoppers.Wait() // they report surprises, not errors
	sleep(ctx, time.Until(c.lastExpiry)+c.plan.patience)
	// A failed payment is not asked about again, so its gateway has to speak up once.
	for id := range c.paidLate {
		_ = c.sandbox.ResendCallback(id) // fails if the payment never reached the gateway
	}
	return ctx.Err()
}

func (c *crowd) note(change func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change()
}

func (c *crowd) shop(ctx context.Context, order int) {
	dice := c.plan.dice(order)
	a := drawAttempt(dice, order, c.plan.expiry)
	doubleTaps, mood := dice.IntN(100) < 15, dice.IntN(100)
	if order%100 == 0 {
		c.mistype(ctx, a)
	}
	p := c.pay(ctx, a, doubleTaps)
	if p == nil {
		return
	}
	var payer sync.WaitGroup
	defer payer.Wait()
	if act, delay := c.payerFor(dice, a); act != nil {
		payer.Go(func() {
			if a.params.Method.Phone != "" || c.awaitAction(ctx, p) {
				sleep(ctx, delay)
				_ = act(p.ID) // fails if the charge is canceled or has not arrived, and so would the payer
			}
		})
	}
	switch {
	case mood < 3 || a.script.byHand && mood < 40:
		c.changeMind(ctx, dice, a, p)
	case mood >= 88:
		c.askRefund(ctx, a, p)
	}
}

// mistype sends a card number where a token belongs.
func (c *crowd) mistype(ctx context.Context, a attempt) {
	a.params.Method = client.Card(plantedCardNumber)
	if _, err := c.api.CreatePayment(ctx, a.key+"-mistyped", a.params); err == nil {
		c.note(func() { c.surprises = append(c.surprises, "a card number was accepted as a token") })
	} else {
		c.expect(err, client.CodeInvalidRequest)
	}
}

func (c *crowd) pay(ctx context.Context, a attempt, doubleTaps bool) *client.Payment {
	c.leaks.forbidPhone(a.params.Method.Phone)
	c.note(func() { c.lastExpiry = time.Now().Add(c.plan.expiry) })
	var secondTap sync.WaitGroup
	defer secondTap.Wait()
	if doubleTaps {
		secondTap.Go(func() { c.pay(ctx, a, false) })
	}
	p, err := c.api.CreatePayment(ctx, a.key, a.params)
	if err != nil {
		c.expect(err, client.CodeRequestExpired, client.CodeOrderHasPayment)
		return nil
	}
	if a.script.late && a.market.driver != sandbox.Paystack {
		c.note(func() { c.paidLate[p.ID] = true })
	}
	return p
}

// payerFor decides what a payer does at a prompt, sheet or page, and when. It is
// nil if they walk away, or the sandbox plays them.
func (c *crowd) payerFor(dice *rand.Rand, a attempt) (act func(id string) error, delay time.Duration) {
	delay, choice := upTo(dice, 3*time.Second), dice.IntN(10)
	switch {
	case a.script.byHand && choice == 9, !a.script.byHand && a.market.driver != sandbox.Paystack:
		return nil, 0
	case a.script.byHand && choice >= 7, a.script.declines:
		return c.sandbox.Decline, delay
	case a.script.late:
		return c.sandbox.Approve, time.Until(a.params.ExpiresAt) + delay
	}
	return c.sandbox.Approve, delay
}

// awaitAction reports whether the payer is given a link or a secret to pay with.
func (c *crowd) awaitAction(ctx context.Context, p *client.Payment) bool {
	if p.NextAction != nil {
		return true
	}
	ctx, cancel := context.WithDeadline(ctx, p.ExpiresAt)
	defer cancel()
	for latest, err := range c.api.WatchPayment(ctx, p.ID) {
		if err == nil && latest.NextAction != nil {
			return true
		}
	}
	return false
}

// changeMind cancels while the payer may be paying, then pays the order by card under a new key.
func (c *crowd) changeMind(ctx context.Context, dice *rand.Rand, a attempt, p *client.Payment) {
	sleep(ctx, upTo(dice, 2*time.Second))
	_, err := c.api.CancelPayment(ctx, p.ID, client.CancelParams{Abandon: dice.IntN(2) == 0})
	c.expect(err, client.CodeNotCancelable)
	c.pay(ctx, newAttempt(dice, a.key+"-again", a.params.OrderID, cardMarket, approves, c.plan.expiry), false)
}

// askRefund races refunds that together pass the payment's amount.
func (c *crowd) askRefund(ctx context.Context, a attempt, p *client.Payment) {
	waiting, cancel := context.WithTimeout(ctx, c.plan.expiry/3)
	defer cancel()
	if paid, err := c.api.WaitForPayment(waiting, p.ID); err != nil || paid.Status != client.StatusSucceeded {
		return
	}
	c.note(func() { c.refunded[p.ID] = true })
	params := client.RefundParams{Amount: decimal.RequireFromString(p.Amount).Mul(decimal.New(4, -1)).Floor().String()}
	if a.market.driver == sandbox.Airtel || a.market.driver == sandbox.MPesa {
		params = client.RefundParams{All: true} // they have no partial refunds
	}
	var clerks sync.WaitGroup
	for i := range racingRefunds {
		clerks.Go(func() {
			_, err := c.api.CreateRefund(ctx, fmt.Sprint(a.key, "-refund-", i), p.ID, params)
			c.expect(err, client.CodeRefundExceedsBalance, client.CodeNotRefundable)
		})
	}
	clerks.Wait()
}

// expect notes any final refusal but those given. Giving up on an outage is no surprise.
func (c *crowd) expect(err error, codes ...client.Code) {
	if problem, refused := errors.AsType[*client.Problem](err); refused && !problem.Retryable && !slices.Contains(codes, problem.Code) {
		c.note(func() { c.surprises = append(c.surprises, problem.Error()) })
	}
}
