package client_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/client"
)

// script stands in for payonce, giving replies that the real one gives only under faults.
type script struct {
	*httptest.Server
	mu       sync.Mutex
	answers  []http.HandlerFunc
	requests []received
}

type received struct {
	line, body string
	header     http.Header
	at         time.Time
}

// newScript serves the answers in order and then repeats the last.
func newScript(answers ...http.HandlerFunc) *script {
	s := &script{answers: answers}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		s.mu.Lock()
		answer := s.answers[min(len(s.requests), len(s.answers)-1)]
		s.requests = append(s.requests, received{r.Method + " " + r.URL.RequestURI(), string(body), r.Header, time.Now()})
		s.mu.Unlock()
		answer(w, r)
	}))
	return s
}

func serve(t *testing.T, answers ...http.HandlerFunc) *script {
	t.Helper()
	s := newScript(answers...)
	t.Cleanup(s.Close)
	return s
}

func (s *script) client(t *testing.T, options ...client.Option) *client.Client {
	t.Helper()
	defaults := []client.Option{client.WithBackoff(time.Millisecond), client.WithHTTPClient(s.Client())}
	c, err := client.New(s.URL+"/", "sk_test\n", append(defaults, options...)...)
	require.NoError(t, err)
	return c
}

func (s *script) received() []received {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.requests)
}

func answer(status int, body string, header ...string) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		for pair := range slices.Chunk(header, 2) {
			w.Header().Set(pair[0], pair[1])
		}
		w.WriteHeader(status)
		_, _ = io.WriteString(w, body)
	}
}

func problem(status int, code client.Code, header ...string) http.HandlerFunc {
	return answer(status, `{"code":"`+string(code)+`","detail":"Refused."}`, header...)
}

func cut(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) }

func hang(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }

const (
	pending   = `{"id":"pay_1","status":"pending","version":2}`
	succeeded = `{"id":"pay_1","status":"succeeded","version":3,"amount":"150.00","currency":"ZMW"}`
)

var order = client.PaymentParams{
	Amount: "150.00", Currency: "ZMW", OrderID: "order-1042", Method: client.MobileMoney("096 123 4567"),
}
