package main

import (
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"text/tabwriter"
	"time"

	"github.com/payonce/payonce/sandbox"
)

// check is something that must never happen.
type check string

const (
	doubleCharges  check = "Double charges"
	lostPayments   check = "Acknowledged payments or refunds lost"
	wrongStatuses  check = "Wrong statuses"
	overRefunds    check = "Over-refunds"
	missingEvents  check = "Missing events"
	untiedReport   check = "Report figures that do not tie"
	hiddenPayments check = "Payments that finance should see and does not"
	wrongReplies   check = "Changed replays and unexpected refusals"
	accidents      check = "Panics and replicas that ended by themselves"
	leaks          check = "Secrets, phones or card numbers in telemetry"
)

var checks = []check{
	doubleCharges, lostPayments, wrongStatuses, overRefunds, missingEvents, untiedReport, hiddenPayments, wrongReplies, accidents, leaks,
}

// The reasons for which something may stay open.
const (
	openWrongAmount  = "Open, with finance: the gateway took another amount"
	openUnanswered   = "Open, with finance: the payer never answered"
	openNeverArrived = "Open, with finance: never reached its gateway"
	openNoID         = "Open, with finance: unpaid M-Pesa push with no id to ask about"
	openRefund       = "Refunds open and reserved: the gateway cannot say"
)

const examplesShown = 5

type verdict struct {
	faults map[check][]string
	open   map[string]int // by reason
}

func newVerdict() *verdict { return &verdict{map[check][]string{}, map[string]int{}} }

func (v *verdict) fault(c check, format string, args ...any) {
	v.faults[c] = append(v.faults[c], fmt.Sprintf(format, args...))
}

func (v *verdict) passed() bool { return len(v.faults) == 0 }

func (v *verdict) summary() string {
	var counts []string
	for _, c := range slices.Sorted(maps.Keys(v.faults)) {
		counts = append(counts, fmt.Sprint(strings.ToLower(string(c)), " ", len(v.faults[c])))
	}
	return strings.Join(counts, ", ")
}

// printTables writes Markdown, for docs/reliability.md.
func printTables(out io.Writer, s *stage, e *evidence, v *verdict, faulty, settling time.Duration) {
	table := tabwriter.NewWriter(out, 0, 0, 1, ' ', 0)
	row := func(name any, value ...any) { fmt.Fprintf(table, "| %s\t| %s\t|\n", name, fmt.Sprint(value...)) }
	header := func(name, value string) {
		fmt.Fprintln(table)
		row(name, value)
		row("---", "--:")
	}
	struck := func(kinds ...string) (count int) {
		for _, kind := range kinds {
			count += s.sandbox.FaultsApplied()[kind]
		}
		return count
	}
	refunds, statuses := 0, map[string]int{}
	for _, p := range e.payments {
		refunds += len(e.refunds[p.ID])
		statuses[string(p.Status)]++
	}
	header("Drill", fmt.Sprint("Seed ", s.plan.seed))
	row("Payments", len(e.payments))
	for _, status := range slices.Sorted(maps.Keys(statuses)) {
		row("… `"+status+"`", statuses[status])
	}
	row("Refunds", refunds)
	row("Events", len(e.fed))
	row("Replicas killed", s.kills.Load())
	row("Replicas paused", s.pauses.Load())
	row("Database crashes", s.crashes.Load())
	row("Gateway outages", s.outages.Load())
	row("Gateway requests lost or refused", struck(sandbox.CutBefore, sandbox.Hang, sandbox.Status))
	row("Gateway replies lost", struck(sandbox.CutAfter, sandbox.CutMidReply, sandbox.HangAfter, sandbox.StatusAfter, sandbox.StatusStored))
	row("Gateway calls and callbacks delayed", struck(sandbox.Delay, sandbox.DelayBefore))
	row("Callbacks lost, early, repeated or false", struck(sandbox.Drop, sandbox.Early, sandbox.Repeat, sandbox.False))
	row("Replies to clients lost", s.network.lost.Load())
	row("Keys replayed", s.network.replays.Load())
	row("Time under faults", faulty.Round(time.Second))
	row("Time to settle and audit", settling.Round(time.Second))
	header("Audit", "Found")
	for _, c := range checks {
		row(c, len(v.faults[c]))
	}
	for _, reason := range slices.Sorted(maps.Keys(v.open)) {
		row(reason, v.open[reason])
	}
	_ = table.Flush()
	for _, c := range checks {
		for _, example := range v.faults[c][:min(len(v.faults[c]), examplesShown)] {
			fmt.Fprintf(out, "%s: %s\n", c, example)
		}
	}
}
