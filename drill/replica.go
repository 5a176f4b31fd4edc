package main

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"syscall"
	"time"
)

// startPatience covers a start that has to wait for the database's recovery.
const startPatience = 90 * time.Second

// replica is one `payonce serve`, through all its lives.
type replica struct {
	stage *stage
	name  string

	inUse     sync.Mutex // held by the fault that is striking it
	running   atomic.Pointer[process]
	accidents atomic.Int64
}

type process struct {
	*os.Process
	address, metricsAddress string
	ended                   chan struct{}
}

// start tries again as a supervisor would: serve does not start while the database is down.
func (r *replica) start() (err error) {
	for limit := time.Now().Add(startPatience); ; sleep(r.stage.lifetime, 200*time.Millisecond) {
		if err = r.launch(); err == nil || time.Now().After(limit) || r.stage.lifetime.Err() != nil {
			return err
		}
	}
}

func (r *replica) launch() error {
	spare, err := (&net.ListenConfig{}).Listen(r.stage.lifetime, "tcp", "127.0.0.1:0")
	if err != nil {
		return err
	}
	_ = spare.Close()
	p := &process{metricsAddress: spare.Addr().String(), ended: make(chan struct{})}
	logFile, err := os.OpenFile(filepath.Join(r.stage.dir, r.name+".log"), os.O_CREATE|os.O_APPEND|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	command := r.stage.command(r.stage.lifetime, p.metricsAddress, "serve")
	logs, err := command.StdoutPipe()
	if command.Stderr = command.Stdout; err == nil {
		err = command.Start()
	}
	if err != nil {
		_ = logFile.Close()
		return err
	}
	p.Process = command.Process
	ready := make(chan struct{})
	go func() {
		defer close(p.ended)
		r.readLogs(io.TeeReader(logs, logFile), func(address string) {
			p.address = address
			r.running.Store(p)
			close(ready)
		})
		_, _ = command.Wait(), logFile.Close() // however it ended, what counts is whether we ended it
		if r.running.CompareAndSwap(p, nil) {
			r.accidents.Add(1)
		}
	}()
	select {
	case <-ready:
		return nil
	case <-p.ended:
		return fmt.Errorf("%s ended before it was ready; see its log", r.name)
	}
}

func (r *replica) readLogs(logs io.Reader, onReady func(address string)) {
	lines := bufio.NewScanner(logs)
	lines.Buffer(nil, 1<<24)
	for lines.Scan() {
		r.stage.leaks.scan(inLogs, lines.Text())
		if bytes.Contains(lines.Bytes(), []byte("panic")) {
			r.accidents.Add(1)
		}
		var entry struct{ Listen string }
		if bytes.Contains(lines.Bytes(), []byte(`"msg":"ready"`)) && json.Unmarshal(lines.Bytes(), &entry) == nil {
			onReady(entry.Listen)
		}
	}
}

func (r *replica) kill() { r.end(os.Kill) }

func (r *replica) stop() {
	r.scrape()
	r.end(syscall.SIGTERM)
}

func (r *replica) end(signal os.Signal) {
	if p := r.running.Swap(nil); p != nil {
		_ = p.Signal(signal) // fails only if it has just ended
		<-p.ended
	}
}

// scrape hands the replica's metrics to the leak scanner, which notices if none ever come.
func (r *replica) scrape() {
	p := r.running.Load()
	if p == nil {
		return
	}
	ctx, cancel := context.WithTimeout(r.stage.lifetime, 2*time.Second)
	defer cancel()
	if metrics, err := get(ctx, http.DefaultTransport, "http://"+p.metricsAddress+"/metrics", ""); err == nil {
		r.stage.leaks.scan(inMetrics, string(metrics))
	}
}
