package sandbox

import (
	"crypto/sha256"
	"encoding/json"
	"net/http"
	"net/url"
	"strings"
)

type stripe struct{ simulator }

func newStripe(s simulator) protocol { return stripe{s} }

func (s stripe) routes() {
	for pattern, endpoint := range map[string]struct {
		op     string
		handle handler
	}{
		"POST /v1/payment_intents":              {OpCreate, s.idempotent(s.create)},
		"POST /v1/payment_intents/{id}/confirm": {OpCreate, s.idempotent(s.onIntent(s.confirm))},
		"POST /v1/payment_intents/{id}/cancel":  {OpCancel, s.idempotent(s.onIntent(s.cancel))},
		"GET /v1/payment_intents/{id}":          {OpQuery, s.onIntent(s.query)},
		"GET /v1/payment_intents":               {OpList, s.listIntents},
		"POST /v1/refunds":                      {OpRefund, s.idempotent(s.refund)},
		"GET /v1/refunds/{id}":                  {OpRefundQuery, s.queryRefund},
		"GET /v1/refunds":                       {OpRefundQuery, s.listRefunds},
		"GET /v1/balance_transactions":          {OpList, s.listBalanceTransactions},
		"GET /v1/balance":                       {OpAccount, s.balance},
	} {
		s.route(pattern, endpoint.op, s.guard(endpoint.handle))
	}
	s.servePage(func(*charge) bool { return false })
}

type stripeError struct {
	Type        string        `json:"type"`
	Code        string        `json:"code,omitempty"`
	DeclineCode string        `json:"decline_code,omitempty"`
	Param       string        `json:"param,omitempty"`
	Message     string        `json:"message"`
	Intent      *stripeIntent `json:"payment_intent,omitempty"`
}

func (e stripeError) reply(status int) reply { return respond(status, object{"error": e}) }

func stripeInvalid(code, param, message string) stripeError {
	return stripeError{Type: "invalid_request_error", Code: code, Param: param, Message: message}
}

func stripeRefusal(code, param, message string) reply {
	return stripeInvalid(code, param, message).reply(http.StatusBadRequest)
}

func stripeMissing(status int, param string) reply {
	return stripeInvalid("resource_missing", param, "No such "+param+".").reply(status)
}

func (stripe) errorBody(status int) any {
	failure := stripeInvalid("", "", http.StatusText(status))
	switch {
	case status >= http.StatusInternalServerError:
		failure.Type = "api_error"
	case status == http.StatusTooManyRequests:
		failure.Code = "rate_limit"
	case status == http.StatusConflict:
		failure.Code = "idempotency_key_in_use"
	}
	return failure.reply(status).body
}

// guard admits the secret key or, for one intent, the publishable key with that intent's secret.
func (s stripe) guard(next handler) handler {
	return func(c *call) reply {
		var err error
		if c.form, err = url.ParseQuery(c.URL.RawQuery + "&" + string(c.body)); err != nil {
			return stripeRefusal("", "", "The parameters are not form-encoded.")
		}
		payer := c.bearer() == StripePublishableKey && !strings.HasSuffix(c.URL.Path, "/cancel") &&
			c.form.Get("client_secret") == clientSecret(c.PathValue("id")) && strings.HasPrefix(c.PathValue("id"), "pi_")
		if !payer && c.bearer() != StripeSecretKey && !c.hasBasicAuth(StripeSecretKey, "") {
			return stripeInvalid("", "", "Invalid API Key provided.").reply(http.StatusUnauthorized)
		}
		return next(c)
	}
}

// idempotencyKey is the first request under a key and, once it has ended, its reply.
type idempotencyKey struct {
	request [sha256.Size]byte
	status  int
	body    json.RawMessage
}

func (s stripe) idempotent(next handler) handler {
	return func(c *call) reply {
		name := c.Header.Get("Idempotency-Key")
		if name == "" {
			return next(c)
		}
		request := sha256.Sum256([]byte(c.URL.Path + "?" + c.form.Encode()))
		switch key := s.g.keys[name]; {
		case key == nil:
			key = &idempotencyKey{request: request}
			s.g.keys[name] = key
			return s.remember(c, name, key, next(c))
		case key.request != request:
			return stripeError{Type: "idempotency_error", Message: "This key was first used with other parameters."}.reply(http.StatusBadRequest)
		case key.status == 0:
			return respond(http.StatusConflict, s.errorBody(http.StatusConflict))
		default:
			return reply{status: key.status, body: key.body, header: http.Header{"Idempotent-Replayed": {"true"}}}
		}
	}
}

func (s stripe) remember(c *call, name string, key *idempotencyKey, answer reply) reply {
	if finish := answer.later; finish != nil {
		return reply{later: func() reply { return s.remember(c, name, key, finish()) }}
	}
	// Parameters are checked before the idempotency layer, so their errors are not stored.
	body, _ := answer.body.(object)
	if failure, failed := body["error"].(stripeError); failed && failure.Param != "" {
		delete(s.g.keys, name)
		return answer
	}
	if c.fault.Kind == StatusStored {
		answer = s.injectedError(c)
	}
	key.status, key.body = answer.status, encode(answer.body)
	return respond(key.status, key.body)
}

func (c *call) metadata() map[string]string {
	metadata := map[string]string{}
	for name := range c.form {
		if key, found := strings.CutPrefix(name, "metadata["); found {
			metadata[strings.TrimSuffix(key, "]")] = c.form.Get(name)
		}
	}
	return metadata
}

// expands reads expand[]=… and the numbered form that stripe-go sends.
func (c *call) expands(path string) bool {
	for name, values := range c.form {
		for _, value := range values {
			if strings.HasPrefix(name, "expand[") && strings.HasPrefix(value+".", path+".") {
				return true
			}
		}
	}
	return false
}
