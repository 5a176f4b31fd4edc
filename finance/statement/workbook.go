package statement

import (
	"archive/zip"
	"context"
	"encoding/xml"
	"errors"
	"io"
	"iter"
	"os"
	"strings"

	"github.com/xuri/excelize/v2"
)

// excelize streams sheets and shared text above streamedPartBytes from disk and
// holds every other part in memory, so each has a limit of its own.
const (
	streamedPartBytes = 1 << 20
	maxHeldBytes      = 16 << 20
	maxHeldXMLBytes   = 2 << 20
	maxDirectoryBytes = 256 << 10
	maxSharedTexts    = 2_000_000
)

var (
	errNotWorkbook = &Error{Cause: "this is not a readable XLSX workbook; if it is a ZIP archive, upload the file inside it"}
	errHeldParts   = &Error{Cause: "the workbook holds too much besides its cells; save the statement's sheet alone, or as CSV", tooLarge: true}
)

type workbook struct {
	file     *excelize.File
	date1904 bool
}

func openWorkbook(ctx context.Context, spool *os.File, size int64) (*workbook, error) {
	if err := checkArchive(ctx, spool, size); err != nil {
		return nil, err
	}
	file, err := excelize.OpenFile(spool.Name(), excelize.Options{
		RawCellValue: true, UnzipSizeLimit: MaxUnpackedBytes, UnzipXMLSizeLimit: streamedPartBytes,
	})
	if err != nil {
		if file != nil {
			_ = file.Close()
		}
		return nil, errNotWorkbook
	}
	props, _ := file.GetWorkbookProps()
	return &workbook{file, props.Date1904 != nil && *props.Date1904}, nil
}

// checkArchive applies the limits before anything is unpacked. archive/zip
// refuses a part that is longer than it declares, so the sizes can be trusted.
func checkArchive(ctx context.Context, file io.ReaderAt, size int64) error {
	if _, err := zip.NewReader(&directoryBudget{file, maxDirectoryBytes}, size); errors.Is(err, errHeldParts) {
		return errHeldParts
	}
	archive, err := zip.NewReader(file, size)
	if err != nil {
		return damaged(err)
	}
	var total, held uint64
	var cellParts []*zip.File
	for _, part := range archive.File {
		name, bytes := strings.ToLower(strings.ReplaceAll(part.Name, `\`, "/")), min(part.UncompressedSize64, MaxUnpackedBytes+1)
		if total += bytes; total > MaxUnpackedBytes {
			return errUnpackedSize
		}
		streams := name == "xl/sharedstrings.xml" || strings.HasPrefix(name, "xl/worksheets/sheet")
		if streams || strings.HasPrefix(name, "xl/worksheets/") && strings.HasSuffix(name, ".xml") {
			cellParts = append(cellParts, part)
		}
		if !streams || bytes <= streamedPartBytes {
			held += bytes
			if held > maxHeldBytes || bytes > maxHeldXMLBytes && !strings.HasPrefix(name, "xl/media/") {
				return errHeldParts
			}
		}
	}
	for _, part := range cellParts {
		if err := checkCells(ctx, part); err != nil {
			return err
		}
	}
	return nil
}

// checkCells reads a part through once, because excelize takes broken XML for
// the end of the sheet and puts no bound on one row.
func checkCells(ctx context.Context, part *zip.File) error {
	content, err := part.Open()
	if err != nil {
		return damaged(err)
	}
	defer func() { _ = content.Close() }()
	oneRow := &budget{content, maxRowBytes, errRowSize}
	decoder := xml.NewDecoder(oneRow)
	for texts, depth := 0, 0; ctx.Err() == nil; {
		token, err := decoder.Token()
		if errors.Is(err, io.EOF) {
			return nil
		} else if err != nil {
			return damaged(err)
		}
		switch element := token.(type) {
		case xml.StartElement:
			depth++
		case xml.EndElement:
			depth--
			if element.Name.Local == "si" {
				texts++
			}
			if texts > maxSharedTexts {
				return tooLarge("the workbook has over %d different texts", maxSharedTexts)
			}
			if element.Name.Local == "si" && depth == 1 || element.Name.Local == "row" && depth == 2 {
				oneRow.left = maxRowBytes
			}
		}
	}
	return ctx.Err()
}

// directoryBudget stops archive/zip from loading a list of millions of parts.
type directoryBudget struct {
	io.ReaderAt
	left int
}

func (b *directoryBudget) ReadAt(p []byte, offset int64) (int, error) {
	if b.left -= len(p); b.left < 0 {
		return 0, errHeldParts
	}
	return b.ReaderAt.ReadAt(p, offset)
}

// statementSheet finds the one sheet that has a known header.
func (w *workbook) statementSheet() (found table, h *header, err error) {
	err = errNotWorkbook
	for i, name := range w.file.GetSheetList() {
		candidate := sheet{w.file, name}
		candidateHeader, miss := findHeader(candidate)
		switch {
		case miss == nil && h != nil:
			return nil, nil, &Error{Cause: "more than one sheet holds a statement; upload each as a file of its own"}
		case miss == nil:
			found, h, err = candidate, candidateHeader, nil
		case i == 0 || errors.Is(err, errNoHeader):
			err = miss
		}
	}
	return found, h, err
}

type sheet struct {
	file *excelize.File
	name string
}

func (s sheet) rows() iter.Seq2[row, error] {
	return func(yield func(row, error) bool) {
		rows, err := s.file.Rows(s.name)
		if err != nil {
			yield(row{}, damaged(err))
			return
		}
		defer func() { _ = rows.Close() }()
		for number := 1; rows.Next(); number++ {
			cells, err := rows.Columns()
			if err != nil {
				yield(row{}, damaged(err))
				return
			}
			if len(cells) > maxColumns {
				yield(row{}, &Error{Row: number, Cause: "the row has over 1000 columns", tooLarge: true})
				return
			}
			if !yield(row{number: number, cells: cells}, nil) {
				return
			}
		}
		if err := rows.Error(); err != nil {
			yield(row{}, damaged(err))
		}
	}
}
