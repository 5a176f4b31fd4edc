package main

import (
	"context"
	"encoding/json"
	"maps"
	"net/url"
	"sync"
	"time"

	"github.com/shopspring/decimal"
	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

const (
	pageSize = 1000
	eventLag = 2 * time.Second
)

// evidence is three accounts of one drill, kept apart from each other.
type evidence struct {
	patient bool // the drill has waited long enough for a gateway's "no such reference" to be believed

	// The service's, read through its API.
	payments      map[string]*client.Payment
	refunds       map[string][]*client.Refund // by payment
	discrepancies map[discrepancy]bool        // the open ones
	report        []reportRow

	// The gateways'.
	charges  []sandbox.Charge
	paidLate map[string]bool

	// The clients'.
	receipts       map[string][]receipt
	announced      events // by either channel, before the records were read
	fed, delivered events // until a moment after
	surprises      []string
}

type discrepancy struct {
	Payment string `json:"payment_intent"`
	Kind    string `json:"kind"`
}

type total struct {
	Count  int
	Amount decimal.Decimal
}

type reportRow struct {
	Gateway, Currency                                       string
	Created, Succeeded, Failed, Canceled, Expired, Refunded total

	Opening total `json:"opening_pending"`
	Closing total `json:"closing_pending"`
	Late    total `json:"late_succeeded"`
}

// gather is called once the crowd has left.
func gather(ctx context.Context, s *stage, c *crowd, started time.Time) (*evidence, error) {
	e := &evidence{
		payments: map[string]*client.Payment{}, refunds: map[string][]*client.Refund{}, discrepancies: map[discrepancy]bool{},
		patient: s.plan.patience > 0, paidLate: c.paidLate, surprises: c.surprises, receipts: s.network.receiptsSoFar(),
	}
	e.announced, e.delivered = s.merchant.heard()
	maps.Copy(e.announced, e.delivered)
	for p, err := range s.merchant.api.Payments(ctx, client.PaymentFilter{PageSize: pageSize}) {
		if err != nil {
			return nil, err
		}
		p.Metadata = nil
		e.payments[p.ID] = p
	}
	if err := e.readRefunds(ctx, s.merchant.api, c.refunded); err != nil {
		return nil, err
	}
	if err := e.readFinance(ctx, s, started); err != nil {
		return nil, err
	}
	e.charges = s.sandbox.AllCharges()
	sleep(ctx, eventLag) // a payment that stays open can change at any time
	e.fed, e.delivered = s.merchant.heard()
	return e, nil
}

func (e *evidence) readRefunds(ctx context.Context, api *client.Client, payments map[string]bool) error {
	var mu sync.Mutex
	var readers errgroup.Group
	readers.SetLimit(16)
	for id := range payments {
		readers.Go(func() error {
			for r, err := range api.Refunds(ctx, id) {
				if client.CodeOf(err) == client.CodeNotFound {
					return nil // the audit will find the payment lost
				} else if err != nil {
					return err
				}
				mu.Lock()
				e.refunds[id] = append(e.refunds[id], r)
				mu.Unlock()
			}
			return nil
		})
	}
	return readers.Wait()
}

func (e *evidence) readFinance(ctx context.Context, s *stage, started time.Time) error {
	read := func(path string, query url.Values, into any) error {
		body, err := get(ctx, s.network, apiURL+path+"?"+query.Encode(), s.financeKey)
		if err != nil {
			return err
		}
		return json.Unmarshal(body, into)
	}
	for query := (url.Values{"status": {"open"}, "limit": {"1000"}}); ; {
		var page struct {
			Data []discrepancy
			Next string `json:"next_cursor"`
		}
		if err := read("/v1/discrepancies", query, &page); err != nil {
			return err
		}
		for _, d := range page.Data {
			e.discrepancies[d] = true
		}
		if query.Set("cursor", page.Next); page.Next == "" {
			break
		}
	}
	days := url.Values{"from": {started.UTC().Format(time.DateOnly)}, "to": {time.Now().UTC().Format(time.DateOnly)}}
	return read("/v1/reports/reconciliation", days, &struct{ Rows *[]reportRow }{&e.report})
}
