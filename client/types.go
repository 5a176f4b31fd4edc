package client

import "time"

// Status is where a payment or a refund stands.
type Status string

// A refund is only ever pending, succeeded or failed.
const (
	StatusPending        Status = "pending"
	StatusRequiresAction Status = "requires_action"
	StatusSucceeded      Status = "succeeded"
	StatusFailed         Status = "failed"
	StatusCanceled       Status = "canceled"
	StatusExpired        Status = "expired"
)

// Ended reports whether there is an outcome. Money can still arrive after a
// failure, and an event then says so.
func (s Status) Ended() bool {
	return s == StatusSucceeded || s == StatusFailed || s == StatusCanceled || s == StatusExpired
}

// Payment is a payment intent. Amounts are decimal strings in major units,
// and fields that the API gives as null are zero.
type Payment struct {
	ID     string `json:"id"`
	Status Status `json:"status"`
	// PendingReason is awaiting_payer, processing or outcome_unknown.
	PendingReason  string      `json:"pending_reason"`
	NeedsReview    bool        `json:"needs_review"`
	Abandoned      bool        `json:"abandoned"`
	Amount         string      `json:"amount"`
	Currency       string      `json:"currency"`
	AmountRefunded string      `json:"amount_refunded"`
	OrderID        string      `json:"order_id"`
	Description    string      `json:"description"`
	Method         Method      `json:"method"`
	Gateway        string      `json:"gateway"`
	GatewayID      string      `json:"gateway_id"`
	Receipt        string      `json:"receipt"`
	NextAction     *NextAction `json:"next_action"`
	Failure        *Failure    `json:"failure"`
	// DuplicateOf names another payment that also paid the order.
	DuplicateOf string    `json:"duplicate_of"`
	ResolvedBy  string    `json:"resolved_by"`
	ResolvedAt  time.Time `json:"resolved_at"`
	// StatusToken lets its holder read this one payment.
	StatusToken string            `json:"status_token"`
	Metadata    map[string]string `json:"metadata"`
	Version     int64             `json:"version"`
	CreatedAt   time.Time         `json:"created_at"`
	UpdatedAt   time.Time         `json:"updated_at"`
	ExpiresAt   time.Time         `json:"expires_at"`
}

func (p Payment) complete() bool { return p.ID != "" && p.Status != "" }

// Method is how the payer pays. In replies the phone is masked and the token left out.
type Method struct {
	Type     string `json:"type"`
	Phone    string `json:"phone,omitempty"`
	Operator string `json:"operator,omitempty"`
	Token    string `json:"token,omitempty"`
}

// MobileMoney prompts a phone, written in any usual way.
func MobileMoney(phone string) Method { return Method{Type: "mobile_money", Phone: phone} }

// Card charges a gateway's token for a card. With an empty token, the
// payment's NextAction says how to collect one.
func Card(token string) Method { return Method{Type: "card", Token: token} }

// NextAction is what the payer must do: Type is redirect, with URL, or use_sdk, with the rest.
type NextAction struct {
	Type           string `json:"type"`
	URL            string `json:"url"`
	Step           string `json:"step"`
	ClientSecret   string `json:"client_secret"`
	PublishableKey string `json:"publishable_key"`
}

// Failure is a gateway's definite refusal. Message is fit to show the payer.
type Failure struct {
	Code        string `json:"code"`
	Message     string `json:"message"`
	GatewayCode string `json:"gateway_code"`
}

// Change is one step in a payment's history.
type Change struct {
	Version  int64     `json:"version"`
	Type     string    `json:"type"`
	Status   Status    `json:"status"`
	Source   string    `json:"source"`
	Evidence string    `json:"evidence"`
	At       time.Time `json:"at"`
	// RefundID is set when the change is to one of the payment's refunds.
	RefundID string `json:"refund"`
}

// Refund returns some or all of a payment.
type Refund struct {
	ID          string   `json:"id"`
	PaymentID   string   `json:"payment_intent"`
	Status      Status   `json:"status"`
	Amount      string   `json:"amount"`
	Currency    string   `json:"currency"`
	GatewayID   string   `json:"gateway_id"`
	Failure     *Failure `json:"failure"`
	NeedsReview bool     `json:"needs_review"`
	// Origin is api, or gateway for a refund made in the gateway's own dashboard.
	Origin    string    `json:"origin"`
	Version   int64     `json:"version"`
	CreatedAt time.Time `json:"created_at"`
	UpdatedAt time.Time `json:"updated_at"`
}

func (r Refund) complete() bool { return r.ID != "" && r.Status != "" }
