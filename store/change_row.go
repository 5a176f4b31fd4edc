package store

import (
	"encoding/json"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
)

// write is a Change, ready to send.
type write struct {
	*models.Change
	row    []byte // its changeRow
	extras bool   // it has refunds or discrepancies
}

func newWrite(c *models.Change) (*write, error) {
	row := newChangeRow(c)
	encoded, err := json.Marshal(&row)
	return &write{c, encoded, len(row.Refunds)+len(row.Opened)+len(row.Closed) > 0}, err
}

// changeRow is a Change as insertSQL and updateSQL read it. What is left out is NULL.
type changeRow struct {
	ID             uuid.UUID        `json:"id"`
	Revision       int64            `json:"revision"`
	DueAt          time.Time        `json:"due_at,omitzero"`
	RefundCount    int              `json:"refund_count"`
	Urgent         bool             `json:"urgent"`
	HoldsOrder     bool             `json:"holds_order"`
	Status         models.Status    `json:"status"`
	AmountRefunded string           `json:"amount_refunded"`
	GatewayID      string           `json:"gateway_id,omitempty"`
	Receipt        string           `json:"receipt,omitempty"`
	State          *models.State    `json:"state"`
	Tracking       *models.Tracking `json:"tracking"`
	Reply          string           `json:"reply,omitempty"`
	RefundEntries  []refundEntryRow `json:"refund_entries,omitempty"`
	Refunds        []refundRow      `json:"refunds,omitempty"`
	Opened         []findingRow     `json:"opened,omitempty"`
	Closed         []closingRow     `json:"closed,omitempty"`
	*entryRow                       // the payment's own new version, if it has one
	*termsRow
}

// termsRow is the part that is written once.
type termsRow struct {
	AccountID   uuid.UUID       `json:"account_id"`
	Fingerprint uuid.UUID       `json:"fingerprint"`
	Secret      uuid.UUID       `json:"secret"`
	CreatedAt   time.Time       `json:"created_at"`
	ExpiresAt   time.Time       `json:"expires_at"`
	Gateway     string          `json:"gateway"`
	Amount      string          `json:"amount"`
	Currency    string          `json:"currency"`
	OrderID     string          `json:"order_id,omitempty"`
	Phone       string          `json:"phone,omitempty"`
	Details     *models.Details `json:"details"`
}

type entryRow struct {
	Version  int           `json:"version"`
	Previous models.Status `json:"previous,omitempty"`
	Source   models.Source `json:"source"`
	Evidence string        `json:"evidence"`
}

type refundEntryRow struct {
	entryRow
	RefundID uuid.UUID           `json:"refund_id"`
	Status   models.Status       `json:"status"`
	Amount   string              `json:"amount"`
	State    *models.RefundState `json:"state"`
}

type refundRow struct {
	ID        uuid.UUID      `json:"id"`
	Position  int            `json:"position"`
	CreatedAt time.Time      `json:"created_at"`
	Amount    string         `json:"amount"`
	Origin    models.Origin  `json:"origin"`
	Status    models.Status  `json:"status"`
	GatewayID string         `json:"gateway_id,omitempty"`
	Document  *models.Refund `json:"document"`
}

type findingRow struct {
	Kind     models.DiscrepancyKind `json:"kind"`
	Subject  string                 `json:"subject"`
	RefundID uuid.UUID              `json:"refund_id,omitzero"`
	Amount   string                 `json:"amount"`
	Ours     models.Side            `json:"ours"`
	Theirs   models.Side            `json:"theirs"`
}

type closingRow struct {
	Kind    models.DiscrepancyKind `json:"kind"`
	Subject string                 `json:"subject"`
	By      string                 `json:"person,omitempty"`
	Note    string                 `json:"note"`
}

func newChangeRow(c *models.Change) changeRow {
	row := changeRow{
		ID: c.ID, Revision: c.Revision, DueAt: c.DueAt, RefundCount: len(c.Refunds), Urgent: c.Urgent,
		HoldsOrder: c.HoldsOrder, Status: c.Status, AmountRefunded: c.AmountRefunded.String(),
		GatewayID: c.GatewayID, Receipt: c.Receipt, State: &c.State, Tracking: &c.Tracking,
	}
	if c.Revision == 0 {
		row.termsRow = &termsRow{
			c.AccountID, c.Fingerprint, c.Secret, c.CreatedAt, c.ExpiresAt,
			c.Gateway, c.Amount.String(), c.Currency, c.OrderID, c.Phone, &c.Details,
		}
	}
	if c.Before().ReplyVersion == 0 {
		row.Reply = string(c.Reply)
	}
	for _, e := range c.Entries {
		entry := entryRow{e.Version, e.Previous, e.Source, e.Evidence}
		if e.RefundID == uuid.Nil {
			row.entryRow = &entry
		} else {
			row.RefundEntries = append(row.RefundEntries, refundEntryRow{entry, e.RefundID, e.Status, e.Amount.String(), &c.Refund(e.RefundID).RefundState})
		}
	}
	for i, r := range c.ChangedRefunds() {
		row.Refunds = append(row.Refunds, refundRow{r.ID, i, r.CreatedAt, r.Amount.String(), r.Origin, r.Status, r.GatewayID, r})
	}
	for _, f := range c.Opened {
		row.Opened = append(row.Opened, findingRow{f.Kind, f.Subject, f.RefundID, f.Amount.String(), f.Ours, f.Theirs})
	}
	for _, closing := range c.Closed {
		row.Closed = append(row.Closed, closingRow(closing))
	}
	return row
}
