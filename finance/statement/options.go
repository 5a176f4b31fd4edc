package statement

import (
	"cmp"
	"time"
	_ "time/tzdata" // zones must resolve in an image that has no zone files

	"github.com/payonce/payonce/models"
)

// settings are Options, checked and parsed.
type settings struct {
	zone            *time.Location // nil unless the uploader named one
	defaultZone     *time.Location
	currency        string
	defaultCurrency string
	from, to        time.Time // midnight UTC of each day, or zero
	order           DateOrder
}

func parseOptions(o Options) (s settings, err error) {
	bad := func(option, cause string) (settings, error) {
		return settings{}, &Error{Option: option, Cause: option + " " + cause}
	}
	s = settings{defaultZone: cmp.Or(o.DefaultZone, time.UTC), order: o.DateOrder}
	if o.Timezone != "" {
		if s.zone, err = time.LoadLocation(o.Timezone); err != nil || o.Timezone == "Local" {
			return bad("timezone", "must be an IANA name such as Africa/Lusaka")
		}
	}
	if o.Currency != "" {
		if s.currency, err = models.ParseCurrency(o.Currency); err != nil {
			return bad("currency", err.Error())
		}
	}
	if o.DateOrder != "" && o.DateOrder != DayFirst && o.DateOrder != MonthFirst {
		return bad("date_order", "must be dmy or mdy")
	}
	for _, day := range []struct {
		option, text string
		into         *time.Time
	}{{"from", o.From, &s.from}, {"to", o.To, &s.to}} {
		if day.text == "" {
			continue
		}
		if *day.into, err = time.Parse(time.DateOnly, day.text); err != nil || !plausibleYear(day.into.Year()) {
			return bad(day.option, "must be a date such as 2026-03-31")
		}
	}
	if !s.to.IsZero() && s.to.Before(s.from) {
		return bad("to", "must not be before from")
	}
	return s, nil
}

// outside names the option, from or to, that a time lies beyond. A day's grace
// allows for a file that was cut at another zone's midnight.
func (s settings) outside(at time.Time) string {
	switch {
	case !s.from.IsZero() && at.Before(s.from.AddDate(0, 0, -1)):
		return "from"
	case !s.to.IsZero() && !at.Before(s.to.AddDate(0, 0, 2)):
		return "to"
	}
	return ""
}
