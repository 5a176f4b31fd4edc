package gateways

import (
	"context"
	"fmt"
	"net/http"
	"strconv"
	"sync/atomic"
	"time"

	"golang.org/x/sync/singleflight"
)

const tokenFetchTimeout = 10 * time.Second

// ErrTokenRefused is the refusal of a token that was only just issued.
var ErrTokenRefused = fmt.Errorf("%w: it refused a new access token", ErrUnsent)

// Session makes calls that need an access token, and keeps that token fresh.
type Session struct {
	Client   *Client
	Login    func() Request // answered with access_token and expires_in
	Lifetime time.Duration  // where the answer states none
	Now      func() time.Time

	// Refused tells a bad token from other replies. Nil means HTTP 401.
	Refused func(Reply) bool

	// Store, if set, shares the token among replicas under Name.
	Store TokenStore
	Name  string

	current  atomic.Pointer[accessToken]
	renewals singleflight.Group
}

type accessToken struct {
	value   string
	renewAt time.Time
}

// Do makes the request, and once more with a new token if the gateway refuses
// the first. Any trouble with tokens is ErrUnsent: it is no fault of the payment.
func (s *Session) Do(ctx context.Context, r Request) (Reply, error) {
	rejected := ""
	for {
		token, err := s.token(ctx, rejected)
		if err != nil {
			return Reply{}, fmt.Errorf("%w: get an access token: %w", ErrUnsent, err)
		}
		reply, err := s.Client.Do(ctx, r.WithBearer(token))
		if err != nil || !s.refused(reply) {
			return reply, err
		}
		if rejected != "" {
			return Reply{}, ErrTokenRefused
		}
		rejected = token
		r.Header = r.Header.Clone() // net/http may still be reading the first
	}
}

func (s *Session) refused(reply Reply) bool {
	if s.Refused != nil {
		return s.Refused(reply)
	}
	return reply.Status == http.StatusUnauthorized
}

func (s *Session) token(ctx context.Context, rejected string) (string, error) {
	held := s.current.Load()
	stale := ""
	if held != nil {
		if held.value != rejected && s.Now().Before(held.renewAt) {
			return held.value, nil
		}
		stale = held.value
	}
	renewal := s.renewals.DoChan(stale, func() (any, error) {
		if latest := s.current.Load(); latest != held {
			return latest.value, nil
		}
		// Others wait on this renewal, so it must outlive the caller that began it.
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), tokenFetchTimeout)
		defer cancel()
		return s.renew(ctx, stale)
	})
	select {
	case <-ctx.Done():
		return "", ctx.Err()
	case result := <-renewal:
		token, _ := result.Val.(string)
		return token, result.Err
	}
}

func (s *Session) renew(ctx context.Context, stale string) (string, error) {
	var fresh accessToken
	var err error
	if s.Store != nil {
		fresh.value, fresh.renewAt, err = s.Store.SharedToken(ctx, s.Name, stale, s.fetch)
	} else {
		fresh.value, fresh.renewAt, err = s.fetch(ctx)
	}
	if err != nil {
		return "", err
	}
	s.current.Store(&fresh)
	return fresh.value, nil
}

// fetch gives a token five sixths of its life, so that it does not die in the middle of a call.
func (s *Session) fetch(ctx context.Context) (string, time.Time, error) {
	asked := s.Now()
	reply, err := s.Client.Do(ctx, s.Login())
	if err != nil {
		return "", time.Time{}, err
	}
	var grant struct {
		AccessToken string `json:"access_token"`
		ExpiresIn   Text   `json:"expires_in"`
	}
	if !reply.OK() || !reply.Decode(&grant) || grant.AccessToken == "" {
		return "", time.Time{}, fmt.Errorf("the gateway gave none (HTTP %d); check the credentials", reply.Status)
	}
	lifetime := s.Lifetime
	if seconds, err := strconv.ParseInt(string(grant.ExpiresIn), 10, 32); err == nil && seconds > 0 {
		lifetime = time.Duration(seconds) * time.Second
	}
	return grant.AccessToken, asked.Add(lifetime / 6 * 5), nil
}
