package gateways

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestReportedAmounts(t *testing.T) {
	t.Parallel()
	for body, want := range map[string]string{
		`{"a":"150.5000"}`:    "ZMW 150.50",
		`{"a":150.5}`:         "ZMW 150.50",
		`{"a":1.5E+2}`:        "ZMW 150.00",
		`{"a":150.001}`:       "ZMW 150.001",
		`{"a":150,"c":"usd"}`: "USD 150.00",
		`{"c":"USD"}`:         "USD 0.00",
		`{"a":"1,500"}`:       "ZMW 0.00",
		`{"a":-150}`:          "ZMW 0.00",
		`{"a":{"value":150}}`: "ZMW 0.00",
		`{"a":7e-900000000}`:  "ZMW 0.00",
	} {
		var reply struct{ A, C Text }
		require.True(t, Decode([]byte(body), &reply))
		require.Equal(t, want, Reported(reply.A, reply.C, "ZMW").String(), body)
	}
	require.Nil(t, Reported("", "zmw", "ZMW"))
}

func FuzzReported(f *testing.F) {
	for _, seed := range []string{"150.50", "7e900000000", "9e9", " 1 ", "٣", "."} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, amount string) {
		money := Reported(Text(amount), "", "USD")
		require.Equal(t, amount == "", money == nil)
		require.True(t, money == nil || !money.Amount.IsNegative() && len(money.String()) < 64)
	})
}
