package finance

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/json"
	"slices"
	"sync/atomic"

	"github.com/google/uuid"
	"golang.org/x/sync/errgroup"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const (
	chunkLines     = 2000 // one short transaction
	chunksInFlight = 2
	// stripePayments is the layout that has each charge's id and no ledger entry's.
	stripePayments = "stripe-payments"
)

// loader stores one import's lines, matching each on the way in.
type loader struct {
	*Service
	gateway *gateways.Gateway
	number  int32
	layout  statement.Layout
	earlier []store.StatementImport

	currencies                  []string
	repeated, changed, payments atomic.Int64
}

func (l *loader) load(ctx context.Context, src source, progress func(string, int)) (*statement.Summary, error) {
	unlinkable := l.unlinkable()
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(chunksInFlight)
	var chunk []store.Line
	var position int32
	flush := func() {
		full := chunk
		chunk = make([]store.Line, 0, len(full))
		group.Go(func() error { return l.store(ctx, full) })
		progress(StageReading, int(position))
	}
	summary, err := src.read(ctx, func(read models.StatementLine) error {
		position++
		line := l.prepare(read, position)
		if line.Kind == models.LineCollection && (line.EntryID == "" || line.Receipt == "") {
			for _, i := range unlinkable {
				if (line.EntryID == "") != i.Matchable && !line.At.Before(i.Covers.Start) && line.At.Before(i.Covers.End) {
					line.Repeats = append(line.Repeats, i.Number)
				}
			}
		}
		if chunk = append(chunk, line); len(chunk) == chunkLines {
			flush()
		}
		return ctx.Err()
	})
	if err == nil && len(chunk) > 0 {
		flush()
	}
	return summary, cmp.Or(group.Wait(), err) // a failed chunk is why the reading stopped
}

// unlinkable are the earlier imports that may hold this one's charges under ids
// that it lacks: Stripe's payments file beside a balance file without ids. Only the period can tell.
func (l *loader) unlinkable() []store.StatementImport {
	return slices.DeleteFunc(slices.Clone(l.earlier), func(i store.StatementImport) bool {
		if l.layout.Name == stripePayments {
			return i.Matchable
		}
		var summary struct{ Layout string }
		return l.layout.Driver != "stripe" || json.Unmarshal([]byte(i.Summary), &summary) != nil || summary.Layout != stripePayments
	})
}

func (l *loader) identity(key string) uuid.UUID {
	sum := sha256.Sum256([]byte(l.gateway.Name + "\x00" + key))
	return uuid.UUID(sum[:16])
}

func (l *loader) prepare(read models.StatementLine, position int32) store.Line {
	line := store.Line{
		StatementLine: read, Import: l.number, Position: position, Identity: l.identity(read.Key), Label: read.Key,
		Converted: l.layout.HidesCharged, Result: store.LineNotPayment,
	}
	// The gateway's id for the charge or refund is what files of different layouts share.
	alias := ""
	if read.Kind == models.LineCollection && read.Receipt != "" {
		line.Label, alias = read.Receipt, read.Receipt
	} else if read.RefundID != "" {
		line.Label, alias = read.RefundID, read.RefundID+"/"+read.Gross.String()
	}
	if alias != "" && alias != read.Key {
		line.Alias = l.identity(alias)
	}
	l.noteCurrency(read.Currency)
	if read.Charged != nil {
		l.noteCurrency(read.Charged.Currency)
	}
	return line
}

func (l *loader) noteCurrency(currency string) {
	if !slices.Contains(l.currencies, currency) {
		l.currencies = append(l.currencies, currency)
	}
}

// store matches and writes a chunk. What disagrees is left due, for review once the import is live.
func (l *loader) store(ctx context.Context, chunk []store.Line) error {
	if len(l.earlier) > 0 {
		changed, err := l.Store.FindRepeats(ctx, chunk)
		if err != nil {
			return err
		}
		l.changed.Add(int64(changed))
	}
	compared := make([]*store.Line, 0, len(chunk))
	for i := range chunk {
		if len(chunk[i].Repeats) > 0 {
			l.repeated.Add(1)
		}
		if concernsPayment(chunk[i].Kind) {
			compared = append(compared, &chunk[i])
		}
	}
	payments, err := l.Store.Counterparts(ctx, l.gateway.Name, compared)
	if err != nil {
		return err
	}
	now := l.Clock.Now()
	for i, line := range compared {
		if line.Kind != models.LineUnpaid {
			l.payments.Add(1)
		}
		if (comparison{line: line, payment: payments[i], sameIDs: sameIDs(l.gateway, line)}).compare() == nil {
			continue
		}
		if line.ReviewAt = now; line.PaymentID.Valid {
			line.Result = store.LineChecking
		}
	}
	return l.Store.AddLines(ctx, chunk)
}
