// Package sample makes the demo's invented history. It writes no row itself:
// it moves the clock, and pays through the product and the sandbox as a shop would.
package sample

import (
	"context"
	"fmt"
	"math/rand/v2"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/handlers/console"
	"github.com/payonce/payonce/sandbox"
)

// Account owns the history, so that the demo account's lists and events start empty.
const Account = "Sample shop"

const days = 29

// Payers come in bursts, because there is one clock and each burst costs a few commits.
var burstHours = []int{9, 13, 17}

type history struct {
	*finance.Service
	sandbox *sandbox.Sandbox
	shop    *auth.Caller
	dice    *rand.Rand
	sales   []*sale
}

// Make plays the four weeks before today. The services must share their clock
// with the sandbox, take its callbacks, and be doing nothing else.
func Make(ctx context.Context, books *finance.Service, gateways *sandbox.Sandbox) (*console.Sample, error) {
	defer books.Clock.Reset()
	account, err := books.Store.EnsureAccount(ctx, Account)
	if err != nil {
		return nil, err
	}
	h := &history{
		Service: books, sandbox: gateways, shop: &auth.Caller{Role: auth.Merchant, AccountID: account.ID},
		dice: rand.New(rand.NewPCG(1, 1)), //nolint:gosec // the same history each time
	}
	year, month, today := books.Clock.Now().In(books.Zone).Date()
	first := time.Date(year, month, today-days, 0, 0, 0, 0, books.Zone)
	for day := range days {
		for i, hour := range burstHours {
			at := first.AddDate(0, 0, day).Add(time.Duration(hour)*time.Hour + time.Duration(h.dice.IntN(7200))*time.Second)
			sales := h.ordinarySales(at.Weekday())
			if trouble, found := troubles[day]; found && i == 1 {
				sales = append(sales, h.newSale(trouble.till, trouble.story))
			}
			if err := h.play(ctx, at, sales); err != nil {
				return nil, fmt.Errorf("make the sample history: %w", err)
			}
		}
	}
	books.Clock.Reset()
	return h.statements(ctx, first.Format(time.DateOnly), first.AddDate(0, 0, days-1).Format(time.DateOnly))
}

// play takes a burst of sales through their three moments together.
func (h *history) play(ctx context.Context, at time.Time, sales []*sale) error {
	h.Clock.Set(at)
	for _, moment := range []struct {
		wait  time.Duration
		steps func(*sale) []step
	}{
		{0, func(*sale) []step { return []step{create} }},
		{time.Duration(8+h.dice.IntN(30)) * time.Second, func(s *sale) []step { return s.soon }},
		{time.Duration(20+h.dice.IntN(40)) * time.Minute, func(s *sale) []step { return s.later }},
	} {
		h.Clock.Advance(moment.wait)
		var together errgroup.Group
		for _, s := range sales {
			together.Go(func() error {
				for _, do := range moment.steps(s) {
					if err := do(ctx, h, s); err != nil {
						return fmt.Errorf("%s: %w", s.request.OrderID, err)
					}
				}
				return nil
			})
		}
		if err := together.Wait(); err != nil {
			return err
		}
	}
	return nil
}
