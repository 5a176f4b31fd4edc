package export

import (
	"archive/zip"
	"bufio"
	"compress/flate"
	"encoding/xml"
	"fmt"
	"io"
	"iter"
	"regexp"
	"strconv"
	"strings"
	"time"
)

// maxSheetRows is Excel's limit, with the header. A longer table goes on in another sheet.
const maxSheetRows = 1 << 20

const (
	schemas       = "http://schemas.openxmlformats.org/"
	mainSpace     = `xmlns="` + schemas + `spreadsheetml/2006/main"`
	relationships = schemas + "officeDocument/2006/relationships"
	partType      = "application/vnd.openxmlformats-officedocument.spreadsheetml."

	sheetStart = xml.Header + `<worksheet ` + mainSpace + `><sheetViews><sheetView workbookViewId="0">` +
		`<pane ySplit="1" topLeftCell="A2" activePane="bottomLeft" state="frozen"/></sheetView></sheetViews>` +
		`<cols><col min="1" max="%d" width="20" customWidth="1"/></cols><sheetData>`
	sheetEnd = `</sheetData></worksheet>`
)

// A cell's style is its place in cellFormats, plus one. Text has a format too, so that editing it cannot make it a formula.
var cellFormats = []string{"@", "yyyy-mm-dd", "yyyy-mm-dd hh:mm:ss", "#,##0", "#,##0.0", "#,##0.00", "#,##0.000", "#,##0.0000"}

const (
	textStyle = iota + 1
	dateStyle
	timeStyle
	wholeStyle // then one for each number of decimals
)

// workbook writes each row as it comes. excelize would send nothing until it
// had them all, and a month can have millions.
type workbook struct {
	zip    *zip.Writer
	sheet  *bufio.Writer // keeps its first error, so only a row's last write is checked
	sheets int
	rows   int // in this sheet
}

func writeWorkbook(w io.Writer, name string, header []any, rows iter.Seq2[[]any, error], sheetRows int) error {
	b := &workbook{zip: zip.NewWriter(w)}
	b.zip.RegisterCompressor(zip.Deflate, func(out io.Writer) (io.WriteCloser, error) { return flate.NewWriter(out, flate.BestSpeed) })
	if err := b.nextSheet(header); err != nil {
		return err
	}
	for cells, err := range rows {
		if err == nil && b.rows == sheetRows {
			err = b.nextSheet(header)
		}
		if err != nil {
			return err
		}
		if err := b.writeRow(cells); err != nil {
			return err
		}
	}
	if err := b.endSheet(); err != nil {
		return err
	}
	for _, part := range b.parts(name) {
		out, err := b.zip.Create(part[0])
		if err == nil {
			_, err = io.WriteString(out, xml.Header+part[1])
		}
		if err != nil {
			return err
		}
	}
	return b.zip.Close()
}

func (b *workbook) nextSheet(header []any) error {
	if err := b.endSheet(); err != nil {
		return err
	}
	b.sheets, b.rows = b.sheets+1, 0
	out, err := b.zip.Create(fmt.Sprintf("xl/worksheets/sheet%d.xml", b.sheets))
	if err != nil {
		return err
	}
	b.sheet = bufio.NewWriterSize(out, 64<<10)
	fmt.Fprintf(b.sheet, sheetStart, len(header))
	return b.writeRow(header)
}

func (b *workbook) endSheet() error {
	if b.sheet == nil {
		return nil
	}
	fmt.Fprint(b.sheet, sheetEnd)
	return b.sheet.Flush()
}

func (b *workbook) writeRow(cells []any) error {
	b.rows++
	fmt.Fprintf(b.sheet, `<row r="%d">`, b.rows)
	for _, cell := range cells {
		switch cell := cell.(type) {
		case string:
			fmt.Fprintf(b.sheet, `<c s="%d" t="inlineStr"><is><t xml:space="preserve">`, textStyle)
			_ = xml.EscapeText(b.sheet, []byte(escapeCodes(cell)))
			fmt.Fprint(b.sheet, `</t></is></c>`)
		case Number:
			_, decimals, _ := strings.Cut(string(cell), ".")
			b.writeNumber(min(wholeStyle+len(decimals), len(cellFormats)), string(cell))
		case Date:
			day, _ := time.Parse(time.DateOnly, string(cell))
			b.writeNumber(dateStyle, serial(day))
		case time.Time:
			b.writeNumber(timeStyle, serial(cell))
		default:
			fmt.Fprint(b.sheet, `<c/>`)
		}
	}
	_, err := b.sheet.WriteString(`</row>`)
	return err
}

func (b *workbook) writeNumber(style int, value string) {
	fmt.Fprintf(b.sheet, `<c s="%d"><v>%s</v></c>`, style, value)
}

// serial is the time on t's own clock, in days since 30 December 1899. It drops
// fractions of a second, which a spreadsheet could round up into the next day.
func serial(t time.Time) string {
	const daysTo1970, day = 25569, 24 * 60 * 60
	_, offset := t.Zone()
	return strconv.FormatFloat(daysTo1970+float64(t.Unix()+int64(offset))/day, 'f', -1, 64)
}

var needsCode = regexp.MustCompile(`_x|[\x00-\x08\x0B\x0C\x0E-\x1F]`)

// escapeCodes writes what XML cannot hold as _xHHHH_, and protects text that looks like such a code.
func escapeCodes(text string) string {
	if !strings.Contains(text, "_x") && !strings.ContainsFunc(text, func(r rune) bool { return r < ' ' }) {
		return text
	}
	return needsCode.ReplaceAllStringFunc(text, func(found string) string { return fmt.Sprintf("_x%04X_%s", found[0], found[1:]) })
}

// parts are the names and contents of the files that tie the sheets together.
func (b *workbook) parts(name string) [][2]string {
	var types, sheets, links, formats, styles strings.Builder
	for i := 1; i <= b.sheets; i++ {
		title := name
		if i > 1 {
			title += " " + strconv.Itoa(i)
		}
		fmt.Fprintf(&types, `<Override PartName="/xl/worksheets/sheet%d.xml" ContentType="%sworksheet+xml"/>`, i, partType)
		fmt.Fprintf(&sheets, `<sheet name="%s" sheetId="%d" r:id="rId%[2]d"/>`, title, i)
		fmt.Fprintf(&links, `<Relationship Id="rId%d" Type="%s/worksheet" Target="worksheets/sheet%[1]d.xml"/>`, i, relationships)
	}
	for i, code := range cellFormats {
		const firstCustomFormat = 164
		fmt.Fprintf(&formats, `<numFmt numFmtId="%d" formatCode="%s"/>`, firstCustomFormat+i, code)
		fmt.Fprintf(&styles, `<xf numFmtId="%d" fontId="0" fillId="0" borderId="0" xfId="0" applyNumberFormat="1"/>`, firstCustomFormat+i)
	}
	const linksStart, plain = `<Relationships xmlns="` + schemas + `package/2006/relationships">`, `<xf numFmtId="0" fontId="0" fillId="0" borderId="0"/>`
	return [][2]string{
		{"[Content_Types].xml", `<Types xmlns="` + schemas + `package/2006/content-types">` +
			`<Default Extension="rels" ContentType="application/vnd.openxmlformats-package.relationships+xml"/>` +
			`<Override PartName="/xl/workbook.xml" ContentType="` + partType + `sheet.main+xml"/>` +
			`<Override PartName="/xl/styles.xml" ContentType="` + partType + `styles+xml"/>` + types.String() + `</Types>`},
		{"_rels/.rels", linksStart + `<Relationship Id="rId1" Type="` + relationships + `/officeDocument" Target="xl/workbook.xml"/></Relationships>`},
		{"xl/workbook.xml", `<workbook ` + mainSpace + ` xmlns:r="` + relationships + `"><bookViews><workbookView/></bookViews><sheets>` +
			sheets.String() + `</sheets></workbook>`},
		{"xl/_rels/workbook.xml.rels", linksStart + links.String() +
			`<Relationship Id="styles" Type="` + relationships + `/styles" Target="styles.xml"/></Relationships>`},
		{"xl/styles.xml", `<styleSheet ` + mainSpace + `><numFmts>` + formats.String() + `</numFmts>` +
			`<fonts><font><sz val="11"/><name val="Calibri"/></font></fonts>` +
			`<fills><fill><patternFill patternType="none"/></fill><fill><patternFill patternType="gray125"/></fill></fills>` +
			`<borders><border/></borders><cellStyleXfs>` + plain + `</cellStyleXfs><cellXfs>` + plain + styles.String() + `</cellXfs>` +
			`<cellStyles><cellStyle name="Normal" xfId="0" builtinId="0"/></cellStyles></styleSheet>`},
	}
}
