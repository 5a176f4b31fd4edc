package mpesa

import (
	"context"
	"errors"
	"slices"
	"strconv"
	"strings"
	"time"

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
	// The dates' zone is not documented, so the window is right for both UTC and Nairobi.
	start := p.CreatedAt.Add(-pullMargin).UTC()
	end := time.Unix(min(p.Deadline.Add(pullMargin).Unix(), now.Unix()+1), 0).In(nairobi)
	reference := models.ShortReference(p.ID)

	var previous []pullRow
	for offset := 0; ; offset += len(previous) {
		rows := d.pullPage(ctx, start, end, offset)
		if len(rows) == 0 || slices.Equal(rows, previous) {
			return pullRow{}, false
		}
		for _, row := range rows {
			if row.Receipt != "" && strings.EqualFold(string(row.Reference), reference) {
				return row, true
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
