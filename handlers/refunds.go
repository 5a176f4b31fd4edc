package handlers

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
)

const refundsPath = "/v1/refunds"

func (s *Server) refundRoutes() {
	tags := []string{"Refunds"}
	register(s, auth.Merchant, keyed[models.RefundView](s, huma.Operation{
		OperationID: "create-refund", Path: paymentsPath + "/{id}/refunds", Tags: tags, Summary: "Refund some or all of a payment",
	}), s.createRefund)
	register(s, auth.Merchant|auth.Finance, huma.Operation{
		OperationID: "list-refunds", Method: http.MethodGet, Path: paymentsPath + "/{id}/refunds", Tags: tags,
		Summary: "List a payment's refunds, oldest first",
	}, s.listRefunds)
	register(s, auth.Merchant|auth.Finance, huma.Operation{
		OperationID: "get-refund", Method: http.MethodGet, Path: refundsPath + "/{id}", Tags: tags, Summary: "Read a refund",
	}, s.getRefund)
}

type refundInput struct {
	OnePayment
	Body models.RefundRequest
}

func (s *Server) createRefund(ctx context.Context, in *refundInput) (*createdOutput, error) {
	id, err := pathID(models.PaymentPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	reply, err := s.Payments.Refund(ctx, in.caller, id, in.key, in.Body)
	return created(refundsPath, reply), err
}

func (s *Server) listRefunds(_ context.Context, in *pagedPaymentInput) (*jsonOutput[Page[models.RefundView]], error) {
	var first uint16
	p, err := s.payment(in.OnePayment)
	if err := cmp.Or(err, in.readCursor(&first)); err != nil {
		return nil, err
	}
	return newPage(p.Refunds[min(int(first), len(p.Refunds)):], in.Limit,
		func(r models.Refund) models.RefundView { return p.RefundView(&r) },
		func(models.Refund) any { return int(first) + in.Limit }), nil
}

type getRefundInput struct {
	Admitted
	ID string `path:"id"`
}

func (s *Server) getRefund(ctx context.Context, in *getRefundInput) (*jsonOutput[models.RefundView], error) {
	id, err := pathID(models.RefundPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	p, err := s.Payments.GetRefund(ctx, in.caller, id)
	if err != nil {
		return nil, err
	}
	return &jsonOutput[models.RefundView]{p.RefundView(p.Refund(id))}, nil
}
