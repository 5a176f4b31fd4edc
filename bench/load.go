package main

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"net"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"time"
)

// client is one connection. It writes its own requests because net/http's
// client would take a large share of the cores that it has to share.
type client struct {
	address string
	token   string
	conn    net.Conn
	reader  *bufio.Reader
	request []byte
	body    bytes.Buffer
	header  http.Header
}

// statusError is a reply that was not a 2xx.
type statusError int

func (e statusError) Error() string { return "HTTP " + strconv.Itoa(int(e)) }

// do makes a request. The reply's bytes last until the next one.
func (c *client) do(method, path, key, body string) ([]byte, error) {
	if err := c.write(method, path, key, body); err != nil {
		return nil, err
	}
	return c.read()
}

func (c *client) write(method, path, key, body string) (err error) {
	if c.conn == nil {
		if c.conn, err = net.Dial("tcp", c.address); err != nil { //nolint:noctx // loopback answers at once
			return err
		}
		c.reader = bufio.NewReader(c.conn)
	}
	c.request = c.request[:0]
	for _, part := range []string{method, " ", path, " HTTP/1.1\r\nHost: bench\r\nAuthorization: Bearer ", c.token} {
		c.request = append(c.request, part...)
	}
	if key != "" {
		c.request = append(append(c.request, "\r\nIdempotency-Key: "...), key...)
	}
	if body != "" {
		c.request = append(c.request, "\r\nContent-Type: application/json\r\nContent-Length: "...)
		c.request = strconv.AppendInt(c.request, int64(len(body)), 10)
	}
	c.request = append(append(c.request, "\r\n\r\n"...), body...)
	_, err = c.conn.Write(c.request)
	return err
}

func (c *client) read() ([]byte, error) {
	response, err := http.ReadResponse(c.reader, nil)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	c.body.Reset()
	c.header = response.Header
	if _, err = c.body.ReadFrom(response.Body); err == nil && response.StatusCode/100 != 2 {
		err = fmt.Errorf("%w: %.300s", statusError(response.StatusCode), c.body.Bytes())
	}
	return c.body.Bytes(), err
}

func (c *client) close() {
	if c.conn != nil {
		_ = c.conn.Close()
	}
}

// field is the first string of that name in a JSON reply.
func field(reply []byte, name string) string {
	_, rest, _ := bytes.Cut(reply, []byte(`"`+name+`":"`))
	value, _, _ := bytes.Cut(rest, []byte(`"`))
	return string(value)
}

// operation is one unit of work; n is unique among all that the benchmark does.
type operation func(c *client, n int) error

var sequence atomic.Int64

// result is the outcome of a load.
type result struct {
	rate      float64
	latencies []time.Duration // sorted
}

func (r result) percentile(p int) time.Duration {
	return r.latencies[(len(r.latencies)-1)*p/100]
}

// load runs op in a closed loop on each client, until the time is up or count
// are done (0 is no limit). Any error ends the benchmark: a rate of failures is no rate.
func (p *process) load(clients int, duration time.Duration, count int, op operation) result {
	var (
		mu    sync.Mutex
		all   []time.Duration
		first error
		begun atomic.Int64
		wg    sync.WaitGroup
	)
	start := time.Now()
	end := start.Add(cmp.Or(duration, longestStep))
	for range clients {
		wg.Go(func() {
			c := p.client()
			defer c.close()
			var mine []time.Duration
			var err error
			for now := time.Now(); err == nil && now.Before(end) && (count == 0 || begun.Add(1) <= int64(count)); {
				err = op(c, int(sequence.Add(1)))
				began := now
				if now = time.Now(); now.Before(end) {
					mine = append(mine, now.Sub(began))
				}
			}
			mu.Lock()
			defer mu.Unlock()
			all, first = append(all, mine...), cmp.Or(first, err)
		})
	}
	wg.Wait()
	check(first)
	if len(all) == 0 {
		check(errors.New("nothing finished in the time allowed"))
	}
	slices.Sort(all)
	return result{float64(len(all)) / min(time.Since(start), end.Sub(start)).Seconds(), all}
}

// median is the result with the middle rate.
func median(results []result) result {
	slices.SortFunc(results, func(a, b result) int { return cmp.Compare(a.rate, b.rate) })
	return results[len(results)/2]
}

func millis(d time.Duration) string {
	return strconv.FormatFloat(float64(d)/float64(time.Millisecond), 'f', map[bool]int{true: 2, false: 0}[d < 10*time.Millisecond], 64) + " ms"
}

func row(cells ...any) {
	texts := make([]string, len(cells))
	for i, cell := range cells {
		switch value := cell.(type) {
		case float64:
			texts[i] = strconv.FormatFloat(value, 'f', 0, 64)
		case time.Duration:
			texts[i] = millis(value)
		default:
			texts[i] = fmt.Sprint(cell)
		}
	}
	fmt.Println("| " + strings.Join(texts, " | ") + " |")
}

// table begins a Markdown table.
func table(headings ...any) {
	fmt.Println()
	row(headings...)
	fmt.Println(strings.Repeat("|---", len(headings)) + "|")
}

func ratio(a, b float64) string { return fmt.Sprintf("%.2fx", a/b) }
