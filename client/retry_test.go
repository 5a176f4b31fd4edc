package client_test

import (
	"context"
	"errors"
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/client"
)

func TestPassingFaultsAreRetriedWithTheSameKeyAndBytes(t *testing.T) {
	t.Parallel()
	for name, fault := range map[string]http.HandlerFunc{
		"cut connection":     cut,
		"time-out":           hang,
		"half a body":        answer(201, `{"id":`),
		"someone else's 200": answer(200, `{"login":true}`),
		"proxy's 502":        answer(502, "<html>"),
		"408":                problem(408, client.CodeRequestTimeout),
		"429":                problem(429, client.CodeOverloaded),
		"500":                problem(500, client.CodeInternal),
		"503":                problem(503, client.CodeGatewayUnavailable),
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			server := serve(t, fault, answer(201, succeeded))
			payment, err := server.client(t, client.WithAttemptTimeout(time.Second)).CreatePayment(t.Context(), "k1", order)
			require.NoError(t, err)
			require.Equal(t, client.StatusSucceeded, payment.Status)
			require.Len(t, server.received(), 2)
			for _, request := range server.received() {
				require.Equal(t, "k1", request.header.Get("Idempotency-Key"))
				require.Equal(t, "Bearer sk_test", request.header.Get("Authorization"))
				require.Equal(t, `{"amount":"150.00","currency":"ZMW","method":{"type":"mobile_money","phone":"096 123 4567"},"order_id":"order-1042"}`, request.body)
			}
		})
	}
}

func TestARefusalSpeaksOfItsOwnAttempt(t *testing.T) {
	t.Parallel()
	for _, tt := range []struct {
		status          int
		code            client.Code
		unknownAfterCut bool
	}{
		{301, "", true},
		{401, client.CodeUnauthorized, true},
		{403, client.CodeForbidden, true},
		{409, client.CodeIdempotencyKeyReused, true},
		{409, client.CodeOrderHasPayment, false},
		{422, client.CodeInvalidRequest, false},
		{422, client.CodeRequestExpired, false},
	} {
		t.Run(fmt.Sprint(tt.status, tt.code), func(t *testing.T) {
			t.Parallel()
			refusal := problem(tt.status, tt.code, "Location", "/elsewhere")
			server := serve(t, refusal, cut, refusal)
			c := server.client(t)

			_, err := c.CreatePayment(t.Context(), "k1", order)
			require.ErrorContains(t, err, fmt.Sprint(tt.status))
			require.Equal(t, tt.code, client.CodeOf(err))
			require.NotErrorIs(t, err, client.ErrOutcomeUnknown)
			require.Len(t, server.received(), 1)

			// This cut is on a reused connection, where net/http would resend without saying so.
			_, err = c.CreatePayment(t.Context(), "k2", order)
			require.Equal(t, tt.code, client.CodeOf(err))
			require.Equal(t, tt.unknownAfterCut, errors.Is(err, client.ErrOutcomeUnknown))
			require.Len(t, server.received(), 3)
		})
	}
}

func TestGivingUpSaysWhetherMoneyMayHaveMoved(t *testing.T) {
	t.Parallel()
	down := serve(t, cut)
	down.Close()
	for name, tt := range map[string]struct {
		server  *script
		unknown bool
	}{
		"never answered":      {serve(t, cut), true},
		"server errors":       {serve(t, problem(500, client.CodeInternal)), true},
		"replay, then no use": {serve(t, answer(201, pending, "Idempotent-Replayed", "true"), cut), true},
		"turned away":         {serve(t, problem(503, client.CodeGatewayUnavailable)), false},
		"never connected":     {down, false},
	} {
		_, err := tt.server.client(t, client.WithRetryFor(20*time.Millisecond)).CreatePayment(t.Context(), "k1", order)
		require.Error(t, err, name)
		require.Equal(t, tt.unknown, errors.Is(err, client.ErrOutcomeUnknown), name)
	}
}

func TestCancellingTheContextMidRequestLeavesTheOutcomeUnknown(t *testing.T) {
	t.Parallel()
	ctx, cancel := context.WithCancel(t.Context())
	server := serve(t, func(w http.ResponseWriter, r *http.Request) { cancel(); hang(w, r) })
	_, err := server.client(t).CreateRefund(ctx, "k1", "pay_1", client.RefundParams{All: true})
	require.ErrorIs(t, err, context.Canceled)
	require.ErrorIs(t, err, client.ErrOutcomeUnknown)
}

func TestRetryAfterIsHonoured(t *testing.T) {
	t.Parallel()
	server := serve(t, problem(429, client.CodeOverloaded, "Retry-After", "1"), answer(201, succeeded))
	_, err := server.client(t).CreatePayment(t.Context(), "k1", order)
	require.NoError(t, err)
	require.GreaterOrEqual(t, server.received()[1].at.Sub(server.received()[0].at), time.Second)
}

func TestATokenSourceRenewsAfter401(t *testing.T) {
	t.Parallel()
	server := serve(t, problem(401, client.CodeUnauthorized), answer(201, succeeded))
	issued := 0
	c := server.client(t, client.WithTokenSource(func(context.Context) (string, error) {
		issued++
		return fmt.Sprint("ct_", issued), nil
	}))
	_, err := c.CreatePayment(t.Context(), "k1", order)
	require.NoError(t, err)
	require.Equal(t, "Bearer ct_2", server.received()[1].header.Get("Authorization"))
}

func TestBadArgumentsAreRefusedBeforeAnyRequest(t *testing.T) {
	t.Parallel()
	server := serve(t, answer(201, succeeded))
	c := server.client(t)
	for _, key := range []string{"", " ", "clé", "a\nb", strings.Repeat("k", 256)} {
		_, err := c.CreatePayment(t.Context(), key, order)
		require.ErrorContains(t, err, "idempotency key")
	}
	_, err := c.Payment(t.Context(), "")
	require.ErrorContains(t, err, "id is empty")
	require.Empty(t, server.received())

	_, err = client.New("pay.example.com", "sk_test")
	require.ErrorContains(t, err, "base URL")
	_, err = client.New(server.URL, "")
	require.ErrorContains(t, err, "token is empty")
}
