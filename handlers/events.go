package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/handlers/cursor"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

type eventsInput struct {
	Admitted
	Paging
}

func (s *Server) eventRoutes() {
	register(s, auth.Merchant|auth.Finance, huma.Operation{
		OperationID: "list-events", Method: http.MethodGet, Path: "/v1/events", Tags: []string{"Events"},
		Summary: "Read the event feed, oldest first", RejectUnknownQueryParameters: true,
		Description: "next_cursor is never null. A reader that keeps following it misses no event.",
	}, s.listEvents)
}

func (s *Server) listEvents(ctx context.Context, in *eventsInput) (*jsonOutput[Page[models.Event]], error) {
	var after store.Position
	if err := in.readCursor(&after); err != nil {
		return nil, err
	}
	records, err := s.Store.Feed(ctx, in.caller.AccountID, after, in.Limit)
	if err != nil {
		return nil, err
	}
	page := Page[models.Event]{Data: make([]models.Event, len(records))}
	for i, record := range records {
		page.Data[i], after = record.Event(), record.Position
	}
	page.NextCursor = new(cursor.New(after))
	return &jsonOutput[Page[models.Event]]{page}, nil
}
