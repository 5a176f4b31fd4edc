package main

import (
	"io"
	"net/http"
	"strings"
	"sync"
	"unicode"

	tracepb "go.opentelemetry.io/proto/otlp/trace/v1"
	"google.golang.org/protobuf/proto"
	"google.golang.org/protobuf/reflect/protoreflect"

	"github.com/payonce/payonce/sandbox"
)

const (
	inLogs    = "logs"
	inMetrics = "metrics"
	inTraces  = "traces"

	// Every idempotency key starts with keyPrefix, and every payment carries the card number.
	keyPrefix         = "drill-key-"
	plantedCardNumber = "4242 4242 4242 4242"
	nationalDigits    = 9
)

// leakScanner reads everything that the replicas tell their operators.
type leakScanner struct {
	mu      sync.Mutex
	secrets []string
	words   map[string]bool // the many secrets that are one word long
	phones  map[string]bool // national numbers
	scanned map[string]int  // bytes, by channel
	found   []string
}

func newLeakScanner() *leakScanner {
	return &leakScanner{
		words: map[string]bool{}, phones: map[string]bool{}, scanned: map[string]int{},
		secrets: []string{
			keyPrefix, plantedCardNumber, "@example.com", "pm_card_", "_secret_sandbox", "sandbox-token-", "/paystack/page/",
			sandbox.StripeSecretKey, sandbox.StripeWebhookSecret, sandbox.PaystackSecretKey, sandbox.PawaPayToken,
			sandbox.MTNCollectionSubscriptionKey, sandbox.MTNCollectionKey, sandbox.MTNDisbursementSubscriptionKey, sandbox.MTNDisbursementKey,
			sandbox.AirtelClientSecret, sandbox.MPesaPasskey, sandbox.MPesaConsumerSecret, sandbox.MPesaSecurityCredential,
		},
	}
}

func (l *leakScanner) forbid(secret string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.secrets = append(l.secrets, secret)
}

func (l *leakScanner) forbidWord(word string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.words[word] = true
}

func (l *leakScanner) forbidPhone(phone string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.phones[national(phone)] = true
}

func national(phone string) string { return phone[max(0, len(phone)-nationalDigits):] }

func (l *leakScanner) scan(channel, text string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.scanned[channel] += len(text)
	for _, secret := range l.secrets {
		if strings.Contains(text, secret) {
			l.found = append(l.found, channel+" hold "+secret)
		}
	}
	// A point stays in its word, so that a metric's fraction is not read as a number.
	for word := range strings.FieldsFuncSeq(text, func(r rune) bool {
		return r != '_' && r != '.' && !unicode.IsLetter(r) && !unicode.IsDigit(r)
	}) {
		word = strings.TrimRight(word, ".")
		number := len(word) >= nationalDigits && strings.Trim(word, "0123456789") == ""
		if l.words[word] || strings.HasPrefix(word, "st_") || number && (l.phones[national(word)] || isCardLike(word)) {
			l.found = append(l.found, channel+" hold "+word)
		}
	}
}

// isCardLike applies a card number's length and its Luhn check digit.
func isCardLike(digits string) bool {
	sum := 0
	for i, digit := range digits {
		value := int(digit - '0')
		if (len(digits)-i)%2 == 0 {
			value = value*2%10 + value*2/10
		}
		sum += value
	}
	return len(digits) >= 13 && len(digits) <= 19 && sum%10 == 0
}

// collectTraces is an OTLP/HTTP endpoint. An export request has the layout of TracesData.
func (l *leakScanner) collectTraces(w http.ResponseWriter, r *http.Request) {
	var traces tracepb.TracesData
	body, err := io.ReadAll(r.Body)
	if err != nil || proto.Unmarshal(body, &traces) != nil {
		w.WriteHeader(http.StatusBadRequest)
		return
	}
	var text strings.Builder
	writeStrings(&text, traces.ProtoReflect())
	l.scan(inTraces, text.String())
}

func writeStrings(text *strings.Builder, value any) {
	switch value := value.(type) {
	case string:
		text.WriteString(value)
		text.WriteByte('\n')
	case protoreflect.List:
		for i := range value.Len() {
			writeStrings(text, value.Get(i).Interface())
		}
	case protoreflect.Message:
		value.Range(func(_ protoreflect.FieldDescriptor, field protoreflect.Value) bool {
			writeStrings(text, field.Interface())
			return true
		})
	}
}

func (l *leakScanner) report(v *verdict) {
	l.mu.Lock()
	defer l.mu.Unlock()
	for _, leak := range l.found {
		v.fault(leaks, "%s", leak)
	}
	for _, channel := range []string{inLogs, inMetrics, inTraces} {
		if l.scanned[channel] == 0 {
			v.fault(leaks, "there were no %s to search", channel)
		}
	}
}
