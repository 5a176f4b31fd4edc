package stripe

import (
	"cmp"
	"slices"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// A payer's app can read gateway_code, and these would tell a thief what the bank knows.
var concealed = []string{"fraudulent", "lost_card", "stolen_card", "merchant_blacklist", "pickup_card", "restricted_card"}

var failures = map[string]models.FailureCode{
	"insufficient_funds":                    models.FailInsufficientFunds,
	"balance_insufficient":                  models.FailInsufficientFunds,
	"card_velocity_exceeded":                models.FailLimitReached,
	"withdrawal_count_limit_exceeded":       models.FailLimitReached,
	"amount_too_small":                      models.FailLimitReached,
	"amount_too_large":                      models.FailLimitReached,
	"expired_card":                          models.FailInvalidMethod,
	"incorrect_cvc":                         models.FailInvalidMethod,
	"incorrect_number":                      models.FailInvalidMethod,
	"incorrect_zip":                         models.FailInvalidMethod,
	"invalid_account":                       models.FailInvalidMethod,
	"invalid_cvc":                           models.FailInvalidMethod,
	"invalid_number":                        models.FailInvalidMethod,
	"card_not_supported":                    models.FailInvalidMethod,
	"currency_not_supported":                models.FailInvalidMethod,
	"authentication_required":               models.FailAuthentication,
	"payment_intent_authentication_failure": models.FailAuthentication,
	"incorrect_pin":                         models.FailAuthentication,
}

func codeOf(e *sdk.Error) string {
	code := gateways.Code(cmp.Or(string(e.DeclineCode), string(e.Code), string(e.Type)))
	if slices.Contains(concealed, code) {
		return "generic_decline"
	}
	return code
}

func failureOf(e *sdk.Error) *models.Failure {
	code := codeOf(e)
	failure := failures[code]
	switch {
	case failure != "":
	case e.Param == "payment_method":
		failure = models.FailInvalidMethod
	case e.Type == sdk.ErrorTypeCard || e.DeclineCode != "" || e.Code == sdk.ErrorCodeCardDeclined:
		failure = models.FailDeclined
	}
	return models.NewFailure(failure, code)
}
