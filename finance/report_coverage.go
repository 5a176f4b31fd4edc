package finance

import (
	"slices"
	"strings"
)

// Coverage says which of a period's days, up to today, have a gateway's
// statement. The others are not checked, which is not to say that they differ.
type Coverage struct {
	Gateway    string   `json:"gateway"`
	Currency   string   `json:"currency,omitempty" doc:"Left out for a gateway that has no row."`
	With       []string `json:"days_with_statement"`
	Without    []string `json:"days_without_statement"`
	TotalsOnly []string `json:"days_with_totals_only" doc:"Those with a statement that has no ids to match on."`
}

// CoverageOf is the Coverage of one row.
func (r *Report) CoverageOf(gateway, currency string) Coverage {
	return coverageOf(r.Coverage, gateway, currency)
}

func coverageOf(all []Coverage, gateway, currency string) Coverage {
	for _, c := range all {
		if c.Gateway == gateway && (c.Currency == currency || c.Currency == "" || currency == "") {
			return c
		}
	}
	return Coverage{Gateway: gateway, Currency: currency}
}

// coverage includes gateways where we saw nothing move: only a statement can confirm that.
func (r statementRecord) coverage(rows []Row, dates []string) []Coverage {
	all := []Coverage{}
	for _, row := range rows {
		all = append(all, r.cover(row.Gateway, row.Currency, dates))
	}
	for _, g := range r.Gateways {
		if !slices.ContainsFunc(rows, func(row Row) bool { return row.Gateway == g.Name }) {
			all = append(all, r.cover(g.Name, "", dates))
		}
	}
	return all
}

func (r statementRecord) cover(gateway, currency string, dates []string) Coverage {
	matchable := map[string]bool{} // by date, for those that have a statement
	for _, s := range r.statements {
		if s.Gateway != gateway || s.Currencies != nil && currency != "" && !slices.Contains(s.Currencies, currency) {
			continue
		}
		// A file from the middle of a day stops counting for it once that day is over.
		last := r.dateOf(s.LiveAt)
		if last < r.Today() {
			last = AddDays(last, -1)
		}
		first, _ := slices.BinarySearch(dates, s.From)
		for i := first; i < len(dates) && dates[i] <= min(s.To, last); i++ {
			matchable[dates[i]] = matchable[dates[i]] || s.Matchable
		}
	}
	c := Coverage{gateway, currency, []string{}, []string{}, []string{}}
	for _, date := range dates {
		matched, stated := matchable[date]
		if signoff := r.signoffOf(date); signoff != nil {
			then := coverageOf(signoff.Coverage, gateway, currency)
			matched, stated = !slices.Contains(then.TotalsOnly, date), slices.Contains(then.With, date)
		}
		if !stated {
			c.Without = append(c.Without, date)
		} else if c.With = append(c.With, date); !matched {
			c.TotalsOnly = append(c.TotalsOnly, date)
		}
	}
	return c
}

// DayRanges shortens dates in order to the form "2027-01-01 to 2027-01-09, 2027-01-12".
func DayRanges(dates []string) string {
	var ranges []string
	for i, date := range dates {
		if i > 0 && AddDays(dates[i-1], 1) == date {
			first, _, _ := strings.Cut(ranges[len(ranges)-1], " ")
			ranges[len(ranges)-1] = first + " to " + date
		} else {
			ranges = append(ranges, date)
		}
	}
	return strings.Join(ranges, ", ")
}
