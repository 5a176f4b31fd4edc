package console

import (
	"net/http"
	"strings"
)

// notices follow a redirect. The link carries only the name, so nobody can put words on a page.
var notices = map[string]string{
	"signed-out":      "You are signed out.",
	"session-ended":   "Your session has ended. Sign in again to carry on.",
	"changed":         "The gateway had news. The timeline shows what changed.",
	"unchanged":       "The gateway answered, and nothing has changed.",
	"unanswered":      "The gateway did not answer. payonce will keep asking.",
	"resolved":        "The discrepancy is resolved.",
	"imported":        "The statement is imported.",
	"imported-before": "This file was imported before, so nothing was added. This is that import.",
	"voided":          "The import is void. Its lines no longer count.",
	"signed-off":      "The period is signed off.",
}

// plainWords are for the API's names that do not read well by themselves.
var plainWords = map[string]string{
	"requires_action": "Needs action",
	"awaiting_payer":  "Waiting for the payer",
	"gateway_only":    "Only at the gateway",
	"ours_only":       "Only in our books",
	"request":         "Merchant's request",
	"reply":           "Gateway's reply",
	"poll":            "Status check",
	"api":             "API",
	"unknown":         "Only at the gateway",
	"live":            "Imported",
	"csv":             "CSV",
	"xlsx":            "XLSX",
}

// words turns one of the API's names into a label.
func words(name any) string {
	raw := text(name)
	if plain, found := plainWords[raw]; found || raw == "" {
		return plain
	}
	letters := []rune(strings.ReplaceAll(raw, "_", " "))
	return strings.ToUpper(string(letters[0])) + string(letters[1:])
}

func errorTitle(status int) string {
	switch {
	case status == http.StatusNotFound:
		return "Not found"
	case status >= http.StatusInternalServerError:
		return "That did not work"
	}
	return "That cannot be done"
}
