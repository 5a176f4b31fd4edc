package auth

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"regexp"
	"strings"
	"sync"
	"time"
	"unicode/utf8"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	secretKeyPrefix  = "po_sk_"
	financeKeyPrefix = "po_fk_"
	checkoutPrefix   = "ct_"

	// keyMemory is how long a replica trusts a key without asking the database,
	// and so how long a revoked key can go on working.
	keyMemory        = 3 * time.Second
	checkoutLifetime = 15 * time.Minute
)

var nameShape = regexp.MustCompile(`^[\pL\pN][\pL\pM\pN .,'’@&_()+-]*$`)

// Service issues and checks keys and tokens.
type Service struct {
	store *store.Store
	clock *clock.Clock
	keys  sync.Map // hash to knownKey; only keys that the database has vouched for
}

type knownKey struct {
	caller  *Caller
	checked time.Time
}

// New makes a Service.
func New(s *store.Store, clk *clock.Clock) *Service { return &Service{store: s, clock: clk} }

// Authenticate finds who holds a bearer token, or returns ErrUnauthorized.
func (s *Service) Authenticate(token string) (*Caller, error) {
	var (
		caller *Caller
		err    = error(models.ErrNotFound)
	)
	switch {
	case strings.HasPrefix(token, models.StatusTokenPrefix):
		caller, err = s.statusCaller(token)
	case strings.HasPrefix(token, checkoutPrefix):
		caller, err = s.storedCaller(hash(token))
	case strings.HasPrefix(token, secretKeyPrefix), strings.HasPrefix(token, financeKeyPrefix):
		caller, err = s.keyCaller(hash(token))
	}
	if errors.Is(err, models.ErrNotFound) {
		return nil, ErrUnauthorized
	}
	return caller, err
}

func (s *Service) statusCaller(token string) (*Caller, error) {
	id, ok := models.StatusTokenPayment(token)
	if !ok {
		return nil, ErrUnauthorized
	}
	p, err := s.store.Payment(id)
	if err != nil {
		return nil, err
	}
	if !models.SameToken(token, p.StatusToken()) {
		return nil, ErrUnauthorized
	}
	return &Caller{Role: Status, AccountID: p.AccountID, Payment: p}, nil
}

func (s *Service) keyCaller(sum [sha256.Size]byte) (*Caller, error) {
	entry, _ := s.keys.Load(sum)
	if known, ok := entry.(knownKey); ok && time.Since(known.checked) < keyMemory {
		return known.caller, nil
	}
	asked := time.Now()
	caller, err := s.storedCaller(sum)
	if err == nil {
		s.keys.Store(sum, knownKey{caller, asked})
	}
	return caller, err
}

func (s *Service) storedCaller(sum [sha256.Size]byte) (*Caller, error) {
	c, err := s.store.Credential(sum[:])
	if err != nil {
		return nil, err
	}
	caller := &Caller{Role: Merchant, KeyID: c.KeyID, AccountID: c.AccountID}
	switch {
	case c.FinanceName != "":
		caller.Role, caller.Name = Finance, c.FinanceName
	case c.OrderID != "":
		caller.Role, caller.OrderID, caller.Price = Checkout, c.OrderID, models.Money{Amount: c.Amount, Currency: c.Currency}
	}
	return caller, nil
}

// CreateSecretKey makes a key for the named account, and the account if it is new.
func (s *Service) CreateSecretKey(ctx context.Context, accountName string) (string, error) {
	if err := checkName("account", accountName); err != nil {
		return "", err
	}
	account, err := s.store.EnsureAccount(ctx, accountName)
	if err != nil {
		return "", err
	}
	return s.addKey(ctx, secretKeyPrefix, store.APIKey{AccountID: &account.ID})
}

// CreateFinanceKey makes a key for one person, whose name goes on all that they decide.
func (s *Service) CreateFinanceKey(ctx context.Context, person string) (string, error) {
	if err := checkName("finance", person); err != nil {
		return "", err
	}
	return s.addKey(ctx, financeKeyPrefix, store.APIKey{FinanceName: &person})
}

func checkName(field, name string) error {
	if !nameShape.MatchString(name) || utf8.RuneCountInString(name) > 100 || strings.HasSuffix(name, " ") {
		return models.Invalid(field, "must be a name of up to 100 letters, digits and simple punctuation, with no space at either end")
	}
	return nil
}

// addKey puts the key's id at the start of the key, so that whoever finds one knows what to revoke.
func (s *Service) addKey(ctx context.Context, prefix string, key store.APIKey) (string, error) {
	key.ID = prefix + strings.ToLower(rand.Text()[:8])
	secret := key.ID + "_" + rand.Text()
	sum := hash(secret)
	key.Hash = sum[:]
	return secret, s.store.AddKey(ctx, key)
}

// CreateCheckout makes a token for one order at one price, and voids the order's tokens at any other.
func (s *Service) CreateCheckout(ctx context.Context, merchant *Caller, orderID string, price models.Money) (string, time.Time, error) {
	token, expires := checkoutPrefix+rand.Text(), s.clock.Now().Add(checkoutLifetime)
	sum := hash(token)
	return token, expires, s.store.AddCheckout(ctx, store.Credential{
		Hash: sum[:], KeyID: merchant.KeyID, AccountID: merchant.AccountID,
		OrderID: orderID, Amount: price.Amount, Currency: price.Currency,
	}, expires)
}

// hash needs no salt or stretching: each secret has 128 random bits.
func hash(secret string) [sha256.Size]byte { return sha256.Sum256([]byte(secret)) }
