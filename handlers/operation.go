package handlers

import (
	"context"
	"net/http"
	"net/url"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/google/uuid"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
)

const (
	maxAPIBody      = 64 << 10
	bodyReadTimeout = 10 * time.Second
	jsonType        = "application/json"
	admittedKey     = "admitted"
)

// Admitted is what middleware has learnt of a request. Every input embeds it.
type Admitted struct {
	caller *auth.Caller
	key    string // on keyed calls
}

// Resolve is called by huma.
func (a *Admitted) Resolve(ctx huma.Context) []error {
	*a = *admitted(ctx)
	return nil
}

func admitted(ctx huma.Context) *Admitted {
	a, _ := humaecho.UnwrapV4(ctx).Get(admittedKey).(*Admitted)
	return a
}

// register adds an API call for the given roles. The caller is checked before the body is read.
func register[I, O any](s *Server, roles auth.Role, op huma.Operation, handle func(context.Context, *I) (*O, error)) {
	op.Security = securityFor(roles)
	op.MaxBodyBytes, op.BodyReadTimeout = maxAPIBody, bodyReadTimeout
	op.Middlewares = append(huma.Middlewares{s.allow(roles)}, op.Middlewares...)
	huma.Register(s.api, op, func(ctx context.Context, input *I) (*O, error) {
		output, err := handle(ctx, input)
		if err != nil {
			return nil, s.problem(op.Path, err)
		}
		return output, nil
	})
}

func (s *Server) allow(roles auth.Role) func(huma.Context, func(huma.Context)) {
	return func(ctx huma.Context, next func(huma.Context)) {
		var token string
		if scheme, rest, _ := strings.Cut(ctx.Header("Authorization"), " "); strings.EqualFold(scheme, "Bearer") {
			token = strings.TrimSpace(rest)
		}
		caller, err := s.Auth.Authenticate(token)
		if err == nil && caller.Role&roles == 0 {
			err = auth.ErrForbidden
		}
		c := humaecho.UnwrapV4(ctx)
		if query := c.Request().URL.RawQuery; err == nil && query != "" {
			err = checkQuery(query)
		}
		if err != nil {
			s.writeError(err, c)
			return
		}
		c.Set(admittedKey, &Admitted{caller: caller})
		next(ctx)
	}
}

// checkQuery refuses what the parser would drop in silence. Without its filter,
// a look-up for one order would answer with another's payment.
func checkQuery(raw string) error {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return models.Refuse(models.CodeMalformed, "The query string must be percent-encoded.")
	}
	for name, values := range query {
		switch {
		case len(values) > 1:
			return models.Invalid(models.Storable(name), "may be given only once")
		case values[0] == "" && (name == "idempotency_key" || name == "order_id" || name == "payment_intent"):
			return models.Invalid(name, "must not be empty")
		}
	}
	return nil
}

// keyed describes a call that takes an Idempotency-Key and answers 201 with a stored Reply of type T.
func keyed[T any](s *Server, op huma.Operation) huma.Operation {
	op.Method, op.DefaultStatus = http.MethodPost, http.StatusCreated
	op.Responses, op.Middlewares = responses[T](s, http.StatusCreated), huma.Middlewares{s.requireKey}
	op.Parameters = []*huma.Param{{
		Name: "Idempotency-Key", In: "header", Required: true,
		Description: "One attempt, named by the caller: 1 to 255 printable ASCII characters. It never expires. Send the same key on every retry.",
		Schema:      &huma.Schema{Type: huma.TypeString, MinLength: new(1), MaxLength: new(models.MaxKeyLength)},
	}}
	return op
}

// requireKey runs before the body is read. huma would call a missing header a 422.
func (s *Server) requireKey(ctx huma.Context, next func(huma.Context)) {
	c := humaecho.UnwrapV4(ctx)
	header := ctx.Header("Idempotency-Key")
	key, err := models.ParseKey(header)
	switch {
	case header == "":
		s.writeError(models.Refuse(models.CodeKeyMissing, "Send an Idempotency-Key header, and the same one on every retry."), c)
	case err != nil || len(c.Request().Header["Idempotency-Key"]) > 1:
		s.writeError(models.Refuse(models.CodeMalformed, "Send one Idempotency-Key header of 1 to 255 printable ASCII characters."), c)
	default:
		admitted(ctx).key = key
		next(ctx)
	}
}

// responses documents a body of type T that the handler writes as bytes.
func responses[T any](s *Server, status int) map[string]*huma.Response {
	body := func(mediaType string, t reflect.Type) map[string]*huma.MediaType {
		return map[string]*huma.MediaType{mediaType: {Schema: s.api.OpenAPI().Components.Schemas.Schema(t, true, "")}}
	}
	return map[string]*huma.Response{
		strconv.Itoa(status): {Description: http.StatusText(status), Content: body(jsonType, reflect.TypeFor[T]())},
		"default":            {Description: "Error", Content: body(problemType, reflect.TypeFor[Problem]())},
	}
}

// pathID reads an id from a path. A malformed one names nothing.
func pathID(prefix, text string) (uuid.UUID, error) {
	id, ok := models.ParseID(prefix, text)
	if !ok {
		return uuid.Nil, models.ErrNotFound
	}
	return id, nil
}
