package models_test

import (
	"strings"
	"testing"

	"github.com/bojanz/currency"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "github.com/payonce/payonce/models" // the tables read better without the package's name
)

func TestAmountsRoundTripInEveryCurrency(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		minor := rapid.Int64Range(1, 999_999_999_999).Draw(t, "minor units")
		for _, code := range currency.GetCurrencyCodes() {
			text := decimal.New(minor, -Digits(code)).StringFixed(Digits(code))
			if money, err := ParseMoney(text, code); err != nil || money.Fixed() != text {
				t.Fatalf("%s %s came back as %v, %v", code, text, money, err)
			}
		}
	})
}

func TestCurrenciesHaveTheirISODecimals(t *testing.T) {
	for code, digits := range map[string]int32{
		"ZMW": 2, "ZAR": 2, "KES": 2, "TZS": 2, "MWK": 2, "NGN": 2, "CDF": 2, "MGA": 2, "UGX": 0, "XOF": 0, "RWF": 0, "ISK": 0, "KWD": 3, "IQD": 3,
	} {
		assert.Equal(t, digits, Digits(code), code)
	}
}

func TestBadAmountsAreRefused(t *testing.T) {
	for _, amount := range []string{
		"", "0", "0.00", "-1", "+1", "1.001", "1.000", "1.", ".5", "1,50", " 1", "1\n", "7e900000000", "7e-900000000", "NaN", "١٢", "1000000000000",
	} {
		_, err := ParseMoney(amount, "ZMW")
		assert.Error(t, err, "%q", amount)
	}
}

func FuzzParseMoney(f *testing.F) {
	for _, amount := range []string{"150.00", "0.01", "007", "7e900000000", "-1", "1.2.3"} {
		f.Add(amount, "zmw")
	}
	f.Add("1.5", "JPY")
	f.Fuzz(func(t *testing.T, amount, code string) {
		var bad FieldErrors
		if money := bad.Money(amount, code); len(bad) == 0 {
			again, err := ParseMoney(money.Fixed(), money.Currency)
			require.NoError(t, err)
			require.True(t, again.Equal(money) && decimal.RequireFromString(amount).Equal(money.Amount), "never rounded")
		}
	})
}

func FuzzParseKey(f *testing.F) {
	for _, header := range []string{"k", `"k"`, `"`, `""`, "é", "a\x00", strings.Repeat("k", 256)} {
		f.Add(header)
	}
	f.Fuzz(func(t *testing.T, header string) {
		if key, err := ParseKey(header); err == nil {
			require.Regexp(t, `^[ -~]{1,255}$`, key)
			quoted, err := ParseKey(`"` + key + `"`)
			require.NoError(t, err)
			require.Equal(t, key, quoted)
			require.EqualValues(t, 4, PaymentID(account, key).Version())
			require.NotEqual(t, PaymentID(account, key), RefundID(account, key))
		}
	})
}

// Stored payments are found and replayed by these values, so they can never change.
func TestDerivedValuesAreFixedForEver(t *testing.T) {
	request := PaymentRequest{Amount: "150", Currency: "zmw", OrderID: "o", Method: MethodRequest{Type: MethodCard}, Metadata: map[string]string{"a": "b"}}
	p, err := request.Draft(account, "key")
	require.NoError(t, err)
	assert.Equal(t, "pay_5eeb7cb5cc2743bb8d45b4e81bc07244 425dee0b80df4b23bc2c1159adaf5b54 73a1a3ab7d16412682cee4d3fd6f2c30 9e13d7103110468ebcc9cc90721069ea", strings.Join([]string{p.PublicID(), Hex(RefundID(account, "key")), Hex(p.Fingerprint), p.CallbackToken()}, " "))
}

func TestCardNumbersAreNoTokens(t *testing.T) {
	for token, allowed := range map[string]bool{
		"pm_card_visa": true, "pm_1NvXk2LkdIwHu7ix4242": true,
		"4242424242424242": false, "4242 4242 4242 4242": false, "4242-4242-4242-4242": false, "tok_4242424242424242": false, "378282246310005": false,
	} {
		request := PaymentRequest{Amount: "1", Currency: "USD", Method: MethodRequest{Type: MethodCard, Token: token}}
		_, err := request.Draft(account, "key")
		assert.Equal(t, allowed, err == nil, token)
	}
}
