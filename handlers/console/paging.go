package console

import (
	"maps"
	"net/http"
	"path"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/handlers/cursor"
	"github.com/payonce/payonce/models"
)

// list is one page of rows, with the links to the first page and the next where there are such.
type list[T any] struct {
	Rows        []T
	First, Next string
}

// readPlace fills place from a link made by newList, or leaves it alone on a first page.
func readPlace(c echo.Context, place any) error {
	if !cursor.Read(c.QueryParam("after"), place) {
		return models.Refuse(models.CodeInvalid, "The link to this page of the list is damaged. Start again from its first page.")
	}
	return nil
}

// newList takes up to one row more than a page, which tells whether there is a next.
func newList[T any](c echo.Context, rows []T, place func(T) any) list[T] {
	page := list[T]{Rows: rows[:min(len(rows), pageSize)]}
	query, here := maps.Clone(c.QueryParams()), c.Request().URL.Path
	if c.Request().Method == http.MethodPost {
		here = path.Dir(here) // a form that was refused posts to one step below its page
	}
	here += "?"
	query.Del("notice")
	if query.Has("after") {
		query.Del("after")
		page.First = here + query.Encode()
	}
	if len(rows) > pageSize {
		query.Set("after", cursor.New(place(rows[pageSize-1])))
		page.Next = here + query.Encode()
	}
	return page
}
