package main

import (
	"fmt"
	"io"
	"net/http"
	"net/url"
	"regexp"
	"strings"
	"time"
)

// Capitals stand for values that everything fills in.
var (
	merchantCalls = []string{
		"/v1/payment_intents/PAYMENT", "/v1/payment_intents/REFUNDED", "/v1/payment_intents/REFUNDED/history?limit=1000",
		"/v1/payment_intents/REFUNDED/refunds", "/v1/refunds/REFUND", "/v1/payment_intents", "/v1/payment_intents?limit=1000",
		"/v1/payment_intents?cursor=DEEP", "/v1/payment_intents?status=failed", "/v1/payment_intents?status=succeeded",
		"/v1/payment_intents?gateway=pawapay", "/v1/payment_intents?order_id=ORDER", "/v1/payment_intents?idempotency_key=unused",
		"/v1/payment_intents?created_from=DAY&created_to=DAY", "/v1/events", "/v1/events?limit=1000", "/openapi.json", "/readyz",
	}
	financeCalls = []string{
		"/v1/payment_intents", "/v1/events", "/v1/reports/reconciliation?from=DAY&to=DAY", "/v1/reports/reconciliation?from=FIRST&to=LAST",
		"/v1/reports/reconciliation?from=FIRST&to=TODAY&format=xlsx", "/v1/reports/journal?from=FIRST&to=LAST&format=csv",
		"/v1/reports/transactions?from=FIRST&to=LAST&limit=100", "/v1/reports/transactions?from=FIRST&to=LAST&limit=100&movement=failed",
		"/v1/discrepancies?status=open", "/v1/discrepancies?order=largest", "/v1/discrepancies?kind=dispute", "/v1/discrepancies/DISCREPANCY",
		"/v1/statements", "/v1/statements/STATEMENT", "/v1/statements/STATEMENT/unmatched", "/v1/signoffs",
	}
	downloads = []string{
		"/v1/reports/transactions?from=DAY&to=DAY&format=csv", "/v1/reports/transactions?from=DAY&to=DAY&format=xlsx",
		"/v1/reports/transactions?from=FIRST&to=LAST&format=csv",
	}
	consolePages = []string{
		"/console", "/console?days=90", "/console/report", "/console/report?from=FIRST&to=LAST", "/console/report/transactions?from=FIRST&to=LAST",
		"/console/report/transactions?from=FIRST&to=LAST&movement=refunded", "/console/report/transactions?from=FIRST&to=LAST&movement=closing_pending",
		"/console/report/transactions?from=FIRST&to=LAST&source=person", "/console/discrepancies", "/console/discrepancies?order=largest",
		"/console/discrepancies/DISCREPANCY", "/console/statements", "/console/statements/STATEMENT", "/console/payments",
		"/console/payments?status=open", "/console/payments?from=DAY&to=DAY", "/console/payments?q=PHONE", "/console/payments?q=ORDER",
		"/console/payments?q=RECEIPT", "/console/payments?q=PAYMENT", "/console/payments?q=nothing", "/console/payments/PAYMENT", "/console/payments/REFUNDED",
	}
	commands = []string{
		"version", "migrate", "doctor", "keys list", "keys create --account shop", "endpoints list", "payments show REFUNDED",
		"payments check REFUNDED", "payments check --gateway stripe", "report --from FIRST --to LAST",
	}
)

// everything times each call, page and command once the database is large.
func (o *office) everything(statement string) {
	fill := o.values(statement)
	gets := func(token string, times int, paths []string) (timings []timing) {
		for _, path := range paths {
			timings = append(timings, timeCall(path, times, func() {
				response := o.request(http.MethodGet, fill.Replace(path), token, nil)
				defer response.Body.Close()
				must(io.Copy(io.Discard, response.Body))
			}))
		}
		return timings
	}
	timingTable("Merchant's call", append(gets(o.server.token, 5, merchantCalls), o.merchantWrites()...))
	timingTable("Finance's call", append(gets(o.financeKey, 5, financeCalls), gets(o.financeKey, 1, downloads)...))
	o.signIn()
	timingTable("Console page", gets("", 5, consolePages))
	timings := []timing{
		timeCall("GET /metrics", 5, func() { must((&client{address: o.server.metrics}).do(http.MethodGet, "/metrics", "", "")) }),
		timeCall("POST /v1/discrepancies/DISCREPANCY/resolve", 1, func() {
			o.post(fill.Replace("/v1/discrepancies/DISCREPANCY/resolve"), o.financeKey, `{"note":"seen"}`)
		}),
		timeCall("POST /v1/signoffs", 1, func() { o.post("/v1/signoffs", o.financeKey, fill.Replace(`{"from":"FIRST","to":"LAST"}`)) }),
	}
	for _, command := range commands {
		timings = append(timings, timeCall("payonce "+command, 3, func() { o.command(o.server, strings.Fields(fill.Replace(command))...) }))
	}
	timingTable("Command or decision", timings)
	fmt.Println("\nPeak memory, with the import:", o.server.peakMemory())
}

func (o *office) post(path, token, body string) []byte {
	return o.fetch(http.MethodPost, path, token, strings.NewReader(body), "Content-Type", "application/json", "Idempotency-Key", key(int(sequence.Add(1))))
}

// values makes a payment with the longest history that refunds allow, and picks rows from the middle of the rest.
func (o *office) values(statement string) *strings.Replacer {
	refunded, refund := o.prepare(o.server, 1, card)[0].id, ""
	for range 100 {
		refund = field(o.post(intents+"/"+refunded+"/refunds", o.server.token, `{"amount":"0.50"}`), "id")
	}
	from, to := month()
	middle, day := o.stored/2, func(t time.Time) string { return t.Format(time.DateOnly) }
	return strings.NewReplacer(
		"PAYMENT", "pay_"+seeded("seed", middle), "REFUNDED", refunded, "REFUND", refund, "STATEMENT", statement,
		"ORDER", fmt.Sprint("stored-", middle), "RECEIPT", "ch_"+seeded("receipt", middle)[:24], "PHONE", fmt.Sprintf("096%07d", middle*7919%10_000_000),
		"DEEP", field(o.fetch(http.MethodGet, intents+"?created_to="+day(from), o.server.token, nil), "next_cursor"),
		"DISCREPANCY", field(o.fetch(http.MethodGet, "/v1/discrepancies?status=open", o.financeKey, nil), "id"),
		"TODAY", day(time.Now().UTC()), "DAY", day(from.AddDate(0, 0, 15)), "FIRST", day(from), "LAST", day(to.AddDate(0, 0, -1)))
}

func (o *office) merchantWrites() []timing {
	const times = 5
	open := o.prepare(o.server, times, func(int) string { return `{"amount":"5","currency":"USD","method":{"type":"card"}}` })
	return []timing{
		timeCall("POST /v1/checkouts", times, func() { o.post("/v1/checkouts", o.server.token, `{"order_id":"o","amount":"5","currency":"USD"}`) }),
		timeCall("POST /v1/payment_intents/PAYMENT/cancel", times, func() {
			o.post(intents+"/"+open[0].id+"/cancel", o.server.token, `{}`)
			open = open[1:]
		}),
	}
}

func (o *office) signIn() {
	const path = "/console/sign-in"
	token := regexp.MustCompile(`name="csrf" value="([^"]+)"`).FindSubmatch(o.fetch(http.MethodGet, path, "", nil))
	form := url.Values{"csrf": {string(token[1])}, "key": {o.financeKey}}
	o.fetch(http.MethodPost, path, "", strings.NewReader(form.Encode()), "Content-Type", "application/x-www-form-urlencoded")
}
