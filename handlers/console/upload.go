package console

import (
	"io"
	"mime/multipart"
	"net/http"
	"net/url"

	"github.com/labstack/echo/v4"

	"github.com/payonce/payonce/finance/statement"
	"github.com/payonce/payonce/handlers/upload"
	"github.com/payonce/payonce/models"
)

const (
	maxUploadBytes = statement.MaxBytes + maxFormBytes
	maxFields      = 16
	maxFieldBytes  = 1 << 10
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
		return nil, "", upload.ErrTooLarge
	case err != nil, part.FileName() == "":
		return nil, "", models.Refuse(models.CodeInvalid, "Choose a file to upload.")
	}
	return upload.Reader(c.Response(), part), models.Storable(part.FileName()), nil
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
	return nil, upload.ErrBroken
}
