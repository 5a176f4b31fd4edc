package mpesa

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const (
	pullHistory = 48 * time.Hour
	pullMargin  = 15 * time.Minute
	pullPause   = 10 * time.Minute
)

type pullRow struct {
	Receipt   gateways.Text `json:"transactionId"`
	Reference gateways.Text `json:"billreference"`
	Amount    gateways.Text `json:"amount"`
}

// pull looks for the payment among those paid to a Paybill. A miss proves nothing,
// and an error is a miss: Daraja answers HTTP 500 for "no rows", and many shortcodes have no Pull.
func (d *driver) pull(ctx context.Context, p *models.Payment) (pullRow, bool) {
	now := d.env.Now()
	if d.Till != "" || now.Sub(p.CreatedAt) > pullHistory || now.Unix() < d.pullPausedUntil.Load() {
		return pullRow{}, false
	}
	// Whole hours, so that payments made around the same time share one listing.
	span := period{
		from: p.CreatedAt.Add(-pullMargin).Truncate(time.Hour).Unix(),
		to:   p.Deadline.Add(pullMargin + time.Hour).Truncate(time.Hour).Unix(),
	}
	row, found := d.listing(ctx, span)[models.ShortReference(p.ID)]
	return row, found
}

// period is in Unix seconds.
type period struct{ from, to int64 }

type listing struct {
	rows  map[string]pullRow // by reference, in upper case
	stale time.Time
}

// listings keeps a busy Paybill from being read in full once for every payment
// that lacks an answer, a load that would cost still more payments their answers.
type listings struct {
	reading singleflight.Group
	recent  sync.Map // period to listing
}

// listing reuses a long one for a second for each page after its first.
func (d *driver) listing(ctx context.Context, span period) map[string]pullRow {
	shared, _, _ := d.listings.reading.Do(fmt.Sprint(span), func() (any, error) {
		d.listings.recent.Range(func(key, kept any) bool {
			if !d.env.Now().Before(kept.(listing).stale) {
				d.listings.recent.Delete(key)
			}
			return true
		})
		if kept, found := d.listings.recent.Load(span); found {
			return kept, nil
		}
		fresh := d.readListing(ctx, span)
		d.listings.recent.Store(span, fresh)
		return fresh, nil
	})
	return shared.(listing).rows
}

func (d *driver) readListing(ctx context.Context, span period) listing {
	// The dates' zone is not documented, so the window is right for both UTC and Nairobi.
	start, end := time.Unix(span.from, 0).UTC(), time.Unix(min(span.to, d.env.Now().Unix()+1), 0).In(nairobi)
	found := map[string]pullRow{}
	var previous []pullRow
	for offset, pages := 0, 0; ; offset, pages = offset+len(previous), pages+1 {
		rows := d.pullPage(ctx, start, end, offset)
		if len(rows) == 0 || slices.Equal(rows, previous) {
			return listing{found, d.env.Now().Add(time.Duration(pages-1) * time.Second)}
		}
		for _, row := range rows {
			if reference := strings.ToUpper(string(row.Reference)); row.Receipt != "" && found[reference].Receipt == "" {
				found[reference] = row
			}
		}
		previous = rows
	}
}

func (d *driver) pullPage(ctx context.Context, start, end time.Time, offset int) []pullRow {
	reply, err := d.session.Do(ctx, gateways.Post("/pulltransactions/v1/query", map[string]string{
		"ShortCode": d.Shortcode, "StartDate": start.Format(time.DateTime), "EndDate": end.Format(time.DateTime), "OffSetValue": strconv.Itoa(offset),
	}))
	if errors.Is(err, gateways.ErrTokenRefused) {
		// Pull alone may be closed to this app, and each try would end the token that pushes are using.
		d.pullPausedUntil.Store(d.env.Now().Add(pullPause).Unix())
	}
	var page struct{ Response [][]pullRow }
	if !reply.OK() || !reply.Decode(&page) {
		return nil
	}
	return slices.Concat(page.Response...)
}
