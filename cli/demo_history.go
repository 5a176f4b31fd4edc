package cli

import (
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"slices"

	"github.com/payonce/payonce/cli/demo/sample"
	"github.com/payonce/payonce/handlers"
	"github.com/payonce/payonce/handlers/console"
	"github.com/payonce/payonce/models"
)

// history makes the sample history in a new database, and otherwise reads back the statement that went with it.
func (d *demoRun) history(sh *shell) (*console.Sample, error) {
	file := d.app.Config.DataDir + "-sample.json"
	_, err := d.app.Store.AccountNamed(sh.ctx, sample.Account)
	if errors.Is(err, models.ErrNotFound) {
		return d.makeHistory(sh, file)
	} else if err != nil {
		return nil, err
	}
	kept := &console.Sample{}
	content, err := os.ReadFile(file) //nolint:gosec // in the demo's own directory
	if errors.Is(err, fs.ErrNotExist) {
		return kept, nil // the first run was killed part of the way through
	} else if err != nil {
		return nil, err
	}
	return kept, json.Unmarshal(content, kept)
}

// makeHistory uses a replica of its own, which has no schedule and no rate limits to wait for.
func (d *demoRun) makeHistory(sh *shell, file string) (*console.Sample, error) {
	ctx := context.WithoutCancel(sh.ctx) // it is made only once, so it is worth finishing
	listener, err := listen(ctx, "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	defer listener.Close()
	settings := d.app.Config
	settings.LogLevel = "error" // its discrepancies are planted
	settings.PublicURL, settings.Gateways = localURL(listener), slices.Clone(settings.Gateways)
	for i := range settings.Gateways {
		settings.Gateways[i].RateLimit = 1e6
	}
	past, err := Open(ctx, settings, Options{Logs: sh.err, Clock: d.app.Clock})
	if err != nil {
		return nil, err
	}
	defer past.Close()
	defer serveHTTP(listener, handlers.New(past.Services), past.Telemetry.Log)()
	CallBack(d.sandbox, settings.PublicURL)
	defer CallBack(d.sandbox, d.url)

	made, err := sample.Make(ctx, past.Finance, d.sandbox)
	if err != nil {
		return nil, err
	}
	content, _ := json.Marshal(made) // only text and bytes
	return made, os.WriteFile(file, content, 0o600)
}
