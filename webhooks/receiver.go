// Package webhooks takes gateways' calls in, and sends merchants' events out.
package webhooks

import (
	"context"
	"errors"
	"net/http"
	"strings"

	"github.com/google/uuid"

	"github.com/payonce/payonce/clock"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/payments"
	"github.com/payonce/payonce/store"
)

// Receiver ties a gateway's call to its payment.
type Receiver struct {
	Gateways gateways.Set
	Store    *store.Store
	Payments *payments.Service
	Clock    *clock.Clock
}

// Receive takes a call to /webhooks/{path}, where path is a gateway's name and
// perhaps what Env.CallbackURL adds. It returns nil once there is nothing left
// to lose, also for a call about something that is not ours.
func (r *Receiver) Receive(ctx context.Context, path string, header http.Header, body []byte) error {
	var parts [4]string // gateway, payment, token, refund
	copy(parts[:], strings.SplitN(path, "/", len(parts)+1))
	g := r.Gateways.Named(parts[0])
	if g == nil {
		return models.ErrNotFound
	}
	call := gateways.Webhook{Header: header, Body: body, Now: r.Clock.Now()}
	call.PaymentID, _ = models.ParseReference(parts[1])
	call.RefundID, _ = models.ParseReference(parts[3])
	notice, err := g.Driver.ReadWebhook(call)
	if errors.Is(err, gateways.ErrBadSignature) {
		return models.Refuse(models.CodeUnauthorized, "The signature does not verify.")
	} else if err != nil {
		return models.Refuse(models.CodeMalformed, "The body is not this gateway's callback.")
	}
	p, err := r.find(ctx, g, notice)
	if errors.Is(err, models.ErrNotFound) || err == nil && p.Gateway != g.Name {
		return nil
	} else if err != nil {
		return err
	}
	return r.Payments.Notify(ctx, g, p, notice, notice.Signed || models.SameToken(parts[2], p.CallbackToken()))
}

func (r *Receiver) find(ctx context.Context, g *gateways.Gateway, n gateways.Notice) (*models.Payment, error) {
	var p *models.Payment
	err := error(models.ErrNotFound)
	if n.PaymentID != uuid.Nil {
		p, err = r.Store.Payment(n.PaymentID)
	}
	if n.RefundID != uuid.Nil && errors.Is(err, models.ErrNotFound) {
		p, err = r.Store.PaymentOfRefund(ctx, n.RefundID)
	}
	if n.GatewayID+n.Receipt != "" && errors.Is(err, models.ErrNotFound) {
		p, err = r.Store.PaymentAtGateway(ctx, g.Name, n.GatewayID, n.Receipt)
	}
	return p, err
}
