package console

import (
	"cmp"
	"errors"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

func (s *Console) discrepancies(c echo.Context) error {
	ctx, f := c.Request().Context(), store.DiscrepancyFilter{
		Status: cmp.Or(c.QueryParam("status"), statusOpen), Kind: models.DiscrepancyKind(c.QueryParam("kind")),
		Gateway: c.QueryParam("gateway"), Currency: c.QueryParam("currency"), Largest: c.QueryParam("order") == "largest", Limit: pageSize + 1,
	}
	if err := readPlace(c, &f.After); err != nil {
		return err
	}
	rows, rowsErr := s.finance.Discrepancies(ctx, f)
	totals, err := s.finance.OpenTotals(ctx)
	if err := errors.Join(rowsErr, err); err != nil {
		return err
	}
	return s.render(c, "discrepancies", view{Title: "Discrepancies", Data: struct {
		List     list[finance.Discrepancy]
		Status   string
		Totals   []finance.OpenTotal
		Kinds    []models.DiscrepancyKind
		Gateways []string
	}{newList(c, rows, func(d finance.Discrepancy) any { return d.Place }), f.Status, totals, models.DiscrepancyKinds, s.gatewayNames()}})
}

type discrepancyPage struct {
	finance.Discrepancy
	Payment *models.PaymentIntent
	// Unsettled is the status of its payment or refund, where a person could still settle that.
	Unsettled models.Status
	Next      []finance.Discrepancy // the head of the queue, once this one is resolved
}

func (s *Console) discrepancy(c echo.Context) error { return s.showDiscrepancy(c, view{}) }

func (s *Console) showDiscrepancy(c echo.Context, v view) error {
	ctx := c.Request().Context()
	id, err := pathID(c, models.DiscrepancyPrefix)
	if err != nil {
		return err
	}
	d, err := s.finance.Discrepancy(ctx, id)
	if err != nil {
		return err
	}
	page := discrepancyPage{Discrepancy: d}
	if d.PaymentIntent != nil {
		paymentID, _ := models.ParseReference(*d.PaymentIntent)
		p, err := s.finance.Payments.Get(&visitorOf(c).Caller, paymentID)
		if err != nil {
			return err
		}
		page.Payment, page.Unsettled = new(p.View()), unsettled(p, d.Refund)
	}
	if d.Status != statusOpen {
		if page.Next, err = s.finance.Discrepancies(ctx, store.DiscrepancyFilter{Status: statusOpen, Limit: 1}); err != nil {
			return err
		}
	}
	v.Title, v.Data = words(d.Kind), page
	return s.render(c, "discrepancy", v)
}

func unsettled(p *models.Payment, refundID *string) models.Status {
	status := p.Status
	for _, r := range p.Refunds {
		if refundID != nil && r.PublicID() == *refundID {
			status = r.Status
		}
	}
	if status == models.StatusSucceeded {
		return ""
	}
	return status
}

func (s *Console) resolve(c echo.Context) error {
	id, err := pathID(c, models.DiscrepancyPrefix)
	if err != nil {
		return err
	}
	d, err := s.finance.Resolve(c.Request().Context(), id, visitorOf(c).Name, finance.Resolution{
		Note: field(c, "note"), SettleAs: models.Status(field(c, "settle_as")), Receipt: field(c, "receipt"),
	})
	if err != nil {
		return s.showDiscrepancy(c, s.refused(c, err))
	}
	return redirect(c, "/discrepancies/"+d.ID, "notice", "resolved")
}
