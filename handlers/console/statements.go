package console

import (
	"errors"
	"net/http"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/handlers/upload"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

var errUploadGone = models.Refuse(models.CodeConflict,
	"That file is no longer waiting: it was imported, or a later upload took its place. If it is not in the list, upload it again.")

func (s *Console) statements(c echo.Context) error { return s.showStatements(c, view{}) }

func (s *Console) showStatements(c echo.Context, v view) error {
	f := store.ImportFilter{Gateway: c.QueryParam("gateway"), Limit: pageSize + 1}
	if err := readPlace(c, &f.Before); err != nil {
		return err
	}
	imports, err := s.finance.Imports(c.Request().Context(), f)
	if err != nil {
		return err
	}
	v.Title, v.Data = "Statements", struct {
		List     list[finance.Import]
		Gateways []string
	}{newList(c, imports, func(i finance.Import) any { return i.Place }), s.gatewayNames()}
	return s.render(c, "statements", v)
}

func importRequest(c echo.Context, preview bool) finance.ImportRequest {
	return finance.ImportRequest{
		Gateway: field(c, "gateway"), By: visitorOf(c).Name, Preview: preview,
		Options: statement.Options{
			From: field(c, "from"), To: field(c, "to"), Timezone: field(c, "timezone"), Currency: field(c, "currency"),
			DateOrder: statement.DateOrder(field(c, "date_order")),
		},
	}
}

func (s *Console) preview(c echo.Context) error {
	page, err := s.readUpload(c)
	if errors.Is(err, errStaleForm) {
		return err
	} else if err != nil {
		return s.showStatements(c, s.refused(c, err))
	}
	return s.render(c, "preview", view{Title: "Preview", Data: page})
}

type previewPage struct {
	finance.Import
	FileName string
	Upload   uuid.UUID
}

// readUpload previews the copy that it holds, which is the very one that would be imported.
func (s *Console) readUpload(c echo.Context) (page previewPage, err error) {
	ctx, session := c.Request().Context(), visitorOf(c).Hash
	file, name, err := openUpload(c)
	if err != nil {
		return page, err
	}
	page.FileName = name
	page.Upload, err = s.finance.Store.HoldUpload(ctx, session, file)
	if err == nil {
		page.Import, err = s.importHeld(c, page.Upload, true)
	}
	return page, err
}

func (s *Console) importHeld(c echo.Context, held uuid.UUID, preview bool) (finance.Import, error) {
	ctx := c.Request().Context()
	file, err := s.finance.Store.OpenUpload(ctx, visitorOf(c).Hash, held)
	if errors.Is(err, models.ErrNotFound) {
		return finance.Import{}, errUploadGone
	} else if err != nil {
		return finance.Import{}, err
	}
	return s.finance.ImportStatement(ctx, file, importRequest(c, preview))
}

func (s *Console) confirm(c echo.Context) error {
	upload.AllowImport(c.Response())
	held, _ := uuid.Parse(field(c, "upload")) // one that cannot be read is not found
	imported, err := s.importHeld(c, held, false)
	if err != nil {
		return s.showStatements(c, s.refused(c, err))
	}
	if err := s.finance.Store.DropUpload(c.Request().Context(), visitorOf(c).Hash); err != nil {
		s.finance.Log.Warn("could not drop an imported upload; it will go with its session", "error", err)
	}
	notice := "imported"
	if imported.AlreadyImported {
		notice = "imported-before"
	}
	return redirect(c, "/statements/"+*imported.ID, "notice", notice)
}

func (s *Console) statement(c echo.Context) error { return s.showStatement(c, view{}) }

func (s *Console) showStatement(c echo.Context, v view) error {
	ctx := c.Request().Context()
	id, err := pathID(c, finance.ImportPrefix)
	var after int32
	if err := errors.Join(err, readPlace(c, &after)); err != nil {
		return err
	}
	imported, err := s.finance.Import(ctx, id)
	var lines []finance.UnmatchedLine
	if err == nil && imported.Matching != nil {
		lines, err = s.finance.UnmatchedLines(ctx, id, after, pageSize+1)
	}
	if err != nil {
		return err
	}
	v.Title, v.Data = "Statement from "+imported.Gateway, struct {
		finance.Import
		Unmatched list[finance.UnmatchedLine]
	}{imported, newList(c, lines, func(l finance.UnmatchedLine) any { return l.Place })}
	return s.render(c, "statement", v)
}

func (s *Console) void(c echo.Context) error {
	id, err := pathID(c, finance.ImportPrefix)
	if err != nil {
		return err
	}
	upload.AllowImport(c.Response())
	voided, err := s.finance.VoidImport(c.Request().Context(), id, visitorOf(c).Name, field(c, "note"))
	if err != nil {
		return s.showStatement(c, s.refused(c, err))
	}
	return redirect(c, "/statements/"+*voided.ID, "notice", "voided")
}

func (s *Console) sampleStatement(c echo.Context) error {
	if s.Sample == nil || s.Sample.Statement == nil {
		return models.ErrNotFound
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="sample-statement.csv"`)
	return c.Blob(http.StatusOK, export.MediaTypes[export.CSV], s.Sample.Statement)
}
