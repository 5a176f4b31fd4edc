package client

import (
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
)

var (
	// ErrOutcomeUnknown marks an error after which the request may have taken
	// effect. Repeat the call with the same key, never with a new one.
	ErrOutcomeUnknown = errors.New("payonce: the outcome is unknown; repeat the call with the same key")

	// ErrNeedsReview ends a wait for a payment or refund that finance must look
	// at. It has not failed, and money may have moved.
	ErrNeedsReview = errors.New("payonce: a person must review this before it ends")
)

// Code is the stable name of a refusal.
type Code string

// The codes that payonce sends.
const (
	CodeIdempotencyKeyMissing Code = "idempotency_key_missing"
	CodeMalformedRequest      Code = "malformed_request"
	CodeUnauthorized          Code = "unauthorized"
	CodeForbidden             Code = "forbidden"
	CodeNotFound              Code = "not_found"
	CodeIdempotencyKeyReused  Code = "idempotency_key_reused"
	CodeOrderHasPayment       Code = "order_has_payment"
	CodeNotCancelable         Code = "not_cancelable"
	CodeNotRefundable         Code = "not_refundable"
	CodeVersionMismatch       Code = "version_mismatch"
	CodeTooLarge              Code = "too_large"
	CodeUnsupportedMediaType  Code = "unsupported_media_type"
	CodeInvalidRequest        Code = "invalid_request"
	CodeRequestExpired        Code = "request_expired"
	CodeNoGateway             Code = "no_gateway"
	CodeRefundExceedsBalance  Code = "refund_exceeds_balance"
	CodeRequestTimeout        Code = "request_timeout"
	CodeOverloaded            Code = "overloaded"
	CodeInternal              Code = "internal"
	CodeUnavailable           Code = "unavailable"
	CodeGatewayUnavailable    Code = "gateway_unavailable"
)

// Problem is an error reply. Its Code is empty if a proxy sent it.
type Problem struct {
	Type      string       `json:"type"`
	Title     string       `json:"title"`
	Status    int          `json:"status"`
	Detail    string       `json:"detail"`
	Code      Code         `json:"code"`
	Retryable bool         `json:"retryable"`
	Errors    []FieldError `json:"errors"`
	// PaymentID names the payment that holds the order, with CodeOrderHasPayment.
	PaymentID string `json:"payment_intent"`
}

// FieldError says what is wrong with one field of a request.
type FieldError struct {
	Field   string `json:"field"`
	Message string `json:"message"`
}

func (p *Problem) Error() string {
	var text strings.Builder
	fmt.Fprintf(&text, "payonce: %d", p.Status)
	if p.Code != "" {
		fmt.Fprintf(&text, " %s:", p.Code)
	}
	fmt.Fprintf(&text, " %s", p.Detail)
	for _, field := range p.Errors {
		fmt.Fprintf(&text, " [%s: %s]", field.Field, field.Message)
	}
	return text.String()
}

// CodeOf returns the code of the [Problem] in err, or "" if there is none.
func CodeOf(err error) Code {
	if problem, ok := errors.AsType[*Problem](err); ok {
		return problem.Code
	}
	return ""
}

func (p *Problem) transient() bool {
	return p.Retryable || p.Status >= 500 || p.Status == http.StatusRequestTimeout || p.Status == http.StatusTooManyRequests
}

// refusal reports whether the request that got this reply changed nothing.
func (p *Problem) refusal() bool {
	return (p.Status < 500 && p.Status != http.StatusRequestTimeout) || p.Code == CodeGatewayUnavailable
}

// coversEarlierAttempts reports whether attempts that went unanswered changed
// nothing either: payonce replays a known key before it checks any of these.
func (p *Problem) coversEarlierAttempts() bool {
	return slices.Contains([]Code{
		CodeRequestExpired, CodeInvalidRequest, CodeNoGateway, CodeOrderHasPayment,
		CodeRefundExceedsBalance, CodeNotRefundable, CodeNotCancelable,
	}, p.Code)
}
