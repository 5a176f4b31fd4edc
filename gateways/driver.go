// Package gateways is what payonce knows about payment gateways in general:
// the interface that a driver meets, routing, and what drivers share.
package gateways

import (
	"context"
	"errors"
	"iter"
	"net/http"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
)

// Driver translates between payonce and one gateway's wire protocol. It decides
// nothing: it says what the gateway said, as an Observation.
//
// An error means that the gateway is in trouble, and counts towards its breaker.
// The Observation beside an error is still read: it is OutcomeUnknown, unless a
// send provably did nothing. Errors are logged, so they hold no URL, body or secret.
type Driver interface {
	Traits() Traits

	// Check refuses, with a *models.Error, a routed payment that this gateway cannot carry.
	Check(p *models.Payment) error
	// Send makes at most one request that can move money, and the same one each time.
	Send(ctx context.Context, p *models.Payment) (models.Observation, error)
	// Query asks how the payment stands, and can move no money.
	Query(ctx context.Context, p *models.Payment) (models.Observation, error)

	// CheckRefund refuses, with a *models.Error, a refund that this gateway cannot make.
	CheckRefund(p *models.Payment, amount decimal.Decimal) error
	// SendRefund is to a refund what Send is to a payment.
	SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (models.Observation, error)
	// QueryRefunds reports on those of the given refunds that it can, and on any
	// others that the gateway lists for the payment, such as its dashboard's.
	QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, error)

	// ReadWebhook parses and, where it can, verifies a call from the gateway, with no I/O.
	ReadWebhook(w Webhook) (Notice, error)

	// Verify proves the credentials without moving money, and returns advice on the set-up.
	Verify(ctx context.Context) (advice []string, err error)
}

// Canceler is a driver whose payments can wait on the payer's action.
type Canceler interface {
	// Cancel withdraws the payment if it is unpaid, and reports how it stands either way.
	Cancel(ctx context.Context, p *models.Payment) (models.Observation, error)
}

// Lister is a driver whose gateway can list its transactions.
type Lister interface {
	// List yields what happened from one instant up to, but not including, another.
	List(ctx context.Context, from, to time.Time) iter.Seq2[models.StatementLine, error]
}

// Traits are the fixed facts about a gateway that the rest of payonce acts on.
type Traits struct {
	Method  models.MethodType
	Markets []Market // for mobile money

	Deduplicates        bool // a repeated Send cannot charge again
	DeduplicatesRefunds bool // a repeated SendRefund cannot pay out again
	ResendToLearn       bool // without the gateway's id, a repeated Send is the cheap way to ask

	CallbackPerPayment bool // the gateway is told a URL with each payment, so none is registered

	FirstCheck time.Duration // default wait from a send to the first query
	RateLimit  float64       // default status queries a second
}

// Market is where a mobile-money gateway takes one currency.
type Market struct {
	Currency  string
	Country   string   // ISO 3166 alpha-2; "" takes any international number
	Operators []string // as OperatorName spells them; nil takes any
	Sole      bool     // the Operators are all names of one operator
}

// Webhook is a gateway's call to us.
type Webhook struct {
	Header http.Header
	Body   []byte
	Now    time.Time

	// From a URL made by Env.CallbackURL or Env.RefundCallbackURL, or else Nil.
	PaymentID uuid.UUID
	RefundID  uuid.UUID
}

// Notice is what a Webhook means. One that names no payment is not ours.
// Without Evidence or Dispute, it is only a reason to query.
type Notice struct {
	PaymentID uuid.UUID // our reference; or else one of the next three
	RefundID  uuid.UUID
	GatewayID string
	Receipt   string

	// Signed says that the gateway's signature was verified. Hint, Evidence and
	// Dispute count only with that, or with the payment's token in the URL.
	Signed   bool
	Hint     models.Hint
	Evidence *models.Observation // final word on the payment or, with its RefundID, on a refund
	Dispute  *models.Dispute
}

// Why ReadWebhook refuses a call.
var (
	ErrBadSignature = errors.New("the signature does not verify")
	ErrBadWebhook   = errors.New("the body is not this gateway's callback")
)

// Factory makes a driver from its settings, with no I/O.
type Factory func(settings config.Gateway, env Env) (Driver, error)

// Env is what payonce lends a driver.
type Env struct {
	WebhookURL string // this gateway's address for calling us
	Tokens     TokenStore
	Now        func() time.Time
}

// CallbackURL is the address for callbacks about one payment. All that it adds is
// hex, because M-Pesa refuses URLs that happen to spell certain words.
func (e Env) CallbackURL(p *models.Payment) string {
	return e.WebhookURL + "/" + models.Hex(p.ID) + "/" + p.CallbackToken()
}

// RefundCallbackURL is the address for callbacks about one refund.
func (e Env) RefundCallbackURL(p *models.Payment, r *models.Refund) string {
	return e.CallbackURL(p) + "/" + models.Hex(r.ID)
}

// TokenStore shares an access token among replicas, for a gateway where each new token ends the last.
type TokenStore interface {
	// SharedToken returns the named token, unless it is missing, expired or equal
	// to rejected: then one replica calls fetch and all get the result.
	SharedToken(ctx context.Context, name, rejected string,
		fetch func(context.Context) (token string, expires time.Time, err error),
	) (token string, expires time.Time, err error)
}
