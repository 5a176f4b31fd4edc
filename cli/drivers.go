package cli

import (
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/airtel"
	"github.com/payonce/payonce/gateways/mpesa"
	"github.com/payonce/payonce/gateways/mtnmomo"
	"github.com/payonce/payonce/gateways/pawapay"
	"github.com/payonce/payonce/gateways/paystack"
	"github.com/payonce/payonce/gateways/stripe"
)

// drivers are what a gateway's `driver` setting can name.
var drivers = map[string]gateways.Factory{
	"airtel":   airtel.New,
	"mpesa":    mpesa.New,
	"mtnmomo":  mtnmomo.New,
	"pawapay":  pawapay.New,
	"paystack": paystack.New,
	"stripe":   stripe.New,
}
