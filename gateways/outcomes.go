package gateways

import (
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// ErrForeign is an answer about another reference, or from the other of live and test mode.
var ErrForeign = errors.New("the gateway answered about another reference or mode")

// A gateway's free text may name the payer, so only what looks like a code is logged or kept.
var codeShape = regexp.MustCompile(`^[A-Za-z0-9_.-]{1,64}$`)

// Code is a gateway's status or error code, or "" if the text is anything more.
func Code[T ~string](text T) string {
	if codeShape.MatchString(string(text)) {
		return string(text)
	}
	return ""
}

// SendFailed is the result of a send that got no reply. It is only for the
// error of the very request that can move money.
func SendFailed(err error) (models.Observation, error) {
	if errors.Is(err, ErrUnsent) {
		return models.Observation{Outcome: models.OutcomeUnsent, Evidence: "not sent"}, err
	}
	return models.Observation{Evidence: "no reply"}, err
}

// TurnedAway is the result of a send that was stopped at the door, as by a throttle.
func TurnedAway[T ~string](status int, code T) (models.Observation, error) {
	evidence := describe(status, code)
	return models.Observation{Outcome: models.OutcomeUnsent, Evidence: evidence}, fmt.Errorf("%w: %s", ErrUnsent, evidence)
}

// Unexpected is the result of a reply that shows trouble and says nothing of the money.
func Unexpected[T ~string](status int, code T) (models.Observation, error) {
	evidence := describe(status, code)
	return models.Observation{Evidence: evidence}, errors.New("unexpected reply from the gateway: " + evidence)
}

// Refused is the definite refusal of one send.
func Refused[T ~string](why models.FailureCode, status int, code T) models.Observation {
	evidence := describe(status, code)
	gatewayCode := Code(code)
	if gatewayCode == "" {
		gatewayCode = evidence
	}
	return models.Observation{Outcome: models.OutcomeRefused, Evidence: evidence, Failure: models.NewFailure(why, gatewayCode)}
}

// Pending says that the gateway has it and has not finished.
func Pending[T ~string](reason models.PendingReason, evidence T) models.Observation {
	return models.Observation{Outcome: models.OutcomePending, Reason: reason, Evidence: Code(evidence)}
}

func describe[T ~string](status int, code T) string {
	text := "HTTP " + strconv.Itoa(status)
	if code := Code(code); code != "" {
		text += " " + code
	}
	return text
}

// QueryEach is QueryRefunds for a gateway that is asked about one refund at a time.
func QueryEach(refunds []models.Refund, query func(*models.Refund) (models.Observation, error)) ([]models.Observation, error) {
	var seen []models.Observation
	var trouble error
	for i := range refunds {
		o, err := query(&refunds[i])
		if err != nil {
			trouble = err
			continue
		}
		o.RefundID = refunds[i].ID
		seen = append(seen, o)
	}
	return seen, trouble
}

// WithMissing adds OutcomeNotFound for each asked refund that a complete listing lacks.
func WithMissing(listed []models.Observation, asked []models.Refund) []models.Observation {
	known := make(map[any]bool, 2*len(listed))
	for _, o := range listed {
		known[o.RefundID], known[o.GatewayID] = true, o.GatewayID != ""
	}
	for _, r := range asked {
		if !known[r.ID] && !known[r.GatewayID] {
			listed = append(listed, models.Observation{Outcome: models.OutcomeNotFound, Evidence: "not listed", RefundID: r.ID})
		}
	}
	return listed
}

// NotRefundable refuses a refund that the gateway cannot make.
func NotRefundable(detail string) error { return models.Refuse(models.CodeNotRefundable, detail) }

// CheckReversal refuses what a gateway cannot do if it only undoes a whole payment, named by its receipt.
func CheckReversal(p *models.Payment, amount decimal.Decimal) error {
	switch {
	case !amount.Equal(p.Amount):
		return NotRefundable("This gateway refunds only the whole payment, not a part of it.")
	case p.Receipt == "":
		return NotRefundable("The gateway has not yet given the receipt for this payment, which a refund needs.")
	}
	return nil
}

// ErrOneRefundAtATime refuses a refund at a gateway that cannot take it beside another of the same payment.
var ErrOneRefundAtATime = NotRefundable("This gateway takes one refund of a payment at a time, and another is still pending.")
