package finance_test

import (
	"fmt"
	"slices"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/require"
	"pgregory.net/rapid"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// happening is what the test knows to have happened, without asking the database.
type happening struct {
	at, born time.Time
	movement finance.Movement
	models.Money
}

// scribe writes histories through the state machine, each payment from its own start, so the clock keeps going back.
type scribe struct {
	store    *store.Store
	clock    *clock.Clock
	accounts []store.Account
}

// Havana's clocks skip midnight on 8 March 2026 and repeat it on 1 November.
var weeks = []time.Time{time.Date(2026, 3, 5, 0, 0, 0, 0, time.UTC), time.Date(2026, 10, 29, 0, 0, 0, 0, time.UTC)}

func TestAnyHistoryTiesForAnyCut(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "America/Havana", "2027-06-01T12:00:00Z")
	b.NewAccount("second")
	replicas := []*apptest.Replica{b.Replica}
	b.zone = mustZone(t, "Asia/Kathmandu")
	replicas = append(replicas, b.AddReplica(), b.AddReplica())
	s := scribe{clock: &clock.Clock{}}
	var err error
	s.store, err = store.Open(t.Context(), b.DatabaseURL, s.clock)
	require.NoError(t, err)
	t.Cleanup(s.store.Close)
	s.accounts, err = s.store.Accounts(t.Context())
	require.NoError(t, err)

	rapid.Check(t, func(t *rapid.T) {
		gateway := "past-" + uuid.NewString() // no replica serves it, so nothing else changes its payments
		start, replica := rapid.SampledFrom(weeks).Draw(t, "week"), rapid.SampledFrom(replicas).Draw(t, "replica")
		var truth []happening
		for range rapid.IntRange(4, 14).Draw(t, "payments") {
			truth = append(truth, s.writePayment(t, gateway, start)...)
			if rapid.IntRange(0, 3).Draw(t, "roll up") == 0 {
				require.NoError(t, replica.App.Finance.RollUp(t.Context()))
			}
		}
		cuts := rapid.SliceOfNDistinct(rapid.IntRange(1, 9), 1, 3, rapid.ID).Draw(t, "cuts")
		slices.Sort(cuts)
		closing := map[string]string{}
		for i, end := range append(cuts, 20) {
			date := func(day int) string { return start.AddDate(0, 0, day).Format(time.DateOnly) }
			checkPeriod(t, replica.As(b.FinanceKey), gateway, date(append([]int{-2}, cuts...)[i]), date(end-1), replica.App.Config.Timezone, truth, closing)
		}
	})
}

func (s scribe) writePayment(t *rapid.T, gateway string, start time.Time) (truth []happening) {
	money := models.Money{Currency: rapid.SampledFrom([]string{"ZMW", "UGX"}).Draw(t, "currency")}
	money.Amount = decimal.New(rapid.Int64Range(4, 99_999_999_999).Draw(t, "amount"), -models.Digits(money.Currency))
	part := models.Money{Amount: money.Amount.Div(decimal.NewFromInt(4)).Truncate(models.Digits(money.Currency)), Currency: money.Currency}
	// Half of all times are within a quarter of an hour of a midnight in one of the zones.
	quarter := rapid.OneOf(rapid.IntRange(0, 95), rapid.SampledFrom([]int{15, 16, 19, 20, 72, 73}))
	times := rapid.SliceOfN(rapid.Custom(func(t *rapid.T) time.Time {
		return start.AddDate(0, 0, rapid.IntRange(0, 8).Draw(t, "day")).Add(time.Duration(quarter.Draw(t, "quarter")) * 15 * time.Minute)
	}), 2, 7).Draw(t, "times")
	slices.SortFunc(times, time.Time.Compare)
	p := &models.Payment{ID: uuid.New(), AccountID: rapid.SampledFrom(s.accounts).Draw(t, "account").ID, Gateway: gateway, Money: money, ExpiresAt: times[0].Add(24 * time.Hour)}
	for i, at := range times {
		s.clock.Set(at.Add(time.Second))
		note := func(m finance.Movement, money models.Money) { truth = append(truth, happening{at, times[0], m, money}) }
		c := models.Edit(p, at)
		o := models.Observation{Source: models.SourcePoll, Seen: p.Status, Outcome: rapid.SampledFrom([]models.Outcome{
			models.OutcomeSucceeded, models.OutcomeFailed, models.OutcomeCanceled, models.OutcomePending, models.OutcomeNeedsAction,
		}).Draw(t, "outcome"), NextAction: &models.NextAction{Type: models.ActionRedirect}}
		switch {
		case i == 0:
			c = models.Create(p, uuid.New(), at)
			note(finance.Created, money)
		case p.Status == models.StatusSucceeded:
			o.GatewayID, o.Money = rapid.SampledFrom([]string{"first", "second"}).Draw(t, "refund"), &part
			o.Outcome = rapid.SampledFrom([]models.Outcome{models.OutcomeSucceeded, models.OutcomeFailed, models.OutcomePending}).Draw(t, "its outcome")
			if known := p.ObservedRefund(o); known != nil {
				o.Seen = known.Status
			}
			if c.ObserveRefund(o); c.AmountRefunded.GreaterThan(p.AmountRefunded) {
				note(finance.Refunded, part)
			} else if c.AmountRefunded.LessThan(p.AmountRefunded) {
				note(finance.RefundReversed, part)
			}
		default:
			if c.Observe(o); p.Status.Open() && !c.Status.Open() {
				note(finance.Movement(c.Status), money)
			} else if c.Status == models.StatusSucceeded {
				note(finance.LateSucceeded, money)
			}
		}
		c.Finish(time.Second)
		require.NoError(t, s.store.Save(c))
		p = &c.Payment
	}
	return truth
}

func checkPeriod(t *rapid.T, c *apptest.Caller, gateway, from, to string, zone *time.Location, truth []happening, closing map[string]string) {
	period := "from=" + from + "&to=" + to
	report, lines := reportOf(c, period), map[finance.Movement][]finance.Transaction{}
	path := "/v1/reports/transactions?gateway=" + gateway + "&" + period
	for _, line := range everyPage[finance.Transaction](c, path+"&limit=9") {
		lines[line.Movement] = append(lines[line.Movement], line)
	}
	for _, m := range []finance.Movement{finance.OpeningPending, finance.ClosingPending, finance.Collected} {
		lines[m] = apptest.List[finance.Transaction](c.Get(path + "&movement=" + string(m)))
	}
	for _, currency := range []string{"ZMW", "UGX"} {
		var row finance.Row // a row that is left out is all zeros
		if i := slices.IndexFunc(report.Rows, func(r finance.Row) bool { return r.Gateway == gateway && r.Currency == currency }); i >= 0 {
			row = report.Rows[i]
		}
		want := expectedFigures(truth, currency, from, to, zone)
		for _, m := range finance.Movements {
			var sum tally
			for _, line := range lines[m] {
				if line.Currency == currency {
					sum = sum.plus(1, line.Amount.Decimal)
				}
			}
			require.Equal(t, want[string(m)].String(), tallyOf(row.Figure(m)).String(), "%s %s %s", m, currency, period)
			require.Equal(t, sum.String(), tallyOf(row.Figure(m)).String(), "the transactions behind %s", m)
		}
		for _, band := range row.OpenByAge {
			require.Equal(t, want[band.Days].String(), tallyOf(band.Figure).String(), "open for %s days", band.Days)
		}
		rolled := tallyOf(row.OpeningPending).plus(row.Created.Count, row.Created.Amount.Decimal)
		for _, ended := range []finance.Figure{row.Succeeded, row.Failed, row.Canceled, row.Expired} {
			rolled = rolled.plus(-ended.Count, ended.Amount.Neg())
		}
		require.Equal(t, rolled.String(), tallyOf(row.ClosingPending).String(), "the roll-forward")
		if before, ok := closing[currency]; ok {
			require.Equal(t, before, tallyOf(row.OpeningPending).String(), "the last period's closing")
		}
		closing[currency] = rolled.String()
	}
}

// expectedFigures is keyed by movement and by age band.
func expectedFigures(truth []happening, currency, from, to string, zone *time.Location) map[string]tally {
	want := map[string]tally{}
	for _, h := range truth {
		date := h.at.In(zone).Format(time.DateOnly)
		if h.Currency != currency || date > to {
			continue
		}
		add := func(name finance.Movement, sign int64) {
			want[string(name)] = want[string(name)].plus(sign, h.Amount.Mul(decimal.NewFromInt(sign)))
		}
		opens := map[string]int64{"created": 1, "succeeded": -1, "failed": -1, "canceled": -1, "expired": -1}[string(h.movement)]
		last, _ := time.Parse(time.DateOnly, to)
		born, _ := time.Parse(time.DateOnly, h.born.In(zone).Format(time.DateOnly))
		band := slices.IndexFunc([]int{0, 3, 7, 30}, func(oldest int) bool { return int(last.Sub(born).Hours())/24 <= oldest })
		add(finance.Movement([]string{"0", "1-3", "4-7", "8-30"}[band]), opens)
		add(finance.ClosingPending, opens)
		if date < from {
			add(finance.OpeningPending, opens)
		} else if add(h.movement, 1); h.movement == finance.Succeeded || h.movement == finance.LateSucceeded {
			add(finance.Collected, 1)
		}
	}
	return want
}

type tally struct {
	count  int64
	amount decimal.Decimal
}

func tallyOf(f finance.Figure) tally { return tally{f.Count, f.Amount.Decimal} }

func (t tally) plus(count int64, amount decimal.Decimal) tally {
	return tally{t.count + count, t.amount.Add(amount)}
}

func (t tally) String() string { return fmt.Sprint(t.count, " / ", t.amount) }
