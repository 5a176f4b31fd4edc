package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/payments"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/store/embedded"
	"github.com/payonce/payonce/telemetry"
	"github.com/payonce/payonce/webhooks"
)

// App is one replica of payonce, wired together.
type App struct {
	handlers.Services
	Config config.Config

	closers []func()
}

// Options are what the configuration file does not say.
type Options struct {
	Logs  io.Writer
	Clock *clock.Clock // nil tells real time
}

// Open connects to the database, migrates it and builds the services. Nothing runs until Serve.
func Open(ctx context.Context, settings config.Config, options Options) (*App, error) {
	a := &App{Config: settings}
	a.Version, a.Clock = buildVersion(), cmp.Or(options.Clock, &clock.Clock{})
	if err := a.open(ctx, options); err != nil {
		a.Close()
		return nil, err
	}
	return a, nil
}

func (a *App) open(ctx context.Context, options Options) (err error) {
	if a.Telemetry, err = telemetry.New(ctx, options.Logs, a.Config.LogLevel); err != nil {
		return err
	}
	a.onClose(func() {
		ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), 3*time.Second)
		defer cancel()
		a.warn("send the last traces", a.Telemetry.Close(ctx))
	})
	// A fault in a gateway's settings is named before any database is touched.
	var tokens struct{ *store.Store }
	env := gateways.Env{WebhookURL: a.Config.PublicURL + "/webhooks", Tokens: &tokens, Now: a.Clock.Now}
	if a.Gateways, err = gateways.NewSet(a.Config.Gateways, drivers, env, a.Telemetry); err != nil {
		return err
	}
	if err := a.openStore(ctx); err != nil {
		return err
	}
	tokens.Store = a.Store
	a.Auth = auth.New(a.Store, a.Clock)
	a.Payments = payments.New(a.Store, a.Gateways, a.Clock, a.Telemetry, a.Config.MaxInFlight)
	a.onClose(a.Payments.Close)
	a.Receiver = &webhooks.Receiver{Gateways: a.Gateways, Store: a.Store, Payments: a.Payments, Clock: a.Clock}
	a.Finance = &finance.Service{
		Store: a.Store, Payments: a.Payments, Gateways: a.Gateways, Clock: a.Clock, Zone: a.Config.Timezone, Log: a.Telemetry.Log,
	}
	return nil
}

func (a *App) openStore(ctx context.Context) (err error) {
	url := a.Config.DatabaseURL
	if url == "" {
		if a.Config.DataDir == "" {
			return errors.New("the configuration needs database_url or data_dir")
		}
		server, err := embedded.Start(ctx, a.Config.DataDir)
		if err != nil {
			return err
		}
		a.onClose(func() { a.warn("stop the embedded database", server.Close()) })
		url = server.URL()
	}
	if a.Store, err = store.Open(ctx, url, a.Clock); err != nil {
		return err
	}
	a.onClose(a.Store.Close)
	return a.Store.Migrate(ctx)
}

// checkGateways refuses a configuration that would strand money: only its own gateway can end a payment.
func (a *App) checkGateways(ctx context.Context) error {
	known, err := a.Store.KnownGateways(ctx)
	for _, old := range known {
		if g := a.Gateways.Named(old.Name); old.Waiting && (g == nil || g.DriverName != old.Driver) {
			return fmt.Errorf("gateway %s (driver %s) has open payments or refunds, but is not in the configuration; "+
				"list it with accept_new: false until they have ended", old.Name, old.Driver)
		}
	}
	return err
}

func (a *App) onClose(step func()) { a.closers = append(a.closers, step) }

func (a *App) warn(doing string, err error) {
	if err != nil {
		a.Telemetry.Log.Warn("could not "+doing, "error", err)
	}
}

// Close stops whatever was started, last first, and lets gateway calls in flight finish.
func (a *App) Close() {
	for _, step := range slices.Backward(a.closers) {
		step()
	}
	a.closers = nil
}
