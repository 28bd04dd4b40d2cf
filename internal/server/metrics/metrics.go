// Package metrics serves landbot's Prometheus metrics. They are read off the store and its event
// log at each scrape, so nothing that lands knows of them.
package metrics

import (
	"context"
	"net/http"
	"time"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/collectors"
	"github.com/prometheus/client_golang/prometheus/promauto"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"landbot/internal/bot"
	"landbot/internal/store"
)

const scrapeTimeout = 5 * time.Second

// Metrics lives as long as the process, through reloads.
type Metrics struct {
	registry *prometheus.Registry
	calls    *prometheus.CounterVec
}

// New counts from the present end of the event log. current is not called before the first scrape.
func New(ctx context.Context, db *store.Store, current func() *bot.Bot) (*Metrics, error) {
	end, err := db.FeedEnd(ctx)
	if err != nil {
		return nil, err
	}
	registry := prometheus.NewRegistry()
	registry.MustRegister(
		collectors.NewProcessCollector(collectors.ProcessCollectorOpts{Namespace: "landbot"}),
		&collector{store: db, current: current, started: db.Now(), tally: newTally(end)},
	)
	return &Metrics{registry: registry, calls: promauto.With(registry).NewCounterVec(prometheus.CounterOpts{
		Name: "landbot_forge_calls_total", Help: "Calls to a forge's API by this process.",
	}, []string{"forge", "kind", "status"})}, nil
}

// Handler answers a scrape.
func (m *Metrics) Handler() http.Handler {
	return promhttp.HandlerFor(m.registry, promhttp.HandlerOpts{MaxRequestsInFlight: 8})
}
