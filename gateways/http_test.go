package gateways

import (
	"context"
	"fmt"
	"io"
	"net"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

func serveGateway(t *testing.T, handler http.HandlerFunc) string {
	server := httptest.NewServer(handler)
	t.Cleanup(server.Close)
	return server.URL
}

func TestUnfinishedHandshakeIsUnsent(t *testing.T) {
	t.Parallel()
	silent, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	defer silent.Close()
	ctx, cancel := context.WithTimeout(t.Context(), 20*time.Millisecond)
	defer cancel()
	_, err = NewClient("https://"+silent.Addr().String()).Do(ctx, Post("/", 1))
	require.ErrorIs(t, err, ErrUnsent)
}

func TestBadRepliesAreNeitherUnsentNorQuoted(t *testing.T) {
	t.Parallel()
	client := NewClient(serveGateway(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/huge" {
			_, _ = w.Write(make([]byte, maxReplyBytes+1))
			return
		}
		conn, _, _ := http.NewResponseController(w).Hijack()
		_, _ = io.WriteString(conn, "a secret\r\n\r\n")
		_ = conn.Close()
	}))
	for path, want := range map[string]error{"/huge": errHugeReply, "/garbled": errBrokenConnection} {
		_, err := client.Do(t.Context(), Post(path, 1))
		require.Equal(t, want, err)
	}
}

func TestALibrarysPostStatesItsLength(t *testing.T) {
	t.Parallel()
	url := serveGateway(t, func(w http.ResponseWriter, r *http.Request) {
		form, _ := io.ReadAll(r.Body)
		if r.ContentLength != 10 || string(form) != "amount=100" {
			w.WriteHeader(http.StatusLengthRequired)
		}
	})
	request, err := http.NewRequestWithContext(t.Context(), http.MethodPost, url, io.NopCloser(strings.NewReader("amount=100")))
	require.NoError(t, err)
	response, err := NewClient(url).ForSDK().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	require.Equal(t, http.StatusOK, response.StatusCode)
}

// oneTokenGateway accepts only the last token that it issued.
func oneTokenGateway(t *testing.T, issued *atomic.Int32) string {
	return serveGateway(t, func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/token" {
			_, _ = fmt.Fprintf(w, `{"access_token":"t%d","expires_in":"60"}`, issued.Add(1))
		} else if !strings.HasSuffix(r.Header.Get("Authorization"), fmt.Sprintf(" t%d", issued.Load())) {
			w.WriteHeader(http.StatusUnauthorized)
		}
	})
}

func sessionAt(url string, now func() time.Time, store TokenStore) *Session {
	return &Session{Client: NewClient(url), Login: func() Request { return Get("/token") }, Now: now, Store: store}
}

func requireAccepted(t *testing.T, s *Session) {
	t.Helper()
	reply, err := s.Do(t.Context(), Get("/"))
	require.NoError(t, err)
	require.True(t, reply.OK())
}

func TestTokenIsRenewedBeforeItEnds(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	now := time.Now()
	session := sessionAt(oneTokenGateway(t, &issued), func() time.Time { return now }, nil)
	for _, step := range []struct{ seconds, issued int32 }{{0, 1}, {49, 1}, {2, 2}} {
		now = now.Add(time.Duration(step.seconds) * time.Second)
		requireAccepted(t, session)
		require.Equal(t, step.issued, issued.Load())
	}
}

type memoryTokens struct {
	sync.Mutex
	token   string
	expires time.Time
}

func (m *memoryTokens) SharedToken(ctx context.Context, _, rejected string, fetch func(context.Context) (string, time.Time, error)) (_ string, _ time.Time, err error) {
	m.Lock()
	defer m.Unlock()
	if m.token == "" || m.token == rejected {
		m.token, m.expires, err = fetch(ctx)
	}
	return m.token, m.expires, err
}

func TestReplicasShareOneToken(t *testing.T) {
	t.Parallel()
	var issued atomic.Int32
	url, store := oneTokenGateway(t, &issued), &memoryTokens{}
	replicas := []*Session{sessionAt(url, time.Now, store), sessionAt(url, time.Now, store)}
	for _, want := range []int32{1, 3} {
		for i := range 6 {
			requireAccepted(t, replicas[i%2])
		}
		require.Equal(t, want, issued.Load())
		issued.Add(1) // someone else takes a token, which ends ours
	}
}
