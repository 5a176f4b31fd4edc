package console

import (
	"cmp"
	"maps"
	"slices"

	"github.com/payonce/payonce/finance"
)

// ledger is the report in one currency, turned as an accountant reads it: a line for each figure, a column for each gateway.
type ledger struct {
	Currency string
	Columns  []string
	Lines    []ledgerLine

	rows []finance.Row
}

type ledgerLine struct {
	Key, Sign, Label string
	Style            string // a class in the style sheet
	Cells            []ledgerCell
}

// ledgerCell is blank where a gateway has no statement.
type ledgerCell struct {
	finance.Figure
	Blank, Uncounted bool
	Link             string
}

var rollForward = []struct {
	sign     string
	movement finance.Movement
	style    string
}{
	{"", finance.OpeningPending, ""},
	{"+", finance.Created, ""},
	{"−", finance.Succeeded, ""},
	{"−", finance.Failed, ""},
	{"−", finance.Canceled, ""},
	{"−", finance.Expired, ""},
	{"=", finance.ClosingPending, "sum"},
}

// newLedgers puts the busiest currency first, as the overview does.
func newLedgers(report *finance.Report) []*ledger {
	byCurrency, collected := map[string]*ledger{}, map[string]int64{}
	for _, row := range report.Rows {
		l := cmp.Or(byCurrency[row.Currency], &ledger{Currency: row.Currency})
		l.rows, l.Columns, byCurrency[row.Currency] = append(l.rows, row), append(l.Columns, row.Gateway), l
		collected[row.Currency] += row.Collected.Count
	}
	for _, l := range byCurrency {
		if len(l.rows) > 1 {
			l.Columns = append(l.Columns, "All gateways")
		}
		l.addOurs(report.Period)
		if l.any(func(r finance.Row) bool { return r.Statement != nil }) {
			l.addTheirs()
		}
	}
	return slices.SortedFunc(maps.Values(byCurrency), func(a, b *ledger) int {
		return cmp.Or(cmp.Compare(collected[b.Currency], collected[a.Currency]), cmp.Compare(a.Currency, b.Currency))
	})
}

func (l *ledger) any(holds func(finance.Row) bool) bool { return slices.ContainsFunc(l.rows, holds) }

// addLine takes each gateway's cell, and the link for a gateway or, given "", for all.
func (l *ledger) addLine(line ledgerLine, cellOf func(finance.Row) ledgerCell, linkOf func(gateway string) string) {
	all := ledgerCell{Link: linkOf("")}
	for _, row := range l.rows {
		cell := cellOf(row)
		cell.Link, all.Uncounted = linkOf(row.Gateway), all.Uncounted || cell.Uncounted
		line.Cells = append(line.Cells, cell)
		all.Add(cell.Figure)
	}
	if len(l.rows) > 1 {
		line.Cells = append(line.Cells, all)
	}
	l.Lines = append(l.Lines, line)
}

func uncounted(amount finance.Amount) ledgerCell {
	return ledgerCell{Figure: finance.Figure{Amount: amount}, Uncounted: true}
}

func (l *ledger) addOurs(days finance.Period) {
	movement := func(sign string, m finance.Movement, style string) {
		l.addLine(ledgerLine{Key: string(m), Sign: sign, Label: words(m), Style: style},
			func(r finance.Row) ledgerCell { return ledgerCell{Figure: r.Figure(m)} },
			func(gateway string) string {
				return transactionsLink(days.From, days.To, "gateway", gateway, "currency", l.Currency, "movement", m)
			})
	}
	for _, line := range rollForward {
		movement(line.sign, line.movement, line.style)
	}
	l.Lines = append(l.Lines, ledgerLine{Label: "Money in our books", Style: "caption"})
	movement("", finance.Collected, "")
	if l.any(func(r finance.Row) bool { return r.LateSucceeded.Count > 0 }) {
		movement("", finance.LateSucceeded, "muted")
		l.Lines[len(l.Lines)-1].Label = "of which paid late"
	}
	movement("−", finance.Refunded, "")
	if l.any(func(r finance.Row) bool { return r.RefundReversed.Count > 0 }) {
		movement("+", finance.RefundReversed, "")
	}
	l.addLine(ledgerLine{Key: "net_collected", Sign: "=", Label: "Net collected", Style: "sum"},
		func(r finance.Row) ledgerCell { return uncounted(r.NetCollected) }, func(string) string { return "" })
}

func (l *ledger) addTheirs() {
	type figures = *finance.StatementFigures
	stated := func(sign, key, label, style string, cellOf func(figures) ledgerCell) {
		l.addLine(ledgerLine{Key: "statement_" + key, Sign: sign, Label: label, Style: style},
			func(r finance.Row) ledgerCell {
				if r.Statement == nil {
					return ledgerCell{Blank: true}
				}
				return cellOf(r.Statement)
			},
			func(gateway string) string {
				if key == "difference" {
					return link("/discrepancies", "gateway", gateway, "currency", l.Currency)
				}
				return link("/statements", "gateway", gateway)
			})
	}
	ifAny := func(sign, key string, of func(figures) finance.Figure) {
		if l.any(func(r finance.Row) bool { return r.Statement != nil && of(r.Statement).Count > 0 }) {
			stated(sign, key, words(key), "", func(f figures) ledgerCell { return ledgerCell{Figure: of(f)} })
		}
	}
	l.Lines = append(l.Lines, ledgerLine{Label: "Money on the statements", Style: "caption"})
	ifAny("", "collections", func(f figures) finance.Figure { return f.Collections })
	ifAny("−", "refunds", func(f figures) finance.Figure { return f.Refunds })
	ifAny("−", "fees", func(f figures) finance.Figure { return f.Fees })
	ifAny("+", "disputes", func(f figures) finance.Figure { return f.Disputes })
	stated("=", "net", "Net of fees", "sum", func(f figures) ledgerCell { return uncounted(f.Net) })
	ifAny("", "payouts", func(f figures) finance.Figure { return f.Payouts })
	ifAny("", "internal", func(f figures) finance.Figure { return f.Internal })
	ifAny("", "other", func(f figures) finance.Figure { return f.Other })
	stated("", "difference", "Theirs less ours, before fees", "difference", func(f figures) ledgerCell { return uncounted(f.Difference) })
}
