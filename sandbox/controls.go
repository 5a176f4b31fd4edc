package sandbox

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// ErrNoCharge means that no gateway has a charge with that reference.
var ErrNoCharge = errors.New("no gateway has a charge with that reference")

func unknownDriver(driver string) error {
	return fmt.Errorf("%q is not a driver; use one of %s", driver, strings.Join(slices.Sorted(maps.Keys(Names)), ", "))
}

// withGateway panics on an unknown driver, which is a mistake in the calling code.
func (s *Sandbox) withGateway(driver string, use func(*gateway)) {
	g := s.gateways[driver]
	if g == nil {
		panic("sandbox: " + unknownDriver(driver).Error())
	}
	s.locked(func() { use(g) })
}

// withCharge acts on the payment's first charge that has the preferred status, or else its latest.
func (s *Sandbox) withCharge(reference, preferred string, act func(*charge) error) (err error) {
	s.locked(func() {
		charges := s.chargesFor(reference)
		if i := slices.IndexFunc(charges, func(ch *charge) bool { return ch.Status == preferred }); i >= 0 {
			err = act(charges[i])
		} else if len(charges) > 0 {
			err = act(charges[len(charges)-1])
		} else {
			err = ErrNoCharge
		}
	})
	return err
}

// SetWebhookURL registers the one URL that Stripe, Airtel, Paystack or pawaPay
// calls. MTN and M-Pesa take a URL with each request instead.
func (s *Sandbox) SetWebhookURL(driver, url string) {
	s.withGateway(driver, func(g *gateway) { g.webhookURL = url })
}

// Charges returns what the gateways made for one payment, oldest first. Here and
// in the other controls, reference is the payment's id in any spelling.
func (s *Sandbox) Charges(reference string) (charges []Charge) {
	s.locked(func() { charges = snapshots(s.chargesFor(reference)) })
	return charges
}

// AllCharges returns every charge, oldest first.
func (s *Sandbox) AllCharges() (charges []Charge) {
	s.locked(func() { charges = snapshots(s.charges) })
	return charges
}

// Approve has the payer pay. On a failed charge that is a late success.
func (s *Sandbox) Approve(reference string) error {
	return s.withCharge(reference, Pending, func(ch *charge) error { return s.decide(ch, Succeeded) })
}

// Decline has the payer, or their bank, refuse.
func (s *Sandbox) Decline(reference string) error {
	return s.withCharge(reference, Pending, func(ch *charge) error { return s.decide(ch, Failed) })
}

func (s *Sandbox) decide(ch *charge, status string) error {
	if ch.Status == status {
		return nil
	}
	if ch.Status == Succeeded || ch.Status == Canceled {
		return wrongStatus(ch)
	}
	s.settle(ch, status)
	return nil
}

func wrongStatus(ch *charge) error { return fmt.Errorf("the charge's status is %s", ch.Status) }

// RefundInDashboard has the merchant's staff refund at the gateway, past the API.
func (s *Sandbox) RefundInDashboard(reference, amount string) error {
	return s.withCharge(reference, Succeeded, func(ch *charge) error {
		if ch.Status != Succeeded {
			return wrongStatus(ch)
		}
		value, valid := parseAmount(amount)
		if !valid || value.GreaterThan(ch.refundable()) {
			return fmt.Errorf("amount must be a decimal above zero and at most %s", ch.refundable())
		}
		r := &refund{Refund: Refund{ID: s.gateways[ch.Gateway].protocol.refundID(), Amount: value}}
		s.openRefund(ch, r)
		r.Status = Succeeded
		s.announceRefund(r)
		return nil
	})
}

// SettleRefund sets a refund's status, whatever it was. refundReference is the
// merchant's id for it or the gateway's. If it is empty, or the gateway keeps no
// merchant's id, the latest refund is meant.
func (s *Sandbox) SettleRefund(reference, refundReference, status string) error {
	if !slices.Contains([]string{Pending, Succeeded, Failed}, status) {
		return errors.New("status must be pending, succeeded or failed")
	}
	return s.withCharge(reference, Succeeded, func(ch *charge) error {
		i := slices.IndexFunc(ch.refunds, func(r *refund) bool {
			return r.ID == refundReference || r.Reference != "" && sameReference(r.Reference, refundReference)
		})
		if i < 0 && (refundReference == "" || ch.Gateway == Airtel || ch.Gateway == MPesa) {
			i = len(ch.refunds) - 1
		}
		if i < 0 {
			return errors.New("the charge has no such refund")
		}
		s.settleRefund(ch.refunds[i], status)
		return nil
	})
}

// disputable is a protocol whose payers can dispute a charge.
type disputable interface {
	disputeCallbacks(ch *charge, forged bool) []callback
}

// Dispute has the cardholder dispute a charge at Stripe or Paystack.
func (s *Sandbox) Dispute(reference string) error {
	return s.withCharge(reference, Succeeded, s.dispute)
}

func (s *Sandbox) dispute(ch *charge) error {
	g := s.gateways[ch.Gateway]
	cards, hasDisputes := g.protocol.(disputable)
	switch {
	case !hasDisputes:
		return fmt.Errorf("%s has no disputes", ch.Gateway)
	case ch.Status != Succeeded:
		return wrongStatus(ch)
	case ch.disputed:
		return errors.New("the charge is already disputed")
	}
	ch.disputed = true
	s.book(entryDispute, ch, nil)
	s.announce(g, ch.is, notEarly, func(forged bool) []callback { return cards.disputeCallbacks(ch, forged) })
	return nil
}

// ResendCallback announces a charge's present status again, even where its test
// value says that no callback comes. Callback faults apply.
func (s *Sandbox) ResendCallback(reference string) error {
	return s.withCharge(reference, Succeeded, func(ch *charge) error {
		s.announceCharge(ch)
		return nil
	})
}

// ExpireTokens ends a gateway's access tokens early.
func (s *Sandbox) ExpireTokens(driver string) {
	s.withGateway(driver, func(g *gateway) { clear(g.tokens) })
}

// TokensIssued counts the access tokens that a gateway has handed out.
func (s *Sandbox) TokensIssued(driver string) (count int) {
	s.withGateway(driver, func(g *gateway) { count = g.tokensMade })
	return count
}

// ForgetIdempotencyKeys does what 24 hours do at Stripe: an old key charges again.
func (s *Sandbox) ForgetIdempotencyKeys() {
	s.withGateway(Stripe, func(g *gateway) { clear(g.keys) })
}

// Requests counts the calls of one operation that reached a gateway, refused and
// faulted ones included. An empty op counts all API calls; OpCallback counts the
// callbacks that it raised.
func (s *Sandbox) Requests(driver, op string) (count int) {
	s.withGateway(driver, func(g *gateway) {
		for counted, n := range g.requests {
			if counted == op || op == "" && counted != OpCallback {
				count += n
			}
		}
	})
	return count
}
