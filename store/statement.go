package store

import (
	"context"
	"errors"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// The statuses in which an import can be read.
const (
	ImportLive = "live"
	ImportVoid = "void"
)

// ImportLease is how long an import is left to whoever last touched it.
const ImportLease = 20 * time.Second

// ErrImportBusy means that another import of the gateway is loading.
var ErrImportBusy = errors.New("another statement of this gateway is loading")

// Span is a stretch of time; End is excluded.
type Span struct{ Start, End time.Time }

// StatementImport is one file, or one day's listing.
type StatementImport struct {
	ID          uuid.UUID
	Number      int32
	Gateway     string
	Status      string
	Source      string
	Fingerprint string
	ImportedBy  string
	CreatedAt   time.Time

	FirstDay, LastDay       string
	Currencies              []string // nil for all
	Matchable, ListsRefunds bool
	Covers, Surely          Span
	Summary                 string // JSON

	VoidedAt           *time.Time
	VoidedBy, VoidNote *string
}

const importFieldsSQL = ` id, number, gateway, status, source, fingerprint, imported_by, created_at,
	to_char(first_day, 'YYYY-MM-DD'), to_char(last_day, 'YYYY-MM-DD'), currencies, matchable, lists_refunds,
	coalesce(lower(covers), created_at), coalesce(upper(covers), created_at),
	coalesce(lower(covers_surely), created_at), coalesce(upper(covers_surely), created_at),
	summary::text, voided_at, voided_by, void_note `

func scanImport(row pgx.CollectableRow) (i StatementImport, err error) {
	err = row.Scan(&i.ID, &i.Number, &i.Gateway, &i.Status, &i.Source, &i.Fingerprint, &i.ImportedBy, &i.CreatedAt,
		&i.FirstDay, &i.LastDay, &i.Currencies, &i.Matchable, &i.ListsRefunds,
		&i.Covers.Start, &i.Covers.End, &i.Surely.Start, &i.Surely.End, &i.Summary, &i.VoidedAt, &i.VoidedBy, &i.VoidNote)
	return i, err
}

// ImportFilter picks live and void imports. A zero field picks all.
type ImportFilter struct {
	Gateway string
	Live    bool
	Before  int32 // an import's Number
	Limit   int
}

// StatementImports reads imports, newest first.
func (s *Store) StatementImports(ctx context.Context, f ImportFilter) ([]StatementImport, error) {
	return reportQuery(ctx, s, scanImport, `SELECT`+importFieldsSQL+`FROM statement_imports
		WHERE (status = 'live' OR status = 'void' AND NOT $2) AND $1::text IN ('', gateway) AND ($3::integer = 0 OR number < $3)
		ORDER BY number DESC LIMIT nullif($4::integer, 0)`, f.Gateway, f.Live, f.Before, f.Limit)
}

// StatementImport reads a live or void import, or returns models.ErrNotFound.
func (s *Store) StatementImport(ctx context.Context, id uuid.UUID) (StatementImport, error) {
	found, err := reportQuery(ctx, s, scanImport, `SELECT`+importFieldsSQL+`FROM statement_imports WHERE id = $1 AND status IN ('live', 'void')`, id)
	if err != nil {
		return StatementImport{}, err
	} else if len(found) == 0 {
		return StatementImport{}, models.ErrNotFound
	}
	return found[0], nil
}

const abandonSilentSQL = `UPDATE statement_imports SET status = 'abandoned' WHERE status = 'loading' AND heartbeat_at < now() - $1::interval`

// BeginImport starts to load an import and sets its Number. If a live one has
// the same fingerprint, it returns that one's id instead.
func (s *Store) BeginImport(ctx context.Context, i *StatementImport) (twin uuid.UUID, err error) {
	if _, err := s.change(ctx, abandonSilentSQL, ImportLease); err != nil {
		return twin, err
	}
	found, err := reportQuery(ctx, s, func(row pgx.CollectableRow) (id uuid.UUID, err error) { return id, row.Scan(&id, &i.Number) },
		`WITH begun AS (
			INSERT INTO statement_imports (id, gateway, status, source, fingerprint, imported_by, created_at, heartbeat_at)
			VALUES ($1, $2, 'loading', $3, $4, $5, $6, now()) ON CONFLICT DO NOTHING RETURNING id, number
		) SELECT * FROM begun UNION ALL
		SELECT id, number FROM statement_imports WHERE gateway = $2 AND fingerprint = $4 AND status = 'live' LIMIT 1`,
		i.ID, i.Gateway, i.Source, i.Fingerprint, i.ImportedBy, i.CreatedAt)
	switch {
	case err != nil:
		return twin, err
	case len(found) == 0:
		return twin, ErrImportBusy
	case found[0] != i.ID:
		return found[0], nil
	}
	return twin, nil
}

// TouchImport renews the lease on an import.
func (s *Store) TouchImport(ctx context.Context, number int32) error {
	_, err := s.change(ctx, `UPDATE statement_imports SET heartbeat_at = now() WHERE number = $1`, number)
	return err
}

// AbandonImport gives up an import that is still loading.
func (s *Store) AbandonImport(ctx context.Context, number int32) error {
	_, err := s.change(ctx, `UPDATE statement_imports SET status = 'abandoned' WHERE number = $1 AND status = 'loading'`, number)
	return err
}

// PublishImport sums a loaded import's lines and makes them all count at once.
func (s *Store) PublishImport(ctx context.Context, i StatementImport) error {
	// The transaction writes nothing, and so holds nothing back, until the sums are ready.
	_, err := s.change(ctx, `WITH sums AS MATERIALIZED (
			SELECT repeats, date_bin('15 minutes', at, 'epoch'::timestamptz) AS at, currency, kind,
				count(*), sum(gross) AS gross, count(*) FILTER (WHERE fee <> 0) AS fee_count, sum(fee) AS fee
			FROM statement_lines WHERE import_number = $1 AND NOT cumulative AND kind <> 'unpaid' GROUP BY 1, 2, 3, 4
		) INSERT INTO statement_sums SELECT $1, * FROM sums WHERE (SELECT count(*) FROM sums) > 0`, i.Number)
	if err != nil {
		return err
	}
	published, err := s.change(ctx, `UPDATE statement_imports
		SET status = 'live', settled = false, live_at = $2, heartbeat_at = now(), first_day = $3::text::date, last_day = $4::text::date,
			currencies = $5, matchable = $6, lists_refunds = $7, covers = tstzrange($8, greatest($8, $9::timestamptz)),
			covers_surely = tstzrange($10, greatest($10, $11::timestamptz)), summary = $12::text::json
		WHERE number = $1 AND status = 'loading' RETURNING 1`,
		i.Number, s.clock.Now(), i.FirstDay, i.LastDay, i.Currencies, i.Matchable, i.ListsRefunds,
		i.Covers.Start, i.Covers.End, i.Surely.Start, i.Surely.End, i.Summary)
	if err == nil && published == 0 {
		return models.Refuse(models.CodeUnavailable, "The import stalled and was given up. Nothing was stored; send it again.")
	}
	return err
}

// Lines for days that were already signed are booked, and so frozen, on the day that they arrive.
const arrivedOnSignedDaySQL = `EXISTS (SELECT FROM signoffs WHERE i.live_at >= starts_at AND i.live_at < ends_at)`

// VoidImport voids an import unless a sign-off has frozen figures from it, and returns it either way.
func (s *Store) VoidImport(ctx context.Context, id uuid.UUID, person, note string) (StatementImport, error) {
	_, err := s.change(ctx, `UPDATE statement_imports i
		SET status = 'void', settled = false, heartbeat_at = now(), voided_at = $2, voided_by = $3, void_note = nullif($4, '')
		WHERE id = $1 AND status = 'live' AND NOT EXISTS (
			SELECT FROM signoffs o
			WHERE (i.number = ANY(o.imports) OR o.signed_at >= i.live_at OR `+arrivedOnSignedDaySQL+`) AND (o.from_day <= i.last_day AND o.to_day >= i.first_day
				OR EXISTS (SELECT FROM statement_sums WHERE import_number = i.number AND at >= o.starts_at AND at < o.ends_at)))`,
		id, s.clock.Now(), person, note)
	if err != nil {
		return StatementImport{}, err
	}
	return s.StatementImport(ctx, id)
}

// ClaimUnsettledImports leases the imports whose settling was begun and not finished.
func (s *Store) ClaimUnsettledImports(ctx context.Context) ([]StatementImport, error) {
	return reportQuery(ctx, s, scanImport, `UPDATE statement_imports SET heartbeat_at = now()
		WHERE NOT settled AND heartbeat_at < now() - $1::interval RETURNING`+importFieldsSQL, ImportLease)
}

// MarkSettled notes that discrepancies reflect an import as it was read. One voided meanwhile is settled again.
func (s *Store) MarkSettled(ctx context.Context, i StatementImport) error {
	_, err := s.change(ctx, `UPDATE statement_imports SET settled = (status = $2) WHERE number = $1`, i.Number, i.Status)
	return err
}

// SweepImports deletes what failed or crashed imports left behind.
func (s *Store) SweepImports(ctx context.Context) error {
	if _, err := s.change(ctx, abandonSilentSQL, ImportLease); err != nil {
		return err
	}
	numbers, err := reportQuery(ctx, s, pgx.RowTo[int32], `SELECT number FROM statement_imports WHERE status = 'abandoned'`)
	for i := 0; i < len(numbers) && err == nil; i++ {
		for deleted := 1; deleted > 0 && err == nil; {
			deleted, err = s.change(ctx, `DELETE FROM statement_lines WHERE import_number = $1
				AND position <= (SELECT min(position) + 10000 FROM statement_lines WHERE import_number = $1) RETURNING 1`, numbers[i])
		}
		if err == nil {
			_, err = s.change(ctx, `WITH sums AS (DELETE FROM statement_sums WHERE import_number = $1)
				DELETE FROM statement_imports WHERE number = $1`, numbers[i])
		}
	}
	return err
}
