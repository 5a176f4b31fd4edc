package stripe

import (
	"context"
	"fmt"
	"sync"
	"time"

	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/models"
)

const (
	// clockSkew widens a listing, since Stripe dates a PaymentIntent by its own clock.
	clockSkew   = 5 * time.Minute
	sliceLength = 15 * time.Minute
	// readingWait leaves a query time for the search and a GET.
	readingWait = 6 * time.Second
	// readingLife bounds the age of a reading whose slice could still grow. A
	// payment is expired 15 minutes after its last send, so the reading that
	// misses it began well after that send and the skew.
	readingLife = 5 * time.Minute
	readingKept = time.Hour
)

// finder looks for PaymentIntents whose create was never answered. Stripe cannot
// list by metadata, and a busy account's listing outlasts any one query; so it is
// read in slices of time, one at a time, and every lost payment shares them.
type finder struct {
	now      func() time.Time
	turn     sync.Mutex // one reading at a time
	mu       sync.Mutex
	readings map[int64]*reading // by the slice's start, in Unix seconds
}

type reading struct {
	done chan struct{} // closed once the rest is set

	intents map[string]string // our id to Stripe's
	err     error
	final   bool // the slice was over before it was read
	stale   time.Time
}

// find returns the id of the payment's PaymentIntent or, with sure, says that there is none.
func (d *driver) find(ctx context.Context, p *models.Payment) (id string, sure bool, err error) {
	patient, cancel := context.WithTimeout(ctx, readingWait)
	defer cancel()
	last := time.Unix(max(p.Deadline.Unix(), p.CreatedAt.Unix()), 0).Add(clockSkew)
	for start := p.CreatedAt.Add(-clockSkew).Truncate(sliceLength); !start.After(last); start = start.Add(sliceLength) {
		r := d.readingOf(ctx, start)
		select {
		case <-r.done:
			if id = r.intents[p.PublicID()]; id != "" || r.err != nil {
				return id, false, r.err
			}
		case <-patient.Done():
			return d.search(ctx, p.PublicID()), false, nil
		}
	}
	return "", true, nil
}

// readingOf is the reading of a slice that is under way or still good, or else a new one.
func (d *driver) readingOf(ctx context.Context, start time.Time) *reading {
	d.mu.Lock()
	defer d.mu.Unlock()
	if r := d.readings[start.Unix()]; r != nil && r.usable(d.now()) {
		return r
	}
	r := &reading{done: make(chan struct{})}
	d.readings[start.Unix()] = r
	go d.read(context.WithoutCancel(ctx), start, r)
	return r
}

func (r *reading) usable(now time.Time) bool {
	select {
	case <-r.done:
		return r.err == nil && (r.final || now.Before(r.stale))
	default:
		return true
	}
}

func (d *driver) read(ctx context.Context, start time.Time, r *reading) {
	d.turn.Lock()
	defer d.turn.Unlock()
	defer close(r.done)
	defer func() {
		if recover() != nil { // the SDK panics on a page that ends in null
			r.err = errUnreadable
		}
	}()
	ctx, cancel := context.WithTimeout(ctx, readingLife)
	defer cancel()
	began, end, count := d.now(), start.Add(sliceLength), 0
	list := d.intents.List(&sdk.PaymentIntentListParams{
		ListParams:   sdk.ListParams{Context: ctx, Limit: sdk.Int64(pageSize)},
		CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: start.Unix(), LesserThanOrEqual: end.Unix()},
	})
	intents := map[string]string{}
	for ; list.Next(); count++ {
		if intent := list.PaymentIntent(); intent != nil && intent.Metadata[paymentKey] != "" {
			intents[intent.Metadata[paymentKey]] = intent.ID
		}
	}
	switch {
	case list.Err() != nil:
		r.err = redact(list.Err())
	case list.PaymentIntentList().Data == nil:
		r.err = errUnreadable
	default:
		// A long reading is reused for a second for each full page.
		r.intents, r.final = intents, began.After(end.Add(clockSkew))
		r.stale = began.Add(min(time.Duration(count/pageSize)*time.Second, readingLife))
	}
	d.forgetLater(start, r)
}

func (f *finder) forgetLater(start time.Time, r *reading) {
	var kept time.Duration
	if r.final {
		kept = readingKept
	} else if r.err == nil {
		kept = r.stale.Sub(f.now())
	}
	time.AfterFunc(kept, func() {
		f.mu.Lock()
		defer f.mu.Unlock()
		if f.readings[start.Unix()] == r {
			delete(f.readings, start.Unix())
		}
	})
}

// search is a short cut on a busy account. A miss or an error proves nothing.
func (d *driver) search(ctx context.Context, reference string) string {
	query := fmt.Sprintf("metadata[%q]:%q", paymentKey, reference)
	hits := d.intents.Search(&sdk.PaymentIntentSearchParams{SearchParams: sdk.SearchParams{Context: ctx, Query: query, Single: true}})
	for hits.Next() {
		if intent := hits.PaymentIntent(); intent != nil && intent.Metadata[paymentKey] == reference {
			return intent.ID
		}
	}
	return ""
}
