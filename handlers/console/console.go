// Package console is the web interface for finance and support. It draws its
// pages on the server, runs no script, and calls the same services as the API.
package console

import (
	"embed"
	"html/template"
	"net/http"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
)

// Root is the path that the console is served at.
const Root = "/console"

const (
	pageSize = 50

	contentPolicy = "default-src 'none'; style-src 'self'; img-src 'self'; form-action 'self'; base-uri 'none'; frame-ancestors 'none'"
)

//go:embed assets templates
var files embed.FS

// Explain gives an error the status and the words that the API would.
type Explain func(route string, err error) (status int, detail string)

// Console serves the pages.
type Console struct {
	// Sample, if set before the first request, labels every page as holding invented data.
	Sample *Sample

	auth    *auth.Service
	finance *finance.Service
	explain Explain
	pages   map[string]*template.Template
}

// Sample is the statement that goes with invented history.
type Sample struct {
	Gateway   string
	From, To  string
	Statement []byte // as CSV
}

// Mount adds the console's routes to a server.
func Mount(server *echo.Echo, keys *auth.Service, books *finance.Service, explain Explain) *Console {
	s := &Console{auth: keys, finance: books, explain: explain}
	s.pages = s.parsePages()

	open := server.Group(Root, s.protect)
	open.GET("/assets/:file", serveAsset)
	open.GET("/sign-in", s.signInPage)
	open.POST("/sign-in", s.signIn)

	// A group's middleware also answers for paths that have no route.
	inside := open.Group("", s.signedIn)
	inside.GET("/", func(c echo.Context) error { return c.Redirect(http.StatusSeeOther, Root) })
	inside.GET("", s.overview)
	inside.GET("/report", s.report)
	inside.GET("/report/transactions", s.transactions)
	inside.GET("/report/download", s.download)
	inside.GET("/discrepancies", s.discrepancies)
	inside.GET("/discrepancies/:id", s.discrepancy)
	inside.GET("/statements", s.statements)
	inside.GET("/statements/sample.csv", s.sampleStatement)
	inside.GET("/statements/:id", s.statement)
	inside.GET("/payments", s.payments)
	inside.GET("/payments/:id", s.payment)

	inside.POST("/statements/preview", s.preview) // streams its body, and checks its token on the way
	inside.POST("/statements/import", s.confirm, checkForm)
	inside.POST("/statements/:id/void", s.void, checkForm)
	inside.POST("/report/sign-off", s.signOff, checkForm)
	inside.POST("/discrepancies/:id/resolve", s.resolve, checkForm)
	inside.POST("/payments/:id/check", s.check, checkForm)
	inside.POST("/sign-out", s.signOut, checkForm)
	return s
}

// protect sets the headers of every reply, refuses writes from other sites, and shows errors as pages.
func (s *Console) protect(next echo.HandlerFunc) echo.HandlerFunc {
	origins := http.NewCrossOriginProtection()
	return func(c echo.Context) error {
		header := c.Response().Header()
		header.Set("Content-Security-Policy", contentPolicy)
		header.Set("Referrer-Policy", "same-origin")
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		err := error(errStaleForm)
		if origins.Check(c.Request()) == nil {
			err = next(c)
		}
		if err == nil || c.Response().Committed {
			return err
		}
		status, detail := s.explain(c.Path(), err)
		return s.render(c, "error", view{Title: errorTitle(status), Status: status, Data: detail})
	}
}
