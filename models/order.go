package models

import "slices"

// At most one payment holds an order, and the database refuses a new one while
// any does. The holder can succeed without a look at the others: a payment that
// pays an order it does not hold must first take the order or meet its holder.

func (p *Payment) paysOrder() bool {
	return p.Status == StatusSucceeded && p.AmountRefunded.LessThan(p.Amount)
}

func (p *Payment) wantsOrder() bool { return p.paysOrder() || p.Status.Open() && !p.Abandoned }

// NeedsSiblings reports whether the change must go through SettleOrder.
func (c *Change) NeedsSiblings() bool {
	if c.OrderID == "" || c.paysOrder() == c.before.paysOrder() {
		return false
	}
	return c.paysOrder() != c.before.HoldsOrder
}

// SettleOrder decides who holds the order now that c has begun or ceased to pay
// it. It returns the changes to its siblings, which commit with c or not at all.
func (c *Change) SettleOrder(siblings []*Payment) []*Change {
	if !c.paysOrder() {
		return c.handOver(siblings)
	}
	var changes []*Change
	c.HoldsOrder = true
	for _, sibling := range siblings {
		s := Edit(sibling, c.now)
		switch {
		case s.HoldsOrder && s.paysOrder():
			c.HoldsOrder, c.DuplicateOf, s.touched = false, s.ID, true
			c.flagPayment(DuplicatePayment, "", NewSide(string(s.Status), &s.Money, s.PublicID()))
		case s.Status.Open():
			s.HoldsOrder, s.Superseded, s.timing = false, true, atOnce
		default:
			continue
		}
		changes = append(changes, s)
	}
	return changes
}

// handOver passes a refunded payment's order to one that has paid it, or else may yet.
func (c *Change) handOver(siblings []*Payment) []*Change {
	i := slices.IndexFunc(siblings, (*Payment).paysOrder)
	if i < 0 {
		i = slices.IndexFunc(siblings, (*Payment).wantsOrder)
	}
	if i < 0 {
		return nil
	}
	heir := Edit(siblings[i], c.now)
	heir.HoldsOrder = true
	heir.unflag(DuplicatePayment, "", "The order's other payment was refunded in full.")
	return []*Change{heir}
}
