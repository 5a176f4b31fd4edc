package cli

import (
	"context"
	"time"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/telemetry"
)

var (
	breakerOpen   = telemetry.Gauge{Name: "payonce_gateway_breaker_open", Help: "1 while this replica refuses new payments for the gateway.", Label: "gateway"}
	openPayments  = telemetry.Gauge{Name: "payonce_open_payments", Help: "Payments that are pending or require action.", Label: "gateway"}
	oldestOpen    = telemetry.Gauge{Name: "payonce_oldest_open_payment_seconds", Help: "Age of the oldest open payment.", Label: "gateway"}
	reconcilerLag = telemetry.Gauge{Name: "payonce_reconciler_lag_seconds", Help: "How long the most overdue check has waited.", Label: "gateway"}

	deliveryLag      = telemetry.Gauge{Name: "payonce_delivery_lag_seconds", Help: "How long the most overdue merchant webhook has waited for an attempt."}
	failedDeliveries = telemetry.Gauge{Name: "payonce_failed_deliveries", Help: "Merchant webhooks whose last attempt failed."}

	openDiscrepancies = telemetry.Gauge{Name: "payonce_open_discrepancies", Help: "Discrepancies that wait for finance.", Label: "kind"}
)

// watchGauges registers the figures that are read at each scrape.
func (a *App) watchGauges() {
	a.Telemetry.Watch(func(_ context.Context, emit telemetry.Emit) error {
		for _, g := range a.Gateways {
			emit(breakerOpen, map[bool]float64{true: 1}[g.Down()], g.Name)
		}
		return nil
	}, breakerOpen)
	a.Telemetry.Watch(func(ctx context.Context, emit telemetry.Emit) error {
		backlogs, err := a.Store.Backlogs(ctx)
		for _, b := range backlogs {
			if a.Gateways.Named(b.Gateway) != nil {
				emit(openPayments, float64(b.Open), b.Gateway)
				emit(oldestOpen, a.secondsSince(b.OldestOpen), b.Gateway)
				emit(reconcilerLag, a.secondsSince(b.OldestDue), b.Gateway)
			}
		}
		return err
	}, openPayments, oldestOpen, reconcilerLag)
	a.Telemetry.Watch(func(ctx context.Context, emit telemetry.Emit) error {
		backlog, err := a.Store.DeliveryBacklog(ctx)
		if err == nil {
			emit(deliveryLag, a.secondsSince(backlog.OldestDue))
			emit(failedDeliveries, float64(backlog.Failed))
		}
		return err
	}, deliveryLag, failedDeliveries)
	a.Telemetry.Watch(a.countDiscrepancies, openDiscrepancies)
}

// countDiscrepancies reports zeros too, so that an alert sees each kind clear.
func (a *App) countDiscrepancies(ctx context.Context, emit telemetry.Emit) error {
	totals, err := a.Finance.OpenTotals(ctx)
	if err != nil {
		return err
	}
	for _, kind := range models.DiscrepancyKinds {
		var open int64
		for _, total := range totals {
			open += total.Kinds[kind].Count
		}
		emit(openDiscrepancies, float64(open), string(kind))
	}
	return nil
}

// secondsSince is 0 for no time, or one still to come.
func (a *App) secondsSince(t *time.Time) float64 {
	if t == nil {
		return 0
	}
	return max(0, a.Clock.Now().Sub(*t).Seconds())
}
