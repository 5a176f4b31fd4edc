package sandbox

import (
	"cmp"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

var (
	pawaPayAmountPattern  = regexp.MustCompile(`^(0|[1-9]\d{0,17})(\.\d{0,3}[1-9])?$`) // no trailing zeros
	pawaPayMessagePattern = regexp.MustCompile(`^([A-Za-z0-9 ]{4,22})?$`)
	pawaPayStatuses       = map[string]string{Pending: "PROCESSING", Succeeded: "COMPLETED", Failed: "FAILED"}
)

type pawaPay struct{ simulator }

func newPawaPay(s simulator) protocol { return pawaPay{s} }

func (p pawaPay) routes() {
	p.route("POST /v2/deposits", OpCreate, p.guard(p.create))
	p.route("GET /v2/deposits/{id}", OpQuery, p.guard(p.query))
	p.route("POST /v2/refunds", OpRefund, p.guard(p.refund))
	p.route("GET /v2/refunds/{id}", OpRefundQuery, p.guard(p.queryRefund))
	p.route("GET /v2/active-conf", OpAccount, p.guard(activeConfiguration))
	p.route("POST /v2/predict-provider", OpAccount, p.guard(predictProvider))
}

func pawaPayFailure(code string) object {
	return object{"failureCode": code, "failureMessage": "The request ended with " + code + "."}
}

func pawaPayRejection(status int, code string) reply {
	return respond(status, object{"status": "REJECTED", "failureReason": pawaPayFailure(code)})
}

func (pawaPay) errorBody(status int) any {
	code := map[int]string{
		http.StatusBadRequest: "INVALID_INPUT", http.StatusUnauthorized: "AUTHENTICATION_ERROR", http.StatusForbidden: "AUTHORISATION_ERROR",
	}[status]
	if code == "" {
		return object{"failureReason": pawaPayFailure("UNKNOWN_ERROR")}
	}
	return pawaPayRejection(status, code).body
}

func (p pawaPay) guard(next handler) handler {
	return func(c *call) reply {
		if c.bearer() != PawaPayToken {
			return respond(http.StatusUnauthorized, p.errorBody(http.StatusUnauthorized))
		}
		return next(c)
	}
}

type pawaPayParty struct {
	Type    string `json:"type"`
	Account struct {
		Phone    string `json:"phoneNumber"`
		Provider string `json:"provider"`
	} `json:"accountDetails"`
}

// pawaPayCommon is what a deposit and a refund both take.
type pawaPayCommon struct {
	Amount, Currency, ClientReferenceID string
	Metadata                            []object
}

type pawaPayDetails struct {
	payer    pawaPayParty
	country  string
	metadata object // never changed, so replies can share it
}

// flatMetadata turns the list that goes out into the object that comes back.
func (r pawaPayCommon) flatMetadata() object {
	flat := object{}
	for _, field := range r.Metadata {
		for name, value := range field {
			flat[name] = value
		}
	}
	delete(flat, "isPII")
	return flat
}

// pawaPayAnswer is HTTP 200 whether or not the request was taken.
func pawaPayAnswer(idMember, id, status, failureCode string) reply {
	body := object{idMember: id, "status": status}
	if failureCode != "" {
		body["failureReason"] = pawaPayFailure(failureCode)
	}
	return ok(body)
}

func (p pawaPay) create(c *call) reply {
	var r struct {
		pawaPayCommon
		DepositID, CustomerMessage string
		Payer                      pawaPayParty
	}
	if decodeStrictly(c.body, &r) != nil {
		return pawaPayRejection(http.StatusBadRequest, "UNSUPPORTED_PARAMETER")
	}
	reject := func(code string) reply { return pawaPayAnswer("depositId", r.DepositID, "REJECTED", code) }
	phone := r.Payer.Account.Phone
	amount, positive := parseAmount(r.Amount)
	market, provider := findProvider(r.Payer.Account.Provider)
	switch decimals, takesCurrency := provider.decimals[r.Currency]; {
	case !uuidV4Pattern.MatchString(r.DepositID) || r.Payer.Type != "MMO" ||
		!pawaPayAmountPattern.MatchString(r.Amount) || !pawaPayMessagePattern.MatchString(r.CustomerMessage):
		return pawaPayRejection(http.StatusBadRequest, "INVALID_PARAMETER")
	case p.g.chargesByID[r.DepositID] != nil:
		return pawaPayAnswer("depositId", r.DepositID, "DUPLICATE_IGNORED", "")
	case provider.name == "":
		return reject("INVALID_PROVIDER")
	case !takesCurrency:
		return reject("INVALID_CURRENCY")
	case !positive || !amount.Shift(decimals).IsInteger():
		return reject("INVALID_AMOUNT")
	case amount.GreaterThan(decimal.NewFromInt(pawaPayMaxAmount)):
		return reject("AMOUNT_OUT_OF_BOUNDS")
	case !isDigits(phone) || !strings.HasPrefix(phone, market.dialCode) || phoneOutcome(phone).refused:
		return reject("INVALID_PHONE_NUMBER")
	}
	return p.prompt(c, &charge{
		Charge:  Charge{Reference: r.DepositID, ID: r.DepositID, Amount: amount, Currency: r.Currency, Phone: phone},
		outcome: phoneOutcome(phone), details: pawaPayDetails{r.Payer, market.country, r.flatMetadata()},
	}, pawaPayAnswer("depositId", r.DepositID, "ACCEPTED", ""))
}

func (p pawaPay) query(c *call) reply {
	ch := p.g.chargesByID[c.PathValue("id")]
	if ch == nil {
		return ok(object{"status": "NOT_FOUND"})
	}
	deposit := pawaPayDeposit(ch, 2)
	if ch.Status == Pending && ch.everyOtherQuery() {
		deposit["status"] = "IN_RECONCILIATION"
	}
	return ok(object{"status": "FOUND", "data": deposit})
}

// pawaPayDeposit pads the amount: to two places in a status reply, four in a callback.
func pawaPayDeposit(ch *charge, places int32) object {
	details, _ := ch.details.(pawaPayDetails)
	deposit := object{
		"depositId": ch.ID, "status": pawaPayStatuses[ch.Status], "amount": ch.Amount.StringFixed(places), "currency": ch.Currency,
		"country": details.country, "payer": details.payer, "metadata": details.metadata, "created": ch.CreatedAt.UTC().Format(time.RFC3339),
	}
	switch ch.Status {
	case Succeeded:
		deposit["providerTransactionId"] = ch.Receipt
	case Failed:
		deposit["failureReason"] = pawaPayFailure(ch.failure("PAYMENT_NOT_APPROVED", "INSUFFICIENT_BALANCE"))
	}
	return deposit
}

func (p pawaPay) refund(c *call) reply {
	var r struct {
		pawaPayCommon
		RefundID, DepositID string
	}
	if decodeStrictly(c.body, &r) != nil {
		return pawaPayRejection(http.StatusBadRequest, "UNSUPPORTED_PARAMETER")
	}
	reject := func(code string) reply { return pawaPayAnswer("refundId", r.RefundID, "REJECTED", code) }
	ch := p.g.chargesByID[r.DepositID]
	switch {
	case !uuidV4Pattern.MatchString(r.RefundID) || r.Amount != "" && !pawaPayAmountPattern.MatchString(r.Amount):
		return pawaPayRejection(http.StatusBadRequest, "INVALID_PARAMETER")
	case p.g.refundsByID[r.RefundID] != nil:
		return pawaPayAnswer("refundId", r.RefundID, "DUPLICATE_IGNORED", "")
	case ch == nil:
		return reject("NOT_FOUND")
	}
	amount, positive := parseAmount(cmp.Or(r.Amount, ch.refundable().String()))
	switch {
	case ch.Status != Succeeded:
		return reject("INVALID_STATE")
	case ch.hasRefund(Pending):
		return reject("REFUND_IN_PROGRESS")
	case ch.refundable().IsZero():
		return reject("DEPOSIT_ALREADY_REFUNDED")
	case cmp.Or(r.Currency, ch.Currency) != ch.Currency:
		return reject("INVALID_CURRENCY")
	case !positive:
		return reject("INVALID_AMOUNT")
	case amount.GreaterThan(ch.refundable()):
		return reject("AMOUNT_TOO_LARGE")
	}
	p.queueRefund(ch, &refund{Refund: Refund{Reference: r.RefundID, ID: r.RefundID, Amount: amount}, details: r.flatMetadata()})
	return pawaPayAnswer("refundId", r.RefundID, "ACCEPTED", "")
}

func (p pawaPay) queryRefund(c *call) reply {
	r := p.g.refundsByID[c.PathValue("id")]
	if r == nil {
		return ok(object{"status": "NOT_FOUND"})
	}
	return ok(object{"status": "FOUND", "data": pawaPayRefund(r, 2)})
}

// pawaPayRefund does not name the deposit.
func pawaPayRefund(r *refund, places int32) object {
	details, _ := r.charge.details.(pawaPayDetails)
	body := object{
		"refundId": r.ID, "status": pawaPayStatuses[r.Status], "amount": r.Amount.StringFixed(places), "currency": r.charge.Currency,
		"country": details.country, "recipient": details.payer, "metadata": r.details, "created": r.createdAt.UTC().Format(time.RFC3339),
	}
	if r.Status == Failed {
		body["failureReason"] = pawaPayFailure("RECIPIENT_NOT_FOUND")
	}
	return body
}

func (p pawaPay) receipt(*charge) string { return p.nextNumber() }

func (pawaPay) refundID() string { return uuid.NewString() }

func (p pawaPay) tell(body object) []callback {
	return []callback{{method: http.MethodPost, url: p.g.webhookURL, body: body, retried: true}}
}

func (p pawaPay) chargeCallbacks(ch *charge, _ bool) []callback { return p.tell(pawaPayDeposit(ch, 4)) }

func (p pawaPay) refundCallbacks(r *refund, _ bool) []callback { return p.tell(pawaPayRefund(r, 4)) }
