// Package models holds payments, refunds and the pure rules that change them.
// It does no I/O and reads no clock.
package models

import (
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/bojanz/currency"
	"github.com/shopspring/decimal"
)

// Money is an exact amount, in major units, of one ISO 4217 currency.
type Money struct {
	Amount   decimal.Decimal `json:"amount"`
	Currency string          `json:"currency"`
}

// The shape is checked before parsing because 7e900000000 parses at once and
// then takes minutes to compare or print.
var amountShape = regexp.MustCompile(`^[0-9]{1,12}(\.[0-9]{1,12})?$`)

// ParseCurrency returns the upper-case form of an ISO 4217 code.
func ParseCurrency(code string) (string, error) {
	upper := strings.ToUpper(code)
	if len(code) != 3 || !currency.IsValid(upper) {
		return "", errors.New("must be an ISO 4217 code such as USD")
	}
	return upper, nil
}

// ParseMoney reads an amount above zero in a currency from ParseCurrency. It never rounds.
func ParseMoney(amount, currencyCode string) (Money, error) {
	if !amountShape.MatchString(amount) {
		return Money{}, errors.New(`must be a decimal string such as "150.00", with at most 12 whole digits`)
	}
	m := Money{decimal.RequireFromString(amount), currencyCode}
	if digits := Digits(currencyCode); -m.Amount.Exponent() > digits {
		return Money{}, fmt.Errorf("must have at most %d decimals in this currency", digits)
	}
	if !m.Amount.IsPositive() {
		return Money{}, errors.New("must be above zero")
	}
	return m, nil
}

// Digits is the number of decimals that a currency has.
func Digits(currencyCode string) int32 {
	digits, _ := currency.GetDigits(currencyCode)
	return int32(digits)
}

// Equal reports whether both the amount and the currency agree.
func (m Money) Equal(other Money) bool {
	return m.Currency == other.Currency && m.Amount.Equal(other.Amount)
}

// Fixed is the amount with the currency's decimals, or with more if it has more.
func (m Money) Fixed() string {
	digits := Digits(m.Currency)
	if -m.Amount.Exponent() > digits && !m.Amount.Equal(m.Amount.Truncate(digits)) {
		return m.Amount.String()
	}
	return m.Amount.StringFixed(digits)
}

func (m Money) String() string { return m.Currency + " " + m.Fixed() }
