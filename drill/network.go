package main

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"maps"
	"math/rand/v2"
	"net/http"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/payonce/payonce/client"
)

const lostReplyShare = 0.03

var (
	errReplicaDown = errors.New("the replica is down")
	errReplyLost   = errors.New("the reply was lost")
)

// receipt is what a client was told in a 201: the clients' own record.
type receipt struct {
	ID      string
	Status  client.Status
	Version int64
	digest  [sha256.Size]byte
}

// network is a load balancer with no health checks, on a line that loses replies.
type network struct {
	replicas  []*replica
	transport *http.Transport
	calm      atomic.Bool
	lost      atomic.Int64
	replays   atomic.Int64

	mu       sync.Mutex
	receipts map[string][]receipt // by idempotency key; each different reply once
}

func newNetwork(replicas []*replica) *network {
	return &network{replicas: replicas, transport: &http.Transport{MaxIdleConnsPerHost: 512}, receipts: map[string][]receipt{}}
}

func (n *network) RoundTrip(request *http.Request) (*http.Response, error) {
	p := n.replicas[rand.IntN(len(n.replicas))].running.Load()
	if p == nil {
		return nil, errReplicaDown
	}
	request = request.Clone(request.Context())
	request.URL.Host = p.address
	response, err := n.transport.RoundTrip(request)
	if err != nil || response.StatusCode != http.StatusCreated {
		return response, err
	}
	body, err := io.ReadAll(response.Body)
	_ = response.Body.Close()
	if err != nil {
		return nil, err
	}
	// The service has made its promise even if the client never hears it.
	n.keep(request.Header.Get("Idempotency-Key"), body)
	if response.Header.Get("Idempotent-Replayed") != "" {
		n.replays.Add(1)
	}
	if !n.calm.Load() && rand.Float64() < lostReplyShare {
		n.lost.Add(1)
		return nil, errReplyLost
	}
	response.Body = io.NopCloser(bytes.NewReader(body))
	return response, nil
}

func (n *network) keep(key string, body []byte) {
	told := receipt{digest: sha256.Sum256(body)}
	_ = json.Unmarshal(body, &told) // an unreadable reply names no payment, so the audit finds it lost
	n.mu.Lock()
	defer n.mu.Unlock()
	if !slices.Contains(n.receipts[key], told) {
		n.receipts[key] = append(n.receipts[key], told)
	}
}

func (n *network) receiptsSoFar() map[string][]receipt {
	n.mu.Lock()
	defer n.mu.Unlock()
	return maps.Clone(n.receipts)
}

func get(ctx context.Context, transport http.RoundTripper, url, key string) ([]byte, error) {
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	request.Header.Set("Authorization", "Bearer "+key)
	response, err := transport.RoundTrip(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	body, err := io.ReadAll(response.Body)
	if err == nil && response.StatusCode != http.StatusOK {
		err = fmt.Errorf("GET %s: %s: %s", request.URL.Path, response.Status, body)
	}
	return body, err
}
