// Package gateways_test shows, over HTTP against PostgreSQL and the sandbox, what
// payonce does when gateways fail, lie or answer out of order.
package gateways_test

import (
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/stripe/stripe-go/v76/webhook"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

func TestMain(m *testing.M) { apptest.Main(m) }

var (
	wallets = []string{sandbox.MTN, sandbox.Airtel, sandbox.MPesa, sandbox.PawaPay}
	drivers = append([]string{sandbox.Stripe, sandbox.Paystack}, wallets...)
)

// payer is one behaviour, as each kind of gateway is told it.
type payer struct{ phoneEnd, token, email string }

var (
	approves         = payer{sandbox.PhoneApproves, sandbox.CardApproves, sandbox.EmailApproves}
	approvesSilently = payer{sandbox.PhoneNoCallback, sandbox.CardNoCallback, sandbox.EmailNoCallback}
	declines         = payer{sandbox.PhoneDeclines, sandbox.CardDeclines, sandbox.EmailDeclines}
	declinesSilently = payer{phoneEnd: sandbox.PhoneDeclinesSilently}
	waits            = payer{sandbox.PhoneWaits, "", sandbox.EmailWaits}
	isRefused        = payer{phoneEnd: sandbox.PhoneRefused}
	paysWrongly      = payer{sandbox.PhoneWrongAmount, sandbox.CardWrongAmount, sandbox.EmailWrongAmount}
)

// request is for 50.00, and is routed to the driver by its currency and number alone.
func request(driver string, p payer) apptest.Body {
	wallet := func(currency, phone string) apptest.Body {
		return apptest.MobileMoney(phone+p.phoneEnd).With("currency", currency).With("amount", "50.00")
	}
	return map[string]apptest.Body{
		sandbox.Stripe:   apptest.Card(p.token),
		sandbox.Paystack: apptest.Card("").With("currency", "NGN").With("email", p.email),
		sandbox.MTN:      wallet("ZMW", "+260961234"),
		sandbox.Airtel:   wallet("ZMW", "+260971234"),
		sandbox.MPesa:    wallet("KES", "+254712345"),
		sandbox.PawaPay:  wallet("MWK", "+265991234"),
	}[driver]
}

type world struct {
	*apptest.World
	t *testing.T
}

// newWorld starts a parallel test. No payment is polled until the test calls poll
// or moves the clock, unless oldNew, which edits the sandbox's settings, says otherwise.
func newWorld(t *testing.T, oldNew ...string) world {
	t.Parallel()
	edit := strings.NewReplacer(append(oldNew, "first_check: 2s", "first_check: 2m\n    rate_limit: 100000")...)
	return world{apptest.New(t, apptest.Options{Configure: func(c *config.Config) {
		edited, err := config.Parse([]byte(edit.Replace(sandbox.Config(strings.TrimSuffix(c.Gateways[0].BaseURL, "/stripe")))))
		require.NoError(t, err)
		c.Gateways = edited.Gateways
	}}), t}
}

func (w world) create(body apptest.Body) apptest.Payment {
	w.t.Helper()
	return w.Create(uuid.NewString(), body).Payment()
}

func (w world) start(driver string, p payer) string {
	w.t.Helper()
	payment := w.create(request(driver, p))
	require.Equal(w.t, sandbox.Names[driver], payment.Gateway)
	return payment.ID
}

func (w world) startAt(drivers []string, p payer) (ids []string) {
	w.t.Helper()
	for _, driver := range drivers {
		ids = append(ids, w.start(driver, p))
	}
	return ids
}

func (w world) paid(driver string) string {
	w.t.Helper()
	return w.Await(w.start(driver, approves), models.StatusSucceeded).ID
}

func (w world) stored(id string) *models.Payment {
	w.t.Helper()
	parsed, _ := models.ParseReference(id)
	p, err := w.App.Store.Payment(parsed)
	require.NoError(w.t, err)
	return p
}

// poll moves the clock on to the payments' next checks, and waits until those, and any resends, are recorded.
func (w world) poll(ids ...string) { w.t.Helper(); w.pollAfter(0, ids...) }

// pollAfter is poll, moving the clock by at least the given time.
func (w world) pollAfter(wait time.Duration, ids ...string) {
	w.t.Helper()
	before := map[string]int64{}
	for _, id := range ids {
		if p := w.stored(id); !p.DueAt.IsZero() {
			before[id], wait = p.Revision, max(wait, p.DueAt.Sub(w.Clock.Now()))
		}
	}
	w.Advance(wait)
	for id, revision := range before {
		apptest.Eventually(w.t, "a check", func() bool {
			p := w.stored(id)
			settled := p.Revision > revision && p.Answered == p.Sends
			for _, r := range p.Refunds {
				settled = settled && r.Answered == r.Sends
			}
			return settled
		})
	}
}

// atGateway waits until the sandbox's one charge for each payment has the status.
func (w world) atGateway(status string, ids ...string) {
	w.t.Helper()
	for _, id := range ids {
		apptest.Eventually(w.t, "the gateway's status "+status, func() bool { return w.charge(id).Status == status })
	}
}

// charge fails the test unless the gateway made exactly one.
func (w world) charge(id string) sandbox.Charge {
	w.t.Helper()
	charges := w.Sandbox.Charges(id)
	require.Len(w.t, charges, 1, "charges at %s", w.stored(id).Gateway)
	return charges[0]
}

func (w world) requireStatus(want models.Status, ids ...string) {
	w.t.Helper()
	for _, id := range ids {
		p := w.Read(id)
		require.Equal(w.t, want, p.Status, p.Gateway)
	}
}

// changes counts a payment's history entries of one type. Each is also one event for the merchant.
func (w world) changes(id, eventType string) (count int) {
	w.t.Helper()
	for _, entry := range apptest.List[models.HistoryEntry](w.Get("/v1/payment_intents/" + id + "/history")) {
		if entry.Type == eventType {
			count++
		}
	}
	return count
}

// reported is the count and sum that finance's report shows as succeeded, for a world with one gateway and currency in use.
func (w world) reported() string {
	w.t.Helper()
	day := func(offset int) string { return w.Clock.Now().AddDate(0, 0, offset).Format(time.DateOnly) }
	type row struct{ Succeeded struct{ Count, Amount any } }
	rows := apptest.Decode[struct{ Rows []row }](w.Finance().Get("/v1/reports/reconciliation?from=" + day(-1) + "&to=" + day(0))).Rows
	require.Len(w.t, rows, 1)
	return fmt.Sprint(rows[0].Succeeded.Count, " for ", rows[0].Succeeded.Amount)
}

func (w world) dropCallbacks() {
	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Drop})
}

// stripeIntent is a PaymentIntent for USD 50.00, as an event holds it.
func stripeIntent(p apptest.Payment, status string) apptest.Body {
	return apptest.Body{
		"id": p.GatewayID, "status": status, "amount": 5000, "amount_received": 5000, "currency": "usd",
		"metadata": apptest.Body{"payment_id": p.ID},
	}
}

// stripeEvent delivers a test-mode event.
func (w world) stripeEvent(secret, eventType string, object apptest.Body) *apptest.Response {
	w.t.Helper()
	body, err := json.Marshal(apptest.Body{"id": "evt_1", "type": eventType, "livemode": false, "data": apptest.Body{"object": object}})
	require.NoError(w.t, err)
	signed := webhook.GenerateTestSignedPayload(&webhook.UnsignedPayload{Payload: body, Secret: secret})
	return w.As("").Post("/webhooks/stripe", body, "Stripe-Signature", signed.Header)
}

func (w world) deliver(eventType string, object apptest.Body) {
	w.t.Helper()
	reply := w.stripeEvent(sandbox.StripeWebhookSecret, eventType, object)
	require.Equal(w.t, 200, reply.Status, "%s", reply.Body)
}

// callbackPath is where M-Pesa or MTN is told to call about a payment.
func (w world) callbackPath(id string) string {
	p := w.stored(id)
	return fmt.Sprintf("/webhooks/%s/%s/%s", p.Gateway, models.Hex(p.ID), p.CallbackToken())
}
