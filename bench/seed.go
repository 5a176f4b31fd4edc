package main

import (
	"fmt"
	"os"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"
	"golang.org/x/sync/errgroup"
)

// Copy number g of a model payment has these ids, and is made g steps after $4.
const (
	seedID      = `md5('seed' || g)::uuid`
	seedIntent  = `'pi_' || left(md5('intent' || g), 24)`
	seedReceipt = `'ch_' || left(md5('receipt' || g), 24)`
	seedOrder   = `'stored-' || g`
	seedPhone   = `'+26096' || lpad((g * 7919 % 10000000)::text, 7, '0')`
	seedTime    = `($4::timestamptz + g * $5::interval)`

	seedState = `replace(replace(t.state::text, coalesce(m.gateway_id, '~'), ` + seedIntent + `), m.receipt, ` + seedReceipt + `)::json`
	seedFrom  = ` FROM generate_series($2::bigint, $3::bigint) g, (SELECT * FROM payments WHERE id = $1 OFFSET 0) m, `

	// Numbers below zero leave the sequence to the product.
	seedPaymentsSQL = `INSERT INTO payments (id, number, account_id, fingerprint, secret, created_at, expires_at, revision, refund_count,
			urgent, holds_order, gateway, amount, currency, order_id, phone, status, amount_refunded, gateway_id, receipt,
			details, state, tracking, reply) OVERRIDING SYSTEM VALUE
		SELECT ` + seedID + `, g - 1e9::bigint, t.account_id, t.fingerprint, t.secret, date_trunc('milliseconds', ` + seedTime + `),
			` + seedTime + ` + interval '15 minutes', t.revision, 0, false, true, t.gateway, t.amount, t.currency, ` + seedOrder + `, ` + seedPhone + `,
			t.status, 0, CASE WHEN t.gateway_id IS NOT NULL THEN ` + seedIntent + ` END, ` + seedReceipt + `, t.details, ` + seedState + `, t.tracking, t.reply` +
		seedFrom + `LATERAL (SELECT m.*) t`
	seedHistorySQL = `INSERT INTO history (payment_number, epoch, xid, at, account_id, payment_id, version, status, previous_status,
			gateway, currency, amount, source, evidence, state)
		SELECT g - 1e9::bigint, (SELECT current_epoch()), (SELECT pg_current_xact_id()::text::bigint), ` + seedTime + ` + t.version * interval '1 ms',
			t.account_id, ` + seedID + `, t.version, t.status, t.previous_status, t.gateway, t.currency, t.amount, t.source, t.evidence, ` + seedState +
		seedFrom + `(SELECT * FROM history WHERE payment_number = (SELECT number FROM payments WHERE id = $1) OFFSET 0) t ORDER BY g, t.version`
)

// month is the 30 days that end when yesterday began.
func month() (from, to time.Time) {
	to = time.Now().UTC().Truncate(24*time.Hour).AddDate(0, 0, -1)
	return to.AddDate(0, 0, -30), to
}

func (l *lab) seedStep() time.Duration {
	from, to := month()
	return (to.Sub(from) / time.Duration(l.stored+1)).Truncate(time.Microsecond)
}

// seed spreads copies of a succeeded payment, with its history, over a month.
// The product made the model, so the copies are of the real size and shape.
func (l *lab) seed(databaseURL, model string) {
	const chunk = 100_000
	began, db := time.Now(), l.connect(databaseURL)
	type index struct{ Name, Definition string }
	indexes := must(pgx.CollectRows(must(db.Query(l.ctx, `SELECT indexname, indexdef FROM pg_indexes
		WHERE tablename IN ('payments', 'history') AND indexname NOT LIKE '%pkey'`)), pgx.RowToStructByPos[index]))
	for _, i := range indexes {
		must(db.Exec(l.ctx, "DROP INDEX "+i.Name))
	}
	from, _ := month()
	var both errgroup.Group
	for _, query := range []string{seedPaymentsSQL, seedHistorySQL} {
		conn := l.connect(databaseURL)
		both.Go(func() (err error) {
			for first := 1; first <= l.stored && err == nil; first += chunk {
				_, err = conn.Exec(l.ctx, query, strings.TrimPrefix(model, "pay_"), first, min(first+chunk-1, l.stored), from, l.seedStep())
			}
			return err
		})
	}
	check(both.Wait())
	must(db.Exec(l.ctx, "SET maintenance_work_mem = '1GB'"))
	for _, i := range indexes {
		must(db.Exec(l.ctx, i.Definition))
	}
	must(db.Exec(l.ctx, "VACUUM ANALYZE"))
	must(db.Exec(l.ctx, "CHECKPOINT"))
	var size string
	check(db.QueryRow(l.ctx, "SELECT pg_size_pretty(pg_database_size(current_database()))").Scan(&size))
	fmt.Fprintf(os.Stderr, "stored %d payments, %s, in %s\n", l.stored, size, time.Since(began).Round(time.Second))
}
