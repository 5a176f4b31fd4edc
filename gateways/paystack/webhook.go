package paystack

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha512"
	"encoding/hex"
	"slices"
	"strings"

	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
)

type event struct {
	Event string `json:"event"`
	Data  struct {
		transaction
		TransactionReference gateways.Text `json:"transaction_reference"` // of a refund
		Disputed             transaction   `json:"transaction"`
		RefundAmount         gateways.Text `json:"refund_amount"`
		Resolution           string        `json:"resolution"`
	} `json:"data"`
}

// ReadWebhook gives no evidence: the signature covers no time, so a captured event stays valid for ever.
func (d *driver) ReadWebhook(w gateways.Webhook) (gateways.Notice, error) {
	signature, _ := hex.DecodeString(w.Header.Get("X-Paystack-Signature"))
	signedWith := func(key string) bool {
		mac := hmac.New(sha512.New, []byte(key))
		mac.Write(w.Body)
		return hmac.Equal(mac.Sum(nil), signature)
	}
	if !signedWith(d.SecretKey) && !slices.ContainsFunc(d.PreviousSecretKeys, signedWith) {
		return gateways.Notice{}, gateways.ErrBadSignature
	}
	var e event
	if !gateways.Decode(w.Body, &e) {
		return gateways.Notice{}, gateways.ErrBadWebhook
	}
	notice := gateways.Notice{Signed: true}
	switch data := e.Data; {
	case d.otherMode(data.Domain):
	case e.Event == "charge.success":
		notice.PaymentID, notice.Hint.Paid = data.Reference.Reference(), true
	case strings.HasPrefix(e.Event, "refund."):
		notice.PaymentID = data.TransactionReference.Reference()
	case strings.HasPrefix(e.Event, "charge.dispute."):
		notice.PaymentID = data.Disputed.Reference.Reference()
		notice.Dispute = &models.Dispute{
			ID: string(data.ID), Status: gateways.Code(data.Status),
			Won: data.Status == "resolved" && data.Resolution == "declined",
		}
		amount, currency := cmp.Or(data.RefundAmount, data.Disputed.Amount), cmp.Or(data.Currency, data.Disputed.Currency)
		if money := gateways.ReportedMinor(amount, currency, "", decimals); money != nil {
			notice.Dispute.Money = *money
		}
	}
	return notice, nil
}
