package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/payonce/payonce/gateways"
)

const verifyTimeout = 15 * time.Second

type doctorCommand struct{}

func (doctorCommand) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		healthy := true
		report := func(subject string, err error) {
			if err != nil {
				healthy = false
				fmt.Fprintf(sh.out, "FAIL  %s: %v\n", subject, err)
			} else {
				fmt.Fprintf(sh.out, "ok    %s\n", subject)
			}
		}
		report("configuration", app.checkGateways(sh.ctx))
		report("database", errors.Join(app.Store.Ping(sh.ctx), app.Store.CheckDurable(sh.ctx)))
		for _, g := range app.Gateways {
			advice, err := verify(sh.ctx, g)
			report(fmt.Sprintf("gateway %s (%s)", g.Name, g.DriverName), err)
			if g.CallbackPerPayment {
				fmt.Fprintf(sh.out, "      is told a callback URL below %s with each payment\n", g.WebhookURL)
			} else {
				fmt.Fprintf(sh.out, "      register this webhook URL: %s\n", g.WebhookURL)
			}
			for _, line := range advice {
				fmt.Fprintf(sh.out, "      note: %s\n", line)
			}
		}
		if !healthy {
			return errors.New("some checks failed")
		}
		return nil
	})
}

func verify(ctx context.Context, g *gateways.Gateway) ([]string, error) {
	ctx, cancel := context.WithTimeout(ctx, verifyTimeout)
	defer cancel()
	return g.Driver.Verify(ctx)
}
