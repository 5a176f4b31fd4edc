package pawapay

import (
	"slices"
	"strings"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// provider is one operator's wallet in one currency. Decimals follow the provider, not the currency.
type provider struct {
	currency, country string
	code              string
	decimals          int32
	operators         string // the name that numbers carry, then others that people use
}

// Each currency is in one country, so the currency and the operator pick the provider.
var providers = []provider{
	{"CDF", "CD", "AIRTEL_COD", 2, "airtel"},
	{"CDF", "CD", "ORANGE_COD", 2, "orange"},
	{"CDF", "CD", "VODACOM_MPESA_COD", 0, "vodacom mpesa"},
	{"GHS", "GH", "AIRTELTIGO_GHA", 2, "airteltigo"},
	{"GHS", "GH", "MTN_MOMO_GHA", 2, "mtn"},
	{"GHS", "GH", "VODAFONE_GHA", 2, "telecel vodafone"},
	{"KES", "KE", "MPESA_KEN", 0, "safaricom mpesa"},
	{"LSL", "LS", "MPESA_LSO", 2, "vodacom mpesa"},
	{"MWK", "MW", "AIRTEL_MWI", 2, "airtel"},
	{"MWK", "MW", "TNM_MWI", 2, "tnm"},
	{"MZN", "MZ", "MOVITEL_MOZ", 0, "movitel"},
	{"MZN", "MZ", "VODACOM_MOZ", 2, "vodacom mpesa"},
	{"TZS", "TZ", "AIRTEL_TZA", 2, "airtel"},
	{"TZS", "TZ", "HALOTEL_TZA", 0, "viettel halotel"},
	{"TZS", "TZ", "TIGO_TZA", 0, "yas tigo"},
	{"TZS", "TZ", "VODACOM_TZA", 0, "vodacom mpesa"},
	{"UGX", "UG", "AIRTEL_OAPI_UGA", 0, "airtel"},
	{"UGX", "UG", "MTN_MOMO_UGA", 2, "mtn"},
	{"USD", "CD", "AIRTEL_COD", 2, "airtel"},
	{"USD", "CD", "ORANGE_COD", 2, "orange"},
	{"USD", "CD", "VODACOM_MPESA_COD", 2, "vodacom mpesa"},
	{"XAF", "CM", "MTN_MOMO_CMR", 0, "mtn"},
	{"XAF", "CM", "ORANGE_CMR", 0, "orange"},
	{"ZMW", "ZM", "AIRTEL_OAPI_ZMB", 2, "airtel"},
	{"ZMW", "ZM", "MTN_MOMO_ZMB", 2, "mtn"},
	{"ZMW", "ZM", "ZAMTEL_ZMB", 2, "zamtel"},
}

func currencies() []string {
	var all []string
	for _, p := range providers {
		all = append(all, p.currency)
	}
	return slices.Compact(all)
}

func marketOf(currency string) (gateways.Market, bool) {
	market := gateways.Market{Currency: currency}
	for _, p := range providers {
		if p.currency == currency {
			market.Sole = market.Operators == nil
			market.Country, market.Operators = p.country, append(market.Operators, strings.Fields(p.operators)...)
		}
	}
	return market, market.Country != ""
}

func providerOf(payment *models.Payment) (provider, bool) {
	for _, p := range providers {
		if p.currency == payment.Currency && slices.Contains(strings.Fields(p.operators), payment.Operator) {
			return p, true
		}
	}
	return provider{}, false
}
