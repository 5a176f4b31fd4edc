package handlers

import (
	"errors"
	"io"
	"net/http"
	"os"

	"github.com/labstack/echo/v4"
)

const maxWebhookBody = 1 << 20

// M-Pesa expects these words; the other gateways read only the status.
var accepted = []byte(`{"ResultCode":0,"ResultDesc":"Accepted"}`)

func (s *Server) webhookRoutes() {
	s.Match([]string{http.MethodPost, http.MethodPut}, "/webhooks/*", func(c echo.Context) error {
		request := c.Request()
		body, err := io.ReadAll(http.MaxBytesReader(c.Response().Writer, request.Body, maxWebhookBody))
		if err != nil {
			return bodyError(err)
		}
		if err := s.Receiver.Receive(request.Context(), c.Param("*"), request.Header, body); err != nil {
			return err
		}
		return c.JSONBlob(http.StatusOK, accepted)
	})
}

// bodyError says why a request's body could not be read, so that it is not taken for the database's trouble.
func bodyError(err error) error {
	if _, ok := errors.AsType[*http.MaxBytesError](err); ok {
		return byStatus[http.StatusRequestEntityTooLarge]
	}
	if errors.Is(err, os.ErrDeadlineExceeded) {
		return byStatus[http.StatusRequestTimeout]
	}
	return errUnreadable
}
