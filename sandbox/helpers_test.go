package sandbox_test

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/sandbox"
)

const patience = 10 * time.Second

// rig is a sandbox and a merchant who keeps the callbacks that it sends.
type rig struct {
	*sandbox.Sandbox
	t            *testing.T
	url, hookURL string
	callbacks    chan message
}

// message is a reply or a callback. Its status is 0 if the connection was cut.
type message struct {
	status       int
	method, body string
	header       http.Header
}

func newRig(t *testing.T, opts sandbox.Options) *rig {
	t.Helper()
	t.Parallel()
	r := &rig{Sandbox: sandbox.New(opts), t: t, callbacks: make(chan message, 100)}
	merchant := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, request *http.Request) {
		body, _ := io.ReadAll(request.Body)
		r.callbacks <- message{method: request.Method, body: string(body), header: request.Header}
	}))
	gateways := httptest.NewServer(r)
	t.Cleanup(merchant.Close)
	t.Cleanup(gateways.Close)
	t.Cleanup(r.Close)
	r.url, r.hookURL = gateways.URL, merchant.URL
	for driver := range sandbox.Names {
		r.SetWebhookURL(driver, r.hookURL)
	}
	return r
}

func instant(t *testing.T) *rig { return newRig(t, sandbox.Options{PayerDelay: -1}) }

// send uses a new connection, so that Go's transport never repeats the request.
func (r *rig) send(request, body string, headers ...string) message {
	method, path, _ := strings.Cut(request, " ")
	outgoing, err := http.NewRequestWithContext(r.t.Context(), method, r.url+path, strings.NewReader(body))
	require.NoError(r.t, err)
	for _, header := range headers {
		name, value, _ := strings.Cut(header, ": ")
		outgoing.Header.Set(name, value)
	}
	response, err := (&http.Transport{DisableKeepAlives: true}).RoundTrip(outgoing)
	if err != nil {
		return message{}
	}
	defer func() { _ = response.Body.Close() }()
	received, err := io.ReadAll(response.Body)
	if err != nil {
		return message{}
	}
	return message{status: response.StatusCode, body: string(received), header: response.Header}
}

func (r *rig) callback() message {
	r.t.Helper()
	select {
	case received := <-r.callbacks:
		return received
	case <-time.After(patience):
		require.FailNow(r.t, "no callback came")
		return message{}
	}
}

// at follows a dotted path into the JSON body.
func (m message) at(path string) string {
	var value any
	decoder := json.NewDecoder(strings.NewReader(m.body))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil {
		return "not JSON: " + m.body
	}
	for step := range strings.SplitSeq(path, ".") {
		members, _ := value.(map[string]any)
		items, _ := value.([]any)
		value = members[step]
		if i, err := strconv.Atoi(step); err == nil && i < len(items) {
			value = items[i]
		}
	}
	return fmt.Sprint(value)
}

func basic(user, password string) string {
	return "Authorization: Basic " + base64.StdEncoding.EncodeToString([]byte(user+":"+password))
}

func bearer(token string) string { return "Authorization: Bearer " + token }

func hexOf(id string) string { return strings.ReplaceAll(id, "-", "") }

// wallet is the least that a merchant needs of a mobile-money gateway.
type wallet struct {
	headers []string
	create  func(id, phoneEnding string) message
	query   func(id string) message
}

func (r *rig) mtn() wallet {
	key := "Ocp-Apim-Subscription-Key: " + sandbox.MTNCollectionSubscriptionKey
	token := r.send("POST /mtnmomo/collection/token/", "", key, basic(sandbox.MTNCollectionUser, sandbox.MTNCollectionKey))
	headers := []string{key, bearer(token.at("access_token")), "X-Target-Environment: mtnzambia"}
	return wallet{headers, func(id, ending string) message {
		return r.send("POST /mtnmomo/collection/v1_0/requesttopay",
			`{"amount":"150","currency":"ZMW","payer":{"partyIdType":"MSISDN","partyId":"260961234`+ending+`"},"payerMessage":"a","payeeNote":"a"}`,
			append(headers, "X-Reference-Id: "+id, "X-Callback-Url: "+r.hookURL)...)
	}, func(id string) message {
		return r.send("GET /mtnmomo/collection/v1_0/requesttopay/"+id, "", headers...)
	}}
}

func (r *rig) airtel() wallet {
	token := r.send("POST /airtel/auth/oauth2/token",
		fmt.Sprintf(`{"client_id":%q,"client_secret":%q,"grant_type":"client_credentials"}`, sandbox.AirtelClientID, sandbox.AirtelClientSecret))
	headers := []string{bearer(token.at("access_token")), "X-Country: ZM", "X-Currency: ZMW"}
	return wallet{headers, func(id, ending string) message {
		return r.send("POST /airtel/merchant/v1/payments/",
			`{"reference":"a","subscriber":{"msisdn":"971234`+ending+`"},"transaction":{"amount":150,"id":"`+hexOf(id)+`"}}`, headers...)
	}, func(id string) message {
		return r.send("GET /airtel/standard/v1/payments/"+hexOf(id), "", headers...)
	}}
}

func (r *rig) mpesa() wallet {
	token := r.send("GET /mpesa/oauth/v1/generate?grant_type=client_credentials", "", basic(sandbox.MPesaConsumerKey, sandbox.MPesaConsumerSecret))
	headers := []string{bearer(token.at("access_token"))}
	login := fmt.Sprintf(`{"BusinessShortCode":174379,"Timestamp":"20270104101500","Password":%q,`,
		base64.StdEncoding.EncodeToString([]byte("174379"+sandbox.MPesaPasskey+"20270104101500")))
	return wallet{headers, func(id, ending string) message {
		return r.send("POST /mpesa/mpesa/stkpush/v1/processrequest", login+fmt.Sprintf(
			`"TransactionType":"CustomerPayBillOnline","Amount":"150","PhoneNumber":"254712345%s","CallBackURL":%q,"AccountReference":%q,"TransactionDesc":"a"}`,
			ending, r.hookURL, strings.ToUpper(hexOf(id)[:12])), headers...)
	}, func(id string) message {
		return r.send("POST /mpesa/mpesa/stkpushquery/v1/query", login+`"CheckoutRequestID":"`+r.Charges(id)[0].ID+`"}`, headers...)
	}}
}

func (r *rig) pawaPay() wallet {
	headers := []string{bearer(sandbox.PawaPayToken)}
	return wallet{headers, func(id, ending string) message {
		return r.send("POST /pawapay/v2/deposits", `{"depositId":"`+id+`","amount":"150","currency":"ZMW",
			"payer":{"type":"MMO","accountDetails":{"phoneNumber":"260951234`+ending+`","provider":"ZAMTEL_ZMB"}}}`, headers...)
	}, func(id string) message { return r.send("GET /pawapay/v2/deposits/"+id, "", headers...) }}
}

// charged makes a payment and returns its id.
func (w wallet) charged(phoneEnding string) string {
	id := uuid.NewString()
	w.create(id, phoneEnding)
	return id
}
