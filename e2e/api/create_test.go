package api_test

import (
	"fmt"
	"net/http"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/sandbox"
)

const cardNumber = "4242424242424242"

func TestCreateAnswersInTheDocumentedShape(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	text := `'); <b>"Zoë" \ 🛒`
	r := w.Create("k", apptest.MobileMoney(waits).With("amount", "150").With("currency", "zmw").
		With("order_id", text).With("description", text).With("metadata", apptest.Body{text: text}))
	require.Equal(t, http.StatusCreated, r.Status)
	p, members := r.Payment(), apptest.Decode[map[string]any](r)
	require.Regexp(t, `^pay_[0-9a-f]{32}$`, p.ID)
	require.Equal(t, intents+"/"+p.ID, r.Header.Get("Location"))
	require.Equal(t, fmt.Sprintf(`"%d"`, p.Version), r.Header.Get("ETag"))
	require.Equal(t, "no-store", r.Header.Get("Cache-Control"))
	require.Empty(t, r.Header.Values("Idempotent-Replayed"))
	require.Subset(t, members, map[string]any{
		"status": "pending", "pending_reason": "awaiting_payer", "needs_review": false, "amount": "150.00", "currency": "ZMW",
		"amount_refunded": "0.00", "order_id": text, "method": map[string]any{"type": "mobile_money", "phone": "+26096*****08"},
		"gateway": "mtn-zm", "next_action": nil, "failure": nil, "duplicate_of": nil, "resolved_by": nil, "resolved_at": nil,
	})
	require.Equal(t, map[string]string{text: text}, w.Read(p.ID).Metadata)
	require.Regexp(t, `^st_`, p.StatusToken)
	created, err := time.Parse("2006-01-02T15:04:05.000Z", p.CreatedAt)
	require.NoError(t, err)
	require.Equal(t, models.Timestamp(created.Add(15*time.Minute)), p.ExpiresAt)

	w.Sandbox.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Drop}) // or the webhook may beat the reply
	declined := w.Create("declined", apptest.Card(sandbox.CardInsufficientFunds))
	require.Equal(t, http.StatusCreated, declined.Status)
	failed := declined.Payment()
	require.Equal(t, models.StatusFailed, failed.Status)
	require.EqualValues(t, "insufficient_funds", failed.Failure.Code)
	require.NotEmpty(t, failed.Failure.Message)
	require.Equal(t, models.SourceReply, *failed.ResolvedBy)

	sheet := apptest.Decode[map[string]any](w.Create("sheet", apptest.Card("")))
	require.Equal(t, "requires_action", sheet["status"])
	require.Subset(t, sheet["next_action"], map[string]any{"type": "use_sdk", "step": "collect", "publishable_key": sandbox.StripePublishableKey})

	// Many serializers write null for an optional field that is not set.
	nulls := apptest.Card(visa).With("order_id", nil).With("metadata", nil).With("expires_at", nil)
	require.Equal(t, models.StatusSucceeded, w.Create("nulls", nulls).Payment().Status)
}

func TestABadFieldIsNamedAndNeverRepeated(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	refused := func(field string, body apptest.Body, value any) {
		t.Helper()
		r := w.Create("k", body)
		requireInvalid(t, r, field)
		if text, _ := value.(string); len(text) > 6 {
			require.NotContains(t, string(r.Body), text)
		}
		require.NotContains(t, string(r.Body), "4242")
	}
	for field, values := range map[string][]any{
		"amount": {
			150, 150.5, 4242424242424242, nil, true, "", "0", "0.00", "-150.25", "+150.25", "150.001", "1,500.00", "1 500.00", " 150.25", "150.25\n", "150.", ".5",
			"1e3", "7e900000000", "7e-900000000", "1234567890123", "NaN", "Infinity", "0x10", "١٥٠", strings.Repeat("9", 60000), cardNumber,
		},
		"currency":    {nil, 967, "", "ZM", "KWACHA-X", "ABC", "XXX", "ZM\x00", "uſd"},
		"method":      {nil, "card", []any{}},
		"order_id":    {1042, "order\x00one", strings.Repeat("o", 256)},
		"expires_at":  {1799057700, "tomorrow", "2031-01-04", "2031-01-04T10:15:00", models.Timestamp(time.Now().Add(24 * time.Hour))},
		"gateway":     {"stri\x00pe", strings.Repeat("g", 65)},
		"description": {"two\x00words", strings.Repeat("d", 1001)},
		"email":       {"not-an-address", "Ann <ann@example.com>", "an\x00n@example.com", "ann@example.com\r\nBcc: x"},
		"return_url":  {"/relative/path", "javascript:alert(1)", "JavaScript:alert(1)", "https://example.com/\x00"},
		"metadata":    {"a string", apptest.Body{"k": "\x00"}, apptest.Body{"\x00": "v"}, apptest.Body{"k": strings.Repeat("v", 1001)}},
		"card_number": {cardNumber},
		"AMOUNT":      {"999.00"},
	} {
		for _, value := range values {
			refused(field, apptest.MobileMoney(approves).With(field, value), value)
		}
	}
	for _, token := range []string{cardNumber, "4242 4242 4242 4242", "4242-4242-4242-4242", "pm_" + cardNumber, "pm/../visa", "pm_\x00visa"} {
		refused("method.token", apptest.Card(token), token)
	}
	for _, phone := range []string{"", "12345", "096123456", "09612345678", "096CALLNOW", "0961234567 ext 2", "0961234567\x00", "++260961234567", cardNumber} {
		refused("method.phone", apptest.MobileMoney(phone), phone)
	}
	for field, method := range map[string]apptest.Body{
		"method.type":     {"type": "cheque"},
		"method.number":   {"type": "card", "number": cardNumber},
		"method.phone":    {"type": "card", "phone": approves},
		"method.token":    {"type": "mobile_money", "phone": approves, "token": visa},
		"method.operator": {"type": "card", "operator": "mtn"},
	} {
		refused(field, apptest.Card(visa).With("method", method), nil)
	}
	refused("metadata.count", apptest.Card(visa).With("metadata", apptest.Body{"count": 4242}), nil)
	refused("metadata.note", apptest.Card(visa).With("metadata", apptest.Body{"note": nil}), nil)
	refused("amount", apptest.Card(visa).With("currency", "XOF").With("amount", "7000.50"), "7000.50")
	refused("amount", apptest.MobileMoney("+254712345678").With("currency", "KES").With("amount", "99.50"), nil)
	for _, field := range []string{"amount", "currency", "method"} {
		refused(field, apptest.Body{}, nil)
	}
	require.Contains(t, string(w.Create("k", apptest.Card(visa).With("amount", 50)).Body), "cents")

	requireNothingHappened(t, w)
	require.NotContains(t, w.Logs(), "42424242")
	first := w.Create("k", apptest.Card(visa))
	require.Equal(t, models.StatusSucceeded, first.Payment().Status, "refusals did not use up the key")
	require.Empty(t, first.Header.Get("Idempotent-Replayed"))
}

func TestPhoneSpellingsAreOneNumber(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	first := w.Create("k", apptest.MobileMoney("096 123 4567"))
	for i, typed := range []string{
		approves, "260961234567", "0961234567", "961234567", "00260961234567", "+260 96 123 4567", "(096) 123-4567", "096.123.4567",
		"+260 (0)96 123 4567", " 0961234567\n", "096\u00a0123\u20114567", "\u202a+260 96 1234567\u202c",
	} {
		requireReplay(t, first, w.Create("k", apptest.MobileMoney(typed)))
		p := w.Create(fmt.Sprint(i), apptest.MobileMoney(typed)).Payment()
		require.Equal(t, "260961234567", strings.TrimPrefix(w.Sandbox.Charges(p.ID)[0].Phone, "+"), typed)
	}
}

func TestRouting(t *testing.T) {
	t.Parallel()
	drainMTN := false
	w := apptest.New(t, apptest.Options{Configure: func(c *config.Config) { gateway(c, "mtn-zm").AcceptNew = !drainMTN }})
	ported := apptest.Body{"type": "mobile_money", "phone": approves, "operator": "Airtel"}
	for i, tt := range []struct {
		body apptest.Body
		want string
	}{
		{apptest.MobileMoney(approves), "mtn-zm"},
		{apptest.MobileMoney("0971234567"), "airtel-zm"},
		{apptest.MobileMoney("0951234567"), "pawapay"},
		{apptest.MobileMoney("").With("method", ported), "airtel-zm"},
		{apptest.MobileMoney(approves).With("gateway", "pawapay"), "pawapay"},
		{apptest.MobileMoney("0712345678").With("currency", "KES"), "ke-paybill"},
		{apptest.Card(visa).With("currency", "ZAR"), "stripe"},
		{apptest.Card("").With("currency", "ZAR").With("gateway", "paystack").With("email", sandbox.EmailWaits), "paystack"},
	} {
		require.Equal(t, tt.want, w.Create(fmt.Sprint(i), tt.body).Payment().Gateway, tt.body)
	}
	for _, body := range []apptest.Body{
		apptest.Card(visa).With("currency", "CHF"), apptest.Card(visa).With("gateway", "nowhere"), apptest.Card(visa).With("gateway", "mtn-zm"),
		apptest.MobileMoney(approves).With("currency", "USD"), apptest.MobileMoney("+254712345678"),
	} {
		w.Create("unroutable", body).Problem(http.StatusUnprocessableEntity, models.CodeNoGateway)
	}

	open := w.Create("open", apptest.MobileMoney(waits)).Payment()
	drainMTN = true
	w.Restart()
	require.Equal(t, "pawapay", w.Create("drained", apptest.MobileMoney(approves)).Payment().Gateway)
	require.NoError(t, w.Sandbox.Approve(open.ID))
	require.Equal(t, "mtn-zm", w.Await(open.ID, models.StatusSucceeded).Gateway)
}

func TestOrderGuard(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	blockedBy := func(holder apptest.Payment) {
		t.Helper()
		require.Equal(t, holder.ID, w.Create("blocked", card(visa, "o")).Problem(http.StatusConflict, models.CodeOrderHasPayment).PaymentIntent)
	}
	require.Equal(t, models.StatusFailed, w.Create("failed", card(declinedCard, "o")).Payment().Status)
	open := w.Create("open", card("", "o"))
	blockedBy(open.Payment())
	requireReplay(t, open, w.Create("open", card("", "o")))
	w.NewAccount("other").Create("theirs", card(visa, "o")).Payment()
	w.Cancel(open.Payment().ID, nil).Payment()

	paid := w.Create("paid", card(visa, "o")).Payment()
	blockedBy(paid)
	require.Equal(t, http.StatusCreated, w.Refund(paid.ID, "part", apptest.Body{"amount": "49.99"}).Status)
	blockedBy(paid)
	require.Equal(t, http.StatusCreated, w.Refund(paid.ID, "rest", apptest.Body{"all": true}).Status)
	require.Equal(t, models.StatusSucceeded, w.Create("blocked", card(visa, "o")).Payment().Status)
}

func TestOfManyKeysForOneOrderOneWins(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	replicas := []*apptest.Replica{w.Replica, w.AddReplica()}
	replies := together(20, func(i int) *apptest.Response { return replicas[i%2].Create(fmt.Sprint(i), card(visa, "o")) })()
	stored := ids(w.Get(intents))
	require.Len(t, stored, 1)
	require.Len(t, w.Sandbox.AllCharges(), 1)
	winners := 0
	for _, r := range replies {
		if r.Status == http.StatusCreated {
			winners++
		} else {
			require.Equal(t, stored[0], r.Problem(http.StatusConflict, models.CodeOrderHasPayment).PaymentIntent)
		}
	}
	require.Equal(t, 1, winners)
}
