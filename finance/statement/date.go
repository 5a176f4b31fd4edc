package statement

import (
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// stamp is a date and time as written, before a zone and a date order apply.
type stamp struct {
	year, month, day int // if eitherOrder, month and day as read day first
	seconds          int // since midnight
	zone             *time.Location
	eitherOrder      bool // day and month are both numbers, before the year
	serial           bool // a spreadsheet's count of days
	dateOnly         bool
}

var (
	errNotDate = errors.New("is not a date and time such as 2026-03-31 14:05:00")

	clockPattern = regexp.MustCompile(`^(.+?)(?:,? |t|,? at )(\d\d?):(\d\d)(?::(\d\d)(?:[.,]\d+)?)? ?([ap]\.?m\.?)? ?(z|utc|gmt|cat|sast|eat)? ?(?:([-+]\d\d):?(\d\d)?)?$`)
	datePattern  = regexp.MustCompile(`^(?:(?:mon|tue|wed|thu|fri|sat|sun)[a-z]*,? )?(\d+|[a-z]+)(?:st|nd|rd|th)?([-/., ]+)(\d+|[a-z]+)(?:st|nd|rd|th)?[-/., ]+(\d+)$`)
	serialDate   = regexp.MustCompile(`^\d{5}(?:[.,]\d+)?$`)
	zoneHours    = map[string]int{"cat": 2, "sast": 2, "eat": 3}
)

func plausibleYear(year int) bool { return year >= 2000 && year < 2100 }

func parseStamp(text string, date1904 bool) (s stamp, err error) {
	if t, err := time.Parse(time.DateTime, text); err == nil {
		return stampOf(t), nil
	}
	if serialDate.MatchString(text) {
		days, _ := strconv.ParseFloat(strings.Replace(text, ",", ".", 1), 64)
		epoch := time.Date(1899, 12, 30, 0, 0, 0, 0, time.UTC)
		if date1904 {
			epoch = time.Date(1904, 1, 1, 0, 0, 0, 0, time.UTC)
		}
		s = stampOf(epoch.Add(time.Duration(math.Round(days*86400)) * time.Second))
		s.serial = true
		return s, nil
	}
	date := strings.ToLower(text)
	if clock := clockPattern.FindStringSubmatch(date); clock == nil {
		s.dateOnly = true
	} else if date = clock[1]; !s.readClock(clock[2:]) {
		return s, errNotDate
	}
	return s, s.readDate(date)
}

func stampOf(t time.Time) stamp {
	year, month, day := t.Date()
	hour, minute, second := t.Clock()
	return stamp{year: year, month: int(month), day: day, seconds: hour*3600 + minute*60 + second}
}

func (s *stamp) readClock(parts []string) bool {
	hour, minute, second, half, zone, offset := number(parts[0]), number(parts[1]), number(parts[2]), parts[3], parts[4], parts[5]
	switch {
	case hour > 23 || minute > 59 || second > 59, strings.HasPrefix(half, "a") && hour > 12:
		return false
	case strings.HasPrefix(half, "a"):
		hour %= 12
	case strings.HasPrefix(half, "p"):
		hour = hour%12 + 12
	}
	s.seconds = hour*3600 + minute*60 + second
	if offset != "" {
		east := number(offset[1:])*3600 + number(parts[6])*60
		if offset[0] == '-' {
			east = -east
		}
		s.zone = time.FixedZone("", east)
		return max(east, -east) <= 14*3600
	}
	if zone != "" {
		s.zone = time.FixedZone("", zoneHours[zone]*3600)
	}
	return true
}

func (s *stamp) readDate(date string) error {
	parts := datePattern.FindStringSubmatch(date)
	if parts == nil {
		return errNotDate
	}
	day, month, year := parts[1], parts[3], parts[4]
	switch {
	case !isDigit(day[0]):
		day, month = month, day
	case len(day) == 4:
		day, year = year, day
	case !isDigit(month[0]):
	case len(year) == 2 && parts[2] == "-":
		return errors.New("with a two-digit year, this date could start with the year or the day; save years with four digits")
	default:
		s.eitherOrder = true
	}
	s.year, s.month, s.day = number(year), number(month), number(day)
	if len(year) == 2 {
		s.year += 2000
	}
	for m := time.January; m <= time.December && len(month) >= 3; m++ {
		if strings.HasPrefix(strings.ToLower(m.String()), month) {
			s.month = int(m)
		}
	}
	return nil
}

func number(digits string) int {
	n, _ := strconv.Atoi(digits)
	return n
}

func (s stamp) swapped() stamp {
	s.month, s.day = s.day, s.month
	return s
}

// exists reports whether the calendar has this day.
func (s stamp) exists() bool {
	return plausibleYear(s.year) && s.month >= 1 && s.month <= 12 && s.day >= 1 && s.day <= 31 &&
		(s.day <= 28 || time.Date(s.year, time.Month(s.month), s.day, 0, 0, 0, 0, time.UTC).Day() == s.day)
}

// order is the date order that this date proves, if it proves one.
func (s stamp) order() DateOrder {
	switch {
	case !s.eitherOrder || s.exists() == s.swapped().exists():
		return ""
	case s.exists():
		return DayFirst
	}
	return MonthFirst
}

func (s stamp) in(zone *time.Location) time.Time {
	if s.zone != nil {
		zone = s.zone
	}
	return time.Date(s.year, time.Month(s.month), s.day, 0, 0, s.seconds, 0, zone).UTC()
}
