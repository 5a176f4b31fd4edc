package gatewaytest

import (
	"context"
	"net/http"
	"slices"
	"sync"
	"testing"
	"time"

	"github.com/shopspring/decimal"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

type check func(*testing.T, *Rig)

// Run is the suite.
func Run(t *testing.T, spec Spec) {
	checks := map[string]check{
		"approve": approve, "decline": decline, "refusal": refusal, "waiting payer": waitingPayer,
		"repeat": repeat, "units": units, "wrong amount": wrongAmount, "never sent": neverSent,
		"unreachable": unreachable, "time-out": timeOut, "error after charging": errorAfterCharging,
		"query errors": queryErrors, "token death": tokenDeath, "token outage": tokenOutage, "verify": verify,
		"refund": refund, "refund repeat": refundRepeat, "refund never sent": refundNeverSent,
	}
	for _, cut := range []string{sandbox.CutBefore, sandbox.CutAfter, sandbox.CutMidReply} {
		for connection, reused := range map[string]bool{"first": false, "reused": true} {
			checks["payment "+cut+" on a "+connection+" connection"] = cutPayment(cut, reused)
			checks["refund "+cut+" on a "+connection+" connection"] = cutRefund(cut, reused)
		}
	}
	for name, check := range checks {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			check(t, NewRig(t, spec))
		})
	}
}

// final are the outcomes that end a payment, or could.
var final = []models.Outcome{models.OutcomeSucceeded, models.OutcomeRefused, models.OutcomeFailed, models.OutcomeDeclined, models.OutcomeCanceled}

func approve(t *testing.T, r *Rig) {
	p := r.Payment(Approves)
	o := r.Pay(p)
	charges := r.charges(p)
	require.Len(t, charges, 1)
	require.Contains(t, []string{charges[0].ID, ""}, o.GatewayID)
	require.Contains(t, []string{charges[0].Receipt, ""}, o.Receipt)
	require.NotEmpty(t, o.GatewayID+o.Receipt, "statements are matched by one of these")
	require.Zero(t, o.Watch)
}

func decline(t *testing.T, r *Rig) {
	p := r.Payment(LacksFunds)
	r.Start(p)
	o := r.Ask(p)
	if p.Email != "" {
		require.Equal(t, models.OutcomeNeedsAction, o.Outcome, "the page takes another card")
		return
	}
	require.Contains(t, []models.Outcome{models.OutcomeFailed, models.OutcomeDeclined}, o.Outcome)
	require.Equal(t, models.FailInsufficientFunds, o.Failure.Code)
	require.NotEmpty(t, o.Failure.GatewayCode)
	require.Nil(t, o.NextAction)
}

func refusal(t *testing.T, r *Rig) {
	p := r.Payment(IsRefused)
	o := r.Start(p)
	require.Equal(t, models.OutcomeRefused, o.Outcome)
	require.NotEmpty(t, o.Failure.GatewayCode)
	require.Empty(t, r.charges(p))
}

func waitingPayer(t *testing.T, r *Rig) {
	p := r.Payment(Waits)
	o := r.Start(p)
	require.True(t, o.Outcome == models.OutcomePending || o.Outcome == models.OutcomeNeedsAction && o.NextAction != nil, "%+v", o)
	for range 4 { // some gateways alternate between two ways of saying it
		require.NotContains(t, append(final, models.OutcomeNotFound), r.Ask(p).Outcome)
	}
	require.NoError(t, r.Sandbox.Approve(p.PublicID()))
	require.Equal(t, models.OutcomeSucceeded, r.Ask(p).Outcome)
}

// repeat holds the driver to its word: the rest of payonce resends on the strength of it.
func repeat(t *testing.T, r *Rig) {
	p := r.Paid()
	o, err := r.Send(t.Context(), p)
	require.NoError(t, err)
	if r.Traits().Deduplicates {
		require.Len(t, r.charges(p), 1)
		require.Contains(t, []models.Outcome{models.OutcomePending, models.OutcomeSucceeded}, o.Outcome)
	} else {
		require.Len(t, r.charges(p), 2)
	}
}

func units(t *testing.T, r *Rig) {
	for _, amount := range []string{"7000", "99.50", "100.05"} {
		p := r.Payment(Approves)
		p.Amount = decimal.RequireFromString(amount)
		if err := r.Check(p); err != nil {
			require.False(t, p.Amount.IsInteger())
			require.Equal(t, models.CodeInvalid, models.CodeOf(err))
			continue
		}
		o := r.Pay(p)
		charge := r.charges(p)[0]
		require.Equal(t, p.String(), models.Money{Amount: charge.Amount, Currency: charge.Currency}.String())
		if !r.NoAmount {
			require.Equal(t, p.String(), o.Money.String())
		}
	}
}

func wrongAmount(t *testing.T, r *Rig) {
	p := r.Payment(PaysWrongly)
	if o := r.Pay(p); r.NoAmount {
		require.Nil(t, o.Money)
	} else {
		require.Equal(t, "151", o.Money.Amount.String())
	}
}

func neverSent(t *testing.T, r *Rig) {
	r.Paid()
	p := r.Payment(Approves)
	r.Clock.Advance(5 * time.Minute)
	want := models.OutcomeNotFound
	if !r.Traits().Deduplicates {
		want = models.OutcomeUnknown
	}
	require.Equal(t, want, r.Ask(p).Outcome)
	require.Empty(t, r.charges(p), "a query must move no money")
}

func unreachable(t *testing.T, r *Rig) {
	r.server.Close()
	p := r.Payment(Approves)
	o, err := r.Send(t.Context(), p)
	require.Equal(t, models.OutcomeUnsent, o.Outcome)
	require.ErrorIs(t, err, gateways.ErrUnsent)
	require.NotContains(t, err.Error(), "http://")

	p.GatewayID = "known"
	o, err = r.Query(t.Context(), p)
	require.Error(t, err)
	require.Equal(t, models.OutcomeUnknown, o.Outcome)
}

func timeOut(t *testing.T, r *Rig) {
	r.inject(sandbox.OpCreate, sandbox.HangAfter, 0)
	p := r.Payment(Approves)
	ctx, giveUp := context.WithCancel(t.Context())
	go func() {
		defer giveUp()
		assert.Eventually(t, func() bool { return len(r.charges(p)) == 1 }, 10*time.Second, time.Millisecond)
	}()
	o, err := r.Send(ctx, p)
	require.ErrorIs(t, err, context.Canceled)
	require.Equal(t, models.OutcomeUnknown, o.Outcome)
}

func errorAfterCharging(t *testing.T, r *Rig) {
	for _, status := range []int{http.StatusInternalServerError, http.StatusBadGateway, http.StatusServiceUnavailable, http.StatusGatewayTimeout} {
		r.inject(sandbox.OpCreate, sandbox.StatusAfter, status)
		p := r.Payment(Approves)
		o, err := r.Send(t.Context(), p)
		require.Error(t, err)
		require.Equal(t, models.OutcomeUnknown, o.Outcome, "HTTP %d", status)
		require.Equal(t, models.OutcomeSucceeded, r.Ask(p).Outcome)
	}
}

func queryErrors(t *testing.T, r *Rig) {
	p := r.Payment(Waits)
	r.Start(p)
	for _, status := range []int{400, 401, 403, 404, 429, 500, 503} {
		r.Sandbox.ClearFaults()
		r.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpQuery, Kind: sandbox.Status, Status: status})
		o, err := r.Query(t.Context(), p)
		require.Error(t, err, "HTTP %d", status)
		require.Equal(t, models.OutcomeUnknown, o.Outcome, "HTTP %d", status)
	}
}

func cutPayment(cut string, reused bool) check {
	return func(t *testing.T, r *Rig) {
		r.server.Config.SetKeepAlivesEnabled(reused)
		r.Paid()
		r.inject(sandbox.OpCreate, cut, 0)
		p := r.Payment(Approves)
		o, err := r.Send(t.Context(), p)
		require.Error(t, err)
		require.Equal(t, models.OutcomeUnknown, o.Outcome)
		require.Equal(t, 2, r.Sandbox.Requests(r.Name, sandbox.OpCreate), "one send is one request")

		r.Clock.Advance(5 * time.Minute)
		if o = r.Ask(p); o.Outcome == models.OutcomeNotFound {
			r.Start(p)
			o = r.Ask(p)
		}
		if cut == sandbox.CutBefore && !r.Traits().Deduplicates {
			require.Equal(t, models.OutcomeUnknown, o.Outcome)
			require.Empty(t, r.charges(p))
			return
		}
		require.Equal(t, models.OutcomeSucceeded, o.Outcome)
		require.Len(t, r.charges(p), 1)
	}
}

func tokenDeath(t *testing.T, r *Rig) {
	r.Paid()
	r.Sandbox.ExpireTokens(r.Name)
	var calls sync.WaitGroup
	for range 30 {
		calls.Go(func() {
			p := r.Payment(Waits)
			o, err := r.Send(t.Context(), p)
			assert.NoError(t, err)
			assert.False(t, slices.Contains(final, o.Outcome))
			assert.Len(t, r.charges(p), 1)
		})
	}
	calls.Wait()
	want := 0
	if r.Tokens {
		want = 2
	}
	require.Equal(t, want, r.Sandbox.TokensIssued(r.Name))
}

// tokenOutage is a gateway that will not let us in, which is no fault of the payment.
func tokenOutage(t *testing.T, r *Rig) {
	ops := []string{sandbox.OpCreate}
	if r.Tokens {
		ops = []string{sandbox.OpToken, sandbox.OpCreate}
	}
	for _, op := range ops {
		r.Sandbox.ClearFaults()
		r.Sandbox.Inject(sandbox.Fault{Op: op, Kind: sandbox.Status, Status: http.StatusUnauthorized})
		o, err := r.Send(t.Context(), r.Payment(Approves))
		require.Error(t, err)
		require.Equal(t, models.OutcomeUnsent, o.Outcome, op)
	}
	require.LessOrEqual(t, r.Sandbox.Requests(r.Name, sandbox.OpCreate), 2, "a refused call is tried once more at most")
}

func verify(t *testing.T, r *Rig) {
	_, err := r.Verify(t.Context())
	require.NoError(t, err)
	require.Empty(t, r.Sandbox.AllCharges())

	for _, secret := range []string{
		sandbox.StripeSecretKey, sandbox.MTNCollectionKey, sandbox.AirtelClientSecret,
		sandbox.MPesaConsumerSecret, sandbox.PaystackSecretKey, sandbox.PawaPayToken,
	} {
		wrong, buildErr := r.Build(r.server.URL, gateways.Env{}, secret, "sk_test_mistyped")
		require.NoError(t, buildErr)
		if _, err = wrong.Verify(t.Context()); err != nil {
			break
		}
	}
	require.Error(t, err, "wrong credentials passed")
	require.NotContains(t, err.Error(), "mistyped")
}
