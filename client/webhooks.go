package client

import (
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	standardwebhooks "github.com/standard-webhooks/standard-webhooks/libraries/go"
)

const maxWebhookBytes = 1 << 20

// WebhookVerifier tells payonce's deliveries from anyone else's.
type WebhookVerifier struct {
	secrets []*standardwebhooks.Webhook
}

// NewWebhookVerifier takes an endpoint's whsec_ secret or, during a rotation, both of them.
func NewWebhookVerifier(secrets ...string) (*WebhookVerifier, error) {
	if len(secrets) == 0 {
		return nil, errors.New("payonce: a webhook secret is needed")
	}
	verifier := &WebhookVerifier{}
	for _, secret := range secrets {
		webhook, err := standardwebhooks.NewWebhook(strings.TrimSpace(secret))
		if err != nil {
			return nil, fmt.Errorf("payonce: read the webhook secret: %w", err)
		}
		verifier.secrets = append(verifier.secrets, webhook)
	}
	return verifier, nil
}

// Verify returns the event in body, exactly as received, if it was signed
// with one of the secrets within 5 minutes of now.
func (v *WebhookVerifier) Verify(body []byte, header http.Header) (*Event, error) {
	err := standardwebhooks.ErrEmptySecret
	for _, secret := range v.secrets {
		if err = secret.Verify(body, header); err == nil {
			break
		}
	}
	if err != nil {
		return nil, fmt.Errorf("payonce: verify the webhook: %w", err)
	}
	var event Event
	if err := json.Unmarshal(body, &event); err != nil {
		return nil, fmt.Errorf("payonce: read the webhook: %w", err)
	}
	return &event, nil
}

// VerifyRequest reads at most 1 MiB of r's body and verifies it.
func (v *WebhookVerifier) VerifyRequest(r *http.Request) (*Event, error) {
	body, err := io.ReadAll(http.MaxBytesReader(nil, r.Body, maxWebhookBytes))
	if err != nil {
		return nil, fmt.Errorf("payonce: read the webhook: %w", err)
	}
	return v.Verify(body, r.Header)
}
