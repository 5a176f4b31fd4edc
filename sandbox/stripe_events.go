package sandbox

import (
	"crypto/sha256"
	"net/http"
	"strconv"
	"time"
)

// stripeEventVersion is newer than stripe-go v76's own, as a new account's is.
const stripeEventVersion = "2024-12-18.acacia"

type stripeEvent struct {
	ID       string `json:"id"`
	Object   string `json:"object"`
	Version  string `json:"api_version"`
	Created  int64  `json:"created"`
	Livemode bool   `json:"livemode"`
	Type     string `json:"type"`
	Data     object `json:"data"`
}

func (s stripe) event(eventType string, subject any, forged bool) callback {
	return callback{
		method: http.MethodPost, url: s.g.webhookURL, retried: true,
		body: stripeEvent{
			ID: "evt_" + s.nextCode(), Object: "event", Version: stripeEventVersion,
			Created: s.opts.Now().Unix(), Type: eventType, Data: object{"object": subject},
		},
		sign: func(header http.Header, body []byte) {
			now := strconv.FormatInt(time.Now().Unix(), 10)
			header.Set("Stripe-Signature", "t="+now+",v1="+signature(sha256.New, StripeWebhookSecret, forged, append([]byte(now+"."), body...)))
		},
	}
}

func (s stripe) chargeCallbacks(ch *charge, forged bool) []callback {
	intent := intentOf(ch)
	change := intent.Status
	if ch.Status == Failed {
		change = "payment_failed"
	} else if ch.Status == Pending && !ch.confirmed {
		change = "created"
	}
	return []callback{s.event("payment_intent."+change, intent, forged)}
}

func (s stripe) refundCallbacks(r *refund, forged bool) []callback {
	switch {
	case r.changed:
		return []callback{s.event("charge.refund.updated", stripeRefund(r), forged), s.event("refund.updated", stripeRefund(r), forged)}
	case r.Reference == "":
		return []callback{s.event("charge.refunded", stripeCharge(r.charge), forged), s.event("refund.created", stripeRefund(r), forged)}
	}
	return []callback{s.event("refund.created", stripeRefund(r), forged)}
}

func (s stripe) disputeCallbacks(ch *charge, forged bool) []callback {
	return []callback{s.event("charge.dispute.created", stripeDispute(ch), forged)}
}
