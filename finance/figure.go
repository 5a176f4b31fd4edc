package finance

import (
	"fmt"
	"strconv"

	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// Amount is a decimal that prints with its currency's decimals.
type Amount struct{ decimal.Decimal }

func newAmount(value decimal.Decimal, currency string) Amount {
	return Amount{decimal.RequireFromString(models.Money{Amount: value, Currency: currency}.Fixed())}
}

func (a Amount) String() string { return a.StringFixed(max(0, -a.Exponent())) }

// Format prints String; the decimal's own would drop trailing zeros.
func (a Amount) Format(f fmt.State, _ rune) { fmt.Fprintf(f, fmt.FormatString(f, 's'), a.String()) }

// MarshalJSON writes a string, as every amount in the API is.
func (a Amount) MarshalJSON() ([]byte, error) { return strconv.AppendQuote(nil, a.String()), nil }

// Figure is a number of things and their sum, in one currency.
type Figure struct {
	Count  int64  `json:"count"`
	Amount Amount `json:"amount"`
}

func newFigure(count int64, amount decimal.Decimal, currency string) Figure {
	return Figure{count, newAmount(amount, currency)}
}

// Add takes in another figure of the same currency.
func (f *Figure) Add(other Figure) {
	*f = Figure{f.Count + other.Count, Amount{f.Amount.Add(other.Amount.Decimal)}}
}

func (f Figure) negated() Figure { return Figure{-f.Count, Amount{f.Amount.Neg()}} }

// Movement names a figure of the report, and the transactions behind it.
type Movement string

// The movements that a transaction can have.
const (
	Created        Movement = "created"
	Succeeded      Movement = "succeeded"
	Failed         Movement = "failed"
	Canceled       Movement = "canceled"
	Expired        Movement = "expired"
	LateSucceeded  Movement = "late_succeeded"  // paid after it had failed, been canceled or expired
	Refunded       Movement = "refunded"        // a refund succeeded
	RefundReversed Movement = "refund_reversed" // a refund that had succeeded failed
)

// These only choose transactions.
const (
	Collected      Movement = "collected"       // Succeeded and LateSucceeded
	OpeningPending Movement = "opening_pending" // the Created lines of what was open when the period began
	ClosingPending Movement = "closing_pending" // the same, when it ended
)

// Movements lists all that can choose transactions, in the report's order.
var Movements = []Movement{
	OpeningPending, Created, Succeeded, Failed, Canceled, Expired, ClosingPending, LateSucceeded, Collected, Refunded, RefundReversed,
}

// endsOpen reports whether the movement takes a payment out of what is open.
func (m Movement) endsOpen() bool {
	return m == Succeeded || m == Failed || m == Canceled || m == Expired
}

// Flows are what happened at one gateway in one currency.
type Flows struct {
	Gateway        string     `json:"gateway"`
	Currency       string     `json:"currency"`
	Created        Figure     `json:"created"`
	Succeeded      Figure     `json:"succeeded"`
	Failed         Figure     `json:"failed"`
	Canceled       Figure     `json:"canceled"`
	Expired        Figure     `json:"expired"`
	LateSucceeded  Figure     `json:"late_succeeded" doc:"Paid after failing, being canceled or expiring; outside the roll-forward."`
	Collected      Figure     `json:"collected" doc:"succeeded + late_succeeded"`
	Refunded       Figure     `json:"refunded"`
	RefundReversed Figure     `json:"refund_reversed" doc:"Refunds that failed after they had succeeded."`
	NetCollected   Amount     `json:"net_collected" doc:"collected - refunded + refund_reversed"`
	ResolvedBy     ResolvedBy `json:"resolved_by" doc:"What prompted each outcome, late successes included."`
	Callbacks      Callbacks  `json:"callbacks"`

	Statement *StatementFigures `json:"statement" doc:"The gateway's own figures; null without a statement."`
}

func newFlows(gateway, currency string) Flows {
	zero := newFigure(0, decimal.Zero, currency)
	return Flows{
		Gateway: gateway, Currency: currency, Created: zero, Succeeded: zero, Failed: zero, Canceled: zero, Expired: zero,
		LateSucceeded: zero, Collected: zero, Refunded: zero, RefundReversed: zero, NetCollected: zero.Amount,
	}
}

func (f *Flows) figure(m Movement) *Figure {
	switch m {
	case Created:
		return &f.Created
	case Succeeded:
		return &f.Succeeded
	case Failed:
		return &f.Failed
	case Canceled:
		return &f.Canceled
	case Expired:
		return &f.Expired
	case LateSucceeded:
		return &f.LateSucceeded
	case Collected:
		return &f.Collected
	case Refunded:
		return &f.Refunded
	case RefundReversed:
		return &f.RefundReversed
	default:
		return &Figure{}
	}
}

func (f *Flows) add(m Movement, source models.Source, sum Figure) {
	f.figure(m).Add(sum)
	if m.endsOpen() || m == LateSucceeded {
		*f.ResolvedBy.count(source) += sum.Count
	}
	if m == Succeeded || m == LateSucceeded {
		f.Collected.Add(sum)
		f.Callbacks.addSuccesses(source, sum.Count)
	}
	f.NetCollected = Amount{f.Collected.Amount.Sub(f.Refunded.Amount.Decimal).Add(f.RefundReversed.Amount.Decimal)}
}
