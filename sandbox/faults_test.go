package sandbox_test

import (
	"net/http"
	"testing"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/sandbox"
)

func TestFaultsOnACreate(t *testing.T) {
	t.Parallel()
	for kind, want := range map[string]struct{ status, charges int }{
		sandbox.CutBefore:   {0, 0},
		sandbox.CutAfter:    {0, 1},
		sandbox.CutMidReply: {0, 1},
		sandbox.Hang:        {0, 0},
		sandbox.HangAfter:   {0, 1},
		sandbox.Delay:       {202, 1},
		sandbox.DelayBefore: {202, 1},
		sandbox.Status:      {503, 0},
		sandbox.StatusAfter: {503, 1},
	} {
		t.Run(kind, func(t *testing.T) {
			r := instant(t)
			w, id := r.mtn(), uuid.NewString()
			r.Inject(sandbox.Fault{Op: sandbox.OpCreate, Reference: "pay_" + hexOf(id), Kind: kind, Status: 503, Delay: time.Millisecond, Times: 1})
			require.Equal(t, http.StatusAccepted, w.create(uuid.NewString(), "000").status, "another payment is untouched")
			require.Equal(t, want.status, w.create(id, "000").status)
			require.Len(t, r.Charges(id), want.charges)
			require.Contains(t, []int{http.StatusAccepted, http.StatusConflict}, w.create(id, "000").status, "the fault is used up")
		})
	}
}

func TestFaultsOnCallbacks(t *testing.T) {
	r := newRig(t, sandbox.Options{PayerDelay: time.Hour})
	w := r.mtn()
	r.Inject(sandbox.Fault{Kind: sandbox.Early, Times: 1})
	id := w.charged("000")
	require.Len(t, r.callbacks, 1, "delivered before the reply")
	paid := r.callback().body

	for _, kind := range []string{sandbox.Drop, sandbox.Repeat} {
		r.Inject(sandbox.Fault{Kind: kind, Times: 1})
		require.NoError(t, r.ResendCallback(id))
	}
	require.Equal(t, []string{paid, paid}, []string{r.callback().body, r.callback().body})
	require.Equal(t, 3, r.Requests(sandbox.MTN, sandbox.OpCallback))

	r.Inject(sandbox.Fault{Kind: sandbox.False})
	require.NoError(t, r.ResendCallback(id))
	require.Equal(t, "FAILED", r.callback().at("status"))
	require.Equal(t, "SUCCESSFUL", w.query(id).at("status"))
}

func TestControlsOverHTTP(t *testing.T) {
	r := instant(t)
	w := r.pawaPay()
	id := w.charged(sandbox.PhoneWaits)
	require.Equal(t, http.StatusOK, r.send("POST /control/approve", `{"reference":"`+id+`"}`).status)
	require.Equal(t, sandbox.Succeeded, r.send("GET /control/charges?reference="+id, "").at("data.0.status"))
	require.Equal(t, http.StatusNotFound, r.send("POST /control/decline", `{"reference":"other"}`).status)

	r.send("POST /control/faults", `{"gateway":"pawapay","kind":"status","status":429,"delay":"1s"}`)
	require.Equal(t, http.StatusTooManyRequests, w.query(id).status)
	r.send("DELETE /control/faults", "")
	require.Equal(t, http.StatusOK, r.send("POST /control/faults", `{"kind":"status","until":"2000-01-01T00:00:00Z"}`).status)
	require.Equal(t, http.StatusOK, w.query(id).status)

	for _, bad := range []string{`{"kind":"explode"}`, `{"kind":"drop","op":"create"}`, `{"kind":"hang","gateway":"x"}`, `{"kind":"hang","delay":5}`, `{"knid":"hang"}`} {
		require.Equal(t, http.StatusBadRequest, r.send("POST /control/faults", bad).status, bad)
	}
	require.Equal(t, http.StatusForbidden, r.send("POST /control/webhook_url", `{"gateway":"stripe"}`, "Sec-Fetch-Site: cross-site").status)
}

func TestConfigListsEveryGateway(t *testing.T) {
	t.Parallel()
	var config struct {
		Gateways []struct {
			Name, Driver string
			BaseURL      string `yaml:"base_url"`
		}
	}
	require.NoError(t, yaml.Unmarshal([]byte(sandbox.Config("http://127.0.0.1:1/")), &config))
	require.Len(t, config.Gateways, len(sandbox.Names))
	for _, gateway := range config.Gateways {
		require.Equal(t, sandbox.Names[gateway.Driver], gateway.Name)
		require.Equal(t, "http://127.0.0.1:1/"+gateway.Driver, gateway.BaseURL)
	}
}
