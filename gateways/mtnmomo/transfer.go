package mtnmomo

import (
	"cmp"
	"context"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const subscriptionHeader = "Ocp-Apim-Subscription-Key"

// product is Collection or Disbursement: the same calls under different keys.
type product struct {
	session         *gateways.Session
	path            string
	subscriptionKey string
	environment     string
}

type transfer struct {
	Amount              string `json:"amount"`
	Currency            string `json:"currency"`
	ExternalID          string `json:"externalId"`
	Payer               *party `json:"payer,omitempty"`
	PayerMessage        string `json:"payerMessage"`
	PayeeNote           string `json:"payeeNote"`
	ReferenceIDToRefund string `json:"referenceIdToRefund,omitempty"`
}

type party struct {
	Type string `json:"partyIdType"`
	ID   string `json:"partyId"`
}

type transferStatus struct {
	Status     gateways.Text `json:"status"`
	Reason     gateways.Text `json:"reason"` // a code, or an object that holds one
	Amount     gateways.Text `json:"amount"`
	Currency   gateways.Text `json:"currency"`
	ExternalID gateways.Text `json:"externalId"`
	Receipt    gateways.Text `json:"financialTransactionId"`
	Payee      *struct{}     `json:"payee"`
}

// reasons has the codes that mean more than gateway_refused, or that are definite as an HTTP error too.
var reasons = map[string]struct {
	failure     models.FailureCode
	refusesSend bool
}{
	"APPROVAL_REJECTED":              {models.FailRejectedByPayer, false},
	"PAYMENT_NOT_APPROVED":           {models.FailRejectedByPayer, false},
	"TRANSACTION_CANCELED":           {models.FailRejectedByPayer, false},
	"EXPIRED":                        {models.FailPayerTimedOut, false},
	"COULD_NOT_PERFORM_TRANSACTION":  {models.FailPayerTimedOut, false},
	"INTERNAL_PROCESSING_ERROR":      {models.FailGatewayRefused, false},
	"SERVICE_UNAVAILABLE":            {models.FailGatewayRefused, false},
	"NOT_ENOUGH_FUNDS":               {models.FailInsufficientFunds, true},
	"PAYER_LIMIT_REACHED":            {models.FailLimitReached, true},
	"PAYER_NOT_FOUND":                {models.FailInvalidMethod, true},
	"PAYEE_NOT_FOUND":                {models.FailInvalidMethod, true},
	"PAYEE_NOT_ALLOWED_TO_RECEIVE":   {models.FailGatewayRefused, true},
	"NOT_ALLOWED":                    {models.FailGatewayRefused, true},
	"NOT_ALLOWED_TARGET_ENVIRONMENT": {models.FailGatewayRefused, true},
	"INVALID_CURRENCY":               {models.FailGatewayRefused, true},
	"INVALID_CALLBACK_URL_HOST":      {models.FailGatewayRefused, true},

	"LOW_BALANCE_OR_PAYEE_LIMIT_REACHED_OR_NOT_ALLOWED": {models.FailInsufficientFunds, false},
}

// newTransfer writes the notes itself, because MTN refuses empty ones and ordinary punctuation.
func newTransfer(id uuid.UUID, money models.Money, kind string) transfer {
	note := kind + " " + models.Hex(id)
	return transfer{Amount: money.Fixed(), Currency: money.Currency, ExternalID: id.String(), PayerMessage: note, PayeeNote: note}
}

func (p *product) do(ctx context.Context, r gateways.Request) (gateways.Reply, error) {
	return p.session.Do(ctx, r.With(subscriptionHeader, p.subscriptionKey).With("X-Target-Environment", p.environment))
}

func (p *product) send(ctx context.Context, body transfer, callbackURL string) (models.Observation, error) {
	reply, err := p.do(ctx, gateways.Post(p.path, body).With("X-Reference-Id", body.ExternalID).With("X-Callback-Url", callbackURL))
	if err != nil {
		return gateways.SendFailed(err)
	}
	if reply.Status == http.StatusAccepted {
		return gateways.Pending(models.AwaitingPayer, "accepted"), nil
	}
	code := codeIn(reply.Body)
	reason, listed := reasons[code]
	switch {
	case code == "RESOURCE_ALREADY_EXIST":
		return gateways.Pending(models.AwaitingPayer, code), nil
	case reason.refusesSend, !listed && (reply.Status == http.StatusBadRequest || reply.Status == http.StatusForbidden):
		return gateways.Refused(reason.failure, reply.Status, code), nil
	}
	return gateways.Unexpected(reply.Status, code)
}

func (p *product) query(ctx context.Context, id uuid.UUID, currency string) (models.Observation, error) {
	reply, err := p.do(ctx, gateways.Get(p.path+"/"+id.String()))
	if err != nil {
		return models.Observation{}, err
	}
	var body transferStatus
	if !reply.OK() || !reply.Decode(&body) {
		// A 404 without this code comes from a router in front of MTN.
		code := codeIn(reply.Body)
		if reply.Status == http.StatusNotFound && code == "RESOURCE_NOT_FOUND" {
			return models.Observation{Outcome: models.OutcomeNotFound, Evidence: code}, nil
		}
		return gateways.Unexpected(reply.Status, code)
	}
	if body.ExternalID.Contradicts(id) {
		return models.Observation{}, gateways.ErrForeign
	}
	o := models.Observation{Evidence: gateways.Code(body.Status)}
	switch body.Status {
	case "SUCCESSFUL":
		o.Outcome, o.Receipt = models.OutcomeSucceeded, string(body.Receipt)
		o.Money = gateways.Reported(body.Amount, body.Currency, currency)
	case "FAILED":
		code := cmp.Or(gateways.Code(body.Reason), codeIn([]byte(body.Reason)))
		o.Outcome, o.Failure = models.OutcomeFailed, models.NewFailure(reasons[code].failure, code)
		o.Evidence = strings.TrimSpace("FAILED " + code)
	case "PENDING", "CREATED", "ONGOING":
		o.Outcome, o.Reason = models.OutcomePending, models.AwaitingPayer
	}
	return o, nil
}

func codeIn(errorBody []byte) string {
	var body struct {
		Code gateways.Text `json:"code"`
	}
	gateways.Decode(errorBody, &body)
	return gateways.Code(body.Code)
}
