package checkout

import (
	"context"
	"net/http"

	"github.com/payonce/payonce/client"
	"github.com/payonce/payonce/sandbox"
)

// gatewayRecord is the gateways' own account of an order.
type gatewayRecord struct {
	Charges []sandbox.Charge `json:"charges"`
	// Run changes when the demo restarts: the browser then remembers an order that the sandbox does not.
	Run string `json:"run"`
}

func (s shop) record(ctx context.Context, order string) (gatewayRecord, error) {
	record := gatewayRecord{Charges: []sandbox.Charge{}, Run: s.run}
	for payment, err := range s.payonce.Payments(ctx, client.PaymentFilter{OrderID: order}) {
		if err != nil {
			return record, err
		}
		record.Charges = append(record.Charges, s.gateways.Charges(payment.ID)...)
	}
	return record, nil
}

func (s shop) charges(r *http.Request, order string) (any, error) {
	return s.record(r.Context(), order)
}

// answer has the payer decide the order's waiting prompt, if there still is one.
func (s shop) answer(decide func(reference string) error) orderCall {
	return func(r *http.Request, order string) (any, error) {
		record, err := s.record(r.Context(), order)
		if err != nil {
			return nil, err
		}
		for _, charge := range record.Charges {
			if charge.Status != sandbox.Pending {
				continue
			}
			if r.URL.Query().Get("drop_callback") == "true" {
				s.gateways.Inject(sandbox.Fault{Op: sandbox.OpCallback, Kind: sandbox.Drop, Reference: charge.Reference, Times: 1})
			}
			if err := decide(charge.Reference); err != nil {
				return nil, err
			}
		}
		return s.record(r.Context(), order)
	}
}
