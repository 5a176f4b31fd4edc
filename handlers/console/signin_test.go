package console_test

import (
	"net/http"
	"net/url"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/auth"
)

const signInPath = "/console/sign-in"

// guardedPaths are the console's routes for a method, as the server lists them.
func guardedPaths(w *apptest.World, method string) (paths []string) {
	for _, route := range w.Server.Routes() {
		open := route.Path == signInPath || strings.HasPrefix(route.Path, "/console/assets/")
		if route.Method == method && strings.HasPrefix(route.Path, "/console") && !open {
			paths = append(paths, strings.Replace(route.Path, ":id", "x", 1))
		}
	}
	return paths
}

func TestNothingWorksWithoutSigningIn(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	stranger := newBrowser(t, w)
	stranger.token = stranger.get(signInPath).value("csrf")
	for _, method := range []string{http.MethodGet, http.MethodPost} {
		require.Greater(t, len(guardedPaths(w, method)), 5)
		for _, path := range guardedPaths(w, method) {
			form := strings.NewReader("csrf=" + stranger.token)
			answer := stranger.do(method, path, form, "Content-Type", formType, "Authorization", "Bearer "+w.FinanceKey)
			require.Equal(t, signInPath, answer.path, "%s %s", method, path)
		}
	}

	paid := w.Create("paid", apptest.Card("pm_card_visa")).Payment()
	for _, key := range []string{"", "po_fk_unknown", w.SecretKey, paid.StatusToken} {
		require.Equal(t, http.StatusUnauthorized, stranger.signIn(key).status)
		require.Equal(t, signInPath, stranger.get("/console").path)
	}
}

func TestFormsNeedTheirOwnSessionsToken(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	b, other := signedIn(t, w), signedIn(t, w)
	for _, path := range guardedPaths(w, http.MethodPost) {
		for _, token := range []string{"", other.token} {
			require.Equal(t, http.StatusForbidden, b.post(path, "csrf", token).status, path)
		}
		elsewhere := b.do(http.MethodPost, path, strings.NewReader("csrf="+b.token), "Content-Type", formType, "Sec-Fetch-Site", "cross-site")
		require.Equal(t, http.StatusForbidden, elsewhere.status, path)
	}
	require.Equal(t, "/console", b.get("/console").path, "no refused sign-out took effect")

	b.token = other.token
	require.Equal(t, http.StatusForbidden, b.upload("a.csv", "date,type,amount\n", "gateway", "mtn-zm").status)
	require.Zero(t, w.Count(`SELECT count(*) FROM console_upload_parts`))

	fresh, othersToken := newBrowser(t, w), newBrowser(t, w).get(signInPath).value("csrf")
	for _, token := range []string{auth.FormToken(""), "", othersToken} {
		require.Equal(t, http.StatusForbidden, fresh.post(signInPath, "key", w.FinanceKey, "csrf", token).status)
		require.Equal(t, signInPath, fresh.get("/console").path)
	}
}

func TestTheCookieIsOutOfScriptsReachAndSecureUnderHTTPS(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	for secure, headers := range map[bool][]string{false: nil, true: {"X-Forwarded-Proto", "https"}} {
		b := newBrowser(t, w)
		b.client.CheckRedirect = func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }
		form := url.Values{"key": {" " + w.FinanceKey + "\n"}, "csrf": {b.get(signInPath).value("csrf")}}
		answer := b.do(http.MethodPost, signInPath, strings.NewReader(form.Encode()), append(headers, "Content-Type", formType)...)
		cookie, err := http.ParseSetCookie(answer.header.Get("Set-Cookie"))
		require.NoError(t, err)
		require.True(t, cookie.HttpOnly)
		require.Equal(t, secure, cookie.Secure)
		require.Equal(t, http.SameSiteLaxMode, cookie.SameSite)
		require.Equal(t, "/console", cookie.Path)
		require.NotContains(t, w.Logs(), cookie.Value)
	}
	require.NotContains(t, w.Logs(), w.FinanceKey)
}

func TestSigningInLeadsOnlyIntoTheConsole(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	b := newBrowser(t, w)
	asked := b.get("/console/payments?q=order-1")
	require.Contains(t, b.signIn(w.FinanceKey, "next", asked.value("next")).ok().body, `value="order-1"`)
	for _, next := range []string{w.SandboxURL, strings.TrimPrefix(w.SandboxURL, "http:"), "/healthz", "/console/../healthz", "/console/%2e%2e/healthz"} {
		require.Equal(t, "/console", b.signIn(w.FinanceKey, "next", next).path, next)
	}
}

func TestASessionEndsOnEveryReplica(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	second := w.AddReplica()
	live := func(b *browser) bool { return b.at(second).get("/console/payments").ok().path != signInPath }

	b, copied := signedIn(t, w), newBrowser(t, w)
	console, err := url.Parse(w.URL + "/console")
	require.NoError(t, err)
	copied.client.Jar.SetCookies(console, b.client.Jar.Cookies(console))
	require.True(t, live(copied))
	require.Contains(t, b.post("/console/sign-out").text(), "You are signed out")
	require.False(t, live(copied), "signing out ends the session itself, not only the cookie")

	busy, idle := signedIn(t, w), signedIn(t, w)
	const pause = auth.SessionIdle - 2*time.Minute
	for range auth.SessionLifetime / pause {
		w.Advance(pause)
		require.True(t, live(busy))
	}
	require.False(t, live(idle))
	w.Advance(pause)
	require.False(t, live(busy))

	b = signedIn(t, w)
	require.NoError(t, w.App.Auth.DropIdleSessions(t.Context()))
	require.Equal(t, 2, w.Count(`SELECT count(*) FROM console_sessions`), "the idle one is gone")
	require.True(t, live(b))
	require.NoError(t, w.App.Store.RevokeKey(t.Context(), w.FinanceKey[:strings.LastIndexByte(w.FinanceKey, '_')]))
	require.False(t, live(b))
	require.Equal(t, http.StatusUnauthorized, b.signIn(w.FinanceKey).status)
}
