package sandbox

import (
	"cmp"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"
)

const (
	airtelTokenLifetime = 180 * time.Second
	airtelPhoneLength   = 9 // no dial code, no trunk 0
)

var (
	airtelCurrencies = map[string]string{
		"ZM": "ZMW", "MW": "MWK", "RW": "RWF", "UG": "UGX", "KE": "KES", "TZ": "TZS", "CG": "XAF", "CD": "CDF",
	}
	airtelStatuses = map[string]string{Pending: "TIP", Succeeded: "TS", Failed: "TF"}
)

type airtel struct{ simulator }

func newAirtel(s simulator) protocol { return airtel{s} }

func (a airtel) routes() {
	a.route("POST /auth/oauth2/token", OpToken, a.token)
	a.route("POST /merchant/v1/payments/{$}", OpCreate, a.guard(a.create))
	a.route("GET /standard/v1/payments/{id}", OpQuery, a.guard(a.query))
	a.route("POST /standard/v1/payments/refund", OpRefund, a.guard(a.refund))
	a.route("GET /merchant/v1/transactions", OpList, a.guard(a.list))
	a.route("GET /standard/v1/users/{phone}", OpAccount, a.guard(func(c *call) reply {
		return airtelReply(object{"msisdn": c.PathValue("phone"), "is_barred": false, "is_pin_set": true}, "")
	}))
}

type airtelStatus struct {
	Code         string `json:"code"`
	Message      string `json:"message"`
	ResultCode   string `json:"result_code,omitempty"`
	ResponseCode string `json:"response_code,omitempty"`
	Success      bool   `json:"success"`
}

func airtelReply(data object, responseCode string) reply {
	return ok(object{"data": data, "status": airtelStatus{"200", "SUCCESS", "ESB000010", responseCode, true}})
}

// airtelRefusal comes inside HTTP 200.
func airtelRefusal(resultCode, responseCode, message string) reply {
	return ok(object{"status": airtelStatus{"400", message, resultCode, responseCode, false}})
}

func (airtel) errorBody(status int) any { return object{"message": http.StatusText(status)} }

func (a airtel) token(c *call) reply {
	var request struct {
		ID     string `json:"client_id"`
		Secret string `json:"client_secret"`
		Grant  string `json:"grant_type"`
	}
	if !c.decode(&request) || request.ID != AirtelClientID || request.Secret != AirtelClientSecret || request.Grant != "client_credentials" {
		return respond(http.StatusUnauthorized, object{"error": "invalid_client"})
	}
	return ok(object{"access_token": a.g.issueToken(Airtel, airtelTokenLifetime), "expires_in": "180", "token_type": "bearer"})
}

func (a airtel) guard(next handler) handler {
	return func(c *call) reply {
		if !a.g.admits(c, Airtel) {
			return respond(http.StatusUnauthorized, object{"error": "invalid_token"})
		}
		if currency, known := airtelCurrencies[c.Header.Get("X-Country")]; !known || currency != c.Header.Get("X-Currency") {
			return airtelRefusal("ESB000035", "", "Invalid country or currency")
		}
		return next(c)
	}
}

func (a airtel) create(c *call) reply {
	var request struct {
		Reference   string
		Subscriber  struct{ MSISDN scalar }
		Transaction struct {
			ID     string
			Amount json.RawMessage // a number, so quotes make it invalid
		}
	}
	decoded := c.decode(&request)
	id, phone := request.Transaction.ID, string(request.Subscriber.MSISDN)
	amount, validAmount := parseAmount(string(request.Transaction.Amount))
	switch {
	case !decoded || !validAmount || id == "" || request.Reference == "":
		return airtelRefusal("ESB000008", "", "Field validation error")
	case a.g.chargesByID[id] != nil:
		return airtelRefusal("ESB000041", "", "The transaction id has already been used")
	case len(phone) != airtelPhoneLength || !isDigits(phone):
		return airtelRefusal("ESB000036", "", "Invalid MSISDN length")
	case phoneOutcome(phone).refused:
		return airtelRefusal("", "DP00800001005", "Msisdn Not Found")
	}
	return a.prompt(c, &charge{
		Charge:  Charge{Reference: id, ID: id, Amount: amount, Currency: c.Header.Get("X-Currency"), Phone: phone},
		outcome: phoneOutcome(phone),
	}, airtelReply(object{"transaction": object{"id": id, "status": "SUCCESS"}}, "DP00800001006"))
}

func (a airtel) query(c *call) reply {
	ch := a.g.chargesByID[c.PathValue("id")]
	if ch == nil {
		return airtelRefusal("ESB000045", "DP00800001025", "Transaction Not Found")
	}
	transaction := airtelTransaction(ch, "status")
	code := cmp.Or(ch.failure("DP00800001008", "DP00800001007"), "DP00800001001")
	if ch.Status == Pending {
		code = "DP00800001006"
		if ch.everyOtherQuery() {
			transaction["status"], code = "TA", "DP00800001000"
		}
	}
	return airtelReply(object{"transaction": transaction}, code)
}

// airtelTransaction has no amount. Enquiries and callbacks name its status differently.
func airtelTransaction(ch *charge, statusMember string) object {
	transaction := object{
		"id": ch.ID, statusMember: airtelStatuses[ch.Status],
		"message": cmp.Or(ch.failure("Refused", "Not enough balance"), "In progress"),
	}
	if ch.Status == Succeeded {
		transaction["airtel_money_id"], transaction["message"] = ch.Receipt, "Paid"
	}
	return transaction
}

// refund pays the whole amount back, and does so again if it is asked again.
func (a airtel) refund(c *call) reply {
	var request struct {
		Transaction struct {
			Receipt string `json:"airtel_money_id"`
		}
	}
	c.decode(&request) // a bad body names no transaction
	ch := a.g.chargesByID[request.Transaction.Receipt]
	if ch == nil || ch.Receipt != request.Transaction.Receipt {
		return airtelRefusal("ESB000045", "DP00800001025", "Transaction Not Found")
	}
	r := &refund{Refund: Refund{ID: a.refundID(), Amount: ch.Amount}}
	a.openRefund(ch, r)
	status, word := Succeeded, "SUCCESS"
	if ch.outcome.refundFails {
		status, word = Failed, "FAILED"
	}
	a.settleRefund(r, status)
	return airtelReply(object{"transaction": object{"airtel_money_id": r.ID, "status": word}}, "")
}

func (a airtel) list(c *call) reply {
	query := c.URL.Query()
	paid := a.g.payments(window{unixTime(query.Get("from"), 0), unixTime(query.Get("to"), 0)})
	offset, _ := strconv.Atoi(query.Get("offset"))
	limit, _ := strconv.Atoi(query.Get("limit"))
	return airtelReply(object{"count": len(paid), "transactions": page(paid, offset, cmp.Or(limit, 100), func(ch *charge) object {
		transaction := airtelTransaction(ch, "status")
		transaction["amount"], transaction["created_at"] = ch.Amount.String(), strconv.FormatInt(ch.paidAt.Unix(), 10)
		return object{"transaction": transaction}
	})}, "")
}

func (a airtel) moneyID(prefix string) string {
	return prefix + a.opts.Now().UTC().Format("060102.1504.") + strings.TrimPrefix(a.nextCode(), "U0")
}

func (a airtel) receipt(*charge) string { return a.moneyID("MP") }

func (a airtel) refundID() string { return a.moneyID("CI") }

func (a airtel) chargeCallbacks(ch *charge, _ bool) []callback {
	return post(a.g.webhookURL, object{"transaction": airtelTransaction(ch, "status_code")})
}

func (airtel) refundCallbacks(*refund, bool) []callback { return nil }
