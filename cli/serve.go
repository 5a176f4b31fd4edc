package cli

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"time"

	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/reconciler"
	"github.com/payonce/payonce/store"
)

// shutdownGrace outlasts the slowest request that is not a download.
const shutdownGrace = 20 * time.Second

type serveCommand struct{}

func (serveCommand) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		listener, err := listen(sh.ctx, app.Config.Listen)
		if err != nil {
			return err
		}
		if err := app.Serve(sh.ctx, listener, handlers.New(app.Services)); err != nil {
			return err
		}
		app.Telemetry.Log.Info("ready", "listen", listener.Addr().String(), "version", app.Version)
		<-sh.ctx.Done()
		app.Telemetry.Log.Info("stopping")
		return nil
	})
}

// Serve starts the schedule and the servers, which run until Close.
func (a *App) Serve(ctx context.Context, listener net.Listener, handler http.Handler) error {
	a.onClose(func() { _ = listener.Close() }) // already closed, unless the start fails
	if err := a.checkGateways(ctx); err != nil {
		return err
	}
	for _, g := range a.Gateways {
		if err := a.Store.AddGateway(ctx, store.Gateway{Name: g.Name, Driver: g.DriverName}); err != nil {
			return err
		}
	}
	if a.Config.MetricsListen != "" {
		metrics, err := listen(ctx, a.Config.MetricsListen)
		if err != nil {
			return err
		}
		a.watchGauges()
		a.onClose(serveHTTP(metrics, a.Telemetry.MetricsHandler(), a.Telemetry.Log))
	}
	jobs := a.schedule()
	jobs.Start()
	a.onClose(jobs.Stop)
	a.onClose(serveHTTP(listener, handler, a.Telemetry.Log))
	a.onClose(a.Payments.ReleaseWaiters)
	return nil
}

func (a *App) schedule() *reconciler.Reconciler {
	jobs := reconciler.New(a.Telemetry.Log)
	jobs.CheckPayments(a.Store, a.Gateways, a.Payments)
	jobs.DeliverEvents(a.Store, a.Clock)
	jobs.Every(2*time.Second, "sum history for reports", a.Finance.RollUp)
	jobs.Every(time.Minute, "drop expired checkouts", a.Store.DropExpiredCheckouts)
	jobs.Every(time.Minute, "drop idle console sessions", a.Auth.DropIdleSessions)
	jobs.Every(2*time.Second, "review statements", a.Finance.ReviewStatements)
	jobs.Every(5*time.Second, "list statements", a.Finance.ListStatements)
	jobs.Every(time.Minute, "sweep imports", a.Store.SweepImports)
	return jobs
}

func listen(ctx context.Context, address string) (net.Listener, error) {
	return (&net.ListenConfig{}).Listen(ctx, "tcp", address)
}

// serveHTTP returns the function that stops it. Its time-outs free the
// connections of slow clients; uploads and downloads extend their own.
func serveHTTP(listener net.Listener, handler http.Handler, log *slog.Logger) (stop func()) {
	server := &http.Server{
		Handler: handler, ErrorLog: slog.NewLogLogger(log.Handler(), slog.LevelWarn),
		ReadHeaderTimeout: 10 * time.Second, ReadTimeout: 20 * time.Second, WriteTimeout: time.Minute,
		IdleTimeout: 2 * time.Minute, MaxHeaderBytes: 32 << 10,
	}
	go func() {
		if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) && !errors.Is(err, net.ErrClosed) {
			log.Error("the server stopped", "error", err)
		}
	}()
	return func() {
		ctx, cancel := context.WithTimeout(context.Background(), shutdownGrace)
		defer cancel()
		if server.Shutdown(ctx) != nil {
			_ = server.Close() // whoever is left has had their time
		}
	}
}
