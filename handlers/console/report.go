package console

import (
	"cmp"
	"context"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// preset is a period that is one click away.
type preset struct{ Name, From, To string }

func (s *Console) presets() []preset {
	today := s.finance.Today()
	yesterday, lastMonthsEnd := finance.AddDays(today, -1), finance.AddDays(firstOfMonth(today), -1)
	return []preset{
		{"Yesterday", yesterday, yesterday},
		{"Last 7 days", finance.AddDays(today, -7), yesterday},
		{"This month", firstOfMonth(today), today},
		{"Last month", firstOfMonth(lastMonthsEnd), lastMonthsEnd},
	}
}

func firstOfMonth(date string) string { return date[:len("2006-01-")] + "01" }

// period is the one in the link, or this month so far.
func (s *Console) period(c echo.Context) (finance.Period, error) {
	today := s.finance.Today()
	return s.finance.Period(cmp.Or(c.QueryParam("from"), firstOfMonth(today)), cmp.Or(c.QueryParam("to"), today))
}

type reportPage struct {
	*finance.Report // nil if the period could not be read
	Presets         []preset
	Ledgers         []*ledger
	Open            int64  // discrepancies, of any day
	Yesterday       string // the last day that can be signed off
	Unsigned        string // the day after the last sign-off, if the period goes on past it
}

func (s *Console) report(c echo.Context) error { return s.showReport(c, view{}) }

func (s *Console) showReport(c echo.Context, v view) error {
	page := &reportPage{Presets: s.presets()}
	if days, err := s.period(c); err != nil {
		v = s.refused(c, err)
	} else if err := s.fillReport(c.Request().Context(), page, days); err != nil {
		return err
	}
	v.Title, v.Data = "Report", page
	return s.render(c, "report", v)
}

func (s *Console) fillReport(ctx context.Context, page *reportPage, days finance.Period) error {
	report, reportErr := s.finance.Report(ctx, days)
	open, err := s.finance.OpenTotals(ctx)
	if err := errors.Join(reportErr, err); err != nil {
		return err
	}
	page.Report, page.Ledgers, page.Yesterday = report, newLedgers(report), finance.AddDays(s.finance.Today(), -1)
	var lastSigned string
	for _, signoff := range report.Signoffs {
		lastSigned = max(lastSigned, signoff.To)
	}
	if lastSigned != "" && lastSigned < days.To {
		page.Unsigned = finance.AddDays(lastSigned, 1)
	}
	for _, total := range open {
		page.Open += total.Count
	}
	return nil
}

func (s *Console) signOff(c echo.Context) error {
	days, err := s.period(c)
	if err == nil {
		_, err = s.finance.SignOff(c.Request().Context(), days, visitorOf(c).Name)
	}
	if err != nil {
		return s.showReport(c, s.refused(c, err))
	}
	return redirect(c, "/report", "from", days.From, "to", days.To, "notice", "signed-off")
}

func (s *Console) transactionFilter(c echo.Context) (finance.TransactionFilter, error) {
	days, err := s.period(c)
	return finance.TransactionFilter{
		Period: days, Gateway: c.QueryParam("gateway"), Currency: c.QueryParam("currency"),
		Movement: finance.Movement(c.QueryParam("movement")), Source: models.Source(c.QueryParam("source")), Limit: pageSize + 1,
	}, err
}

func (s *Console) transactions(c echo.Context) error {
	f, err := s.transactionFilter(c)
	if err = cmp.Or(err, readPlace(c, &f.After)); err != nil {
		return err
	}
	rows, err := s.finance.Transactions(c.Request().Context(), f)
	if err != nil {
		return err
	}
	return s.render(c, "transactions", view{Title: "Transactions", Data: struct {
		finance.TransactionFilter
		List      list[finance.Transaction]
		Movements []finance.Movement
		Resolvers []models.Source
		Gateways  []string
	}{f, newList(c, rows, func(t finance.Transaction) any { return t.Place }), finance.Movements, resolvers, s.gatewayNames()}})
}

func (s *Console) download(c echo.Context) error {
	f, err := s.transactionFilter(c)
	if err != nil {
		return err
	}
	ctx, format := c.Request().Context(), export.Format(c.QueryParam("format"))
	var file export.File
	switch c.QueryParam("file") {
	case "reconciliation":
		file = s.finance.ReportFile(ctx, f.Period, format)
	case "transactions":
		file = s.finance.TransactionsFile(ctx, f, format)
	case "journal":
		file = s.finance.JournalFile(ctx, f.Period, format)
	case "discrepancies":
		file = s.finance.DiscrepanciesFile(ctx, store.DiscrepancyFilter{Status: statusOpen}, format)
	default:
		return models.ErrNotFound
	}
	return file.Serve(c.Response(), s.finance.Log)
}
