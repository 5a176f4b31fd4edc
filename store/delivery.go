package store

import (
	"context"
	"slices"
	"time"

	"github.com/google/uuid"
	"github.com/jackc/pgx/v5"

	"github.com/payonce/payonce/models"
)

// DeliveryStatus says how far an event has got towards an endpoint.
type DeliveryStatus string

// The statuses of a delivery.
const (
	DeliverySending   DeliveryStatus = "sending"
	DeliveryRetrying  DeliveryStatus = "retrying"
	DeliveryDelivered DeliveryStatus = "delivered"
	DeliveryGivenUp   DeliveryStatus = "given up"
	DeliveryDropped   DeliveryStatus = "endpoint removed"
)

// Delivery is one event's way to one endpoint.
type Delivery struct {
	Record      models.Record
	EndpointID  string
	Host        string // the rest of a URL can hold a secret
	Status      DeliveryStatus
	Attempts    int
	AttemptedAt *time.Time // when the last attempt ended
	NextAt      *time.Time // set while retrying
	Error       string     // why the last attempt failed

	key eventKey
}

// Seq orders an endpoint's deliveries.
func (d *Delivery) Seq() int64 { return d.key.Seq }

func scanDelivery(row pgx.CollectableRow) (*Delivery, error) {
	var (
		d       Delivery
		due     *time.Time
		removed bool
	)
	err := row.Scan(&d.key.PaymentNumber, &d.key.Seq, &d.EndpointID, &d.Host, &removed, &due, &d.Attempts, &d.AttemptedAt, &d.Error)
	switch {
	case due == nil && d.Error == "":
		d.Status = DeliveryDelivered
	case due == nil:
		d.Status = DeliveryGivenUp
	case removed:
		d.Status = DeliveryDropped
	case d.Error == "":
		d.Status = DeliverySending
	default:
		d.Status, d.NextAt = DeliveryRetrying, due
	}
	return &d, err
}

// deliveries reads the rows that a query for whole rows of the table picks, oldest event first.
func (s *Store) deliveries(ctx context.Context, query string, args ...any) ([]*Delivery, error) {
	deliveries, err := hotQuery(ctx, s, scanDelivery, `
		SELECT d.payment_number, d.seq, e.id, substring(e.url FROM '://(?:[^/?#]*@)?([^/?#@]*)'), e.removed_at IS NOT NULL,
			d.due_at, d.attempts, d.attempted_at, coalesce(d.error, '')
		FROM (`+query+`) d JOIN endpoints e ON e.id = d.endpoint_id ORDER BY d.seq, e.created_at`, args...)
	if err != nil {
		return nil, err
	}
	return deliveries, loadEvents(ctx, s, deliveries, func(d *Delivery) (eventKey, *models.Record) { return d.key, &d.Record })
}

// PaymentDeliveries lists the deliveries of a payment's events and its refunds', oldest event first.
func (s *Store) PaymentDeliveries(ctx context.Context, payment uuid.UUID) ([]*Delivery, error) {
	return s.deliveries(ctx, `SELECT * FROM deliveries WHERE payment_number = (SELECT number FROM payments WHERE id = $1) OFFSET 0`, payment)
}

// FailedDeliveries lists an endpoint's deliveries after a given Seq whose last attempt failed.
func (s *Store) FailedDeliveries(ctx context.Context, endpointID string, afterSeq int64, limit int) ([]*Delivery, error) {
	return s.deliveries(ctx, `SELECT * FROM deliveries WHERE endpoint_id = $1 AND error IS NOT NULL AND seq > $2 ORDER BY seq LIMIT $3`,
		endpointID, afterSeq, limit)
}

// Resend makes an endpoint's failed deliveries due, with the whole retry
// schedule ahead of them, and counts them. A payment that is not Nil narrows it.
// It works in small transactions, which do not hold the feed back.
func (s *Store) Resend(ctx context.Context, endpointID string, payment uuid.UUID) (int, error) {
	const chunk = 1000
	total := 0
	for after := int64(0); ; {
		seqs, err := hotQuery(ctx, s, pgx.RowTo[int64], `
			WITH failed AS (
				SELECT ctid, seq FROM deliveries WHERE endpoint_id = $1 AND error IS NOT NULL AND seq > $2
					AND ($3::uuid IS NULL OR payment_number = (SELECT number FROM payments WHERE id = $3))
				ORDER BY seq LIMIT $4 FOR NO KEY UPDATE SKIP LOCKED
			), moved AS (UPDATE deliveries SET due_at = $5, failures = 0 WHERE ctid = ANY(ARRAY(SELECT ctid FROM failed)))
			SELECT seq FROM failed`, endpointID, after, models.OrNil(payment), chunk, s.clock.Now())
		if total += len(seqs); len(seqs) < chunk {
			return total, err
		}
		after = slices.Max(seqs)
	}
}

// DeliveryBacklog is what the endpoints in use have yet to accept.
type DeliveryBacklog struct {
	OldestDue *time.Time // of the events not yet sent and the retries
	Failed    int64      // deliveries whose last attempt failed
}

// DeliveryBacklog counts an event as due from when it happened, even while an open transaction holds the feed back.
func (s *Store) DeliveryBacklog(ctx context.Context) (DeliveryBacklog, error) {
	rows, err := hotQuery(ctx, s, pgx.RowToStructByPos[DeliveryBacklog], `
		SELECT min(least(
				(SELECT at FROM history h WHERE `+unclaimedSQL+` ORDER BY h.epoch, h.xid, h.seq LIMIT 1),
				(SELECT min(due_at) FROM deliveries WHERE endpoint_id = e.id))),
			coalesce(sum((SELECT count(*) FROM deliveries WHERE endpoint_id = e.id AND error IS NOT NULL)), 0)::bigint
		FROM endpoints e WHERE removed_at IS NULL`)
	if err != nil {
		return DeliveryBacklog{}, err
	}
	return rows[0], nil
}
