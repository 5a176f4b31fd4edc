package statement

import (
	"slices"

	"github.com/payonce/payonce/models"
)

// readMoney sets a line's kind, currency and amounts.
func (r *reading) readMoney(row row, line *models.StatementLine) (err error) {
	paid, err := r.paid(row)
	if err != nil {
		return err
	}
	if line.Currency, err = r.currency(row); err != nil {
		return err
	}
	gross, err := r.gross(row, line.Currency, paid)
	if err != nil {
		return err
	}
	var fee units
	line.Kind = models.LineUnpaid
	if paid {
		if line.Kind, gross, err = r.classify(row, gross); err != nil {
			return err
		}
		if fee, err = r.fee(row, line.Currency, gross); err != nil {
			return err
		}
		if line.Charged, err = r.charged(row, line.Currency); err != nil {
			return err
		}
		r.tally.paidIn, r.tally.withdrawn = r.tally.paidIn+max(gross, 0), r.tally.withdrawn-min(gross, 0)
	} else {
		gross, line.Type = 0, shorten(fold(r.text(row, fieldStatus)), maxIDLength)
	}
	if line.Kind == models.LineFee {
		gross, fee = 0, fee-gross
	}
	digits := models.Digits(line.Currency)
	line.Gross, line.Fee = gross.decimal(digits), fee.decimal(digits)
	return nil
}

// paid reports whether the row moved money. An unknown status is refused, since
// either guess could be wrong by the whole amount.
func (r *reading) paid(row row) (bool, error) {
	if !r.has(fieldStatus) {
		return true, nil
	}
	status, captured := fold(r.text(row, fieldStatus)), fold(r.text(row, fieldCaptured))
	switch {
	case slices.Contains(r.layout.unpaid, status), captured == "false", captured == "0":
		return false, nil
	case slices.Contains(r.layout.paid, status), captured == "true", captured == "1":
		return true, nil
	}
	return false, r.fault(row, fieldStatus, "is not a status that says whether money moved")
}

func (r *reading) gross(row row, currency string, needed bool) (units, error) {
	amount, hasAmount, err := r.amount(row, fieldAmount, currency)
	if err != nil {
		return 0, err
	}
	withdrawn, hasWithdrawn, err := r.amount(row, fieldWithdrawn, currency)
	switch {
	case err != nil:
		return 0, err
	case needed && !hasAmount && !hasWithdrawn:
		return 0, r.fault(row, fieldAmount, "the row has no amount")
	case amount != 0 && withdrawn != 0:
		return 0, r.fault(row, fieldWithdrawn, "the row has money both in and out")
	}
	return amount - withdrawn.abs(), nil
}

// classify gives a row its kind, and its amount a sign if the layout has none.
// A row that no rule knows is kept, as LineOther, and the summary says so.
func (r *reading) classify(row row, gross units) (models.LineKind, units, error) {
	if slices.Contains(r.layout.required, fieldType) && r.text(row, fieldType) == "" {
		return "", 0, r.fault(row, fieldType, "the row has no type")
	}
	last, folded, wrongWay := fieldCount, "", false
	for _, rule := range r.layout.rules {
		if rule.field != last {
			last, folded = rule.field, fold(r.text(row, rule.field))
		}
		switch {
		case !rule.fits(folded, gross):
			wrongWay = wrongWay || rule.field == fieldType && rule.fits(folded, 0)
		case rule.force == in:
			return rule.kind, gross.abs(), nil
		case rule.force == out:
			return rule.kind, -gross.abs(), nil
		default:
			return rule.kind, gross, nil
		}
	}
	if wrongWay {
		r.tally.wrongWay.note(row.number)
	} else {
		r.tally.unknown.note(row.number)
	}
	return models.LineOther, gross, nil
}

// fee reads the fee and, where the file has a net, proves both amounts by it.
func (r *reading) fee(row row, currency string, gross units) (units, error) {
	f := fieldFee
	if gross < 0 && r.has(fieldFeeOut) {
		f = fieldFeeOut
	}
	fee, _, err := r.amount(row, f, currency)
	if err != nil {
		return 0, err
	}
	net, hasNet, err := r.amount(row, fieldNet, currency)
	if err == nil && hasNet && net != gross-fee && r.text(row, fieldSplit) == "" {
		err = r.fault(row, fieldNet, "is not the row's amount less its fee; upload the file as downloaded")
	}
	return fee, err
}

// charged is what the payer saw, if that was in another currency.
func (r *reading) charged(row row, settled string) (*models.Money, error) {
	text := r.text(row, fieldChargedCurrency)
	if text == "" {
		return nil, nil
	}
	currency, err := r.currencyCode(row, fieldChargedCurrency, text)
	if err != nil || currency == settled {
		return nil, err
	}
	amount, present, err := r.amount(row, fieldCharged, currency)
	if !present {
		return nil, err
	}
	return &models.Money{Amount: amount.abs().decimal(models.Digits(currency)), Currency: currency}, nil
}
