// Package finance shows that the books tie: reports, statements matched line by
// line, and the discrepancies between our records and a gateway's.
package finance

import (
	"log/slog"
	"time"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/payments"
	"github.com/payonce/payonce/store"
)

// Service is what the API, the console and the commands all call.
type Service struct {
	Store    *store.Store
	Payments *payments.Service
	Gateways gateways.Set
	Clock    *clock.Clock
	Zone     *time.Location // where a day ends
	Log      *slog.Logger
}
