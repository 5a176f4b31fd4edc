package sandbox

import (
	"net/http"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

const mtnMaxTextLength = 160

// mtnProduct is Collection or Disbursement, which share neither keys nor tokens.
type mtnProduct struct{ name, subscriptionKey, user, key string }

var (
	mtnCollection   = mtnProduct{"collection", MTNCollectionSubscriptionKey, MTNCollectionUser, MTNCollectionKey}
	mtnDisbursement = mtnProduct{"disbursement", MTNDisbursementSubscriptionKey, MTNDisbursementUser, MTNDisbursementKey}

	mtnMarkets = map[string]struct{ currency, dialCode string }{
		"sandbox": {"EUR", ""}, "mtnzambia": {"ZMW", "260"}, "mtnsouthafrica": {"ZAR", "27"},
		"mtnswaziland": {"SZL", "268"}, "mtnuganda": {"UGX", "256"}, "mtnghana": {"GHS", "233"},
		"mtncameroon": {"XAF", "237"}, "mtncongo": {"XAF", "242"}, "mtnivorycoast": {"XOF", "225"},
		"mtnbenin": {"XOF", "229"}, "mtnrwanda": {"RWF", "250"}, "mtnguineaconakry": {"GNF", "224"},
		"mtnliberia": {"LRD", "231"},
	}
	mtnStatuses = map[string]string{Pending: "PENDING", Succeeded: "SUCCESSFUL", Failed: "FAILED"}
)

type mtn struct{ simulator }

type mtnParty struct {
	Type string `json:"partyIdType"`
	ID   string `json:"partyId"`
}

// mtnTransfer is a request to pay or a refund, as sent and as reported.
type mtnTransfer struct {
	Receipt      string   `json:"financialTransactionId,omitempty"`
	ExternalID   string   `json:"externalId"`
	Amount       string   `json:"amount"`
	Currency     string   `json:"currency"`
	Payer        mtnParty `json:"payer,omitzero"`
	Payee        mtnParty `json:"payee,omitzero"`
	PayerMessage string   `json:"payerMessage,omitempty"`
	PayeeNote    string   `json:"payeeNote,omitempty"`
	ToRefund     string   `json:"referenceIdToRefund,omitempty"`
	Status       string   `json:"status"`
	Reason       string   `json:"reason,omitempty"`
}

func newMTN(s simulator) protocol { return mtn{s} }

func (m mtn) routes() {
	for _, product := range []mtnProduct{mtnCollection, mtnDisbursement} {
		m.route("POST /"+product.name+"/token/{$}", OpToken, m.token(product))
		m.route("GET /"+product.name+"/v1_0/account/balance", OpAccount, m.guard(product, m.balance))
	}
	m.route("POST /collection/v1_0/requesttopay", OpCreate, m.guard(mtnCollection, m.create))
	m.route("GET /collection/v1_0/requesttopay/{id}", OpQuery, m.guard(mtnCollection, m.query))
	m.route("GET /collection/v1_0/accountholder/msisdn/{phone}/active", OpAccount, m.guard(mtnCollection, func(c *call) reply {
		return ok(object{"result": !phoneOutcome(c.PathValue("phone")).refused})
	}))
	m.route("POST /disbursement/v1_0/refund", OpRefund, m.guard(mtnDisbursement, m.refund(http.MethodPost)))
	m.route("POST /disbursement/v2_0/refund", OpRefund, m.guard(mtnDisbursement, m.refund(http.MethodPut)))
	m.route("GET /disbursement/v1_0/refund/{id}", OpRefundQuery, m.guard(mtnDisbursement, m.queryRefund))
}

func mtnError(status int, code string) reply {
	return respond(status, object{"code": code, "message": "The request ended with " + code + "."})
}

func (mtn) errorBody(status int) any {
	switch status {
	case http.StatusInternalServerError:
		return mtnError(status, "INTERNAL_PROCESSING_ERROR").body
	case http.StatusServiceUnavailable:
		return mtnError(status, "SERVICE_UNAVAILABLE").body
	}
	return object{"statusCode": status, "message": http.StatusText(status)}
}

func (p mtnProduct) subscribed(c *call) bool {
	return c.Header.Get("Ocp-Apim-Subscription-Key") == p.subscriptionKey
}

func (m mtn) token(product mtnProduct) handler {
	return func(c *call) reply {
		if !product.subscribed(c) || !c.hasBasicAuth(product.user, product.key) {
			return respond(http.StatusUnauthorized, object{"error": "invalid_client"})
		}
		if len(c.body) > 0 {
			return respond(http.StatusBadRequest, nil)
		}
		return ok(object{"access_token": m.g.issueToken(product.name, time.Hour), "token_type": "access_token", "expires_in": 3600})
	}
}

func (m mtn) guard(product mtnProduct, next handler) handler {
	return func(c *call) reply {
		if !product.subscribed(c) || !m.g.admits(c, product.name) {
			return respond(http.StatusUnauthorized, m.errorBody(http.StatusUnauthorized))
		}
		if _, known := mtnMarkets[c.Header.Get("X-Target-Environment")]; !known {
			return mtnError(http.StatusInternalServerError, "NOT_ALLOWED_TARGET_ENVIRONMENT")
		}
		return next(c)
	}
}

func (m mtn) balance(c *call) reply {
	currency := mtnMarkets[c.Header.Get("X-Target-Environment")].currency
	return ok(object{"availableBalance": m.g.balances()[currency].String(), "currency": currency})
}

// accept makes the checks that payments and refunds share, then calls start.
func (m mtn) accept(c *call, start func(id string, t mtnTransfer, amount decimal.Decimal) reply) reply {
	var t mtnTransfer
	id, decoded := c.Header.Get("X-Reference-Id"), c.decode(&t)
	amount, validAmount := parseAmount(t.Amount)
	badText := strings.ContainsAny(t.PayerMessage+t.PayeeNote, "'&") || max(len(t.PayerMessage), len(t.PayeeNote)) > mtnMaxTextLength
	switch {
	case !decoded || !validAmount || badText || !uuidV4Pattern.MatchString(id):
		return respond(http.StatusBadRequest, nil)
	case m.g.chargesByID[id] != nil || m.g.refundsByID[id] != nil:
		return mtnError(http.StatusConflict, "RESOURCE_ALREADY_EXIST")
	case t.PayerMessage == "" || t.PayeeNote == "":
		return mtnError(http.StatusInternalServerError, "INTERNAL_PROCESSING_ERROR")
	case t.Currency != mtnMarkets[c.Header.Get("X-Target-Environment")].currency:
		return mtnError(http.StatusInternalServerError, "INVALID_CURRENCY")
	}
	return start(id, t, amount)
}

func (m mtn) create(c *call) reply {
	return m.accept(c, func(id string, t mtnTransfer, amount decimal.Decimal) reply {
		phone, script := t.Payer.ID, phoneOutcome(t.Payer.ID)
		if t.Payer.Type != "MSISDN" || !isDigits(phone) {
			return respond(http.StatusBadRequest, nil)
		}
		if script.refused || !strings.HasPrefix(phone, mtnMarkets[c.Header.Get("X-Target-Environment")].dialCode) {
			return mtnError(http.StatusInternalServerError, "PAYER_NOT_FOUND")
		}
		return m.prompt(c, &charge{
			Charge:  Charge{Reference: id, ID: id, Amount: amount, Currency: t.Currency, Phone: phone},
			outcome: script, alias: t.ExternalID, callbackURL: c.Header.Get("X-Callback-Url"),
		}, respond(http.StatusAccepted, nil))
	})
}

func (m mtn) query(c *call) reply {
	ch := m.g.chargesByID[c.PathValue("id")]
	if ch == nil {
		return mtnError(http.StatusNotFound, "RESOURCE_NOT_FOUND")
	}
	return ok(mtnPayment(ch))
}

func mtnPayment(ch *charge) mtnTransfer {
	t := mtnTransfer{
		Receipt: ch.Receipt, ExternalID: ch.alias, Amount: ch.Amount.String(), Currency: ch.Currency,
		Payer: mtnParty{"MSISDN", ch.Phone}, Status: mtnStatuses[ch.Status],
	}
	t.Reason = ch.failure("APPROVAL_REJECTED", "NOT_ENOUGH_FUNDS")
	return t
}

type mtnRefundDetails struct{ callbackMethod, externalID string }

func (m mtn) refund(callbackMethod string) handler {
	return func(c *call) reply {
		return m.accept(c, func(id string, t mtnTransfer, amount decimal.Decimal) reply {
			ch := m.g.chargesByID[t.ToRefund]
			if ch == nil {
				return mtnError(http.StatusNotFound, "RESOURCE_NOT_FOUND")
			}
			if ch.Status != Succeeded || amount.GreaterThan(ch.refundable()) {
				return mtnError(http.StatusInternalServerError, "NOT_ALLOWED")
			}
			m.queueRefund(ch, &refund{
				Refund: Refund{Reference: id, ID: id, Amount: amount}, alias: m.nextNumber(),
				callbackURL: c.Header.Get("X-Callback-Url"), details: mtnRefundDetails{callbackMethod, t.ExternalID},
			})
			return respond(http.StatusAccepted, nil)
		})
	}
}

func (m mtn) queryRefund(c *call) reply {
	r := m.g.refundsByID[c.PathValue("id")]
	if r == nil {
		return mtnError(http.StatusNotFound, "RESOURCE_NOT_FOUND")
	}
	return ok(mtnRefund(r))
}

func mtnRefund(r *refund) mtnTransfer {
	details, _ := r.details.(mtnRefundDetails)
	t := mtnTransfer{
		ExternalID: details.externalID, Amount: r.Amount.String(), Currency: r.charge.Currency,
		Payee: mtnParty{"MSISDN", r.charge.Phone}, Status: mtnStatuses[r.Status],
	}
	switch r.Status {
	case Succeeded:
		t.Receipt = r.alias
	case Failed:
		t.Reason = "PAYEE_NOT_ALLOWED_TO_RECEIVE"
	}
	return t
}

func (m mtn) receipt(*charge) string { return m.nextNumber() }

func (m mtn) refundID() string { return m.nextNumber() }

func (mtn) chargeCallbacks(ch *charge, _ bool) []callback {
	return []callback{{method: http.MethodPut, url: ch.callbackURL, body: mtnPayment(ch)}}
}

func (mtn) refundCallbacks(r *refund, _ bool) []callback {
	details, _ := r.details.(mtnRefundDetails)
	return []callback{{method: details.callbackMethod, url: r.callbackURL, body: mtnRefund(r)}}
}
