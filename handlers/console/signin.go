package console

import (
	"crypto/rand"
	"errors"
	"net/http"
	"net/url"
	"strings"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/models"
)

const (
	sessionCookie = "payonce_session"
	// visitCookie binds the sign-in form to a browser that has no session yet.
	visitCookie = "payonce_visit"
	tokenField  = "csrf"
	signInPath  = Root + "/sign-in"

	maxFormBytes = 64 << 10
)

var errStaleForm = models.Refuse(models.CodeForbidden,
	"The form is out of date or did not come from this console, so nothing was changed. Open the page again and retry.")

// visitor is who is signed in, and the token that their forms must carry.
type visitor struct {
	*auth.Session
	FormToken string
}

func visitorOf(c echo.Context) *visitor {
	v, _ := c.Get(sessionCookie).(*visitor)
	return v
}

// signedIn lets only a live session through.
func (s *Console) signedIn(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		token := cookie(c, sessionCookie)
		if token == "" {
			return toSignIn(c, "")
		}
		session, err := s.auth.Resume(c.Request().Context(), token)
		if errors.Is(err, auth.ErrUnauthorized) {
			setCookie(c, sessionCookie, "")
			return toSignIn(c, "session-ended")
		} else if err != nil {
			return err
		}
		c.Set(sessionCookie, &visitor{session, auth.FormToken(token)})
		return next(c)
	}
}

func toSignIn(c echo.Context, notice string) error {
	next := ""
	if request := c.Request(); request.Method == http.MethodGet && request.URL.Path != Root {
		next = request.URL.RequestURI()
	}
	return redirect(c, "/sign-in", "next", next, "notice", notice)
}

// checkForm reads a small form, and refuses one without the session's token.
func checkForm(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) error {
		if err := readForm(c); err != nil {
			return err
		}
		if !models.SameToken(field(c, tokenField), visitorOf(c).FormToken) {
			return errStaleForm
		}
		return next(c)
	}
}

func readForm(c echo.Context) error {
	request := c.Request()
	request.Body = http.MaxBytesReader(c.Response(), request.Body, maxFormBytes)
	err := request.ParseForm()
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return models.Refuse(models.CodeTooLarge, "The form is over 64 KiB.")
	} else if err != nil {
		return models.Refuse(models.CodeMalformed, "The form could not be read.")
	}
	return nil
}

// field is a value from a form that readForm has read.
func field(c echo.Context, name string) string {
	return strings.TrimSpace(c.Request().PostForm.Get(name))
}

func (s *Console) signInPage(c echo.Context) error {
	return s.showSignIn(c, c.QueryParam("next"), view{})
}

func (s *Console) showSignIn(c echo.Context, next string, v view) error {
	visit := cookie(c, visitCookie)
	if visit == "" {
		visit = rand.Text()
		setCookie(c, visitCookie, visit)
	}
	v.Title, v.Data = "Sign in", struct{ FormToken, Next string }{auth.FormToken(visit), next}
	return s.render(c, "sign-in", v)
}

func (s *Console) signIn(c echo.Context) error {
	if err := readForm(c); err != nil {
		return err
	}
	next, visit := field(c, "next"), cookie(c, visitCookie)
	if visit == "" || !models.SameToken(field(c, tokenField), auth.FormToken(visit)) {
		return s.showSignIn(c, next, view{Status: http.StatusForbidden, Problem: "The form was out of date. Check that cookies are allowed, and sign in again."})
	}
	token, err := s.auth.SignIn(c.Request().Context(), field(c, "key"))
	if errors.Is(err, auth.ErrUnauthorized) {
		return s.showSignIn(c, next, view{Status: http.StatusUnauthorized, Problem: "That is not a live finance key. Finance keys begin with po_fk_."})
	} else if err != nil {
		return err
	}
	setCookie(c, sessionCookie, token)
	return c.Redirect(http.StatusSeeOther, insideConsole(next))
}

// insideConsole keeps a link to the sign-in page from leading anywhere else afterwards.
func insideConsole(next string) string {
	target, err := url.Parse(next)
	if err != nil || !strings.HasPrefix(next, Root+"/") || strings.Contains(target.Path, "..") {
		return Root
	}
	return target.RequestURI()
}

func (s *Console) signOut(c echo.Context) error {
	if err := s.auth.SignOut(c.Request().Context(), visitorOf(c).Session); err != nil {
		return err
	}
	setCookie(c, sessionCookie, "")
	return redirect(c, "/sign-in", "notice", "signed-out")
}

func cookie(c echo.Context, name string) string {
	if found, err := c.Cookie(name); err == nil {
		return found.Value
	}
	return ""
}

// setCookie removes the cookie if value is empty. Lax lets a link from a
// ticket or a chat open a page; no GET changes anything.
func setCookie(c echo.Context, name, value string) {
	lifetime := int(auth.SessionLifetime.Seconds())
	if value == "" {
		lifetime = -1
	}
	// A browser's Origin tells of HTTPS even behind a proxy that does not.
	secure := c.Scheme() == "https" || strings.HasPrefix(c.Request().Header.Get("Origin"), "https://")
	c.SetCookie(&http.Cookie{ //nolint:gosec // Secure wherever the browser could send it back
		Name: name, Value: value, Path: Root, MaxAge: lifetime, HttpOnly: true, SameSite: http.SameSiteLaxMode, Secure: secure,
	})
}
