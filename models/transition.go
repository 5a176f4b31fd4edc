package models

import (
	"cmp"
	"time"
)

const (
	// quietPeriod is how long after a send's deadline a gateway's "no such reference" is believed.
	quietPeriod = 15 * time.Minute
	// slowWatch is how long a payment that a person failed is still asked about.
	slowWatch = 7 * 24 * time.Hour
	// claimWatch allows for a gateway whose queries lag behind its callbacks.
	claimWatch = 5 * time.Minute
)

// Observe is the payment's state machine: every reply, webhook, poll and
// decision comes through here.
func (c *Change) Observe(o Observation) {
	o = o.storable()
	c.source, c.evidence = o.Source, o.Evidence
	c.note(o)
	if o.Send > 0 && o.Send == c.Sends {
		c.timing = answered
	}
	aboutAnother := o.GatewayID != "" && c.GatewayID != "" && o.GatewayID != c.GatewayID
	switch {
	case o.Outcome == OutcomeSucceeded:
		c.observeSuccess(o)
	case aboutAnother:
	case c.Status == StatusSucceeded:
		c.observeContradiction(o)
	case c.Status.Open():
		c.observeOpen(o)
	}
	c.flagIfOverdue(o)
}

func (c *Change) observeSuccess(o Observation) {
	theirs := NewSide(string(StatusSucceeded), cmp.Or(o.Money, &c.Money), cmp.Or(o.Receipt, o.GatewayID))
	c.Acknowledged = true
	if o.Money != nil && !o.Money.Equal(c.Money) {
		c.GatewayID = cmp.Or(c.GatewayID, o.GatewayID)
		if c.flagPayment(AmountMismatch, "", theirs) {
			c.NeedsReview = true
		}
		return
	}
	if c.Status == StatusSucceeded {
		c.confirmSuccess(o, theirs)
		return
	}
	if o.Money == nil && o.Source != SourcePerson && c.flagged(AmountMismatch, "") {
		return // an answer without an amount does not take back one with the wrong amount
	}
	if !c.Status.Open() && o.Source != SourcePerson {
		c.flagPayment(LateSuccess, "", theirs)
	}
	if o.Source != SourcePerson {
		c.unflag(AmountMismatch, "", "The gateway now reports our amount.")
	}
	c.GatewayID, c.Receipt = cmp.Or(o.GatewayID, c.GatewayID), o.Receipt
	c.end(StatusSucceeded, nil, o)
	c.NeedsReview = false
}

// confirmSuccess takes another report of a success that is already recorded.
func (c *Change) confirmSuccess(o Observation, theirs Side) {
	if o.Receipt != "" && c.Receipt != "" && o.Receipt != c.Receipt {
		c.flagPayment(DuplicatePayment, o.Receipt, theirs)
		return
	}
	c.GatewayID, c.Receipt = cmp.Or(c.GatewayID, o.GatewayID), cmp.Or(c.Receipt, o.Receipt)
	if o.Watch == 0 {
		c.WatchUntil = time.Time{}
	}
	if o.Seen == StatusSucceeded {
		c.unflag(StatusMismatch, "", "The gateway reports success again.")
	}
}

// observeContradiction never changes a success, but shows finance a gateway that takes one back.
func (c *Change) observeContradiction(o Observation) {
	var theirs string
	switch o.Outcome {
	case OutcomeFailed, OutcomeDeclined:
		theirs = string(StatusFailed)
	case OutcomeCanceled:
		theirs = string(StatusCanceled)
	case OutcomeNotFound:
		theirs = "not_found"
	default:
		return
	}
	if o.Seen == StatusSucceeded {
		c.flagPayment(StatusMismatch, "", NewSide(theirs, o.Money, o.GatewayID))
	}
}

func (c *Change) observeOpen(o Observation) {
	c.GatewayID = cmp.Or(c.GatewayID, o.GatewayID)
	switch o.Outcome {
	case OutcomeUnknown, OutcomeUnsent, OutcomeSucceeded:
	case OutcomeRefused:
		if c.refusalCounts() {
			c.end(StatusFailed, o.failure(), o)
		}
	case OutcomeNotFound:
		quiet := !c.Acknowledged && !c.now.Before(c.Deadline.Add(quietPeriod))
		if !c.now.Before(c.ExpiresAt) && (quiet || c.NeverArrived()) {
			c.end(StatusExpired, nil, o)
		}
	case OutcomePending:
		c.Acknowledged, c.Declined = true, nil
		c.Status, c.PendingReason = StatusPending, cmp.Or(o.Reason, Processing)
	case OutcomeNeedsAction:
		c.awaitAction(o)
	case OutcomeDeclined:
		c.observeDecline(o)
	case OutcomeFailed:
		c.end(StatusFailed, o.failure(), o)
	case OutcomeCanceled:
		c.observeCancel(o)
	}
}

func (c *Change) awaitAction(o Observation) {
	c.Acknowledged = true
	if o.NextAction != nil && (c.NextAction == nil || *c.NextAction != *o.NextAction) {
		c.NextAction = o.NextAction
	}
	switch {
	case c.NextAction != nil:
		c.Status, c.PendingReason = StatusRequiresAction, ""
	case !c.InFlight(c.now):
		// The only reply with the link was lost, so nobody can ever pay.
		c.end(StatusExpired, nil, o)
	}
}

func (c *Change) observeDecline(o Observation) {
	switch {
	case c.Token == "":
		c.awaitAction(o) // inside the gateway's own sheet or page, where the payer can try another card
	case c.NextAction == nil:
		c.end(StatusFailed, o.failure(), o)
	case c.Declined == nil:
		// The secret is out, so it stays payable until the gateway has canceled it.
		c.Declined, c.timing = o.failure(), atOnce
	}
}

func (c *Change) observeCancel(o Observation) {
	switch {
	case c.Declined != nil:
		c.end(StatusFailed, c.Declined, o)
	case o.Source != SourceRequest && !c.now.Before(c.ExpiresAt):
		c.end(StatusExpired, nil, o)
	default:
		c.end(StatusCanceled, nil, o)
	}
}

func (c *Change) end(status Status, failure *Failure, o Observation) {
	c.Status, c.PendingReason, c.Failure, c.Declined = status, "", failure, nil
	c.ResolvedBy, c.ResolvedAt = o.Source, c.now
	if o.Source == SourceRequest {
		c.ResolvedBy = SourceReply
	}
	c.WatchUntil = time.Time{}
	if o.Watch > 0 {
		c.WatchUntil = c.now.Add(o.Watch)
	}
	c.unflag(StuckPending, "", "The payment ended as "+string(status)+".")
	c.NeedsReview = c.flagged(AmountMismatch, "")
}

// flagIfOverdue puts a payment that should have ended in front of finance. One
// that waits on the payer is normally canceled at expiry, so it gets time for that.
func (c *Change) flagIfOverdue(o Observation) {
	limit := c.ExpiresAt
	if c.Status == StatusRequiresAction {
		limit = limit.Add(quietPeriod)
	}
	if c.Status.Open() && c.stuck("", limit) && c.flagPayment(StuckPending, "", Side{Status: o.Evidence}) {
		c.NeedsReview = true
	}
}

// Abandon frees the order and stops resends, and leaves the payment open: it can still be paid.
func (c *Change) Abandon() {
	if c.Status.Open() && !c.Abandoned {
		c.Abandoned, c.source, c.evidence = true, SourceRequest, "abandoned by the merchant"
	}
}

// Heed keeps what a callback claimed, for this query and later ones. A claim of
// payment that a query does not yet bear out is asked about again soon.
func (c *Change) Heed(h Hint) {
	if h.GatewayID != "" && (c.GatewayID == "" || c.GatewayID == h.GatewayID) && c.Receipt == "" {
		c.Hint = h.storable()
	}
	if h.Paid && c.Status != StatusSucceeded {
		c.PromptedAt = c.now
		if !c.Status.Open() {
			c.WatchUntil = later(c.WatchUntil, c.now.Add(claimWatch))
		}
	}
}

func (h Hint) storable() Hint {
	o := Observation{GatewayID: h.GatewayID, Receipt: h.Receipt, Money: h.Money}.storable()
	return Hint{h.Paid, o.GatewayID, o.Receipt, o.Money}
}
