package main

import (
	"context"
	"maps"
	"net/http"
	"sync"
	"time"

	"github.com/payonce/payonce/client"
)

// version names one state of a payment or a refund, which has one event.
type version struct {
	id     string
	number int64
}

type events map[version]client.Status

// merchant hears of every change twice while the faults rage: from the feed and by webhook.
type merchant struct {
	api      *client.Client
	verifier *client.WebhookVerifier

	mu             sync.Mutex
	fed, delivered events
}

func newMerchant() *merchant { return &merchant{fed: events{}, delivered: events{}} }

func (m *merchant) hear(into events, event *client.Event) {
	m.mu.Lock()
	defer m.mu.Unlock()
	if p := event.Payment; p != nil {
		into[version{p.ID, p.Version}] = p.Status
	} else if r := event.Refund; r != nil {
		into[version{r.ID, r.Version}] = r.Status
	}
}

// follow only ever moves forward, so an event that the feed skips stays missing.
func (m *merchant) follow(ctx context.Context) {
	for cursor := ""; ctx.Err() == nil; sleep(ctx, 200*time.Millisecond) {
		for event, err := range m.api.Events(ctx, cursor) {
			if err != nil {
				break
			}
			m.hear(m.fed, event)
			cursor = event.Cursor
		}
	}
}

func (m *merchant) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	event, err := m.verifier.VerifyRequest(r)
	if err != nil {
		http.Error(w, err.Error(), http.StatusBadRequest)
		return
	}
	m.hear(m.delivered, event)
}

func (m *merchant) heard() (fed, delivered events) {
	m.mu.Lock()
	defer m.mu.Unlock()
	return maps.Clone(m.fed), maps.Clone(m.delivered)
}
