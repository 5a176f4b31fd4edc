package models

import (
	"time"

	"github.com/shopspring/decimal"
)

// LineKind says what a statement line did to the balance at the gateway.
type LineKind string

// The kinds of statement line.
const (
	LineCollection LineKind = "collection"
	LineRefund     LineKind = "refund" // positive when a failed refund comes back
	LineFee        LineKind = "fee"
	LineDispute    LineKind = "dispute"
	LinePayout     LineKind = "payout"   // to the merchant's bank
	LineInternal   LineKind = "internal" // between the merchant's own accounts
	LineOther      LineKind = "other"    // money moved, and a person must say why
	LineUnpaid     LineKind = "unpaid"   // an attempt that moved no money
)

// StatementLine is one entry in a gateway's own account of what happened,
// whether read from a file or listed through its API.
type StatementLine struct {
	Row  int // in the file, from 1; 0 for a listed line
	Kind LineKind
	At   time.Time

	// The line changes the balance by Gross less Fee. Money out is a negative
	// Gross; a fee charged is a positive Fee, also on a line that is only a fee.
	Currency string
	Gross    decimal.Decimal
	Fee      decimal.Decimal

	// Charged is what the payer saw, unsigned, where the gateway converted it.
	Charged *Money

	// Key tells a file's line from every other at its gateway, and is the same
	// in each file that holds the line. Listed lines leave it empty.
	Key string

	// Cumulative marks a refund line that sums all refunds of one payment so far.
	Cumulative bool

	EntryID   string // the gateway's id for this ledger entry, if it has one
	Reference string // ours, as the gateway repeats it
	GatewayID string // the gateway's id for the payment (a Stripe PaymentIntent)
	Receipt   string // its id for the charge (a Stripe charge, an M-Pesa receipt)
	RefundID  string // its id for the refund or dispute

	Type        string // in the gateway's words
	Description string
}
