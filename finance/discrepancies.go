package finance

import (
	"cmp"
	"context"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

// Discrepancy is money that needs a person's attention, with both sides' account of it.
type Discrepancy struct {
	ID            string                 `json:"id"`
	Kind          models.DiscrepancyKind `json:"kind" enum:"late_success,duplicate_payment,amount_mismatch,status_mismatch,stuck_pending,refund_reversed,gateway_only,ours_only,dispute"`
	Status        string                 `json:"status" enum:"open,resolved"`
	Gateway       string                 `json:"gateway"`
	PaymentIntent *string                `json:"payment_intent"`
	Refund        *string                `json:"refund"`
	Amount        Amount                 `json:"amount" doc:"At stake."`
	Currency      string                 `json:"currency"`
	Ours          models.Side            `json:"ours"`
	Theirs        models.Side            `json:"theirs"`
	NextStep      string                 `json:"next_step"`
	OpenedAt      time.Time              `json:"opened_at"`
	AgeSeconds    int64                  `json:"age_seconds" doc:"How long it has been open, or was."`
	ResolvedAt    *time.Time             `json:"resolved_at"`
	ResolvedBy    *string                `json:"resolved_by" doc:"A person's name; null when later evidence closed it."`
	Note          *string                `json:"note"`

	Place store.DiscrepancyPlace `json:"-"` // the After of the next page
}

const (
	statusOpen    = "open"
	maxNoteLength = 2000
	maxReceipt    = 255
)

var nextSteps = map[models.DiscrepancyKind]string{
	models.LateSuccess:      "The payer paid after the payment had ended. Deliver the order and resolve this, or refund the payment in full, which closes it.",
	models.DuplicatePayment: "The payer paid twice. Refund the second payment in full, which closes this. If the gateway charged one payment twice, return that receipt at the gateway and resolve this.",
	models.AmountMismatch:   "The gateway's amount or currency is not ours. Collect or return the difference and resolve this; to accept an unpaid payment as paid, settle it as succeeded with the gateway's receipt.",
	models.StatusMismatch:   "The gateway's records disagree on whether this was paid. Ask the gateway. If it was paid and we show it unpaid, settle it as succeeded with the receipt; otherwise note the answer.",
	models.StuckPending:     "The gateway has given no outcome, and checks go on. Look it up at the gateway, then settle it as succeeded with the receipt, or as failed.",
	models.RefundReversed:   "The gateway changed a refund's outcome. If it failed, the payer is still owed: refund again. If it succeeded, check that they were not repaid twice. Then resolve this.",
	models.GatewayOnly:      "The gateway moved money that we have no record of. Find its reference at the gateway, book it or return it, and resolve this with what it was.",
	models.OursOnly:         "We recorded money that the gateway's statement lacks. Import the days either side; if it is still missing, raise it with the gateway and note the answer.",
	models.Disputed:         "The payer has disputed the payment. Send evidence at the gateway before its deadline. A win closes this; resolve it if the dispute is lost.",
}

var errResolved = models.Refuse(models.CodeConflict, "This discrepancy is already resolved.")

func (s *Service) viewDiscrepancy(d store.Discrepancy) Discrepancy {
	view := Discrepancy{
		ID: models.DiscrepancyPrefix + models.Hex(d.ID), Kind: d.Kind, Status: d.Status, Gateway: d.Gateway,
		PaymentIntent: publicID(models.PaymentPrefix, d.PaymentID), Refund: publicID(models.RefundPrefix, d.RefundID),
		Amount: newAmount(d.Amount, d.Currency), Currency: d.Currency, Ours: d.Ours, Theirs: d.Theirs, NextStep: nextSteps[d.Kind],
		OpenedAt: shownTime(d.OpenedAt), ResolvedBy: d.ResolvedBy, Note: d.Note, Place: store.DiscrepancyPlace{ID: d.ID},
	}
	until := s.Clock.Now()
	if d.ResolvedAt != nil {
		until = shownTime(*d.ResolvedAt)
		view.ResolvedAt = &until
	}
	view.AgeSeconds = max(0, int64(until.Sub(d.OpenedAt)/time.Second))
	return view
}

// Discrepancies reads a page of the queue. A filter on PaymentID gives one payment's.
func (s *Service) Discrepancies(ctx context.Context, f store.DiscrepancyFilter) ([]Discrepancy, error) {
	if err := checkText("status", f.Status, "kind", string(f.Kind), "gateway", f.Gateway, "currency", f.Currency); err != nil {
		return nil, err
	}
	f.Currency = strings.ToUpper(f.Currency)
	rows, err := s.Store.Discrepancies(ctx, f)
	views := make([]Discrepancy, len(rows))
	for i, row := range rows {
		views[i] = s.viewDiscrepancy(row)
	}
	return views, err
}

// Discrepancy reads one, or returns models.ErrNotFound.
func (s *Service) Discrepancy(ctx context.Context, id uuid.UUID) (Discrepancy, error) {
	row, err := s.Store.Discrepancy(ctx, id)
	if err != nil {
		return Discrepancy{}, err
	}
	return s.viewDiscrepancy(row), nil
}

// OpenTotal is the open discrepancies in one currency.
type OpenTotal struct {
	Currency string
	Figure
	Oldest time.Time
	Kinds  map[models.DiscrepancyKind]Figure
}

// OpenTotals sums the open discrepancies, in order of currency.
func (s *Service) OpenTotals(ctx context.Context) (totals []OpenTotal, err error) {
	rows, err := s.Store.OpenDiscrepancyTotals(ctx)
	for _, row := range rows {
		if len(totals) == 0 || totals[len(totals)-1].Currency != row.Currency {
			totals = append(totals, OpenTotal{Currency: row.Currency, Oldest: row.Oldest, Kinds: map[models.DiscrepancyKind]Figure{}})
		}
		total := &totals[len(totals)-1]
		total.Kinds[row.Kind] = newFigure(row.Count, row.Amount, row.Currency)
		if total.Add(total.Kinds[row.Kind]); row.Oldest.Before(total.Oldest) {
			total.Oldest = row.Oldest
		}
	}
	return totals, err
}

// Resolution is a person's word on a discrepancy.
type Resolution struct {
	Note     string        `json:"note" doc:"What was found and done. At most 2,000 characters."`
	SettleAs models.Status `json:"settle_as,omitempty" enum:"succeeded,failed" doc:"Also settles its payment or refund: a pending one as failed, any unpaid one as succeeded."`
	Receipt  string        `json:"receipt,omitempty" doc:"The gateway's proof. Needed to settle as succeeded."`
}

func (r Resolution) check() error {
	var bad models.FieldErrors
	if r.Note == "" || utf8.RuneCountInString(r.Note) > maxNoteLength {
		bad.Add("note", "must say what was found and done, in at most 2,000 characters")
	}
	if r.Receipt != "" && r.SettleAs != models.StatusSucceeded {
		bad.Add("receipt", "goes only with settling as succeeded")
	} else if len(r.Receipt) > maxReceipt {
		bad.Add("receipt", "must be at most 255 bytes")
	}
	return cmp.Or(bad.Err(), checkText("note", r.Note, "receipt", r.Receipt))
}

// Resolve closes a discrepancy under a person's name and, if asked, settles its payment or refund.
func (s *Service) Resolve(ctx context.Context, id uuid.UUID, person string, r Resolution) (Discrepancy, error) {
	r.Note, r.Receipt = strings.TrimSpace(r.Note), strings.TrimSpace(r.Receipt)
	d, err := s.Store.Discrepancy(ctx, id)
	if err = cmp.Or(err, r.check()); err != nil {
		return Discrepancy{}, err
	}
	switch {
	case d.Status != statusOpen:
		err = errResolved
	case d.PaymentID.Valid:
		err = s.decide(ctx, d, person, r)
	case r.SettleAs != "":
		err = models.Invalid("settle_as", "needs a payment, and this discrepancy has none")
	default:
		var wasOpen bool
		if wasOpen, err = s.Store.ResolveDiscrepancy(ctx, id, person, r.Note); err == nil && !wasOpen {
			err = errResolved
		}
	}
	if err != nil {
		return Discrepancy{}, err
	}
	return s.Discrepancy(ctx, id)
}

func (s *Service) decide(ctx context.Context, d store.Discrepancy, person string, r Resolution) error {
	if r.Receipt != "" && !d.RefundID.Valid {
		taken, err := s.Store.ReceiptBelongsToAnother(ctx, d.Gateway, r.Receipt, d.PaymentID.UUID)
		if err != nil || taken {
			return cmp.Or(err, error(models.Refuse(models.CodeConflict, "That receipt already belongs to another payment.")))
		}
	}
	decision := models.Decision{
		Closing:  models.Closing{Kind: d.Kind, Subject: d.Subject, By: person, Note: r.Note},
		RefundID: d.RefundID.UUID, Settle: r.SettleAs, Receipt: r.Receipt,
	}
	_, err := s.Payments.Decide(ctx, d.PaymentID.UUID, decision, func() error {
		latest, err := s.Store.Discrepancy(ctx, d.ID)
		if err == nil && latest.Status != statusOpen {
			return errResolved
		}
		return err
	})
	return err
}
