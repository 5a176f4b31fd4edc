package models

import "errors"

// Code is the stable name of a reason to refuse a request.
type Code string

// The codes that callers can meet.
const (
	CodeKeyMissing           Code = "idempotency_key_missing"
	CodeMalformed            Code = "malformed_request"
	CodeUnauthorized         Code = "unauthorized"
	CodeForbidden            Code = "forbidden"
	CodeNotFound             Code = "not_found"
	CodeMethodNotAllowed     Code = "method_not_allowed"
	CodeKeyReused            Code = "idempotency_key_reused"
	CodeOrderHasPayment      Code = "order_has_payment"
	CodeNotCancelable        Code = "not_cancelable"
	CodeNotRefundable        Code = "not_refundable"
	CodeConflict             Code = "conflict"
	CodeVersionMismatch      Code = "version_mismatch"
	CodeTooLarge             Code = "too_large"
	CodeUnsupportedMediaType Code = "unsupported_media_type"
	CodeInvalid              Code = "invalid_request"
	CodeRequestExpired       Code = "request_expired"
	CodeNoGateway            Code = "no_gateway"
	CodeExceedsBalance       Code = "refund_exceeds_balance"
	CodeRequestTimeout       Code = "request_timeout"
	CodeOverloaded           Code = "overloaded"
	CodeInternal             Code = "internal"
	CodeUnavailable          Code = "unavailable"
	CodeGatewayUnavailable   Code = "gateway_unavailable"
)

// Error is a refusal fit to show the caller. It never holds a submitted value.
type Error struct {
	Code    Code
	Detail  string
	Fields  []FieldError
	Payment string // the payment in the way, for CodeOrderHasPayment
}

// FieldError says what is wrong with one field.
type FieldError struct {
	Field   string `json:"field" example:"amount"`
	Message string `json:"message"`
}

// ErrNotFound is also the answer for another account's object.
var ErrNotFound = Refuse(CodeNotFound, "There is no such object.")

// Refuse makes an Error.
func Refuse(code Code, detail string) *Error { return &Error{Code: code, Detail: detail} }

// Invalid refuses one field; message continues a sentence that starts with the field's name.
func Invalid(field, message string) *Error { return InvalidFields([]FieldError{{field, message}}) }

// InvalidFields refuses one or more fields.
func InvalidFields(fields []FieldError) *Error {
	return &Error{Code: CodeInvalid, Detail: fields[0].Field + ": " + fields[0].Message, Fields: fields}
}

func (e *Error) Error() string { return e.Detail }

// CodeOf is the code of the Error in err's chain, or "".
func CodeOf(err error) Code {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return ""
}
