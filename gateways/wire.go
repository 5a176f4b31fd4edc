package gateways

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strings"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// Decode reads a gateway's JSON and reports whether it was JSON. A member of an
// unexpected type is left unset, so that an oddity beside a status cannot hide the status.
func Decode(body []byte, into any) bool {
	err := json.Unmarshal(body, into)
	_, mistyped := errors.AsType[*json.UnmarshalTypeError](err)
	return err == nil || mistyped
}

// Text is a JSON value that a gateway sends now as a string and now as a number.
// It is empty for null and false; anything else but a string stays as it was written.
type Text string

// UnmarshalJSON implements json.Unmarshaler.
func (t *Text) UnmarshalJSON(data []byte) error {
	if data[0] == '"' {
		return json.Unmarshal(data, (*string)(t))
	}
	if *t = Text(data); *t == "null" || *t == "false" {
		*t = ""
	}
	return nil
}

// Contradicts reports whether the gateway repeats a reference that is not this one.
func (t Text) Contradicts(ours uuid.UUID) bool { return t != "" && t.Reference() != ours }

// Reference is the id of ours that the text spells, or Nil.
func (t Text) Reference() uuid.UUID {
	id, _ := models.ParseReference(string(t))
	return id
}

// The exponent has one digit because 7e900000000 parses at once and then takes minutes to compare.
var wireAmount = regexp.MustCompile(`^[0-9]{1,20}(\.[0-9]{1,20})?([eE][+-]?[0-9])?$`)

// Amount reads the text as a number that is not negative.
func (t Text) Amount() (decimal.Decimal, bool) {
	text := strings.TrimSpace(string(t))
	if !wireAmount.MatchString(text) {
		return decimal.Zero, false
	}
	return decimal.RequireFromString(text), true
}

// Reported is the money that a gateway names, in major units, or nil if it names
// none. An amount that cannot be read is zero, which no payment matches.
func Reported(amount, currency Text, expectedCurrency string) *models.Money {
	code := cmp.Or(strings.ToUpper(string(currency)), expectedCurrency)
	if amount == "" && code == expectedCurrency {
		return nil
	}
	value, _ := amount.Amount()
	return &models.Money{Amount: value, Currency: code}
}

// ReportedMinor is Reported for a gateway that counts in units of so many decimals.
func ReportedMinor(amount, currency Text, expectedCurrency string, decimals int32) *models.Money {
	money := Reported(amount, currency, expectedCurrency)
	if money != nil {
		money.Amount = money.Amount.Shift(-decimals)
	}
	return money
}

// CheckDecimals refuses an amount that the gateway could take only by rounding it.
func CheckDecimals(amount decimal.Decimal, decimals int32) error {
	switch {
	case amount.Equal(amount.Truncate(decimals)):
		return nil
	case decimals == 0:
		return models.Invalid("amount", "must be a whole number at this gateway")
	}
	return models.Invalid("amount", fmt.Sprintf("must have at most %d decimals at this gateway", decimals))
}

// Digits is a payer's number with its country code and no plus sign.
func Digits(p *models.Payment) string { return strings.TrimPrefix(p.Phone, "+") }
