package main

import (
	"bufio"
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/cookiejar"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// office is payonce as finance reaches it: by key, and by a browser's cookies.
type office struct {
	*lab
	server     *process
	financeKey string
	browser    *http.Client
}

func (l *lab) finance() {
	p, _ := l.onSandbox(-1, unhindered)
	model := l.prepare(p, 1, card)[0].id
	p.stop()
	l.seed(p.databaseURL, model)
	l.awaitRollup(l.serveOn(p))
	o := &office{l, p, l.command(p, "keys", "create", "--finance", "Bench"), &http.Client{Jar: must(cookiejar.New(nil))}}

	table("Stripe statement", "Imported and matched in", "Peak memory", "p99 of creates meanwhile", "Slowest")
	small := o.importStatement(l.stored / 10)
	o.fetch(http.MethodPost, "/v1/statements/"+small+"/void", o.financeKey, nil)
	o.everything(o.importStatement(l.stored))
}

// request makes a call that must succeed.
func (o *office) request(method, path, token string, body io.Reader, headers ...string) *http.Response {
	request := must(http.NewRequestWithContext(o.ctx, method, "http://"+o.server.address+path, body))
	if token != "" {
		request.Header.Set("Authorization", "Bearer "+token)
	}
	for pair := range slices.Chunk(headers, 2) {
		request.Header.Set(pair[0], pair[1])
	}
	response := must(o.browser.Do(request))
	if response.StatusCode/100 != 2 || response.Request.URL.Path == "/console/sign-in" && path != "/console/sign-in" {
		defer response.Body.Close()
		panic(fmt.Errorf("%s %s: %s %.300s", method, path, response.Status, must(io.ReadAll(response.Body))))
	}
	return response
}

func (o *office) fetch(method, path, token string, body io.Reader, headers ...string) []byte {
	response := o.request(method, path, token, body, headers...)
	defer response.Body.Close()
	return must(io.ReadAll(response.Body))
}

// strays is how many lines in a thousand name no payment of ours.
const strays = 1

// writeStatement lists the first of the seeded payments as Stripe's balance activity.
func (o *office) writeStatement(lines int) string {
	file := must(os.Create(filepath.Join(o.dir, "statement.csv")))
	defer file.Close()
	out, step := bufio.NewWriter(file), o.seedStep()
	from, _ := month()
	fmt.Fprintln(out, "balance_transaction_id,created_utc,available_on_utc,currency,gross,fee,net,reporting_category,source_id,payment_intent_id,payment_metadata[payment_id]")
	line := func(g, id int) {
		at := from.Add(time.Duration(g) * step).Format(time.DateTime)
		fmt.Fprintf(out, "txn_%.24s,%s,%s,usd,50.00,1.75,48.25,charge,ch_%.24s,pi_%.24s,pay_%s\n",
			seeded("entry", id), at, at, seeded("receipt", id), seeded("intent", id), seeded("seed", id))
	}
	for g := 1; g <= lines; g++ {
		if line(g, g); g%1000 < strays {
			line(g, -g)
		}
	}
	check(out.Flush())
	return file.Name()
}

// importStatement uses a fresh process, so that its peak memory is the import's.
func (o *office) importStatement(lines int) (id string) {
	o.server.stop()
	o.serveOn(o.server)
	file := must(os.Open(o.writeStatement(lines)))
	defer file.Close()
	done, meanwhile := make(chan struct{}), make(chan result, 1)
	go o.payUntil(done, meanwhile)
	began := time.Now()
	reply := func() []byte {
		defer close(done)
		return o.fetch(http.MethodPost, "/v1/statements?gateway=stripe", o.financeKey, file)
	}()
	took, creates := time.Since(began), <-meanwhile
	var imported struct {
		ID       string
		Matching struct {
			Matched     int
			GatewayOnly int `json:"gateway_only"`
			OursOnly    int `json:"ours_only"`
		}
	}
	check(json.Unmarshal(reply, &imported))
	if m := imported.Matching; m.Matched != lines || m.GatewayOnly != lines/1000*strays || len(creates.latencies) == 0 {
		panic(fmt.Errorf("of %d lines, matching gave %+v, with %d creates meanwhile", lines, m, len(creates.latencies)))
	}
	row(fmt.Sprint(lines, " lines"), took.Round(100*time.Millisecond).String(), o.server.peakMemory(), creates.percentile(99), creates.percentile(100))
	return imported.ID
}

// payUntil makes about a hundred payments a second, and reports none if any fails.
func (o *office) payUntil(done <-chan struct{}, report chan<- result) {
	c := o.server.client()
	defer c.close()
	var r result
	for {
		began := time.Now()
		if _, err := pay(c, int(sequence.Add(1)), card); err != nil {
			fmt.Fprintln(os.Stderr, "a create failed:", err)
			report <- result{}
			return
		}
		r.latencies = append(r.latencies, time.Since(began))
		select {
		case <-done:
			slices.Sort(r.latencies)
			report <- r
			return
		case <-time.After(10 * time.Millisecond):
		}
	}
}

// timing is the median time of one call.
type timing struct {
	name string
	took time.Duration
}

func timeCall(name string, times int, call func()) timing {
	took := make([]time.Duration, times)
	for i := range took {
		began := time.Now()
		call()
		took[i] = time.Since(began)
	}
	slices.Sort(took)
	return timing{name, took[times/2]}
}

func timingTable(heading string, timings []timing) {
	slices.SortFunc(timings, func(a, b timing) int { return cmp.Compare(b.took, a.took) })
	table(heading, "Median")
	for _, t := range timings {
		row("`"+strings.TrimSpace(t.name)+"`", t.took)
	}
}
