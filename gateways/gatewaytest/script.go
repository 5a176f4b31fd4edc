package gatewaytest

import (
	"cmp"
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

// Scripted makes the driver against a handler, which is spared the calls for tokens. oldNew is as for Build.
func (s Spec) Scripted(t *testing.T, handler http.HandlerFunc, oldNew ...string) gateways.Driver {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.Contains(r.URL.Path, "/token") || strings.Contains(r.URL.Path, "/oauth/") {
			_, _ = io.WriteString(w, `{"access_token":"scripted"}`)
			return
		}
		handler(w, r)
	}))
	t.Cleanup(server.Close)
	driver, err := s.Build(server.URL, gateways.Env{}, oldNew...)
	require.NoError(t, err)
	return driver
}

// Reading is what a driver must make of one reply.
type Reading struct {
	Status  int // 200 if left out
	Body    string
	Want    models.Outcome
	Failure models.FailureCode
	Money   string // as Money.String gives it, or "" for none
	Trouble bool   // it counts towards the breaker
}

// Call is one of a driver's calls about a payment.
type Call func(*testing.T, gateways.Driver, *models.Payment) (models.Observation, error)

// Send is a Call.
func Send(t *testing.T, d gateways.Driver, p *models.Payment) (models.Observation, error) {
	return d.Send(t.Context(), p)
}

// Query is a Call, about a payment sent ten minutes ago whose id at the gateway is "known".
func Query(t *testing.T, d gateways.Driver, p *models.Payment) (models.Observation, error) {
	p.GatewayID, p.Deadline = "known", p.Deadline.Add(-10*time.Minute)
	return d.Query(t.Context(), p)
}

// SendRefund is a Call that refunds the whole payment.
func SendRefund(t *testing.T, d gateways.Driver, p *models.Payment) (models.Observation, error) {
	p.GatewayID, p.Receipt = "known", "receipt"
	return d.SendRefund(t.Context(), p, NewRefund(p.Amount))
}

// Read checks the driver on replies that the sandbox does not give, and on some that no gateway should.
func (s Spec) Read(t *testing.T, call Call, readings map[string]Reading) {
	readings["a proxy's page"] = Reading{Status: http.StatusBadGateway, Body: "<html>secret</html>", Trouble: true}
	readings["a page as HTTP 200"] = Reading{Body: "<html>secret</html>", Trouble: true}
	readings["a redirect"] = Reading{Status: http.StatusTemporaryRedirect, Trouble: true}
	for name, reading := range readings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			driver := s.Scripted(t, func(w http.ResponseWriter, r *http.Request) {
				if r.URL.Path == "/elsewhere" {
					t.Error("the driver followed a redirect")
				}
				w.Header().Set("Location", "/elsewhere")
				w.WriteHeader(cmp.Or(reading.Status, http.StatusOK))
				_, _ = io.WriteString(w, reading.Body)
			})
			o, err := call(t, driver, s.Payment(Approves))
			require.Equal(t, reading.Want, o.Outcome, "%+v, %v", o, err)
			require.Equal(t, reading.Trouble, err != nil, "%v", err)
			if err != nil {
				require.NotContains(t, err.Error(), "secret")
			}
			require.Equal(t, reading.Failure, cmp.Or(o.Failure, &models.Failure{}).Code)
			money := ""
			if o.Money != nil {
				money = o.Money.String()
			}
			require.Equal(t, reading.Money, money)
		})
	}
}

// Fuzz feeds the webhook parser. Sign, if the gateway signs, gets a body past the signature check.
func (s Spec) Fuzz(f *testing.F, sign func(body []byte) http.Header, seeds ...string) {
	driver, err := s.Build("http://127.0.0.1:1", gateways.Env{})
	require.NoError(f, err)
	for _, seed := range append(seeds, "", "null", "[]", "{}", `"x"`, "{", `{"data":[],"Body":0,"transaction":1}`) {
		for place := range uint8(3) {
			f.Add([]byte(seed), place)
		}
	}
	f.Fuzz(func(t *testing.T, body []byte, place uint8) {
		hook := gateways.Webhook{Header: http.Header{}, Body: body, Now: time.Now()}
		if place%3 > 0 {
			hook.PaymentID = uuid.New()
		}
		if place%3 > 1 {
			hook.RefundID = uuid.New()
		}
		notice, err := driver.ReadWebhook(hook)
		require.False(t, notice.Signed)
		require.Nil(t, notice.Dispute)
		if notice.Evidence != nil {
			require.NotZero(t, hook.RefundID, "unsigned evidence needs a refund's secret URL")
			require.Equal(t, hook.RefundID, notice.Evidence.RefundID)
		}
		if sign != nil {
			require.ErrorIs(t, err, gateways.ErrBadSignature)
			hook.Header = sign(body)
			notice, err = driver.ReadWebhook(hook)
			require.NotErrorIs(t, err, gateways.ErrBadSignature)
		}
		for _, money := range []*models.Money{notice.Hint.Money, cmp.Or(notice.Evidence, &models.Observation{}).Money} {
			require.True(t, money == nil || len(money.Amount.String()) < 64)
		}
	})
}
