package handlers

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const problemType = "application/problem+json"

// Problem is an error as RFC 9457 has it. It never repeats a submitted value.
type Problem struct {
	Type          string              `json:"type" example:"about:blank"`
	Title         string              `json:"title"`
	Status        int                 `json:"status"`
	Detail        string              `json:"detail"`
	Code          models.Code         `json:"code" example:"invalid_request"`
	Retryable     bool                `json:"retryable" doc:"Send the same request, with the same key, after Retry-After."`
	Errors        []models.FieldError `json:"errors,omitempty"`
	PaymentIntent string              `json:"payment_intent,omitempty" doc:"With order_has_payment, the payment in the way."`
}

var statuses = map[models.Code]int{
	models.CodeKeyMissing:           http.StatusBadRequest,
	models.CodeMalformed:            http.StatusBadRequest,
	models.CodeUnauthorized:         http.StatusUnauthorized,
	models.CodeForbidden:            http.StatusForbidden,
	models.CodeNotFound:             http.StatusNotFound,
	models.CodeMethodNotAllowed:     http.StatusMethodNotAllowed,
	models.CodeKeyReused:            http.StatusConflict,
	models.CodeOrderHasPayment:      http.StatusConflict,
	models.CodeNotCancelable:        http.StatusConflict,
	models.CodeNotRefundable:        http.StatusConflict,
	models.CodeConflict:             http.StatusConflict,
	models.CodeVersionMismatch:      http.StatusPreconditionFailed,
	models.CodeTooLarge:             http.StatusRequestEntityTooLarge,
	models.CodeUnsupportedMediaType: http.StatusUnsupportedMediaType,
	models.CodeInvalid:              http.StatusUnprocessableEntity,
	models.CodeRequestExpired:       http.StatusUnprocessableEntity,
	models.CodeNoGateway:            http.StatusUnprocessableEntity,
	models.CodeExceedsBalance:       http.StatusUnprocessableEntity,
	models.CodeRequestTimeout:       http.StatusRequestTimeout,
	models.CodeOverloaded:           http.StatusTooManyRequests,
	models.CodeInternal:             http.StatusInternalServerError,
	models.CodeUnavailable:          http.StatusServiceUnavailable,
	models.CodeGatewayUnavailable:   http.StatusServiceUnavailable,
}

var (
	errInternal    = models.Refuse(models.CodeInternal, "Something went wrong on our side. Send the same request again.")
	errUnavailable = models.Refuse(models.CodeUnavailable, "The database is not available. Send the same request again.")
	errUnreadable  = models.Refuse(models.CodeMalformed, "The body could not be read to its end.")
)

// The libraries' own messages quote the request, so only their status is used.
var byStatus = map[int]*models.Error{
	http.StatusBadRequest:            models.Refuse(models.CodeMalformed, "The body must be valid JSON in UTF-8, with no member given twice."),
	http.StatusNotFound:              models.Refuse(models.CodeNotFound, "There is nothing at this path."),
	http.StatusMethodNotAllowed:      models.Refuse(models.CodeMethodNotAllowed, "This path does not take that method."),
	http.StatusRequestTimeout:        models.Refuse(models.CodeRequestTimeout, "The body did not arrive in time."),
	http.StatusRequestEntityTooLarge: models.Refuse(models.CodeTooLarge, "The body is over the limit: 64 KiB for API calls, 1 MiB for webhooks, 256 MiB for statements."),
	http.StatusUnsupportedMediaType:  models.Refuse(models.CodeUnsupportedMediaType, "Send Content-Type: application/json."),
}

func newProblem(e *models.Error) *Problem {
	status := statuses[e.Code]
	return &Problem{
		Type: "about:blank", Title: http.StatusText(status), Status: status, Detail: e.Detail, Code: e.Code,
		Retryable: status >= 500 || status == http.StatusRequestTimeout || status == http.StatusTooManyRequests,
		Errors:    e.Fields, PaymentIntent: e.Payment,
	}
}

func (p *Problem) Error() string { return p.Detail }

// GetStatus is for huma.
func (p *Problem) GetStatus() int { return p.Status }

// ContentType is for huma.
func (p *Problem) ContentType(string) string { return problemType }

// GetHeaders are those that go with the problem.
func (p *Problem) GetHeaders() http.Header {
	switch {
	case p.Code == models.CodeGatewayUnavailable:
		return http.Header{"Retry-After": {"5"}}
	case p.Retryable:
		return http.Header{"Retry-After": {"1"}}
	case p.Code == auth.ErrUnauthorized.Code:
		return http.Header{"Www-Authenticate": {"Bearer"}}
	}
	return nil
}

// problem is the one place where an error becomes HTTP. It logs those that are our fault.
func (s *Server) problem(route string, err error) *Problem {
	if refusal, ok := errors.AsType[*models.Error](err); ok {
		return newProblem(refusal)
	}
	if routing, ok := errors.AsType[*echo.HTTPError](err); ok && byStatus[routing.Code] != nil {
		return newProblem(byStatus[routing.Code])
	}
	if errors.Is(err, context.Canceled) {
		return newProblem(byStatus[http.StatusRequestTimeout]) // the caller has gone
	}
	s.Telemetry.Log.Error("request failed", "route", route, "error", err)
	if store.Unavailable(err) {
		return newProblem(errUnavailable)
	}
	return newProblem(errInternal)
}

func (s *Server) writeError(err error, c echo.Context) {
	p := s.problem(c.Path(), err)
	if c.Response().Committed {
		return
	}
	for name, values := range p.GetHeaders() {
		c.Response().Header()[name] = values
	}
	c.Response().Header().Set("Content-Type", problemType)
	_ = c.JSON(p.Status, p) // it fails only if the caller has gone
}

// libraryProblem stands in for huma's errors, which repeat the body, card number and all.
func libraryProblem(status int, causes []error) *Problem {
	if refusal := byStatus[status]; refusal != nil {
		return newProblem(refusal)
	}
	var fields models.FieldErrors
	for _, cause := range causes {
		if detail, ok := errors.AsType[*huma.ErrorDetail](cause); ok {
			fields = append(fields, fieldError(detail))
		}
	}
	switch {
	case status == http.StatusUnprocessableEntity && len(fields) > 0:
		const most = 20
		return newProblem(models.InvalidFields(fields[:min(len(fields), most)]))
	case len(causes) > 0:
		return newProblem(errUnreadable)
	}
	return newProblem(errInternal)
}

func fieldError(detail *huma.ErrorDetail) models.FieldError {
	field, message := detail.Location, detail.Message
	if name, ok := strings.CutPrefix(message, "expected required property "); ok {
		field, message = field+"."+strings.TrimSuffix(name, " to be present"), "is required"
	}
	if _, name, ok := strings.Cut(field, "."); ok {
		field = name // without "body" or "query"
	}
	_, isNumber := detail.Value.(float64)
	switch {
	case field == "amount" && isNumber:
		message = `must be a decimal string such as "150.00", not a JSON number, which other APIs read as cents`
	case message == "unexpected property", strings.HasPrefix(message, "unknown query"):
		message = "is not a known field"
	case strings.HasSuffix(message, " parameter is missing"):
		message = "is required"
	case message != "is required" && !strings.HasPrefix(message, "expected "):
		message = "is not valid" // a parser's message may quote the value
	}
	return models.FieldError{Field: models.Storable(field), Message: message}
}
