package sandbox

import (
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

// The statuses of a Charge. A Refund has the first three.
const (
	Pending   = "pending"
	Succeeded = "succeeded"
	Failed    = "failed"
	Canceled  = "canceled"
)

// Charge is one prompt or intent that a gateway really made, so a double charge
// shows as two.
type Charge struct {
	Gateway   string          `json:"gateway"`   // the driver
	Reference string          `json:"reference"` // the merchant's id, as the gateway got it
	ID        string          `json:"id"`
	Receipt   string          `json:"receipt"` // set once paid
	Amount    decimal.Decimal `json:"amount"`  // in major units; once paid, what was taken
	Currency  string          `json:"currency"`
	Phone     string          `json:"phone"`
	Status    string          `json:"status"`
	Refunds   []Refund        `json:"refunds"`
	CreatedAt time.Time       `json:"created_at"`
}

type charge struct {
	Charge
	outcome     outcome
	asked       decimal.Decimal
	position    int // in its gateway's charges
	paidAt      time.Time
	paidSerial  int64 // of its ledger entry
	confirmed   bool  // a Stripe intent has been tried
	queries     int
	disputed    bool
	refunds     []*refund
	callbackURL string
	returnURL   string
	alias       string // a second id on the wire: externalId, MerchantRequestID, access code
	details     any    // whatever else its protocol must repeat later
}

// referenceKeyLength is all of a reference that M-Pesa has room for.
const referenceKeyLength = 12

// bare strips an id down to its digits: pay_3F6C… and 3f6c…-… become the same.
func bare(reference string) string {
	return strings.ToLower(strings.ReplaceAll(reference[strings.LastIndexByte(reference, '_')+1:], "-", ""))
}

func referenceKey(reference string) string {
	digits := bare(reference)
	return digits[:min(len(digits), referenceKeyLength)]
}

func sameReference(a, b string) bool {
	a, b = bare(a), bare(b)
	shared := min(len(a), len(b))
	return a == b || shared >= referenceKeyLength && a[:shared] == b[:shared]
}

func (s *Sandbox) chargesFor(reference string) []*charge {
	var found []*charge
	for _, ch := range s.byReference[referenceKey(reference)] {
		if sameReference(ch.Reference, reference) {
			found = append(found, ch)
		}
	}
	return found
}

// open records a new, pending charge.
func (s simulator) open(c *call, ch *charge) {
	ch.Gateway, ch.Status, ch.CreatedAt = s.g.driver, Pending, s.opts.Now()
	ch.asked, ch.position = ch.Amount, len(s.g.charges)
	c.loseReply = ch.outcome.lostReply && len(s.chargesFor(ch.Reference)) == 0
	c.early = s.takeFault(s.g, OpCallback, ch.is, func(f *Fault) bool { return f.Kind == Early }) != nil
	key := referenceKey(ch.Reference)
	s.byReference[key] = append(s.byReference[key], ch)
	s.charges = append(s.charges, ch)
	s.g.charges = append(s.g.charges, ch)
	s.g.chargesByID[ch.ID] = ch
}

// prompt opens a charge that the payer answers later, and replies with accepted.
func (s simulator) prompt(c *call, ch *charge, accepted reply) reply {
	s.open(c, ch)
	return s.paced(ch, func() reply {
		delay := s.opts.PayerDelay
		if c.early {
			delay = -1
		}
		if !ch.outcome.waits {
			s.after(delay, func() { s.answer(ch) })
		}
		return accepted
	})
}

// paced finishes a create now or, for a slow charge, after SlowDelay.
func (s *Sandbox) paced(ch *charge, finish func() reply) reply {
	if ch.outcome.slow {
		return reply{later: finish}
	}
	return finish()
}

// answer plays the payer's part, unless somebody has already ended the charge.
func (s *Sandbox) answer(ch *charge) {
	switch {
	case ch.Status != Pending:
	case !ch.outcome.declines:
		s.settle(ch, Succeeded)
	default:
		s.settle(ch, Failed)
		if ch.outcome.lateSuccess {
			s.after(s.opts.LateDelay, func() {
				if ch.Status == Failed {
					s.settle(ch, Succeeded)
				}
			})
		}
	}
}

func (s *Sandbox) settle(ch *charge, status string) {
	ch.Status = status
	if status == Succeeded {
		g := s.gateways[ch.Gateway]
		ch.Receipt, ch.paidAt = g.protocol.receipt(ch), s.opts.Now()
		g.chargesByID[ch.Receipt] = ch
		if ch.outcome.wrongAmount {
			ch.Amount = ch.asked.Add(decimal.NewFromInt(1))
		}
		ch.paidSerial = s.book(entryCharge, ch, nil)
	}
	if !ch.outcome.silent {
		s.announceCharge(ch)
	}
	if status == Succeeded && ch.outcome.disputed {
		s.after(s.opts.PayerDelay, func() { _ = s.dispute(ch) }) // fails only if it is already disputed
	}
}

func (ch *charge) is(reference string) bool { return sameReference(ch.Reference, reference) }

// everyOtherQuery lets a gateway alternate between its two ways of saying "not yet".
func (ch *charge) everyOtherQuery() bool {
	ch.queries++
	return ch.queries%2 == 0
}

// failure picks a gateway's word for why the charge failed, if it did.
func (ch *charge) failure(declined, noFunds string) string {
	switch {
	case ch.Status != Failed:
		return ""
	case ch.outcome.noFunds:
		return noFunds
	}
	return declined
}

// fee is what the gateway keeps: 2 %, to the cent, where the currency has cents.
func (ch *charge) fee() decimal.Decimal {
	return ch.Amount.Mul(decimal.New(2, -2)).Round(stripeDecimals(ch.Currency))
}

func snapshots(charges []*charge) []Charge {
	copies := make([]Charge, len(charges))
	for i, ch := range charges {
		copies[i] = ch.Charge
		copies[i].Refunds = make([]Refund, len(ch.refunds))
		for j, r := range ch.refunds {
			copies[i].Refunds[j] = r.Refund
		}
	}
	return copies
}
