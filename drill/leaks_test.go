package main

import (
	"bytes"
	"net/http"
	"net/http/httptest"
	"testing"

	"github.com/stretchr/testify/require"
	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"

	"github.com/payonce/payonce/sandbox"
)

func TestLeakScanner(t *testing.T) {
	t.Parallel()
	for text, leaked := range map[string]bool{
		`{"error":"Bearer ` + sandbox.StripeSecretKey + `"}`: true,
		`{"phone":"+260961234900"}`:                          true,
		`called 0961234900.`:                                 true,
		`card=4000056655665556`:                              true,
		`"st_3f6c1d52"`:                                      true,
		`/webhooks/mtn-zm/3f6c/9d2f41c07be8a356`:             true,
		`seconds_sum 0.4000056655665556`:                     false,
		`first_check pay_4000056655665556ab +26096*****00`:   false,
	} {
		l := newLeakScanner()
		l.forbidPhone("+260961234900")
		l.forbidWord("9d2f41c07be8a356")
		l.scan(inLogs, text)
		require.Equal(t, leaked, len(l.found) > 0, text)
	}
}

func TestLeakScannerReadsTracesAndMissesSilence(t *testing.T) {
	t.Parallel()
	body, err := proto.Marshal(&tracepb.TracesData{ResourceSpans: []*tracepb.ResourceSpans{{ScopeSpans: []*tracepb.ScopeSpans{{
		Spans: []*tracepb.Span{{Status: &tracepb.Status{Message: keyPrefix + "7"}}},
	}}}}})
	require.NoError(t, err)
	l, v := newLeakScanner(), newVerdict()
	l.collectTraces(httptest.NewRecorder(), httptest.NewRequestWithContext(t.Context(), http.MethodPost, "/v1/traces", bytes.NewReader(body)))
	l.scan(inLogs, "ready")
	l.report(v)
	require.Equal(t, []string{"traces hold " + keyPrefix, "there were no metrics to search"}, v.faults[leaks])
}
