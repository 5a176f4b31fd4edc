package models

import (
	"crypto/subtle"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// MethodType is the way of paying.
type MethodType string

// The method types.
const (
	MethodCard        MethodType = "card"
	MethodMobileMoney MethodType = "mobile_money"
)

// Payment is one attempt to pay, with its refunds. They change together, under one Revision.
type Payment struct {
	ID        uuid.UUID
	AccountID uuid.UUID
	Gateway   string
	Money
	OrderID   string
	Phone     string // E.164
	CreatedAt time.Time
	ExpiresAt time.Time
	Details
	Fingerprint uuid.UUID // of the request, to tell a retry from a reused key
	Secret      uuid.UUID // random; the status and callback tokens come from it

	State
	Tracking
	Refunds    []Refund
	HoldsOrder bool
	DueAt      time.Time // zero when there is nothing left to ask the gateway
	Urgent     bool      // goes to the front when checks queue up
	Revision   int64     // counts writes, where Version counts changes that callers can see

	// Reply is the first answer to the key. Reads that do not replay leave it out;
	// ReplyVersion tells whether there is one.
	Reply []byte
}

// Details are the parts of the request that nothing searches by.
type Details struct {
	Method      MethodType        `json:"method"`
	Operator    string            `json:"operator,omitempty"`
	Token       string            `json:"token,omitempty"`
	Description string            `json:"description,omitempty"`
	Email       string            `json:"email,omitempty"`
	ReturnURL   string            `json:"return_url,omitempty"`
	Metadata    map[string]string `json:"metadata,omitempty"`
}

// State is what changes in a payment and is no secret. History keeps every version of it.
type State struct {
	Status         Status          `json:"status"`
	PendingReason  PendingReason   `json:"pending_reason,omitempty"`
	NeedsReview    bool            `json:"needs_review,omitempty"`
	Abandoned      bool            `json:"abandoned,omitempty"`
	AmountRefunded decimal.Decimal `json:"amount_refunded,omitzero"`
	GatewayID      string          `json:"gateway_id,omitempty"`
	Receipt        string          `json:"receipt,omitempty"`
	Failure        *Failure        `json:"failure,omitempty"`
	DuplicateOf    uuid.UUID       `json:"duplicate_of,omitzero"`
	ResolvedBy     Source          `json:"resolved_by,omitempty"`
	ResolvedAt     time.Time       `json:"resolved_at,omitzero"`
	Version        int             `json:"version"`
	UpdatedAt      time.Time       `json:"updated_at"`
}

// Tracking is our own bookkeeping about a payment.
type Tracking struct {
	Sending
	NextAction   *NextAction `json:"next_action,omitempty"` // kept once given out: its holder can pay
	Declined     *Failure    `json:"declined,omitempty"`    // becomes the failure once the gateway has canceled
	Superseded   bool        `json:"superseded,omitempty"`  // another payment has paid the order
	Hint         Hint        `json:"hint,omitzero"`
	Prompts      int         `json:"prompts,omitempty"` // reasons to ask the gateway so far
	PromptsMet   int         `json:"prompts_met,omitempty"`
	PromptedBy   Source      `json:"prompted_by,omitempty"`
	PromptedAt   time.Time   `json:"prompted_at,omitzero"`
	WatchUntil   time.Time   `json:"watch_until,omitzero"` // checks go on until then, though it has ended
	Flags        []string    `json:"flags,omitempty"`      // discrepancies raised, so that each is raised once
	RemindAt     time.Time   `json:"remind_at,omitzero"`   // when what a person left unsettled goes back to finance
	ReplyVersion int         `json:"reply_version,omitempty"`
}

// Hint is what a callback claimed. It guides a query and proves nothing.
type Hint struct {
	Paid      bool   `json:"paid,omitempty"`
	GatewayID string `json:"gateway_id,omitempty"`
	Receipt   string `json:"receipt,omitempty"`
	Money     *Money `json:"money,omitempty"`
}

// NextAction is what the payer must do. Whoever holds it can pay.
type NextAction struct {
	Type           string `json:"type" enum:"redirect,use_sdk"`
	URL            string `json:"url,omitempty"`
	Step           string `json:"step,omitempty" enum:"collect,authenticate"`
	ClientSecret   string `json:"client_secret,omitempty"`
	PublishableKey string `json:"publishable_key,omitempty"`
}

// The types and steps of a NextAction.
const (
	ActionRedirect   = "redirect"
	ActionUseSDK     = "use_sdk"
	StepCollect      = "collect"
	StepAuthenticate = "authenticate"
)

// PublicID is the id as the API shows it.
func (p *Payment) PublicID() string { return PaymentPrefix + Hex(p.ID) }

// StatusToken lets its holder read this payment and nothing else.
func (p *Payment) StatusToken() string {
	return StatusTokenPrefix + Hex(p.ID) + Hex(derive(p.Secret, "status"))
}

// StatusTokenPayment is the payment that a status token claims to be for.
func StatusTokenPayment(token string) (uuid.UUID, bool) {
	return ParseID(StatusTokenPrefix, token[:max(0, len(token)-32)])
}

// CallbackToken goes in the payment's callback URL, which only its gateway is told.
func (p *Payment) CallbackToken() string { return Hex(derive(p.Secret, "callback")) }

// SameToken compares two secrets in constant time.
func SameToken(a, b string) bool { return subtle.ConstantTimeCompare([]byte(a), []byte(b)) == 1 }

// Prompted reports whether a reason to ask the gateway is still unmet.
func (p *Payment) Prompted() bool { return p.Prompts > p.PromptsMet }

// wanted reports whether the merchant still hopes that this open payment is paid.
func (p *Payment) wanted(now time.Time) bool {
	return p.Status.Open() && now.Before(p.ExpiresAt) && !p.Abandoned && !p.Superseded
}

// MayResend reports whether sending again is both wanted and unable to charge twice.
func (p *Payment) MayResend(deduplicated bool, now time.Time) bool {
	return p.wanted(now) && p.mayRepeat(deduplicated, now)
}

// ShouldCancel reports whether the payer can still pay something that is no longer wanted.
func (p *Payment) ShouldCancel(now time.Time) bool {
	return p.Status == StatusRequiresAction && !p.wanted(now) || p.Status.Open() && p.Declined != nil
}

// Storable makes text from outside fit to store: valid UTF-8, without NUL, and short.
func Storable(text string) string {
	const limit = 500
	return strings.ReplaceAll(strings.ToValidUTF8(text[:min(len(text), limit)], "\uFFFD"), "\x00", "\uFFFD")
}
