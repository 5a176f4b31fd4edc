// Package client calls a payonce server from Go.
//
// Every call is retried through lost replies and passing faults, always with
// the caller's idempotency key and the same bytes. Save the key with your order
// before calling, so that a restart can send it again.
package client

import (
	"context"
	"errors"
	"net/http"
	"net/url"
	"strings"
	"time"
)

// Client is safe for concurrent use.
type Client struct {
	baseURL        string
	token          func(context.Context) (string, error)
	renewsToken    bool
	http           http.Client
	attemptTimeout time.Duration
	firstBackoff   time.Duration
	retryFor       time.Duration
}

// Option changes one of a Client's defaults.
type Option func(*Client)

// New returns a client for the server at baseURL. The token is a secret key,
// a checkout token or a status token; it may be empty with [WithTokenSource].
func New(baseURL, token string, options ...Option) (*Client, error) {
	parsed, err := url.Parse(baseURL)
	if err != nil || parsed.Host == "" || (parsed.Scheme != "http" && parsed.Scheme != "https") {
		return nil, errors.New("payonce: the base URL must look like https://pay.example.com")
	}
	// A key read from a file or from a command's output ends in a newline.
	token = strings.TrimSpace(token)
	c := &Client{
		baseURL:        strings.TrimRight(baseURL, "/"),
		token:          func(context.Context) (string, error) { return token, nil },
		attemptTimeout: 10 * time.Second,
		firstBackoff:   500 * time.Millisecond,
		retryFor:       2 * time.Minute,
	}
	for _, option := range options {
		option(c)
	}
	if !c.renewsToken && !isPrintableASCII(token) {
		return nil, errors.New("payonce: the token is empty or holds characters that no token has")
	}
	// Following a redirect would turn a POST into a GET, and a list would pass for its reply.
	c.http.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
	return c, nil
}

// WithHTTPClient sends requests through a copy of h. Leave its Timeout unset:
// waiting calls are held open for longer than other calls.
func WithHTTPClient(h *http.Client) Option { return func(c *Client) { c.http = *h } }

// WithTokenSource fetches a token for each attempt. A 401 or an error from
// source is then retried, since the next token may work.
func WithTokenSource(source func(context.Context) (string, error)) Option {
	return func(c *Client) { c.token, c.renewsToken = source, true }
}

// WithAttemptTimeout limits one request. The default is 10 seconds.
func WithAttemptTimeout(d time.Duration) Option { return func(c *Client) { c.attemptTimeout = d } }

// WithBackoff sets the first pause between attempts, which doubles up to 30
// seconds. The default is 500 milliseconds.
func WithBackoff(first time.Duration) Option { return func(c *Client) { c.firstBackoff = first } }

// WithRetryFor limits how long one call starts new attempts. The default is 2
// minutes; zero leaves the limit to the context.
func WithRetryFor(d time.Duration) Option { return func(c *Client) { c.retryFor = d } }

func isPrintableASCII(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < ' ' || r > '~' })
}
