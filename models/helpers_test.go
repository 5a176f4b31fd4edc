package models_test

import (
	"flag"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	. "github.com/payonce/payonce/models" // the tables read better without the package's name
)

func TestMain(m *testing.M) {
	// The command line can still choose another seed, or more checks.
	_ = flag.Set("rapid.seed", "20270104")
	_ = flag.Set("rapid.checks", "1500")
	_ = flag.Set("rapid.nofailfile", "true")
	m.Run()
}

var (
	start   = time.Date(2027, 1, 4, 10, 0, 0, 0, time.UTC)
	account = uuid.MustParse("7d1f0a52-6a1e-4f0b-8a55-3f2e9b7c41d6")
	sheet   = &NextAction{Type: ActionUseSDK, Step: StepCollect, ClientSecret: "secret"}
)

func zmw(amount string) *Money {
	money, err := ParseMoney(amount, "ZMW")
	if err != nil {
		panic(err)
	}
	return &money
}

// story is one payment with all that has been written about it.
type story struct {
	*Payment
	now     time.Time
	entries []Entry
	open    map[Closing]bool
}

func newStory(key, token string) *story {
	s := &story{now: start, open: map[Closing]bool{}}
	s.keep(Create(&Payment{
		ID: PaymentID(account, key), AccountID: account, Gateway: "g", Money: *zmw("50.00"), OrderID: "order",
		ExpiresAt: start.Add(DefaultLifetime), Details: Details{Method: MethodCard, Token: token},
	}, account, start))
	return s
}

func (s *story) keep(c *Change) {
	c.Finish(2 * time.Second)
	c.Revision++
	s.Payment, s.entries = &c.Payment, append(s.entries, c.Entries...)
	for _, f := range c.Opened {
		s.open[Closing{Kind: f.Kind, Subject: f.Subject}] = true
	}
	for _, closing := range c.Closed {
		delete(s.open, Closing{Kind: closing.Kind, Subject: closing.Subject})
	}
}

func (s *story) edit(change func(*Change)) *story {
	c := Edit(s.Payment, s.now)
	change(c)
	s.keep(c)
	return s
}

func (s *story) after(d time.Duration) *story {
	s.now = s.now.Add(d)
	return s
}

func (s *story) sees(o Observation) *story {
	if o.Source == "" {
		o.Source = SourcePoll
	}
	return s.edit(func(c *Change) {
		c.Observe(o)
		c.Checked(c.Prompts, true)
	})
}

func (s *story) hears(outcome Outcome) *story {
	return s.sees(Observation{Outcome: outcome, Seen: s.Status})
}

func (s *story) answers(outcome Outcome) *story {
	return s.sees(Observation{Outcome: outcome, Source: SourceReply, Send: s.Sends})
}

func (s *story) refunds(t require.TestingT, key, amount string) uuid.UUID {
	id := RefundID(account, key)
	taken, err := s.RefundAmount(zmw(amount))
	require.NoError(t, err)
	s.edit(func(c *Change) { c.AddRefund(id, id, taken) })
	return id
}

func (s *story) refundSees(o Observation) *story {
	return s.edit(func(c *Change) { c.ObserveRefund(o) })
}

func (s *story) flags() []DiscrepancyKind {
	var kinds []DiscrepancyKind
	for open := range s.open {
		kinds = append(kinds, open.Kind)
	}
	return kinds
}
