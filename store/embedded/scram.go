package embedded

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"fmt"
)

// scramVerifier is a password as PostgreSQL stores it (RFC 5802), with one
// iteration. Its usual 4,096 would cost every new connection milliseconds, and
// add nothing to a password of 128 random bits.
func scramVerifier(password string) string {
	mac := func(key []byte, message string) []byte {
		h := hmac.New(sha256.New, key)
		h.Write([]byte(message))
		return h.Sum(nil)
	}
	salt, encode := rand.Text(), base64.StdEncoding.EncodeToString
	salted := mac([]byte(password), salt+"\x00\x00\x00\x01")
	storedKey := sha256.Sum256(mac(salted, "Client Key"))
	return fmt.Sprintf("SCRAM-SHA-256$1:%s$%s:%s", encode([]byte(salt)), encode(storedKey[:]), encode(mac(salted, "Server Key")))
}
