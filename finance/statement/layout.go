package statement

import (
	"regexp"
	"strings"

	"github.com/payonce/payonce/models"
)

// Layout names one kind of file.
type Layout struct {
	Name   string
	Driver string // the gateway driver whose file it is; empty for the plain layout

	// ListsRefunds is true where each refund has a row, so that a refund
	// missing from the file means something.
	ListsRefunds bool
	// HidesCharged is true for a file that may give amounts after conversion and
	// lacks the columns that say what the payer was charged.
	HidesCharged bool
}

// A field is a meaning that a column can have.
type field int

const (
	fieldTime field = iota
	fieldType
	fieldStatus
	fieldCaptured
	fieldCurrency
	fieldAmount
	fieldWithdrawn // money out, where it has a column of its own
	fieldFee
	fieldFeeOut // the fee on money out, where it has a column of its own
	fieldNet
	fieldSplit // the part of the net that went to someone else
	fieldCharged
	fieldChargedCurrency
	fieldRefunded
	fieldRefundedTime
	fieldEntryID
	fieldReference
	fieldGatewayID
	fieldReceipt
	fieldSourceID // the refund's or dispute's id on such a row, else the receipt
	fieldOriginal // on a refund or dispute, the receipt of the payment
	fieldDescription
	fieldCount
)

// columns gives each field's possible names. Where a file has several of them,
// the first cell that is not empty counts.
type columns [fieldCount][]string

type layout struct {
	Layout
	columns  columns
	required []field
	also     []string // unread columns that help to recognise the layout
	idAdvice []string // the columns to ask for when there is nothing to match on

	zone     string // empty where the gateway follows the account's own clock
	currency string
	dayFirst *regexp.Regexp // the gateway's own spelling of a day-first date

	// receiptDay reports whether a receipt number encodes this day.
	receiptDay func(receipt string, year, month, day int) bool

	paid, unpaid []string // the statuses, folded; any other is refused
	rules        []rule   // the first that fits gives the kind

	// fromDescription finds a field in the description when no column has it.
	fromDescription [fieldCount]*regexp.Regexp

	// rowID identifies a row. If sharedID, several rows carry the same one and
	// differ by kind and amount.
	rowID    field
	sharedID bool
}

// A rule gives a kind to rows whose field, folded, is one of words. A word that
// starts or ends with * matches the end or the start of the text.
type rule struct {
	kind  models.LineKind
	field field
	words []string
	when  direction
	force direction // for an amount that is written without its sign
}

type direction int

const (
	either direction = iota
	in
	out
)

func on(f field, kind models.LineKind, when direction, words string) rule {
	return rule{kind: kind, field: f, words: strings.Fields(words), when: when}
}

func unsigned(kind models.LineKind, force direction, words string) rule {
	return rule{kind: kind, field: fieldType, words: strings.Fields(words), force: force}
}

func (r rule) fits(folded string, amount units) bool {
	if r.when == in && amount < 0 || r.when == out && amount > 0 {
		return false
	}
	for _, word := range r.words {
		start, open := strings.CutSuffix(word, "*")
		end, opened := strings.CutPrefix(word, "*")
		if folded == word || open && strings.HasPrefix(folded, start) || opened && strings.HasSuffix(folded, end) {
			return true
		}
	}
	return false
}
