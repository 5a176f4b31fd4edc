package client

import (
	"context"
	"net/http"
	"time"
)

// CheckoutParams is an order and its price, taken from your own records and never from the payer's device.
type CheckoutParams struct {
	OrderID  string `json:"order_id"`
	Amount   string `json:"amount"`
	Currency string `json:"currency"`
}

// Checkout lets a phone or browser pay one order at one price.
type Checkout struct {
	CheckoutParams
	Token     string    `json:"token"`
	ExpiresAt time.Time `json:"expires_at"`
	Methods   []string  `json:"methods"`
}

func (c Checkout) complete() bool { return c.Token != "" }

// CreateCheckout makes a checkout token. A new price voids the order's older tokens.
func (c *Client) CreateCheckout(ctx context.Context, params CheckoutParams) (*Checkout, error) {
	got, err := do[Checkout](ctx, c, call{method: http.MethodPost, path: "/v1/checkouts", body: params})
	return got.value, err
}
