// Package upload gives statement files, from the API and the console alike,
// more time than the server's limits for short requests.
package upload

import (
	"errors"
	"io"
	"net/http"
	"os"
	"time"

	"github.com/payonce/payonce/models"
)

const (
	// stallPatience is how long an upload may stall, and importPatience how long its file may take to read and match.
	stallPatience  = time.Minute
	importPatience = 30 * time.Minute
)

// Why an upload is refused.
var (
	ErrTooLarge = models.Refuse(models.CodeTooLarge, "The file is over 256 MiB. Download a shorter period, or gzip it.")
	ErrStalled  = models.Refuse(models.CodeRequestTimeout, "The upload stalled for a minute. Send the file again.")
	ErrBroken   = models.Refuse(models.CodeMalformed, "The upload did not arrive whole. Send the file again.")
)

// Reader gives a slow sender more time for as long as bytes keep coming, and then allows for the import.
func Reader(w http.ResponseWriter, file io.Reader) io.Reader { return reader{w, file} }

type reader struct {
	response http.ResponseWriter
	file     io.Reader
}

func (r reader) Read(into []byte) (int, error) {
	_ = http.NewResponseController(r.response).SetReadDeadline(time.Now().Add(stallPatience)) // a connection without deadlines needs none
	n, err := r.file.Read(into)
	if err == nil {
		return n, nil
	} else if errors.Is(err, io.EOF) {
		AllowImport(r.response)
		return n, err
	}
	// The refusal needs time to be written. More time to read would only wait on the sender again.
	_ = http.NewResponseController(r.response).SetWriteDeadline(time.Now().Add(stallPatience))
	if _, tooLarge := errors.AsType[*http.MaxBytesError](err); tooLarge {
		return n, ErrTooLarge
	} else if errors.Is(err, os.ErrDeadlineExceeded) {
		return n, ErrStalled
	}
	return n, ErrBroken
}

// AllowImport lifts both time-outs: one for reading that passed would cancel the request.
func AllowImport(w http.ResponseWriter) {
	connection, deadline := http.NewResponseController(w), time.Now().Add(importPatience)
	_, _ = connection.SetReadDeadline(deadline), connection.SetWriteDeadline(deadline) // a connection without deadlines needs none
}
