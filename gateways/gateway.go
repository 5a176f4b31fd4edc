package gateways

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/sony/gobreaker/v2"
	"golang.org/x/time/rate"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/telemetry"
)

const (
	// queryTimeout ends a query well inside a claim's lease.
	queryTimeout = 10 * time.Second

	breakerMinCalls = 20
	breakerWindow   = 30 * time.Second
	breakerRest     = 5 * time.Second
)

// Gateway is a driver with its settings, its rate limit and its breaker. Its
// calls return no error: trouble is logged and counted, and reads as OutcomeUnknown.
type Gateway struct {
	Name       string
	DriverName string
	WebhookURL string
	Driver     Driver
	Traits     // with the configured FirstCheck and RateLimit

	settings  config.Gateway
	limiter   *rate.Limiter
	breaker   *gobreaker.TwoStepCircuitBreaker[struct{}]
	telemetry *telemetry.Telemetry
}

func newGateway(settings config.Gateway, factory Factory, env Env, t *telemetry.Telemetry) (*Gateway, error) {
	driver, err := factory(settings, env)
	if err != nil {
		return nil, err
	}
	g := &Gateway{
		Name: settings.Name, DriverName: settings.Driver, WebhookURL: env.WebhookURL,
		Driver: driver, Traits: driver.Traits(), settings: settings, telemetry: t,
	}
	g.FirstCheck, g.RateLimit = cmp.Or(settings.FirstCheck, g.FirstCheck), cmp.Or(settings.RateLimit, g.RateLimit)
	for _, currency := range settings.Currencies {
		if g.Method == models.MethodMobileMoney && !slices.ContainsFunc(g.Markets, func(m Market) bool { return m.Currency == currency }) {
			return nil, settings.Invalid("currencies", fmt.Sprintf("has %s, which this gateway does not take", currency))
		}
	}
	g.limiter = rate.NewLimiter(rate.Limit(g.RateLimit), 1)
	g.Share(1)
	g.breaker = gobreaker.NewTwoStepCircuitBreaker[struct{}](gobreaker.Settings{
		Interval: breakerWindow, BucketPeriod: breakerWindow / 6, Timeout: breakerRest,
		ReadyToTrip: func(c gobreaker.Counts) bool {
			ended := c.TotalSuccesses + c.TotalFailures
			return ended >= breakerMinCalls && c.TotalFailures > ended/2
		},
		IsExcluded: func(err error) bool { return errors.Is(err, context.Canceled) },
		OnStateChange: func(_ string, _, to gobreaker.State) {
			t.Log.Warn("breaker changed", "gateway", g.Name, "state", to.String())
		},
	})
	return g, nil
}

// Share gives this replica its part of the rate limit. Bursts are small
// because gateways count by the second.
func (g *Gateway) Share(replicas int) {
	share := g.RateLimit / float64(replicas)
	g.limiter.SetLimit(rate.Limit(share))
	g.limiter.SetBurst(int(math.Ceil(min(share/10, 1e6))))
}

// SoleCurrency is the gateway's currency if it takes only one, or else "".
func (g *Gateway) SoleCurrency() string {
	if len(g.settings.Currencies) != 1 {
		return ""
	}
	return g.settings.Currencies[0]
}

// Rate is this replica's status queries a second.
func (g *Gateway) Rate() float64 { return float64(g.limiter.Limit()) }

// Turn waits until the rate limit allows a query. It fails at once if that would take longer than ctx has.
func (g *Gateway) Turn(ctx context.Context) error { return g.limiter.Wait(ctx) }

// Down reports whether the breaker is open, so that no new work should be begun.
func (g *Gateway) Down() bool { return g.breaker.State() == gobreaker.StateOpen }

// Send makes the payment's latest counted send.
func (g *Gateway) Send(ctx context.Context, p *models.Payment, now time.Time) models.Observation {
	return g.send(ctx, "send", p, p.Sending, now, func(ctx context.Context) (models.Observation, error) { return g.Driver.Send(ctx, p) })
}

// SendRefund makes the refund's latest counted send.
func (g *Gateway) SendRefund(ctx context.Context, p *models.Payment, r *models.Refund, now time.Time) models.Observation {
	o := g.send(ctx, "refund", p, r.Sending, now, func(ctx context.Context) (models.Observation, error) { return g.Driver.SendRefund(ctx, p, r) })
	o.RefundID = r.ID
	return o
}

func (g *Gateway) send(ctx context.Context, operation string, p *models.Payment, sending models.Sending, now time.Time,
	request func(context.Context) (models.Observation, error),
) models.Observation {
	o := models.Observation{Outcome: models.OutcomeUnsent, Evidence: "not sent before its deadline"}
	if left := sending.Deadline.Sub(now); left > 0 {
		o, _ = call(ctx, g, operation, p, left, request)
	}
	o.Source, o.Send, o.Seen = models.SourceReply, sending.Sends, models.StatusPending
	return o
}

// Query asks about a payment, and reports whether the gateway answered. The caller has taken a Turn.
func (g *Gateway) Query(ctx context.Context, p *models.Payment) (models.Observation, bool) {
	return call(ctx, g, "query", p, queryTimeout, func(ctx context.Context) (models.Observation, error) { return g.Driver.Query(ctx, p) })
}

// Cancel is Query after withdrawing the payment, where the gateway can and it is unpaid.
func (g *Gateway) Cancel(ctx context.Context, p *models.Payment) (models.Observation, bool) {
	canceler, ok := g.Driver.(Canceler)
	if !ok {
		return g.Query(ctx, p)
	}
	return call(ctx, g, "cancel", p, queryTimeout, func(ctx context.Context) (models.Observation, error) { return canceler.Cancel(ctx, p) })
}

// QueryRefunds is Query for a payment's refunds.
func (g *Gateway) QueryRefunds(ctx context.Context, p *models.Payment, refunds []models.Refund) ([]models.Observation, bool) {
	return call(ctx, g, "query_refunds", p, queryTimeout, func(ctx context.Context) ([]models.Observation, error) {
		return g.Driver.QueryRefunds(ctx, p, refunds)
	})
}

// call goes ahead even while the breaker is open: by now a send is counted, and must be made.
func call[T any](ctx context.Context, g *Gateway, operation string, p *models.Payment, timeout time.Duration,
	request func(context.Context) (T, error),
) (T, bool) {
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	ctx, span := g.telemetry.Span(ctx, "gateway "+operation, p)
	defer span.End()
	var err error
	if report, refused := g.breaker.Allow(); refused == nil {
		defer func() { report(err) }() // also after a panic, or a half-open breaker would wait for ever
	}
	began := time.Now()
	result, err := request(ctx)
	g.telemetry.GatewayCall(span, g.Name, operation, p, time.Since(began), err)
	return result, err == nil
}
