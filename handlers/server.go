// Package handlers is the HTTP server: routes, middleware and errors.
package handlers

import (
	"context"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/danielgtaylor/huma/v2"
	"github.com/labstack/echo/v4"
	"github.com/labstack/echo/v4/middleware"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/handlers/console"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/payments"
	"github.com/payonce/payonce/store"
	"github.com/payonce/payonce/telemetry"
	"github.com/payonce/payonce/webhooks"
)

// Services are what the routes call.
type Services struct {
	Version   string
	Clock     *clock.Clock
	Telemetry *telemetry.Telemetry
	Store     *store.Store
	Gateways  gateways.Set
	Auth      *auth.Service
	Payments  *payments.Service
	Receiver  *webhooks.Receiver
	Finance   *finance.Service
}

// Server answers every HTTP request but those for metrics.
type Server struct {
	*echo.Echo
	Services
	Console *console.Console
	api     huma.API
}

// New makes the server with all its routes.
func New(services Services) *Server {
	s := &Server{Echo: echo.New(), Services: services}
	s.HTTPErrorHandler = s.writeError
	s.Use(s.observe, browsers())
	s.api = newAPI(s.Echo, services.Version)
	s.paymentRoutes()
	s.refundRoutes()
	s.checkoutRoutes()
	s.eventRoutes()
	s.financeRoutes()
	s.statementRoutes()
	s.webhookRoutes()
	s.docsRoutes()
	s.Console = console.Mount(s.Echo, services.Auth, services.Finance, func(route string, err error) (int, string) {
		p := s.problem(route, err)
		return p.Status, p.Detail
	})
	s.GET("/healthz", func(c echo.Context) error { return c.JSON(http.StatusOK, echo.Map{"status": "ok"}) })
	s.GET("/readyz", s.ready)
	return s
}

// Mount serves a plain handler at a path and all below it.
func (s *Server) Mount(path string, handler http.Handler) {
	s.Any(path, echo.WrapHandler(handler))
	s.Any(path+"/*", echo.WrapHandler(handler))
}

func (s *Server) ready(c echo.Context) error {
	ctx, cancel := context.WithTimeout(c.Request().Context(), 2*time.Second)
	defer cancel()
	if err := s.Store.Ping(ctx); err != nil {
		return models.Refuse(models.CodeUnavailable, "The database is not taking writes.")
	}
	return c.JSON(http.StatusOK, echo.Map{"status": "ready"})
}

// observe reports each request, and turns a panic into a 500.
func (s *Server) observe(next echo.HandlerFunc) echo.HandlerFunc {
	return func(c echo.Context) (err error) {
		began := time.Now()
		request, span := s.Telemetry.RequestSpan(c.Request(), c.Path())
		c.SetRequest(request)
		header := c.Response().Header()
		header["Cache-Control"], header["X-Content-Type-Options"] = noStore, noSniff
		defer func() {
			cause := recover()
			if cause == http.ErrAbortHandler { //nolint:errorlint // a panic's value is not wrapped
				panic(cause) // a download that failed half-way must not look complete
			} else if cause != nil {
				err = fmt.Errorf("panic: %v", cause)
			}
			if err != nil {
				s.writeError(err, c)
			}
			s.Telemetry.Request(knownMethod(request.Method), c.Path(), c.Response().Status, time.Since(began))
			span.End()
			err = nil
		}()
		return next(c)
	}
}

var noStore, noSniff = []string{"no-store"}, []string{"nosniff"}

// knownMethod keeps callers from making up metric labels.
func knownMethod(method string) string {
	switch method {
	case http.MethodGet, http.MethodPost, http.MethodPut, http.MethodHead, http.MethodOptions:
		return method
	}
	return "OTHER"
}

// browsers lets any page call the API. That is safe because the API takes no
// cookies: a page can do only what the token in its hands allows.
func browsers() echo.MiddlewareFunc {
	return middleware.CORSWithConfig(middleware.CORSConfig{
		Skipper: func(c echo.Context) bool {
			return c.Request().Header.Get("Origin") == "" || !strings.HasPrefix(c.Request().URL.Path, "/v1/")
		},
		AllowOrigins:  []string{"*"},
		AllowMethods:  []string{http.MethodGet, http.MethodPost},
		AllowHeaders:  []string{"Authorization", "Content-Type", "Idempotency-Key", "If-Match", "If-None-Match", "Traceparent"},
		ExposeHeaders: []string{"ETag", "Location", "Retry-After", "Idempotent-Replayed", "Date"},
		MaxAge:        7200,
	})
}
