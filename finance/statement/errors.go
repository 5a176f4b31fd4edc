package statement

import (
	"errors"
	"fmt"
	"strings"
)

// ErrTooLarge is wrapped by the *Error for a file past a limit.
var ErrTooLarge = errors.New("statement too large")

// Error is a fault in a file or its options, in words for the uploader. It
// never repeats a cell's content.
type Error struct {
	Row    int    // from 1; 0 if the fault is not in one row
	Column string // as the file names it
	Option string // the option that is wrong, or that would settle the doubt
	Cause  string

	tooLarge bool
}

func (e *Error) Error() string {
	var place []string
	if e.Row > 0 {
		place = append(place, fmt.Sprintf("row %d", e.Row))
	}
	if e.Column != "" {
		place = append(place, fmt.Sprintf("column %q", e.Column))
	}
	if len(place) == 0 {
		return e.Cause
	}
	return strings.Join(place, ", ") + ": " + e.Cause
}

// Is makes errors.Is find ErrTooLarge.
func (e *Error) Is(target error) bool { return e.tooLarge && target == ErrTooLarge }

func tooLarge(format string, args ...any) *Error {
	return &Error{Cause: fmt.Sprintf(format, args...) + "; download a shorter period", tooLarge: true}
}
