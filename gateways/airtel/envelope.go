package airtel

import (
	"cmp"
	"net/http"
	"slices"
	"strings"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// envelope is any reply. Refusals come inside HTTP 200, and its parts can contradict each other.
type envelope struct {
	httpStatus int
	Data       struct {
		Transaction struct {
			ID      gateways.Text `json:"id"`
			Status  string        `json:"status"`
			Receipt gateways.Text `json:"airtel_money_id"`
		} `json:"transaction"`
		Key string `json:"key"`
	} `json:"data"`
	Status struct {
		Code         gateways.Text `json:"code"`
		Message      string        `json:"message"`
		ResultCode   gateways.Text `json:"result_code"`
		ResponseCode gateways.Text `json:"response_code"`
		Success      gateways.Text `json:"success"`
	} `json:"status"`
	RouterCode gateways.Text `json:"status_code"` // errors from the API gateway skip the envelope
}

const (
	inProcess    = "DP00800001006"
	badSignature = "DP00800001026"
	overloaded   = "DP00800001005" // means no PIN, no such number, no such transaction or an outage
	duplicateID  = "ESB000041"
	callWorked   = "ESB000010"
)

// declines end a payment, whichever call reports them.
var declines = map[gateways.Text]models.FailureCode{
	"DP00800001002": models.FailAuthentication,
	"DP00800001003": models.FailLimitReached,
	"DP00800001004": models.FailLimitReached,
	"DP00800001007": models.FailInsufficientFunds,
	"DP008001021":   models.FailInsufficientFunds,
	"DP00800001008": models.FailDeclined,
	"DP00800001009": models.FailDeclined,
	"DP00800001013": models.FailDeclined,
	"DP008001013":   models.FailDeclined,
	"DP00800001010": models.FailGatewayRefused,
	"DP008001016":   models.FailGatewayRefused,
	"DP00800001029": models.FailPayerTimedOut,
}

// These refuse the one call. On an enquiry they say nothing of the payment.
var (
	badNumber = []gateways.Text{"ESB000033", "ESB000036"}
	badCall   = []gateways.Text{
		badSignature, "ESB000011", "ESB000034", "ESB000035", "ESB000039",
		"ROUTER001", "ROUTER003", "ROUTER005", "ROUTER006", "ROUTER007", "ROUTER112", "ROUTER114", "ROUTER115", "ROUTER116", "ROUTER119",
	}
)

// ambiguous codes outweigh any that stands beside them.
var ambiguous = []gateways.Text{"DP00800001000", "DP008001023", "DP00800001024", "ROUTER117", duplicateID}

func (e envelope) codes() []gateways.Text {
	return []gateways.Text{e.Status.ResponseCode, e.Status.ResultCode, e.RouterCode, e.Status.Code}
}

func (e envelope) code() string { return gateways.Code(cmp.Or(e.codes()...)) }

func (e envelope) has(wanted ...gateways.Text) bool { return e.find(wanted) != "" }

func (e envelope) find(wanted []gateways.Text) gateways.Text {
	for _, code := range e.codes() {
		if slices.Contains(wanted, code) {
			return code
		}
	}
	return ""
}

// answered tells Airtel's own word from an outage or a wrong path.
func (e envelope) answered() bool {
	return e.httpStatus == http.StatusOK || e.httpStatus == http.StatusBadRequest
}

// prompted reads the reply to a create, where "SUCCESS" means only that the phone will ring.
func (e envelope) prompted() bool {
	if e.has(duplicateID) {
		return true
	}
	_, declined := declines[e.Status.ResponseCode]
	accepted := e.Status.Success == "true" || e.has(inProcess, callWorked) || strings.EqualFold(e.Data.Transaction.Status, "SUCCESS")
	return e.httpStatus == http.StatusOK && accepted && !declined && !e.has(overloaded) && !e.has(badCall...)
}

// refusal reads the reply to a send that was not accepted.
func (e envelope) refusal() (models.Observation, error) {
	why, declined := declines[e.Status.ResponseCode]
	code := e.Status.ResponseCode
	switch {
	case e.httpStatus == http.StatusForbidden:
		code = gateways.Text(e.code())
	case !e.answered() || e.has(ambiguous...):
		return gateways.Unexpected(e.httpStatus, e.code())
	case declined:
	case e.has(badNumber...):
		why, code = models.FailInvalidMethod, e.find(badNumber)
	case e.has(badCall...):
		code = e.find(badCall)
	case e.has(overloaded) && e.Status.Code == "400":
		why = models.FailInvalidMethod
	default:
		return gateways.Unexpected(e.httpStatus, e.code())
	}
	return gateways.Refused(why, e.httpStatus, code), nil
}

// standing reads the reply to an enquiry, where the transaction's own status outweighs the envelope.
func (e envelope) standing() (models.Observation, error) {
	transaction := e.Data.Transaction
	_, declined := declines[e.Status.ResponseCode]
	switch {
	case !e.answered():
	case transaction.Status == "TS":
		return models.Observation{Outcome: models.OutcomeSucceeded, Evidence: "TS", Receipt: string(transaction.Receipt)}, nil
	case transaction.Status == "TF":
		return e.failed("TF", models.FailDeclined), nil
	case transaction.Status == "TE":
		return e.failed("TE", models.FailPayerTimedOut), nil
	case transaction.Status == "TIP", transaction.Status == "TI":
		return gateways.Pending(models.AwaitingPayer, transaction.Status), nil
	case transaction.Status != "", e.has(ambiguous...):
		return models.Observation{Evidence: cmp.Or(gateways.Code(transaction.Status), e.code())}, nil
	case e.notFound():
		return models.Observation{Outcome: models.OutcomeNotFound, Evidence: e.code()}, nil
	case declined:
		return e.failed(e.code(), ""), nil
	case e.has(inProcess):
		return gateways.Pending(models.AwaitingPayer, inProcess), nil
	}
	return gateways.Unexpected(e.httpStatus, e.code())
}

func (e envelope) notFound() bool {
	message := strings.ToLower(strings.ReplaceAll(e.Status.Message, " ", ""))
	return e.has("DP00800001025", "ESB000045") || e.has(overloaded) && strings.Contains(message, "transactionnotfound")
}

func (e envelope) failed(status string, otherwise models.FailureCode) models.Observation {
	failure := models.NewFailure(otherwise, status)
	if why, declined := declines[e.Status.ResponseCode]; declined {
		failure = models.NewFailure(why, string(e.Status.ResponseCode))
	} else if e.has(overloaded, "DP00800001024") && otherwise != "" {
		failure = models.NewFailure(models.FailPayerTimedOut, e.code())
	}
	return models.Observation{Outcome: models.OutcomeFailed, Evidence: status, Failure: failure}
}
