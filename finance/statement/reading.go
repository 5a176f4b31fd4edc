package statement

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/payonce/payonce/models"
)

// reading is one pass over a file, turning rows into lines.
type reading struct {
	*header
	ctx      context.Context
	file     *File
	settings settings

	zone     *time.Location // of times that name none
	dayZone  *time.Location // in which the period's days end
	date1904 bool
	order    DateOrder
	evidence *evidence

	sawSerial, sawEitherOrder, receiptChecked bool

	currencies map[string]string // a cell's text to its ISO code
	seen       seenLines
	tally      tally
	out        []models.StatementLine
}

func newReading(ctx context.Context, f *File) *reading {
	r := &reading{
		header: f.header, ctx: ctx, file: f, settings: f.settings, order: f.settings.order,
		date1904:   f.workbook != nil && f.workbook.date1904,
		currencies: map[string]string{}, seen: newSeenLines(),
	}
	r.dayZone = cmp.Or(r.settings.zone, r.settings.defaultZone)
	r.zone = r.dayZone
	if r.settings.zone == nil && r.layout.zone != "" {
		r.zone, _ = time.LoadLocation(r.layout.zone) // the zones are embedded
	}
	return r
}

// lines turns a row into no line, one, or a payment and its refunds. The slice
// is valid until the next call.
func (r *reading) lines(row row) ([]models.StatementLine, error) {
	if r.decoration(row) {
		return nil, nil
	}
	if err := r.checkWidth(row); err != nil {
		return nil, err
	}
	r.tally.rows++
	line := models.StatementLine{
		Row:         row.number,
		Type:        shorten(cmp.Or(r.text(row, fieldType), r.text(row, fieldStatus)), maxIDLength),
		Description: shorten(r.text(row, fieldDescription), maxDescriptionLength),
	}
	written, err := r.readTime(row, &line)
	if err != nil {
		return nil, err
	}
	if err := r.readMoney(row, &line); err != nil {
		return nil, err
	}
	if err := r.readIDs(row, &line); err != nil {
		return nil, err
	}
	if fresh, err := r.identify(row, &line, written); err != nil || !fresh {
		return nil, err
	}
	r.out = append(r.out[:0], line)
	if line.Kind == models.LineCollection && r.has(fieldRefunded) {
		err = r.addRefunds(row, line)
	}
	return r.out, err
}

func (r *reading) checkWidth(row row) error {
	switch cells, columns := len(row.cells), len(r.names); {
	case cells > columns && r.file.workbook == nil:
		return &Error{Row: row.number, Cause: fmt.Sprintf("has %d cells and the header %d; a separator inside a value needs quotation marks", cells, columns)}
	case cells < columns && row.unfinished:
		return &Error{Row: row.number, Column: r.names[cells], Cause: "the file ends before this column; it was cut short"}
	}
	return nil
}

func (r *reading) readTime(row row, line *models.StatementLine) (written stamp, err error) {
	if line.At, written, err = r.time(row, fieldTime); err != nil {
		return written, err
	}
	if option := r.settings.outside(line.At); option != "" {
		beyond := r.fault(row, fieldTime, "this date is more than a day outside the period given by from and to")
		beyond.Option = option
		return written, beyond
	}
	r.tally.sawClock = r.tally.sawClock || written.zone == nil && !written.dateOnly
	return written, r.checkNotSwapped(row, written)
}

func (r *reading) currency(row row) (string, error) {
	text, column := r.cell(row, fieldCurrency)
	if text == "" {
		// Blank among filled cells is a gap in the file, not a column left out.
		fallback := cmp.Or(r.settings.currency, r.layout.currency)
		if !r.has(fieldCurrency) {
			fallback = cmp.Or(fallback, r.settings.defaultCurrency)
		}
		if fallback != "" {
			return fallback, nil
		}
		missing := r.fault(row, fieldCurrency, "the file does not say which currency this is; set currency")
		missing.Option = "currency"
		return "", missing
	}
	// MTN follows each of its amounts with a Currency column of its own.
	if slices.ContainsFunc(r.columns[fieldCurrency], func(i int) bool {
		return r.folded[i] == r.folded[column] && row.at(i) != "" && !strings.EqualFold(row.at(i), text)
	}) {
		_, amount := r.cell(row, fieldAmount)
		if !slices.Contains(r.columns[fieldCurrency], amount+1) || r.columns[fieldTime][0] > amount {
			return "", r.fault(row, fieldCurrency, "the columns of this name disagree, and their order no longer shows which is the amount's")
		}
		text = row.at(amount + 1)
	}
	return r.currencyCode(row, fieldCurrency, text)
}

func (r *reading) currencyCode(row row, f field, text string) (string, error) {
	if code, ok := r.currencies[text]; ok {
		return code, nil
	}
	code, err := models.ParseCurrency(fold(text))
	if err != nil {
		return "", r.fault(row, f, err.Error())
	}
	if len(text) == len(code) {
		r.currencies[strings.Clone(text)] = code
	}
	return code, nil
}

func (r *reading) readIDs(row row, line *models.StatementLine) error {
	var source, original string
	for _, id := range [...]struct {
		field field
		into  *string
	}{
		{fieldEntryID, &line.EntryID},
		{fieldReference, &line.Reference},
		{fieldGatewayID, &line.GatewayID},
		{fieldReceipt, &line.Receipt},
		{fieldSourceID, &source},
		{fieldOriginal, &original},
	} {
		text := r.text(row, id.field)
		if pattern := r.layout.fromDescription[id.field]; pattern != nil && text == "" {
			if found := pattern.FindStringSubmatch(line.Description); found != nil {
				*id.into = shorten(strings.TrimSpace(found[1]), maxIDLength)
				continue
			}
		}
		var err error
		if *id.into, err = parseID(text); err != nil {
			return r.fault(row, id.field, err.Error())
		}
	}
	if line.Kind != models.LineRefund && line.Kind != models.LineDispute {
		line.Receipt = cmp.Or(line.Receipt, source)
		return nil
	}
	// The row's own id is the refund's, unless it is the charge's: older Stripe
	// files give that as a refund's source.
	own := cmp.Or(source, line.Receipt)
	if strings.HasPrefix(own, "ch_") || strings.HasPrefix(own, "py_") {
		own, original = "", own
	}
	line.RefundID, line.Receipt = own, original
	return nil
}

// addRefunds adds the one line that stands for all of a payment's refunds.
func (r *reading) addRefunds(row row, payment models.StatementLine) error {
	refunded, _, err := r.amount(row, fieldRefunded, payment.Currency)
	if err != nil || refunded == 0 {
		return err
	}
	digits := models.Digits(payment.Currency)
	refund := payment
	refund.Kind, refund.Cumulative, refund.Charged = models.LineRefund, true, nil
	refund.Gross, refund.Fee = (-refunded.abs()).decimal(digits), units(0).decimal(digits)
	refund.Key += "/refunded" + refund.Gross.String()
	if r.text(row, fieldRefundedTime) != "" {
		refund.At, _, err = r.time(row, fieldRefundedTime)
	}
	r.out = append(r.out, refund)
	return err
}
