package cli

import (
	"errors"
	"fmt"
	"strconv"

	"github.com/payonce/payonce/models"
)

type paymentsCommand struct {
	Show  paymentsShow  `cmd:"" help:"Tell one payment's story."`
	Check paymentsCheck `cmd:"" help:"Ask a payment's gateway now, or make all of a gateway's open payments due."`
}

type paymentsShow struct {
	ID string `arg:"" help:"Our id, in any form that a gateway shows it."`
}

func (c paymentsShow) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		p, err := app.findPayment(c.ID)
		if err != nil {
			return err
		}
		return app.tell(sh, p)
	})
}

type paymentsCheck struct {
	ID      string `arg:"" optional:""`
	Gateway string `placeholder:"NAME" help:"Make all of this gateway's open payments due, for serve to check."`
}

func (c paymentsCheck) Run(sh *shell) error {
	if (c.ID == "") == (c.Gateway == "") {
		return errors.New("give either a payment's id or --gateway NAME")
	}
	return sh.withApp(func(app *App) error {
		if c.Gateway != "" {
			return c.makeDue(sh, app)
		}
		p, err := app.findPayment(c.ID)
		if err != nil {
			return err
		}
		p, answered, err := app.Payments.CheckNow(sh.ctx, p.ID, models.SourcePoll)
		if err != nil {
			return err
		}
		if err := app.tell(sh, p); err != nil || answered {
			return err
		}
		return errors.New("the gateway did not answer; serve will keep asking")
	})
}

func (c paymentsCheck) makeDue(sh *shell, app *App) error {
	if app.Gateways.Named(c.Gateway) == nil {
		return errors.New("the configuration has no gateway of that name")
	}
	count, err := app.Store.MakeDue(sh.ctx, c.Gateway)
	if err == nil {
		fmt.Fprintf(sh.out, "Checks brought forward at %s: %d. serve will make them within the gateway's rate limit.\n", c.Gateway, count)
	}
	return err
}

func (a *App) findPayment(reference string) (*models.Payment, error) {
	id, _ := models.ParseReference(reference)
	p, err := a.Store.Payment(id)
	if errors.Is(err, models.ErrNotFound) {
		return nil, errors.New("no payment has that id")
	}
	return p, err
}

// tell prints a payment and its history. Text from outside is quoted, so that it cannot drive the terminal.
func (a *App) tell(sh *shell, p *models.Payment) error {
	const longest = 1000
	history, err := a.Store.History(sh.ctx, p.ID, 0, longest)
	if err != nil {
		return err
	}
	table := newTable(sh.out, "Payment\t"+p.PublicID())
	row := func(name string, shown bool, value ...any) {
		if shown {
			fmt.Fprint(table, name, "\t", fmt.Sprintln(value...))
		}
	}
	row("Status", true, p.Status, p.PendingReason)
	row("Needs review", p.NeedsReview, "yes")
	row("Amount", true, p.Money)
	row("Refunded", len(p.Refunds) > 0, models.Money{Amount: p.AmountRefunded, Currency: p.Currency})
	row("Method", true, p.Method, models.MaskPhone(p.Phone))
	row("Order", p.OrderID != "", strconv.Quote(p.OrderID))
	row("Gateway", true, p.Gateway)
	row("Gateway's id", p.GatewayID != "", strconv.Quote(p.GatewayID))
	row("Receipt", p.Receipt != "", strconv.Quote(p.Receipt))
	if p.Failure != nil {
		row("Failure", true, p.Failure.Code, strconv.Quote(p.Failure.GatewayCode))
	}
	if duplicate := p.View().DuplicateOf; duplicate != nil {
		row("Duplicate of", true, *duplicate)
	}
	row("Sends", true, p.Sends)
	row("Expires", p.Status.Open(), a.localTime(p.ExpiresAt))
	row("Next check", !p.DueAt.IsZero(), a.localTime(p.DueAt))
	for _, r := range p.Refunds {
		row("Refund", true, r.PublicID(), models.Money{Amount: r.Amount, Currency: p.Currency}, r.Status)
	}
	fmt.Fprintln(table, "\nWHEN\tCHANGE\tSOURCE\tEVIDENCE")
	for _, record := range history {
		fmt.Fprintf(table, "%s\t%s\t%s\t%q\n", a.localTime(record.At), record.Type(), record.Source, record.Evidence)
	}
	return table.Flush()
}
