package finance

import (
	"cmp"
	"context"
	"slices"
	"strings"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// weighRefunds sets what the other refund rows of live statements mean for each due refund line.
func (s *Service) weighRefunds(ctx context.Context, gateway string, due []store.DueLine, payments []*store.Counterpart) (err error) {
	var numbers []int64
	var sums []*store.Line
	for i := range due {
		l := &due[i].Line
		if payments[i] != nil {
			l.PaymentNumber = payments[i].Number
		}
		if l.Cumulative {
			sums = append(sums, l)
		} else if l.Kind == models.LineRefund && payments[i] != nil {
			numbers = append(numbers, l.PaymentNumber)
		}
	}
	var rows, unknown []store.RefundRow
	if len(numbers) > 0 {
		rows, err = s.Store.RefundRows(ctx, gateway, numbers)
	}
	if len(sums) > 0 && err == nil {
		unknown, err = s.Store.UnknownRefundRows(ctx, gateway, sums)
	}
	for i := range due {
		if d := &due[i]; d.Cumulative {
			d.Itemised = itemised(&d.Line, unknown)
		} else if d.Kind == models.LineRefund && d.Gross.IsNegative() && payments[i] != nil {
			d.Ahead = rowsAhead(d, payments[i], rows)
		}
	}
	return err
}

// rowsAhead counts the equal pay-outs with a better claim than the line's, less those that came back.
// Another layout, or a file saved without ids, may show this very refund under another name, so its rows do not count.
func rowsAhead(l *store.DueLine, p *store.Counterpart, rows []store.RefundRow) int {
	// A row that names its refund comes before any that has only its amount.
	vagueness := func(reference, refundID string) int {
		if refundByID(p.Refunds, reference, refundID) != nil {
			return 0
		}
		return 1
	}
	ahead, returned := map[string]bool{}, map[string]bool{}
	for _, o := range rows {
		switch {
		case o.PaymentNumber != p.Number || o.Layout != l.Layout || o.Currency != l.Currency:
		case o.Gross.Equal(l.Gross.Neg()):
			returned[o.Label] = true
		case !o.Gross.Equal(l.Gross) || o.Label == l.Label || o.Import != l.Import && (o.RefundID == "") != (l.RefundID == ""):
		case cmp.Or(vagueness(o.Reference, o.RefundID)-vagueness(l.Reference, l.RefundID), o.At.Compare(l.At), cmp.Compare(o.Label, l.Label)) < 0:
			ahead[o.Label] = true
		}
	}
	return max(0, len(ahead)-len(returned))
}

// itemised is how much of a sum of refunds has unknown rows of its own. A row that
// names no charge can be told only as the sum's last refund, whose minute the sum has.
func itemised(sum *store.Line, unknown []store.RefundRow) decimal.Decimal {
	amounts := map[string]decimal.Decimal{} // by label, since several files can hold one row
	var last *store.RefundRow
	for i, o := range unknown {
		switch {
		case o.Currency != sum.Currency:
		case o.PaymentNumber != 0 && o.PaymentNumber == sum.PaymentNumber, o.Receipt != "" && o.Receipt == sum.Receipt:
			amounts[o.Label] = o.Gross.Abs()
		case o.PaymentNumber == 0 && o.Receipt == "" && o.At.Truncate(time.Minute).Equal(sum.At.Truncate(time.Minute)) &&
			o.Gross.GreaterThanOrEqual(sum.Gross) && (last == nil || o.Gross.LessThan(last.Gross)):
			last = &unknown[i]
		}
	}
	if last != nil && len(amounts) == 0 {
		return last.Gross.Abs()
	}
	total := decimal.Zero
	for _, amount := range amounts {
		total = total.Add(amount)
	}
	return total
}

// refundedSoFar allows less than we have, since the file may be older than the last refund.
// Its finding is for the part that is neither ours nor in a row with a finding of its own.
func (c comparison) refundedSoFar() *models.Finding {
	f := c.found(models.GatewayOnly)
	if p := c.payment; p != nil {
		if p.Refunded.IsPositive() && (c.line.Currency != p.Currency || f.Amount.LessThanOrEqual(p.Refunded)) {
			return nil
		}
		f.Amount = f.Amount.Sub(p.Refunded)
		f.Ours = models.NewSide("refunded", &models.Money{Amount: p.Refunded, Currency: p.Currency}, models.PaymentPrefix+models.Hex(p.ID))
	}
	if c.others.Itemised.IsPositive() {
		f.Amount = f.Amount.Sub(c.others.Itemised)
		f.Subject += "/" + f.Amount.String()
	}
	return f
}

func (c comparison) refund() *models.Finding {
	l, r := c.line, c.namedRefund()
	if r == nil {
		return c.found(models.GatewayOnly)
	}
	// MTN shows a refund as a plain transfer under the refund's reference.
	l.Kind, l.OurRefundID = models.LineRefund, uuid.NullUUID{UUID: r.ID, Valid: true}
	l.OtherReceipt = l.RefundID == "" || l.RefundID != r.GatewayID
	ours := models.Money{Amount: r.Amount, Currency: c.payment.Currency}
	// Stripe takes a refund from the balance while it is pending, and returns it if it fails.
	kind, cameBack := models.StatusMismatch, l.Gross.IsPositive() || c.others.Returned
	switch {
	case c.comparable() && !c.money().Equal(ours):
		kind = models.AmountMismatch
	case r.Status == models.StatusFailed && cameBack, r.Status == models.StatusSucceeded && !l.Gross.IsPositive():
		return nil
	}
	f := c.found(kind)
	f.RefundID, f.Ours = r.ID, models.NewSide(string(r.Status), &ours, models.RefundPrefix+models.Hex(r.ID))
	return f
}

// refundByID finds a refund by our id or the gateway's.
func refundByID(refunds []store.CounterpartRefund, reference, gatewayID string) *store.CounterpartRefund {
	id, _ := models.ParseReference(strings.ToLower(reference))
	if i := slices.IndexFunc(refunds, func(r store.CounterpartRefund) bool { return r.ID == id || gatewayID != "" && r.GatewayID == gatewayID }); i >= 0 {
		return &refunds[i]
	}
	return nil
}

// namedRefund finds the line's refund. Where it names only the payment, its amount
// chooses among that payment's refunds. Each of them answers for one pay-out.
func (c comparison) namedRefund() *store.CounterpartRefund {
	l, named, amount := c.line, refundByID(c.payment.Refunds, c.line.Reference, c.line.RefundID), c.money().Amount
	if named != nil && (!named.Amount.Equal(amount) || l.RefundID != "" && l.RefundID == named.GatewayID) {
		return named
	}
	equal := slices.DeleteFunc(slices.Clone(c.payment.Refunds), func(r store.CounterpartRefund) bool { return !r.Amount.Equal(amount) })
	if c.others.Ahead >= len(equal) {
		return nil
	} else if named != nil || l.Kind != models.LineRefund {
		return named
	}
	if c.sameIDs && l.RefundID != "" {
		if equal = slices.DeleteFunc(equal, func(r store.CounterpartRefund) bool { return r.GatewayID != "" }); len(equal) == 0 {
			return nil
		}
	}
	likeliest := []models.Status{models.StatusSucceeded, models.StatusPending, models.StatusFailed}
	if l.Gross.IsPositive() {
		slices.Reverse(likeliest)
	}
	slices.SortStableFunc(equal, func(a, b store.CounterpartRefund) int {
		return slices.Index(likeliest, a.Status) - slices.Index(likeliest, b.Status)
	})
	return &equal[min(c.others.Ahead, len(equal)-1)]
}
