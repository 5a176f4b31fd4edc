package airtel

import (
	"bytes"
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hmac"
	"crypto/rand"
	"crypto/rsa"
	"crypto/sha256"
	"crypto/x509"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

const keyLifetime = 10 * time.Minute

type fetchedKey struct {
	*rsa.PublicKey
	at time.Time
}

type signingKey = atomic.Pointer[fetchedKey]

func (d *driver) publicKey(ctx context.Context) (*rsa.PublicKey, error) {
	if held := d.key.Load(); held != nil && d.now().Sub(held.at) < keyLifetime {
		return held.PublicKey, nil
	}
	answer, err := d.do(ctx, gateways.Get("/v1/rsa/encryption-keys"))
	if err != nil {
		return nil, fmt.Errorf("get the signing key: %w", err)
	}
	der, _ := base64.StdEncoding.DecodeString(answer.Data.Key)
	parsed, _ := x509.ParsePKIXPublicKey(der)
	key, ok := parsed.(*rsa.PublicKey)
	if !ok {
		return nil, fmt.Errorf("the gateway gave no RSA signing key (HTTP %d)", answer.httpStatus)
	}
	d.key.Store(&fetchedKey{key, d.now()})
	return key, nil
}

// sign adds the body encrypted under a one-time AES key, and that key encrypted for Airtel.
func (d *driver) sign(ctx context.Context, r gateways.Request) (gateways.Request, error) {
	public, err := d.publicKey(ctx)
	if err != nil {
		return r, fmt.Errorf("%w: %w", gateways.ErrUnsent, err)
	}
	secret := make([]byte, 32+aes.BlockSize)
	_, _ = rand.Read(secret)
	key, iv := secret[:32], secret[32:]
	block, _ := aes.NewCipher(key) // fails only for a key of another size

	padding := aes.BlockSize - len(r.Body)%aes.BlockSize
	sealed := slices.Concat(r.Body, bytes.Repeat([]byte{byte(padding)}, padding))
	cipher.NewCBCEncrypter(block, iv).CryptBlocks(sealed, sealed)

	encode := base64.StdEncoding.EncodeToString
	wrapped, err := rsa.EncryptPKCS1v15(rand.Reader, public, []byte(encode(key)+":"+encode(iv))) //nolint:staticcheck // Airtel's scheme
	if err != nil {
		return r, fmt.Errorf("%w: %w", gateways.ErrUnsent, err)
	}
	return r.With("X-Signature", encode(sealed)).With("X-Key", encode(wrapped)), nil
}

// ReadWebhook gives no evidence even when the hash verifies: a callback has no amount and may not be final.
func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	var callback struct {
		Transaction json.RawMessage `json:"transaction"`
		Hash        string          `json:"hash"`
	}
	var transaction struct {
		ID     gateways.Text `json:"id"`
		Status string        `json:"status_code"`
	}
	if !gateways.Decode(w.Body, &callback) || !gateways.Decode(callback.Transaction, &transaction) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	if d.CallbackKey != "" && !d.hashVerifies(callback.Transaction, callback.Hash) {
		return gateways.Notice{}, gateways.ErrBadSignature
	}
	return gateways.Notice{
		PaymentID: transaction.ID.Reference(), Signed: d.CallbackKey != "",
		Hint: models.Hint{Paid: transaction.Status == "TS"},
	}, nil
}

// hashVerifies tries each text that Airtel's own samples hash.
func (d *driver) hashVerifies(transaction []byte, hash string) bool {
	var compact bytes.Buffer
	_ = json.Compact(&compact, transaction)
	for _, member := range []string{string(transaction), compact.String()} {
		for _, text := range []string{`{"transaction":` + member + `}`, member} {
			mac := hmac.New(sha256.New, []byte(d.CallbackKey))
			mac.Write([]byte(text))
			if models.SameToken(base64.StdEncoding.EncodeToString(mac.Sum(nil)), hash) {
				return true
			}
		}
	}
	return false
}
