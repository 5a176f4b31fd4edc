package statement

import (
	"errors"
	"strings"
	"time"

	"github.com/payonce/payonce/models"
)

// evidence is what the whole file shows about how it writes dates and amounts.
// It costs a second pass, so it is gathered only when a cell is in doubt.
type evidence struct {
	orders map[DateOrder]bool
	marks  map[byte]bool
}

var amountFields = []field{fieldAmount, fieldWithdrawn, fieldFee, fieldFeeOut, fieldNet, fieldCharged, fieldRefunded}

func (r *reading) survey() *evidence {
	if r.evidence != nil {
		return r.evidence
	}
	e := &evidence{map[DateOrder]bool{}, map[byte]bool{}}
	for row, err := range r.file.dataRows(r.ctx) {
		if err != nil {
			break // the reading itself will meet it
		}
		if s, err := parseStamp(r.text(row, fieldTime), false); err == nil && s.order() != "" {
			e.orders[s.order()] = true
		}
		currency, _ := r.currency(row)
		for _, f := range amountFields {
			if _, shown, _ := parseAmount(r.text(row, f), currency, 0); shown != 0 {
				e.marks[shown] = true
			}
		}
	}
	r.evidence = e
	return e
}

// amount reads a field as money; an empty cell, or an accountant's dash, is none.
func (r *reading) amount(row row, f field, currency string) (amount units, present bool, err error) {
	text := r.text(row, f)
	if text == "" || text == "-" {
		return 0, false, nil
	}
	amount, _, err = parseAmount(text, currency, 0)
	if errors.Is(err, errEitherMark) {
		amount, _, err = parseAmount(text, currency, r.decimalMark(text, currency))
	}
	if err != nil {
		return 0, false, r.fault(row, f, err.Error())
	}
	return amount, true, nil
}

// decimalMark settles 1,250 or 1.250 by the file's other amounts. Failing
// those, only the usual English reading in the currency's own decimals is safe,
// and not in a file with semicolons.
func (r *reading) decimalMark(text, currency string) byte {
	marks := r.survey().marks
	csv, _ := r.file.table.(textTable)
	switch {
	case len(marks) == 1 && marks[',']:
		return ','
	case len(marks) == 1, len(marks) == 0 && csv.separator != ';' && strings.Contains(text, ".") == (models.Digits(currency) == 3):
		return '.'
	}
	return 0
}

// time reads a field as an instant.
func (r *reading) time(row row, f field) (time.Time, stamp, error) {
	text, column := r.cell(row, f)
	s, err := parseStamp(text, r.date1904)
	if err != nil {
		return time.Time{}, s, r.fault(row, f, err.Error())
	}
	if s.eitherOrder && s.day != s.month && (s.exists() || s.swapped().exists()) {
		if r.order == "" {
			r.order = r.settleOrder(row, text, s)
		}
		if r.order == "" || s.order() != "" && s.order() != r.order {
			doubt := r.fault(row, f, "this date could be day first or month first; set date_order to dmy or mdy")
			if r.order != "" {
				doubt.Cause = "this date is impossible in the order (" + string(r.order) + ") that date_order or the other dates give"
			}
			doubt.Option = "date_order"
			return time.Time{}, s, doubt
		}
		if r.order == MonthFirst {
			s = s.swapped()
		}
	}
	if !s.exists() {
		return time.Time{}, s, r.fault(row, f, errNotDate.Error())
	}
	zone := r.zone
	if s.dateOnly {
		zone = r.dayZone
	} else if strings.HasSuffix(r.folded[column], "utc") {
		zone = time.UTC
	}
	return s.in(zone), s, nil
}

// settleOrder weighs the evidence for a date order, strongest first.
func (r *reading) settleOrder(row row, text string, s stamp) DateOrder {
	if order := s.order(); order != "" {
		return order
	}
	orders := r.survey().orders
	if len(orders) == 2 {
		return DayFirst // the first date that disagrees is then refused by its row
	}
	fits := func(s stamp) bool { return r.settings.outside(s.in(r.zone)) == "" }
	for _, sign := range [][2]bool{
		{orders[DayFirst], orders[MonthFirst]},
		{r.receiptShows(row, s), r.receiptShows(row, s.swapped())},
		{fits(s), fits(s.swapped())},
		{r.layout.dayFirst != nil && r.layout.dayFirst.MatchString(text), false},
	} {
		if sign[0] && !sign[1] {
			return DayFirst
		} else if sign[1] && !sign[0] {
			return MonthFirst
		}
	}
	return ""
}

func (r *reading) receiptShows(row row, s stamp) bool {
	return r.layout.receiptDay != nil && r.layout.receiptDay(r.text(row, fieldReceipt), s.year, s.month, s.day)
}

// checkNotSwapped catches a spreadsheet set to month first that has opened a
// day-first file: it converts the days up to the 12th, wrongly, and leaves the
// rest as text.
func (r *reading) checkNotSwapped(row row, s stamp) error {
	r.sawSerial, r.sawEitherOrder = r.sawSerial || s.serial, r.sawEitherOrder || s.eitherOrder
	swapped := r.sawSerial && r.sawEitherOrder
	if !r.receiptChecked && s.day != s.month && s.day <= 12 {
		r.receiptChecked = true
		swapped = swapped || r.receiptShows(row, s.swapped())
	}
	if swapped {
		return r.fault(row, fieldTime, "day and month seem to have been swapped, by date_order or by a spreadsheet; upload the file as downloaded")
	}
	return nil
}
