package statement

import (
	"errors"
	"regexp"
	"strconv"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"
)

const (
	maxIDLength          = 255
	maxDescriptionLength = 500
)

// clean trims a cell and makes it one line that PostgreSQL can store.
func clean(cell string) string {
	for i := range len(cell) {
		if cell[i] < ' ' || cell[i] > '~' {
			return strings.Join(strings.Fields(strings.Map(printable, norm.NFC.String(cell))), " ")
		}
	}
	return strings.TrimSpace(cell)
}

func printable(r rune) rune {
	switch {
	case unicode.IsSpace(r):
		return ' '
	case unicode.IsControl(r), r == '\ufeff', r == '\u200b':
		return -1
	}
	return r
}

// fold keeps only a name's letters and digits, in lower case, so that case,
// spacing and punctuation do not tell two spellings apart.
func fold(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, norm.NFKC.String(name))
}

func shorten(text string, bytes int) string {
	if len(text) <= bytes {
		return text
	}
	return strings.ToValidUTF8(text[:bytes], "")
}

// A mark or a plus sign is required because 1E2345678901 is a good hex reference.
var scientificID = regexp.MustCompile(`^(\d)(?:[.,](\d+)[eE]\+?|[eE]\+)(\d+)$`)

// parseID undoes what a spreadsheet did to an id, where no digit was lost.
func parseID(text string) (string, error) {
	text = strings.TrimPrefix(text, "'")
	switch {
	case len(text) > maxIDLength:
		return "", errors.New("is too long to be an id")
	case text == "#N/A" || text == "#REF!" || text == "#VALUE!" || text == "#NAME?" || text == "#NUM!":
		return "", errors.New("holds a spreadsheet error in place of an id; upload the file as downloaded")
	case text == "" || !isDigit(text[0]) || !strings.ContainsAny(text, ".,+"):
		return text, nil
	}
	if parts := scientificID.FindStringSubmatch(text); parts != nil {
		if exponent, _ := strconv.Atoi(parts[3]); exponent != len(parts[2]) || exponent >= floatDigits {
			return "", errors.New("a spreadsheet has turned this id into scientific notation and lost digits; upload the file as downloaded")
		}
		return parts[1] + parts[2], nil
	}
	if mark := strings.IndexAny(text, ".,"); mark > 0 && allDigits(text[:mark]) && (text[mark+1:] == "0" || text[mark+1:] == "00") {
		return text[:mark], nil
	}
	if groupedID.MatchString(text) {
		return strings.NewReplacer(",", "", ".", "").Replace(text), nil
	}
	return text, nil
}

var groupedID = regexp.MustCompile(`^[1-9]\d{0,2}(?:(?:,\d{3})+|(?:\.\d{3})+)$`)

func isDigit(b byte) bool { return b >= '0' && b <= '9' }

func allDigits(text string) bool {
	for i := range len(text) {
		if !isDigit(text[i]) {
			return false
		}
	}
	return true
}
