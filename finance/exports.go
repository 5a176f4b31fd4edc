package finance

import (
	"context"
	"encoding/json"
	"io"
	"iter"
	"strconv"
	"strings"

	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// exportPage is how many rows an export reads at a time. Between pages it holds no connection.
const exportPage = 2000

func newFile(name string, format export.Format, write func(io.Writer) error) export.File {
	file := export.File{Name: name, Format: format, Write: write}
	if export.MediaTypes[format] == "" {
		file.Write = func(io.Writer) error { return models.Invalid("format", "must be json, csv or xlsx") }
	}
	return file
}

func (p Period) fileName(kind string) string { return kind + "-" + p.From + "-to-" + p.To }

// ReportFile is the reconciliation report as a download.
func (s *Service) ReportFile(ctx context.Context, p Period, format export.Format) export.File {
	return newFile(p.fileName("reconciliation"), format, func(w io.Writer) error {
		report, err := s.Report(ctx, p)
		switch {
		case err != nil:
			return err
		case format == export.JSON:
			return json.NewEncoder(w).Encode(report)
		}
		return export.Table[Row]{Name: "Reconciliation", Columns: report.columns(), Items: each(report.Rows)}.Write(w, format)
	})
}

// TransactionsFile is every transaction that the filter picks, whatever its Limit, as a download.
func (s *Service) TransactionsFile(ctx context.Context, f TransactionFilter, format export.Format) export.File {
	return newFile(f.fileName("transactions"), format, func(w io.Writer) error {
		return export.Table[Transaction]{Name: "Transactions", Heading: f.Period, Columns: transactionColumns, Items: paged(
			func(last Transaction) ([]Transaction, error) {
				f.After, f.Limit = last.Place, exportPage
				return s.Transactions(ctx, f)
			})}.Write(w, format)
	})
}

// JournalFile is the journal as a download.
func (s *Service) JournalFile(ctx context.Context, p Period, format export.Format) export.File {
	return newFile(p.fileName("journal"), format, func(w io.Writer) error {
		lines, err := s.Journal(ctx, p)
		if err != nil {
			return err
		}
		return export.Table[JournalLine]{Name: "Journal", Heading: p, Columns: journalColumns, Items: each(lines)}.Write(w, format)
	})
}

// DiscrepanciesFile is every discrepancy that the filter picks, whatever its Limit, as a download.
func (s *Service) DiscrepanciesFile(ctx context.Context, f store.DiscrepancyFilter, format export.Format) export.File {
	today := s.Today()
	return newFile("discrepancies-"+today, format, func(w io.Writer) error {
		return export.Table[Discrepancy]{Name: "Discrepancies", Heading: map[string]string{"date": today}, Columns: s.discrepancyColumns(), Items: paged(
			func(last Discrepancy) ([]Discrepancy, error) {
				f.After, f.Limit = last.Place, exportPage
				return s.Discrepancies(ctx, f)
			})}.Write(w, format)
	})
}

func each[T any](items []T) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for _, item := range items {
			if !yield(item, nil) {
				return
			}
		}
	}
}

// paged joins pages of exportPage items. The first is read after the zero item.
func paged[T any](pageAfter func(last T) ([]T, error)) iter.Seq2[T, error] {
	return func(yield func(T, error) bool) {
		for last := *new(T); ; {
			page, err := pageAfter(last)
			if err != nil {
				yield(last, err)
				return
			}
			for _, last = range page {
				if !yield(last, nil) {
					return
				}
			}
			if len(page) < exportPage {
				return
			}
		}
	}
}

func column[T any](name string, cell func(T) any) export.Column[T] {
	return export.Column[T]{Name: name, Cell: cell}
}

func (a Amount) cell() any { return export.Number(a.String()) }

func countCell(count int64) any { return export.Number(strconv.FormatInt(count, 10)) }

// optional is an empty cell for nil.
func optional[T any](value *T, cell func(T) any) any {
	if value == nil {
		return nil
	}
	return cell(*value)
}

func textCell(text *string) any { return optional(text, func(text string) any { return text }) }

var transactionColumns = []export.Column[Transaction]{
	column("date", func(t Transaction) any { return export.Date(t.Date) }),
	column("at", func(t Transaction) any { return t.At }),
	column("gateway", func(t Transaction) any { return t.Gateway }),
	column("currency", func(t Transaction) any { return t.Currency }),
	column("movement", func(t Transaction) any { return string(t.Movement) }),
	column("amount", func(t Transaction) any { return t.Amount.cell() }),
	column("payment_intent", func(t Transaction) any { return t.PaymentIntent }),
	column("refund", func(t Transaction) any { return textCell(t.Refund) }),
	column("order_id", func(t Transaction) any { return textCell(t.OrderID) }),
	column("account", func(t Transaction) any { return t.Account }),
	column("gateway_id", func(t Transaction) any { return textCell(t.GatewayID) }),
	column("receipt", func(t Transaction) any { return textCell(t.Receipt) }),
	column("source", func(t Transaction) any { return string(t.Source) }),
	column("description", func(t Transaction) any { return textCell(t.Description) }),
}

var journalColumns = []export.Column[JournalLine]{
	column("entry", func(l JournalLine) any { return l.Entry }),
	column("date", func(l JournalLine) any { return export.Date(l.Date) }),
	column("account", func(l JournalLine) any { return l.Account }),
	column("debit", func(l JournalLine) any { return l.Debit.cell() }),
	column("credit", func(l JournalLine) any { return l.Credit.cell() }),
	column("currency", func(l JournalLine) any { return l.Currency }),
	column("gateway", func(l JournalLine) any { return l.Gateway }),
	column("description", func(l JournalLine) any { return l.Description }),
}

func (s *Service) discrepancyColumns() []export.Column[Discrepancy] {
	columns := []export.Column[Discrepancy]{
		column("id", func(d Discrepancy) any { return d.ID }),
		column("kind", func(d Discrepancy) any { return string(d.Kind) }),
		column("status", func(d Discrepancy) any { return d.Status }),
		column("opened_at", func(d Discrepancy) any { return d.OpenedAt.In(s.Zone) }),
		column("age_days", func(d Discrepancy) any { return countCell(d.AgeSeconds / (24 * 60 * 60)) }),
		column("gateway", func(d Discrepancy) any { return d.Gateway }),
		column("currency", func(d Discrepancy) any { return d.Currency }),
		column("amount", func(d Discrepancy) any { return d.Amount.cell() }),
		column("payment_intent", func(d Discrepancy) any { return textCell(d.PaymentIntent) }),
		column("refund", func(d Discrepancy) any { return textCell(d.Refund) }),
	}
	for i, whose := range []string{"our_", "their_"} {
		side := func(d Discrepancy) models.Side { return [...]models.Side{d.Ours, d.Theirs}[i] }
		columns = append(columns,
			column(whose+"status", func(d Discrepancy) any { return side(d).Status }),
			column(whose+"amount", func(d Discrepancy) any {
				return optional(models.OrNil(side(d).Amount), func(amount string) any { return export.Number(amount) })
			}),
			column(whose+"currency", func(d Discrepancy) any { return side(d).Currency }),
			column(whose+"reference", func(d Discrepancy) any { return side(d).Reference }))
	}
	return append(columns,
		column("next_step", func(d Discrepancy) any { return d.NextStep }),
		column("resolved_by", func(d Discrepancy) any { return textCell(d.ResolvedBy) }),
		column("note", func(d Discrepancy) any { return textCell(d.Note) }))
}

// columns flatten a row, and repeat on it what the report says of its period and gateway.
func (r *Report) columns() []export.Column[Row] {
	var columns []export.Column[Row]
	add := func(name string, cell func(Row) any) { columns = append(columns, column(name, cell)) }
	addFigure := func(name string, figure func(Row) *Figure) {
		add(name+"_count", func(row Row) any { return optional(figure(row), func(f Figure) any { return countCell(f.Count) }) })
		add(name+"_amount", func(row Row) any { return optional(figure(row), func(f Figure) any { return f.Amount.cell() }) })
	}
	add("from", func(Row) any { return export.Date(r.From) })
	add("to", func(Row) any { return export.Date(r.To) })
	add("timezone", func(Row) any { return r.Timezone })
	add("gateway", func(row Row) any { return row.Gateway })
	add("currency", func(row Row) any { return row.Currency })
	for _, m := range Movements {
		addFigure(string(m), func(row Row) *Figure { return new(row.Figure(m)) })
	}
	add("net_collected", func(row Row) any { return row.NetCollected.cell() })
	for _, part := range statementParts {
		addFigure("statement_"+part.name, func(row Row) *Figure {
			if row.Statement == nil {
				return nil
			}
			return part.of(row.Statement)
		})
	}
	addStated := func(name string, amount func(StatementFigures) Amount) {
		add("statement_"+name, func(row Row) any {
			return optional(row.Statement, func(f StatementFigures) any { return amount(f).cell() })
		})
	}
	addStated("net", func(f StatementFigures) Amount { return f.Net })
	addStated("difference", func(f StatementFigures) Amount { return f.Difference })
	for i, band := range ageBands {
		addFigure("open_"+strings.NewReplacer("-", "_to_", "+", "_plus").Replace(band.name)+"_days", func(row Row) *Figure { return &row.OpenByAge[i].Figure })
	}
	for _, source := range Resolvers {
		add("resolved_by_"+string(source), func(row Row) any { return countCell(row.ResolvedBy.Of(source)) })
	}
	add("callbacks_percent", func(row Row) any { return optional(row.Callbacks.Percent, countCell) })
	add("days_with_statement", func(row Row) any { return DayRanges(r.CoverageOf(row.Gateway, row.Currency).With) })
	add("days_without_statement", func(row Row) any { return DayRanges(r.CoverageOf(row.Gateway, row.Currency).Without) })
	return columns
}
