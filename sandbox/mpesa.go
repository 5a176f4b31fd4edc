package sandbox

import (
	"cmp"
	"encoding/base64"
	"encoding/json"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

const (
	mpesaTimestamp         = "20060102150405"
	mpesaPhoneLength       = 12
	mpesaDescriptionLength = 13
	mpesaMaxAmount         = 250_000
	mpesaPullPage          = 1000
	mpesaPullReach         = 48 * time.Hour
	mpesaAccepted          = "Success. Request accepted for processing"
)

var nairobi = time.FixedZone("EAT", 3*60*60)

type mpesa struct{ simulator }

func newMPesa(s simulator) protocol { return mpesa{s} }

func (m mpesa) routes() {
	m.route("GET /oauth/v1/generate", OpToken, m.token)
	m.route("POST /mpesa/stkpush/v1/processrequest", OpCreate, m.guard(withPassword(m.create)))
	m.route("POST /mpesa/stkpushquery/v1/query", OpQuery, m.guard(withPassword(m.query)))
	m.route("POST /mpesa/reversal/v1/request", OpRefund, m.guard(m.reverse))
	m.route("POST /mpesa/transactionstatus/v1/query", OpRefundQuery, m.guard(m.transactionStatus))
	m.route("POST /pulltransactions/v1/query", OpList, m.guard(m.pull))
	m.route("GET /pulltransactions/v1/query", OpList, m.guard(m.pull))
	m.route("POST /pulltransactions/v1/register", OpAccount, m.guard(func(*call, mpesaRequest) reply {
		return ok(object{"ResponseRefID": m.nextCode(), "ResponseStatus": "1001", "ResponseCode": "1001", "ResponseDescription": "Already registered"})
	}))
}

// mpesaRequest holds the members of every Daraja call.
type mpesaRequest struct {
	BusinessShortCode, ShortCode, Amount, PhoneNumber, ReceiverParty, RecieverIdentifierType, OffSetValue scalar

	Password, Timestamp, TransactionType, CallBackURL, AccountReference, TransactionDesc, CheckoutRequestID string
	Initiator, SecurityCredential, CommandID, TransactionID, OriginalConversationID                         string
	ResultURL, QueueTimeOutURL, StartDate, EndDate                                                          string
}

type mpesaHandler func(*call, mpesaRequest) reply

func mpesaError(status int, code, message string) reply {
	return respond(status, object{"requestId": "sandbox", "errorCode": code, "errorMessage": message})
}

func mpesaInvalid(member string) reply {
	return mpesaError(http.StatusBadRequest, "400.002.02", "Bad Request - Invalid "+member)
}

// mpesaServerError has one code for a refusal, a missing payment and "not yet".
func mpesaServerError(message string) reply {
	return mpesaError(http.StatusInternalServerError, "500.001.1001", message)
}

func (mpesa) errorBody(status int) any {
	code := cmp.Or(map[int]string{
		http.StatusBadRequest: "400.002.05", http.StatusUnauthorized: "401.001", http.StatusNotFound: "404.001.01",
	}[status], "500.003.1001")
	if status == http.StatusTooManyRequests {
		return object{"fault": object{
			"faultstring": "Spike arrest violation", "detail": object{"errorcode": "policies.ratelimit.SpikeArrestViolation"},
		}}
	}
	return mpesaError(status, code, http.StatusText(status)).body
}

func (m mpesa) token(c *call) reply {
	if c.URL.Query().Get("grant_type") != "client_credentials" {
		return mpesaError(http.StatusBadRequest, "400.008.02", "Invalid grant type passed")
	}
	if !c.hasBasicAuth(MPesaConsumerKey, MPesaConsumerSecret) {
		return mpesaError(http.StatusBadRequest, "400.008.01", "Invalid Authentication passed")
	}
	clear(m.g.tokens) // each new token cancels the one before
	return ok(object{"access_token": m.g.issueToken(MPesa, time.Hour), "expires_in": "3599"})
}

func (m mpesa) guard(next mpesaHandler) handler {
	return func(c *call) reply {
		if !m.g.admits(c, MPesa) {
			return mpesaError(http.StatusNotFound, "404.001.03", "Invalid Access Token")
		}
		var request mpesaRequest
		if !c.decode(&request) {
			return mpesaError(http.StatusBadRequest, "400.002.05", "Invalid Request Payload")
		}
		return next(c, request)
	}
}

func withPassword(next mpesaHandler) mpesaHandler {
	return func(c *call, r mpesaRequest) reply {
		switch _, err := time.Parse(mpesaTimestamp, r.Timestamp); {
		case err != nil:
			return mpesaInvalid("Timestamp")
		case r.BusinessShortCode != MPesaShortcode:
			return mpesaServerError("Merchant does not exist")
		case r.Password != base64.StdEncoding.EncodeToString([]byte(MPesaShortcode+MPesaPasskey+r.Timestamp)):
			return mpesaServerError("Wrong credentials")
		}
		return next(c, r)
	}
}

// create deduplicates nothing: every push is another prompt.
func (m mpesa) create(c *call, r mpesaRequest) reply {
	phone := string(r.PhoneNumber)
	amount, validAmount := parseAmount(string(r.Amount))
	switch {
	case !validAmount || !amount.IsInteger() || amount.GreaterThan(decimal.NewFromInt(mpesaMaxAmount)):
		return mpesaInvalid("Amount")
	case len(phone) != mpesaPhoneLength || !isDigits(phone) || !strings.HasPrefix(phone, "254") || phoneOutcome(phone).refused:
		return mpesaInvalid("PhoneNumber")
	case r.TransactionType != "CustomerPayBillOnline" && r.TransactionType != "CustomerBuyGoodsOnline":
		return mpesaInvalid("TransactionType")
	case !strings.HasPrefix(r.CallBackURL, "http"):
		return mpesaInvalid("CallBackURL")
	case r.AccountReference == "" || len(r.AccountReference) > referenceKeyLength:
		return mpesaInvalid("AccountReference")
	case r.TransactionDesc == "" || len(r.TransactionDesc) > mpesaDescriptionLength:
		return mpesaInvalid("TransactionDesc")
	}
	ch := &charge{
		Charge:  Charge{Reference: r.AccountReference, ID: "ws_CO_" + m.nextCode(), Amount: amount, Currency: "KES", Phone: phone},
		outcome: phoneOutcome(phone), alias: "mr-" + m.nextCode(), callbackURL: r.CallBackURL,
	}
	return m.prompt(c, ch, ok(object{
		"MerchantRequestID": ch.alias, "CheckoutRequestID": ch.ID,
		"ResponseCode": "0", "ResponseDescription": mpesaAccepted, "CustomerMessage": mpesaAccepted,
	}))
}

func mpesaResult(ch *charge) (code, description string) {
	switch ch.Status {
	case Pending:
		return "4999", "The transaction is still under processing"
	case Failed:
		return ch.failure("1032", "1"), ch.failure("Request cancelled by user", "The balance is insufficient")
	}
	return "0", "The service request is processed successfully."
}

// query gives neither the amount nor the receipt.
func (m mpesa) query(_ *call, r mpesaRequest) reply {
	ch := m.g.chargesByID[r.CheckoutRequestID]
	if ch == nil {
		return mpesaServerError("The transaction does not Exist")
	}
	if ch.Status == Pending && !ch.everyOtherQuery() {
		return mpesaServerError("The transaction is being processed")
	}
	code, description := mpesaResult(ch)
	return ok(object{
		"MerchantRequestID": ch.alias, "CheckoutRequestID": ch.ID, "ResponseCode": "0",
		"ResponseDescription": mpesaAccepted, "ResultCode": code, "ResultDesc": description,
	})
}

type pullRow struct {
	Receipt   string      `json:"transactionId"`
	Date      string      `json:"trxDate"`
	Phone     json.Number `json:"msisdn"`
	Type      string      `json:"transactiontype"`
	Reference string      `json:"billreference"`
	Amount    string      `json:"amount"`
}

func (m mpesa) pull(_ *call, r mpesaRequest) reply {
	from, fromErr := time.ParseInLocation(time.DateTime, r.StartDate, nairobi)
	to, toErr := time.ParseInLocation(time.DateTime, r.EndDate, nairobi)
	offset, offsetErr := strconv.Atoi(string(cmp.Or(r.OffSetValue, "0")))
	if cmp.Or(fromErr, toErr, offsetErr) != nil || r.ShortCode != MPesaShortcode {
		return mpesaInvalid("ShortCode, dates or offset")
	}
	if oldest := m.opts.Now().Add(-mpesaPullReach); from.Before(oldest) {
		from = oldest
	}
	rows := page(m.g.payments(window{from, to}), offset, mpesaPullPage, func(ch *charge) pullRow {
		return pullRow{
			Receipt: ch.Receipt, Date: ch.paidAt.In(nairobi).Format("2006-01-02T15:04:05") + "Z", Type: "c2b-pay-bill-debit",
			Phone: json.Number(cmp.Or(strings.TrimLeft(ch.Phone[len("254"):], "0"), "0")), Reference: ch.Reference, Amount: ch.Amount.String(),
		}
	})
	if len(rows) == 0 {
		return ok(object{"ResponseRefID": m.nextCode(), "ResponseCode": "1001", "ResponseMessage": "No records found", "Response": "[[]]"})
	}
	return ok(object{"ResponseRefID": m.nextCode(), "ResponseCode": "1000", "ResponseMessage": "Success", "Response": []any{rows}})
}

func (m mpesa) receipt(*charge) string { return m.nextCode() }

func (mpesa) chargeCallbacks(ch *charge, _ bool) []callback {
	if ch.Status == Pending {
		return nil
	}
	code, description := mpesaResult(ch)
	result := object{"MerchantRequestID": ch.alias, "CheckoutRequestID": ch.ID, "ResultCode": json.Number(code), "ResultDesc": description}
	if ch.Status == Succeeded {
		result["CallbackMetadata"] = object{"Item": []object{
			{"Name": "Amount", "Value": json.Number(ch.Amount.StringFixed(2))},
			{"Name": "MpesaReceiptNumber", "Value": ch.Receipt},
			{"Name": "Balance"},
			{"Name": "TransactionDate", "Value": json.Number(ch.paidAt.In(nairobi).Format(mpesaTimestamp))},
			{"Name": "PhoneNumber", "Value": json.Number(ch.Phone)},
		}}
	}
	return post(ch.callbackURL, object{"Body": object{"stkCallback": result}})
}
