package finance

import (
	"context"
	"encoding/json"
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// SignoffPrefix begins a sign-off's id.
const SignoffPrefix = "sig_"

// settling is how long after midnight a write stamped before it may still be on its way to the database.
const settling = time.Minute

// Signoff is a person's word that a period's report is right.
type Signoff struct {
	ID       string     `json:"id"`
	From     string     `json:"from" format:"date"`
	To       string     `json:"to" format:"date"`
	SignedBy string     `json:"signed_by"`
	SignedAt time.Time  `json:"signed_at"`
	Coverage []Coverage `json:"coverage" doc:"The days with and without a statement when it was signed."`
}

// SignedReport is a sign-off with the report that it froze.
type SignedReport struct {
	Signoff
	Timezone string `json:"timezone"`
	Rows     []Row  `json:"rows"`
}

// frozen is what a sign-off keeps.
type frozen struct {
	Timezone string      `json:"timezone"`
	Rows     []Row       `json:"rows"`
	Coverage []Coverage  `json:"coverage"`
	Days     []statedDay `json:"days"` // for reports of other periods that hold some of these days
}

type statedDay struct {
	Date     string `json:"date"`
	Gateway  string `json:"gateway"`
	Currency string `json:"currency"`
	StatementFigures
}

type signed struct {
	store.SignedPeriod
	frozen
}

func (s signed) view() SignedReport {
	return SignedReport{
		Signoff{SignoffPrefix + models.Hex(s.ID), s.From, s.To, s.Signer, shownTime(s.SignedAt), s.Coverage},
		s.Timezone, s.Rows,
	}
}

func thaw(row store.SignedPeriod) (signed, error) {
	s := signed{SignedPeriod: row}
	err := json.Unmarshal(row.Report, &s.frozen)
	return s, err
}

// SignOff freezes the report of days that are over, under a person's name.
func (s *Service) SignOff(ctx context.Context, p Period, person string) (SignedReport, error) {
	if s.Clock.Now().Before(p.End.Add(settling)) {
		return SignedReport{}, models.Invalid("to", "must be a day that ended at least a minute ago")
	}
	if err := s.Store.AwaitWriters(ctx); err != nil {
		return SignedReport{}, err
	}
	made := signed{SignedPeriod: store.SignedPeriod{
		ID: uuid.New(), From: p.From, To: p.To, Start: p.Start, End: p.End, Signer: person, SignedAt: s.Clock.Now(),
	}}
	err := s.Store.AddSignedPeriod(ctx, made.SignedPeriod, func() ([]byte, error) {
		report, err := s.Report(ctx, p)
		if err != nil {
			return nil, err
		}
		stated := slices.DeleteFunc(report.Days, func(d Day) bool { return d.Statement == nil })
		made.frozen = frozen{p.Timezone, report.Rows, report.Coverage, make([]statedDay, len(stated))}
		for i, d := range stated {
			made.Days[i] = statedDay{d.Date, d.Gateway, d.Currency, *d.Statement}
		}
		return json.Marshal(made.frozen)
	})
	return made.view(), err
}

// Signoffs reads up to limit sign-offs that begin before a date, or any if that is "", the latest period first.
func (s *Service) Signoffs(ctx context.Context, before string, limit int) ([]Signoff, error) {
	if _, err := time.Parse(time.DateOnly, before); err != nil && before != "" {
		return nil, models.Invalid("cursor", "is not a next_cursor from this list")
	}
	all, err := s.signedPeriods(ctx, store.SignedFilter{Before: before, Limit: limit})
	views := make([]Signoff, len(all))
	for i, one := range all {
		views[i] = one.view().Signoff
	}
	return views, err
}

// SignedReport reads one sign-off, or returns models.ErrNotFound.
func (s *Service) SignedReport(ctx context.Context, id uuid.UUID) (SignedReport, error) {
	found, err := s.signedPeriods(ctx, store.SignedFilter{ID: &id, Limit: 1})
	if err != nil {
		return SignedReport{}, err
	}
	if len(found) == 0 {
		return SignedReport{}, models.ErrNotFound
	}
	return found[0].view(), nil
}

func (s *Service) signedPeriods(ctx context.Context, f store.SignedFilter) ([]signed, error) {
	rows, err := s.Store.SignedPeriods(ctx, f)
	all := make([]signed, len(rows))
	for i := 0; i < len(rows) && err == nil; i++ {
		all[i], err = thaw(rows[i])
	}
	return all, err
}
