package models

// Status is where a payment or a refund stands. Refunds use pending, succeeded and failed.
type Status string

// The statuses.
const (
	StatusPending        Status = "pending"
	StatusRequiresAction Status = "requires_action"
	StatusSucceeded      Status = "succeeded"
	StatusFailed         Status = "failed"
	StatusCanceled       Status = "canceled"
	StatusExpired        Status = "expired"
)

// Statuses lists them all.
var Statuses = []Status{StatusPending, StatusRequiresAction, StatusSucceeded, StatusFailed, StatusCanceled, StatusExpired}

// Open reports whether the outcome is still to come.
func (s Status) Open() bool { return s == StatusPending || s == StatusRequiresAction }

// PendingReason says what a pending payment waits for.
type PendingReason string

// The pending reasons.
const (
	AwaitingPayer  PendingReason = "awaiting_payer"
	Processing     PendingReason = "processing"
	UnknownOutcome PendingReason = "outcome_unknown"
)

// Source is what prompted a change.
type Source string

// The sources. SourceRequest is a merchant's call, and never resolves a payment by itself.
const (
	SourceRequest   Source = "request"
	SourceReply     Source = "reply"
	SourceWebhook   Source = "webhook"
	SourcePoll      Source = "poll"
	SourceStatement Source = "statement"
	SourcePerson    Source = "person"
)

// FailureCode is why a gateway refused, in words that are the same for every gateway.
type FailureCode string

// The failure codes.
const (
	FailInsufficientFunds FailureCode = "insufficient_funds"
	FailLimitReached      FailureCode = "limit_reached"
	FailDeclined          FailureCode = "declined"
	FailRejectedByPayer   FailureCode = "rejected_by_payer"
	FailPayerTimedOut     FailureCode = "payer_timed_out"
	FailInvalidMethod     FailureCode = "invalid_method"
	FailAuthentication    FailureCode = "authentication_failed"
	FailGatewayRefused    FailureCode = "gateway_refused"
)

// Our own words, because a gateway's may name the payer or say that a card is stolen.
var failureMessages = map[FailureCode]string{
	FailInsufficientFunds: "There is not enough money in the account.",
	FailLimitReached:      "The payment is outside a limit on the account.",
	FailDeclined:          "The payment was declined.",
	FailRejectedByPayer:   "The payment was not approved.",
	FailPayerTimedOut:     "The payment was not approved in time.",
	FailInvalidMethod:     "This card or phone number cannot be used.",
	FailAuthentication:    "The PIN or security check did not pass.",
	FailGatewayRefused:    "The payment provider could not carry this out.",
}

// Failure is a gateway's definite no.
type Failure struct {
	Code        FailureCode `json:"code" enum:"insufficient_funds,limit_reached,declined,rejected_by_payer,payer_timed_out,invalid_method,authentication_failed,gateway_refused"`
	Message     string      `json:"message" doc:"Fit to show the payer."`
	GatewayCode string      `json:"gateway_code"`
}

// NewFailure pairs our code with the gateway's. An empty code means gateway_refused.
func NewFailure(code FailureCode, gatewayCode string) *Failure {
	if code == "" {
		code = FailGatewayRefused
	}
	return &Failure{code, failureMessages[code], Storable(gatewayCode)}
}
