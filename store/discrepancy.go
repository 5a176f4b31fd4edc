package store

import (
	"context"
	"time"

	"github.com/google/uuid"
	"github.com/shopspring/decimal"

	"github.com/payonce/payonce/models"
)

// Discrepancy is money that needs, or needed, a person's attention.
type Discrepancy struct {
	ID         uuid.UUID
	Kind       models.DiscrepancyKind
	Subject    string
	Gateway    string
	PaymentID  uuid.NullUUID
	RefundID   uuid.NullUUID
	Amount     decimal.Decimal
	Currency   string
	Ours       models.Side `gorm:"serializer:json"`
	Theirs     models.Side `gorm:"serializer:json"`
	OpenedAt   time.Time
	Status     string
	ResolvedAt *time.Time
	ResolvedBy *string
	Note       *string
}

// DiscrepancyFilter picks discrepancies. A zero field picks all.
type DiscrepancyFilter struct {
	Status    string
	Kind      models.DiscrepancyKind
	Gateway   string
	Currency  string
	PaymentID uuid.UUID
	Largest   bool // first, instead of the oldest
	After     DiscrepancyPlace
	Limit     int
}

// DiscrepancyPlace is a position in the queue: the last discrepancy of the page before.
type DiscrepancyPlace struct{ ID uuid.UUID }

// Discrepancies reads a page of the queue.
func (s *Store) Discrepancies(ctx context.Context, f DiscrepancyFilter) (found []Discrepancy, err error) {
	order, after := "opened_at, id", "(opened_at, id) > (SELECT opened_at, id FROM discrepancies WHERE id = ?)"
	if f.Largest {
		order, after = "amount DESC, id DESC", "(amount, id) < (SELECT amount, id FROM discrepancies WHERE id = ?)"
	}
	query := s.db.WithContext(ctx).Order(order).Limit(f.Limit).Where(&Discrepancy{Kind: f.Kind, Gateway: f.Gateway, Currency: f.Currency})
	if f.PaymentID != uuid.Nil {
		query = query.Where("payment_id = ?", f.PaymentID)
	}
	if f.After.ID != uuid.Nil {
		query = query.Where(after, f.After.ID)
	}
	if f.Status != "" {
		err = query.Where("status = ?", f.Status).Find(&found).Error
		return found, err
	}
	// Both indexes lead with the status, so each status gives its own page to merge.
	err = s.db.WithContext(ctx).Table("(VALUES ('open'), ('resolved')) wanted(name), LATERAL (?) d",
		query.Model(&Discrepancy{}).Where("status = wanted.name")).Select("d.*").Order(order).Limit(f.Limit).Find(&found).Error
	return found, err
}

// Discrepancy reads one, or returns models.ErrNotFound.
func (s *Store) Discrepancy(ctx context.Context, id uuid.UUID) (found Discrepancy, err error) {
	err = s.db.WithContext(ctx).Take(&found, "id = ?", id).Error
	return found, notFound(err)
}

// ResolveDiscrepancy closes one that has no payment, and reports whether it was still open.
func (s *Store) ResolveDiscrepancy(ctx context.Context, id uuid.UUID, person, note string) (bool, error) {
	result := s.db.WithContext(ctx).Model(&Discrepancy{}).Where("id = ? AND status = 'open'", id).
		Updates(map[string]any{"status": "resolved", "resolved_at": s.clock.Now(), "resolved_by": person, "note": note})
	return result.RowsAffected == 1, result.Error
}

// DiscrepancyTotal sums the open discrepancies of one kind in one currency.
type DiscrepancyTotal struct {
	Kind     models.DiscrepancyKind
	Currency string
	Count    int64
	Amount   decimal.Decimal
	Oldest   time.Time
}

// OpenDiscrepancyTotals sums what is open, in order of currency and kind.
func (s *Store) OpenDiscrepancyTotals(ctx context.Context) (totals []DiscrepancyTotal, err error) {
	err = s.db.WithContext(ctx).Raw(`SELECT kind, currency, count(*) AS count, sum(amount) AS amount, min(opened_at) AS oldest
		FROM discrepancies WHERE status = 'open' GROUP BY currency, kind ORDER BY currency, kind`).Scan(&totals).Error
	return totals, err
}

// ReceiptBelongsToAnother reports whether a gateway's receipt already proves some other payment.
func (s *Store) ReceiptBelongsToAnother(ctx context.Context, gateway, receipt string, payment uuid.UUID) (taken bool, err error) {
	err = s.db.WithContext(ctx).Raw(`SELECT EXISTS (SELECT FROM payments WHERE receipt = ? AND gateway = ? AND id <> ?)`,
		receipt, gateway, payment).Scan(&taken).Error
	return taken, err
}
