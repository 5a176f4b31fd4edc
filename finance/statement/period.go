package statement

import (
	"strings"
	"time"
)

// period takes each end from the uploader, else from the file's title rows if
// the file is whole, else from its lines.
func (r *reading) period(whole bool) (Period, error) {
	p := Period{First: r.tally.first, Last: r.tally.last}
	from, to := r.settings.from, r.settings.to
	if titleFrom, titleTo, ok := r.titlePeriod(); ok && whole {
		if from.IsZero() {
			from = titleFrom
		}
		if to.IsZero() {
			to = titleTo
		}
	}
	p.Stated = !from.IsZero() && !to.IsZero()
	if !p.Stated && p.First.IsZero() {
		return p, &Error{Row: r.row, Option: "from", Cause: "no rows follow the header; if nothing happened in those days, set from and to"}
	}
	first, last := r.lineDays()
	if from.IsZero() {
		from = first
	}
	if to.IsZero() {
		to = last
	}
	p.Start = time.Date(from.Year(), from.Month(), from.Day(), 0, 0, 0, 0, r.dayZone)
	p.End = time.Date(to.Year(), to.Month(), to.Day()+1, 0, 0, 0, 0, r.dayZone)
	if !p.End.After(p.Start) {
		return p, &Error{Option: "from", Cause: "no row lies in the period given by from and to"}
	}
	return p, nil
}

// lineDays are the days of the first and last line. The file may have been cut at
// midnight by its own clock or by ours, so it gets only the days that both give it.
func (r *reading) lineDays() (first, last time.Time) {
	day := func(t time.Time, zone *time.Location) time.Time {
		year, month, date := t.In(zone).Date()
		return time.Date(year, month, date, 0, 0, 0, 0, time.UTC)
	}
	first, last = day(r.tally.first, r.dayZone), day(r.tally.last, r.dayZone)
	if theirs := day(r.tally.first, r.clock()); theirs.After(first) && !theirs.After(last) {
		first = theirs
	}
	if theirs := day(r.tally.last, r.clock()); theirs.Before(last) && !theirs.Before(first) {
		last = theirs
	}
	return first, last
}

func (r *reading) inUTC() bool { return strings.HasSuffix(r.folded[r.columns[fieldTime][0]], "utc") }

// clock is the zone that the file's times are written in.
func (r *reading) clock() *time.Location {
	if r.inUTC() {
		return time.UTC
	}
	return r.zone
}

// titlePeriod reads M-Pesa's "Time Period:, From, …, To, …", if the lines lie in it.
func (r *reading) titlePeriod() (from, to time.Time, ok bool) {
	cells := r.title("timeperiod")
	if len(cells) < 4 {
		return from, to, false
	}
	var ends [2]time.Time
	for i, text := range [...]string{cells[1], cells[3]} {
		s, err := parseStamp(text, r.date1904)
		if s.eitherOrder && r.order == MonthFirst {
			s = s.swapped()
		}
		if err != nil || !s.exists() {
			return from, to, false
		}
		ends[i] = time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, r.zone)
	}
	from, to = ends[0], ends[1]
	return from, to, r.tally.lines == 0 || !r.tally.first.Before(from) && r.tally.last.Before(to.AddDate(0, 0, 1))
}

// titleTotalsAgree checks the rows against the totals that M-Pesa prints above them.
func (r *reading) titleTotalsAgree() bool {
	for label, sum := range map[string]units{"totalpaidin": r.tally.paidIn, "totalwithdrawn": r.tally.withdrawn} {
		if cells := r.title(label); len(cells) > 0 {
			if stated, _, err := parseAmount(cells[0], r.layout.currency, 0); err == nil && stated.abs() != sum {
				return false
			}
		}
	}
	return true
}
