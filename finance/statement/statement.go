// Package statement reads the statement files that gateways hand out, as CSV,
// gzipped CSV or XLSX. One streaming reader serves every layout; what it cannot
// read with certainty it refuses, naming the row, the column and the cause.
package statement

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"os"
	"time"

	"github.com/payonce/payonce/models"
)

// The limits past which a file is refused with ErrTooLarge.
const (
	MaxBytes         = 256 << 20 // as uploaded
	MaxUnpackedBytes = 512 << 20 // a gzipped file or a workbook, once unpacked
	MaxRows          = 2_000_000
	maxRowBytes      = 1 << 20
	maxColumns       = 1000
	maxTitleRows     = 50
)

// DateOrder says how to read a date such as 02/03/2026.
type DateOrder string

// The date orders. The zero value leaves it to the evidence in the file.
const (
	DayFirst   DateOrder = "dmy"
	MonthFirst DateOrder = "mdy"
)

// Options supply what a file leaves out. What a file states always wins.
type Options struct {
	Timezone  string // IANA name of the clock that the file's times are in
	Currency  string
	From, To  string // the days that were downloaded, as YYYY-MM-DD, both included
	DateOrder DateOrder

	DefaultZone *time.Location // used when neither uploader nor layout says; UTC if nil
}

// File is a received statement, held in a temporary file until Close. It is
// kept because a late row can decide how an early one is read.
type File struct {
	SHA256 string
	Size   int64

	spool    *os.File
	workbook *workbook
	table    table
	header   *header
	settings settings
}

// Open receives a statement and recognises its layout. A fault in the file or
// the options is an *Error; a failure of r is returned wrapped.
func Open(ctx context.Context, r io.Reader, opts Options) (_ *File, err error) {
	f := &File{}
	if f.settings, err = parseOptions(opts); err != nil {
		return nil, err
	}
	if f.spool, err = os.CreateTemp("", "payonce-statement-"); err != nil {
		return nil, fmt.Errorf("receive statement: %w", err)
	}
	defer func() {
		if err != nil {
			_ = f.Close()
		}
	}()
	sum := sha256.New()
	if f.Size, err = io.Copy(io.MultiWriter(f.spool, sum), io.LimitReader(r, MaxBytes+1)); err != nil {
		return nil, fmt.Errorf("receive statement: %w", err)
	}
	if f.Size > MaxBytes {
		return nil, tooLarge("the file is over %d MiB", MaxBytes>>20)
	}
	f.SHA256 = hex.EncodeToString(sum.Sum(nil))
	return f, f.recognise(ctx)
}

func (f *File) recognise(ctx context.Context) (err error) {
	var start [4]byte
	n, _ := f.spool.ReadAt(start[:], 0)
	switch magic := string(start[:]); {
	case n == 0:
		return &Error{Cause: "the file is empty"}
	case magic == "PK\x03\x04":
		if f.workbook, err = openWorkbook(ctx, f.spool, f.Size); err != nil {
			return err
		}
		f.table, f.header, err = f.workbook.statementSheet()
	case magic == "\xd0\xcf\x11\xe0":
		return &Error{Cause: "this is an old .xls workbook, or one with a password; save it as .xlsx or CSV without a password"}
	case magic == "%PDF":
		return &Error{Cause: "this is a PDF; download the statement as CSV or XLSX"}
	default:
		f.table, f.header, err = findSeparator(textTable{file: f.spool, size: f.Size, gzipped: magic[:2] == "\x1f\x8b"})
	}
	return err
}

// Layout is the layout that the file's header was recognised as.
func (f *File) Layout() Layout {
	h := f.header
	l := h.layout.Layout
	l.HidesCharged = len(h.layout.columns[fieldCharged]) > 0 && (!h.has(fieldCharged) || !h.has(fieldChargedCurrency))
	return l
}

// AssumeCurrency gives the currency to use when neither file, uploader nor layout names one.
func (f *File) AssumeCurrency(code string) { f.settings.defaultCurrency = code }

// Read calls each, if it is not nil, for every line in the file's order. A
// fault can follow good lines, so keep none of them unless Read succeeds.
// An error from each stops the reading and is returned as it is.
func (f *File) Read(ctx context.Context, each func(models.StatementLine) error) (*Summary, error) {
	r := newReading(ctx, f)
	for row, err := range f.dataRows(ctx) {
		if err != nil {
			return nil, err
		}
		lines, err := r.lines(row)
		if err != nil {
			return nil, err
		}
		for _, line := range lines {
			r.tally.add(line)
			if each == nil {
				continue
			}
			if err := each(line); err != nil {
				return nil, err
			}
		}
	}
	return r.summary()
}

// Close removes the temporary files.
func (f *File) Close() error {
	var err error
	if f.workbook != nil {
		err = f.workbook.file.Close()
	}
	return errors.Join(err, f.spool.Close(), os.Remove(f.spool.Name()))
}
