// Package cli is the commands, and the only place that wires the rest together.
package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime/debug"
	"syscall"

	"github.com/alecthomas/kong"

	"github.com/payonce/payonce/config"
)

// version is set by a release's linker flags.
var version string

type commands struct {
	Demo       demoCommand       `cmd:"" help:"Run everything with no set-up: a database, simulated gateways and an account."`
	Serve      serveCommand      `cmd:"" help:"Run the API, webhooks and reconciler."`
	Keys       keysCommand       `cmd:"" help:"Make, list and revoke keys."`
	Endpoints  endpointsCommand  `cmd:"" help:"Manage merchant webhooks and their failed deliveries."`
	Payments   paymentsCommand   `cmd:"" help:"Show a payment, or ask its gateway now."`
	Report     reportCommand     `cmd:"" help:"Print the reconciliation report, its transactions or the journal."`
	Statements statementsCommand `cmd:"" help:"Import, list and void gateways' statements."`
	Doctor     doctorCommand     `cmd:"" help:"Check the configuration, the database and each gateway's credentials."`
	Sandbox    sandboxCommand    `cmd:"" help:"Run the simulated gateways alone."`
	Migrate    migrateCommand    `cmd:"" help:"Bring the database's schema up to date."`
	Version    versionCommand    `cmd:"" help:"Print the build's version."`

	Config string `help:"The configuration file." default:"payonce.yaml" placeholder:"FILE"`
}

// shell is what every command is run with.
type shell struct {
	ctx        context.Context // ends at SIGINT or SIGTERM
	out, err   io.Writer
	configFile string
}

// Main runs a command line as a process does, and returns its exit code.
func Main(args []string) int {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	context.AfterFunc(ctx, stop) // a second signal ends the process at once
	go paceCollector(ctx)
	return Run(ctx, args, os.Stdout, os.Stderr)
}

// Run runs a command line until it is done or ctx ends, and returns its exit code.
func Run(ctx context.Context, args []string, stdout, stderr io.Writer) int {
	if len(args) == 0 {
		args = []string{"--help"}
	}
	var line commands
	helped := false
	parser := kong.Must(&line, kong.Name("payonce"), kong.Writers(stdout, stderr), kong.Exit(func(int) { helped = true }),
		kong.Description("One key, one payment, never two, and always an outcome."), kong.ConfigureHelp(kong.HelpOptions{Compact: true}))
	command, err := parser.Parse(args)
	switch {
	case helped:
		return 0
	case err != nil:
		fmt.Fprintf(stderr, "payonce: %v\nRun payonce --help for the commands.\n", err)
		return 2
	}
	if err := command.Run(&shell{ctx, stdout, stderr, line.Config}); err != nil {
		fmt.Fprintln(stderr, "payonce:", err)
		return 1
	}
	return 0
}

// withApp runs a command on the configured database, brought up to date, with no server or schedule.
func (sh *shell) withApp(run func(*App) error) error {
	settings, err := config.Load(sh.configFile)
	if err != nil {
		return err
	}
	app, err := Open(sh.ctx, settings, Options{Logs: sh.err})
	if err != nil {
		return err
	}
	defer app.Close()
	return run(app)
}

type migrateCommand struct{}

func (migrateCommand) Run(sh *shell) error {
	return sh.withApp(func(*App) error {
		fmt.Fprintln(sh.out, "The schema is up to date.")
		return nil
	})
}

type versionCommand struct{}

func (versionCommand) Run(sh *shell) error {
	fmt.Fprintln(sh.out, "payonce", buildVersion())
	return nil
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); ok && version == "" && info.Main.Version != "" {
		return info.Main.Version
	}
	return cmp.Or(version, "(devel)")
}
