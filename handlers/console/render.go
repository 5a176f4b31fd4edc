package console

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"fmt"
	"html/template"
	"io/fs"
	"net/http"
	"net/url"
	"path"
	"strings"

	"github.com/google/uuid"
	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/models"
)

// view is what a template draws. Handlers fill the first group.
type view struct {
	Title   string
	Status  int    // 0 is 200
	Problem string // why the form on the page was refused
	Data    any

	Section string // of the navigation
	Notice  string
	Query   url.Values
	Form    url.Values
	Visitor *visitor
	Sample  *Sample
	Zone    string
}

// parsePages gives each page its own copy of the layout and the shared parts.
func (s *Console) parsePages() map[string]*template.Template {
	shared := template.Must(template.New("layout.html").Funcs(s.templateFuncs()).ParseFS(files, "templates/shared/*.html"))
	names, _ := fs.Glob(files, "templates/*.html") // fails only for a bad pattern
	pages := map[string]*template.Template{}
	for _, name := range names {
		pages[strings.TrimSuffix(path.Base(name), ".html")] = template.Must(template.Must(shared.Clone()).ParseFS(files, name))
	}
	return pages
}

func (s *Console) render(c echo.Context, page string, v view) error {
	request := c.Request()
	v.Section, _, _ = strings.Cut(strings.TrimPrefix(strings.TrimPrefix(request.URL.Path, Root), "/"), "/")
	v.Query, v.Form, v.Notice = c.QueryParams(), request.PostForm, notices[c.QueryParam("notice")]
	v.Visitor, v.Sample, v.Zone = visitorOf(c), s.Sample, s.finance.Zone.String()
	var drawn bytes.Buffer
	if err := s.pages[page].Execute(&drawn, v); err != nil {
		return err
	}
	return c.HTMLBlob(cmp.Or(v.Status, http.StatusOK), drawn.Bytes())
}

// refused is the start of a page that shows a form again, with the reason why it was not taken.
func (s *Console) refused(c echo.Context, err error) view {
	status, detail := s.explain(c.Path(), err)
	return view{Status: status, Problem: strings.ToUpper(detail[:1]) + strings.TrimSuffix(detail[1:], ".") + "."}
}

// link is a path in the console. Query names and values come in turn; empty values are left out.
func link(page string, query ...any) string {
	values := url.Values{}
	for i := 0; i+1 < len(query); i += 2 {
		if value := text(query[i+1]); value != "" {
			values.Set(text(query[i]), value)
		}
	}
	return (&url.URL{Path: Root + page, RawQuery: values.Encode()}).String()
}

func redirect(c echo.Context, page string, query ...any) error {
	return c.Redirect(http.StatusSeeOther, link(page, query...))
}

// pathID reads the id in a route's path.
func pathID(c echo.Context, prefix string) (uuid.UUID, error) {
	id, ok := models.ParseID(prefix, c.Param("id"))
	if !ok {
		return id, models.ErrNotFound
	}
	return id, nil
}

// assetLinks change with their files' content, so browsers may keep each for good.
var assetLinks = func() map[string]string {
	links := map[string]string{}
	names, _ := fs.Glob(files, "assets/*") // fails only for a bad pattern
	for _, name := range names {
		content, _ := files.ReadFile(name) // embedded
		sum := sha256.Sum256(content)
		links[path.Base(name)] = fmt.Sprintf("%s/%s?v=%x", Root, name, sum[:6])
	}
	return links
}()

func serveAsset(c echo.Context) error {
	current, found := assetLinks[c.Param("file")]
	if !found {
		return models.ErrNotFound
	}
	// During an upgrade, a replica may be asked for another build's file.
	if current == c.Request().URL.RequestURI() {
		c.Response().Header().Set("Cache-Control", "public, max-age=31536000, immutable")
	}
	return echo.StaticFileHandler("assets/"+c.Param("file"), files)(c)
}
