package client

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"net"
	"net/http"
	"strconv"
	"time"

	"github.com/cenkalti/backoff/v7"
)

const (
	maxBackoff    = 30 * time.Second
	maxReplyBytes = 128 << 20
)

type call struct {
	method, path string
	header       http.Header
	body         any
	// movesMoney marks a call whose lost reply leaves the outcome unknown.
	movesMoney bool
	// held is how long the server may keep the request waiting.
	held time.Duration
}

// resource is a reply's body. A 2xx that is not complete came from something other than payonce.
type resource interface{ complete() bool }

type reply[T resource] struct {
	// value is nil after a 304.
	value      *T
	replayed   bool
	retryAfter time.Duration
}

// unsentError is a failure from before any byte of the request left.
type unsentError struct{ error }

func (e unsentError) Unwrap() error { return e.error }

// do repeats a call until it is answered, refused for good or out of time.
func do[T resource](ctx context.Context, c *Client, request call) (reply[T], error) {
	var body []byte
	if request.body != nil {
		var err error
		if body, err = json.Marshal(request.body); err != nil {
			return reply[T]{}, fmt.Errorf("payonce: encode the request: %w", err)
		}
	}
	pauses := backoff.ExponentialBackOff{
		InitialInterval: c.firstBackoff, RandomizationFactor: 0.5, Multiplier: 2, MaxInterval: maxBackoff,
	}
	giveUp := time.Now().Add(c.retryFor + request.held)
	inDoubt := false
	for {
		got, err := attempt[T](ctx, c, request, body)
		if err == nil {
			return got, nil
		}
		again := true
		if problem, ok := errors.AsType[*Problem](err); ok {
			inDoubt = (inDoubt || !problem.refusal()) && !problem.coversEarlierAttempts()
			again = problem.transient() || (c.renewsToken && problem.Status == http.StatusUnauthorized)
		} else if _, unsent := errors.AsType[unsentError](err); !unsent {
			inDoubt = true
		}
		// The backoff is added to Retry-After so that clients turned away together do not return together.
		pause := got.retryAfter + pauses.NextBackOff()
		if again && (c.retryFor == 0 || time.Until(giveUp) > pause) {
			stopped := sleep(ctx, pause)
			if stopped == nil {
				continue
			}
			if !errors.Is(err, stopped) {
				err = fmt.Errorf("%w, after: %w", stopped, err)
			}
		}
		if inDoubt && request.movesMoney {
			err = fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
		}
		return reply[T]{}, err
	}
}

func attempt[T resource](ctx context.Context, c *Client, request call, body []byte) (reply[T], error) {
	ctx, cancel := context.WithTimeout(ctx, c.attemptTimeout+request.held)
	defer cancel()
	outgoing, err := c.newRequest(ctx, request, body)
	if err != nil {
		return reply[T]{}, unsentError{err}
	}
	response, err := c.http.Do(outgoing)
	if err != nil {
		if network, ok := errors.AsType[*net.OpError](err); ok && network.Op == "dial" {
			err = unsentError{err}
		}
		return reply[T]{}, fmt.Errorf("payonce: %w", err)
	}
	defer func() { _ = response.Body.Close() }()
	return decode[T](response)
}

func (c *Client) newRequest(ctx context.Context, request call, body []byte) (*http.Request, error) {
	token, err := c.token(ctx)
	if err != nil {
		return nil, fmt.Errorf("payonce: fetch a token: %w", err)
	}
	outgoing, err := http.NewRequestWithContext(ctx, request.method, c.baseURL+request.path, bytes.NewReader(body))
	if err != nil {
		return nil, fmt.Errorf("payonce: %w", err)
	}
	maps.Copy(outgoing.Header, request.header)
	outgoing.Header.Set("Authorization", "Bearer "+token)
	if body != nil {
		outgoing.Header.Set("Content-Type", "application/json")
		// With GetBody, net/http resends a keyed POST by itself, which would hide an unanswered attempt.
		outgoing.GetBody = nil
	}
	return outgoing, ctx.Err()
}

func decode[T resource](response *http.Response) (reply[T], error) {
	got := reply[T]{
		replayed:   response.Header.Get("Idempotent-Replayed") == "true",
		retryAfter: parseRetryAfter(response.Header.Get("Retry-After")),
	}
	body, err := io.ReadAll(io.LimitReader(response.Body, maxReplyBytes))
	switch {
	case response.StatusCode == http.StatusNotModified && response.Request.Header.Get("If-None-Match") != "":
		return got, nil
	case response.StatusCode >= http.StatusMultipleChoices:
		problem := &Problem{}
		if json.Unmarshal(body, problem) != nil || problem.Code == "" {
			problem = &Problem{Detail: http.StatusText(response.StatusCode) + ", from something other than payonce"}
		}
		problem.Status = response.StatusCode
		return got, problem
	case err != nil:
		return got, fmt.Errorf("payonce: read the reply: %w", err)
	}
	var value T
	if err := json.Unmarshal(body, &value); err != nil {
		return got, fmt.Errorf("payonce: read the reply: %w", err)
	}
	if !value.complete() {
		return got, errors.New("payonce: the reply is not one of payonce's")
	}
	got.value = &value
	return got, nil
}

func parseRetryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseInt(header, 10, 32); err == nil {
		return max(0, time.Duration(seconds)*time.Second)
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(0, time.Until(date))
	}
	return 0
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
	case <-time.After(d):
	}
	return ctx.Err()
}
