package models

import (
	"encoding/json"
	"iter"
	"reflect"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// Change is the next state of one payment, with all that must be written beside
// it. Edit or Create begins one, its methods apply the rules, and Finish ends it.
type Change struct {
	Payment // as it will be; Revision is still the one that was read

	Entries []Entry
	Opened  []Finding
	Closed  []Closing

	before   Payment
	now      time.Time
	source   Source
	evidence string
	causes   map[uuid.UUID]Observation // of each refund's change
	timing   timing
	touched  bool // write even if nothing differs, so that a concurrent writer reads again
}

// Entry is one row of history, and so one event.
type Entry struct {
	RefundID uuid.UUID // Nil when the entry is about the payment
	Version  int
	Status   Status
	Previous Status // "" for the first version
	Amount   decimal.Decimal
	Source   Source
	Evidence string
}

// Type is the entry's event type.
func (e Entry) Type() string {
	object, what := "payment_intent.", string(e.Status)
	if e.RefundID != uuid.Nil {
		object = "refund."
	}
	if e.Status == e.Previous {
		what = "updated"
	}
	return object + what
}

// Edit begins a change to p, which is left as it is.
func Edit(p *Payment, now time.Time) *Change {
	c := &Change{Payment: *p, before: *p, now: now, source: SourceRequest}
	c.Refunds = slices.Clone(p.Refunds)
	return c
}

// Create begins the change that stores a routed payment and counts its first send.
func Create(p *Payment, secret uuid.UUID, now time.Time) *Change {
	c := &Change{Payment: *p, now: now, source: SourceRequest, evidence: "created"}
	c.Secret, c.CreatedAt = secret, now
	c.Status, c.PendingReason = StatusPending, UnknownOutcome
	c.HoldsOrder = c.OrderID != ""
	c.BeginSend()
	return c
}

// Now is the time of the change.
func (c *Change) Now() time.Time { return c.now }

// Before is the payment as it was read; its zero value for a new one.
func (c *Change) Before() *Payment { return &c.before }

// BeginSend counts a send that will be made once this change is committed.
func (c *Change) BeginSend() {
	c.begin(c.now)
	c.timing = sending
}

// Finish numbers the new versions, writes their history and sets the next check.
// firstCheck is the gateway's wait from a send to the first query.
func (c *Change) Finish(firstCheck time.Duration) {
	for i := range c.Refunds {
		r, was := &c.Refunds[i], RefundState{}
		if i < len(c.before.Refunds) {
			was = c.before.Refunds[i].RefundState
		}
		if r.RefundState != was {
			r.Version, r.UpdatedAt = r.Version+1, c.now
			cause := c.causes[r.ID]
			c.Entries = append(c.Entries, Entry{r.ID, r.Version, r.Status, was.Status, r.Amount, cause.Source, cause.Evidence})
		}
	}
	// Pointers and decimals are replaced only when their values change, so != is exact.
	if c.State != c.before.State || c.NextAction != c.before.NextAction {
		c.Version, c.UpdatedAt = c.Version+1, c.now
		c.Entries = append(c.Entries, Entry{uuid.Nil, c.Version, c.Status, c.before.Status, c.Amount, c.source, c.evidence})
	}
	c.HoldsOrder = c.HoldsOrder && c.wantsOrder()
	c.schedule(firstCheck)
}

// Answer fixes the first reply to the payment's key, unless it has one. It follows Finish.
func (c *Change) Answer() {
	if c.ReplyVersion == 0 {
		c.Reply, c.ReplyVersion = mustJSON(c.ViewWithSecrets()), c.Version
	}
}

// AnswerRefund is Answer for a refund's key.
func (c *Change) AnswerRefund(id uuid.UUID) {
	if r := c.Refund(id); r.Reply == "" {
		r.Reply = string(mustJSON(c.RefundView(r)))
	}
}

// Dirty reports whether a finished change has anything to write.
func (c *Change) Dirty() bool {
	return c.touched || len(c.Entries)+len(c.Opened)+len(c.Closed) > 0 || !reflect.DeepEqual(&c.Payment, &c.before)
}

// ChangedRefunds yields the refunds that are new or differ from those read, with their positions.
func (c *Change) ChangedRefunds() iter.Seq2[int, *Refund] {
	return func(yield func(int, *Refund) bool) {
		for i := range c.Refunds {
			changed := i >= len(c.before.Refunds) || c.Refunds[i] != c.before.Refunds[i]
			if changed && !yield(i, &c.Refunds[i]) {
				return
			}
		}
	}
}

// mustJSON is for the views, which hold only strings, numbers and booleans.
func mustJSON(view any) []byte {
	encoded, err := json.Marshal(view)
	if err != nil {
		panic(err)
	}
	return encoded
}
