package client

import (
	"context"
	"iter"
)

// RefundParams asks for an Amount, or for All that is left. One of them must be set.
type RefundParams struct {
	Amount string `json:"amount,omitempty"`
	All    bool   `json:"all,omitempty"`
}

// CreateRefund makes the refund for key, or returns the present state of the
// one that key has already made. After [ErrOutcomeUnknown], call it again with
// the same arguments.
func (c *Client) CreateRefund(ctx context.Context, key, paymentID string, params RefundParams) (*Refund, error) {
	path, err := pathOf(paymentsPath, paymentID)
	if err != nil {
		return nil, err
	}
	return create(ctx, c, path+"/refunds", key, params, func(first *Refund) (*Refund, error) {
		return c.Refund(ctx, first.ID)
	})
}

// Refund reads one refund.
func (c *Client) Refund(ctx context.Context, id string) (*Refund, error) {
	return get[Refund](ctx, c, refundsPath, id)
}

// Refunds iterates over a payment's refunds.
func (c *Client) Refunds(ctx context.Context, paymentID string) iter.Seq2[*Refund, error] {
	return listUnderPayment[Refund](ctx, c, paymentID, "refunds")
}
