package mpesa

import (
	"encoding/json"
	"fmt"
	"net/http"
	"net/http/httptest"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/gatewaytest"
	"github.com/payonce/payonce/models"
)

func TestPaymentsShareALongListing(t *testing.T) {
	t.Parallel()
	const pages = 5
	var payments []*models.Payment
	for range pages {
		payments = append(payments, spec.Payment(gatewaytest.Approves))
		payments[len(payments)-1].CreatedAt, payments[len(payments)-1].Deadline = payments[0].CreatedAt, payments[0].Deadline
	}
	var pulls atomic.Int64
	daraja := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			Offset int `json:"OffSetValue,string"`
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil {
			fmt.Fprint(w, `{"access_token":"token","expires_in":3599}`)
		} else if pulls.Add(1); request.Offset < pages {
			fmt.Fprintf(w, `{"Response":[[{"transactionId":"R%d","billreference":%q,"amount":"150"}]]}`,
				request.Offset, models.ShortReference(payments[request.Offset].ID))
		}
	}))
	defer daraja.Close()
	now := time.Now()
	driver, err := spec.Build(daraja.URL, gateways.Env{Now: func() time.Time { return now }})
	require.NoError(t, err)

	for reading := int64(1); reading <= 2; reading++ {
		for i, p := range payments {
			o, err := driver.Query(t.Context(), p)
			require.NoError(t, err)
			require.Equal(t, fmt.Sprint("R", i), o.Receipt)
		}
		require.Equal(t, reading*(pages+1), pulls.Load())
		now = now.Add(pages * time.Second)
	}
}
