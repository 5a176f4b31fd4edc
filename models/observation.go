package models

import (
	"time"

	"github.com/google/uuid"
)

// Outcome is what a gateway's answer means.
type Outcome int

// The outcomes. The zero value teaches nothing, so a forgotten case is harmless.
const (
	// OutcomeUnknown is an error, a time-out or a code that we do not know.
	OutcomeUnknown Outcome = iota
	// OutcomeUnsent is a send that provably did nothing and is worth repeating.
	OutcomeUnsent
	// OutcomeRefused is the definite refusal of this one send.
	OutcomeRefused
	// OutcomeNotFound is the gateway's word that it has no such reference.
	OutcomeNotFound
	// OutcomePending means that the gateway has it and has not finished.
	OutcomePending
	// OutcomeNeedsAction means unpaid, and payable by whoever holds the next action.
	OutcomeNeedsAction
	// OutcomeDeclined means that a try failed, but whoever holds the next action can try again.
	OutcomeDeclined
	// OutcomeSucceeded means that the money moved.
	OutcomeSucceeded
	// OutcomeFailed is the gateway's word that it has ended unpaid.
	OutcomeFailed
	// OutcomeCanceled means that it was withdrawn at the gateway, unpaid.
	OutcomeCanceled
)

// Observation is one thing learnt about a payment or a refund. Replies,
// webhooks, polls and people's decisions all take this form.
type Observation struct {
	Outcome  Outcome
	Evidence string // the gateway's status or code, for history; never a secret or a payer's details

	Reason     PendingReason // with OutcomePending
	NextAction *NextAction   // with OutcomeNeedsAction or OutcomeDeclined, where the gateway gives it
	Failure    *Failure      // with OutcomeRefused, OutcomeDeclined or OutcomeFailed
	Money      *Money        // what the gateway says moved, where it says
	GatewayID  string        // its handle on the payment or refund; belongs to one payment only
	Receipt    string        // its id for the money's movement; read only with OutcomeSucceeded
	Watch      time.Duration // keep asking this long after the end: a page still payable, a receipt still to come
	RefundID   uuid.UUID     // our refund; Nil for a payment, or a refund made at the gateway

	// The rest is filled in by the caller of a driver.
	Source Source
	Send   int    // the send that this answers, or 0
	Seen   Status // what we held when we asked; an answer to an older question contradicts nothing
}

// storable cleans the gateway's text, so that no byte of it can stop a success being recorded.
func (o Observation) storable() Observation {
	o.Evidence, o.GatewayID, o.Receipt = Storable(o.Evidence), Storable(o.GatewayID), Storable(o.Receipt)
	if o.Money != nil {
		o.Money = &Money{o.Money.Amount, Storable(o.Money.Currency)}
	}
	return o
}

// failure is the observation's failure, or a general one where the gateway gave no reason.
func (o Observation) failure() *Failure {
	if o.Failure == nil {
		return NewFailure(FailGatewayRefused, "")
	}
	return o.Failure
}

// Dispute is a payer's challenge to a payment, made through their bank.
type Dispute struct {
	ID     string
	Money  Money
	Status string // in the gateway's words
	Won    bool   // over, and the merchant keeps the money
}
