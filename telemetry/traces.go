package telemetry

import (
	"context"
	"net/http"
	"os"
	"strings"

	"go.opentelemetry.io/otel/attribute"
	"go.opentelemetry.io/otel/exporters/otlp/otlptrace/otlptracehttp"
	"go.opentelemetry.io/otel/propagation"
	"go.opentelemetry.io/otel/sdk/resource"
	sdktrace "go.opentelemetry.io/otel/sdk/trace"
	"go.opentelemetry.io/otel/trace"

	"github.com/payonce/payonce/models"
)

// With no endpoint named, both are nil and a span costs nothing.
type tracing struct {
	provider *sdktrace.TracerProvider
	tracer   trace.Tracer
}

var noSpan = trace.SpanFromContext(context.Background())

func (t *tracing) startTracing(ctx context.Context) error {
	if os.Getenv("OTEL_EXPORTER_OTLP_ENDPOINT")+os.Getenv("OTEL_EXPORTER_OTLP_TRACES_ENDPOINT") == "" ||
		strings.EqualFold(os.Getenv("OTEL_SDK_DISABLED"), "true") || os.Getenv("OTEL_TRACES_EXPORTER") == "none" {
		return nil
	}
	exporter, err := otlptracehttp.New(ctx)
	if err != nil {
		return err
	}
	service, err := resource.New(ctx, resource.WithAttributes(attribute.String("service.name", "payonce")), resource.WithFromEnv())
	if err != nil {
		return err
	}
	t.provider = sdktrace.NewTracerProvider(sdktrace.WithBatcher(exporter), sdktrace.WithResource(service))
	t.tracer = t.provider.Tracer("payonce")
	return nil
}

// Span begins a step in the life of a payment.
func (t *tracing) Span(ctx context.Context, name string, p *models.Payment) (context.Context, trace.Span) {
	if t.tracer == nil {
		return ctx, noSpan
	}
	return t.tracer.Start(ctx, name, trace.WithAttributes(attribute.String("payonce.payment_id", p.PublicID())))
}

// RequestSpan begins a request's span, inside its caller's trace if it names one.
func (t *tracing) RequestSpan(r *http.Request, route string) (*http.Request, trace.Span) {
	if t.tracer == nil {
		return r, noSpan
	}
	ctx := propagation.TraceContext{}.Extract(r.Context(), propagation.HeaderCarrier(r.Header))
	ctx, span := t.tracer.Start(ctx, route, trace.WithSpanKind(trace.SpanKindServer), trace.WithAttributes(attribute.String("http.route", route)))
	return r.WithContext(ctx), span
}

// Close sends the spans that are still waiting.
func (t *tracing) Close(ctx context.Context) error {
	if t.provider == nil {
		return nil
	}
	return t.provider.Shutdown(ctx)
}
