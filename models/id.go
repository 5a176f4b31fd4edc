package models

import (
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"strings"

	"github.com/google/uuid"
)

// The prefixes that tell a reader what an id names.
const (
	PaymentPrefix     = "pay_"
	RefundPrefix      = "re_"
	EventPrefix       = "evt_"
	DiscrepancyPrefix = "dis_"
	StatusTokenPrefix = "st_"
)

// MaxKeyLength bounds an idempotency key.
const MaxKeyLength = 255

// ParseKey reads an Idempotency-Key header, bare or in double quotes.
func ParseKey(header string) (string, error) {
	key := header
	if len(key) >= 2 && key[0] == '"' && key[len(key)-1] == '"' {
		key = key[1 : len(key)-1]
	}
	if key == "" || len(key) > MaxKeyLength || strings.ContainsFunc(key, func(r rune) bool { return r < ' ' || r > '~' }) {
		return "", errors.New("must be 1 to 255 printable ASCII characters")
	}
	return key, nil
}

// PaymentID is the payment that a key names. Being derived, it makes the
// primary key the idempotency constraint and gives the gateway the same
// reference on every try.
func PaymentID(account uuid.UUID, key string) uuid.UUID { return derive(account, "payment", key) }

// RefundID is the refund that a key names.
func RefundID(account uuid.UUID, key string) uuid.UUID { return derive(account, "refund", key) }

// derive hashes its parts to a UUID marked version 4, the only kind that MTN accepts.
func derive(scope uuid.UUID, parts ...string) uuid.UUID {
	input := append(make([]byte, 0, 256), scope[:]...)
	for _, part := range parts {
		input = append(binary.AppendUvarint(input, uint64(len(part))), part...)
	}
	sum := sha256.Sum256(input)
	id := uuid.UUID(sum[:16])
	id[6] = id[6]&0x0f | 0x40
	id[8] = id[8]&0x3f | 0x80
	return id
}

// Hex is an id as 32 lower-case hex digits.
func Hex(id uuid.UUID) string { return hex.EncodeToString(id[:]) }

// ShortReference is an id cut to the 12 characters that M-Pesa allows.
func ShortReference(id uuid.UUID) string { return strings.ToUpper(Hex(id)[:12]) }

// ParseID reads an id with its prefix, as the API shows it.
func ParseID(prefix, text string) (uuid.UUID, bool) {
	digits, found := strings.CutPrefix(text, prefix)
	id, err := uuid.Parse(digits)
	return id, found && len(digits) == 32 && err == nil
}

// ParseReference reads an id in any form that a gateway is given: with its
// prefix, as 32 hex digits or as a dashed UUID.
func ParseReference(text string) (uuid.UUID, bool) {
	id, err := uuid.Parse(strings.TrimPrefix(strings.TrimPrefix(text, PaymentPrefix), RefundPrefix))
	if err != nil {
		return uuid.Nil, false
	}
	return id, true
}
