package handlers

import (
	"context"
	"net/http"
	"strings"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/handlers/upload"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

const statementsPath = "/v1/statements"

type importInput struct {
	Admitted
	Gateway   string              `query:"gateway" required:"true"`
	Preview   bool                `query:"preview" doc:"Answer 200 with the totals, and store nothing."`
	Timezone  string              `query:"timezone" example:"Africa/Lusaka" doc:"Of times that name none, and of from and to."`
	Currency  string              `query:"currency" doc:"For a file that names none."`
	From      string              `query:"from" example:"2027-01-01" doc:"The first day that was downloaded."`
	To        string              `query:"to" example:"2027-01-31" doc:"The last, included."`
	DateOrder statement.DateOrder `query:"date_order" enum:"dmy,mdy" doc:"For a file whose dates could be either."`

	request echo.Context
}

// Resolve keeps the request, whose body huma would otherwise hold in memory.
func (in *importInput) Resolve(ctx huma.Context) []error {
	in.request = humaecho.UnwrapV4(ctx)
	return in.Admitted.Resolve(ctx)
}

type importOutput struct {
	Status   int
	Location string `header:"Location"`
	Body     finance.Import
}

type importsInput struct {
	Admitted
	Paging
	Gateway string `query:"gateway"`
}

// OneStatement names an import in the path.
type OneStatement struct {
	Admitted
	ID string `path:"id"`
}

type unmatchedInput struct {
	OneStatement
	Paging
}

type voidInput struct {
	OneStatement
	Body *struct {
		Note string `json:"note,omitempty" doc:"Why. At most 2,000 characters."`
	}
}

func (s *Server) statementRoutes() {
	create := financeOperation("import-statement", http.MethodPost, statementsPath, "Import a statement")
	create.Description = "The body is the file as downloaded: CSV, gzipped CSV or XLSX, up to 256 MiB. All of it is stored or none. It is safe to repeat."
	create.DefaultStatus = http.StatusCreated
	register(s, auth.Finance, create, s.importStatement)
	// Described only now: huma reads the body of any operation that is registered with one.
	described := s.api.OpenAPI().Paths[statementsPath].Post
	described.Responses["200"] = &huma.Response{Description: "A preview", Content: described.Responses["201"].Content}
	documented := *described
	documented.RequestBody = &huma.RequestBody{Required: true, Content: map[string]*huma.MediaType{
		"application/octet-stream": {Schema: &huma.Schema{Type: huma.TypeString, Format: "binary"}},
	}}
	s.api.OpenAPI().Paths[statementsPath].Post = &documented

	register(s, auth.Finance, financeOperation("list-statements", http.MethodGet, statementsPath, "List imported statements, newest first"), s.listStatements)
	register(s, auth.Finance, financeOperation("get-statement", http.MethodGet, statementsPath+"/{id}", "Read an import, with what matched"), s.getStatement)
	register(s, auth.Finance, financeOperation("list-unmatched-lines", http.MethodGet, statementsPath+"/{id}/unmatched", "List the lines that did not match"),
		s.listUnmatched)
	void := financeOperation("void-statement", http.MethodPost, statementsPath+"/{id}/void", "Void an import")
	void.Description = "Its lines stop counting, and the discrepancies that only it gave are closed. One that a sign-off rests on gives 409."
	register(s, auth.Finance, void, s.voidStatement)
}

func (s *Server) importStatement(ctx context.Context, in *importInput) (*importOutput, error) {
	request := in.request.Request()
	if request.ContentLength > statement.MaxBytes {
		return nil, byStatus[http.StatusRequestEntityTooLarge]
	}
	if strings.HasPrefix(request.Header.Get("Content-Type"), "multipart/") {
		return nil, models.Refuse(models.CodeUnsupportedMediaType, "Send the file itself as the body, not a form: curl --data-binary @FILE.")
	}
	imported, err := s.Finance.ImportStatement(ctx, upload.Reader(in.request.Response(), request.Body), finance.ImportRequest{
		Gateway: in.Gateway, By: in.caller.Name, Preview: in.Preview,
		Options: statement.Options{Timezone: in.Timezone, Currency: in.Currency, From: in.From, To: in.To, DateOrder: in.DateOrder},
	})
	if err != nil || in.Preview {
		return &importOutput{Status: http.StatusOK, Body: imported}, err
	}
	return &importOutput{http.StatusCreated, statementsPath + "/" + *imported.ID, imported}, nil
}

func (s *Server) listStatements(ctx context.Context, in *importsInput) (*jsonOutput[Page[finance.Import]], error) {
	filter := store.ImportFilter{Gateway: in.Gateway, Limit: in.Limit + 1}
	if err := in.readCursor(&filter.Before); err != nil {
		return nil, err
	}
	imports, err := s.Finance.Imports(ctx, filter)
	return newPage(imports, in.Limit, itself, func(i finance.Import) any { return i.Place }), err
}

func (s *Server) getStatement(ctx context.Context, in *OneStatement) (*jsonOutput[finance.Import], error) {
	id, err := pathID(finance.ImportPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	imported, err := s.Finance.Import(ctx, id)
	return &jsonOutput[finance.Import]{imported}, err
}

func (s *Server) listUnmatched(ctx context.Context, in *unmatchedInput) (*jsonOutput[Page[finance.UnmatchedLine]], error) {
	var after int32
	id, err := pathID(finance.ImportPrefix, in.ID)
	if err == nil {
		err = in.readCursor(&after)
	}
	if err != nil {
		return nil, err
	}
	lines, err := s.Finance.UnmatchedLines(ctx, id, after, in.Limit+1)
	return newPage(lines, in.Limit, itself, func(l finance.UnmatchedLine) any { return l.Place }), err
}

func (s *Server) voidStatement(ctx context.Context, in *voidInput) (*jsonOutput[finance.Import], error) {
	id, err := pathID(finance.ImportPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	var note string
	if in.Body != nil {
		note = in.Body.Note
	}
	imported, err := s.Finance.VoidImport(ctx, id, in.caller.Name, note)
	return &jsonOutput[finance.Import]{imported}, err
}
