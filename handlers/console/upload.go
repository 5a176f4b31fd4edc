package console

import (
	"errors"
	"io"
	"mime/multipart"
	"net/http"
	"net/url"
	"time"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/models"
)

const (
	maxUploadBytes = statement.MaxBytes + maxFormBytes
	maxFields      = 16
	maxFieldBytes  = 1 << 10
	// uploadPatience is how long an upload may stall, and importPatience how long its file may take to read and match.
	uploadPatience = time.Minute
	importPatience = 30 * time.Minute
)

var (
	errUploadTooLarge = models.Refuse(models.CodeTooLarge, "The file is over 256 MiB. Download a shorter period, or gzip it.")
	errUploadBroken   = models.Refuse(models.CodeMalformed, "The upload did not arrive whole. Choose the file again.")
)

// openUpload reads a form as far as its file, which comes last, so that nothing
// large is taken in before the form's token has been checked.
func openUpload(c echo.Context) (file io.Reader, name string, err error) {
	request := c.Request()
	request.Body = http.MaxBytesReader(c.Response(), request.Body, maxUploadBytes)
	form, err := request.MultipartReader()
	if err != nil {
		return nil, "", errStaleForm
	}
	request.PostForm = url.Values{}
	part, err := readFields(form, request.PostForm)
	switch {
	case !models.SameToken(field(c, tokenField), visitorOf(c).FormToken):
		return nil, "", errStaleForm
	case request.ContentLength > maxUploadBytes:
		return nil, "", errUploadTooLarge
	case err != nil, part.FileName() == "":
		return nil, "", models.Refuse(models.CodeInvalid, "Choose a file to upload.")
	}
	return &upload{part, http.NewResponseController(c.Response())}, models.Storable(part.FileName()), nil
}

func readFields(form *multipart.Reader, fields url.Values) (file *multipart.Part, err error) {
	for range maxFields {
		part, err := form.NextPart()
		if err != nil || part.FormName() == "file" {
			return part, err
		}
		value, err := io.ReadAll(io.LimitReader(part, maxFieldBytes))
		if err != nil {
			return nil, err
		}
		fields.Set(part.FormName(), string(value))
	}
	return nil, errUploadBroken
}

// upload gives a slow sender more time for as long as bytes keep coming.
type upload struct {
	file       io.Reader
	connection *http.ResponseController
}

func (u *upload) Read(into []byte) (int, error) {
	_ = u.connection.SetReadDeadline(time.Now().Add(uploadPatience)) // a connection without deadlines needs none
	n, err := u.file.Read(into)
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return n, errUploadTooLarge
	} else if err != nil && !errors.Is(err, io.EOF) {
		return n, errUploadBroken
	}
	return n, err
}

// allowImport lifts the server's time-outs, which suit only short requests.
func allowImport(c echo.Context) {
	connection, deadline := http.NewResponseController(c.Response()), time.Now().Add(importPatience)
	_, _ = connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline) // a connection without deadlines needs none
}
