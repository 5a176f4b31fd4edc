package models

import (
	"cmp"
	"strings"
	"time"

	"github.com/google/uuid"
)

// PaymentIntent is the one public form of a payment.
type PaymentIntent struct {
	ID             string            `json:"id" example:"pay_3f6c1d528b7e4a199c045e2d7a61b0f8"`
	Status         Status            `json:"status" enum:"pending,requires_action,succeeded,failed,canceled,expired"`
	PendingReason  *PendingReason    `json:"pending_reason" doc:"awaiting_payer, processing or outcome_unknown."`
	NeedsReview    bool              `json:"needs_review" doc:"Finance has been asked to look; the status stands."`
	Abandoned      bool              `json:"abandoned" doc:"The merchant freed the order while this could still be paid."`
	Amount         string            `json:"amount" example:"150.00"`
	Currency       string            `json:"currency" example:"ZMW"`
	AmountRefunded string            `json:"amount_refunded" doc:"Succeeded refunds only."`
	OrderID        *string           `json:"order_id"`
	Description    *string           `json:"description"`
	Method         Method            `json:"method"`
	Gateway        string            `json:"gateway"`
	GatewayID      *string           `json:"gateway_id"`
	Receipt        *string           `json:"receipt" doc:"The gateway's id for the movement of money."`
	Failure        *Failure          `json:"failure"`
	DuplicateOf    *string           `json:"duplicate_of" doc:"Another payment that had already paid the order."`
	ResolvedBy     *Source           `json:"resolved_by" doc:"reply, webhook, poll, statement or person."`
	ResolvedAt     *string           `json:"resolved_at" format:"date-time"`
	Metadata       map[string]string `json:"metadata"`
	Version        int               `json:"version"`
	CreatedAt      string            `json:"created_at" format:"date-time"`
	UpdatedAt      string            `json:"updated_at" format:"date-time"`
	ExpiresAt      string            `json:"expires_at" format:"date-time"`
}

// PaymentIntentWithSecrets is for a create, a replay and a single read, and never for finance.
type PaymentIntentWithSecrets struct {
	PaymentIntent
	NextAction  *NextAction `json:"next_action"`
	StatusToken string      `json:"status_token" doc:"A bearer token that reads this payment and nothing else."`
}

// Method is the public form of the way of paying.
type Method struct {
	Type  MethodType `json:"type" enum:"card,mobile_money"`
	Phone string     `json:"phone,omitempty" example:"+26096*****67"`
}

// RefundView is the one public form of a refund.
type RefundView struct {
	ID            string   `json:"id"`
	PaymentIntent string   `json:"payment_intent"`
	Status        Status   `json:"status" enum:"pending,succeeded,failed"`
	Amount        string   `json:"amount"`
	Currency      string   `json:"currency"`
	GatewayID     *string  `json:"gateway_id"`
	Failure       *Failure `json:"failure"`
	NeedsReview   bool     `json:"needs_review"`
	Origin        Origin   `json:"origin" enum:"api,gateway"`
	Version       int      `json:"version"`
	CreatedAt     string   `json:"created_at" format:"date-time"`
	UpdatedAt     string   `json:"updated_at" format:"date-time"`
}

// View is the payment without its secrets.
func (p *Payment) View() PaymentIntent {
	v := PaymentIntent{
		ID: p.PublicID(), Status: p.Status, PendingReason: OrNil(p.PendingReason),
		NeedsReview: p.NeedsReview, Abandoned: p.Abandoned,
		Amount: p.Fixed(), Currency: p.Currency, AmountRefunded: Money{p.AmountRefunded, p.Currency}.Fixed(),
		OrderID: OrNil(p.OrderID), Description: OrNil(p.Description),
		Method:  Method{p.Method, MaskPhone(p.Phone)},
		Gateway: p.Gateway, GatewayID: OrNil(cmp.Or(p.GatewayID, p.Receipt)), Receipt: OrNil(p.Receipt),
		Failure: p.Failure, ResolvedBy: OrNil(p.ResolvedBy), Metadata: p.Metadata, Version: p.Version,
		CreatedAt: Timestamp(p.CreatedAt), UpdatedAt: Timestamp(p.UpdatedAt), ExpiresAt: Timestamp(p.ExpiresAt),
	}
	if p.DuplicateOf != uuid.Nil {
		v.DuplicateOf = new(PaymentPrefix + Hex(p.DuplicateOf))
	}
	if !p.ResolvedAt.IsZero() {
		v.ResolvedAt = new(Timestamp(p.ResolvedAt))
	}
	if v.Metadata == nil {
		v.Metadata = map[string]string{}
	}
	return v
}

// ViewWithSecrets adds what lets its reader follow and finish the payment.
func (p *Payment) ViewWithSecrets() PaymentIntentWithSecrets {
	v := PaymentIntentWithSecrets{PaymentIntent: p.View(), StatusToken: p.StatusToken()}
	if p.Status == StatusRequiresAction {
		v.NextAction = p.NextAction
	}
	return v
}

// RefundView is the public form of one of the payment's refunds.
func (p *Payment) RefundView(r *Refund) RefundView {
	return RefundView{
		ID: r.PublicID(), PaymentIntent: p.PublicID(), Status: r.Status,
		Amount: Money{r.Amount, p.Currency}.Fixed(), Currency: p.Currency,
		GatewayID: OrNil(r.GatewayID), Failure: r.Failure, NeedsReview: r.NeedsReview, Origin: r.Origin,
		Version: r.Version, CreatedAt: Timestamp(r.CreatedAt), UpdatedAt: Timestamp(r.UpdatedAt),
	}
}

// Timestamp is an instant as the API shows it: UTC, to the millisecond.
func Timestamp(t time.Time) string { return t.UTC().Format("2006-01-02T15:04:05.000Z") }

// MaskPhone keeps enough of a number for its owner to recognise it.
func MaskPhone(phone string) string {
	if phone == "" {
		return ""
	}
	shown := min(6, len(phone)/2)
	return phone[:shown] + strings.Repeat("*", len(phone)-shown-2) + phone[len(phone)-2:]
}

// OrNil turns a zero value into JSON's null and SQL's NULL.
func OrNil[T comparable](value T) *T {
	var zero T
	if value == zero {
		return nil
	}
	return &value
}
