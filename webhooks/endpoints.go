package webhooks

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"strconv"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	endpointPrefix = "ep_"
	secretPrefix   = "whsec_"
	maxURLLength   = 2000
	// secretOverlap is the time that a merchant has to put a new secret in place.
	secretOverlap = 24 * time.Hour
)

// CheckURL refuses an address that events cannot be sent to, or not in private.
func CheckURL(address string) error {
	u, err := url.Parse(address)
	unprintable := func(r rune) bool { return r == ' ' || !unicode.IsPrint(r) }
	switch {
	case err != nil || u.Hostname() == "" || u.Scheme != "https" && u.Scheme != "http" || !validPort(u.Port()) ||
		strings.ContainsFunc(address, unprintable) || !utf8.ValidString(address):
		return errors.New("the webhook URL must look like https://shop.example.com/payonce")
	case u.Scheme == "http" && !config.IsLoopback(u.Hostname()):
		return errors.New("the webhook URL must be HTTPS unless it is a loopback address")
	case len(address) > maxURLLength:
		return fmt.Errorf("the webhook URL must be at most %d bytes", maxURLLength)
	}
	return nil
}

func validPort(port string) bool {
	number, err := strconv.ParseUint(port, 10, 16)
	return port == "" || err == nil && number > 0
}

// AddEndpoint has an account's events sent to a URL from now on.
func AddEndpoint(ctx context.Context, s *store.Store, accountName, address string) (store.Endpoint, error) {
	if err := CheckURL(address); err != nil {
		return store.Endpoint{}, err
	}
	account, err := s.AccountNamed(ctx, models.Storable(accountName))
	if errors.Is(err, models.ErrNotFound) {
		return store.Endpoint{}, errors.New("no account has that name; payonce keys create --account NAME makes one")
	} else if err != nil {
		return store.Endpoint{}, err
	}
	e := store.Endpoint{
		ID: endpointPrefix + strings.ToLower(rand.Text()[:12]), AccountID: account.ID, URL: address,
		Secrets: []store.EndpointSecret{{Secret: newSecret()}},
	}
	return e, s.AddEndpoint(ctx, e)
}

// RotateSecret gives an endpoint a new secret. For a day, deliveries are signed with the old one too.
func RotateSecret(ctx context.Context, s *store.Store, endpointID string) (string, error) {
	secret := newSecret()
	return secret, s.RotateEndpoint(ctx, endpointID, secret, secretOverlap)
}

func newSecret() string {
	key := make([]byte, 32)
	_, _ = rand.Read(key) // it never fails
	return secretPrefix + base64.StdEncoding.EncodeToString(key)
}
