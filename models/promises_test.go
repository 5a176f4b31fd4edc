package models_test

import (
	"slices"
	"strconv"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	. "github.com/payonce/payonce/models" // the tables read better without the package's name
)

func anyObservation(t *rapid.T, s *story) Observation {
	return Observation{
		Outcome:    Outcome(rapid.IntRange(int(OutcomeUnknown), int(OutcomeCanceled)).Draw(t, "outcome")),
		Source:     rapid.SampledFrom([]Source{SourceReply, SourceWebhook, SourcePoll}).Draw(t, "source"),
		Money:      rapid.SampledFrom([]*Money{nil, zmw("50"), zmw("10")}).Draw(t, "money"),
		NextAction: rapid.SampledFrom([]*NextAction{nil, sheet}).Draw(t, "action"),
		Receipt:    rapid.SampledFrom([]string{"", "A", "B"}).Draw(t, "receipt"),
		Send:       rapid.IntRange(0, s.Sends).Draw(t, "send"),
		Seen:       rapid.SampledFrom([]Status{StatusPending, s.Status}).Draw(t, "seen"),
	}
}

var anyPause = rapid.SampledFrom([]time.Duration{time.Second, 20 * time.Second, 16 * time.Minute, 30 * time.Hour})

func TestNoOrderOfObservationsBreaksAPromise(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory("k", rapid.SampledFrom([]string{"", "pm_card"}).Draw(t, "token"))
		deduplicates, mayHaveArrived := rapid.Bool().Draw(t, "deduplicates"), map[int]bool{1: true}
		var paid, wrongAmount bool
		t.Repeat(map[string]func(*rapid.T){
			"observe": func(t *rapid.T) {
				o, was := anyObservation(t, s), s.Status
				if o.Outcome == OutcomeSucceeded {
					// A success with no amount does not take back one with the wrong amount.
					wrongAmount = wrongAmount || o.Money != nil && !o.Money.Equal(s.Money)
					paid = paid || o.Money == nil && !wrongAmount || o.Money != nil && o.Money.Equal(s.Money)
				}
				if o.Outcome == OutcomeUnsent {
					delete(mayHaveArrived, o.Send)
				}
				s.sees(o)
				if slices.Contains([]Outcome{OutcomeUnknown, OutcomeUnsent}, o.Outcome) {
					require.Equal(t, was, s.Status, "an error is no evidence")
				}
				if !was.Open() && s.Status != StatusSucceeded {
					require.Equal(t, was, s.Status, "only money undoes an end")
				}
				if s.Status.Open() && s.now.Sub(s.ExpiresAt) >= 15*time.Minute {
					flagged := s.open[Closing{Kind: StuckPending}] || s.open[Closing{Kind: AmountMismatch}]
					require.True(t, flagged && s.NeedsReview, "overdue money is in front of finance")
				}
				version := s.Version
				require.Equal(t, version, s.sees(o).Version, "a repeat changes nothing")
			},
			"wait":    func(t *rapid.T) { s.after(anyPause.Draw(t, "pause")) },
			"abandon": func(*rapid.T) { s.edit((*Change).Abandon) },
			"prompt":  func(*rapid.T) { s.edit(func(c *Change) { c.Prompt(SourceWebhook) }) },
			"resend": func(*rapid.T) {
				if s.MayResend(deduplicates, s.now) {
					mayHaveArrived[s.edit((*Change).BeginSend).Sends] = true
				}
			},
			"": func(t *rapid.T) {
				require.Equal(t, paid, s.Status == StatusSucceeded, "succeeded exactly when the gateway confirmed our money")
				require.True(t, deduplicates || len(mayHaveArrived) <= 1, "at most one charge")
				require.False(t, s.Status.Open() && s.DueAt.IsZero(), "an open payment is always due")
				require.Equal(t, s.Status == StatusFailed, s.Failure != nil)
				require.Len(t, s.entries, s.Version, "one history row for each version")
				previous := Status("")
				for i, e := range s.entries {
					require.Equal(t, []any{i + 1, previous}, []any{e.Version, e.Previous})
					previous = e.Status
				}
			},
		})
	})
}

func TestRefundsAddUpWhateverTheGatewaySays(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		s := newStory("k", "").hears(OutcomeSucceeded)
		t.Repeat(map[string]func(*rapid.T){
			"ask": func(t *rapid.T) {
				amount := rapid.SampledFrom([]string{"10", "35", "50"}).Draw(t, "amount")
				if _, err := s.RefundAmount(zmw(amount)); err == nil {
					s.refunds(t, strconv.Itoa(len(s.Refunds)), amount)
					require.False(t, s.Refundable().IsNegative(), "a request never passes the payment's amount")
				}
			},
			"observe": func(t *rapid.T) {
				o := anyObservation(t, s)
				if i := rapid.IntRange(0, len(s.Refunds)).Draw(t, "refund"); i < len(s.Refunds) {
					o.RefundID, o.Send = s.Refunds[i].ID, min(o.Send, s.Refunds[i].Sends)
					o.Seen = rapid.SampledFrom([]Status{StatusPending, s.Refunds[i].Status}).Draw(t, "seen")
				} else {
					o.GatewayID = rapid.SampledFrom([]string{"re_a", "re_b"}).Draw(t, "dashboard")
				}
				count := len(s.refundSees(o).entries)
				require.Len(t, s.refundSees(o).entries, count, "a repeat changes nothing")
			},
			"wait": func(t *rapid.T) { s.after(anyPause.Draw(t, "pause")) },
			"": func(t *rapid.T) {
				var booked decimal.Decimal
				for _, e := range s.entries {
					if e.RefundID != uuid.Nil && e.Status == StatusSucceeded {
						booked = booked.Add(e.Amount)
					}
					if e.RefundID != uuid.Nil && e.Previous == StatusSucceeded {
						booked = booked.Sub(e.Amount)
					}
				}
				require.True(t, booked.Equal(s.AmountRefunded), "history ties to amount_refunded")
				require.Equal(t, StatusSucceeded, s.Status)
				pending := slices.ContainsFunc(s.Refunds, func(r Refund) bool { return r.Status == StatusPending })
				require.Equal(t, pending, !s.DueAt.IsZero(), "a pending refund is always due")
			},
		})
	})
}

func TestAnOrderHasOneHolderAndEveryDuplicateIsFlagged(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		order := []*story{newStory("0", "")}
		change := func(t *rapid.T, edit func(*Change)) {
			s := rapid.SampledFrom(order).Draw(t, "payment")
			c := Edit(s.Payment, s.now)
			if edit(c); c.NeedsSiblings() {
				var siblings []*Payment
				for _, other := range order {
					if other != s {
						siblings = append(siblings, other.Payment)
					}
				}
				for _, changed := range c.SettleOrder(siblings) {
					order[slices.IndexFunc(order, func(s *story) bool { return s.ID == changed.ID })].keep(changed)
				}
			}
			s.keep(c)
		}
		count := func(is func(*story) bool) int {
			return len(slices.DeleteFunc(slices.Clone(order), func(s *story) bool { return !is(s) }))
		}
		holds := func(s *story) bool { return s.HoldsOrder }
		pays := func(s *story) bool { return s.Status == StatusSucceeded && s.AmountRefunded.LessThan(s.Amount) }
		t.Repeat(map[string]func(*rapid.T){
			"create": func(*rapid.T) {
				if count(holds) == 0 {
					order = append(order, newStory(strconv.Itoa(len(order)), ""))
				}
			},
			"pay":     func(t *rapid.T) { change(t, func(c *Change) { c.Observe(Observation{Outcome: OutcomeSucceeded}) }) },
			"fail":    func(t *rapid.T) { change(t, func(c *Change) { c.Observe(Observation{Outcome: OutcomeFailed}) }) },
			"abandon": func(t *rapid.T) { change(t, (*Change).Abandon) },
			"refund or undo it": func(t *rapid.T) {
				change(t, func(c *Change) {
					o := Observation{Outcome: OutcomeSucceeded, GatewayID: "re", Money: &c.Money, Seen: StatusFailed}
					if c.AmountRefunded.IsPositive() {
						o.Outcome, o.Seen = OutcomeFailed, StatusSucceeded
					}
					c.ObserveRefund(o)
				})
			},
			"": func(t *rapid.T) {
				wanted := count(func(s *story) bool { return pays(s) || s.Status.Open() && !s.Abandoned })
				require.Equal(t, min(wanted, 1), count(holds))
				require.Equal(t, max(count(pays)-1, 0), count(func(s *story) bool { return s.open[Closing{Kind: DuplicatePayment}] }))
				if count(pays) > 0 {
					require.Zero(t, count(func(s *story) bool { return s.MayResend(true, s.now.Add(time.Minute)) }), "a paid order is not sent again")
				}
			},
		})
	})
}
