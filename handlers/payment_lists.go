package handlers

import (
	"cmp"
	"context"
	"time"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

type listInput struct {
	Admitted
	Paging
	Key         string        `query:"idempotency_key"`
	OrderID     string        `query:"order_id"`
	Status      models.Status `query:"status" enum:"pending,requires_action,succeeded,failed,canceled,expired"`
	Gateway     string        `query:"gateway"`
	CreatedFrom string        `query:"created_from" doc:"An RFC 3339 time, or a date in the configured time zone. Included."`
	CreatedTo   string        `query:"created_to" doc:"The same. Included: a date covers its whole day."`
}

func (s *Server) listPayments(ctx context.Context, in *listInput) (*jsonOutput[Page[models.PaymentIntent]], error) {
	filter := store.PaymentFilter{OrderID: in.OrderID, Gateway: in.Gateway, Limit: in.Limit + 1}
	var bad models.FieldErrors
	bad.Text("order_id", in.OrderID)
	bad.Text("gateway", in.Gateway)
	if in.Key != "" {
		var err error
		if filter.Key, err = models.ParseKey(in.Key); err != nil {
			bad.Add("idempotency_key", err.Error())
		}
	}
	if in.Status != "" {
		filter.Statuses = []models.Status{in.Status}
	}
	filter.From, _ = s.timeSpan(&bad, "created_from", in.CreatedFrom)
	_, filter.To = s.timeSpan(&bad, "created_to", in.CreatedTo)
	if err := cmp.Or(bad.Err(), in.readCursor(&filter.Before)); err != nil {
		return nil, err
	}
	rows, err := s.Payments.List(ctx, in.caller, filter)
	return newPage(rows, in.Limit, (*models.Payment).View, func(p *models.Payment) any { return store.Place{At: p.CreatedAt, ID: p.ID} }), err
}

// timeSpan is the instant or the day that text names, as its start and the first instant after it.
func (s *Server) timeSpan(bad *models.FieldErrors, field, text string) (start, end time.Time) {
	if text == "" {
		return start, end
	}
	if day, err := time.Parse(time.DateOnly, text); err == nil {
		return s.Finance.DayBounds(day)
	}
	instant, err := time.Parse(time.RFC3339, text)
	if err != nil {
		bad.Add(field, "must be a date such as 2027-01-04 or an RFC 3339 time, with + written as %2B")
	}
	return instant, instant.Add(time.Microsecond)
}

type pagedPaymentInput struct {
	OnePayment
	Paging
}

func (s *Server) paymentHistory(ctx context.Context, in *pagedPaymentInput) (*jsonOutput[Page[models.HistoryEntry]], error) {
	var after int64
	p, err := s.payment(in.OnePayment)
	if err := cmp.Or(err, in.readCursor(&after)); err != nil {
		return nil, err
	}
	rows, err := s.Store.History(ctx, p.ID, after, in.Limit+1)
	if err != nil {
		return nil, err
	}
	return newPage(rows, in.Limit, store.Record.HistoryEntry, func(r store.Record) any { return r.Position.Seq }), nil
}
