package models

import (
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
)

// reminderDelay is how long a person's note keeps an open payment out of their queue.
const reminderDelay = 7 * 24 * time.Hour

// DiscrepancyKind is a way in which money needs a person's attention.
type DiscrepancyKind string

// The kinds of discrepancy.
const (
	LateSuccess      DiscrepancyKind = "late_success"
	DuplicatePayment DiscrepancyKind = "duplicate_payment"
	AmountMismatch   DiscrepancyKind = "amount_mismatch"
	StatusMismatch   DiscrepancyKind = "status_mismatch"
	StuckPending     DiscrepancyKind = "stuck_pending"
	RefundReversed   DiscrepancyKind = "refund_reversed"
	GatewayOnly      DiscrepancyKind = "gateway_only"
	OursOnly         DiscrepancyKind = "ours_only"
	Disputed         DiscrepancyKind = "dispute"
)

// DiscrepancyKinds lists them all.
var DiscrepancyKinds = []DiscrepancyKind{
	LateSuccess, DuplicatePayment, AmountMismatch, StatusMismatch, StuckPending, RefundReversed, GatewayOnly, OursOnly, Disputed,
}

// Side is one party's account of the money in a discrepancy.
type Side struct {
	Status    string `json:"status,omitempty"`
	Amount    string `json:"amount,omitempty"`
	Currency  string `json:"currency,omitempty"`
	Reference string `json:"reference,omitempty"`
}

// NewSide describes a status and, where it is known, an amount.
func NewSide(status string, money *Money, reference string) Side {
	side := Side{Status: status, Reference: reference}
	if money != nil {
		side.Amount, side.Currency = money.Fixed(), money.Currency
	}
	return side
}

// Finding is a discrepancy to open. Kind and Subject identify it within its payment.
type Finding struct {
	Kind     DiscrepancyKind
	Subject  string // "" for the payment itself; else a refund, a receipt or a dispute
	RefundID uuid.UUID
	Money    // at stake
	Ours     Side
	Theirs   Side
}

// Closing ends a discrepancy. By is a person's name, or "" when evidence ended it.
type Closing struct {
	Kind    DiscrepancyKind
	Subject string
	By      string
	Note    string
}

func flagName(kind DiscrepancyKind, subject string) string { return string(kind) + " " + subject }

func (p *Payment) flagged(kind DiscrepancyKind, subject string) bool {
	return slices.Contains(p.Flags, flagName(kind, subject))
}

// flag opens a finding unless it was raised before, and reports whether it is new.
// A flag outlives a person's resolution, so the same evidence cannot undo that.
func (c *Change) flag(f Finding) bool {
	if c.flagged(f.Kind, f.Subject) {
		return false
	}
	c.Flags = append(slices.Clip(c.Flags), flagName(f.Kind, f.Subject))
	c.Opened = append(c.Opened, f)
	return true
}

// stuck reports whether something still open at its limit needs a stuck_pending
// now. An amount_mismatch already has the same money in front of finance.
func (c *Change) stuck(subject string, limit time.Time) bool {
	mismatched := c.flagged(AmountMismatch, subject)
	if mismatched && c.RemindAt.IsZero() {
		return false
	}
	// A note puts off only what its writer could see, and not a refund that falls overdue after it.
	if noted := c.RemindAt.Add(-reminderDelay); mismatched || !limit.After(noted) {
		limit = later(limit, c.RemindAt)
	}
	return !c.now.Before(limit)
}

// flagPayment is flag for a finding about the payment's whole amount.
func (c *Change) flagPayment(kind DiscrepancyKind, subject string, theirs Side) bool {
	return c.flag(c.paymentFinding(kind, subject, theirs))
}

func (p *Payment) paymentFinding(kind DiscrepancyKind, subject string, theirs Side) Finding {
	return Finding{
		Kind: kind, Subject: subject, Money: p.Money,
		Ours: NewSide(string(p.Status), &p.Money, p.PublicID()), Theirs: theirs,
	}
}

// unflag closes a finding that evidence has overtaken.
func (c *Change) unflag(kind DiscrepancyKind, subject, note string) {
	i := slices.Index(c.Flags, flagName(kind, subject))
	if i < 0 {
		return
	}
	c.Flags = slices.Delete(slices.Clone(c.Flags), i, i+1)
	if !slices.ContainsFunc(c.Closed, func(done Closing) bool { return done.Kind == kind && done.Subject == subject }) {
		c.Closed = append(c.Closed, Closing{Kind: kind, Subject: subject, Note: note})
	}
}

// Dispute records a payer's challenge, or its end in the merchant's favour.
// The payment stays succeeded: the money did move.
func (c *Change) Dispute(d Dispute) {
	id, money := Storable(d.ID), Money{d.Money.Amount, Storable(d.Money.Currency)}
	// Events come in any order, so a win is remembered.
	if c.flagged(Disputed, id+" won") {
		return
	} else if d.Won {
		c.unflag(Disputed, id, "The dispute was won.")
		c.Flags = append(slices.Clip(c.Flags), flagName(Disputed, id+" won"))
		return
	}
	f := c.paymentFinding(Disputed, id, NewSide(Storable(d.Status), &money, id))
	if money.Currency == c.Currency && money.Amount.IsPositive() {
		f.Money = money // a payer can dispute a part
	}
	c.flag(f)
}

// Decision is a named person's word on one of a payment's discrepancies.
type Decision struct {
	Closing
	RefundID uuid.UUID // set when the discrepancy is about a refund
	Settle   Status    // succeeded, failed, or "" to leave the status alone
	Receipt  string    // the gateway's proof, needed to settle as succeeded
}

// Decide resolves a discrepancy and, if asked, settles its payment or refund.
func (c *Change) Decide(d Decision) error {
	refund, status := c.Refund(d.RefundID), c.Status
	if refund != nil {
		status = refund.Status
	}
	o := Observation{
		Source: SourcePerson, Evidence: "decided by " + d.By, Seen: status,
		Receipt: strings.TrimSpace(d.Receipt), RefundID: d.RefundID,
	}
	switch {
	case d.Settle == "":
	case d.Settle == StatusSucceeded && status == StatusSucceeded:
		return Refuse(CodeConflict, "It has already succeeded.")
	case d.Settle == StatusSucceeded && o.Receipt == "":
		return Invalid("receipt", "is needed to settle as succeeded")
	case d.Settle == StatusSucceeded:
		o.Outcome = OutcomeSucceeded
	case d.Settle == StatusFailed && status != StatusPending:
		return Refuse(CodeConflict, "Only what is still pending can be settled as failed.")
	case d.Settle == StatusFailed:
		o.Outcome, o.Watch = OutcomeFailed, slowWatch // a person can be wrong
	default:
		return Invalid("settle_as", "must be succeeded or failed")
	}
	c.Closed = append(c.Closed, d.Closing)
	if d.Settle == "" && status.Open() && (d.Kind == StuckPending || d.Kind == AmountMismatch) {
		// A note does not end a payment, so it must come back if nothing else does.
		c.RemindAt = c.now.Add(reminderDelay)
		if d.Kind == StuckPending {
			c.unflag(StuckPending, d.Subject, "")
		}
	}
	if refund != nil {
		c.ObserveRefund(o)
		refund.NeedsReview = refund.NeedsReview && refund.Status == StatusPending
		return nil
	}
	c.Observe(o)
	c.NeedsReview = c.NeedsReview && c.Status.Open()
	return nil
}
