package handlers

import (
	"bytes"
	"encoding/base64"
	"encoding/json"

	"github.com/payonce/payonce/models"
)

// Paging is what every list takes.
type Paging struct {
	Limit  int    `query:"limit" minimum:"1" maximum:"1000" default:"100"`
	Cursor string `query:"cursor" maxLength:"256" doc:"The next_cursor of the page before."`
}

// Page is what every list answers.
type Page[T any] struct {
	Data       []T     `json:"data"`
	NextCursor *string `json:"next_cursor" doc:"Null on the last page."`
}

// jsonOutput is a reply that is only a body.
type jsonOutput[T any] struct{ Body T }

// readCursor fills place from a cursor made by newCursor, or leaves it alone if there is none.
func (p Paging) readCursor(place any) error {
	if p.Cursor == "" {
		return nil
	}
	encoded, err := base64.RawURLEncoding.DecodeString(p.Cursor)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields() // another list's cursor would start this one again
	if err != nil || decoder.Decode(place) != nil {
		return models.Invalid("cursor", "is not a next_cursor from this list")
	}
	return nil
}

func newCursor(place any) *string {
	encoded, _ := json.Marshal(place) // places hold only numbers, times and ids
	return new(base64.RawURLEncoding.EncodeToString(encoded))
}

// newPage shows up to limit rows. The caller reads one more than that, which tells whether a next page exists.
func newPage[Row, T any](rows []Row, limit int, view func(Row) T, place func(Row) any) *jsonOutput[Page[T]] {
	page := Page[T]{Data: make([]T, min(len(rows), limit))}
	for i := range page.Data {
		page.Data[i] = view(rows[i])
	}
	if len(rows) > limit {
		page.NextCursor = newCursor(place(rows[limit-1]))
	}
	return &jsonOutput[Page[T]]{page}
}
