package handlers

import (
	"cmp"
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/models"
)

// ReportQuery is what every report takes.
type ReportQuery struct {
	Admitted
	From   string        `query:"from" required:"true" example:"2027-01-01" doc:"The first day, in the configured time zone."`
	To     string        `query:"to" required:"true" example:"2027-01-31" doc:"The last day, included."`
	Format export.Format `query:"format" enum:"json,csv,xlsx" default:"json"`
}

type transactionsInput struct {
	ReportQuery
	Gateway  string           `query:"gateway"`
	Currency string           `query:"currency"`
	Movement finance.Movement `query:"movement" enum:"opening_pending,created,succeeded,failed,canceled,expired,closing_pending,late_succeeded,collected,refunded,refund_reversed" doc:"Only the lines that sum to this figure of the report."`
	Source   models.Source    `query:"source" enum:"reply,webhook,poll,statement,person" doc:"Only the outcomes that this prompted."`
	Limit    int              `query:"limit" minimum:"1" maximum:"1000" doc:"Gives JSON a page at a time. Without it the whole period is streamed."`
	Cursor   string           `query:"cursor" maxLength:"256" doc:"The next_cursor of the page before."`
}

func (s *Server) financeRoutes() {
	s.reportRoutes()
	s.discrepancyRoutes()
	s.signoffRoutes()
}

func financeOperation(id, method, path, summary string) huma.Operation {
	return huma.Operation{OperationID: id, Method: method, Path: path, Summary: summary, Tags: []string{"Finance"}, RejectUnknownQueryParameters: true}
}

// exported describes a GET that answers T as JSON, or the same as a table.
func exported[T any](s *Server, id, path, summary string) huma.Operation {
	op := financeOperation(id, http.MethodGet, path, summary)
	op.Responses = responses[T](s, http.StatusOK)
	for _, format := range []export.Format{export.CSV, export.XLSX} {
		op.Responses["200"].Content[export.MediaTypes[format]] = &huma.MediaType{Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}}
	}
	return op
}

func (s *Server) reportRoutes() {
	register(s, auth.Finance, exported[finance.Report](s, "get-reconciliation-report", "/v1/reports/reconciliation", "Reconcile a period"),
		s.periodFile(s.Finance.ReportFile))
	register(s, auth.Finance, exported[Page[finance.Transaction]](s, "list-transactions", "/v1/reports/transactions", "List the lines behind the report, oldest first"),
		s.listTransactions)
	register(s, auth.Finance, exported[Page[finance.JournalLine]](s, "get-journal", "/v1/reports/journal", "Export a balanced journal"),
		s.periodFile(s.Finance.JournalFile))
}

func (s *Server) periodFile(file func(context.Context, finance.Period, export.Format) export.File) func(context.Context, *ReportQuery) (*huma.StreamResponse, error) {
	return func(ctx context.Context, in *ReportQuery) (*huma.StreamResponse, error) {
		period, err := s.Finance.Period(in.From, in.To)
		if err != nil {
			return nil, err
		}
		return s.download(file(ctx, period, in.Format)), nil
	}
}

func (s *Server) listTransactions(ctx context.Context, in *transactionsInput) (*huma.StreamResponse, error) {
	period, err := s.Finance.Period(in.From, in.To)
	paging := Paging{Limit: cmp.Or(in.Limit, 100), Cursor: in.Cursor}
	filter := finance.TransactionFilter{
		Period: period, Gateway: in.Gateway, Currency: in.Currency, Movement: in.Movement, Source: in.Source, Limit: paging.Limit + 1,
	}
	switch err = cmp.Or(err, paging.readCursor(&filter.After)); {
	case err != nil:
		return nil, err
	case in.Limit == 0 && in.Cursor == "":
		return s.download(s.Finance.TransactionsFile(ctx, filter, in.Format)), nil
	case in.Format != export.JSON:
		return nil, models.Invalid("format", "must be json with limit or cursor; a file holds the whole period")
	}
	lines, err := s.Finance.Transactions(ctx, filter)
	return streamPage(lines, paging.Limit, func(t finance.Transaction) any { return t.Place }), err
}

func (s *Server) download(file export.File) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		c := humaecho.UnwrapV4(ctx)
		if err := file.Serve(c.Response(), s.Telemetry.Log); err != nil {
			s.writeError(err, c)
		}
	}}
}

// streamPage is newPage for a call that can also answer with a download.
func streamPage[T any](rows []T, limit int, place func(T) any) *huma.StreamResponse {
	return &huma.StreamResponse{Body: func(ctx huma.Context) {
		_ = humaecho.UnwrapV4(ctx).JSON(http.StatusOK, newPage(rows, limit, itself, place).Body) // it fails only if the caller has gone
	}}
}

func itself[T any](value T) T { return value }
