package handlers

import (
	"context"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/payments"
)

const paymentsPath = "/v1/payment_intents"

func (s *Server) paymentRoutes() {
	tags := []string{"Payments"}
	register(s, auth.Merchant|auth.Checkout, keyed[models.PaymentIntentWithSecrets](s, huma.Operation{
		OperationID: "create-payment", Path: paymentsPath, Tags: tags, Summary: "Create a payment intent",
		Description: "Answers 201 whenever the payment exists, declined or not, within 4 s. The same key gets the first reply for ever.",
	}), s.createPayment)
	register(s, auth.Merchant|auth.Checkout|auth.Status|auth.Finance, huma.Operation{
		OperationID: "get-payment", Method: http.MethodGet, Path: paymentsPath + "/{id}", Tags: tags,
		Summary: "Read a payment intent, or wait for it to change", Responses: responses[models.PaymentIntentWithSecrets](s, http.StatusOK),
		Description: "Answers 304 while the version is the one in If-None-Match. Finance gets no next_action or status_token.",
	}, s.getPayment)
	register(s, auth.Merchant|auth.Checkout|auth.Finance, huma.Operation{
		OperationID: "list-payments", Method: http.MethodGet, Path: paymentsPath, Tags: tags,
		Summary: "List payment intents, newest first", RejectUnknownQueryParameters: true,
	}, s.listPayments)
	register(s, auth.Merchant|auth.Finance, huma.Operation{
		OperationID: "get-payment-history", Method: http.MethodGet, Path: paymentsPath + "/{id}/history", Tags: tags,
		Summary: "List a payment's changes, oldest first",
	}, s.paymentHistory)
	register(s, auth.Merchant|auth.Checkout, huma.Operation{
		OperationID: "cancel-payment", Method: http.MethodPost, Path: paymentsPath + "/{id}/cancel", Tags: tags,
		Summary: "Cancel a payment intent", Responses: responses[models.PaymentIntent](s, http.StatusOK),
		Description: "Asks the gateway first. Safe to repeat.",
	}, s.cancelPayment)
}

// OnePayment is the input of a call about the payment in its path.
type OnePayment struct {
	Admitted
	ID string `path:"id" example:"pay_3f6c1d528b7e4a199c045e2d7a61b0f8"`
}

func (s *Server) payment(in OnePayment) (*models.Payment, error) {
	id, err := pathID(models.PaymentPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	return s.Payments.Get(in.caller, id)
}

type createInput struct {
	Admitted
	Body models.PaymentRequest
}

type createdOutput struct {
	ContentType string `header:"Content-Type" hidden:"true"`
	Location    string `header:"Location"`
	ETag        string `header:"ETag"`
	Replayed    string `header:"Idempotent-Replayed" doc:"true if the key had arrived before."`
	Body        []byte
}

func created(path string, reply payments.Reply) *createdOutput {
	out := &createdOutput{ContentType: jsonType, Location: path + "/" + reply.ID, Body: reply.Body}
	if reply.Version > 0 {
		out.ETag = etag(reply.Version)
	}
	if reply.Replayed {
		out.Replayed = "true"
	}
	return out
}

func (s *Server) createPayment(ctx context.Context, in *createInput) (*createdOutput, error) {
	reply, err := s.Payments.Create(ctx, in.caller, in.key, &in.Body)
	return created(paymentsPath, reply), err
}

type getInput struct {
	OnePayment
	IfNoneMatch string `header:"If-None-Match"`
	Wait        int    `query:"wait" minimum:"0" maximum:"30" doc:"Seconds to hold the request until the version differs from If-None-Match or, without that, until an open payment's status changes."`
}

type paymentOutput struct {
	Status      int
	ContentType string `header:"Content-Type" hidden:"true"`
	ETag        string `header:"ETag"`
	RetryAfter  string `header:"Retry-After" doc:"While the payment is open, the seconds to wait before asking again."`
	Body        []byte
}

func (s *Server) getPayment(ctx context.Context, in *getInput) (*paymentOutput, error) {
	p, err := s.payment(in.OnePayment)
	if err == nil && in.Wait > 0 {
		ctx, cancel := context.WithTimeout(ctx, time.Duration(in.Wait)*time.Second)
		defer cancel()
		first := p.Status
		p, err = s.Payments.Wait(ctx, p, func(p *models.Payment) bool {
			if in.IfNoneMatch != "" {
				return !etagListed(in.IfNoneMatch, p.Version)
			}
			return !first.Open() || p.Status != first
		})
	}
	switch {
	case err != nil:
		return nil, err
	case etagListed(in.IfNoneMatch, p.Version):
		return s.show(p, nil)
	case in.caller.Role == auth.Finance:
		return s.show(p, p.View())
	}
	return s.show(p, p.ViewWithSecrets())
}

// show answers with a view of the payment or, given none, with 304.
func (s *Server) show(p *models.Payment, view any) (out *paymentOutput, err error) {
	out = &paymentOutput{Status: http.StatusNotModified, ETag: etag(p.Version)}
	if p.Status.Open() {
		// Clients slow down as the reconciler does: a fifth of the age, from 1 s to 30 s.
		out.RetryAfter = strconv.Itoa(min(max(int(s.Clock.Now().Sub(p.CreatedAt).Seconds())/5, 1), 30))
	}
	if view != nil {
		out.Status, out.ContentType = http.StatusOK, jsonType
		out.Body, err = json.Marshal(view)
	}
	return out, err
}

type cancelInput struct {
	OnePayment
	IfMatch string `header:"If-Match"`
	Body    *struct {
		Abandon bool `json:"abandon,omitempty" doc:"If it cannot be canceled, free its order and leave it pending. It may still be paid. Secret keys only."`
	}
}

func (s *Server) cancelPayment(ctx context.Context, in *cancelInput) (*paymentOutput, error) {
	id, err := pathID(models.PaymentPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	p, err := s.Payments.Cancel(ctx, in.caller, id, in.Body != nil && in.Body.Abandon, func(version int) bool {
		return in.IfMatch == "" || etagListed(in.IfMatch, version)
	})
	if err != nil {
		return nil, err
	}
	return s.show(p, p.View())
}

func etag(version int) string { return `"` + strconv.Itoa(version) + `"` }

// etagListed ignores weakness, which a compressing proxy adds to our tags.
func etagListed(header string, version int) bool {
	for tag := range strings.SplitSeq(header, ",") {
		tag = strings.Trim(strings.TrimPrefix(strings.TrimSpace(tag), "W/"), `"`)
		if tag == "*" || tag == strconv.Itoa(version) {
			return true
		}
	}
	return false
}
