package models

import (
	"strconv"
	"time"

	"github.com/google/uuid"
)

// Record is an Entry as history holds it, with its payment as of that entry.
type Record struct {
	Entry
	At      time.Time
	Payment *Payment // its State, or its one refund's, is the entry's
}

// Event is a change as merchants are told of it, in the feed and by webhook.
type Event struct {
	ID        string `json:"id"`
	Type      string `json:"type" example:"payment_intent.succeeded"`
	Timestamp string `json:"timestamp" format:"date-time"`
	Data      any    `json:"data" doc:"The payment intent or refund at that version."`
}

// HistoryEntry is a change as a payment's history shows it.
type HistoryEntry struct {
	Type     string  `json:"type"`
	Version  int     `json:"version" doc:"Of the payment, or of the refund if one is named."`
	Status   Status  `json:"status"`
	Source   Source  `json:"source" enum:"request,reply,webhook,poll,statement,person"`
	Evidence string  `json:"evidence"`
	Refund   *string `json:"refund"`
	At       string  `json:"at" format:"date-time"`
}

// Event is the record's public form. Its id covers the type, so that a version
// made again after a restore from backup is not taken for a repeat of another event.
func (r Record) Event() Event {
	id := derive(r.Payment.ID, Hex(r.RefundID), strconv.Itoa(r.Version), r.Type())
	event := Event{ID: EventPrefix + Hex(id), Type: r.Type(), Timestamp: Timestamp(r.At)}
	if r.RefundID == uuid.Nil {
		event.Data = r.Payment.View()
	} else {
		event.Data = r.Payment.RefundView(r.Payment.Refund(r.RefundID))
	}
	return event
}

// HistoryEntry is the record as a line in its payment's story.
func (r Record) HistoryEntry() HistoryEntry {
	entry := HistoryEntry{r.Type(), r.Version, r.Status, r.Source, r.Evidence, nil, Timestamp(r.At)}
	if r.RefundID != uuid.Nil {
		entry.Refund = new(RefundPrefix + Hex(r.RefundID))
	}
	return entry
}
