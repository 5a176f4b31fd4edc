package cli

import (
	"cmp"
	"fmt"
	"os"
	"os/user"
	"time"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// shownLines bounds a table in the shell; the API has the rest.
const shownLines = 20

type statementsCommand struct {
	Import statementsImport `cmd:"" help:"Import a gateway's statement file and match it."`
	List   statementsList   `cmd:"" help:"List the latest imports."`
	Void   statementsVoid   `cmd:"" help:"Take back an import."`
}

// Person is whose name goes on a command's work.
type Person struct {
	By string `placeholder:"NAME" help:"Whose name to record; the default is your login."`
}

func (p Person) name() string {
	if login, err := user.Current(); err == nil {
		return models.Storable(cmp.Or(p.By, login.Username))
	}
	return models.Storable(cmp.Or(p.By, "shell"))
}

type statementsImport struct {
	File      string `arg:"" help:"CSV, gzipped CSV or XLSX, as downloaded."`
	Gateway   string `placeholder:"NAME" help:"Needed unless only one gateway can have made the file."`
	Preview   bool   `help:"Show the totals and store nothing."`
	Timezone  string `placeholder:"ZONE" help:"Of times that name none."`
	Currency  string `placeholder:"CODE" help:"For a file that names none."`
	From      string `placeholder:"DATE" help:"The first day that was downloaded."`
	To        string `placeholder:"DATE" help:"The last, included."`
	DateOrder string `placeholder:"dmy|mdy" help:"For a file whose dates could be either."`
	Person
}

func (c statementsImport) Run(sh *shell) error {
	file, err := os.Open(c.File)
	if err != nil {
		return err
	}
	defer file.Close()
	return sh.withApp(func(app *App) error {
		var shown time.Time
		imported, err := app.Finance.ImportStatement(sh.ctx, file, finance.ImportRequest{
			Gateway: c.Gateway, By: c.name(), Preview: c.Preview,
			Options: statement.Options{Timezone: c.Timezone, Currency: c.Currency, From: c.From, To: c.To, DateOrder: statement.DateOrder(c.DateOrder)},
			Progress: func(stage string, lines int) {
				if stage == finance.StageMatching || time.Since(shown) >= time.Second {
					shown = time.Now()
					fmt.Fprintf(sh.err, "%s: %d lines\n", stage, lines)
				}
			},
		})
		if err != nil {
			return err
		}
		if err := printTotals(sh, imported); err != nil || imported.Matching == nil {
			return err
		}
		return app.printMatching(sh, imported)
	})
}

func printTotals(sh *shell, i finance.Import) error {
	switch {
	case i.ID == nil:
		fmt.Fprintln(sh.out, "Preview; nothing is stored.")
	case i.AlreadyImported:
		fmt.Fprintf(sh.out, "Already imported as %s; nothing is counted twice.\n", *i.ID)
	default:
		fmt.Fprintf(sh.out, "Imported as %s; %d of its lines were in earlier imports.\n", *i.ID, i.Repeated)
	}
	fmt.Fprintf(sh.out, "%s, %s to %s: %d lines, layout %s, times in %s.\n\n", i.Gateway, i.From, i.To, i.Lines, i.Layout, i.Timezone)
	table := newTable(sh.out, "CURRENCY\tCOLLECTIONS\tREFUNDS\tFEES\tDISPUTES\tPAYOUTS\tINTERNAL\tOTHER\tNET")
	for _, t := range i.Totals {
		fmt.Fprint(table, t.Currency)
		for _, f := range []finance.Figure{t.Collections, t.Refunds, t.Fees, t.Disputes, t.Payouts, t.Internal, t.Other} {
			fmt.Fprintf(table, "\t%s (%d)", f.Amount, f.Count)
		}
		fmt.Fprintf(table, "\t%s\n", t.Net)
	}
	err := table.Flush()
	for _, note := range i.Notes {
		fmt.Fprintln(sh.out, "Note:", note)
	}
	return err
}

func (a *App) printMatching(sh *shell, i finance.Import) error {
	m := i.Matching
	fmt.Fprintf(sh.out, "\n%d matched, %d differ, %d only at the gateway, %d awaiting its answer, %d not payments; %d only in our records.\n",
		m.Matched, m.Differs, m.GatewayOnly, m.Checking, m.NotPayments, m.OursOnly)
	id, _ := models.ParseID(finance.ImportPrefix, *i.ID)
	lines, err := a.Finance.UnmatchedLines(sh.ctx, id, 0, shownLines+1)
	if err != nil || len(lines) == 0 {
		return err
	}
	table := newTable(sh.out, "\nROW\tRESULT\tKIND\tAMOUNT\tGATEWAY'S ID\tPAYMENT")
	for _, l := range lines[:min(len(lines), shownLines)] {
		fmt.Fprintf(table, "%d\t%s\t%s\t%s %s\t%s\t%s\n", l.Row, l.Result, l.Kind, l.Currency, l.Amount, l.GatewayID, *cmp.Or(l.PaymentIntent, new("-")))
	}
	if len(lines) > shownLines {
		fmt.Fprintf(table, "The rest are at /v1/statements/%s/unmatched.\n", *i.ID)
	}
	return table.Flush()
}

type statementsList struct {
	Gateway string `placeholder:"NAME"`
	Limit   int    `default:"20" help:"How many; 0 lists all."`
}

func (c statementsList) Run(sh *shell) error {
	return sh.withApp(func(app *App) error {
		imports, err := app.Finance.Imports(sh.ctx, store.ImportFilter{Gateway: c.Gateway, Limit: max(0, c.Limit)})
		if err != nil {
			return err
		}
		table := newTable(sh.out, "ID\tGATEWAY\tFROM\tTO\tLAYOUT\tLINES\tSTATUS\tBY")
		for _, i := range imports {
			fmt.Fprintf(table, "%s\t%s\t%s\t%s\t%s\t%d\t%s\t%s\n", *i.ID, i.Gateway, i.From, i.To, i.Layout, i.Lines, i.Status, i.ImportedBy)
		}
		return table.Flush()
	})
}

type statementsVoid struct {
	ID   string `arg:""`
	Note string `help:"Why."`
	Person
}

func (c statementsVoid) Run(sh *shell) error {
	id, ok := models.ParseID(finance.ImportPrefix, c.ID)
	if !ok {
		return models.Invalid("id", "must be an import's id, as statements list shows it")
	}
	return sh.withApp(func(app *App) error {
		_, err := app.Finance.VoidImport(sh.ctx, id, c.name(), c.Note)
		if err == nil {
			fmt.Fprintln(sh.out, "The import is void. Its lines no longer count.")
		}
		return err
	})
}
