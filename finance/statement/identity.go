package statement

import (
	"fmt"
	"hash/maphash"
	"strings"

	"github.com/payonce/payonce/models"
)

// seenLines remembers a file's keys as hashes, at about 30 bytes a line.
type seenLines struct {
	seed    maphash.Seed
	figures map[uint64]uint64 // a key to its line's figures, or to a count of look-alikes
}

func newSeenLines() seenLines { return seenLines{maphash.MakeSeed(), map[uint64]uint64{}} }

// identify sets a line's key, and reports false if the file has had the line
// before. Keys leave out whatever saving the file again may change: seconds,
// zone, spelling and row order.
func (r *reading) identify(row row, line *models.StatementLine, written stamp) (fresh bool, err error) {
	id, _ := parseID(r.text(row, r.layout.rowID)) // readIDs has checked it
	if id == "" {
		// Nothing tells such rows apart, so the second of a minute is taken for a second event.
		likeness := fmt.Sprintf("%s/%d-%d-%d/%d/%s%s/%s", line.Kind, written.year, written.month, written.day, written.seconds/60,
			line.Currency, line.Gross.Sub(line.Fee), strings.ToLower(line.Reference+line.GatewayID+line.Receipt+line.RefundID))
		hash := maphash.String(r.seen.seed, likeness)
		r.seen.figures[hash]++
		line.Key = fmt.Sprintf("%s/%d", likeness, r.seen.figures[hash])
		return true, nil
	}
	line.Key = id + r.keySuffix(row, line)
	type figures struct {
		kind       models.LineKind
		currency   string
		gross, fee int64
		minute     int64
	}
	hash := maphash.String(r.seen.seed, line.Key)
	now := maphash.Comparable(r.seen.seed, figures{
		line.Kind, line.Currency, line.Gross.CoefficientInt64(), line.Fee.CoefficientInt64(), line.At.Unix() / 60,
	})
	before, repeated := r.seen.figures[hash]
	if !repeated {
		r.seen.figures[hash] = now
		return true, nil
	}
	if before != now {
		return false, r.fault(row, r.layout.rowID, "an earlier row has this id with another amount or time")
	}
	r.tally.repeated.note(row.number)
	return false, nil
}

func (r *reading) keySuffix(row row, line *models.StatementLine) string {
	switch {
	case line.Kind == models.LineUnpaid: // a later file may show the same attempt paid
		return "/unpaid"
	case !r.layout.sharedID || line.Kind == models.LineCollection:
		return ""
	}
	return fmt.Sprintf("/%s/%s", fold(r.text(row, r.layout.rules[0].field)), line.Gross.Sub(line.Fee))
}
