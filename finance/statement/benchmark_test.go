package statement

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/stretchr/testify/require"
)

func BenchmarkMillionStripeLines(b *testing.B) {
	content := bytes.NewBufferString("balance_transaction_id,created_utc,currency,gross,fee,net,reporting_category,source_id,description,payment_intent_id,payment_metadata[payment_id]\n")
	for i := range 1_000_000 {
		fmt.Fprintf(content, "txn_%024d,2026-03-02 08:14:09,usd,120.00,3.78,116.22,charge,ch_%024[1]d,Order %[1]d,pi_%024[1]d,pay_%032[1]x\n", i)
	}
	for b.Loop() {
		f, err := Open(b.Context(), bytes.NewReader(content.Bytes()), Options{})
		require.NoError(b, err)
		s, err := f.Read(b.Context(), nil)
		require.NoError(b, err)
		require.Equal(b, 1_000_000, s.Lines)
		require.NoError(b, f.Close())
	}
}
