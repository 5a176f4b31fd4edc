package export

import (
	"bufio"
	"errors"
	"io"
	"log/slog"
	"mime"
	"net/http"
	"time"
)

// patience is how long a download may stall. Each write that goes through renews it.
const patience = time.Minute

// File is an export that is made as it is written.
type File struct {
	Name   string // without the extension
	Format Format
	Write  func(io.Writer) error
}

// Serve sends the file as a download. It returns an error that comes before the
// first bytes have left, for the caller to answer. After that it can only break
// the connection, so that the download does not look complete.
func (f File) Serve(w http.ResponseWriter, log *slog.Logger) error {
	d := &download{File: f, w: w}
	buffer := bufio.NewWriterSize(d, 64<<10)
	err := f.Write(struct{ io.Writer }{buffer}) // hidden, or the CSV and zip writers would adopt and flush it
	if err != nil && !d.begun {
		return err
	}
	if err = errors.Join(err, buffer.Flush()); err != nil {
		log.Warn("a download was cut short", "file", f.Name, "error", err)
		_ = http.NewResponseController(w).Flush() // the connection is about to be broken anyway
		panic(http.ErrAbortHandler)
	}
	return nil
}

type download struct {
	File
	w     http.ResponseWriter
	begun bool
}

func (d *download) Write(p []byte) (int, error) {
	if !d.begun {
		d.begun = true
		d.w.Header().Set("Content-Type", MediaTypes[d.Format])
		d.w.Header().Set("Content-Disposition", mime.FormatMediaType("attachment", map[string]string{"filename": d.Name + "." + string(d.Format)}))
	}
	_ = http.NewResponseController(d.w).SetWriteDeadline(time.Now().Add(patience)) // a writer without deadlines needs none
	return d.w.Write(p)
}
