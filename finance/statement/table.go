package statement

import (
	"bufio"
	"bytes"
	"compress/gzip"
	"context"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
)

// A table yields a file's rows, from the start each time that it is asked.
type table interface {
	rows() iter.Seq2[row, error]
}

type row struct {
	number     int
	cells      []string // valid until the next row
	unfinished bool     // the text ends in this row, with no line end
}

func (r row) blank() bool {
	return !slices.ContainsFunc(r.cells, func(cell string) bool { return strings.TrimSpace(cell) != "" })
}

// dataRows yields the rows below the header that hold anything.
func (f *File) dataRows(ctx context.Context) iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		for r, err := range f.table.rows() {
			if r.number > 0 && r.number <= f.header.row {
				continue
			}
			if err == nil {
				err = ctx.Err()
			}
			if err == nil && r.number-f.header.row > MaxRows {
				err = tooLarge("the file has over %d rows", MaxRows)
			}
			if err != nil {
				yield(row{}, err)
				return
			}
			if !r.blank() && !yield(r, nil) {
				return
			}
		}
	}
}

// textTable is a CSV file, gzipped or not.
type textTable struct {
	file      io.ReaderAt
	size      int64
	gzipped   bool
	separator rune
}

// findSeparator takes the separator under which the file has a known header.
func findSeparator(t textTable) (table, *header, error) {
	var nearest error
	for _, t.separator = range ",;\t|" {
		h, err := findHeader(t)
		if err == nil {
			return t, h, nil
		}
		if nearest == nil || errors.Is(nearest, errNoHeader) {
			nearest = err
		}
	}
	return nil, nil, nearest
}

// rows goes on after a row with bad quotes, which may only be a title; such an
// error comes with its row's number.
func (t textTable) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		var raw io.Reader = bufio.NewReaderSize(io.NewSectionReader(t.file, 0, t.size), 64<<10)
		if t.gzipped {
			unpacked, err := gzip.NewReader(raw)
			if err != nil {
				yield(row{}, damaged(err))
				return
			}
			raw = &budget{unpacked, MaxUnpackedBytes, errUnpackedSize}
		}
		text := &lineEnds{r: transform.NewReader(raw, unicode.BOMOverride(unicode.UTF8.NewDecoder()))}
		oneRow := &budget{r: text, spent: errRowSize}
		records := csv.NewReader(oneRow)
		records.Comma, records.FieldsPerRecord, records.ReuseRecord = t.separator, -1, true
		records.TrimLeadingSpace = t.separator != '\t'
		for {
			oneRow.left = maxRowBytes
			cells, err := records.Read()
			if oneRow.left < 0 {
				err = errRowSize
			}
			if quotes, ok := errors.AsType[*csv.ParseError](err); ok {
				if !yield(row{number: quotes.StartLine}, &Error{Row: quotes.StartLine, Cause: "a quotation mark is out of place or never closed"}) {
					return
				}
				continue
			}
			if err != nil {
				if !errors.Is(err, io.EOF) {
					yield(row{}, damaged(err))
				}
				return
			}
			line, _ := records.FieldPos(0)
			if !yield(row{line, cells, text.ended && text.last != '\n' && records.InputOffset() == text.offset}, nil) {
				return
			}
		}
	}
}

var (
	errUnpackedSize = tooLarge("the file unpacks to over %d MiB", MaxUnpackedBytes>>20)
	errRowSize      = &Error{Cause: "a row is over 1 MiB long, or a quotation mark is never closed", tooLarge: true}
)

func damaged(err error) error {
	if known, ok := errors.AsType[*Error](err); ok {
		return known
	}
	return &Error{Cause: "the file is damaged or cut short; download it again"}
}

// budget fails with spent once more than left bytes have been read.
type budget struct {
	r     io.Reader
	left  int
	spent error
}

func (b *budget) Read(p []byte) (int, error) {
	if b.left < 0 {
		return 0, b.spent
	}
	n, err := b.r.Read(p)
	b.left -= n
	return n, err
}

// lineEnds turns CR and CRLF into LF, since encoding/csv knows no bare CR.
type lineEnds struct {
	r       io.Reader
	afterCR bool
	last    byte
	offset  int64
	ended   bool
}

func (l *lineEnds) Read(p []byte) (int, error) {
	n, err := l.r.Read(p)
	if l.afterCR || bytes.IndexByte(p[:n], '\r') >= 0 {
		kept := p[:0]
		for _, b := range p[:n] {
			if b == '\r' {
				kept = append(kept, '\n')
			} else if b != '\n' || !l.afterCR {
				kept = append(kept, b)
			}
			l.afterCR = b == '\r'
		}
		n = len(kept)
	}
	if n > 0 {
		l.last = p[n-1]
	}
	l.offset += int64(n)
	l.ended = err != nil
	return n, err
}
