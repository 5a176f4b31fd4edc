package finance

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// ImportPrefix starts the id of an imported statement.
const ImportPrefix = "stm_"

// Import is a gateway's statement: a file, or a day listed through its API.
type Import struct {
	ID      *string `json:"id" doc:"Null in a preview."`
	Status  string  `json:"status" enum:"preview,live,void"`
	Gateway string  `json:"gateway"`
	Source  string  `json:"source" enum:"file,listing"`
	ImportSummary
	Matching *Matching `json:"matching" doc:"As it stands now. Null in a preview, a list, a void import and one that gives totals only."`

	AlreadyImported bool `json:"already_imported" doc:"The same file was imported before; this is that import."`

	ImportedBy string     `json:"imported_by"`
	CreatedAt  time.Time  `json:"created_at"`
	VoidedAt   *time.Time `json:"voided_at"`
	VoidedBy   *string    `json:"voided_by"`
	VoidNote   *string    `json:"void_note"`

	Place int32 `json:"-"` // the Before of the next page
}

// ImportSummary is what a statement says of itself.
type ImportSummary struct {
	Layout    string        `json:"layout"`
	SHA256    string        `json:"sha256,omitempty"`
	From      string        `json:"from" format:"date"`
	To        string        `json:"to" format:"date" doc:"Included."`
	Timezone  string        `json:"timezone" doc:"That its times were read in."`
	Lines     int           `json:"lines"`
	Repeated  int           `json:"repeated" doc:"Lines that an earlier import holds too. Reports count them once. Not known in a preview."`
	Payments  int           `json:"payment_lines" doc:"Lines that should match a payment or a refund. Not known in a preview."`
	Totals    []ImportTotal `json:"totals" doc:"Of the whole file, repeated lines included."`
	Matchable bool          `json:"matchable" doc:"False for a file without ids, which gives totals only."`
	AskFor    []string      `json:"ask_for" doc:"The columns that would make it matchable."`
	Notes     []string      `json:"notes"`
}

// ImportTotal sums one currency of a statement.
type ImportTotal struct {
	Currency    string `json:"currency"`
	Collections Figure `json:"collections"`
	Refunds     Figure `json:"refunds" doc:"Positive when money went back."`
	Fees        Figure `json:"fees" doc:"Positive when charged."`
	Disputes    Figure `json:"disputes" doc:"This and the next three are negative for money out."`
	Payouts     Figure `json:"payouts"`
	Internal    Figure `json:"internal"`
	Other       Figure `json:"other"`
	Net         Amount `json:"net" doc:"The change in the balance at the gateway."`
}

// Matching accounts for every line of an import, and for what it lacks.
type Matching struct {
	Matched     int `json:"matched"`
	Checking    int `json:"checking" doc:"Disagree, and wait for the gateway's answer."`
	Differs     int `json:"differs" doc:"Disagree with our record, or are disputes."`
	GatewayOnly int `json:"gateway_only" doc:"Name nothing that we know."`
	NotPayments int `json:"not_payments" doc:"Fees, payouts, internal moves and unpaid attempts."`
	OursOnly    int `json:"ours_only" doc:"Open: our payments and refunds in its period that no statement has."`
}

// UnmatchedLine is a line that is checking, differs or is unknown.
type UnmatchedLine struct {
	Row           int             `json:"row" doc:"In the file; 0 in a listing."`
	Result        string          `json:"result" enum:"checking,differs,unknown"`
	Kind          models.LineKind `json:"kind"`
	At            time.Time       `json:"at"`
	Amount        Amount          `json:"amount"`
	Currency      string          `json:"currency"`
	GatewayID     string          `json:"gateway_id" doc:"The gateway's id for the line."`
	Reference     string          `json:"reference"`
	PaymentIntent *string         `json:"payment_intent"`
	Discrepancy   *string         `json:"discrepancy"`

	Place int32 `json:"-"` // the after of the next page
}

func viewTotals(totals statement.Totals) []ImportTotal {
	views := make([]ImportTotal, len(totals))
	for i, t := range totals {
		figure := func(f statement.Figure) Figure { return newFigure(int64(f.Count), f.Amount, t.Currency) }
		views[i] = ImportTotal{
			t.Currency, figure(t.Collections), figure(t.Refunds), figure(t.Fees),
			figure(t.Disputes), figure(t.Payouts), figure(t.Internal), figure(t.Other), newAmount(t.Net(), t.Currency),
		}
	}
	return views
}

func viewImport(row store.StatementImport) (Import, error) {
	view := Import{
		ID: new(ImportPrefix + models.Hex(row.ID)), Status: row.Status, Gateway: row.Gateway, Source: row.Source,
		ImportedBy: row.ImportedBy, CreatedAt: shownTime(row.CreatedAt),
		VoidedBy: row.VoidedBy, VoidNote: row.VoidNote, Place: row.Number,
	}
	if row.VoidedAt != nil {
		view.VoidedAt = new(shownTime(*row.VoidedAt))
	}
	return view, json.Unmarshal([]byte(row.Summary), &view.ImportSummary)
}

// Imports reads a page of live and void imports, newest first, without their Matching.
func (s *Service) Imports(ctx context.Context, f store.ImportFilter) ([]Import, error) {
	if err := checkText("gateway", f.Gateway); err != nil {
		return nil, err
	}
	rows, err := s.Store.StatementImports(ctx, f)
	views := make([]Import, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		views[i], err = viewImport(rows[i])
	}
	return views, err
}

// Import reads one with its Matching, or returns models.ErrNotFound.
func (s *Service) Import(ctx context.Context, id uuid.UUID) (Import, error) {
	row, err := s.Store.StatementImport(ctx, id)
	if err != nil {
		return Import{}, err
	}
	view, err := viewImport(row)
	if err != nil || row.Status != store.ImportLive || !row.Matchable {
		return view, err
	}
	n, err := s.Store.CountUnmatched(ctx, row.Number)
	matched := view.Payments - (n.Checking + n.Differs + n.Unknown - n.Unpaid)
	view.Matching = &Matching{
		Matched: matched, Checking: n.Checking, Differs: n.Differs, GatewayOnly: n.Unknown, OursOnly: n.OursOnly,
		NotPayments: view.Lines - matched - n.Checking - n.Differs - n.Unknown,
	}
	return view, err
}

// UnmatchedLines reads a page of an import's lines that did not match, in the file's order.
func (s *Service) UnmatchedLines(ctx context.Context, id uuid.UUID, after int32, limit int) ([]UnmatchedLine, error) {
	imported, err := s.Store.StatementImport(ctx, id)
	if err != nil || !imported.Matchable {
		return nil, err
	}
	lines, err := s.Store.UnmatchedLines(ctx, imported.Number, after, limit)
	views := make([]UnmatchedLine, len(lines))
	for i, l := range lines {
		views[i] = UnmatchedLine{
			Row: l.Row, Result: string(l.Result), Kind: l.Kind, At: l.At.UTC(), Amount: newAmount(l.Gross, l.Currency), Currency: l.Currency,
			GatewayID: l.Label, Reference: l.Reference, Place: l.Position,
			PaymentIntent: publicID(models.PaymentPrefix, l.PaymentID), Discrepancy: publicID(models.DiscrepancyPrefix, l.DiscrepancyID),
		}
	}
	return views, err
}

// VoidImport takes back an import that no sign-off rests on, and closes the
// discrepancies that only it gave. Voiding twice is no fault. The note is optional.
func (s *Service) VoidImport(ctx context.Context, id uuid.UUID, person, note string) (Import, error) {
	if utf8.RuneCountInString(note) > maxNoteLength {
		return Import{}, models.Invalid("note", "must be at most 2,000 characters")
	} else if err := checkText("note", note); err != nil {
		return Import{}, err
	}
	row, err := s.Store.VoidImport(ctx, id, person, strings.TrimSpace(note))
	if err != nil {
		return Import{}, err
	}
	if row.Status == store.ImportLive {
		return Import{}, models.Refuse(models.CodeConflict, "A sign-off rests on this statement, so it cannot be voided.")
	}
	s.settleNow(ctx, row)
	return viewImport(row)
}
