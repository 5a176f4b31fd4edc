// Package gatewaytest is the suite that every driver passes against the sandbox
// over HTTP, and the tools for a driver's own tests.
package gatewaytest

import (
	"cmp"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

// Spec says how to test one driver.
type Spec struct {
	Name     string // the driver's name in the sandbox
	New      gateways.Factory
	Currency string
	// Phone, without its last three digits, and Operator are for mobile money.
	Phone, Operator string

	Tokens           bool // it fetches access tokens
	WholeRefundsOnly bool
	NoRefundQuery    bool
	NoAmount         bool // the gateway never says how much it took
}

// Payer is how the payer behaves, as each kind of gateway is told it.
type Payer struct{ phoneEnd, token, email string }

// The payers.
var (
	Approves    = Payer{sandbox.PhoneApproves, sandbox.CardApproves, sandbox.EmailApproves}
	LacksFunds  = Payer{sandbox.PhoneInsufficientFunds, sandbox.CardInsufficientFunds, sandbox.EmailInsufficientFunds}
	Waits       = Payer{sandbox.PhoneWaits, "", sandbox.EmailWaits}
	IsRefused   = Payer{sandbox.PhoneRefused, "pm_nobody", sandbox.EmailRefused}
	PaysWrongly = Payer{sandbox.PhoneWrongAmount, sandbox.CardWrongAmount, sandbox.EmailWrongAmount}
)

// Payment is a new payment of 150, as a driver is first given it.
func (s Spec) Payment(payer Payer) *models.Payment {
	now := time.Now()
	p := &models.Payment{ID: uuid.New(), Secret: uuid.New(), CreatedAt: now, ExpiresAt: now.Add(15 * time.Minute)}
	p.Money = models.Money{Amount: decimal.NewFromInt(150), Currency: s.Currency}
	p.Status, p.Sends, p.Deadline = models.StatusPending, 1, now.Add(models.SendWindow)
	switch {
	case s.Phone != "":
		p.Phone, p.Operator = s.Phone+payer.phoneEnd, s.Operator
	case s.Name == sandbox.Paystack:
		p.Email = payer.email
	default:
		p.Token = payer.token
	}
	return p
}

// NewRefund is a pending refund.
func NewRefund(amount decimal.Decimal) *models.Refund {
	return &models.Refund{ID: uuid.New(), Amount: amount, RefundState: models.RefundState{Status: models.StatusPending}}
}

// Build makes the driver from the sandbox's settings, after replacing each old text in them with a new one.
func (s Spec) Build(baseURL string, env gateways.Env, oldNew ...string) (gateways.Driver, error) {
	settings, err := config.Parse([]byte(strings.NewReplacer(oldNew...).Replace(sandbox.Config(baseURL))))
	if err != nil {
		return nil, err
	}
	env.WebhookURL = cmp.Or(env.WebhookURL, "https://pay.example.com/webhooks/test")
	if env.Now == nil {
		env.Now = time.Now
	}
	return s.New(settings.Gateways[slices.IndexFunc(settings.Gateways, func(g config.Gateway) bool { return g.Driver == s.Name })], env)
}

// Rig is a driver with a sandbox of its own, whose payers answer at once.
type Rig struct {
	Spec
	gateways.Driver
	Sandbox *sandbox.Sandbox
	Clock   clock.Clock

	t       *testing.T
	server  *httptest.Server
	mu      sync.Mutex
	notices []gateways.Notice
}

// NewRig starts a Rig; oldNew is as for Build.
func NewRig(t *testing.T, spec Spec, oldNew ...string) *Rig {
	r := &Rig{Spec: spec, t: t, Sandbox: sandbox.New(sandbox.Options{PayerDelay: -1})}
	r.server = httptest.NewServer(r.Sandbox)
	hooks := httptest.NewUnstartedServer(http.HandlerFunc(r.receive))
	t.Cleanup(func() {
		r.Sandbox.Close()
		r.server.Close()
		hooks.Close()
	})
	hooksURL := "http://" + hooks.Listener.Addr().String()
	var err error
	r.Driver, err = spec.Build(r.server.URL, gateways.Env{WebhookURL: hooksURL, Now: r.Clock.Now}, oldNew...)
	require.NoError(t, err)
	hooks.Start()
	r.Sandbox.SetWebhookURL(spec.Name, hooksURL)
	return r
}

func (r *Rig) receive(w http.ResponseWriter, request *http.Request) {
	body, _ := io.ReadAll(request.Body)
	hook := gateways.Webhook{Header: request.Header, Body: body, Now: time.Now()}
	path := append(strings.Split(request.URL.Path, "/"), "", "", "")
	hook.PaymentID, _ = models.ParseReference(path[1])
	hook.RefundID, _ = models.ParseReference(path[3])
	notice, err := r.ReadWebhook(hook)
	if err != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	r.mu.Lock()
	defer r.mu.Unlock()
	r.notices = append(r.notices, notice)
}

// Notice waits for a callback that matches.
func (r *Rig) Notice(matches func(gateways.Notice) bool) (notice gateways.Notice) {
	r.t.Helper()
	require.Eventually(r.t, func() bool {
		r.mu.Lock()
		defer r.mu.Unlock()
		i := slices.IndexFunc(r.notices, matches)
		if i >= 0 {
			notice = r.notices[i]
		}
		return i >= 0
	}, 10*time.Second, 2*time.Millisecond, "no such callback came")
	return notice
}

// Start sends a payment, and keeps the gateway's id for it.
func (r *Rig) Start(p *models.Payment) models.Observation {
	r.t.Helper()
	require.NoError(r.t, r.Check(p))
	o, err := r.Send(r.t.Context(), p)
	require.NoError(r.t, err)
	p.GatewayID = o.GatewayID
	return o
}

// Ask queries a payment, and keeps the gateway's ids for it.
func (r *Rig) Ask(p *models.Payment) models.Observation {
	r.t.Helper()
	o, err := r.Query(r.t.Context(), p)
	require.NoError(r.t, err)
	p.GatewayID, p.Receipt = cmp.Or(p.GatewayID, o.GatewayID), cmp.Or(p.Receipt, o.Receipt)
	return o
}

// Pay takes a payment through its callback to success.
func (r *Rig) Pay(p *models.Payment) models.Observation {
	r.t.Helper()
	r.Start(p)
	p.Hint = r.Notice(func(n gateways.Notice) bool { return n.PaymentID == p.ID && n.Hint.Paid }).Hint
	o := r.Ask(p)
	require.Equal(r.t, models.OutcomeSucceeded, o.Outcome)
	p.Status = models.StatusSucceeded
	return o
}

// Paid is a payment that has succeeded.
func (r *Rig) Paid() *models.Payment {
	r.t.Helper()
	p := r.Payment(Approves)
	r.Pay(p)
	return p
}

func (r *Rig) inject(op, kind string, status int) {
	r.Sandbox.Inject(sandbox.Fault{Gateway: r.Name, Op: op, Kind: kind, Status: status, Times: 1})
}

func (r *Rig) charges(p *models.Payment) []sandbox.Charge { return r.Sandbox.Charges(p.PublicID()) }

// Lines is a Lister's listing, sorted, each line as its kind, currency, gross, fee and payment.
func (r *Rig) Lines(from, to time.Time) (lines []string) {
	r.t.Helper()
	for line, err := range r.Driver.(gateways.Lister).List(r.t.Context(), from, to) {
		require.NoError(r.t, err)
		lines = append(lines, fmt.Sprintf("%s %s %s fee %s %s", line.Kind, line.Currency, line.Gross, line.Fee, line.GatewayID))
	}
	slices.Sort(lines)
	return lines
}
