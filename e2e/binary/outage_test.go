//go:build unix

package binary_test

import (
	"net/http"
	"net/url"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/store/dbtest"
)

func TestADatabaseOutageGives503AndEndsByItself(t *testing.T) {
	t.Parallel()
	database := dbtest.Cluster(t)
	d := newDeployment(t, databaseAt(database.URL()))
	replica := d.serve()
	d.Token = d.newKey("shop")
	waiting := d.Create("waiting", apptest.MobileMoney(mtnPhone+sandbox.PhoneWaits)).Payment()

	require.NoError(t, database.Crash())

	require.NoError(t, d.sandbox.Approve(waiting.ID), "its one callback finds the database down")
	for _, reply := range []*apptest.Response{
		d.Create("during", approved()),
		d.Get("/v1/payment_intents/" + waiting.ID),
		d.As(waiting.StatusToken).Get("/v1/payment_intents/" + waiting.ID),
		d.Get("/v1/payment_intents"),
		d.Get("/v1/events"),
		d.Cancel(waiting.ID, nil),
		d.Refund(waiting.ID, "refund", apptest.Body{"all": true}),
		d.Post("/v1/checkouts", apptest.Body{"order_id": "order", "amount": "1.00", "currency": "ZMW"}),
		d.Get("/readyz"),
	} {
		require.True(t, reply.Problem(http.StatusServiceUnavailable, models.CodeUnavailable).Retryable)
		require.NotEmpty(t, reply.Header.Get("Retry-After"))
	}
	require.Equal(t, http.StatusOK, d.Get("/healthz").Status)
	require.Len(t, d.sandbox.AllCharges(), 1, "nothing unrecorded reaches a gateway")

	require.NoError(t, database.Restart())

	apptest.Eventually(t, "readiness", func() bool { return d.Get("/readyz").Status == http.StatusOK })
	d.Await(d.Create("during", approved()).Payment().ID, models.StatusSucceeded)
	d.Await(waiting.ID, models.StatusSucceeded)
	require.Len(t, d.sandbox.AllCharges(), 2)

	address, err := url.Parse(database.URL())
	require.NoError(t, err)
	password, _ := address.User.Password()
	require.NotContains(t, replica.printed(), password)
}
