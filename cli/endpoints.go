package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"net/url"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/webhooks"
)

type endpointsCommand struct {
	Add    endpointsAdd    `cmd:"" help:"Send an account's events to a URL from now on, and print the secret that signs them."`
	List   endpointsList   `cmd:"" help:"List the endpoints."`
	Rotate endpointsRotate `cmd:"" help:"Print a new secret. The old one also signs for a day."`
	Remove endpointsRemove `cmd:"" help:"Stop sending to an endpoint."`
	Failed endpointsFailed `cmd:"" help:"List the deliveries whose last attempt failed."`
	Resend endpointsResend `cmd:"" help:"Send an endpoint's failed deliveries again now."`
}

// withEndpoints is withApp for a command that names an endpoint.
func (sh *shell) withEndpoints(run func(*App) error) error {
	err := sh.withApp(run)
	if errors.Is(err, models.ErrNotFound) {
		return errors.New("no endpoint has that id; see payonce endpoints list")
	}
	return err
}

type endpointsAdd struct {
	Account string `required:"" placeholder:"NAME" help:"Whose events to send."`
	URL     string `required:"" placeholder:"URL" help:"HTTPS, or HTTP on loopback."`
}

func (c endpointsAdd) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		e, err := webhooks.AddEndpoint(sh.ctx, app.Store, c.Account, c.URL)
		if err == nil {
			fmt.Fprintln(sh.err, "Added", e.ID)
			fmt.Fprintln(sh.out, e.Secrets[0].Secret)
		}
		return err
	})
}

type endpointsList struct{}

func (endpointsList) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		endpoints, err := app.Store.Endpoints(sh.ctx)
		if err != nil {
			return err
		}
		table := newTable(sh.out, "ID\tACCOUNT\tCREATED\tURL")
		for _, e := range endpoints {
			address, err := url.Parse(e.URL)
			if err != nil {
				return err
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\n", e.ID, e.Account.Name, app.localTime(e.CreatedAt), address.Redacted())
		}
		return table.Flush()
	})
}

type endpointsRotate struct {
	ID string `arg:"" help:"From endpoints list."`
}

func (c endpointsRotate) Run(sh *shell) error {
	return sh.withEndpoints(func(app *App) error {
		secret, err := webhooks.RotateSecret(sh.ctx, app.Store, c.ID)
		if err == nil {
			fmt.Fprintln(sh.out, secret)
		}
		return err
	})
}

type endpointsRemove struct {
	ID string `arg:"" help:"From endpoints list."`
}

func (c endpointsRemove) Run(sh *shell) error {
	return sh.withEndpoints(func(app *App) error {
		err := app.Store.RemoveEndpoint(sh.ctx, c.ID)
		if err == nil {
			fmt.Fprintln(sh.out, "Removed", c.ID)
		}
		return err
	})
}

type endpointsFailed struct {
	ID string `arg:"" optional:"" help:"Only this endpoint's."`
}

func (c endpointsFailed) Run(sh *shell) error {
	return sh.withEndpoints(func(app *App) (err error) {
		endpoints := make([]store.Endpoint, 1)
		if c.ID == "" {
			endpoints, err = app.Store.Endpoints(sh.ctx)
		} else {
			endpoints[0], err = app.Store.Endpoint(sh.ctx, c.ID)
		}
		if err != nil {
			return err
		}
		table := newTable(sh.out, "ENDPOINT\tEVENT\tTYPE\tPAYMENT\tATTEMPTS\tLAST\tNEXT\tERROR")
		for _, e := range endpoints {
			if err := app.printFailed(sh.ctx, table, e.ID); err != nil {
				return err
			}
		}
		return table.Flush()
	})
}

func (a *App) printFailed(ctx context.Context, table io.Writer, endpointID string) error {
	const page = 1000
	for after := int64(0); ; {
		failed, err := a.Store.FailedDeliveries(ctx, endpointID, after, page)
		if err != nil || len(failed) == 0 {
			return err
		}
		for _, d := range failed {
			event, next := d.Record.Event(), string(d.Status)
			if d.NextAt != nil {
				next = a.localTime(*d.NextAt)
			}
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%d\t%s\t%s\t%s\n", d.EndpointID, event.ID, event.Type,
				d.Record.Payment.PublicID(), d.Attempts, a.localTime(*d.AttemptedAt), next, d.Error)
			after = d.Seq()
		}
	}
}

type endpointsResend struct {
	ID      string `arg:"" help:"From endpoints list."`
	Payment string `placeholder:"ID" help:"Only the events of this payment and its refunds."`
}

func (c endpointsResend) Run(sh *shell) error {
	var payment uuid.UUID
	if c.Payment != "" {
		var ok bool
		if payment, ok = models.ParseID(models.PaymentPrefix, c.Payment); !ok || payment == uuid.Nil {
			return errors.New("--payment must be a payment's id, which begins with " + models.PaymentPrefix)
		}
	}
	return sh.withEndpoints(func(app *App) error {
		if _, err := app.Store.Endpoint(sh.ctx, c.ID); err != nil {
			return err
		}
		count, err := app.Store.Resend(sh.ctx, c.ID, payment)
		if err == nil {
			fmt.Fprintln(sh.out, "Deliveries made due:", count)
		}
		return err
	})
}

// keepOnlyEndpoint leaves an account with one endpoint, at address, or with
// none if that is "". It returns the secret, which is new only if the address is.
func (a *App) keepOnlyEndpoint(ctx context.Context, account, address string) (secret string, err error) {
	endpoints, err := a.Store.Endpoints(ctx)
	for _, e := range endpoints {
		switch {
		case e.Account.Name != account:
		case e.URL == address:
			secret = e.Secrets[0].Secret
		default:
			err = errors.Join(err, a.Store.RemoveEndpoint(ctx, e.ID))
		}
	}
	if err != nil || secret != "" || address == "" {
		return secret, err
	}
	e, err := webhooks.AddEndpoint(ctx, a.Store, account, address)
	if err != nil {
		return "", err
	}
	return e.Secrets[0].Secret, nil
}
