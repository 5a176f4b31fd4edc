package main

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"time"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

// script is one way for a payment to go, in each gateway's test values.
type script struct {
	weight                int
	phone, card, email    string
	byHand, late          bool
	wrongAmount, declines bool
}

var (
	approves = script{weight: 66, phone: sandbox.PhoneApproves, card: sandbox.CardApproves, email: sandbox.EmailApproves}
	scripts  = []script{
		approves,
		{weight: 5, phone: sandbox.PhoneDeclines, card: sandbox.CardDeclines, email: sandbox.EmailDeclines, declines: true},
		{weight: 2, phone: sandbox.PhoneInsufficientFunds, card: sandbox.CardInsufficientFunds, email: sandbox.EmailInsufficientFunds, declines: true},
		{weight: 3, phone: sandbox.PhoneSlow, card: sandbox.CardSlow, email: sandbox.EmailSlow},
		{weight: 3, phone: sandbox.PhoneLostReply, card: sandbox.CardLostReply, email: sandbox.EmailLostReply},
		{weight: 3, phone: sandbox.PhoneNoCallback, card: sandbox.CardNoCallback, email: sandbox.EmailNoCallback},
		{weight: 2, phone: sandbox.PhoneDeclinesSilently, card: sandbox.CardDeclines, email: sandbox.EmailDeclines, declines: true},
		{weight: 1, phone: sandbox.PhoneRefused, card: "pm_card_unknown", email: sandbox.EmailRefused},
		{weight: 3, phone: sandbox.PhoneRefundFails, card: sandbox.CardPendingRefund, email: sandbox.EmailRefundFails},
		{weight: 2, phone: sandbox.PhoneLateSuccess, card: sandbox.CardLateSuccess, email: sandbox.EmailLateSuccess, late: true},
		{weight: 1, phone: sandbox.PhoneWrongAmount, card: sandbox.CardWrongAmount, email: sandbox.EmailWrongAmount, wrongAmount: true},
		{weight: 5, phone: sandbox.PhoneWaits, card: sandbox.CardAuthentication, email: sandbox.EmailWaits, byHand: true},
		{weight: 4, phone: sandbox.PhoneWaits, email: sandbox.EmailWaits, byHand: true},
	}
)

// market is where the drill sends a gateway's payments.
type market struct {
	weight           int
	driver, currency string
	phonePrefix      string // all but the last five digits
	wholeUnits       bool
}

var (
	cardMarket = market{weight: 18, driver: sandbox.Stripe, currency: "USD"}
	markets    = []market{
		cardMarket,
		{weight: 4, driver: sandbox.Stripe, currency: "XOF", wholeUnits: true},
		{weight: 22, driver: sandbox.MTN, currency: "ZMW", phonePrefix: "+2609612"},
		{weight: 15, driver: sandbox.Airtel, currency: "ZMW", phonePrefix: "+2609712", wholeUnits: true},
		{weight: 10, driver: sandbox.MPesa, currency: "KES", phonePrefix: "+2547123", wholeUnits: true},
		{weight: 15, driver: sandbox.Paystack, currency: "NGN"},
		{weight: 16, driver: sandbox.PawaPay, currency: "MWK", phonePrefix: "+2659912"},
	}
)

func weighted[T any](dice *rand.Rand, from []T, weight func(T) int) T {
	for {
		if choice := pick(dice, from); dice.IntN(100) < weight(choice) {
			return choice
		}
	}
}

// attempt is one key's worth of trying to pay an order.
type attempt struct {
	key    string
	market market
	script script
	params client.PaymentParams
}

func drawAttempt(dice *rand.Rand, order int, expiry time.Duration) attempt {
	m := weighted(dice, markets, func(m market) int { return m.weight })
	s := weighted(dice, scripts, func(s script) int { return s.weight })
	// Their queries carry no amount, so only a statement can show a wrong one.
	if s.wrongAmount && (m.driver == sandbox.Airtel || m.driver == sandbox.MPesa) {
		s = approves
	}
	return newAttempt(dice, fmt.Sprint(keyPrefix, order), fmt.Sprint("order-", order), m, s, expiry)
}

func newAttempt(dice *rand.Rand, key, orderID string, m market, s script, expiry time.Duration) attempt {
	amount := decimal.New(10_000+dice.Int64N(490_000), -2)
	if m.wholeUnits {
		amount = amount.Floor()
	}
	params := client.PaymentParams{
		Amount: amount.String(), Currency: m.currency, OrderID: orderID, Gateway: sandbox.Names[m.driver],
		ExpiresAt: time.Now().Add(expiry), Metadata: map[string]string{"note": plantedCardNumber},
	}
	switch m.driver {
	case sandbox.Stripe:
		params.Method = client.Card(s.card)
	case sandbox.Paystack:
		params.Method, params.Email = client.Card(""), strings.Replace(s.email, "@", "+wait@", 1) // only a payer who has the link can pay
	default:
		params.Method = client.MobileMoney(fmt.Sprintf("%s%02d%s", m.phonePrefix, dice.IntN(100), s.phone))
	}
	return attempt{key, m, s, params}
}
