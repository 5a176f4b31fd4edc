package pawapay

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// request is a deposit or a refund. A refund without an amount would return everything.
type request struct {
	RefundID  string `json:"refundId,omitempty"`
	DepositID string `json:"depositId"`
	Amount    string `json:"amount"` // without trailing zeros, which the API's pattern excludes
	Currency  string `json:"currency"`
	Payer     *payer `json:"payer,omitempty"`
}

type payer struct {
	Type    string  `json:"type"`
	Account account `json:"accountDetails"`
}

type account struct {
	PhoneNumber string `json:"phoneNumber"`
	Provider    string `json:"provider"`
}

// transfer is a reply to a request, a look-up with its Data, or a callback.
type transfer struct {
	DepositID gateways.Text `json:"depositId"`
	RefundID  gateways.Text `json:"refundId"`
	Status    string        `json:"status"`
	Amount    gateways.Text `json:"amount"`
	Currency  gateways.Text `json:"currency"`
	Receipt   gateways.Text `json:"providerTransactionId"`
	Failure   struct {
		Code string `json:"failureCode"`
	} `json:"failureReason"`
	Data *transfer `json:"data"`
}

var failures = map[string]models.FailureCode{
	"PAYMENT_NOT_APPROVED":        models.FailPayerTimedOut,
	"INSUFFICIENT_BALANCE":        models.FailInsufficientFunds,
	"PAWAPAY_WALLET_OUT_OF_FUNDS": models.FailInsufficientFunds,
	"PAYER_LIMIT_REACHED":         models.FailLimitReached,
	"WALLET_LIMIT_REACHED":        models.FailLimitReached,
	"AMOUNT_OUT_OF_BOUNDS":        models.FailLimitReached,
	"PAYER_NOT_FOUND":             models.FailInvalidMethod,
	"RECIPIENT_NOT_FOUND":         models.FailInvalidMethod,
	"INVALID_PHONE_NUMBER":        models.FailInvalidMethod,
}

func (d *driver) send(ctx context.Context, path string, body request) (models.Observation, error) {
	reply, err := d.client.Do(ctx, gateways.Post(path, body).WithBearer(d.APIToken))
	if err != nil {
		return gateways.SendFailed(err)
	}
	var answer transfer
	reply.Decode(&answer)
	code := answer.Failure.Code
	rejected := reply.OK() && answer.Status == "REJECTED" ||
		code != "" && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusForbidden)
	switch {
	case reply.OK() && (answer.Status == "ACCEPTED" || answer.Status == "DUPLICATE_IGNORED"):
		return gateways.Pending(models.AwaitingPayer, answer.Status), nil
	case reply.Status == http.StatusUnauthorized, code == "NO_AUTHENTICATION", code == "AUTHENTICATION_ERROR":
		return gateways.TurnedAway(reply.Status, code)
	case rejected && code != "UNKNOWN_ERROR":
		return gateways.Refused(failures[code], reply.Status, code), nil
	}
	return gateways.Unexpected(reply.Status, code)
}

func (d *driver) query(ctx context.Context, path string, id uuid.UUID, currency string) (models.Observation, error) {
	reply, err := d.client.Do(ctx, gateways.Get(path+"/"+id.String()).WithBearer(d.APIToken))
	if err != nil {
		return models.Observation{}, err
	}
	var lookup transfer
	reply.Decode(&lookup)
	switch {
	case reply.OK() && lookup.Status == "NOT_FOUND":
		return models.Observation{Outcome: models.OutcomeNotFound, Evidence: lookup.Status}, nil
	case !reply.OK() || lookup.Data == nil:
		return gateways.Unexpected(reply.Status, lookup.Failure.Code)
	}
	found := lookup.Data
	if cmp.Or(found.RefundID, found.DepositID).Contradicts(id) {
		return models.Observation{}, gateways.ErrForeign
	}
	o := models.Observation{Evidence: gateways.Code(found.Status)}
	switch found.Status {
	case "COMPLETED":
		o.Outcome, o.Receipt = models.OutcomeSucceeded, string(found.Receipt)
		o.Money = gateways.Reported(found.Amount, found.Currency, currency)
	case "FAILED":
		code := gateways.Code(found.Failure.Code)
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(failures[code], code)
		o.Evidence = strings.TrimSpace("FAILED " + code)
	case "ACCEPTED", "PROCESSING", "SUBMITTED":
		o.Outcome, o.Reason = models.OutcomePending, models.AwaitingPayer
	case "IN_RECONCILIATION", "ENQUEUED":
		o.Outcome, o.Reason = models.OutcomePending, models.Processing
	}
	return o, nil
}
