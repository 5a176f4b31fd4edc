package console

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const statusOpen = "open"

// paymentRow is all that a template sees of a payment: its public form, which holds no secret.
type paymentRow struct {
	models.PaymentIntent
	place store.Place
}

func (s *Console) payments(c echo.Context) error {
	v := view{}
	found, err := s.findPayments(c)
	if models.CodeOf(err) == models.CodeInvalid {
		v = s.refused(c, err)
	} else if err != nil {
		return err
	}
	rows := make([]paymentRow, len(found))
	for i, p := range found {
		rows[i] = paymentRow{p.View(), store.Place{At: p.CreatedAt, ID: p.ID}}
	}
	v.Title, v.Data = "Payments", struct {
		List     list[paymentRow]
		Statuses []models.Status
		Gateways []string
	}{newList(c, rows, func(p paymentRow) any { return p.place }), models.Statuses, s.gatewayNames()}
	return s.render(c, "payments", v)
}

func (s *Console) findPayments(c echo.Context) ([]*models.Payment, error) {
	ctx, f := c.Request().Context(), store.PaymentFilter{Gateway: models.Storable(c.QueryParam("gateway")), Limit: pageSize + 1}
	if err := readPlace(c, &f.Before); err != nil {
		return nil, err
	}
	if text := c.QueryParam("q"); strings.TrimSpace(text) != "" {
		return s.finance.Store.SearchPayments(ctx, store.Search{Text: text, Phones: s.finance.Gateways.Phones(text), Before: f.Before, Limit: f.Limit})
	}
	switch status := c.QueryParam("status"); {
	case status == statusOpen:
		// No index has the currency, so it narrows only these few.
		f.Statuses, f.Currency = []models.Status{models.StatusPending, models.StatusRequiresAction}, models.Storable(c.QueryParam("currency"))
	case slices.Contains(models.Statuses, models.Status(status)):
		f.Statuses = []models.Status{models.Status(status)}
	case status != "":
		return nil, models.Invalid("status", "is not one that a payment can have")
	}
	from, to := c.QueryParam("from"), c.QueryParam("to")
	if from != "" || to != "" {
		days, err := s.finance.Period(cmp.Or(from, to), cmp.Or(to, from))
		if err != nil {
			return nil, err
		}
		if from != "" {
			f.From = days.Start
		}
		if to != "" {
			f.To = days.End
		}
	}
	return s.finance.Payments.List(ctx, &visitorOf(c).Caller, f)
}

func (s *Console) gatewayNames() (names []string) {
	for _, g := range s.finance.Gateways {
		names = append(names, g.Name)
	}
	return names
}

type paymentPage struct {
	models.PaymentIntent
	Account       string
	Refunds       []models.RefundView
	Timeline      list[store.Record]
	Deliveries    []*store.Delivery
	Discrepancies []finance.Discrepancy
}

func (s *Console) payment(c echo.Context) error {
	p, err := s.pathPayment(c)
	if err != nil {
		return err
	}
	var afterSeq int64
	if err := readPlace(c, &afterSeq); err != nil {
		return err
	}
	ctx, db := c.Request().Context(), s.finance.Store
	history, historyErr := db.History(ctx, p.ID, afterSeq, pageSize+1)
	deliveries, deliveriesErr := db.PaymentDeliveries(ctx, p.ID)
	accounts, accountsErr := db.Accounts(ctx)
	discrepancies, err := s.finance.Discrepancies(ctx, store.DiscrepancyFilter{PaymentID: p.ID, Limit: pageSize})
	if err := errors.Join(historyErr, deliveriesErr, accountsErr, err); err != nil {
		return err
	}
	page := paymentPage{
		PaymentIntent: p.View(), Deliveries: deliveries, Discrepancies: discrepancies,
		Timeline: newList(c, history, func(r store.Record) any { return r.Position.Seq }),
	}
	if i := slices.IndexFunc(accounts, func(a store.Account) bool { return a.ID == p.AccountID }); i >= 0 {
		page.Account = accounts[i].Name
	}
	for i := range p.Refunds {
		page.Refunds = append(page.Refunds, p.RefundView(&p.Refunds[i]))
	}
	return s.render(c, "payment", view{Title: "Payment " + short(page.ID), Data: page})
}

func (s *Console) pathPayment(c echo.Context) (*models.Payment, error) {
	id, err := pathID(c, models.PaymentPrefix)
	if err != nil {
		return nil, err
	}
	return s.finance.Payments.Get(&visitorOf(c).Caller, id)
}

func (s *Console) check(c echo.Context) error {
	before, err := s.pathPayment(c)
	if err != nil {
		return err
	}
	after, answered, err := s.finance.Payments.CheckNow(c.Request().Context(), before.ID, models.SourcePoll)
	if err != nil {
		return err
	}
	notice := "unchanged"
	if !answered {
		notice = "unanswered"
	} else if changes(after) != changes(before) {
		notice = "changed"
	}
	return redirect(c, "/payments/"+before.PublicID(), "notice", notice)
}

// changes counts the lines of a payment's timeline.
func changes(p *models.Payment) int {
	count := p.Version
	for _, r := range p.Refunds {
		count += r.Version
	}
	return count
}

// headline says what one line of a timeline changed.
func headline(r store.Record) string {
	p := r.Payment
	switch {
	case r.RefundID != uuid.Nil && r.Status == r.Previous:
		return "Refund updated"
	case r.RefundID != uuid.Nil:
		return "Refund of " + p.Currency + " " + figure(models.Money{Amount: r.Amount, Currency: p.Currency}.Fixed()) + " " + string(r.Status)
	case r.Previous == "":
		return "Created"
	case r.Status != r.Previous:
		return words(r.Status)
	case p.NeedsReview:
		return "Needs review"
	case p.Abandoned && r.Source == models.SourceRequest:
		return "Order freed by the merchant"
	case p.Status == models.StatusPending:
		return words(p.PendingReason)
	case p.AmountRefunded.IsPositive():
		return "Refunded so far: " + p.Currency + " " + figure(p.View().AmountRefunded)
	}
	return "Details updated"
}
