package sandbox

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net/http"
	"time"
)

// controlRequest holds the members of every control but faults.
type controlRequest struct {
	Reference string `json:"reference"`
	Amount    string `json:"amount"`
	Refund    string `json:"refund"`
	Status    string `json:"status"`
	Gateway   string `json:"gateway"`
	URL       string `json:"url"`
}

func (s *Sandbox) controlRoutes() {
	for name, act := range map[string]func(controlRequest) error{
		"approve":         func(r controlRequest) error { return s.Approve(r.Reference) },
		"decline":         func(r controlRequest) error { return s.Decline(r.Reference) },
		"refund":          func(r controlRequest) error { return s.RefundInDashboard(r.Reference, r.Amount) },
		"settle_refund":   func(r controlRequest) error { return s.SettleRefund(r.Reference, r.Refund, r.Status) },
		"dispute":         func(r controlRequest) error { return s.Dispute(r.Reference) },
		"resend_callback": func(r controlRequest) error { return s.ResendCallback(r.Reference) },
		"webhook_url":     s.gatewayControl(func(r controlRequest) { s.SetWebhookURL(r.Gateway, r.URL) }),
		"expire_tokens":   s.gatewayControl(func(r controlRequest) { s.ExpireTokens(r.Gateway) }),
		"forget_idempotency_keys": func(controlRequest) error {
			s.ForgetIdempotencyKeys()
			return nil
		},
	} {
		s.control("POST /control/"+name, withBody(act))
	}
	s.control("POST /control/faults", withBody(s.injectFromJSON))
	s.control("DELETE /control/faults", func(*http.Request) (any, error) {
		s.ClearFaults()
		return object{}, nil
	})
	s.control("GET /control/charges", func(r *http.Request) (any, error) {
		if query := r.URL.Query(); query.Has("reference") {
			return object{"data": s.Charges(query.Get("reference"))}, nil
		}
		return object{"data": s.AllCharges()}, nil
	})
	s.control("GET /control/requests", func(*http.Request) (any, error) {
		counts := object{}
		for driver := range s.gateways {
			s.withGateway(driver, func(g *gateway) { counts[driver] = maps.Clone(g.requests) })
		}
		return counts, nil
	})
}

// control refuses requests from other sites' pages, which could otherwise aim
// callbacks from a developer's machine.
func (s *Sandbox) control(pattern string, handle func(*http.Request) (any, error)) {
	s.mux.Handle(pattern, http.NewCrossOriginProtection().Handler(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		r.Body = http.MaxBytesReader(w, r.Body, maxBodyBytes)
		switch body, err := handle(r); {
		case errors.Is(err, ErrNoCharge):
			respond(http.StatusNotFound, object{"error": err.Error()}).write(w)
		case err != nil:
			respond(http.StatusBadRequest, object{"error": err.Error()}).write(w)
		default:
			ok(body).write(w)
		}
	})))
}

func (s *Sandbox) gatewayControl(act func(controlRequest)) func(controlRequest) error {
	return func(r controlRequest) error {
		if s.gateways[r.Gateway] == nil {
			return unknownDriver(r.Gateway)
		}
		act(r)
		return nil
	}
}

func withBody[T any](act func(T) error) func(*http.Request) (any, error) {
	return func(r *http.Request) (any, error) {
		var request T
		body, err := io.ReadAll(r.Body)
		if err == nil && len(body) > 0 {
			err = decodeStrictly(body, &request)
		}
		if err != nil {
			return nil, fmt.Errorf("reading the body: %w", err)
		}
		return object{}, act(request)
	}
}

func decodeStrictly(body []byte, into any) error {
	decoder := json.NewDecoder(bytes.NewReader(body))
	decoder.DisallowUnknownFields()
	return decoder.Decode(into)
}

type faultRequest struct {
	Fault
	Duration string `json:"delay"`
}

func (s *Sandbox) injectFromJSON(r faultRequest) (err error) {
	if r.Delay, err = time.ParseDuration(cmp.Or(r.Duration, "0s")); err != nil {
		return errors.New(`delay must be a duration such as "1.5s"`)
	}
	return s.inject(r.Fault)
}
