package statement

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
)

// A row that shares this many names with a layout is taken for its header.
const minKnownNames = 3

var errNoHeader = &Error{Cause: fmt.Sprintf("no header of a known layout is in the first %d rows; upload the gateway's file as "+
	"downloaded, or one with the columns date, type, amount, currency and reference", maxTitleRows)}

var totalLabel = regexp.MustCompile(`^(?:(?:grand|sub)?totals?|sum)(?:[a-z]{3})?$`) // and perhaps a currency

// header ties a layout's fields to a file's columns.
type header struct {
	layout  *layout
	row     int
	names   []string
	folded  []string
	columns [fieldCount][]int
	titles  [][]string // the rows above it
}

func findHeader(t table) (*header, error) {
	var titles [][]string
	var nearest error = errNoHeader
	nearestScore := 0
	for r, err := range t.rows() {
		if r.number > maxTitleRows {
			break
		}
		if err != nil && r.number == 0 {
			return nil, err
		}
		if err != nil || len(r.cells) > maxColumns {
			continue
		}
		h := &header{row: r.number, titles: titles}
		for _, cell := range r.cells {
			h.names, h.folded = append(h.names, shorten(clean(cell), maxIDLength)), append(h.folded, fold(cell))
		}
		if score := h.chooseLayout(); score >= minKnownNames {
			err := h.bind()
			if err == nil {
				return h, nil
			}
			if score > nearestScore {
				nearest, nearestScore = err, score
			}
		}
		titles = append(titles, h.names)
	}
	return nil, nearest
}

func (h *header) chooseLayout() (best int) {
	for _, l := range layouts {
		known := map[string]bool{}
		note := func(names []string) {
			for _, name := range names {
				if name = fold(name); slices.Contains(h.folded, name) {
					known[name] = true
				}
			}
		}
		note(l.also)
		for _, names := range l.columns {
			note(names)
		}
		if len(known) > best {
			best, h.layout = len(known), l
		}
	}
	return best
}

func (h *header) bind() error {
	for f := range fieldCount {
		for _, name := range h.layout.columns[f] {
			before, folded := len(h.columns[f]), fold(name)
			for i := range h.folded {
				if h.folded[i] == folded {
					h.columns[f] = append(h.columns[f], i)
				}
			}
			if len(h.columns[f]) > before+1 && f != fieldCurrency {
				return &Error{Row: h.row, Column: name, Cause: "two columns have this name; remove one"}
			}
		}
	}
	for _, f := range h.layout.required {
		if !h.has(f) {
			return &Error{Row: h.row, Column: h.layout.columns[f][0], Cause: "this column is missing, and the " + h.layout.Name + " layout needs it"}
		}
	}
	return nil
}

func (h *header) has(f field) bool { return len(h.columns[f]) > 0 }

// cell is a field's text in a row and the column that it came from, or -1.
func (h *header) cell(r row, f field) (text string, column int) {
	for _, i := range h.columns[f] {
		if text = r.at(i); text != "" {
			return text, i
		}
	}
	if h.has(f) {
		return "", h.columns[f][0]
	}
	return "", -1
}

func (h *header) text(r row, f field) string {
	text, _ := h.cell(r, f)
	return text
}

func (r row) at(column int) string {
	if column >= len(r.cells) {
		return ""
	}
	return clean(r.cells[column])
}

// fault is an error in the cell that holds a field.
func (h *header) fault(r row, f field, cause string) *Error {
	err := &Error{Row: r.number, Cause: cause}
	if _, column := h.cell(r, f); column >= 0 {
		err.Column = h.names[column]
	}
	return err
}

// decoration reports whether a row is a total that someone added, or the
// header again where two downloads were joined. Neither has a date.
func (h *header) decoration(r row) bool {
	text, column := h.cell(r, fieldTime)
	if strings.ContainsAny(text, "0123456789") {
		return false
	}
	if fold(text) == h.folded[column] {
		return true
	}
	// Any other word in the row makes it a real one that has lost its date.
	words := strings.Map(func(r rune) rune {
		if r >= '0' && r <= '9' {
			return -1
		}
		return r
	}, fold(strings.Join(r.cells, "")))
	return totalLabel.MatchString(words)
}

// title returns the cells that follow a label in the rows above the header.
func (h *header) title(label string) []string {
	for _, cells := range h.titles {
		if i := slices.IndexFunc(cells, func(cell string) bool { return fold(cell) == label }); i >= 0 {
			return slices.DeleteFunc(slices.Clone(cells[i+1:]), func(cell string) bool { return cell == "" })
		}
	}
	return nil
}
