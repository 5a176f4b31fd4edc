package finance

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// importQueueWait is how long an import waits for another of the same gateway.
const importQueueWait = 3 * time.Minute

// The stages that an import reports.
const (
	StageReading  = "reading"
	StageMatching = "matching"
)

// ImportRequest says what to do with a statement file.
type ImportRequest struct {
	Gateway  string            // may be empty if only one can have made the file
	By       string            // the uploader's name
	Preview  bool              // read it and store nothing
	Options  statement.Options // the defaults are filled in from the configuration
	Progress func(stage string, lines int)
}

// source is a statement to import: a file or a listing.
type source struct {
	name, fingerprint string
	layout            statement.Layout
	sha256            string
	read              func(context.Context, func(models.StatementLine) error) (*statement.Summary, error)
}

// ImportStatement reads a file and, unless it is a preview, stores all of it or
// none, then matches it. A fault in the file or the request is a *models.Error.
func (s *Service) ImportStatement(ctx context.Context, content io.Reader, r ImportRequest) (Import, error) {
	g, received := s.Gateways.Named(r.Gateway), s.Clock.Now()
	if g == nil && r.Gateway != "" {
		return Import{}, models.Invalid("gateway", "must be the name of a configured gateway")
	}
	r.Options.DefaultZone = s.Zone
	file, err := statement.Open(ctx, content, r.Options)
	if err != nil {
		return Import{}, refusal(err)
	}
	defer func() { _ = file.Close() }() // only temporary files are at stake
	if g == nil {
		if g = s.soleGateway(file.Layout().Driver); g == nil {
			return Import{}, models.Invalid("gateway", "is required, because the layout "+file.Layout().Name+" fits none or several of the configured gateways")
		}
	}
	file.AssumeCurrency(g.SoleCurrency())
	o := r.Options
	src := source{"file", fmt.Sprintln(file.SHA256, o.Timezone, o.Currency, o.From, o.To, o.DateOrder), file.Layout(), file.SHA256, file.Read}
	var misplaced string
	if driver := src.layout.Driver; driver != "" && driver != g.DriverName {
		misplaced = fmt.Sprintf("The file has the layout %s, and this gateway's driver is %s.", src.layout.Name, g.DriverName)
	}
	if r.Preview {
		summary, err := file.Read(ctx, nil)
		if err != nil {
			return Import{}, refusal(err)
		}
		if misplaced != "" {
			summary.Notes = slices.Insert(summary.Notes, 0, misplaced+" It cannot be imported here.")
		}
		return Import{
			Status: "preview", Gateway: g.Name, Source: src.name, ImportSummary: src.view(summary),
			ImportedBy: r.By, CreatedAt: shownTime(received),
		}, nil
	}
	if misplaced != "" {
		return Import{}, &models.Error{Code: models.CodeInvalid, Detail: misplaced, Fields: []models.FieldError{{Field: "gateway", Message: "is not the file's"}}}
	}
	imported, err := s.importFrom(ctx, g, src, r, received)
	return imported, refusal(err)
}

// soleGateway is the only gateway that can have made a driver's file, or nil.
func (s *Service) soleGateway(driver string) *gateways.Gateway {
	candidates := slices.DeleteFunc(slices.Clone(s.Gateways), func(g *gateways.Gateway) bool { return driver != "" && g.DriverName != driver })
	if len(candidates) != 1 {
		return nil
	}
	return candidates[0]
}

// refusal turns a fault in a file into one fit for the caller.
func refusal(err error) error {
	fault, ok := errors.AsType[*statement.Error](err)
	if !ok {
		return err
	} else if errors.Is(err, statement.ErrTooLarge) {
		return models.Refuse(models.CodeTooLarge, fault.Error())
	}
	field := models.FieldError{Field: "file", Message: fault.Error()}
	if fault.Option != "" {
		field.Field = fault.Option
	}
	return &models.Error{Code: models.CodeInvalid, Detail: fault.Error(), Fields: []models.FieldError{field}}
}

func (src source) view(summary *statement.Summary) ImportSummary {
	return ImportSummary{
		Layout: src.layout.Name, SHA256: src.sha256, From: summary.Period.From(), To: summary.Period.To(), Timezone: summary.Zone.String(),
		Lines: summary.Lines, Totals: viewTotals(summary.Totals), Matchable: summary.Matchable,
		AskFor: append([]string{}, summary.AskFor...), Notes: append([]string{}, summary.Notes...),
	}
}

func (s *Service) importFrom(ctx context.Context, g *gateways.Gateway, src source, r ImportRequest, received time.Time) (Import, error) {
	row := store.StatementImport{
		ID: uuid.New(), Gateway: g.Name, Status: store.ImportLive, Source: src.name, Fingerprint: src.fingerprint, ImportedBy: r.By, CreatedAt: received,
	}
	twin, err := s.beginImport(ctx, &row)
	if err != nil {
		return Import{}, err
	} else if twin != uuid.Nil {
		earlier, err := s.Import(ctx, twin)
		earlier.AlreadyImported = true
		return earlier, err
	}
	if r.Progress == nil {
		r.Progress = func(string, int) {}
	}
	lines, err := s.loadAndPublish(ctx, g, src, &row, r.Progress)
	if err != nil {
		// If this fails too, the lease runs out to the same effect.
		giveUp, cancel := context.WithTimeout(context.WithoutCancel(ctx), 5*time.Second)
		defer cancel()
		_ = s.Store.AbandonImport(giveUp, row.Number)
		return Import{}, err
	}
	r.Progress(StageMatching, lines)
	s.settleNow(ctx, row)
	return s.Import(ctx, row.ID)
}

func (s *Service) beginImport(ctx context.Context, row *store.StatementImport) (uuid.UUID, error) {
	for giveUp := time.Now().Add(importQueueWait); time.Now().Before(giveUp); time.Sleep(100 * time.Millisecond) {
		if twin, err := s.Store.BeginImport(ctx, row); !errors.Is(err, store.ErrImportBusy) {
			return twin, err
		}
	}
	return uuid.Nil, models.Refuse(models.CodeOverloaded, "Another statement of this gateway is being imported. Send this one again.")
}

// holdLease renews an import's lease until the function returned is called.
func (s *Service) holdLease(ctx context.Context, number int32) (release func()) {
	ctx, cancel := context.WithCancel(ctx)
	go func() {
		for tick := time.Tick(store.ImportLease / 4); ; {
			select {
			case <-ctx.Done():
				return
			case <-tick:
				_ = s.Store.TouchImport(ctx, number) // the next may work, and a lost lease is noticed on publishing
			}
		}
	}()
	return cancel
}

func (s *Service) loadAndPublish(ctx context.Context, g *gateways.Gateway, src source, row *store.StatementImport, progress func(string, int)) (int, error) {
	defer s.holdLease(ctx, row.Number)()
	earlier, err := s.Store.StatementImports(ctx, store.ImportFilter{Gateway: g.Name, Live: true})
	if err != nil {
		return 0, err
	}
	l := &loader{Service: s, gateway: g, number: row.Number, layout: src.layout, earlier: earlier}
	summary, err := l.load(ctx, src, progress)
	if err != nil {
		return 0, err
	}
	view := src.view(summary)
	view.Repeated, view.Payments = int(l.repeated.Load()), int(l.payments.Load())
	if changed := l.changed.Load(); changed > 0 {
		view.Notes = append(view.Notes, fmt.Sprintf("Lines that an earlier import has with another amount or fee: %d. "+
			"Reports keep the earlier figures unless that import is voided.", changed))
	}
	encoded, err := json.Marshal(view)
	if err != nil {
		return 0, err
	}
	row.FirstDay, row.LastDay, row.Summary = view.From, view.To, string(encoded)
	row.Matchable, row.ListsRefunds = summary.Matchable, src.layout.ListsRefunds
	row.Covers, row.Surely = coverage(summary.Period, summary.Zone, row.CreatedAt)
	if src.name != listingSource {
		row.Currencies = l.currencies // a file is often for one wallet or balance
	}
	return summary.Lines, s.Store.PublishImport(ctx, *row)
}
