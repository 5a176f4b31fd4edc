package models

import (
	"cmp"
	"strconv"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
)

// RefundAmount is what a request would take: the amount asked, or all that is left if that is nil.
func (p *Payment) RefundAmount(asked *Money) (decimal.Decimal, error) {
	left := p.Refundable()
	amount := cmp.Or(asked, &Money{Amount: left}).Amount
	switch {
	case p.Status != StatusSucceeded:
		return amount, Refuse(CodeNotRefundable, "Only a succeeded payment can be refunded.")
	case !left.IsPositive() || amount.GreaterThan(left):
		left := Money{decimal.Max(left, decimal.Zero), p.Currency}
		return amount, Refuse(CodeExceedsBalance, "What is left to refund is "+left.String()+"; pending refunds count as taken.")
	case len(p.Refunds) >= MaxRefunds:
		return amount, Refuse(CodeNotRefundable, "A payment takes at most "+strconv.Itoa(MaxRefunds)+" refunds.")
	}
	return amount, nil
}

// AddRefund reserves an amount from RefundAmount and counts the refund's first send.
func (c *Change) AddRefund(id, fingerprint uuid.UUID, amount decimal.Decimal) {
	c.appendRefund(Refund{ID: id, Fingerprint: fingerprint, Amount: amount, Origin: OriginAPI})
	c.setCause(id, Observation{Source: SourceRequest, Evidence: "created"})
	c.BeginRefundSend(id)
}

// BeginRefundSend is BeginSend for a refund.
func (c *Change) BeginRefundSend(id uuid.UUID) {
	c.Refund(id).begin(c.now)
	c.timing = sending
}

func (c *Change) appendRefund(r Refund) *Refund {
	r.CreatedAt, r.Status = c.now, StatusPending
	c.Refunds = append(c.Refunds, r)
	return &c.Refunds[len(c.Refunds)-1]
}

func (c *Change) setCause(refund uuid.UUID, o Observation) {
	if c.causes == nil {
		c.causes = map[uuid.UUID]Observation{}
	}
	c.causes[refund] = o
}

// ObservedRefund is the refund that an observation is about, or nil.
func (p *Payment) ObservedRefund(o Observation) *Refund {
	if r := p.Refund(o.RefundID); r != nil || o.GatewayID == "" {
		return r
	}
	return p.findRefund(func(r Refund) bool { return r.GatewayID == o.GatewayID })
}

// ObserveRefund is the refund's state machine. A refund that only the gateway
// knows is recorded whatever the balance, because it has happened.
func (c *Change) ObserveRefund(o Observation) {
	o = o.storable()
	r := c.ObservedRefund(o)
	if r == nil {
		if r = c.adoptRefund(o); r == nil {
			return
		}
	}
	was := r.RefundState
	r.note(o)
	if o.Send > 0 && o.Send == r.Sends {
		c.timing = answered
	}
	c.moveRefund(r, o)
	c.flagRefundIfOverdue(r, o)
	if r.RefundState != was || r.Version == 0 {
		c.setCause(r.ID, o)
	}
	if refunded := c.sumRefunds(StatusSucceeded); !refunded.Equal(c.AmountRefunded) {
		c.AmountRefunded, c.source, c.evidence = refunded, o.Source, r.PublicID()+" "+string(r.Status)
		if !c.paysOrder() {
			c.unflag(DuplicatePayment, "", "The payment was refunded in full.")
			c.unflag(LateSuccess, "", "The payment was refunded in full.")
		}
	}
}

func (c *Change) adoptRefund(o Observation) *Refund {
	happened := o.Outcome == OutcomePending || o.Outcome == OutcomeSucceeded
	if !happened || c.Status != StatusSucceeded || o.GatewayID == "" ||
		o.Money == nil || o.Money.Currency != c.Currency || !o.Money.Amount.IsPositive() {
		return nil
	}
	id := cmp.Or(o.RefundID, derive(c.ID, "gateway refund", o.GatewayID))
	return c.appendRefund(Refund{ID: id, Amount: o.Money.Amount, Origin: OriginGateway})
}

func (c *Change) moveRefund(r *Refund, o Observation) {
	switch o.Outcome {
	case OutcomeRefused:
		if r.Status == StatusPending && r.refusalCounts() {
			c.endRefund(r, StatusFailed, o)
		}
		return
	case OutcomePending, OutcomeNeedsAction:
	case OutcomeSucceeded:
		if o.Money == nil || o.Money.Equal(Money{r.Amount, c.Currency}) {
			c.endRefund(r, StatusSucceeded, o)
		} else {
			c.flagRefund(r, AmountMismatch, r.PublicID(), NewSide(string(StatusSucceeded), o.Money, o.GatewayID))
		}
	case OutcomeFailed, OutcomeCanceled:
		c.endRefund(r, StatusFailed, o)
	default:
		return
	}
	r.Acknowledged, r.GatewayID = true, cmp.Or(r.GatewayID, o.GatewayID, o.Receipt)
}

func (c *Change) endRefund(r *Refund, status Status, o Observation) {
	switch {
	case r.Status == status:
		return
	case r.Status == StatusPending:
		r.NeedsReview = false
		c.unflag(StuckPending, r.PublicID(), "The refund ended as "+string(status)+".")
	case o.Seen != r.Status:
		return // the answer to a question asked before the refund last changed
	case o.Source != SourcePerson:
		subject := r.PublicID() + " v" + strconv.Itoa(r.Version)
		c.flagRefund(r, RefundReversed, subject, NewSide(string(status), &Money{r.Amount, c.Currency}, o.GatewayID))
	}
	r.Status, r.Failure, r.WatchUntil = status, nil, time.Time{}
	if status == StatusFailed {
		if r.Failure = o.failure(); o.Source == SourcePerson {
			r.WatchUntil = c.now.Add(o.Watch)
		}
	}
}

// flagRefundIfOverdue is patient only with a refund that the gateway says it is working on.
func (c *Change) flagRefundIfOverdue(r *Refund, o Observation) {
	patience := quietPeriod
	if o.Outcome == OutcomePending || o.Outcome == OutcomeNeedsAction {
		patience = refundResendWindow
	}
	if r.Status == StatusPending && c.stuck(r.PublicID(), r.CreatedAt.Add(patience)) {
		c.flagRefund(r, StuckPending, r.PublicID(), Side{Status: o.Evidence})
	}
}

func (c *Change) flagRefund(r *Refund, kind DiscrepancyKind, subject string, theirs Side) {
	money := Money{r.Amount, c.Currency}
	ours := NewSide(string(r.Status), &money, r.PublicID())
	if c.flag(Finding{kind, subject, r.ID, money, ours, theirs}) {
		r.NeedsReview = true
	}
}
