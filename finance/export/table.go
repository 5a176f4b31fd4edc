// Package export streams tables as CSV and XLSX, and lists as JSON, in constant memory.
package export

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"io"
	"iter"
	"strings"
	"time"
)

// Format is a kind of file, and its extension.
type Format string

// The formats.
const (
	JSON Format = "json"
	CSV  Format = "csv"
	XLSX Format = "xlsx"
)

// MediaTypes has the Content-Type of each format.
var MediaTypes = map[Format]string{
	JSON: "application/json",
	CSV:  "text/csv; charset=utf-8",
	XLSX: "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
}

// Number is a cell that holds a decimal. A cell can also be a string, which is
// always text, a Date, a time.Time, or nil.
type Number string

// Date is a cell that holds a day, as YYYY-MM-DD.
type Date string

// Column is one of a table's columns, and the way to an item's cell in it.
type Column[T any] struct {
	Name string
	Cell func(T) any
}

// Table is a list of items that may be too long to hold.
type Table[T any] struct {
	Name    string
	Heading any // in JSON, an object whose members go before the items
	Columns []Column[T]
	Items   iter.Seq2[T, error]
}

// Write streams the table. What it has written when it fails is not a valid file.
func (t Table[T]) Write(w io.Writer, format Format) error {
	switch format {
	case CSV:
		return writeCSV(w, t.header(), t.rows)
	case XLSX:
		return writeWorkbook(w, t.Name, t.header(), t.rows, maxSheetRows)
	default:
		return t.writeJSON(w)
	}
}

func (t Table[T]) header() []any {
	names := make([]any, len(t.Columns))
	for i, column := range t.Columns {
		names[i] = column.Name
	}
	return names
}

func (t Table[T]) rows(yield func([]any, error) bool) {
	cells := make([]any, len(t.Columns))
	for item, err := range t.Items {
		for i := 0; i < len(cells) && err == nil; i++ {
			cells[i] = t.Columns[i].Cell(item)
		}
		if !yield(cells, err) {
			return
		}
	}
}

func (t Table[T]) writeJSON(w io.Writer) error {
	heading, err := json.Marshal(t.Heading)
	if err != nil {
		return err
	}
	if _, err := fmt.Fprintf(w, "%s,\"data\":[\n", heading[:len(heading)-1]); err != nil {
		return err
	}
	encoder, separator := json.NewEncoder(w), ""
	for item, err := range t.Items {
		if err != nil {
			return err
		}
		if _, err := io.WriteString(w, separator); err != nil {
			return err
		}
		if err := encoder.Encode(item); err != nil {
			return err
		}
		separator = ","
	}
	_, err = io.WriteString(w, "],\"next_cursor\":null}\n")
	return err
}

// A CSV that is cut between rows looks whole, and a proxy or a pipe can hide the
// broken connection. The quote that is never closed stops parsers too.
const incompleteCSV = "\"INCOMPLETE: this export failed part-way; run it again\r\n"

func writeCSV(w io.Writer, header []any, rows iter.Seq2[[]any, error]) error {
	out, record := csv.NewWriter(w), make([]string, len(header))
	write := func(cells []any) error {
		for i, cell := range cells {
			record[i] = csvField(cell)
		}
		return out.Write(record)
	}
	if err := write(header); err != nil {
		return err
	}
	for cells, err := range rows {
		if err != nil {
			out.Flush()
			_, _ = io.WriteString(w, incompleteCSV) // the first error is the one to report
			return err
		}
		if err := write(cells); err != nil {
			return err
		}
	}
	out.Flush()
	return out.Error()
}

func csvField(cell any) string {
	switch cell := cell.(type) {
	case string:
		// A spreadsheet would run these as formulas, even after white space.
		if start := strings.TrimSpace(cell); start != "" && strings.ContainsAny(start[:1], "=+-@") {
			return "'" + cell
		}
		return cell
	case Number:
		return string(cell)
	case Date:
		return string(cell)
	case time.Time:
		return cell.Format("2006-01-02T15:04:05.000Z07:00")
	}
	return ""
}
