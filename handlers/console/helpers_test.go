package console_test

import (
	"bytes"
	"html"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
)

func TestMain(m *testing.M) { apptest.Main(m) }

// browser keeps cookies and follows redirects.
type browser struct {
	t      *testing.T
	url    string
	client *http.Client
	token  string // of its session's forms
}

type page struct {
	t      *testing.T
	status int
	path   string // where the redirects ended
	header http.Header
	body   string
}

func newBrowser(t *testing.T, w *apptest.World) *browser { return newBrowserAt(t, w.URL) }

func newBrowserAt(t *testing.T, url string) *browser {
	jar, err := cookiejar.New(nil)
	require.NoError(t, err)
	b := &browser{t: t, url: url, client: &http.Client{Jar: jar, Transport: &http.Transport{}}}
	t.Cleanup(b.client.CloseIdleConnections)
	return b
}

func signedIn(t *testing.T, w *apptest.World) *browser {
	b := newBrowser(t, w)
	b.token = b.signIn(w.FinanceKey).ok().value("csrf")
	return b
}

func (b *browser) signIn(key string, fields ...string) page {
	return b.post("/console/sign-in", append(fields, "key", key, "csrf", b.get("/console/sign-in").value("csrf"))...)
}

// at is the same browser, sent to another replica.
func (b *browser) at(r *apptest.Replica) *browser { return &browser{b.t, r.URL, b.client, b.token} }

func (b *browser) do(method, path string, body io.Reader, headers ...string) page {
	b.t.Helper()
	request, err := http.NewRequestWithContext(b.t.Context(), method, b.url+path, body)
	require.NoError(b.t, err)
	for i := 0; i+1 < len(headers); i += 2 {
		request.Header.Set(headers[i], headers[i+1])
	}
	response, err := b.client.Do(request)
	require.NoError(b.t, err)
	defer response.Body.Close()
	content, err := io.ReadAll(response.Body)
	require.NoError(b.t, err)
	return page{b.t, response.StatusCode, response.Request.URL.Path, response.Header, string(content)}
}

func (b *browser) get(path string) page { return b.do(http.MethodGet, path, nil) }

const formType = "application/x-www-form-urlencoded"

// post sends fields, given as names and values in turn, with the session's token unless they hold another.
func (b *browser) post(path string, fields ...string) page {
	form := url.Values{"csrf": {b.token}}
	for i := 0; i+1 < len(fields); i += 2 {
		form.Set(fields[i], fields[i+1])
	}
	return b.do(http.MethodPost, path, strings.NewReader(form.Encode()), "Content-Type", formType)
}

func (b *browser) upload(name, content string, fields ...string) page {
	var body bytes.Buffer
	form := multipart.NewWriter(&body)
	fields = append([]string{"csrf", b.token}, fields...)
	for i := 0; i+1 < len(fields); i += 2 {
		require.NoError(b.t, form.WriteField(fields[i], fields[i+1]))
	}
	file, err := form.CreateFormFile("file", name)
	require.NoError(b.t, err)
	_, err = io.WriteString(file, content)
	require.NoError(b.t, err)
	require.NoError(b.t, form.Close())
	return b.do(http.MethodPost, "/console/statements/preview", &body, "Content-Type", form.FormDataContentType())
}

var hiddenField = regexp.MustCompile(`<input type="hidden" name="([^"]+)" value="([^"]*)">`)

// submit posts a page's hidden fields, and any others given.
func (b *browser) submit(from page, path string, fields ...string) page {
	var hidden []string
	for _, match := range hiddenField.FindAllStringSubmatch(from.body, -1) {
		hidden = append(hidden, match[1], html.UnescapeString(match[2]))
	}
	return b.post(path, append(hidden, fields...)...)
}

// crawl opens every page that links lead to from the overview.
func (b *browser) crawl() map[string]page {
	pages := map[string]page{}
	for queue := []string{"/console"}; len(queue) > 0; queue = queue[1:] {
		if _, seen := pages[queue[0]]; !seen {
			opened := b.get(queue[0])
			require.Equal(b.t, http.StatusOK, opened.status, "%s: %s", queue[0], opened.body)
			pages[queue[0]], queue = opened, append(queue, opened.all(`href="(/console[^"]*)"`)...)
		}
	}
	return pages
}

func (p page) ok() page {
	p.t.Helper()
	require.Equal(p.t, http.StatusOK, p.status, p.text())
	return p
}

// all is the first group of each match, unescaped.
func (p page) all(pattern string) (found []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(p.body, -1) {
		found = append(found, html.UnescapeString(match[1]))
	}
	return found
}

func (p page) first(pattern string) string {
	p.t.Helper()
	found := p.all(pattern)
	require.NotEmpty(p.t, found, "%s in %s", pattern, p.body)
	return found[0]
}

func (p page) value(field string) string { return p.first(`name="` + field + `" value="([^"]*)"`) }

func (p page) payments() []string { return p.all(`href="/console/payments/(pay_\w+)"`) }

var tag = regexp.MustCompile(`<[^>]*>`)

// text is what a reader sees.
func (p page) text() string {
	return strings.Join(strings.Fields(html.UnescapeString(tag.ReplaceAllString(p.body, " "))), " ")
}
