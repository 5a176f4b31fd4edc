package gateways

import (
	"bytes"
	"context"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptrace"
	"time"
)

const (
	maxReplyBytes  = 8 << 20
	maxIdleConns   = 2048
	connectTimeout = 10 * time.Second
	// Shorter than servers' own limits, because a send into a connection that is just closing has no known outcome.
	idleTimeout = 30 * time.Second
)

// ErrUnsent is in the chain of an error whose request provably did nothing.
var ErrUnsent = errors.New("the gateway did not take the request")

var (
	errBrokenConnection = errors.New("the connection broke before the gateway's reply was complete")
	errRedirect         = errors.New("the gateway answered with a redirect")
	errHugeReply        = errors.New("the gateway's reply is too large")
)

// Client calls one gateway. It follows no redirect, never repeats a POST that
// may have arrived, and takes its deadlines from the context.
type Client struct {
	baseURL   string
	transport *http.Transport
}

// NewClient makes a client with its own connections, so that one gateway cannot starve another.
func NewClient(baseURL string) *Client {
	// HTTP/2 would replay a POST after some stream errors.
	var http1 http.Protocols
	http1.SetHTTP1(true)
	return &Client{baseURL, &http.Transport{
		Proxy:               http.ProxyFromEnvironment,
		DialContext:         (&net.Dialer{Timeout: connectTimeout}).DialContext,
		TLSHandshakeTimeout: connectTimeout,
		MaxIdleConnsPerHost: maxIdleConns,
		IdleConnTimeout:     idleTimeout,
		Protocols:           &http1,
	}}
}

// Request is one call to a gateway.
type Request struct {
	Method string
	Path   string // with any query, already escaped
	Header http.Header
	Body   []byte // JSON, or nil
}

// Get is a request without a body.
func Get(path string) Request {
	return Request{Method: http.MethodGet, Path: path, Header: make(http.Header, 8)}
}

// Post is a request with a JSON body, or with none if body is nil.
func Post(path string, body any) Request {
	r := Request{Method: http.MethodPost, Path: path, Header: make(http.Header, 8)}
	if body != nil {
		var err error
		if r.Body, err = json.Marshal(body); err != nil {
			panic(err) // a wire type that cannot be encoded is a bug in its driver
		}
		r.Header.Set("Content-Type", "application/json")
	}
	return r
}

// With sets a header.
func (r Request) With(name, value string) Request {
	r.Header.Set(name, value)
	return r
}

// WithBearer sets a bearer token.
func (r Request) WithBearer(token string) Request { return r.With("Authorization", "Bearer "+token) }

// WithBasic sets a user name and password.
func (r Request) WithBasic(user, password string) Request {
	return r.With("Authorization", "Basic "+base64.StdEncoding.EncodeToString([]byte(user+":"+password)))
}

// Reply is a gateway's whole answer, whatever its status.
type Reply struct {
	Status int
	Body   []byte
}

// OK reports whether the status is 2xx.
func (r Reply) OK() bool { return r.Status >= 200 && r.Status < 300 }

// Decode is the package's Decode on the reply's body.
func (r Reply) Decode(into any) bool { return Decode(r.Body, into) }

// Do makes the request once.
func (c *Client) Do(ctx context.Context, r Request) (Reply, error) {
	request, err := http.NewRequestWithContext(ctx, r.Method, c.baseURL+r.Path, bytes.NewReader(r.Body))
	if err != nil {
		return Reply{}, fmt.Errorf("%w: its address is malformed", ErrUnsent)
	}
	request.Header = r.Header
	response, body, err := c.exchange(request) //nolint:bodyclose // exchange has closed it
	if err != nil {
		return Reply{}, err
	}
	return Reply{response.StatusCode, body}, nil
}

// ForSDK offers the same guarantees to a library that makes its own requests.
func (c *Client) ForSDK() *http.Client { return &http.Client{Transport: sdkTransport{c}} }

type sdkTransport struct{ client *Client }

func (t sdkTransport) RoundTrip(request *http.Request) (*http.Response, error) {
	// Stripe's library states no length, so its forms would go in chunks, which some proxies refuse.
	if request.Body != nil && request.Method == http.MethodPost {
		form, err := io.ReadAll(request.Body)
		_ = request.Body.Close()
		if err != nil {
			return nil, fmt.Errorf("%w: %w", ErrUnsent, err)
		}
		request = request.WithContext(request.Context())
		request.Body, request.ContentLength = io.NopCloser(bytes.NewReader(form)), int64(len(form))
	}
	response, body, err := t.client.exchange(request)
	if err != nil {
		return nil, err
	}
	if response.StatusCode/100 == 3 {
		return nil, errRedirect
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

// exchange's errors are in our own words once a connection is made, because net/http's quote what it read.
func (c *Client) exchange(request *http.Request) (*http.Response, []byte, error) {
	connected := false
	ctx := httptrace.WithClientTrace(request.Context(), &httptrace.ClientTrace{
		GetConn: func(string) { connected = false },
		GotConn: func(httptrace.GotConnInfo) { connected = true },
	})
	request = request.WithContext(ctx)
	// With this header and a body that it can rewind, net/http repeats a POST that may have
	// arrived. Without the header, it tries another connection only if it wrote nothing.
	if request.Header.Get("Idempotency-Key") != "" {
		request.GetBody = nil
	}

	response, err := c.transport.RoundTrip(request)
	if err != nil && !connected {
		return nil, nil, fmt.Errorf("%w: %w", ErrUnsent, err)
	}
	var body []byte
	if err == nil {
		body, err = io.ReadAll(io.LimitReader(response.Body, maxReplyBytes+1))
		_ = response.Body.Close()
	}
	switch {
	case err != nil && ctx.Err() != nil:
		return nil, nil, fmt.Errorf("no reply from the gateway: %w", ctx.Err())
	case err != nil:
		return nil, nil, errBrokenConnection
	case len(body) > maxReplyBytes:
		return nil, nil, errHugeReply
	}
	return response, body, nil
}
