package sandbox

import (
	"cmp"
	"net/http"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const stripeMaxAmount = 99_999_999

var stripeMinimums = map[string]int64{"USD": 50, "EUR": 50, "GBP": 30, "JPY": 50}

// stripeDecimals follows Stripe, not ISO 4217: ISK and UGX travel in hundredths.
func stripeDecimals(currency string) int32 {
	switch currency {
	case "BIF", "CLP", "DJF", "GNF", "JPY", "KMF", "KRW", "MGA", "PYG", "RWF", "VND", "VUV", "XAF", "XOF", "XPF":
		return 0
	case "BHD", "JOD", "KWD", "OMR", "TND":
		return 3
	}
	return 2
}

func (ch *charge) stripeUnits(amount decimal.Decimal) int64 {
	return amount.Shift(stripeDecimals(ch.Currency)).IntPart()
}

// intentDetails is what a PaymentIntent holds beyond a charge.
type intentDetails struct {
	metadata     map[string]string // never changed, so replies can share it
	method       string
	challengeURL string
	cancelReason string
}

func detailsOf(ch *charge) *intentDetails {
	details, _ := ch.details.(*intentDetails)
	return details
}

type stripeIntent struct {
	ID           string            `json:"id"`
	Object       string            `json:"object"`
	Status       string            `json:"status"`
	Amount       int64             `json:"amount"`
	Received     int64             `json:"amount_received"`
	Currency     string            `json:"currency"`
	ClientSecret string            `json:"client_secret"`
	Created      int64             `json:"created"`
	Livemode     bool              `json:"livemode"`
	Metadata     map[string]string `json:"metadata"`
	LatestCharge any               `json:"latest_charge"`
	LastError    *stripeError      `json:"last_payment_error"`
	NextAction   object            `json:"next_action"`
	CancelReason string            `json:"cancellation_reason,omitempty"`
}

func clientSecret(id string) string { return id + "_secret_sandbox" }

func intentOf(ch *charge) *stripeIntent {
	details := detailsOf(ch)
	intent := &stripeIntent{
		ID: ch.ID, Object: "payment_intent", Status: ch.Status, Amount: ch.stripeUnits(ch.Amount),
		Currency: strings.ToLower(ch.Currency), ClientSecret: clientSecret(ch.ID), Created: ch.CreatedAt.Unix(),
		Metadata: details.metadata, CancelReason: details.cancelReason,
	}
	switch {
	case ch.Status == Succeeded:
		intent.Received, intent.LatestCharge = intent.Amount, ch.Receipt
	case ch.Status == Canceled:
	case ch.Status == Failed: // one try failed; whoever holds the secret can try again
		intent.Status, intent.LastError = "requires_payment_method", cardError(ch.outcome)
	case details.method == "":
		intent.Status = "requires_payment_method"
	case !ch.confirmed:
		intent.Status = "requires_confirmation"
	case !ch.outcome.authenticates:
		intent.Status = "processing"
	case details.challengeURL == "":
		intent.Status, intent.NextAction = "requires_action", object{"type": "use_stripe_sdk", "use_stripe_sdk": object{}}
	default:
		intent.Status, intent.NextAction = "requires_action", object{
			"type": "redirect_to_url", "redirect_to_url": object{"url": details.challengeURL, "return_url": ch.returnURL},
		}
	}
	return intent
}

func cardError(o outcome) *stripeError {
	if o.cardCode != "" {
		return &stripeError{Type: "card_error", Code: o.cardCode, Message: "Your card could not be charged."}
	}
	return &stripeError{
		Type: "card_error", Code: "card_declined", DeclineCode: cmp.Or(o.declineCode, "generic_decline"), Message: "Your card was declined.",
	}
}

func (s stripe) create(c *call) reply {
	units, err := strconv.ParseInt(c.form.Get("amount"), 10, 64)
	currency, method := strings.ToUpper(c.form.Get("currency")), c.form.Get("payment_method")
	script, knownCard := cardOutcomes[method]
	confirms := c.form.Get("confirm") == "true"
	mayRedirect := c.form.Get("automatic_payment_methods[allow_redirects]") != "never" &&
		!c.form.Has("payment_method_types[0]") && !c.form.Has("payment_method_types[]") && c.form.Get("off_session") != "true"
	switch {
	case err != nil, (currency == "ISK" || currency == "UGX") && units%100 != 0, stripeDecimals(currency) == 3 && units%10 != 0:
		return stripeRefusal("parameter_invalid_integer", "amount", "The amount does not suit the currency.")
	case len(currency) != 3:
		return stripeRefusal("parameter_missing", "currency", "A three-letter currency is required.")
	case units < max(1, stripeMinimums[currency]):
		return stripeRefusal("amount_too_small", "amount", "The amount is below the minimum.")
	case units > stripeMaxAmount:
		return stripeRefusal("amount_too_large", "amount", "The amount is above the maximum.")
	case !knownCard && (confirms || method != ""):
		return stripeMissing(http.StatusBadRequest, "payment_method")
	case confirms && mayRedirect && c.form.Get("return_url") == "":
		return stripeRefusal("parameter_missing", "return_url", "Give a return_url, or set allow_redirects to never.")
	}
	metadata, id := c.metadata(), "pi_"+s.nextCode()
	ch := &charge{
		Charge: Charge{
			Reference: cmp.Or(metadata["payment_id"], id), ID: id,
			Amount: decimal.New(units, -stripeDecimals(currency)), Currency: currency,
		},
		outcome: script, details: &intentDetails{metadata: metadata, method: method},
	}
	s.open(c, ch)
	if !confirms {
		return ok(intentOf(ch))
	}
	return s.attempt(c, ch)
}

func (s stripe) onIntent(handle func(*call, *charge) reply) handler {
	return func(c *call) reply {
		ch := s.g.chargesByID[c.PathValue("id")]
		if ch == nil {
			return stripeMissing(http.StatusNotFound, "intent")
		}
		return handle(c, ch)
	}
}

// settled refuses a change to an intent that has ended or is with the bank.
func settled(ch *charge) (reply, bool) {
	failure := stripeInvalid("payment_intent_unexpected_state", "", "The PaymentIntent's status does not allow this.")
	failure.Intent = intentOf(ch)
	return failure.reply(http.StatusBadRequest), !strings.HasPrefix(failure.Intent.Status, "requires_")
}

func (s stripe) confirm(c *call, ch *charge) reply {
	if refusal, refused := settled(ch); refused {
		return refusal
	}
	method := cmp.Or(c.form.Get("payment_method"), detailsOf(ch).method)
	script, knownCard := cardOutcomes[method]
	if !knownCard {
		return stripeMissing(http.StatusBadRequest, "payment_method")
	}
	ch.Status, ch.outcome, detailsOf(ch).method, c.loseReply = Pending, script, method, script.lostReply
	return s.attempt(c, ch)
}

// attempt tries the intent's card.
func (s stripe) attempt(c *call, ch *charge) reply {
	ch.confirmed, ch.returnURL = true, c.form.Get("return_url")
	if ch.outcome.authenticates {
		if c.form.Get("off_session") == "true" || c.form.Get("error_on_requires_action") == "true" {
			ch.outcome = outcome{declines: true, cardCode: "authentication_required"}
		} else if ch.returnURL != "" && c.form.Get("use_stripe_sdk") != "true" {
			detailsOf(ch).challengeURL = s.pageAddress(c, ch.ID)
		}
	}
	return s.paced(ch, func() reply {
		if ch.outcome.waits {
			s.announceCharge(ch)
		} else {
			s.answer(ch)
		}
		if ch.Status != Failed {
			return s.query(c, ch)
		}
		failure := cardError(ch.outcome)
		failure.Intent = intentOf(ch)
		return failure.reply(http.StatusPaymentRequired)
	})
}

func (s stripe) query(c *call, ch *charge) reply {
	intent := intentOf(ch)
	if ch.Status == Succeeded && c.expands("latest_charge") {
		paid := stripeCharge(ch)
		if c.expands("latest_charge.balance_transaction") {
			paid["balance_transaction"] = balanceTransaction(ledgerEntry{ch.paidSerial, entryCharge, ch.paidAt, ch, nil}, false)
		}
		intent.LatestCharge = paid
	}
	return ok(intent)
}

func (s stripe) cancel(c *call, ch *charge) reply {
	if refusal, refused := settled(ch); refused {
		return refusal
	}
	detailsOf(ch).cancelReason = c.form.Get("cancellation_reason")
	s.settle(ch, Canceled)
	return ok(intentOf(ch))
}

func stripeCharge(ch *charge) object {
	left := ch.refundable()
	return object{
		"id": ch.Receipt, "object": "charge", "status": Succeeded, "paid": true, "captured": true, "livemode": false,
		"amount": ch.stripeUnits(ch.Amount), "amount_captured": ch.stripeUnits(ch.Amount),
		"amount_refunded": ch.stripeUnits(ch.Amount.Sub(left)), "refunded": left.IsZero(), "disputed": ch.disputed,
		"currency": strings.ToLower(ch.Currency), "created": ch.paidAt.Unix(), "payment_intent": ch.ID,
		"metadata": detailsOf(ch).metadata, "balance_transaction": "txn_" + codeOf(ch.paidSerial),
	}
}

func (s stripe) receipt(*charge) string { return "ch_" + s.nextCode() }
