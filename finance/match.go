package finance

import (
	"cmp"
	"strings"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// statementSubject starts the subject of a finding that only statements raise.
const statementSubject = "statement/"

// comparison is one line beside the payment that its ids name.
type comparison struct {
	line    *store.Line
	payment *store.Counterpart // nil if they name none
	others  store.OtherLines

	sameIDs bool // the line's ids are known to be those that the gateway's API gives
}

// compare links the line to its payment and refund, sets its result, and returns
// what is wrong, if anything. It never looks for a payment by amount or time.
func (c comparison) compare() *models.Finding {
	l := c.line
	if l.Result = store.LineMatched; c.payment != nil {
		l.PaymentID, l.PaymentNumber = uuid.NullUUID{UUID: c.payment.ID, Valid: true}, c.payment.Number
	}
	finding := c.finding()
	switch {
	case finding == nil || c.others.Corrected:
		if l.Kind == models.LineUnpaid {
			l.Result = store.LineNotPayment
		}
		return nil
	case finding.Kind == models.GatewayOnly:
		if l.Result = store.LineUnknown; l.Cumulative && !finding.Amount.IsPositive() {
			return nil // the refunds' own rows have the findings
		}
	default:
		l.Result = store.LineDiffers
	}
	return finding
}

// concernsPayment reports whether a line of this kind is compared with our records.
func concernsPayment(kind models.LineKind) bool {
	return kind != models.LineFee && kind != models.LinePayout && kind != models.LineInternal
}

func (c comparison) finding() *models.Finding {
	switch l := c.line; {
	case l.Kind == models.LineUnpaid:
		return c.unpaid()
	case l.Kind == models.LineDispute:
		return c.dispute()
	case l.Cumulative:
		return c.refundedSoFar()
	case c.payment == nil:
		return c.found(models.GatewayOnly)
	case l.Kind == models.LineCollection:
		return c.collection()
	}
	return c.refund()
}

// money is what the line says that the payer paid or got back.
func (c comparison) money() models.Money {
	if c.line.Charged != nil {
		return *c.line.Charged
	}
	return models.Money{Amount: c.line.Gross.Abs(), Currency: c.line.Currency}
}

// comparable is false where the gateway converted the amount and the file does not say from what.
func (c comparison) comparable() bool {
	return !c.line.Converted || c.line.Currency == c.payment.Currency
}

// found describes both sides. The subject is the same in every file that holds
// the line, and is new when the amount is.
func (c comparison) found(kind models.DiscrepancyKind) *models.Finding {
	money, status := c.money(), string(models.StatusSucceeded)
	if c.line.Kind != models.LineCollection {
		status = cmp.Or(strings.ToLower(c.line.Type), string(c.line.Kind))
	}
	f := &models.Finding{
		Kind: kind, Subject: statementSubject + c.line.Label + "/" + c.line.Gross.String(), Money: money,
		Ours:   models.Side{Status: "not_found"},
		Theirs: models.NewSide(status, &money, cmp.Or(c.line.RefundID, c.line.Receipt, c.line.Reference, c.line.GatewayID, c.line.Label)),
	}
	if p := c.payment; p != nil && kind != models.GatewayOnly {
		f.Ours = models.NewSide(string(p.Status), &p.Money, models.PaymentPrefix+models.Hex(p.ID))
	}
	return f
}

func (c comparison) collection() *models.Finding {
	l, p := c.line, c.payment
	l.OtherReceipt = l.Receipt != "" && !strings.EqualFold(l.Receipt, p.Receipt)
	switch {
	case p.Status == models.StatusSucceeded && l.OtherReceipt && (c.others.Rival || c.sameIDs && p.Receipt != ""):
		f := c.found(models.DuplicatePayment)
		f.Subject = l.Receipt // as when the gateway itself reports the second receipt
		return f
	case c.comparable() && !c.money().Equal(p.Money):
		return c.found(models.AmountMismatch)
	case p.Status != models.StatusSucceeded:
		return c.found(models.StatusMismatch)
	}
	return nil
}

// unpaid minds only a definite failure of the attempt that we have as paid. A
// payment can have failed attempts before it, and "pending" may be out of date.
func (c comparison) unpaid() *models.Finding {
	l, p := c.line, c.payment
	if p == nil || p.Status != models.StatusSucceeded || c.others.Paid || !strings.HasSuffix(l.Type, "failed") && l.Type != "declined" ||
		c.sameIDs && l.Receipt != "" && p.Receipt != "" && l.Receipt != p.Receipt {
		return nil
	}
	f := c.found(models.StatusMismatch)
	f.Money, f.Theirs.Amount, f.Theirs.Currency = p.Money, "", ""
	return f
}

func (c comparison) dispute() *models.Finding {
	if !c.line.Gross.IsNegative() || c.others.Returned {
		return nil
	}
	f := c.found(models.Disputed)
	f.Subject = cmp.Or(c.line.RefundID, f.Subject) // as when a webhook reports it
	return f
}
