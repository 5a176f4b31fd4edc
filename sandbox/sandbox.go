// Package sandbox simulates six payment gateways on their own wire protocols,
// keeps its own record of every charge, and fails on demand. It imports nothing
// from the rest of payonce, so it shares no mistake with the drivers.
package sandbox

import (
	"cmp"
	"context"
	"math/rand/v2"
	"net/http"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/shopspring/decimal"
)

// The simulated gateways, by driver. Each is served below /<driver>/.
const (
	Stripe   = "stripe"
	MTN      = "mtnmomo"
	Airtel   = "airtel"
	MPesa    = "mpesa"
	Paystack = "paystack"
	PawaPay  = "pawapay"
)

var protocols = map[string]func(simulator) protocol{
	Stripe:   newStripe,
	MTN:      newMTN,
	Airtel:   newAirtel,
	MPesa:    newMPesa,
	Paystack: newPaystack,
	PawaPay:  newPawaPay,
}

// Options sets the sandbox's pace. The zero value is ready to use.
type Options struct {
	// PayerDelay is how long a payer takes to answer (default 2 s). When it is
	// negative, the payer has answered by the time the create returns.
	PayerDelay time.Duration
	// SlowDelay is how long a slow create takes to reply (default 8 s).
	SlowDelay time.Duration
	// LateDelay is the time between an outcome and its reversal (default 20 s).
	LateDelay time.Duration
	// Seed drives the faults that have a Probability.
	Seed uint64
	// Now dates records. Delays, tokens and signatures use the real clock.
	Now func() time.Time
}

// Sandbox is an http.Handler that serves the gateways and /control/.
type Sandbox struct {
	opts     Options
	mux      *http.ServeMux
	gateways map[string]*gateway
	courier  *courier
	closed   <-chan struct{}
	close    context.CancelFunc

	mu          sync.Mutex // guards everything below, and every gateway, charge and refund
	serial      int64
	charges     []*charge
	byReference map[string][]*charge
	faults      []*Fault
	applied     map[string]int
	cleared     chan struct{} // closed by ClearFaults, to end the requests that hang
	dice        *rand.Rand
	outbox      []callback // raised under the lock, sent once it is released
}

// gateway is what one simulated gateway remembers.
type gateway struct {
	driver      string
	protocol    protocol
	webhookURL  string
	requests    map[string]int
	tokens      map[string]accessToken
	tokensMade  int
	keys        map[string]*idempotencyKey
	charges     []*charge
	chargesByID map[string]*charge // under every id that the gateway's API takes
	refunds     []*refund
	refundsByID map[string]*refund
	ledger      []ledgerEntry
	balance     map[string]decimal.Decimal // of the first summed entries
	summed      int
}

// protocol is the part of a gateway's wire format that the shared code needs.
type protocol interface {
	routes()
	receipt(*charge) string
	refundID() string
	chargeCallbacks(ch *charge, forged bool) []callback
	refundCallbacks(r *refund, forged bool) []callback
	errorBody(status int) any
}

// simulator is what every protocol is built on.
type simulator struct {
	*Sandbox
	g *gateway
}

// New returns an empty sandbox. Call Close when done with it.
func New(opts Options) *Sandbox {
	opts.PayerDelay = cmp.Or(opts.PayerDelay, 2*time.Second)
	opts.SlowDelay = cmp.Or(opts.SlowDelay, 8*time.Second)
	opts.LateDelay = cmp.Or(opts.LateDelay, 20*time.Second)
	if opts.Now == nil {
		opts.Now = time.Now
	}
	ctx, cancel := context.WithCancel(context.Background())
	s := &Sandbox{
		opts: opts, mux: http.NewServeMux(), gateways: map[string]*gateway{},
		courier: newCourier(ctx), closed: ctx.Done(), close: cancel,
		// A database can outlive its sandbox, so a new one must not repeat old ids.
		serial:      4e10 + rand.Int64N(5e10),
		byReference: map[string][]*charge{},
		applied:     map[string]int{},
		cleared:     make(chan struct{}),
		dice:        rand.New(rand.NewPCG(opts.Seed, 0)),
	}
	for driver, speak := range protocols {
		g := &gateway{
			driver: driver, requests: map[string]int{}, tokens: map[string]accessToken{},
			chargesByID: map[string]*charge{}, refundsByID: map[string]*refund{},
			keys: map[string]*idempotencyKey{}, balance: map[string]decimal.Decimal{},
		}
		g.protocol = speak(simulator{s, g})
		g.protocol.routes()
		s.gateways[driver] = g
	}
	s.controlRoutes()
	return s
}

func (s *Sandbox) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.mux.ServeHTTP(w, r) }

// Close stops payers and callbacks, and ends the requests that are waiting.
func (s *Sandbox) Close() {
	s.close()
	s.courier.wait()
}

// locked runs change under the lock, then sends the callbacks that it raised.
func (s *Sandbox) locked(change func()) {
	s.courier.post(s.collect(change)...)
}

// collect runs change under the lock and returns the callbacks that it raised.
func (s *Sandbox) collect(change func()) (raised []callback) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
	raised, s.outbox = s.outbox, nil
	return raised
}

// after runs change, locked, once delay has passed. The caller holds the lock,
// so a negative delay runs it at once.
func (s *Sandbox) after(delay time.Duration, change func()) {
	if delay < 0 {
		change()
		return
	}
	time.AfterFunc(delay, func() {
		select {
		case <-s.closed:
		default:
			s.locked(change)
		}
	})
}

func (s *Sandbox) nextSerial() int64 {
	s.serial++
	return s.serial
}

func (s *Sandbox) nextNumber() string { return strconv.FormatInt(s.nextSerial(), 10) }

func (s *Sandbox) nextCode() string { return codeOf(s.nextSerial()) }

// codeOf spells a serial as ten capitals and digits, which sort as serials do.
func codeOf(serial int64) string {
	const startsWithU = 30 * 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36 * 36
	return strings.ToUpper(strconv.FormatInt(startsWithU+serial, 36))
}
