package apptest

import (
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"net/http/httputil"
	"net/url"
	"sync"

	"github.com/stretchr/testify/require"
)

// Link is a client's connection to the first replica, which can lose the replies
// to keyed requests after the server has committed them.
type Link struct {
	URL string

	mu       sync.Mutex
	toLose   int
	halfBody bool
	lost     int
}

// NewLink starts a Link that loses nothing yet.
func (w *World) NewLink() *Link {
	target, err := url.Parse(w.URL)
	require.NoError(w.t, err)
	proxy := httputil.NewSingleHostReverseProxy(target)
	proxy.Transport, proxy.ErrorLog = w.client.Transport, log.New(io.Discard, "", 0)
	link := &Link{}
	server := httptest.NewServer(http.HandlerFunc(func(out http.ResponseWriter, r *http.Request) {
		if !link.takes(r) {
			proxy.ServeHTTP(out, r)
			return
		}
		reply := httptest.NewRecorder()
		proxy.ServeHTTP(reply, r)
		if link.noteLoss() {
			out.WriteHeader(reply.Code)
			_, _ = out.Write(reply.Body.Bytes()[:reply.Body.Len()/2])
			_ = http.NewResponseController(out).Flush()
		}
		panic(http.ErrAbortHandler)
	}))
	w.t.Cleanup(func() {
		server.CloseClientConnections() // ends the reads that are waiting
		server.Close()
	})
	link.URL = server.URL
	return link
}

// Lose cuts the next count replies, before their first byte or half way through the body.
func (l *Link) Lose(count int, halfBody bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.toLose, l.halfBody = count, halfBody
}

// Lost counts the replies that the server gave and the client never got.
func (l *Link) Lost() int {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.lost
}

func (l *Link) takes(r *http.Request) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.toLose == 0 || r.Header.Get("Idempotency-Key") == "" {
		return false
	}
	l.toLose--
	return true
}

func (l *Link) noteLoss() (halfBody bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.lost++
	return l.halfBody
}
