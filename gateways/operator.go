package gateways

import "strings"

// OperatorName is the one spelling of a mobile operator: its first word in
// lower case, so that "MTN", "mtn" and "MTN Zambia" agree.
func OperatorName(carrier string) string {
	first, _, _ := strings.Cut(strings.TrimSpace(carrier), " ")
	return strings.ToLower(first)
}
