// Package airtel drives Airtel Money collections through the Airtel Africa Open API.
package airtel

import (
	"cmp"
	"context"
	"encoding/json"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// enquiryLag is how long Airtel says to wait after a send before believing an enquiry.
const enquiryLag = 3 * time.Minute

type settings struct {
	Country      string `yaml:"country,required"`
	ClientID     string `yaml:"client_id,required"`
	ClientSecret string `yaml:"client_secret,required"`
	SignRequests bool   `yaml:"sign_requests"`
	CallbackKey  string `yaml:"callback_key"`
	WholeAmounts bool   `yaml:"whole_amounts"`
}

type market struct {
	host, dialCode, currency string
	decimals                 int32
	operators                string // with those that Airtel has bought, whose names the numbers keep
}

const sharedHost = "https://openapi.airtel.africa"

var markets = map[string]market{
	"CD": {sharedHost, "+243", "CDF", 2, "airtel"},
	"CG": {sharedHost, "+242", "XAF", 0, "airtel warid"},
	"KE": {sharedHost, "+254", "KES", 0, "airtel"},
	"MW": {"https://openapi.airtel.mw", "+265", "MWK", 2, "airtel"},
	"RW": {"https://openapi.airtel.co.rw", "+250", "RWF", 0, "airtel tigo"},
	"TZ": {sharedHost, "+255", "TZS", 2, "airtel"},
	"UG": {sharedHost, "+256", "UGX", 0, "airtel"},
	"ZM": {"https://openapi.airtel.co.zm", "+260", "ZMW", 2, "airtel"},
}

type driver struct {
	settings
	market
	now     func() time.Time
	session *gateways.Session
	key     signingKey
}

// New makes the driver.
func New(gateway config.Gateway, env gateways.Env) (gateways.Driver, error) {
	d := &driver{now: env.Now}
	if err := gateway.Decode(&d.settings); err != nil {
		return nil, err
	}
	d.Country = strings.ToUpper(d.Country)
	var known bool
	if d.market, known = markets[d.Country]; !known {
		return nil, gateway.Invalid("country", "must be one of "+strings.Join(slices.Sorted(maps.Keys(markets)), ", "))
	}
	if !slices.Equal(gateway.Currencies, []string{d.currency}) {
		return nil, gateway.Invalid("currencies", "this country takes only "+d.currency)
	}
	if d.WholeAmounts {
		d.decimals = 0
	}
	login := func() gateways.Request {
		grant := map[string]string{"client_id": d.ClientID, "client_secret": d.ClientSecret, "grant_type": "client_credentials"}
		return gateways.Post("/auth/oauth2/token", grant).With("Accept", "*/*")
	}
	client := gateways.NewClient(cmp.Or(gateway.BaseURL, d.host))
	d.session = &gateways.Session{Client: client, Login: login, Lifetime: 3 * time.Minute, Now: env.Now}
	return d, nil
}

func (d *driver) Traits() gateways.Traits {
	return gateways.Traits{
		Method:       models.MethodMobileMoney,
		Markets:      []gateways.Market{{Currency: d.currency, Country: d.Country, Operators: strings.Fields(d.operators), Sole: true}},
		Deduplicates: true,
		FirstCheck:   enquiryLag, RateLimit: 10,
	}
}

func (d *driver) Check(p *models.Payment) error { return gateways.CheckDecimals(p.Amount, d.decimals) }

func (d *driver) Send(ctx context.Context, p *models.Payment) (models.Observation, error) {
	answer, err := d.post(ctx, "/merchant/", "/payments/", map[string]any{
		"reference":   "Payment " + models.ShortReference(p.ID),
		"subscriber":  map[string]string{"country": d.Country, "currency": p.Currency, "msisdn": strings.TrimPrefix(p.Phone, d.dialCode)},
		"transaction": map[string]any{"country": d.Country, "currency": p.Currency, "amount": json.Number(p.Amount.String()), "id": models.Hex(p.ID)},
	})
	if err != nil {
		return gateways.SendFailed(err)
	}
	if answer.prompted() {
		return gateways.Pending(models.AwaitingPayer, answer.code()), nil
	}
	return answer.refusal()
}

func (d *driver) Query(ctx context.Context, p *models.Payment) (models.Observation, error) {
	o, err := d.enquire(ctx, p.ID)
	// Believing it early would lead to a resend, and Airtel's duplicate check is known only from its documents.
	lastSend := p.Deadline.Add(-models.SendWindow)
	if o.Outcome == models.OutcomeNotFound && !p.NeverArrived() && d.now().Sub(lastSend) < enquiryLag {
		o.Outcome = models.OutcomeUnknown
	}
	return o, err
}

func (d *driver) enquire(ctx context.Context, id uuid.UUID) (models.Observation, error) {
	answer, err := d.do(ctx, gateways.Get("/standard/v1/payments/"+models.Hex(id)))
	if err != nil {
		return models.Observation{}, err
	}
	if answer.Data.Transaction.ID.Contradicts(id) {
		return models.Observation{}, gateways.ErrForeign
	}
	return answer.standing()
}

func (d *driver) CheckRefund(p *models.Payment, amount decimal.Decimal) error {
	return gateways.CheckReversal(p, amount)
}

func (d *driver) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund) (o models.Observation, err error) {
	defer func() { o.RefundID = r.ID }()
	answer, err := d.post(ctx, "/standard/", "/payments/refund", map[string]any{"transaction": map[string]string{"airtel_money_id": p.Receipt}})
	if err != nil {
		return gateways.SendFailed(err)
	}
	switch refund := answer.Data.Transaction; refund.Status {
	case "SUCCESS":
		return models.Observation{Outcome: models.OutcomeSucceeded, Evidence: refund.Status, GatewayID: string(refund.Receipt)}, nil
	case "FAILED":
		return answer.failed(refund.Status, ""), nil
	}
	return answer.refusal()
}

// QueryRefunds has nothing to ask: Airtel has no call for a refund's status.
func (d *driver) QueryRefunds(context.Context, *models.Payment, []models.Refund) ([]models.Observation, error) {
	return nil, nil
}

func (d *driver) Verify(ctx context.Context) ([]string, error) {
	if _, err := d.enquire(ctx, uuid.New()); err != nil {
		return nil, err
	}
	if d.SignRequests {
		if _, err := d.publicKey(ctx); err != nil {
			return nil, err
		}
	}
	return []string{"sign_requests must agree with the application's message-signing setting in Airtel's portal."}, nil
}

func (d *driver) do(ctx context.Context, r gateways.Request) (envelope, error) {
	reply, err := d.session.Do(ctx, r.With("X-Country", d.Country).With("X-Currency", d.currency).With("Accept", "*/*"))
	answer := envelope{httpStatus: reply.Status}
	reply.Decode(&answer)
	return answer, err
}

// post puts the version between two halves of a path, since signed calls have their own.
func (d *driver) post(ctx context.Context, product, call string, body any) (envelope, error) {
	if !d.SignRequests {
		return d.do(ctx, gateways.Post(product+"v1"+call, body))
	}
	request, err := d.sign(ctx, gateways.Post(product+"v2"+call, body))
	if err != nil {
		return envelope{}, err
	}
	answer, err := d.do(ctx, request)
	if answer.Status.ResponseCode == badSignature {
		d.key.Store(nil) // Airtel may have changed it
	}
	return answer, err
}
