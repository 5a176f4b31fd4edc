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
	sleep(ctx, time.Until(c.lastExpiry))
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
	if a.script.byHand {
		delay, choice := upTo(dice, 3*time.Second), dice.IntN(10)
		payer.Go(func() { c.answer(ctx, p.ID, delay, choice) })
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
	if a.script.late {
		c.note(func() { c.paidLate[p.ID] = true })
	}
	return p
}

// answer plays a payer at a prompt or a page. One in ten walks away.
func (c *crowd) answer(ctx context.Context, id string, delay time.Duration, choice int) {
	sleep(ctx, delay)
	// Either fails if the charge has been canceled or has not arrived, and then so would the payer.
	if choice < 7 {
		_ = c.sandbox.Approve(id)
	} else if choice < 9 {
		_ = c.sandbox.Decline(id)
	}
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
