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
	// Forgotten marks an order paid before the sandbox, which keeps nothing on disk, last started.
	Forgotten bool `json:"forgotten"`
}

func (s shop) record(ctx context.Context, order string) (gatewayRecord, error) {
	record := gatewayRecord{Charges: []sandbox.Charge{}}
	for payment, err := range s.payonce.Payments(ctx, client.PaymentFilter{OrderID: order}) {
		if err != nil {
			return record, err
		}
		charges := s.gateways.Charges(payment.ID)
		record.Charges = append(record.Charges, charges...)
		record.Forgotten = record.Forgotten || (payment.Status == client.StatusSucceeded && len(charges) == 0)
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
