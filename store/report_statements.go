package store

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// StatedSum adds up one day's statement lines of one kind.
type StatedSum struct {
	Day      int  // from 0
	Late     bool // the lines belong to days that were already signed off, and arrived on this one
	Gateway  string
	Currency string
	Kind     models.LineKind
	Count    int64
	Gross    decimal.Decimal
	FeeCount int64
	Fee      decimal.Decimal
}

// A file's lines can lie a day outside its days, which can be in another zone.
const nearSignoffSQL = `i.status = 'live' AND i.first_day - 3 <= g.to_day AND i.last_day + 3 >= g.from_day`

// StatedSums sums live statements over the days between each midnight and the next.
func (s *Store) StatedSums(ctx context.Context, midnights []time.Time) ([]StatedSum, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[StatedSum], `
		SELECT width_bucket(at, $1::timestamptz[]) - 1, late, gateway, currency, kind,
			sum(count)::bigint, sum(gross), sum(fee_count)::bigint, sum(fee)
		FROM (
			SELECT at, false AS late, gateway, currency, kind, count, gross, fee_count, fee FROM statement_figures WHERE at >= $2 AND at < $3
			UNION ALL
			SELECT i.live_at, true, i.gateway, s.* FROM statement_imports i, signoffs g, LATERAL (
				SELECT currency, kind, count, gross, fee_count, fee FROM statement_sums
				WHERE import_number = i.number AND at >= g.starts_at AND at < g.ends_at AND NOT repeats && g.imports
					AND NOT EXISTS (SELECT FROM statement_imports WHERE number = ANY(repeats) AND status = 'live') OFFSET 0) s
			WHERE i.live_at >= $2 AND i.live_at < $3 AND `+nearSignoffSQL+` AND i.number <> ALL(g.imports)
		) lines GROUP BY 1, 2, 3, 4, 5`, midnights, midnights[0], midnights[len(midnights)-1])
}

// StatedDays are the days that a live statement is for.
type StatedDays struct {
	Gateway    string
	Currencies []string // nil for all
	From, To   string
	Matchable  bool
	Refunds    bool // its layout has a row for each
	LiveAt     time.Time
}

// StatedDaysBetween finds the live statements for any day between two dates, both included.
func (s *Store) StatedDaysBetween(ctx context.Context, from, to string) ([]StatedDays, error) {
	return reportQuery(ctx, s, pgx.RowToStructByPos[StatedDays], `
		SELECT gateway, currencies, to_char(first_day, 'YYYY-MM-DD'), to_char(last_day, 'YYYY-MM-DD'), matchable, lists_refunds, live_at
		FROM statement_imports WHERE status = 'live' AND last_day >= $1::text::date AND first_day <= $2::text::date`, from, to)
}
