package models_test

import (
	"testing"
	"time"

	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	. "github.com/payonce/payonce/models" // the tables read better without the package's name
)

func TestTransitions(t *testing.T) {
	const expiry, quiet = DefaultLifetime, 16 * time.Minute
	shown := Observation{Outcome: OutcomeNeedsAction, NextAction: sheet}
	paid := func(receipt string) Observation { return Observation{Outcome: OutcomeSucceeded, Receipt: receipt} }
	for name, tt := range map[string]struct {
		sheet  bool
		events func(*story)
		want   Status
		flags  []DiscrepancyKind
		review bool
	}{
		"errors change nothing":    {want: StatusPending, events: func(s *story) { s.answers(OutcomeUnknown).hears(OutcomeUnknown) }},
		"the only send is refused": {want: StatusFailed, events: func(s *story) { s.answers(OutcomeRefused) }},
		"a resend is refused": {want: StatusPending, events: func(s *story) {
			s.answers(OutcomeUnknown).edit((*Change).BeginSend).answers(OutcomeRefused)
		}},
		"a resend is refused after a send that never left": {want: StatusFailed, events: func(s *story) {
			s.answers(OutcomeUnsent).edit((*Change).BeginSend).answers(OutcomeRefused)
		}},
		"recording 'unsent' twice does not excuse a second send": {want: StatusPending, events: func(s *story) {
			s.answers(OutcomeUnknown).edit((*Change).BeginSend).answers(OutcomeUnsent).answers(OutcomeUnsent).
				edit((*Change).BeginSend).answers(OutcomeRefused)
		}},
		"not found at expiry, too soon after the send": {want: StatusPending, flags: []DiscrepancyKind{StuckPending}, review: true, events: func(s *story) {
			s.answers(OutcomeUnknown).after(expiry).hears(OutcomeNotFound)
		}},
		"not found long after the send": {want: StatusExpired, events: func(s *story) {
			s.answers(OutcomeUnknown).after(expiry).hears(OutcomeNotFound).after(quiet).hears(OutcomeNotFound)
		}},
		"not found, though once acknowledged": {want: StatusPending, flags: []DiscrepancyKind{StuckPending}, review: true, events: func(s *story) {
			s.answers(OutcomePending).after(100 * time.Hour).hears(OutcomeNotFound)
		}},
		"a stuck payment ends": {want: StatusSucceeded, events: func(s *story) {
			s.after(expiry).hears(OutcomePending).hears(OutcomeSucceeded)
		}},
		"paid after failing": {want: StatusSucceeded, flags: []DiscrepancyKind{LateSuccess}, events: func(s *story) {
			s.hears(OutcomeFailed).hears(OutcomeSucceeded)
		}},
		"another amount": {want: StatusPending, flags: []DiscrepancyKind{AmountMismatch}, review: true, events: func(s *story) {
			s.sees(Observation{Outcome: OutcomeSucceeded, Money: zmw("0.50")})
		}},
		"another amount is not counted again at expiry": {want: StatusPending, flags: []DiscrepancyKind{AmountMismatch}, review: true, events: func(s *story) {
			s.sees(Observation{Outcome: OutcomeSucceeded, Money: zmw("0.50")}).after(expiry).hears(OutcomeUnknown)
		}},
		"another currency": {want: StatusPending, flags: []DiscrepancyKind{AmountMismatch}, review: true, events: func(s *story) {
			s.sees(Observation{Outcome: OutcomeSucceeded, Money: &Money{s.Amount, "GHS"}})
		}},
		"a stale failure after success": {want: StatusSucceeded, events: func(s *story) {
			s.hears(OutcomeSucceeded).sees(Observation{Outcome: OutcomeFailed, Seen: StatusPending})
		}},
		"a fresh failure after success": {want: StatusSucceeded, flags: []DiscrepancyKind{StatusMismatch}, events: func(s *story) {
			s.hears(OutcomeSucceeded).hears(OutcomeFailed)
		}},
		"the gateway thinks again": {want: StatusSucceeded, events: func(s *story) {
			s.hears(OutcomeSucceeded).hears(OutcomeFailed).hears(OutcomeSucceeded)
		}},
		"a second receipt": {want: StatusSucceeded, flags: []DiscrepancyKind{DuplicatePayment}, events: func(s *story) {
			s.sees(paid("A")).sees(paid("A")).sees(paid("B"))
		}},
		"a failure of another of the gateway's objects": {want: StatusPending, events: func(s *story) {
			s.sees(Observation{Outcome: OutcomePending, GatewayID: "pi_1"}).sees(Observation{Outcome: OutcomeCanceled, GatewayID: "pi_2"})
		}},
		"a token is declined":          {want: StatusFailed, events: func(s *story) { s.answers(OutcomeDeclined) }},
		"declined with the secret out": {want: StatusRequiresAction, events: func(s *story) { s.sees(shown).hears(OutcomeDeclined) }},
		"declined with the secret out, then canceled": {want: StatusFailed, events: func(s *story) {
			s.sees(shown).hears(OutcomeDeclined).hears(OutcomeCanceled)
		}},
		"declined inside the sheet": {sheet: true, want: StatusRequiresAction, events: func(s *story) { s.sees(shown).hears(OutcomeDeclined) }},
		"canceled at expiry":        {sheet: true, want: StatusExpired, events: func(s *story) { s.sees(shown).after(expiry).hears(OutcomeCanceled) }},
		"expiry alone ends nothing": {sheet: true, want: StatusRequiresAction, flags: []DiscrepancyKind{StuckPending}, review: true, events: func(s *story) {
			s.sees(shown).after(expiry + quiet).hears(OutcomeUnknown)
		}},
		"the link may still come": {sheet: true, want: StatusPending, events: func(s *story) { s.hears(OutcomeNeedsAction) }},
		"the link was lost":       {sheet: true, want: StatusExpired, events: func(s *story) { s.answers(OutcomeUnknown).hears(OutcomeNeedsAction) }},
	} {
		t.Run(name, func(t *testing.T) {
			s := newStory("k", map[bool]string{false: "pm_card"}[tt.sheet])
			tt.events(s)
			assert.Equal(t, tt.want, s.Status)
			assert.ElementsMatch(t, tt.flags, s.flags())
			assert.Equal(t, tt.review, s.NeedsReview)
		})
	}
}

func TestResendOnlyWhereItCannotChargeTwice(t *testing.T) {
	s := newStory("k", "")
	assert.False(t, s.MayResend(true, s.now), "the first send is in flight")
	s.after(SendWindow)
	assert.True(t, s.MayResend(true, s.now))
	assert.False(t, s.MayResend(false, s.now), "a crash may have come after the send")
	assert.False(t, s.MayResend(true, s.ExpiresAt))
	assert.True(t, s.answers(OutcomeUnsent).MayResend(false, s.now))
	assert.False(t, s.edit((*Change).Abandon).MayResend(true, s.now))
}

func TestChecksBackOffWithAge(t *testing.T) {
	s := newStory("k", "").edit(func(c *Change) { c.Observe(Observation{Outcome: OutcomePending, Send: 1}) })
	assert.Equal(t, start.Add(2*time.Second), s.DueAt)
	for _, tt := range [][2]time.Duration{{time.Second, 2 * time.Second}, {time.Minute, 12 * time.Second}, {99 * time.Hour, time.Hour}} {
		age, longest := tt[0], tt[1]
		s.now = start.Add(age)
		assert.WithinRange(t, s.hears(OutcomePending).DueAt, s.now.Add(longest*4/5), s.now.Add(longest))
	}
	assert.Zero(t, s.hears(OutcomeSucceeded).DueAt)
}

func TestACallbackDuringAQueryIsNotLost(t *testing.T) {
	s := newStory("k", "").hears(OutcomeFailed)
	promptsWhenAsked := s.Prompts
	s.edit(func(c *Change) { c.Prompt(SourceWebhook) })
	s.edit(func(c *Change) { c.Checked(promptsWhenAsked, true) })
	assert.Equal(t, s.now, s.DueAt)
	s.edit(func(c *Change) { c.Checked(c.Prompts, false) })
	assert.True(t, s.DueAt.After(s.now), "an unanswered query is tried again later")
	assert.Zero(t, s.edit(func(c *Change) { c.Checked(c.Prompts, true) }).DueAt)
}

func TestGatewayTextIsMadeStorable(t *testing.T) {
	s := newStory("k", "").sees(Observation{Outcome: OutcomeSucceeded, Receipt: "a\x00\xff", Evidence: "\x00"})
	assert.Equal(t, "a\uFFFD\uFFFD", s.Receipt)
	assert.Equal(t, "\uFFFD", s.entries[1].Evidence)
}

func TestAPersonDecides(t *testing.T) {
	stuck := func() *story { return newStory("k", "").after(time.Hour).hears(OutcomePending) }
	decide := func(s *story, settle Status, receipt string) (err error) {
		s.edit(func(c *Change) {
			err = c.Decide(Decision{Closing: Closing{Kind: StuckPending, By: "Finance", Note: "asked"}, Settle: settle, Receipt: receipt})
		})
		return err
	}
	s := stuck()
	assert.Equal(t, CodeInvalid, CodeOf(decide(s, StatusSucceeded, " ")))
	require.NoError(t, decide(s, StatusSucceeded, "R1"))
	assert.Equal(t, []any{StatusSucceeded, SourcePerson, "R1", false}, []any{s.Status, s.ResolvedBy, s.Receipt, s.NeedsReview})
	assert.Equal(t, CodeConflict, CodeOf(decide(s, StatusFailed, "")))

	s = stuck()
	require.NoError(t, decide(s, StatusFailed, ""))
	assert.NotZero(t, s.DueAt, "a person can be wrong, so checks go on")
	assert.Equal(t, []DiscrepancyKind{LateSuccess}, s.hears(OutcomeSucceeded).flags())

	s = stuck()
	require.NoError(t, decide(s, "", ""))
	assert.Empty(t, s.hears(OutcomePending).flags(), "the same evidence does not undo a resolution")
	assert.Equal(t, []DiscrepancyKind{StuckPending}, s.after(7*24*time.Hour).hears(OutcomePending).flags(), "a note does not hide open money for ever")
}

func TestRefunds(t *testing.T) {
	s := newStory("k", "")
	_, err := s.RefundAmount(nil)
	assert.Equal(t, CodeNotRefundable, CodeOf(err))

	id := s.hears(OutcomeSucceeded).refunds(t, "r", "35.00")
	_, err = s.RefundAmount(zmw("15.01"))
	assert.Equal(t, CodeExceedsBalance, CodeOf(err), "a pending refund counts")
	s.refundSees(Observation{RefundID: id, Outcome: OutcomeSucceeded, GatewayID: "re_1"})
	assert.Equal(t, "35.00", s.View().AmountRefunded)

	dashboard := Observation{Outcome: OutcomeSucceeded, GatewayID: "re_2", Money: zmw("15")}
	s.refundSees(dashboard).refundSees(dashboard)
	assert.Equal(t, "50.00", s.View().AmountRefunded)
	assert.False(t, s.HoldsOrder)

	s.refundSees(Observation{RefundID: id, Outcome: OutcomeFailed, Seen: StatusPending})
	assert.Equal(t, StatusSucceeded, s.Refund(id).Status, "a stale answer")
	s.refundSees(Observation{GatewayID: "re_1", Outcome: OutcomeFailed, Seen: StatusSucceeded})
	assert.Equal(t, StatusFailed, s.Refund(id).Status)
	assert.Equal(t, "35", s.Refundable().String())
	assert.Equal(t, []DiscrepancyKind{RefundReversed}, s.flags())
}

func TestANoteHidesOnlyWhatWasAlreadyOverdue(t *testing.T) {
	s := newStory("k", "").after(time.Hour).hears(OutcomePending).edit(func(c *Change) {
		require.NoError(t, c.Decide(Decision{Closing: Closing{Kind: StuckPending, By: "Finance", Note: "asked"}}))
	})
	id := s.hears(OutcomeSucceeded).refunds(t, "r", "35.00")
	assert.Equal(t, []DiscrepancyKind{StuckPending}, s.after(time.Hour).refundSees(Observation{RefundID: id}).flags())
}

func TestARefundThatAPersonFailedIsStillAskedAbout(t *testing.T) {
	s := newStory("k", "").hears(OutcomeSucceeded)
	id := s.refunds(t, "r", "35.00")
	s.after(time.Hour).refundSees(Observation{RefundID: id}).edit(func(c *Change) {
		stuck := Closing{Kind: StuckPending, Subject: c.Refund(id).PublicID(), By: "Finance", Note: "asked"}
		require.NoError(t, c.Decide(Decision{Closing: stuck, RefundID: id, Settle: StatusFailed}))
	})
	assert.NotZero(t, s.DueAt, "a person can be wrong, and the payer would be repaid twice")
	assert.False(t, s.Refund(id).MayResend(true, s.now))

	paidOut := *s
	assert.Zero(t, s.after(7*24*time.Hour).refundSees(Observation{RefundID: id}).DueAt)
	paidOut.refundSees(Observation{RefundID: id, Outcome: OutcomeSucceeded, Seen: StatusFailed})
	assert.Equal(t, []DiscrepancyKind{RefundReversed}, paidOut.flags())
	assert.Zero(t, paidOut.DueAt)
}

func TestADisputePutsItsOwnAmountAtStake(t *testing.T) {
	s := newStory("k", "").hears(OutcomeSucceeded)
	for want, disputed := range map[string]Money{"ZMW 20.00": *zmw("20"), "ZMW 50.00": {zmw("2").Amount, "USD"}} {
		c := Edit(s.Payment, s.now)
		c.Dispute(Dispute{ID: "dp_1", Money: disputed})
		assert.Equal(t, want, c.Opened[0].String())
	}
}

func TestALateEventDoesNotReopenAWonDispute(t *testing.T) {
	s := newStory("k", "").hears(OutcomeSucceeded)
	dispute := func(won bool) []DiscrepancyKind {
		return s.edit(func(c *Change) { c.Dispute(Dispute{ID: "dp_1", Won: won}) }).flags()
	}
	assert.Equal(t, []DiscrepancyKind{Disputed}, dispute(false))
	assert.Empty(t, dispute(true))
	assert.Empty(t, dispute(false))
}

func TestARefundThatNobodyCanAskAboutSoonReachesFinance(t *testing.T) {
	s := newStory("k", "").hears(OutcomeSucceeded)
	id := s.refunds(t, "r", "50")
	s.refundSees(Observation{RefundID: id, Outcome: OutcomePending, Send: 1}).after(15 * time.Minute)
	assert.Empty(t, s.refundSees(Observation{RefundID: id, Outcome: OutcomePending}).flags(), "the gateway is working on it")
	assert.Equal(t, []DiscrepancyKind{StuckPending}, s.refundSees(Observation{RefundID: id}).flags())
}
