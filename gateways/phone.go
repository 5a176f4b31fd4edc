package gateways

import (
	"strings"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

type phone struct{ e164, country, operator string }

// readPhone reads a number as people type it; a local one is read in the given
// country. With no country, as in a gateway's test market, any international digits do.
func readPhone(typed, country string) (phone, bool) {
	number, ok := parsePhone(typed, country)
	if !ok {
		return phone{}, false
	}
	read := phone{e164: phonenumbers.Format(number, phonenumbers.E164), country: country}
	if country == "" {
		return read, true
	}
	if int(number.GetCountryCode()) != phonenumbers.GetCountryCodeForRegion(country) {
		read.country = phonenumbers.GetRegionCodeForNumber(number)
	}
	// The length decides, not the prefix: operators open new ranges sooner than tables learn of them.
	if phonenumbers.IsPossibleNumberWithReason(number) != phonenumbers.IS_POSSIBLE {
		return phone{}, false
	}
	carrier, _ := phonenumbers.GetCarrierForNumber(number, "en") // an unknown carrier is no error of the payer's
	read.operator = OperatorName(carrier)
	return read, true
}

func parsePhone(typed, country string) (*phonenumbers.PhoneNumber, bool) {
	// The library would read letters as keypad digits, and some marks as the start
	// of an extension: either would prompt a stranger's phone.
	digits, clean := make([]rune, 0, len(typed)), true
	for _, r := range typed {
		switch {
		case r >= '0' && r <= '9', r == '+' && len(digits) == 0:
			digits = append(digits, r)
		case !unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) && !strings.ContainsRune("().", r):
			clean = false
		}
	}
	text := string(digits)
	if country == "" && !strings.HasPrefix(text, "+") {
		text = "+" + text
	}
	number, err := phonenumbers.Parse(text, country)
	return number, clean && err == nil && len(text) > 6
}

// SamePhone reports whether a typed number is another spelling of a stored one.
func SamePhone(typed, stored string) bool {
	if typed == stored {
		return true
	}
	first, ok := parsePhone(stored, "")
	if !ok {
		return false
	}
	number, ok := parsePhone(typed, phonenumbers.GetRegionCodeForCountryCode(int(first.GetCountryCode())))
	return ok && phonenumbers.Format(number, phonenumbers.E164) == stored
}

// Phones are the numbers that typed text could mean in the gateways' countries.
func (s Set) Phones(typed string) []string {
	seen, phones := map[string]bool{"": true}, []string(nil)
	for _, g := range s {
		for _, market := range g.Markets {
			if number, _ := readPhone(typed, market.Country); !seen[number.e164] {
				seen[number.e164], phones = true, append(phones, number.e164)
			}
		}
	}
	return phones
}
