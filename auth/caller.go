// Package auth says who is calling and what they may do.
package auth

import (
	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
)

// Role is a kind of caller. Roles combine with | to say who may make a call.
type Role uint8

// The roles.
const (
	Merchant Role = 1 << iota // a secret key: everything in one account
	Checkout                  // a checkout token: one order at one price
	Status                    // a status token: reading one payment
	Finance                   // a finance key: reads every account, and moves no money
)

// The refusals.
var (
	ErrUnauthorized = models.Refuse(models.CodeUnauthorized, "Send a live key or token as Authorization: Bearer.")
	ErrForbidden    = models.Refuse(models.CodeForbidden, "This key or token does not allow that.")
)

// Caller is whoever holds a key or a token.
type Caller struct {
	Role      Role
	KeyID     string
	AccountID uuid.UUID // Nil for finance
	Name      string    // of the person in finance

	OrderID string // these two bound a checkout token
	Price   models.Money

	Payment *models.Payment // a status token's, as read to check the token
}

// Reach refuses a payment that is not the caller's. Another account's does not exist for them.
func (c *Caller) Reach(p *models.Payment) error {
	switch {
	case c.Role == Finance:
		return nil
	case p.AccountID != c.AccountID, c.Role == Status && p.ID != c.Payment.ID:
		return models.ErrNotFound
	case c.Role == Checkout && (p.OrderID != c.OrderID || !p.Equal(c.Price)):
		return ErrForbidden
	}
	return nil
}
