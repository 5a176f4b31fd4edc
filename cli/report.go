package cli

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"strings"
	"time"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
)

type reportCommand struct {
	Kind   string `arg:"" optional:"" enum:"reconciliation,transactions,journal" default:"reconciliation" help:"reconciliation, transactions or journal."`
	From   string `placeholder:"DATE" help:"The first day. By default, the first of the last day's month."`
	To     string `placeholder:"DATE" help:"The last day, included. By default, today."`
	Format string `enum:",table,json,csv,xlsx" default:"" placeholder:"FORMAT" help:"table, json, csv or xlsx. By default, a table for the reconciliation and csv for the others."`
}

func (c reportCommand) Run(sh *shell) error {
	if c.Format == "table" && c.Kind != "reconciliation" {
		return errors.New("only the reconciliation prints as a table; use --format csv, json or xlsx")
	}
	return sh.withApp(func(app *App) error {
		books := app.Finance
		to := cmp.Or(c.To, books.Today())
		last, err := time.Parse(time.DateOnly, to)
		if err != nil {
			return errors.New("--to: must be a date such as 2027-01-31")
		}
		period, err := books.Period(cmp.Or(c.From, last.Format("2006-01")+"-01"), to)
		if err != nil {
			return err
		}
		out, format := bufio.NewWriter(sh.out), export.Format(cmp.Or(c.Format, "csv"))
		switch {
		case c.Kind == "transactions":
			err = books.TransactionsFile(sh.ctx, finance.TransactionFilter{Period: period}, format).Write(out)
		case c.Kind == "journal":
			err = books.JournalFile(sh.ctx, period, format).Write(out)
		case c.Format == "" || c.Format == "table":
			err = printReport(sh, out, books, period)
		default:
			err = books.ReportFile(sh.ctx, period, format).Write(out)
		}
		return cmp.Or(err, out.Flush())
	})
}

func printReport(sh *shell, out io.Writer, books *finance.Service, period finance.Period) error {
	report, err := books.Report(sh.ctx, period)
	if err != nil {
		return err
	}
	open, err := books.OpenTotals(sh.ctx)
	if err != nil {
		return err
	}
	fmt.Fprintf(out, "Reconciliation, %s to %s (%s)\n", period.From, period.To, period.Timezone)
	for _, s := range report.Signoffs {
		fmt.Fprintf(out, "Signed off: %s to %s, by %q on %s\n", s.From, s.To, s.SignedBy, s.SignedAt.In(books.Zone).Format("2006-01-02 15:04"))
	}
	if len(report.Rows) == 0 {
		fmt.Fprintln(out, "\nNothing moved, and nothing was open.")
	}
	for _, row := range report.Rows {
		printRow(out, row, report.CoverageOf(row.Gateway, row.Currency))
	}
	for i, total := range open {
		if i == 0 {
			fmt.Fprintln(out, "\nOpen discrepancies now")
		}
		printFigure(out, total.Currency, total.Figure)
	}
	return nil
}

const figureLine = "  %-26s %9v %18v\n"

func printFigure(out io.Writer, name string, f finance.Figure) {
	fmt.Fprintf(out, figureLine, name, f.Count, f.Amount)
}

func printRow(out io.Writer, r finance.Row, coverage finance.Coverage) {
	always := func(name string, f finance.Figure) { printFigure(out, name, f) }
	ifAny := func(name string, f finance.Figure) {
		if f.Count != 0 {
			always(name, f)
		}
	}
	note := func(name, text string) {
		if text != "" {
			fmt.Fprintf(out, "  %s: %s\n", name, text)
		}
	}
	fmt.Fprintf(out, "\n%-28s %9s %18s\n", r.Gateway, "count", r.Currency)
	always("  Opening pending", r.OpeningPending)
	always("+ Created", r.Created)
	always("- Succeeded", r.Succeeded)
	always("- Failed", r.Failed)
	always("- Canceled", r.Canceled)
	always("- Expired", r.Expired)
	always("= Closing pending", r.ClosingPending)
	for _, band := range r.OpenByAge {
		ifAny("    "+band.Days+" days old", band.Figure)
	}
	always("  Collected", r.Collected)
	ifAny("    of which late", r.LateSucceeded)
	always("- Refunded", r.Refunded)
	ifAny("+ Refunds reversed", r.RefundReversed)
	fmt.Fprintf(out, figureLine, "= Net collected", "", r.NetCollected)
	if stated := r.Statement; stated != nil {
		always("  Statement: collections", stated.Collections)
		always("- Refunds", stated.Refunds)
		always("- Fees", stated.Fees)
		ifAny("+ Disputes", stated.Disputes)
		fmt.Fprintf(out, figureLine, "= Net", "", stated.Net)
		ifAny("  Payouts", stated.Payouts)
		ifAny("  Internal", stated.Internal)
		ifAny("  Other", stated.Other)
		fmt.Fprintf(out, figureLine, "  Difference from ours", "", stated.Difference)
	}
	var resolvers []string
	for _, source := range finance.Resolvers {
		if count := r.ResolvedBy.Of(source); count > 0 {
			resolvers = append(resolvers, fmt.Sprintf("%s %d", source, count))
		}
	}
	note("Resolved by", strings.Join(resolvers, ", "))
	if c := r.Callbacks; c.Percent != nil {
		note("Callbacks", fmt.Sprintf("%d of %d came first (%d%%)", c.Arrived, c.Expected, *c.Percent))
	}
	note("No statement for", finance.DayRanges(coverage.Without))
}
