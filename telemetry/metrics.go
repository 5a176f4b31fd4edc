package telemetry

import (
	"context"
	"net/http"
	"net/http/pprof"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"
)

const scrapeTimeout = 5 * time.Second

// Every label's values come from the configuration or from a fixed list.
type metrics struct {
	registry     *prometheus.Registry
	requests     *prometheus.HistogramVec
	gatewayCalls *prometheus.HistogramVec
	outcomes     *prometheus.CounterVec
	replays      *prometheus.CounterVec
}

func newMetrics() metrics {
	registry := prometheus.NewRegistry()
	registry.MustRegister(collectors.NewGoCollector(), collectors.NewProcessCollector(collectors.ProcessCollectorOpts{}))
	add, seconds := promauto.With(registry), []float64{.005, .025, .1, .25, .5, 1, 2, 4, 10, 30}
	return metrics{
		registry: registry,
		requests: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "payonce_http_request_seconds", Help: "Time to answer a request.", Buckets: seconds,
		}, []string{"method", "route", "code"}),
		gatewayCalls: add.NewHistogramVec(prometheus.HistogramOpts{
			Name: "payonce_gateway_call_seconds", Help: "Time that a call to a gateway took.", Buckets: seconds,
		}, []string{"gateway", "operation", "result"}),
		outcomes: add.NewCounterVec(prometheus.CounterOpts{
			Name: "payonce_outcomes_total", Help: "Payments and refunds that ended, by what prompted it.",
		}, []string{"gateway", "type", "source"}),
		replays: add.NewCounterVec(prometheus.CounterOpts{
			Name: "payonce_replays_total", Help: "Keys that arrived again and got their first reply.",
		}, []string{"operation"}),
	}
}

// MetricsHandler serves the metrics in Prometheus's format, and Go's CPU and heap profiles.
func (t *Telemetry) MetricsHandler() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", promhttp.HandlerFor(t.registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("/debug/pprof/profile", pprof.Profile)
	mux.Handle("/debug/pprof/heap", pprof.Handler("heap"))
	return mux
}

// Gauge names a figure that is read at each scrape.
type Gauge struct{ Name, Help, Label string }

// Emit gives a Gauge's value for one value of its label, or for none if it has no label.
type Emit func(g Gauge, value float64, label ...string)

// Watch has read report the given gauges at each scrape. If it fails they are
// left out, so that the other metrics outlive the database.
func (t *Telemetry) Watch(read func(context.Context, Emit) error, gauges ...Gauge) {
	t.registry.MustRegister(&watch{t, read, gauges})
}

type watch struct {
	*Telemetry
	read   func(context.Context, Emit) error
	gauges []Gauge
}

func (g Gauge) describe() *prometheus.Desc {
	if g.Label == "" {
		return prometheus.NewDesc(g.Name, g.Help, nil, nil)
	}
	return prometheus.NewDesc(g.Name, g.Help, []string{g.Label}, nil)
}

func (w *watch) Describe(out chan<- *prometheus.Desc) {
	for _, g := range w.gauges {
		out <- g.describe()
	}
}

func (w *watch) Collect(out chan<- prometheus.Metric) {
	ctx, cancel := context.WithTimeout(context.Background(), scrapeTimeout)
	defer cancel()
	err := w.read(ctx, func(g Gauge, value float64, label ...string) {
		out <- prometheus.MustNewConstMetric(g.describe(), prometheus.GaugeValue, value, label...)
	})
	if err != nil {
		w.Log.Warn("could not read a gauge", "gauge", w.gauges[0].Name, "error", err)
	}
}
