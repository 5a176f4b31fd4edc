package sandbox

import (
	"crypto/hmac"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"hash"
	"regexp"
	"strings"
	"time"

	"github.com/shopspring/decimal"
)

var (
	amountPattern = regexp.MustCompile(`^\d{1,18}(\.\d{1,4})?$`)
	uuidV4Pattern = regexp.MustCompile(`(?i)^[0-9a-f]{8}-[0-9a-f]{4}-4[0-9a-f]{3}-[89ab][0-9a-f]{3}-[0-9a-f]{12}$`)
)

// parseAmount reads a plain decimal above zero.
func parseAmount(text string) (decimal.Decimal, bool) {
	if !amountPattern.MatchString(text) {
		return decimal.Zero, false
	}
	amount := decimal.RequireFromString(text)
	return amount, amount.IsPositive()
}

func isDigits(text string) bool { return text != "" && strings.Trim(text, "0123456789") == "" }

// scalar is a JSON member that a gateway takes as a string or as a number.
type scalar string

func (s *scalar) UnmarshalJSON(data []byte) error {
	if data[0] == '"' || string(data) == "null" {
		return json.Unmarshal(data, (*string)(s))
	}
	return json.Unmarshal(data, (*json.Number)(s))
}

func (c *call) decode(into any) bool { return json.Unmarshal(c.body, into) == nil }

func (c *call) bearer() string {
	token, isBearer := strings.CutPrefix(c.Header.Get("Authorization"), "Bearer ")
	if !isBearer {
		return ""
	}
	return token
}

func (c *call) hasBasicAuth(user, password string) bool {
	gotUser, gotPassword, _ := c.BasicAuth()
	return gotUser == user && gotPassword == password
}

type accessToken struct {
	scope   string
	expires time.Time
}

func (g *gateway) issueToken(scope string, lifetime time.Duration) string {
	token := "sandbox-token-" + rand.Text()
	g.tokens[token] = accessToken{scope, time.Now().Add(lifetime)}
	g.tokensMade++
	return token
}

func (g *gateway) admits(c *call, scope string) bool {
	token := g.tokens[c.bearer()]
	return token.scope == scope && time.Now().Before(token.expires)
}

// signature is a hex HMAC. A forger does not know the secret.
func signature(algorithm func() hash.Hash, secret string, forged bool, text []byte) string {
	if forged {
		secret = ""
	}
	mac := hmac.New(algorithm, []byte(secret))
	mac.Write(text)
	return hex.EncodeToString(mac.Sum(nil))
}

// page renders at most limit items from offset on.
func page[T, Row any](items []T, offset, limit int, render func(T) Row) []Row {
	items = items[min(max(offset, 0), len(items)):]
	rendered := []Row{}
	for _, item := range items[:min(max(limit, 0), len(items))] {
		rendered = append(rendered, render(item))
	}
	return rendered
}
