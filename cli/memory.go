package cli

import (
	"context"
	"runtime"
	"runtime/debug"
	"runtime/metrics"
	"time"
)

const (
	// headroom is how much garbage may gather under load, beyond what GOGC allows.
	headroom = 44 << 20
	// trickle is less than a busy process allocates in a second.
	trickle = 1 << 20
)

// paceCollector spends memory on speed only while there is work. The live heap
// is so small that, left alone, the collector would run many times a second.
func paceCollector(ctx context.Context) {
	defer runtime.KeepAlive(make([]byte, headroom)) // counted as live, but never touched and so never resident
	allocated := []metrics.Sample{{Name: "/gc/heap/allocs:bytes"}}
	var atLastTick, atLastTrim uint64
	for tick := time.Tick(time.Second); ; {
		select {
		case <-ctx.Done():
			return
		case <-tick:
		}
		metrics.Read(allocated)
		now := allocated[0].Value.Uint64()
		if now-atLastTick < trickle && now-atLastTrim > 2*trickle {
			debug.FreeOSMemory()
			atLastTrim = now
		}
		atLastTick = now
	}
}
