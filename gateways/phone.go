package gateways

import (
	"slices"
	"strconv"
	"strings"
	"sync"
	"unicode"

	"github.com/nyaruka/phonenumbers"
)

// phone is a mobile number. Its country and operator are known only in the country that it was read in.
type phone struct{ e164, country, operator string }

// readPhone reads a number as people type it; a local one is read in the given
// country. With no country, as in a gateway's test market, any international digits do.
func readPhone(typed, country string) (phone, bool) {
	digits, ok := phoneDigits(typed)
	plan := numberingPlans()[country]
	if !ok {
		return phone{}, false
	} else if plan == nil {
		return phone{e164: "+" + strings.TrimPrefix(digits, "+")}, true
	}
	number, err := parsePhone(digits, plan)
	if err != nil {
		return phone{}, false
	}
	read := phone{e164: phonenumbers.Format(number, phonenumbers.E164)}
	if number.GetCountryCode() != plan.GetCountryCode() {
		return read, phonenumbers.IsPossibleNumber(number) // a number, but another country's
	}
	if !fitsPlan(phonenumbers.GetNationalSignificantNumber(number), plan) {
		return phone{}, false
	}
	carrier, _ := phonenumbers.GetCarrierForNumber(number, "en") // an unknown carrier is no error of the payer's
	read.country, read.operator = country, OperatorName(carrier)
	return read, true
}

// phoneDigits drops punctuation and refuses the rest. The library would read
// letters as keypad digits, and some marks as the start of an extension: either
// would prompt a stranger's phone.
func phoneDigits(typed string) (string, bool) {
	const shortest, longest = 7, 18
	digits := make([]rune, 0, len(typed))
	for _, r := range typed {
		switch {
		case r >= '0' && r <= '9', r == '+' && len(digits) == 0:
			digits = append(digits, r)
		case !unicode.In(r, unicode.White_Space, unicode.Pd, unicode.Cf) && !strings.ContainsRune("().", r):
			return "", false
		}
	}
	return string(digits), len(digits) >= shortest && len(digits) <= longest
}

// parsePhone spares a number that is already in international form the
// library's parser, which would be a tenth of a payment's processor time.
func parsePhone(digits string, plan *phonenumbers.PhoneMetadata) (*phonenumbers.PhoneNumber, error) {
	national, ok := strings.CutPrefix(digits, "+"+strconv.Itoa(int(plan.GetCountryCode())))
	if value, err := strconv.ParseUint(national, 10, 64); ok && err == nil && national[0] != '0' && fitsPlan(national, plan) {
		return &phonenumbers.PhoneNumber{CountryCode: plan.CountryCode, NationalNumber: &value}, nil
	}
	return phonenumbers.Parse(digits, plan.GetId())
}

// fitsPlan goes by length and not by prefix, because operators open new ranges sooner than tables learn of them.
func fitsPlan(national string, plan *phonenumbers.PhoneMetadata) bool {
	lengths := plan.GetMobile().GetPossibleLength()
	if len(lengths) == 0 {
		lengths = plan.GetGeneralDesc().GetPossibleLength()
	}
	// A trunk prefix that is still there was kept to make up for a missing digit.
	trunk := plan.GetNationalPrefix()
	return slices.ContainsFunc(lengths, func(n int32) bool { return int(n) == len(national) }) &&
		(trunk == "" || !strings.HasPrefix(national, trunk))
}

var numberingPlans = sync.OnceValue(func() map[string]*phonenumbers.PhoneMetadata {
	all, _ := phonenumbers.MetadataCollection() // the library has already panicked if it cannot read its own data
	plans := map[string]*phonenumbers.PhoneMetadata{}
	for _, plan := range all.GetMetadata() {
		plans[plan.GetId()] = plan
	}
	return plans
})

// SamePhone reports whether a typed number is another spelling of a stored one.
func SamePhone(typed, stored string) bool {
	if anywhere, ok := readPhone(typed, ""); typed == stored || ok && anywhere.e164 == stored {
		return true
	}
	first, err := phonenumbers.Parse(stored, "")
	if err != nil {
		return false
	}
	number, _ := readPhone(typed, phonenumbers.GetRegionCodeForCountryCode(int(first.GetCountryCode())))
	return number.e164 == stored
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
