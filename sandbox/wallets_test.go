package sandbox_test

import (
	"fmt"
	"net/http"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/sandbox"
)

func TestPhoneEndingPicksTheOutcome(t *testing.T) {
	t.Parallel()
	for driver, tt := range map[string]struct {
		open                   func(*rig) wallet
		status, paid, declined string
		chargesAfterRepeat     int
	}{
		sandbox.MTN:     {(*rig).mtn, "status", "SUCCESSFUL", "FAILED", 1},
		sandbox.Airtel:  {(*rig).airtel, "data.transaction.status", "TS", "TF", 1},
		sandbox.MPesa:   {(*rig).mpesa, "ResultCode", "0", "1032", 2},
		sandbox.PawaPay: {(*rig).pawaPay, "data.status", "COMPLETED", "FAILED", 1},
	} {
		t.Run(driver, func(t *testing.T) {
			r := newRig(t, sandbox.Options{PayerDelay: -1, SlowDelay: 20 * time.Millisecond, LateDelay: time.Millisecond})
			w := tt.open(r)
			require.Equal(t, tt.paid, w.query(w.charged(sandbox.PhoneNoCallback)).at(tt.status))
			require.Equal(t, tt.declined, w.query(w.charged(sandbox.PhoneDeclinesSilently)).at(tt.status))
			require.Zero(t, r.Requests(driver, sandbox.OpCallback))

			late := w.charged(sandbox.PhoneLateSuccess)
			require.NotEqual(t, r.callback().body, r.callback().body)
			require.Equal(t, tt.paid, w.query(late).at(tt.status))

			lost := uuid.NewString()
			require.Zero(t, w.create(lost, sandbox.PhoneLostReply).status)
			require.NotZero(t, w.create(lost, sandbox.PhoneLostReply).status)
			require.Len(t, r.Charges("pay_"+hexOf(lost)), tt.chargesAfterRepeat)

			started := time.Now()
			require.Equal(t, sandbox.Succeeded, r.Charges(w.charged(sandbox.PhoneSlow))[0].Status)
			require.GreaterOrEqual(t, time.Since(started), 20*time.Millisecond)

			require.Empty(t, r.Charges(w.charged(sandbox.PhoneRefused)))
			require.Equal(t, "151", r.Charges(w.charged(sandbox.PhoneWrongAmount))[0].Amount.String())

			waiting := w.charged(sandbox.PhoneWaits)
			require.Equal(t, sandbox.Pending, r.Charges(waiting)[0].Status)
			require.NoError(t, r.Decline(waiting))
			require.NoError(t, r.Approve(waiting))
			require.Equal(t, tt.paid, w.query(waiting).at(tt.status))
			require.Error(t, r.Decline(waiting))
		})
	}
}

func TestMTNKeepsItsProductsApart(t *testing.T) {
	r := instant(t)
	w := r.mtn()
	id := w.charged("000")
	require.Equal(t, http.MethodPut, r.callback().method)
	require.Equal(t, "RESOURCE_ALREADY_EXIST", w.create(id, "000").at("code"))
	require.Equal(t, http.StatusUnauthorized, r.send("POST /mtnmomo/disbursement/v1_0/refund", "{}", w.headers...).status)
	r.ExpireTokens(sandbox.MTN)
	require.Equal(t, http.StatusUnauthorized, w.query(id).status)
}

func TestAirtelIsAmbiguousAndRefundsTwice(t *testing.T) {
	r := instant(t)
	w := r.airtel()
	id := w.charged(sandbox.PhoneWaits)
	require.Equal(t, "TIP", w.query(id).at("data.transaction.status"))
	require.Equal(t, "TA", w.query(id).at("data.transaction.status"))
	repeat := w.create(id, "000")
	require.Equal(t, http.StatusOK, repeat.status)
	require.Equal(t, "ESB000041", repeat.at("status.result_code"))

	require.NoError(t, r.Approve(id))
	for range 2 {
		r.send("POST /airtel/standard/v1/payments/refund", `{"transaction":{"airtel_money_id":"`+r.Charges(id)[0].Receipt+`"}}`, w.headers...)
	}
	require.Len(t, r.Charges(id)[0].Refunds, 2)
}

func TestMPesaQueriesPullsAndReverses(t *testing.T) {
	r := instant(t)
	stale, w := r.mpesa(), r.mpesa()
	id := w.charged(sandbox.PhoneWaits)
	require.Equal(t, "404.001.03", stale.query(id).at("errorCode"))
	require.Equal(t, "500.001.1001", w.query(id).at("errorCode"))
	require.Equal(t, "4999", w.query(id).at("ResultCode"))

	require.NoError(t, r.Approve(id))
	receipt := r.callback().at("Body.stkCallback.CallbackMetadata.Item.1.Value")
	pulled := r.send("POST /mpesa/pulltransactions/v1/query",
		`{"ShortCode":"174379","StartDate":"2000-01-01 00:00:00","EndDate":"2999-01-01 00:00:00"}`, w.headers...)
	require.Equal(t, receipt, pulled.at("Response.0.0.transactionId"))

	reversal := fmt.Sprintf(`{"Initiator":%q,"SecurityCredential":%q,"CommandID":"TransactionReversal","TransactionID":%q,"Amount":"150",
		"ReceiverParty":"174379","RecieverIdentifierType":"11","ResultURL":%[4]q,"QueueTimeOutURL":%[4]q}`,
		sandbox.MPesaInitiator, sandbox.MPesaSecurityCredential, receipt, r.hookURL)
	for _, want := range []string{"0", "R000001"} {
		require.Equal(t, "0", r.send("POST /mpesa/mpesa/reversal/v1/request", reversal, w.headers...).at("ResponseCode"))
		require.Equal(t, want, r.callback().at("Result.ResultCode"))
	}
	require.Len(t, r.Charges(id)[0].Refunds, 1)
}

func TestPawaPayRefundsOneAtATime(t *testing.T) {
	r := instant(t)
	w := r.pawaPay()
	id, first := w.charged(sandbox.PhoneRefundWaits), uuid.NewString()
	refund := func(refundID string) message {
		return r.send("POST /pawapay/v2/refunds", fmt.Sprintf(`{"refundId":%q,"depositId":%q,"amount":"100","currency":"ZMW"}`, refundID, id), w.headers...)
	}
	require.Equal(t, "ACCEPTED", refund(first).at("status"))
	require.Equal(t, "DUPLICATE_IGNORED", refund(first).at("status"))
	require.Equal(t, "REFUND_IN_PROGRESS", refund(uuid.NewString()).at("failureReason.failureCode"))
	require.NoError(t, r.SettleRefund(id, "re_"+hexOf(first), sandbox.Succeeded))
	require.Equal(t, "AMOUNT_TOO_LARGE", refund(uuid.NewString()).at("failureReason.failureCode"))
}
