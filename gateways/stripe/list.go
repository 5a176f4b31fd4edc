package stripe

import (
	"cmp"
	"context"
	"iter"
	"strings"
	"time"

	"github.com/shopspring/decimal"
	sdk "github.com/stripe/stripe-go/v76"

	"github.com/payonce/payonce/models"
)

var lineKinds = map[string]models.LineKind{
	"charge":                         models.LineCollection,
	"payment":                        models.LineCollection,
	"refund":                         models.LineRefund,
	"payment_refund":                 models.LineRefund,
	"refund_failure":                 models.LineRefund,
	"stripe_fee":                     models.LineFee,
	"stripe_fx_fee":                  models.LineFee,
	"tax_fee":                        models.LineFee,
	"payout":                         models.LinePayout,
	"payout_cancel":                  models.LinePayout,
	"payout_failure":                 models.LinePayout,
	"payout_minimum_balance_hold":    models.LineInternal,
	"payout_minimum_balance_release": models.LineInternal,
}

// List reads the balance transactions, which hold fees and payouts as well as charges.
func (d *driver) List(ctx context.Context, from, to time.Time) iter.Seq2[models.StatementLine, error] {
	return func(yield func(models.StatementLine, error) bool) {
		list := d.ledger.List(&sdk.BalanceTransactionListParams{
			ListParams:   sdk.ListParams{Context: ctx, Limit: sdk.Int64(pageSize)},
			CreatedRange: &sdk.RangeQueryParams{GreaterThanOrEqual: from.Unix(), LesserThanOrEqual: to.Unix()},
			Expand:       []*string{new("data.source")},
		})
		for list.Next() {
			entry := list.BalanceTransaction()
			if entry == nil {
				continue
			}
			if line := lineOf(entry); !line.At.Before(from) && line.At.Before(to) && !yield(line, nil) {
				return
			}
		}
		if err := list.Err(); err != nil {
			yield(models.StatementLine{}, redact(err))
		} else if list.BalanceTransactionList().Data == nil {
			yield(models.StatementLine{}, errUnreadable)
		}
	}
}

func lineOf(entry *sdk.BalanceTransaction) models.StatementLine {
	gross := fromMinor(entry.Amount, entry.Currency)
	line := models.StatementLine{
		Kind: cmp.Or(lineKinds[string(entry.Type)], models.LineOther), At: time.Unix(entry.Created, 0).UTC(),
		Currency: gross.Currency, Gross: gross.Amount, Fee: fromMinor(entry.Fee, entry.Currency).Amount,
		EntryID: entry.ID, Type: string(entry.Type), Description: entry.Description,
	}
	if strings.HasPrefix(string(entry.ReportingCategory), "dispute") {
		line.Kind = models.LineDispute
	}
	if line.Kind == models.LineFee {
		line.Gross, line.Fee = decimal.Zero, line.Fee.Sub(line.Gross)
	}
	if entry.Source != nil {
		addSource(&line, entry.Source)
	}
	return line
}

func addSource(line *models.StatementLine, source *sdk.BalanceTransactionSource) {
	var intent *sdk.PaymentIntent
	var charge *sdk.Charge
	var charged models.Money
	switch {
	case source.Charge != nil:
		intent, charge, charged = source.Charge.PaymentIntent, source.Charge, fromMinor(source.Charge.Amount, source.Charge.Currency)
		line.Reference = source.Charge.Metadata[paymentKey]
	case source.Refund != nil:
		intent, charge, charged = source.Refund.PaymentIntent, source.Refund.Charge, fromMinor(source.Refund.Amount, source.Refund.Currency)
		line.Reference = source.Refund.Metadata[refundKey]
	case source.Dispute != nil:
		intent, charge, charged = source.Dispute.PaymentIntent, source.Dispute.Charge, fromMinor(source.Dispute.Amount, source.Dispute.Currency)
		line.Kind = models.LineDispute
	}
	switch line.Kind {
	case models.LineCollection:
		line.Receipt = source.ID
	case models.LineRefund, models.LineDispute:
		line.RefundID = source.ID
	default:
	}
	if intent != nil {
		line.GatewayID = intent.ID
	}
	if charge != nil {
		line.Receipt = charge.ID
	}
	if charged.Currency != "" && charged.Currency != line.Currency {
		line.Charged = &charged
	}
}
