package cli

import (
	"fmt"
	"log/slog"
	"net"
	"os"
	"path/filepath"

	"github.com/google/uuid"

	"github.com/payonce/payonce/cli/demo/checkout"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/sandbox"
	"github.com/payonce/payonce/webhooks"
)

const demoAccount = "demo"

type demoCommand struct {
	Listen     string `default:"127.0.0.1:8080" placeholder:"ADDR" help:"Where to listen."`
	DataDir    string `placeholder:"DIR" help:"Keep the demo's data here. Without it, nothing is kept."`
	WebhookURL string `placeholder:"URL" help:"Send the demo account's events here."`
}

// demoRun is a running demo, as its banner tells of it.
type demoRun struct {
	app        *App
	clock      clock.Clock // moved only while the sample history is made
	sandbox    *sandbox.Sandbox
	server     *handlers.Server
	url        string
	sandboxURL string
	secretKey  string
	financeKey string

	webhookSecret string
}

// Validate is called by the parser, so that a bad URL is named before anything starts.
func (c demoCommand) Validate() error {
	if c.WebhookURL == "" {
		return nil
	}
	return webhooks.CheckURL(c.WebhookURL)
}

func (c demoCommand) Run(sh *shell) error {
	listener, err := listen(sh.ctx, c.Listen)
	if err != nil {
		return fmt.Errorf("%w; choose another address with --listen", err)
	}
	defer listener.Close()
	sandboxListener, err := listen(sh.ctx, "127.0.0.1:0")
	if err != nil {
		return err
	}
	d := &demoRun{url: localURL(listener), sandboxURL: localURL(sandboxListener)}
	d.sandbox = sandbox.New(sandbox.Options{Now: d.clock.Now})
	CallBack(d.sandbox, d.url)
	defer serveHTTP(sandboxListener, d.sandbox, slog.New(slog.NewJSONHandler(sh.err, nil)))()
	defer d.sandbox.Close()

	if c.DataDir == "" {
		if c.DataDir, err = os.MkdirTemp("", "payonce-demo-"); err != nil {
			return err
		}
		defer os.RemoveAll(c.DataDir)
	}
	if err := d.open(sh, c); err != nil {
		return err
	}
	defer d.app.Close()
	if err := d.start(sh, listener); err != nil {
		return err
	}
	if d.webhookSecret, err = d.app.keepOnlyEndpoint(sh.ctx, demoAccount, c.WebhookURL); err != nil {
		return err
	}
	d.printBanner(sh)
	<-sh.ctx.Done()
	return nil
}

func (d *demoRun) open(sh *shell, c demoCommand) error {
	settings, err := config.Parse([]byte("timezone: Africa/Lusaka\nlog_level: warn\n" + sandbox.Config(d.sandboxURL)))
	if err != nil {
		return err
	}
	// A directory of its own, so that even a data_dir shared by mistake mixes no data with serve's.
	settings.PublicURL, settings.DataDir = d.url, filepath.Join(c.DataDir, "demo")
	d.app, err = Open(sh.ctx, settings, Options{Logs: sh.err, Clock: &d.clock})
	return err
}

func (d *demoRun) start(sh *shell, listener net.Listener) (err error) {
	if d.secretKey, err = d.app.Auth.CreateSecretKey(sh.ctx, demoAccount); err != nil {
		return err
	}
	if d.financeKey, err = d.app.Auth.CreateFinanceKey(sh.ctx, "Demo finance"); err != nil {
		return err
	}
	d.server = handlers.New(d.app.Services)
	if d.server.Console.Sample, err = d.history(sh); err != nil {
		return err
	}
	shop, err := checkout.New(d.url, d.secretKey, d.sandbox)
	if err != nil {
		return err
	}
	d.server.Mount(checkout.Path, shop)
	return d.app.Serve(sh.ctx, listener, d.server)
}

func (d *demoRun) printBanner(sh *shell) {
	webhook := ""
	if d.webhookSecret != "" {
		webhook = "  Webhook key  " + d.webhookSecret + "\n"
	}
	fmt.Fprintf(sh.out, `payonce demo is ready. The gateways are simulated; no money moves.

  Checkout     %[1]s/checkout/
  Console      %[1]s/console
  API          %[1]s
  API docs     %[1]s/docs
  Sandbox      %[2]s
  Secret key   %[3]s
  Finance key  %[4]s
%[6]s
Pay, then paste the same line again: there is still one payment.

curl -s %[1]s/v1/payment_intents -H 'Authorization: Bearer %[3]s' -H 'Idempotency-Key: %[5]s' -H 'Content-Type: application/json' -d '{"amount":"150.00","currency":"ZMW","method":{"type":"mobile_money","phone":"+260961234567"}}'

The simulated payer approves after 2 s. See how it ended:

curl -s '%[1]s/v1/payment_intents?idempotency_key=%[5]s' -H 'Authorization: Bearer %[3]s'

`, d.url, d.sandboxURL, d.secretKey, d.financeKey, uuid.NewString(), webhook)
}

// localURL is how this machine reaches a listener.
func localURL(listener net.Listener) string {
	host, port, _ := net.SplitHostPort(listener.Addr().String())
	if net.ParseIP(host).IsUnspecified() {
		host = "127.0.0.1"
	}
	return "http://" + net.JoinHostPort(host, port)
}
