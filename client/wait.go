package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"time"
)

const (
	waitSeconds = 25
	// minPoll keeps a server that answers at once, as one shutting down does, from being hammered.
	minPoll = time.Second
)

// WatchPayment yields the payment now and at each change, until it ends.
// Passing faults are retried for as long as ctx lasts.
func (c *Client) WatchPayment(ctx context.Context, id string) iter.Seq2[*Payment, error] {
	return func(yield func(*Payment, error) bool) {
		payment, err := c.patient().Payment(ctx, id)
		for yield(payment, err) && err == nil && !payment.Status.Ended() {
			payment, err = c.patient().nextVersion(ctx, id, payment.Version)
		}
	}
}

// WaitForPayment returns the payment once it has ended, however it ended. With
// [ErrNeedsReview] or any other error it returns the last state seen, if any.
func (c *Client) WaitForPayment(ctx context.Context, id string) (*Payment, error) {
	var last *Payment
	for payment, err := range c.WatchPayment(ctx, id) {
		if err != nil {
			return last, err
		}
		last = payment
		if payment.NeedsReview && payment.Status != StatusSucceeded {
			return last, ErrNeedsReview
		}
	}
	return last, nil
}

// WaitForRefund is [Client.WaitForPayment] for a refund.
func (c *Client) WaitForRefund(ctx context.Context, id string) (*Refund, error) {
	var last *Refund
	for pause := c.firstBackoff; ; pause = min(2*pause, maxBackoff) {
		refund, err := c.patient().Refund(ctx, id)
		switch {
		case err != nil:
			return last, err
		case refund.Status.Ended():
			return refund, nil
		case refund.NeedsReview:
			return refund, ErrNeedsReview
		}
		last = refund
		if err := sleep(ctx, pause); err != nil {
			return last, err
		}
	}
}

func (c *Client) nextVersion(ctx context.Context, id string, version int64) (*Payment, error) {
	path, err := pathOf(paymentsPath, id)
	if err != nil {
		return nil, err
	}
	for {
		asked := time.Now()
		got, err := do[Payment](ctx, c, call{
			method: http.MethodGet, path: fmt.Sprintf("%s?wait=%d", path, waitSeconds),
			header: http.Header{"If-None-Match": {etag(version)}}, held: waitSeconds * time.Second,
		})
		if err != nil || (got.value != nil && got.value.Version != version) {
			return got.value, err
		}
		if err := sleep(ctx, max(minPoll, got.retryAfter)-time.Since(asked)); err != nil {
			return nil, err
		}
	}
}

// patient is the same client with only the context to end its retries.
func (c *Client) patient() *Client {
	patient := *c
	patient.retryFor = 0
	return &patient
}
