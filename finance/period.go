package finance

import (
	"time"

	"github.com/payonce/payonce/models"
)

// maxPeriodDays bounds a report, which lists its days.
const maxPeriodDays = 50 * 366

// Period is a run of whole days in the configured time zone.
type Period struct {
	From     string    `json:"from" format:"date"`
	To       string    `json:"to" format:"date" doc:"Included."`
	Timezone string    `json:"timezone"`
	Start    time.Time `json:"-"`
	End      time.Time `json:"-"` // the first instant after it
}

// Period reads two dates, both included.
func (s *Service) Period(from, to string) (Period, error) {
	var bad models.FieldErrors
	date := func(field, text string) time.Time {
		day, err := time.Parse(time.DateOnly, text)
		if err != nil || day.Year() < 1900 || day.Year() > 9000 {
			bad.Add(field, "must be a date such as 2027-01-31")
		}
		return day
	}
	first, last := date("from", from), date("to", to)
	switch {
	case len(bad) > 0:
		return Period{}, bad.Err()
	case last.Before(first):
		return Period{}, models.Invalid("to", "must not be before from")
	case last.After(first.AddDate(0, 0, maxPeriodDays)):
		return Period{}, models.Invalid("to", "must be within 50 years of from")
	}
	return Period{from, to, s.Zone.String(), s.startOf(first), s.startOf(last.AddDate(0, 0, 1))}, nil
}

// dates lists the period's days, as far as a date.
func (p Period) dates(until string) (dates []string) {
	for day, last := calendarDay(p.From), calendarDay(min(p.To, until)); !day.After(last); day = day.AddDate(0, 0, 1) {
		dates = append(dates, day.Format(time.DateOnly))
	}
	return dates
}

// Today is the date in the configured time zone.
func (s *Service) Today() string { return s.dateOf(s.Clock.Now()) }

func (s *Service) dateOf(t time.Time) string { return t.In(s.Zone).Format(time.DateOnly) }

// DayBounds is the first instant of a date in the configured time zone, and the first after it.
func (s *Service) DayBounds(date time.Time) (start, end time.Time) {
	return s.startOf(date), s.startOf(date.AddDate(0, 0, 1))
}

// startOfDay is the first instant of the day that holds t.
func (s *Service) startOfDay(t time.Time) time.Time { return s.startOf(t.In(s.Zone)) }

// startOf is the first instant of a date. Where clocks change at midnight, that
// hour is skipped or comes twice, and time.Date may pick either side of it.
func (s *Service) startOf(date time.Time) time.Time {
	year, month, day := date.Date()
	start := time.Date(year, month, day, 0, 0, 0, 0, s.Zone)
	began, ends := start.ZoneBounds()
	if start.Hour() == 23 {
		return ends
	}
	if before := began.Add(-time.Second); !began.IsZero() && s.dateOf(before) == s.dateOf(start) {
		_, offset := before.Zone()
		return time.Date(year, month, day, 0, 0, -offset, 0, time.UTC).In(s.Zone)
	}
	return start
}

// calendarDay reads a date that is known to be valid, for arithmetic on days.
func calendarDay(date string) time.Time {
	day, _ := time.Parse(time.DateOnly, date)
	return day
}

// AddDays moves a date that is known to be valid.
func AddDays(date string, days int) string {
	return calendarDay(date).AddDate(0, 0, days).Format(time.DateOnly)
}
