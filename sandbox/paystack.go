package sandbox

import (
	"cmp"
	"crypto/sha512"
	"encoding/json"
	"net/http"
	"net/url"
	"regexp"
	"strconv"
	"strings"

	"github.com/shopspring/decimal"
)

const (
	paystackTime           = "2006-01-02T15:04:05.000Z"
	paystackSessionSeconds = 1800
)

var (
	paystackReferencePattern = regexp.MustCompile(`^[A-Za-z0-9.=-]{1,100}$`)
	// In hundredths, which Paystack uses even for XOF.
	paystackMinimums = map[string]int64{"NGN": 5000, "GHS": 10, "ZAR": 100, "KES": 300, "USD": 200, "XOF": 100}
)

type paystack struct {
	simulator
	sessionSeconds int64 // how long a hosted page can be paid; 0 for ever
}

func newPaystack(s simulator) protocol { return &paystack{s, paystackSessionSeconds} }

func (p *paystack) routes() {
	p.route("POST /transaction/initialize", OpCreate, p.guard(p.start(p.initialize)))
	p.route("POST /charge", OpCreate, p.guard(p.start(p.chargePhone)))
	p.route("GET /transaction/verify/{reference}", OpQuery, p.guard(p.verify))
	p.route("GET /transaction", OpList, p.guard(p.listTransactions))
	p.route("POST /refund", OpRefund, p.guard(p.refund))
	p.route("GET /refund/{id}", OpRefundQuery, p.guard(p.queryRefund))
	p.route("GET /refund", OpRefundQuery, p.guard(p.listRefunds))
	p.route("GET /integration/payment_session_timeout", OpAccount, p.guard(p.sessionTimeout))
	p.route("PUT /integration/payment_session_timeout", OpAccount, p.guard(p.sessionTimeout))
	p.servePage(func(ch *charge) bool {
		return p.sessionSeconds > 0 && p.opts.Now().Sub(ch.CreatedAt).Seconds() > float64(p.sessionSeconds)
	})
}

func paystackReply(message string, data any) reply {
	return ok(object{"status": true, "message": message, "data": data})
}

func paystackRefusal(code, message string) reply {
	return respond(http.StatusBadRequest, object{"status": false, "message": message, "type": "validation_error", "code": code})
}

func paystackNotFound() reply {
	return paystackRefusal("transaction_not_found", "Transaction reference not found.")
}

func (*paystack) errorBody(status int) any {
	code := cmp.Or(map[int]string{http.StatusUnauthorized: "invalid_Key", http.StatusTooManyRequests: "rate_limited"}[status], "unknown")
	return object{"status": false, "message": http.StatusText(status), "type": "api_error", "code": code}
}

func (p *paystack) guard(next handler) handler {
	return func(c *call) reply {
		if c.bearer() != PaystackSecretKey {
			return respond(http.StatusUnauthorized, p.errorBody(http.StatusUnauthorized))
		}
		return next(c)
	}
}

func (p *paystack) sessionTimeout(c *call) reply {
	if c.Method == http.MethodPut {
		var request struct{ Timeout *int64 }
		if !c.decode(&request) || request.Timeout == nil || *request.Timeout < 0 {
			return paystackRefusal("invalid_params", "Timeout must be a number of seconds")
		}
		p.sessionSeconds = *request.Timeout
	}
	return paystackReply("Payment session timeout retrieved", object{"payment_session_timeout": p.sessionSeconds})
}

type paystackRequest struct {
	Email, Currency, Reference string
	Amount                     scalar
	Metadata                   json.RawMessage
	CallbackURL                string                 `json:"callback_url"`
	MobileMoney                struct{ Phone string } `json:"mobile_money"`
}

// start makes the checks that every way of paying shares, then hands on the unopened charge.
func (p *paystack) start(next func(*call, paystackRequest, *charge) reply) handler {
	return func(c *call) reply {
		var r paystackRequest
		decoded := c.decode(&r)
		units, err := strconv.ParseInt(string(r.Amount), 10, 64)
		currency, id := cmp.Or(r.Currency, "NGN"), p.nextNumber()
		reference := cmp.Or(r.Reference, "T"+id)
		switch minimum, supported := paystackMinimums[currency]; {
		case !decoded || !paystackReferencePattern.MatchString(reference):
			return paystackRefusal("invalid_params", "Invalid body, or invalid character in transaction reference")
		case !strings.Contains(r.Email, "@") || emailOutcome(r.Email).refused:
			return paystackRefusal("invalid_email_address", "Invalid Email Address Passed")
		case !supported:
			return paystackRefusal("unsupported_currency", "Currency not supported by merchant")
		case err != nil || units < minimum:
			return paystackRefusal("invalid_amount", "Invalid Amount Sent")
		case p.g.chargesByID[reference] != nil:
			return paystackRefusal("duplicate_reference", "Duplicate Transaction Reference")
		}
		ch := &charge{Charge: Charge{Reference: reference, ID: id, Amount: decimal.New(units, -2), Currency: currency}}
		if len(r.Metadata) > 0 {
			ch.details = r.Metadata
		}
		return next(c, r, ch)
	}
}

func (p *paystack) initialize(c *call, r paystackRequest, ch *charge) reply {
	ch.outcome, ch.alias = emailOutcome(r.Email), strings.ToLower(p.nextCode())
	if back, err := url.Parse(r.CallbackURL); err == nil && r.CallbackURL != "" {
		query := back.Query()
		query.Set("reference", ch.Reference)
		back.RawQuery = query.Encode()
		ch.returnURL = back.String()
	}
	p.g.chargesByID[ch.Reference], p.g.chargesByID[ch.alias] = ch, ch
	return p.prompt(c, ch, paystackReply("Authorization URL created", object{
		"authorization_url": p.pageAddress(c, ch.alias), "access_code": ch.alias, "reference": ch.Reference,
	}))
}

func (p *paystack) chargePhone(c *call, r paystackRequest, ch *charge) reply {
	ch.Phone, ch.outcome = r.MobileMoney.Phone, phoneOutcome(r.MobileMoney.Phone)
	if !isDigits(strings.TrimPrefix(ch.Phone, "+")) || ch.outcome.refused {
		return paystackRefusal("invalid_params", "Invalid phone number")
	}
	p.g.chargesByID[ch.Reference] = ch
	return p.prompt(c, ch, paystackReply("Charge attempted", object{
		"reference": ch.Reference, "status": "pay_offline", "display_text": "Approve the prompt on your phone",
	}))
}

func (p *paystack) verify(c *call) reply {
	ch := p.g.chargesByID[c.PathValue("reference")]
	if ch == nil || ch.Reference != c.PathValue("reference") {
		return paystackNotFound()
	}
	return paystackReply("Verification successful", paystackTransaction(ch))
}

func paystackStatus(ch *charge) string {
	switch {
	case ch.Status == Failed:
		return "failed"
	case ch.Status == Pending && ch.Phone != "":
		return "pending"
	case ch.Status == Pending:
		return "abandoned" // from the moment that the page exists
	case ch.hasRefund(Pending):
		return "reversal-pending"
	case ch.hasRefund(Succeeded):
		return "reversed"
	}
	return "success"
}

func hundredths(amount decimal.Decimal) int64 { return amount.Shift(2).IntPart() }

func paystackTransaction(ch *charge) object {
	transaction := object{
		"id": json.Number(ch.ID), "domain": "test", "status": paystackStatus(ch), "reference": ch.Reference,
		"amount": hundredths(ch.Amount), "requested_amount": hundredths(ch.asked), "currency": ch.Currency,
		"gateway_response": cmp.Or(ch.failure("Declined", "Insufficient Funds"), "The transaction was not completed"),
		"created_at":       ch.CreatedAt.UTC().Format(paystackTime), "channel": "card",
		"fees": nil, "paid_at": nil, "metadata": "", "authorization": object{},
	}
	if ch.details != nil {
		transaction["metadata"] = ch.details
	}
	if ch.Phone != "" {
		transaction["channel"] = "mobile_money"
	}
	if ch.Status == Succeeded {
		transaction["gateway_response"], transaction["fees"] = "Approved", hundredths(ch.fee())
		transaction["paid_at"] = ch.paidAt.UTC().Format(paystackTime)
	}
	return transaction
}

func (*paystack) receipt(ch *charge) string { return ch.ID }

func (p *paystack) event(name string, data object, forged bool) []callback {
	return []callback{{
		method: http.MethodPost, url: p.g.webhookURL, retried: true, body: object{"event": name, "data": data},
		sign: func(header http.Header, body []byte) {
			header.Set("X-Paystack-Signature", signature(sha512.New, PaystackSecretKey, forged, body))
		},
	}}
}

// chargeCallbacks announces success alone: only polling finds a failure.
func (p *paystack) chargeCallbacks(ch *charge, forged bool) []callback {
	switch {
	case ch.Status == Succeeded:
		return p.event("charge.success", paystackTransaction(ch), forged)
	case forged:
		return p.event("charge.failed", paystackTransaction(ch), forged)
	}
	return nil
}

func (p *paystack) disputeCallbacks(ch *charge, forged bool) []callback {
	return p.event("charge.dispute.create", object{
		"id": p.nextSerial(), "status": "awaiting-merchant-feedback", "domain": "test", "currency": ch.Currency,
		"refund_amount": hundredths(ch.Amount), "transaction": paystackTransaction(ch),
	}, forged)
}
