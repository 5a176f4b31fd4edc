package finance

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"github.com/payonce/payonce/models"
)

// checkText refuses what the database cannot hold. It takes fields' names and values in turn.
func checkText(fields ...string) error {
	var bad models.FieldErrors
	for field := range slices.Chunk(fields, 2) {
		bad.Text(field[0], field[1])
	}
	return bad.Err()
}

func publicID(prefix string, id uuid.NullUUID) *string {
	if !id.Valid {
		return nil
	}
	return new(prefix + models.Hex(id.UUID))
}

// shownTime is an instant as precise as the API shows it.
func shownTime(t time.Time) time.Time { return t.UTC().Truncate(time.Millisecond) }
