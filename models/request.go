package models

import (
	"fmt"
	"maps"
	"net/mail"
	"net/url"
	"regexp"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"
)

// How long a payment may stay payable. The longest stays inside the 24 hours
// for which Stripe remembers a key.
const (
	DefaultLifetime = 15 * time.Minute
	MaxLifetime     = 23 * time.Hour
)

// PaymentRequest is the body of a create. Its tags hold the rules of shape; Draft holds the rest.
type PaymentRequest struct {
	Amount      string            `json:"amount" example:"150.00" doc:"A decimal string in major units, above zero. Never rounded."`
	Currency    string            `json:"currency" example:"ZMW" doc:"ISO 4217, in either case."`
	Method      MethodRequest     `json:"method"`
	OrderID     string            `json:"order_id,omitempty" maxLength:"255" example:"order-1042" doc:"While the order has an open or unrefunded payment, a new key for it is refused."`
	ExpiresAt   string            `json:"expires_at,omitempty" doc:"RFC 3339. By default 15 minutes ahead; at most 23 hours. A first arrival after it is refused."`
	Gateway     string            `json:"gateway,omitempty" maxLength:"64" doc:"A gateway's name, in place of routing."`
	Description string            `json:"description,omitempty" maxLength:"1000"`
	Email       string            `json:"email,omitempty" maxLength:"254"`
	ReturnURL   string            `json:"return_url,omitempty" maxLength:"2000" doc:"Where a gateway's page sends the payer afterwards."`
	Metadata    map[string]string `json:"metadata,omitempty" maxProperties:"50"`
}

// MethodRequest is how the payer will pay.
type MethodRequest struct {
	Type     MethodType `json:"type" enum:"card,mobile_money"`
	Phone    string     `json:"phone,omitempty" maxLength:"40" example:"+260961234567" doc:"As people type it. A local number is read in the gateway's country."`
	Operator string     `json:"operator,omitempty" maxLength:"40" doc:"For a number that has moved to another operator."`
	Token    string     `json:"token,omitempty" maxLength:"255" doc:"The gateway's token for a card, never its number. Without one, the reply has a next_action."`
}

var (
	// A token is letters and digits; a card number is digits, however it is grouped.
	cardLike   = regexp.MustCompile(`^[^A-Za-z]*$|(^|[^A-Za-z0-9])([0-9][ .-]?){13,19}($|[^A-Za-z0-9])`)
	tokenShape = regexp.MustCompile(`^[A-Za-z0-9_-]+$`)
)

// FieldErrors collects what is wrong with a request, so that one reply names it all.
type FieldErrors []FieldError

// Add notes a bad field.
func (f *FieldErrors) Add(field, message string) { *f = append(*f, FieldError{field, message}) }

// Text refuses text that PostgreSQL cannot store.
func (f *FieldErrors) Text(field, text string) {
	if strings.ContainsRune(text, 0) {
		f.Add(field, "must not contain the NUL character")
	}
	if !utf8.ValidString(text) {
		f.Add(field, "must be UTF-8")
	}
}

// Money reads the fields named amount and currency.
func (f *FieldErrors) Money(amount, currencyCode string) Money {
	code, err := ParseCurrency(currencyCode)
	if err != nil {
		f.Add("currency", err.Error())
		code = "KWD" // the most decimals in use, so that the amount is blamed only for its own faults
	}
	money, err := ParseMoney(amount, code)
	if err != nil {
		f.Add("amount", err.Error())
	}
	return money
}

// Err is the refusal, or nil.
func (f FieldErrors) Err() error {
	if len(f) == 0 {
		return nil
	}
	return InvalidFields(f)
}

// Draft checks all that holds whatever the time and the configuration, and
// returns the payment asked for. Its Phone is as typed, its Gateway as asked
// and its ExpiresAt zero unless given.
func (r *PaymentRequest) Draft(account uuid.UUID, key string) (*Payment, error) {
	var bad FieldErrors
	p := &Payment{
		ID: PaymentID(account, key), AccountID: account, Gateway: r.Gateway,
		Money: bad.Money(r.Amount, r.Currency), OrderID: r.OrderID, Phone: r.Method.Phone,
		Details: Details{
			r.Method.Type, strings.ToLower(strings.TrimSpace(r.Method.Operator)), r.Method.Token,
			r.Description, r.Email, r.ReturnURL, r.Metadata,
		},
	}
	r.Method.check(&bad)
	r.checkText(&bad)
	if r.ExpiresAt != "" {
		at, err := time.Parse(time.RFC3339, r.ExpiresAt)
		if err != nil || at.Year() < 2000 {
			bad.Add("expires_at", "must be an RFC 3339 time such as 2027-01-04T10:15:00Z")
		}
		p.ExpiresAt = at.UTC().Truncate(time.Millisecond)
	}
	if len(bad) > 0 {
		return nil, bad.Err()
	}
	p.Fingerprint = p.fingerprint()
	return p, nil
}

func (m MethodRequest) check(bad *FieldErrors) {
	switch {
	case m.Type == MethodMobileMoney && m.Phone == "":
		bad.Add("method.phone", "is required for mobile money")
	case m.Type == MethodMobileMoney && m.Token != "":
		bad.Add("method.token", "is only for cards")
	case m.Type == MethodCard && m.Phone != "":
		bad.Add("method.phone", "is only for mobile money")
	case m.Type == MethodCard && m.Operator != "":
		bad.Add("method.operator", "is only for mobile money")
	case m.Token != "" && cardLike.MatchString(m.Token):
		bad.Add("method.token", "looks like a card number; send the token that the gateway's SDK gives for it")
	case m.Token != "" && !tokenShape.MatchString(m.Token):
		bad.Add("method.token", "must be a gateway's token: letters, digits, _ and -")
	}
	bad.Text("method.phone", m.Phone)
	bad.Text("method.operator", m.Operator)
}

func (r *PaymentRequest) checkText(bad *FieldErrors) {
	const maxKey, maxValue = 100, 1000
	bad.Text("order_id", r.OrderID)
	bad.Text("gateway", r.Gateway)
	bad.Text("description", r.Description)
	if r.Email != "" {
		if address, err := mail.ParseAddress(r.Email); err != nil || address.Address != r.Email {
			bad.Add("email", "must be an email address")
		}
	}
	if r.ReturnURL != "" {
		// Apps return through schemes of their own, so only those that run code are refused.
		if u, err := url.Parse(r.ReturnURL); err != nil || !u.IsAbs() || slices.Contains([]string{"javascript", "data", "vbscript"}, u.Scheme) {
			bad.Add("return_url", "must be an absolute URL")
		}
		bad.Text("return_url", r.ReturnURL)
	}
	for key, value := range r.Metadata {
		if bad.Text("metadata", key+value); len([]rune(key)) > maxKey || len([]rune(value)) > maxValue {
			bad.Add("metadata", fmt.Sprintf("keys may have %d characters and values %d", maxKey, maxValue))
		}
	}
}

// fingerprint covers all but the phone, whose spellings can be compared only
// in the country of the payment that was stored. It is stored data: a new
// field must leave the fingerprint of a request without it unchanged.
func (p *Payment) fingerprint() uuid.UUID {
	parts := []string{
		p.Amount.String(), p.Currency, p.OrderID, p.Gateway, Timestamp(p.ExpiresAt),
		string(p.Method), p.Operator, p.Token, p.Description, p.Email, p.ReturnURL,
	}
	for _, key := range slices.Sorted(maps.Keys(p.Metadata)) {
		parts = append(parts, key, p.Metadata[key])
	}
	return derive(p.ID, parts...)
}

// RefundRequest is the body of a refund: an amount, or all that is left.
type RefundRequest struct {
	Amount string `json:"amount,omitempty" example:"10.00" doc:"A decimal string in the payment's currency."`
	All    bool   `json:"all,omitempty" doc:"Refund all that is left."`
}

// Draft returns the amount asked for, nil meaning all, and the request's fingerprint.
func (r RefundRequest) Draft(p *Payment) (*Money, uuid.UUID, error) {
	if r.All == (r.Amount != "") {
		return nil, uuid.Nil, Invalid("amount", `give either an amount or "all": true`)
	}
	if r.All {
		return nil, derive(p.ID, "all"), nil
	}
	money, err := ParseMoney(r.Amount, p.Currency)
	if err != nil {
		return nil, uuid.Nil, Invalid("amount", err.Error())
	}
	return &money, derive(p.ID, money.Amount.String()), nil
}
