package console

import (
	"cmp"
	"errors"
	"maps"
	"slices"

	"github.com/labstack/echo/v4"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
)

// overviewSpans are the periods on offer, in days.
var overviewSpans = map[string]int{"7": 7, "30": 30, "90": 90}

var (
	outcomes  = []finance.Movement{finance.Succeeded, finance.Failed, finance.Canceled, finance.Expired}
	resolvers = []models.Source{models.SourceWebhook, models.SourceReply, models.SourcePoll, models.SourceStatement, models.SourcePerson}
)

type overviewPage struct {
	finance.Period
	Span       string
	Currencies []*currencySummary
	Volume     columnChart
	Outcomes   []finance.Movement
	Resolvers  []models.Source
	Gateways   []gatewayHealth
}

// currencySummary adds up one currency over all gateways.
type currencySummary struct {
	Currency            string
	Collected, Refunded finance.Figure
	Pending             finance.Figure
	Ages                []finance.AgeBand
	Discrepancies       finance.Figure
}

type gatewayHealth struct {
	Name      string
	Tone      string // good, wait, bad or none
	Verdict   string
	Open      int64
	Resolved  []part
	Callbacks finance.Callbacks
}

func (s *Console) overview(c echo.Context) error {
	ctx, span := c.Request().Context(), c.QueryParam("days")
	if overviewSpans[span] == 0 {
		span = "30"
	}
	today := s.finance.Today()
	days, err := s.finance.Period(finance.AddDays(today, 1-overviewSpans[span]), today)
	if err != nil {
		return err
	}
	report, reportErr := s.finance.Report(ctx, days)
	open, err := s.finance.OpenTotals(ctx)
	if err := errors.Join(reportErr, err); err != nil {
		return err
	}
	return s.render(c, "overview", view{Title: "Overview", Data: overviewPage{
		Period: days, Span: span, Currencies: summarise(report.Rows, open), Volume: volumeChart(report),
		Outcomes: outcomes, Resolvers: resolvers, Gateways: s.gatewayHealth(report),
	}})
}

// summarise puts the busiest currency first.
func summarise(rows []finance.Row, open []finance.OpenTotal) []*currencySummary {
	summaries := map[string]*currencySummary{}
	of := func(currency string) *currencySummary {
		if summaries[currency] == nil {
			zero := finance.Figure{Amount: finance.Amount{Decimal: decimal.New(0, -models.Digits(currency))}}
			summaries[currency] = &currencySummary{Currency: currency, Collected: zero, Refunded: zero, Pending: zero, Discrepancies: zero}
		}
		return summaries[currency]
	}
	for _, row := range rows {
		sum := of(row.Currency)
		sum.Collected.Add(row.Collected)
		sum.Refunded.Add(row.Refunded)
		sum.Pending.Add(row.ClosingPending)
		for i, band := range row.OpenByAge {
			if i == len(sum.Ages) {
				sum.Ages = append(sum.Ages, band)
			} else {
				sum.Ages[i].Add(band.Figure)
			}
		}
	}
	for _, total := range open {
		of(total.Currency).Discrepancies = total.Figure
	}
	return slices.SortedFunc(maps.Values(summaries), func(a, b *currencySummary) int {
		return cmp.Or(cmp.Compare(b.Collected.Count, a.Collected.Count), cmp.Compare(a.Currency, b.Currency))
	})
}

func transactionsLink(from, to string, query ...any) string {
	return link("/report/transactions", append(query, "from", from, "to", to)...)
}

func volumeChart(report *finance.Report) columnChart {
	var columns []column
	days := report.Days
	for date := report.From; date <= report.To; date = finance.AddDays(date, 1) {
		parts := make([]part, len(outcomes))
		for i, outcome := range outcomes {
			parts[i] = part{Name: string(outcome), Link: transactionsLink(date, date, "movement", outcome)}
		}
		for ; len(days) > 0 && days[0].Date == date; days = days[1:] {
			for i, outcome := range outcomes {
				parts[i].Count += finance.Row{Flows: days[0].Flows}.Figure(outcome).Count
			}
		}
		columns = append(columns, column{Day: date, Parts: parts})
	}
	return newColumnChart(columns)
}

func (s *Console) gatewayHealth(report *finance.Report) []gatewayHealth {
	// Some callbacks lose a race with a status check even at a sound gateway.
	const soundCallbacks = 80
	all := make([]gatewayHealth, len(s.finance.Gateways))
	for i, g := range s.finance.Gateways {
		h := gatewayHealth{Name: g.Name}
		for _, source := range resolvers {
			h.Resolved = append(h.Resolved, part{Name: string(source), Link: transactionsLink(report.From, report.To, "gateway", g.Name, "source", source)})
		}
		for _, row := range report.Rows {
			if row.Gateway == g.Name {
				h.add(row)
			}
		}
		switch {
		case g.Down():
			h.Tone, h.Verdict = "bad", "Not answering"
		case h.Callbacks.Percent != nil && *h.Callbacks.Percent < soundCallbacks:
			h.Tone, h.Verdict = "wait", "Callbacks missing"
		case total(h.Resolved) > 0:
			h.Tone, h.Verdict = "good", "Healthy"
		default:
			h.Verdict = "No outcomes yet"
		}
		h.Resolved = newBar(h.Resolved)
		all[i] = h
	}
	return all
}

func (h *gatewayHealth) add(row finance.Row) {
	for i, source := range resolvers {
		h.Resolved[i].Count += row.ResolvedBy.Of(source)
	}
	h.Open += row.ClosingPending.Count
	h.Callbacks.Add(row.Callbacks)
}
