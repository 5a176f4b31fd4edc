// Package telemetry is payonce's logs, metrics and traces. They name payments
// by id, and never carry a key, a token, a phone number or a client secret.
package telemetry

import (
	"context"
	"io"
	"log/slog"
	"strconv"
	"time"

	"go.opentelemetry.io/otel/codes"
	"go.opentelemetry.io/otel/trace"

	"github.com/payonce/payonce/models"
)

// Telemetry is where one running payonce reports.
type Telemetry struct {
	Log *slog.Logger
	metrics
	tracing
}

// New logs JSON lines at the given level or above, and traces as the OTEL_ variables say.
func New(ctx context.Context, logs io.Writer, level string) (*Telemetry, error) {
	var threshold slog.Level
	if level != "" {
		if err := threshold.UnmarshalText([]byte(level)); err != nil {
			return nil, err
		}
	}
	t := &Telemetry{Log: slog.New(slog.NewJSONHandler(logs, &slog.HandlerOptions{Level: threshold})), metrics: newMetrics()}
	return t, t.startTracing(ctx)
}

// Request reports an HTTP request by its route's pattern, because paths hold tokens.
func (t *Telemetry) Request(method, route string, status int, took time.Duration) {
	t.requests.WithLabelValues(method, route, strconv.Itoa(status)).Observe(took.Seconds())
	t.Log.LogAttrs(context.Background(), slog.LevelDebug, "request", slog.String("method", method),
		slog.String("route", route), slog.Int("status", status), slog.Duration("took", took))
}

// GatewayCall reports one call to a gateway.
func (t *Telemetry) GatewayCall(span trace.Span, gateway, operation string, p *models.Payment, took time.Duration, err error) {
	result := "ok"
	if err != nil {
		result = "error"
		span.SetStatus(codes.Error, err.Error())
		t.Log.Warn("gateway call failed", "gateway", gateway, "operation", operation, "payment", p.PublicID(), "error", err)
	}
	t.gatewayCalls.WithLabelValues(gateway, operation, result).Observe(took.Seconds())
}

// Committed reports the outcomes and discrepancies in a saved change.
func (t *Telemetry) Committed(c *models.Change) {
	for _, e := range c.Entries {
		if e.Status == e.Previous || e.Status.Open() {
			continue
		}
		t.outcomes.WithLabelValues(c.Gateway, e.Type(), string(e.Source)).Inc()
		t.Log.LogAttrs(context.Background(), slog.LevelInfo, e.Type(), slog.String("payment", c.PublicID()),
			slog.String("gateway", c.Gateway), slog.String("source", string(e.Source)))
	}
	for _, f := range c.Opened {
		t.Log.Warn("discrepancy opened", "kind", f.Kind, "payment", c.PublicID(), "gateway", c.Gateway)
	}
}

// Replayed counts a key that arrived again.
func (t *Telemetry) Replayed(operation string) { t.replays.WithLabelValues(operation).Inc() }
