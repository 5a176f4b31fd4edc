package stripe

import (
	"cmp"
	"strings"

	"github.com/shopspring/decimal"
	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// decimals follows Stripe's own table, which is not ISO 4217's: it counts ISK in hundredths and MGA in whole units.
func decimals(currency string) int32 {
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}

func checkAmount(money models.Money) error {
	if money.Currency == "UGX" {
		return models.Invalid("currency", "cannot be charged to a card: Stripe documents two units for it, a hundredfold apart")
	}
	return gateways.CheckDecimals(money.Amount, min(decimals(money.Currency), 2)) // a third decimal must be 0
}

func toMinor(money models.Money) int64 { return money.Amount.Shift(decimals(money.Currency)).IntPart() }

func fromMinor(amount int64, currency sdk.Currency) models.Money {
	code := strings.ToUpper(string(currency))
	return models.Money{Amount: decimal.New(amount, -decimals(code)), Currency: code}
}

// reported is nil if Stripe names neither an amount nor a currency.
func reported(amount int64, currency sdk.Currency, expected string) *models.Money {
	if amount == 0 && currency == "" {
		return nil
	}
	return new(fromMinor(amount, cmp.Or(currency, sdk.Currency(expected))))
}
