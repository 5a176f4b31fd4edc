package finance

import (
	"context"
	"slices"
	"strings"
	"time"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// Transaction is one line behind the report: a change to a payment or a refund.
type Transaction struct {
	Date          string        `json:"date" format:"date"`
	At            time.Time     `json:"at" doc:"When we recorded it."`
	Gateway       string        `json:"gateway"`
	Currency      string        `json:"currency"`
	Movement      Movement      `json:"movement" enum:"created,succeeded,failed,canceled,expired,late_succeeded,refunded,refund_reversed"`
	Amount        Amount        `json:"amount" doc:"Of the payment, or of the refund. Never negative."`
	PaymentIntent string        `json:"payment_intent"`
	Refund        *string       `json:"refund"`
	OrderID       *string       `json:"order_id"`
	Account       string        `json:"account"`
	GatewayID     *string       `json:"gateway_id" doc:"Of the refund, on a refund's line."`
	Receipt       *string       `json:"receipt"`
	Source        models.Source `json:"source"`
	Description   *string       `json:"description"`

	Place store.MovementPlace `json:"-"` // the After of the next page
}

// TransactionFilter picks a period's transactions. Any other zero field picks all.
type TransactionFilter struct {
	Period
	Gateway  string
	Currency string
	Movement Movement
	Source   models.Source // picks outcomes, as ResolvedBy counts them, unless Movement is set
	After    store.MovementPlace
	Limit    int
}

// Transactions reads up to Limit lines, oldest first. They sum to the report's figure for the same Movement.
func (s *Service) Transactions(ctx context.Context, f TransactionFilter) ([]Transaction, error) {
	if f.Movement != "" && !slices.Contains(Movements, f.Movement) {
		return nil, models.Invalid("movement", "is not a figure of the report")
	}
	if err := checkText("gateway", f.Gateway, "currency", f.Currency, "source", string(f.Source)); err != nil {
		return nil, err
	}
	lines, err := s.movementLines(ctx, f)
	transactions := make([]Transaction, len(lines))
	for i, l := range lines {
		transactions[i] = Transaction{
			Date: s.dateOf(l.At), At: l.At.In(s.Zone).Truncate(time.Millisecond), Gateway: l.Gateway, Currency: l.Currency,
			Movement: Movement(l.Movement), Amount: newAmount(l.Amount, l.Currency), PaymentIntent: models.PaymentPrefix + models.Hex(l.PaymentID),
			Refund: publicID(models.RefundPrefix, l.RefundID), OrderID: models.OrNil(l.OrderID), Account: l.Account,
			GatewayID: models.OrNil(l.GatewayID), Receipt: models.OrNil(l.Receipt), Source: models.Source(l.Source),
			Description: models.OrNil(l.Description), Place: l.MovementPlace,
		}
		if m := transactions[i].Movement; m.endsOpen() || m == LateSucceeded {
			transactions[i].Source = resolver(l.Source)
		}
	}
	return transactions, err
}

func (s *Service) movementLines(ctx context.Context, f TransactionFilter) ([]store.MovementLine, error) {
	filter := store.MovementFilter{Start: f.Start, End: f.End, Gateway: f.Gateway, Currency: strings.ToUpper(f.Currency), After: f.After, Limit: f.Limit}
	switch f.Movement {
	case OpeningPending:
		filter.Start = time.Time{}
		return s.Store.OpenLines(ctx, s.Zone.String(), f.Start, filter)
	case ClosingPending:
		filter.Start = time.Time{}
		return s.Store.OpenLines(ctx, s.Zone.String(), f.End, filter)
	case Collected:
		filter.Movements = []string{string(Succeeded), string(LateSucceeded)}
	case "":
		if f.Source != "" {
			filter.Movements = []string{string(Succeeded), string(Failed), string(Canceled), string(Expired), string(LateSucceeded)}
		} else if f.Gateway == "" && f.Currency == "" {
			return s.Store.MovementLines(ctx, filter)
		}
	default:
		filter.Movements = []string{string(f.Movement)}
	}
	if f.Source != "" {
		filter.Sources = []string{string(f.Source)}
	}
	if f.Source == models.SourceReply {
		filter.Sources = append(filter.Sources, string(models.SourceRequest))
	}
	return s.linesByDay(ctx, filter)
}

// linesByDay reads only the days that have such lines, so that a rare kind costs no walk through the whole period.
func (s *Service) linesByDay(ctx context.Context, f store.MovementFilter) (lines []store.MovementLine, err error) {
	sums, err := s.Store.MovementSums(ctx, s.Zone.String(), f.Start, f.End)
	if err != nil {
		return nil, err
	}
	among := func(wanted []string, value string) bool { return len(wanted) == 0 || slices.Contains(wanted, value) }
	var dates []string
	for _, sum := range sums {
		if Movement(sum.Movement) != OpeningPending && among(f.Movements, sum.Movement) && among(f.Sources, sum.Source) &&
			(f.Gateway == "" || f.Gateway == sum.Gateway) && (f.Currency == "" || f.Currency == sum.Currency) {
			dates = append(dates, s.dateOf(sum.At))
		}
	}
	slices.Sort(dates)
	for _, date := range slices.Compact(dates) {
		f.Start, f.End = s.DayBounds(calendarDay(date))
		if f.Limit == 0 || !f.End.After(f.After.At) {
			continue
		}
		more, err := s.Store.MovementLines(ctx, f)
		if err != nil {
			return nil, err
		}
		lines, f.Limit = append(lines, more...), f.Limit-len(more)
	}
	return lines, nil
}
