package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
)

// CheckoutRequest names the one order and price that a token will be good for.
type CheckoutRequest struct {
	OrderID  string `json:"order_id" minLength:"1" maxLength:"255" example:"order-1042"`
	Amount   string `json:"amount" example:"150.00"`
	Currency string `json:"currency" example:"ZMW"`
}

// Checkout is a token for a phone or a browser.
type Checkout struct {
	CheckoutRequest
	Token     string              `json:"token"`
	ExpiresAt string              `json:"expires_at" format:"date-time"`
	Methods   []models.MethodType `json:"methods"`
}

type checkoutInput struct {
	Admitted
	Body CheckoutRequest
}

func (s *Server) checkoutRoutes() {
	register(s, auth.Merchant, huma.Operation{
		OperationID: "create-checkout", Method: http.MethodPost, Path: "/v1/checkouts", Tags: []string{"Checkouts"},
		DefaultStatus: http.StatusCreated, Summary: "Make a checkout token",
		Description: "For 15 minutes the token can create, list, read and cancel payments for this order at this price. " +
			"A checkout at a new price voids the order's older tokens.",
	}, s.createCheckout)
}

func (s *Server) createCheckout(ctx context.Context, in *checkoutInput) (*jsonOutput[Checkout], error) {
	var bad models.FieldErrors
	price := bad.Money(in.Body.Amount, in.Body.Currency)
	if bad.Text("order_id", in.Body.OrderID); len(bad) > 0 {
		return nil, bad.Err()
	}
	// No methods is no error: a phone needs a token to replay its key, even at a drained gateway.
	methods := append([]models.MethodType{}, s.Gateways.Methods(price.Currency)...)
	token, expires, err := s.Auth.CreateCheckout(ctx, in.caller, in.Body.OrderID, price)
	return &jsonOutput[Checkout]{Checkout{
		CheckoutRequest{in.Body.OrderID, price.Fixed(), price.Currency}, token, models.Timestamp(expires), methods,
	}}, err
}
