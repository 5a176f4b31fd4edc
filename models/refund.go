package models

import (
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// refundResendWindow stays inside the 24 hours for which Stripe remembers a key.
const refundResendWindow = 23 * time.Hour

// MaxRefunds bounds the refunds requested for one payment, which is read and written whole.
const MaxRefunds = 100

// Origin is where a refund was asked for.
type Origin string

// The origins.
const (
	OriginAPI     Origin = "api"
	OriginGateway Origin = "gateway"
)

// Refund returns some or all of a payment, in its currency.
type Refund struct {
	ID          uuid.UUID       `json:"id"`
	Amount      decimal.Decimal `json:"amount"`
	Origin      Origin          `json:"origin"`
	CreatedAt   time.Time       `json:"created_at"`
	Fingerprint uuid.UUID       `json:"fingerprint,omitzero"`
	RefundState
	Sending
	WatchUntil time.Time `json:"watch_until,omitzero"` // checks go on until then, though a person has failed it
	Reply      string    `json:"reply,omitempty"`      // the first answer to its key
}

// RefundState is what changes in a refund.
type RefundState struct {
	Status      Status    `json:"status"`
	GatewayID   string    `json:"gateway_id,omitempty"`
	Failure     *Failure  `json:"failure,omitempty"`
	NeedsReview bool      `json:"needs_review,omitempty"`
	Version     int       `json:"version"`
	UpdatedAt   time.Time `json:"updated_at"`
}

// PublicID is the id as the API shows it.
func (r *Refund) PublicID() string { return RefundPrefix + Hex(r.ID) }

// NeedsQuery reports whether the gateway has more to tell about the refund.
func (r *Refund) NeedsQuery(now time.Time) bool {
	return r.Status == StatusPending || now.Before(r.WatchUntil)
}

// MayResend reports whether sending again is unable to pay out twice.
func (r *Refund) MayResend(deduplicated bool, now time.Time) bool {
	return r.Status == StatusPending && now.Sub(r.CreatedAt) < refundResendWindow && r.mayRepeat(deduplicated, now)
}

// Refund finds one of the payment's refunds, or returns nil.
func (p *Payment) Refund(id uuid.UUID) *Refund {
	return p.findRefund(func(r Refund) bool { return r.ID == id })
}

func (p *Payment) findRefund(matches func(Refund) bool) *Refund {
	if i := slices.IndexFunc(p.Refunds, matches); i >= 0 {
		return &p.Refunds[i]
	}
	return nil
}

// Refundable is what a new refund may take. Pending refunds count against it.
func (p *Payment) Refundable() decimal.Decimal {
	return p.Amount.Sub(p.sumRefunds(StatusSucceeded)).Sub(p.sumRefunds(StatusPending))
}

func (p *Payment) sumRefunds(status Status) decimal.Decimal {
	var sum decimal.Decimal
	for _, r := range p.Refunds {
		if r.Status == status {
			sum = sum.Add(r.Amount)
		}
	}
	return sum
}
