package cluster_test

import (
	"encoding/json"
	"net/http"
	"net/http/httptest"
	"sync"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/webhooks"
)

// merchant is a webhook endpoint that notes which payments it was told had succeeded.
type merchant struct {
	url       string
	t         *testing.T
	succeeded sync.Map
}

func newMerchant(t *testing.T) *merchant {
	m := &merchant{t: t}
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		var event struct {
			Type string
			Data struct{ ID string }
		}
		if json.NewDecoder(r.Body).Decode(&event) == nil && event.Type == "payment_intent.succeeded" {
			m.succeeded.Store(event.Data.ID, true)
		}
	}))
	t.Cleanup(server.Close)
	m.url = server.URL
	return m
}

// listen registers a new merchant with the World's account.
func listen(t *testing.T, w *apptest.World) *merchant {
	t.Helper()
	m := newMerchant(t)
	_, err := webhooks.AddEndpoint(t.Context(), w.App.Store, "shop", m.url)
	require.NoError(t, err)
	return m
}

func (m *merchant) await(paymentID string) {
	m.t.Helper()
	apptest.Eventually(m.t, "the webhook for "+paymentID, func() bool {
		_, told := m.succeeded.Load(paymentID)
		return told
	})
}
