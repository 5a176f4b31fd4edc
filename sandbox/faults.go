package sandbox

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"
)

// The operations that faults and Requests tell apart.
const (
	OpCreate      = "create"
	OpQuery       = "query"
	OpCancel      = "cancel"
	OpRefund      = "refund"
	OpRefundQuery = "refund_query"
	OpList        = "list"
	OpToken       = "token"
	OpAccount     = "account" // balances, settings and wallet look-ups
	OpCallback    = "callback"
)

// The kinds of Fault. Delay applies to API calls and to callbacks.
const (
	CutBefore    = "cut_before"    // the connection closes and the request is not acted on
	CutAfter     = "cut_after"     // acted on, then the connection closes with no reply
	CutMidReply  = "cut_mid_reply" // acted on, then the connection closes halfway through the reply
	Hang         = "hang"          // not acted on; no reply until Delay, if set, or ClearFaults
	HangAfter    = "hang_after"    // the same, but acted on
	Delay        = "delay"         // acted on at once and answered after Delay; a callback is sent after Delay
	DelayBefore  = "delay_before"  // acted on after Delay, even if the caller has left
	Status       = "status"        // answered with Status and not acted on
	StatusAfter  = "status_after"  // acted on, then answered with Status
	StatusStored = "status_stored" // the same, and Stripe replays that error for the key

	Drop   = "drop"   // the callback is never sent
	Early  = "early"  // the payer answers, and the callback is delivered, before the create's reply
	Repeat = "repeat" // the callback is sent again, after Delay
	False  = "false"  // the callback claims the opposite, unsigned or badly signed
)

var (
	operations    = []string{"", OpCreate, OpQuery, OpCancel, OpRefund, OpRefundQuery, OpList, OpToken, OpAccount, OpCallback}
	apiKinds      = []string{CutBefore, CutAfter, CutMidReply, Hang, HangAfter, Delay, DelayBefore, Status, StatusAfter, StatusStored}
	callbackKinds = []string{Drop, Delay, Early, Repeat, False}
)

// Fault makes matching calls or callbacks go wrong. Of several that match, the
// first injected applies.
type Fault struct {
	Gateway     string        `json:"gateway"`   // a driver; empty for all
	Op          string        `json:"op"`        // empty for any API call
	Reference   string        `json:"reference"` // one payment or refund; empty for all
	Kind        string        `json:"kind"`
	Status      int           `json:"status"` // default 500
	Delay       time.Duration `json:"-"`
	Times       int           `json:"times"`       // 0 means until cleared
	Probability float64       `json:"probability"` // 0 means always

	Until        time.Time `json:"until"`         // zero means until cleared
	PaymentsOnly bool      `json:"payments_only"` // spares the callbacks about refunds
}

// Inject adds a fault. It panics on one that could never apply, which would
// otherwise let a test pass without its fault.
func (s *Sandbox) Inject(f Fault) {
	if err := s.inject(f); err != nil {
		panic("sandbox: " + err.Error())
	}
}

func (s *Sandbox) inject(f Fault) error {
	f.Status = cmp.Or(f.Status, 500)
	if f.Op == "" && !slices.Contains(apiKinds, f.Kind) && slices.Contains(callbackKinds, f.Kind) {
		f.Op = OpCallback
	}
	kinds := apiKinds
	if f.Op == OpCallback {
		kinds = callbackKinds
	}
	switch {
	case f.Gateway != "" && s.gateways[f.Gateway] == nil:
		return unknownDriver(f.Gateway)
	case !slices.Contains(operations, f.Op):
		return fmt.Errorf("op must be empty or one of %s", strings.Join(operations[1:], ", "))
	case !slices.Contains(kinds, f.Kind):
		return fmt.Errorf("for this op, kind must be one of %s", strings.Join(kinds, ", "))
	case f.Status < 200 || f.Status > 599:
		return errors.New("status must be from 200 to 599")
	case f.Times < 0 || f.Delay < 0 || f.Probability < 0 || f.Probability > 1:
		return errors.New("times and delay cannot be negative, and probability must be from 0 to 1")
	}
	s.locked(func() { s.faults = append(s.faults, &f) })
	return nil
}

// ClearFaults removes every fault and cuts the requests that hang.
func (s *Sandbox) ClearFaults() {
	s.locked(func() {
		close(s.cleared)
		s.faults, s.cleared = nil, make(chan struct{})
	})
}

// takeFault uses up one turn of the first fault that applies, if there is one.
func (s *Sandbox) takeFault(g *gateway, op string, concerns func(reference string) bool, wanted func(*Fault) bool) *Fault {
	for i, f := range s.faults {
		applies := (f.Gateway == "" || f.Gateway == g.driver) &&
			(f.Op == op || f.Op == "" && op != OpCallback) && wanted(f) &&
			(f.Until.IsZero() || time.Now().Before(f.Until)) &&
			(f.Reference == "" || concerns(f.Reference)) &&
			(f.Probability == 0 || s.dice.Float64() < f.Probability)
		if !applies {
			continue
		}
		taken := *f
		s.applied[f.Kind]++
		if f.Times == 1 {
			s.faults = slices.Delete(s.faults, i, i+1)
		} else if f.Times > 1 {
			f.Times--
		}
		return &taken
	}
	return nil
}

func notEarly(f *Fault) bool { return f.Kind != Early }

func aboutRefunds(f *Fault) bool { return notEarly(f) && !f.PaymentsOnly }

// FaultsApplied counts how often each kind of fault has struck.
func (s *Sandbox) FaultsApplied() (counts map[string]int) {
	s.locked(func() { counts = maps.Clone(s.applied) })
	return counts
}

// mentions reports whether a request names the payment, by the merchant's id or
// by any that a gateway gave it or its refunds.
func (s *Sandbox) mentions(c *call, reference string) bool {
	text := strings.ToLower(strings.ReplaceAll(c.RequestURI+" "+c.Header.Get("X-Reference-Id")+" "+string(c.body), "-", ""))
	ids := []string{referenceKey(reference)}
	for _, ch := range s.chargesFor(reference) {
		ids = append(ids, ch.ID, ch.Receipt)
		for _, r := range ch.refunds {
			ids = append(ids, r.ID, r.alias)
		}
	}
	return slices.ContainsFunc(ids, func(id string) bool { return id != "" && strings.Contains(text, bare(id)) })
}
