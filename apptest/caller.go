package apptest

import (
	"bytes"
	"encoding/json"
	"flag"
	"io"
	"maps"
	"net/http"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

// Patience is how long a test waits for something that should happen.
const Patience = 40 * time.Second

// Main is the TestMain of a package that makes Worlds. Their tests mostly wait, so many run at once.
func Main(m *testing.M) {
	_ = flag.Set("test.parallel", "12") // the command line is parsed later, and overrides this
	dbtest.Main(m)
}

// Body is a JSON object to send.
type Body map[string]any

// MobileMoney is a request for ZMW 150.00 from a phone.
func MobileMoney(phone string) Body {
	return Body{"amount": "150.00", "currency": "ZMW", "method": Body{"type": "mobile_money", "phone": phone}}
}

// Card is a request for USD 50.00 from a card's token or, given "", through the gateway's sheet.
func Card(token string) Body {
	method := Body{"type": "card"}
	if token != "" {
		method["token"] = token
	}
	return Body{"amount": "50.00", "currency": "USD", "method": method}
}

// With is a copy with one member set.
func (b Body) With(name string, value any) Body {
	changed := maps.Clone(b)
	changed[name] = value
	return changed
}

// Caller makes requests to one replica with one token.
type Caller struct {
	URL   string
	Token string

	t      testing.TB
	client *http.Client
}

// NewCaller calls a payonce that is no part of a World, with no token.
func NewCaller(t testing.TB, url string) *Caller {
	client := &http.Client{Timeout: time.Minute, Transport: &http.Transport{}}
	t.Cleanup(client.CloseIdleConnections)
	return &Caller{URL: url, t: t, client: client}
}

// As is the same caller with another token; "" sends none.
func (c *Caller) As(token string) *Caller { return &Caller{c.URL, token, c.t, c.client} }

// Do makes a request. The body is nil, a string or bytes to send as they are, or
// a value to send as JSON. Headers are names and values in turn.
func (c *Caller) Do(method, path string, body any, headers ...string) *Response {
	c.t.Helper()
	var content []byte
	switch body := body.(type) {
	case nil:
	case string:
		content = []byte(body)
	case []byte:
		content = body
	default:
		var err error
		content, err = json.Marshal(body)
		require.NoError(c.t, err)
	}
	request, err := http.NewRequestWithContext(c.t.Context(), method, c.URL+path, bytes.NewReader(content))
	require.NoError(c.t, err)
	if body != nil {
		request.Header.Set("Content-Type", "application/json")
	}
	if c.Token != "" {
		request.Header.Set("Authorization", "Bearer "+c.Token)
	}
	for i := 0; i < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := c.client.Do(request)
	require.NoError(c.t, err)
	defer response.Body.Close()
	content, err = io.ReadAll(response.Body)
	require.NoError(c.t, err)
	return &Response{response.StatusCode, response.Header, content, c.t}
}

// Get makes a GET request.
func (c *Caller) Get(path string, headers ...string) *Response {
	c.t.Helper()
	return c.Do(http.MethodGet, path, nil, headers...)
}

// Post makes a POST request.
func (c *Caller) Post(path string, body any, headers ...string) *Response {
	c.t.Helper()
	return c.Do(http.MethodPost, path, body, headers...)
}

// Create asks for a payment under a key.
func (c *Caller) Create(key string, body any) *Response {
	c.t.Helper()
	return c.Post("/v1/payment_intents", body, "Idempotency-Key", key)
}

// Refund asks for a refund under a key.
func (c *Caller) Refund(paymentID, key string, body any) *Response {
	c.t.Helper()
	return c.Post("/v1/payment_intents/"+paymentID+"/refunds", body, "Idempotency-Key", key)
}

// Cancel asks for a payment to be canceled.
func (c *Caller) Cancel(paymentID string, body any, headers ...string) *Response {
	c.t.Helper()
	return c.Post("/v1/payment_intents/"+paymentID+"/cancel", body, headers...)
}

// Read gets a payment.
func (c *Caller) Read(paymentID string) Payment {
	c.t.Helper()
	return c.Get("/v1/payment_intents/" + paymentID).Payment()
}

// Await reads a payment until it has the given status.
func (c *Caller) Await(paymentID string, status models.Status) (p Payment) {
	c.t.Helper()
	Eventually(c.t, "the status "+string(status), func() bool {
		p = c.Read(paymentID)
		return p.Status == status
	})
	return p
}

// Eventually asks until the condition holds, on the test's own goroutine.
func Eventually(t testing.TB, what string, condition func() bool) {
	t.Helper()
	for giveUp := time.Now().Add(Patience); !condition(); time.Sleep(25 * time.Millisecond) {
		require.True(t, time.Now().Before(giveUp), "gave up waiting for %s", what)
	}
}

// Payment is a payment as its merchant reads it.
type Payment = models.PaymentIntentWithSecrets

// Response is a whole reply.
type Response struct {
	Status int
	Header http.Header
	Body   []byte

	t testing.TB
}

// Decode reads a 2xx reply's JSON, and fails the test on any other.
func Decode[T any](r *Response) (value T) {
	r.t.Helper()
	require.Equal(r.t, 2, r.Status/100, "%d %s", r.Status, r.Body)
	require.NoError(r.t, json.Unmarshal(r.Body, &value))
	return value
}

// List reads the data of a page.
func List[T any](r *Response) []T {
	r.t.Helper()
	return Decode[struct{ Data []T }](r).Data
}

// Payment reads a 2xx reply as a payment.
func (r *Response) Payment() Payment {
	r.t.Helper()
	return Decode[Payment](r)
}

// Problem fails the test unless the reply is the given error, and returns it.
func (r *Response) Problem(status int, code models.Code) (problem handlers.Problem) {
	r.t.Helper()
	require.Equal(r.t, status, r.Status, "%s", r.Body)
	require.Equal(r.t, "application/problem+json", r.Header.Get("Content-Type"))
	require.NoError(r.t, json.Unmarshal(r.Body, &problem))
	require.Equal(r.t, code, problem.Code, "%s", r.Body)
	return problem
}
