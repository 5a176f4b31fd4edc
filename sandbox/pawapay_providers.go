package sandbox

import (
	"net/http"
	"slices"
	"strconv"
	"strings"
)

const pawaPayMaxAmount = 5_000_000

type pawaPayProvider struct {
	name     string
	prefixes string           // of national numbers, separated by spaces
	decimals map[string]int32 // by currency: they follow the provider
}

type pawaPayMarket struct {
	country, dialCode string
	providers         []pawaPayProvider
}

var pawaPayMarkets = []pawaPayMarket{
	{"ZMB", "260", []pawaPayProvider{
		{"MTN_MOMO_ZMB", "96 76 56", map[string]int32{"ZMW": 2}},
		{"AIRTEL_OAPI_ZMB", "97 77 57", map[string]int32{"ZMW": 2}},
		{"ZAMTEL_ZMB", "95 75 55", map[string]int32{"ZMW": 2}},
	}},
	{"MWI", "265", []pawaPayProvider{
		{"AIRTEL_MWI", "9", map[string]int32{"MWK": 2}},
		{"TNM_MWI", "8", map[string]int32{"MWK": 2}},
	}},
	{"TZA", "255", []pawaPayProvider{
		{"AIRTEL_TZA", "68 69 78", map[string]int32{"TZS": 2}},
		{"VODACOM_TZA", "74 75 76", map[string]int32{"TZS": 0}},
		{"TIGO_TZA", "65 67 71", map[string]int32{"TZS": 0}},
		{"HALOTEL_TZA", "61 62", map[string]int32{"TZS": 0}},
	}},
	{"UGA", "256", []pawaPayProvider{
		{"MTN_MOMO_UGA", "76 77 78", map[string]int32{"UGX": 2}},
		{"AIRTEL_OAPI_UGA", "70 74 75", map[string]int32{"UGX": 0}},
	}},
	{"KEN", "254", []pawaPayProvider{{"MPESA_KEN", "70 71 72 74 79 11", map[string]int32{"KES": 0}}}},
	{"COD", "243", []pawaPayProvider{
		{"VODACOM_MPESA_COD", "81 82", map[string]int32{"CDF": 0, "USD": 2}},
		{"AIRTEL_COD", "97 99", map[string]int32{"CDF": 2, "USD": 2}},
		{"ORANGE_COD", "84 85 89", map[string]int32{"CDF": 2, "USD": 2}},
	}},
}

func findProvider(name string) (pawaPayMarket, pawaPayProvider) {
	for _, market := range pawaPayMarkets {
		if i := slices.IndexFunc(market.providers, func(p pawaPayProvider) bool { return p.name == name }); i >= 0 {
			return market, market.providers[i]
		}
	}
	return pawaPayMarket{}, pawaPayProvider{}
}

func predictProvider(c *call) reply {
	var request struct{ PhoneNumber string }
	c.decode(&request) // a bad body names no number
	phone := strings.NewReplacer("+", "", " ", "", "-", "").Replace(request.PhoneNumber)
	for _, market := range pawaPayMarkets {
		for _, provider := range market.providers {
			for prefix := range strings.FieldsSeq(provider.prefixes) {
				if strings.HasPrefix(phone, market.dialCode+prefix) {
					return ok(object{"country": market.country, "provider": provider.name, "phoneNumber": phone})
				}
			}
		}
	}
	return pawaPayRejection(http.StatusBadRequest, "INVALID_PARAMETER")
}

func activeConfiguration(c *call) reply {
	wanted, countries := c.URL.Query().Get("country"), []object{}
	for _, market := range pawaPayMarkets {
		if wanted == "" || wanted == market.country {
			providers := page(market.providers, 0, len(market.providers), pawaPayProvider.configuration)
			countries = append(countries, object{"country": market.country, "prefix": market.dialCode, "providers": providers})
		}
	}
	return ok(object{"companyName": "Sandbox Shop", "countries": countries})
}

func (p pawaPayProvider) configuration() object {
	currencies := []object{}
	for currency, decimals := range p.decimals {
		terms := object{
			"status": "OPERATIONAL", "authType": "PROVIDER_AUTH", "minAmount": "0.01", "maxAmount": strconv.Itoa(pawaPayMaxAmount),
			"decimalsInAmount": "TWO_PLACES",
		}
		if decimals == 0 {
			terms["decimalsInAmount"], terms["minAmount"] = "NONE", "1"
		}
		currencies = append(currencies, object{"currency": currency, "operationTypes": object{"DEPOSIT": terms, "REFUND": terms}})
	}
	return object{"provider": p.name, "displayName": p.name, "currencies": currencies}
}
