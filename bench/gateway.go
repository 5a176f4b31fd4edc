package main

import (
	"io"
	"net/http"
	"net/url"
	"sync"
	"sync/atomic"
	"time"
)

// instantMTN is the least of MTN's protocol that payonce and its peers all
// speak. It checks no credentials, because the textbook design sends none, and
// says that every payment is paid.
type instantMTN struct {
	delay     atomic.Int64 // before it accepts a request to pay
	callbacks sync.Map     // reference to callback URL, while remembering is set
	remembers atomic.Bool
}

func (g *instantMTN) handler() http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("POST /collection/token/", func(w http.ResponseWriter, _ *http.Request) {
		_, _ = io.WriteString(w, `{"access_token":"bench","token_type":"access_token","expires_in":3600}`)
	})
	mux.HandleFunc("POST /collection/v1_0/requesttopay", func(w http.ResponseWriter, r *http.Request) {
		_, _ = io.Copy(io.Discard, r.Body)
		time.Sleep(time.Duration(g.delay.Load()))
		if g.remembers.Load() {
			g.callbacks.Store(r.Header.Get("X-Reference-Id"), r.Header.Get("X-Callback-Url"))
		}
		w.WriteHeader(http.StatusAccepted)
	})
	mux.HandleFunc("GET /collection/v1_0/requesttopay/{reference}", func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, paidBody(r.PathValue("reference"))) //nolint:gosec // only the benchmark calls it
	})
	return mux
}

func paidBody(reference string) string {
	return `{"financialTransactionId":"` + reference[:13] + `","externalId":"` + reference + `","amount":"150.00","currency":"ZMW","status":"SUCCESSFUL"}`
}

// callback is the path at which the gateway was asked to report on a reference.
func (g *instantMTN) callback(reference string) string {
	address, _ := g.callbacks.LoadAndDelete(reference)
	text, _ := address.(string)
	return must(url.Parse(text)).Path
}
