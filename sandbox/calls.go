package sandbox

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"net/http"
	"net/url"
	"strings"
	"time"
)

const maxBodyBytes = 1 << 20

// call is one request to a gateway's API.
type call struct {
	*http.Request
	body      []byte
	form      url.Values // Stripe's parameters
	fault     Fault
	cleared   <-chan struct{}
	loseReply bool
	early     bool
}

// reply is encoded after the lock is released, so its body must not point into a charge.
type reply struct {
	status int
	body   any
	header http.Header
	later  func() reply // if set, gives the real reply after SlowDelay
}

// handler runs under the sandbox's lock.
type handler func(*call) reply

type object = map[string]any

func respond(status int, body any) reply { return reply{status: status, body: body} }

func ok(body any) reply { return respond(http.StatusOK, body) }

// route serves "METHOD /path" below the gateway's prefix.
func (s simulator) route(pattern, op string, handle handler) {
	method, path, _ := strings.Cut(pattern, " ")
	s.mux.HandleFunc(method+" /"+s.g.driver+path, func(w http.ResponseWriter, r *http.Request) {
		body, err := io.ReadAll(http.MaxBytesReader(w, r.Body, maxBodyBytes))
		if err != nil {
			http.Error(w, "the body is cut short or over 1 MiB", http.StatusBadRequest)
			return
		}
		c := &call{Request: r, body: body}
		s.locked(func() {
			s.g.requests[op]++
			c.cleared = s.cleared
			concerns := func(reference string) bool { return s.mentions(c, reference) }
			if f := s.takeFault(s.g, op, concerns, notEarly); f != nil {
				c.fault = *f
			}
		})
		s.serve(w, c, handle)
	})
}

func (s simulator) serve(w http.ResponseWriter, c *call, handle handler) {
	switch c.fault.Kind {
	case CutBefore:
		cut()
	case Hang:
		s.hang(c)
	case Status:
		s.injectedError(c).write(w)
		return
	case DelayBefore:
		s.pause(c.fault.Delay, nil)
	}
	answer := s.act(c, func() reply { return handle(c) })
	if answer.later != nil {
		answer = s.actSlowly(c, answer.later)
	}
	if c.loseReply {
		cut()
	}
	switch c.fault.Kind {
	case CutAfter:
		cut()
	case CutMidReply:
		answer.writeHalf(w)
		cut()
	case HangAfter:
		s.hang(c)
	case Delay:
		s.pause(c.fault.Delay, c.Context().Done())
	case StatusAfter, StatusStored:
		answer = s.injectedError(c)
	}
	answer.write(w)
}

func (s *Sandbox) act(c *call, step func() reply) (answer reply) {
	raised := s.collect(func() { answer = step() })
	if !c.early {
		s.courier.post(raised...)
		return answer
	}
	for _, cb := range raised {
		s.courier.deliver(cb)
	}
	return answer
}

// actSlowly takes its step after SlowDelay, whether or not the caller still waits.
func (s *Sandbox) actSlowly(c *call, step func() reply) (answer reply) {
	done := make(chan reply, 1)
	time.AfterFunc(s.opts.SlowDelay, func() { done <- s.act(c, step) })
	select {
	case answer = <-done:
	case <-c.Context().Done():
		cut()
	case <-s.closed:
		cut()
	}
	return answer
}

// cut ends the request by closing its connection.
func cut() { panic(http.ErrAbortHandler) }

func (s *Sandbox) pause(delay time.Duration, callerLeft <-chan struct{}) {
	select {
	case <-time.After(delay):
	case <-callerLeft:
		cut()
	case <-s.closed:
		cut()
	}
}

func (s *Sandbox) hang(c *call) {
	var limit <-chan time.Time
	if c.fault.Delay > 0 {
		limit = time.After(c.fault.Delay)
	}
	select {
	case <-limit:
	case <-c.cleared:
	case <-c.Context().Done():
	case <-s.closed:
	}
	cut()
}

func (s simulator) injectedError(c *call) reply {
	return respond(c.fault.Status, s.g.protocol.errorBody(c.fault.Status))
}

func encode(body any) []byte {
	if body == nil {
		return nil
	}
	if raw, encoded := body.(json.RawMessage); encoded {
		return raw
	}
	data, err := json.Marshal(body)
	if err != nil {
		panic(err) // bodies are built here, from types that always encode
	}
	return data
}

func (r reply) write(w http.ResponseWriter) {
	maps.Copy(w.Header(), r.header)
	if r.body != nil {
		w.Header().Set("Content-Type", "application/json")
	}
	w.WriteHeader(r.status)
	_, _ = w.Write(encode(r.body))
}

// writeHalf stops inside the body or, where there is none, inside the headers.
func (r reply) writeHalf(w http.ResponseWriter) {
	conn, _, err := http.NewResponseController(w).Hijack()
	if err != nil {
		return
	}
	body := encode(r.body)
	head := fmt.Sprintf("HTTP/1.1 %d %s\r\nContent-Type: application/json\r\nContent-Length: %d\r\n\r\n",
		r.status, http.StatusText(r.status), len(body))
	if len(body) == 0 {
		head = head[:len(head)/2]
	}
	_, _ = conn.Write(append([]byte(head), body[:len(body)/2]...))
	_ = conn.Close()
}

// address is where the caller's browser finds a path of the sandbox, which may
// be mounted below a prefix.
func (c *call) address(path string) string {
	scheme := "http://"
	if c.TLS != nil {
		scheme = "https://"
	}
	requested, _, _ := strings.Cut(c.RequestURI, "?")
	return scheme + c.Host + strings.TrimSuffix(requested, c.URL.EscapedPath()) + path
}
