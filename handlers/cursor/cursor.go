// Package cursor carries a place in a list through a URL, for the API and the console.
package cursor

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
)

// New encodes a place.
func New(place any) string {
	encoded, _ := json.Marshal(place) // places hold only numbers, times and ids
	return base64.RawURLEncoding.EncodeToString(encoded)
}

// Read fills place from a cursor made by New, and reports whether it could. An empty cursor leaves it alone.
func Read(cursor string, place any) bool {
	if cursor == "" {
		return true
	}
	encoded, err := base64.RawURLEncoding.DecodeString(cursor)
	decoder := json.NewDecoder(bytes.NewReader(encoded))
	decoder.DisallowUnknownFields() // another list's cursor would start this one again
	return err == nil && decoder.Decode(place) == nil
}
