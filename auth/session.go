package auth

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"errors"
	"strings"
	"time"

	"github.com/payonce/payonce/models"
)

// A console session ends when left idle, and after a working day however busy.
const (
	SessionIdle     = 30 * time.Minute
	SessionLifetime = 8 * time.Hour
	sessionTouch    = time.Minute // how stale its time of last use may be
)

// Session is a person in finance, signed in to the console.
type Session struct {
	Caller
	Hash []byte
}

// SignIn trades a finance key for a session's token, or returns ErrUnauthorized.
func (s *Service) SignIn(ctx context.Context, key string) (string, error) {
	if !strings.HasPrefix(key, financeKeyPrefix) {
		return "", ErrUnauthorized
	}
	caller, err := s.storedCaller(hash(key))
	if errors.Is(err, models.ErrNotFound) {
		return "", ErrUnauthorized
	} else if err != nil {
		return "", err
	}
	token := rand.Text()
	sum := hash(token)
	return token, s.store.AddSession(ctx, sum[:], caller.KeyID)
}

// Resume finds a token's session, or returns ErrUnauthorized. It asks the
// database each time, so a sign-out or a revoked key holds at once on every replica.
func (s *Service) Resume(ctx context.Context, token string) (*Session, error) {
	sum := hash(token)
	stored, err := s.store.Session(ctx, sum[:])
	now := s.clock.Now()
	switch {
	case err != nil && !errors.Is(err, models.ErrNotFound):
		return nil, err
	case err != nil, now.Sub(stored.SeenAt) > SessionIdle, now.Sub(stored.StartedAt) > SessionLifetime:
		return nil, ErrUnauthorized
	case now.Sub(stored.SeenAt) > sessionTouch:
		err = s.store.TouchSession(ctx, sum[:])
	}
	return &Session{Caller{Role: Finance, KeyID: stored.KeyID, Name: stored.FinanceName}, sum[:]}, err
}

// SignOut ends a session.
func (s *Service) SignOut(ctx context.Context, session *Session) error {
	return s.store.DropSession(ctx, session.Hash)
}

// DropIdleSessions forgets sessions that can no longer be resumed.
func (s *Service) DropIdleSessions(ctx context.Context) error {
	return s.store.DropIdleSessions(ctx, s.clock.Now().Add(-SessionIdle))
}

// FormToken is what a page puts in its forms to show that it was served to the holder of a cookie.
func FormToken(cookie string) string {
	sum := hash("form " + cookie)
	return hex.EncodeToString(sum[:])
}
