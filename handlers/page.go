package handlers

import (
	"github.com/payonce/payonce/handlers/cursor"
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

// readCursor fills place from a cursor made by newPage, or leaves it alone if there is none.
func (p Paging) readCursor(place any) error {
	if !cursor.Read(p.Cursor, place) {
		return models.Invalid("cursor", "is not a next_cursor from this list")
	}
	return nil
}

// newPage shows up to limit rows. The caller reads one more than that, which tells whether a next page exists.
func newPage[Row, T any](rows []Row, limit int, view func(Row) T, place func(Row) any) *jsonOutput[Page[T]] {
	page := Page[T]{Data: make([]T, min(len(rows), limit))}
	for i := range page.Data {
		page.Data[i] = view(rows[i])
	}
	if len(rows) > limit {
		page.NextCursor = new(cursor.New(place(rows[limit-1])))
	}
	return &jsonOutput[Page[T]]{page}
}
