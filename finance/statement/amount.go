package statement

import (
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
	"golang.org/x/text/unicode/norm"
)

// units is an amount in ten-thousandths, which is finer than any currency.
type units int64

const (
	unitDigits     = 4
	maxWholeDigits = 12
	floatDigits    = 15 // the significant digits that a spreadsheet keeps
)

func (u units) abs() units { return max(u, -u) }

// decimal has the currency's decimals, or more if the amount does.
func (u units) decimal(digits int32) decimal.Decimal {
	exponent := int32(-unitDigits)
	for ; exponent < -digits && u%10 == 0; exponent++ {
		u /= 10
	}
	return decimal.New(int64(u), exponent)
}

var (
	errNotAmount = errors.New("is not an amount")
	// errEitherMark is for 1,250 and 1.250, until the decimal mark is known.
	errEitherMark = errors.New("the mark in this amount could separate thousands or decimals, and no other amount shows which; save amounts with two decimals")

	symbols = map[string][]string{
		"USD": {"$", "US$"}, "EUR": {"€"}, "GBP": {"£"}, "ZAR": {"R"}, "ZMW": {"K", "ZK"},
		"KES": {"KSH", "KSHS"}, "NGN": {"₦"}, "GHS": {"GH₵", "₵"},
	}
	dressedAmount = regexp.MustCompile(`^([-+(]?) ?([\pL\p{Sc}]*) ?([-+(]?) ?([.,]?\d(?:[\d.,' ]*\d)?)(?:E([-+]?\d\d?))? ?(\)?) ?([\pL\p{Sc}]*) ?([-)]?)$`)
	groupedWhole  = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+|(?: \d{3})+|(?:'\d{3})+|(?:,\d\d)+,\d{3})$`)
	typography    = strings.NewReplacer("−", "-", "–", "-", "’", "'")
)

// parseAmount reads an amount as gateways and spreadsheets write it. mark is the
// file's decimal mark, or 0 if unknown; shown is the one that this text proves.
func parseAmount(text, currency string, mark byte) (amount units, shown byte, err error) {
	number, negative := strings.CutPrefix(text, "-")
	exponent := 0
	if strings.Trim(number, "0123456789.,") != "" {
		if number, negative, exponent, err = undress(text, currency); err != nil {
			return 0, 0, err
		}
	}
	whole, fraction, shown, err := splitNumber(number, mark, exponent != 0)
	if err != nil {
		return 0, 0, err
	}
	if exponent != 0 || len(fraction) > unitDigits {
		if whole, fraction, err = normalise(whole, fraction, exponent); err != nil {
			return 0, 0, err
		}
	}
	if len(whole) > maxWholeDigits {
		return 0, 0, errors.New("has more than 12 whole digits")
	}
	for _, digits := range [...]string{whole, fraction, "0000"[len(fraction):]} {
		for i := range len(digits) {
			amount = amount*10 + units(digits[i]-'0')
		}
	}
	if negative {
		amount = -amount
	}
	return amount, shown, nil
}

// undress takes the sign, the currency and the exponent off a number.
func undress(text, currency string) (number string, negative bool, exponent int, err error) {
	parts := dressedAmount.FindStringSubmatch(strings.ToUpper(typography.Replace(norm.NFKC.String(text))))
	if parts == nil {
		return "", false, 0, errNotAmount
	}
	sign := parts[1] + parts[3] + parts[6] + parts[8]
	if !slices.Contains([]string{"", "+", "-", "()"}, sign) {
		return "", false, 0, errNotAmount
	}
	// Only a code may follow the number: 5K is as likely five thousand as five kwacha.
	unit := parts[2] + parts[7]
	if unit != "" && unit != currency && (!slices.Contains(symbols[currency], unit) || parts[7] == "K") {
		return "", false, 0, errors.New("has a word or symbol beside the number that is not the row's currency")
	}
	exponent, _ = strconv.Atoi(parts[5])
	return parts[4], sign == "-" || sign == "()", exponent, nil
}

func splitNumber(number string, mark byte, scientific bool) (whole, fraction string, shown byte, err error) {
	whole = number
	if last := strings.LastIndexAny(number, ".,"); last >= 0 {
		found := number[last]
		grouping := len(number)-last == 4 && !scientific && groupedWhole.MatchString(number)
		switch {
		case !grouping:
			whole, fraction, shown = number[:last], number[last+1:], found
		case strings.IndexByte(number, found) < last:
			shown = otherMark(found)
		case mark == 0:
			return "", "", 0, errEitherMark
		case mark == found:
			whole, fraction = number[:last], number[last+1:]
		}
	}
	if !allDigits(whole) {
		if !groupedWhole.MatchString(whole) || strings.IndexByte(whole, shown) >= 0 {
			return "", "", 0, errNotAmount
		}
		whole = fold(whole)
	}
	if whole == "" && fraction == "" || !allDigits(fraction) {
		return "", "", 0, errNotAmount
	}
	return whole, fraction, shown, nil
}

func otherMark(mark byte) byte { return '.' + ',' - mark }

// normalise applies an exponent, and drops the noise that binary floating point
// leaves past a workbook's fifteenth digit (45.499999999999993).
func normalise(whole, fraction string, exponent int) (string, string, error) {
	if len(whole)+len(fraction) > 2*floatDigits {
		return "", "", errNotAmount
	}
	value, err := decimal.NewFromString("0" + whole + "." + fraction + "0e" + strconv.Itoa(exponent))
	if err != nil {
		return "", "", errNotAmount
	}
	if len(whole)+len(fraction) >= floatDigits {
		value = value.Round(int32(max(0, min(9, floatDigits-len(value.Truncate(0).String())))))
	}
	if whole, fraction, _ = strings.Cut(value.String(), "."); len(fraction) > unitDigits {
		return "", "", errors.New("has more than 4 decimals")
	}
	return whole, fraction, nil
}
