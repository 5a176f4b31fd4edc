package console

import (
	"fmt"
	"html/template"
	"reflect"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/payonce/payonce/finance"
)

func (s *Console) templateFuncs() template.FuncMap {
	local := func(layout string) func(any) string {
		return func(at any) string { return instant(at).In(s.finance.Zone).Format(layout) }
	}
	return template.FuncMap{
		"link":      link,
		"asset":     func(name string) string { return assetLinks[name] },
		"pack":      func(values ...any) []any { return values },
		"figure":    figure,
		"plural":    plural,
		"minute":    local("2 Jan 2006, 15:04"),
		"second":    local("2 Jan 2006, 15:04:05"),
		"age":       func(at any) string { return age(s.finance.Clock.Now().Sub(instant(at))) },
		"day":       day,
		"period":    period,
		"short":     short,
		"words":     words,
		"headline":  headline,
		"text":      text,
		"lines":     transactionsLink,
		"ageBand":   ageBand,
		"compact":   compact,
		"dayRanges": dayRanges,
	}
}

// text prints a value, or what it points to: the API's views hold pointers where JSON has null.
func text(value any) string { return fmt.Sprint(reflect.Indirect(reflect.ValueOf(value))) }

// instant reads a time as the models or the API's views hold it.
func instant(at any) time.Time {
	switch at := at.(type) {
	case time.Time:
		return at
	case *time.Time:
		return *at
	}
	parsed, _ := time.Parse(time.RFC3339, text(at)) // written by models.Timestamp
	return parsed
}

// figure groups the thousands of a count or of a decimal amount, and changes no digit.
func figure(number any) string {
	digits, negative := strings.CutPrefix(text(number), "-")
	for i := strings.IndexByte(digits+".", '.') - 3; i > 0; i -= 3 {
		digits = digits[:i] + "," + digits[i:]
	}
	if negative {
		return "−" + digits
	}
	return digits
}

func plural(count any, one, many string) string {
	if figure(count) == "1" {
		return "1 " + one
	}
	return figure(count) + " " + many
}

const oneDay = 24 * time.Hour

func age(d time.Duration) string {
	switch {
	case d >= 2*oneDay:
		return strconv.Itoa(int(d/oneDay)) + " days"
	case d >= time.Hour:
		return strconv.Itoa(int(d/time.Hour)) + " h"
	case d >= time.Minute:
		return strconv.Itoa(int(d/time.Minute)) + " min"
	}
	return "under 1 min"
}

// day spells out a YYYY-MM-DD date.
func day(date string) string {
	parsed, err := time.Parse(time.DateOnly, date)
	if err != nil {
		return date
	}
	return parsed.Format("2 Jan 2006")
}

func period(from, to string) string {
	if from == to {
		return day(from)
	}
	return day(from) + " – " + day(to)
}

// short cuts an id to as much as the search needs.
func short(id string) string {
	return id[:min(len(id), strings.IndexByte(id, '_')+13)]
}

// ageBand spells out one of the report's bands, such as 1-3.
func ageBand(days string) string {
	if days == "0" {
		return "Same day"
	}
	return strings.ReplaceAll(days, "-", "–") + " days"
}

var isoDate = regexp.MustCompile(`\d{4}-\d\d-\d\d`)

// dayRanges spells out dates in order, with each run as its two ends.
func dayRanges(dates []string) string {
	return isoDate.ReplaceAllStringFunc(finance.DayRanges(dates), day)
}
