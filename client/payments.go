package client

import (
	"context"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strconv"
	"time"
)

// PaymentParams asks for a payment. Everything after Method is optional.
type PaymentParams struct {
	// Amount is a decimal in major units, such as "150.00".
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
	Method   Method `json:"method"`
	// OrderID makes payonce refuse a new key while the order is paid or being paid.
	OrderID string `json:"order_id,omitempty"`
	// ExpiresAt is part of the request, so save it with the key if you set it.
	ExpiresAt   time.Time         `json:"expires_at,omitzero"`
	Gateway     string            `json:"gateway,omitempty"`
	Description string            `json:"description,omitempty"`
	Email       string            `json:"email,omitempty"`
	ReturnURL   string            `json:"return_url,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

// CreatePayment makes the payment for key, or returns the present state of the
// one that key has already made. A decline is a payment, not an error.
// After [ErrOutcomeUnknown], call it again with the same key and params.
func (c *Client) CreatePayment(ctx context.Context, key string, params PaymentParams) (*Payment, error) {
	return create(ctx, c, paymentsPath, key, params, func(first *Payment) (*Payment, error) {
		return c.Payment(ctx, first.ID)
	})
}

// Payment reads one payment.
func (c *Client) Payment(ctx context.Context, id string) (*Payment, error) {
	return get[Payment](ctx, c, paymentsPath, id)
}

// PaymentFilter narrows a list. Zero fields match everything.
type PaymentFilter struct {
	IdempotencyKey string
	OrderID        string
	Status         Status
	Gateway        string
	CreatedFrom    time.Time
	CreatedTo      time.Time
	// PageSize is how many to fetch at a time; it does not limit the list.
	PageSize int
}

// Payments iterates over the matching payments.
func (c *Client) Payments(ctx context.Context, filter PaymentFilter) iter.Seq2[*Payment, error] {
	query := url.Values{
		"idempotency_key": {filter.IdempotencyKey},
		"order_id":        {filter.OrderID},
		"status":          {string(filter.Status)},
		"gateway":         {filter.Gateway},
	}
	for name, at := range map[string]time.Time{"created_from": filter.CreatedFrom, "created_to": filter.CreatedTo} {
		if !at.IsZero() {
			query.Set(name, at.UTC().Format(time.RFC3339Nano))
		}
	}
	if filter.PageSize != 0 {
		query.Set("limit", strconv.Itoa(filter.PageSize))
	}
	return list[Payment](ctx, c, paymentsPath, query)
}

// History iterates over a payment's changes, oldest first.
func (c *Client) History(ctx context.Context, paymentID string) iter.Seq2[*Change, error] {
	return listUnderPayment[Change](ctx, c, paymentID, "history")
}

// CancelParams qualifies a cancel. The zero value is a plain one.
type CancelParams struct {
	// IfVersion, if set, cancels only that version of the payment.
	IfVersion int64 `json:"-"`
	// Abandon frees the order of a payment that cannot be cancelled. The payment
	// stays pending and may still succeed. It needs a secret key.
	Abandon bool `json:"abandon,omitempty"`
}

// CancelPayment ends an unpaid payment, and returns one that has already ended
// unpaid as it is. It fails with [CodeNotCancelable] where money has moved or may.
func (c *Client) CancelPayment(ctx context.Context, id string, params CancelParams) (*Payment, error) {
	path, err := pathOf(paymentsPath, id)
	if err != nil {
		return nil, err
	}
	request := call{method: http.MethodPost, path: path + "/cancel", body: params, movesMoney: true}
	if params.IfVersion != 0 {
		request.header = http.Header{"If-Match": {etag(params.IfVersion)}}
	}
	got, err := do[Payment](ctx, c, request)
	return got.value, err
}

func etag(version int64) string { return fmt.Sprintf(`"%d"`, version) }
