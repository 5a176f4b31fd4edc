package handlers

import (
	"context"
	"net/http"

	"github.com/danielgtaylor/huma/v2"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/finance/export"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store"
)

type discrepanciesInput struct {
	Admitted
	Paging
	Status        string                 `query:"status" enum:"open,resolved"`
	Kind          models.DiscrepancyKind `query:"kind" enum:"late_success,duplicate_payment,amount_mismatch,status_mismatch,stuck_pending,refund_reversed,gateway_only,ours_only,dispute"`
	Gateway       string                 `query:"gateway"`
	Currency      string                 `query:"currency"`
	PaymentIntent string                 `query:"payment_intent"`
	Order         string                 `query:"order" enum:"oldest,largest" default:"oldest" doc:"largest compares bare amounts, so give a currency with it."`
	Format        export.Format          `query:"format" enum:"json,csv,xlsx" default:"json" doc:"A file holds every page."`
}

// OneDiscrepancy names a discrepancy in the path.
type OneDiscrepancy struct {
	Admitted
	ID string `path:"id"`
}

type resolveInput struct {
	OneDiscrepancy
	Body finance.Resolution
}

func (s *Server) discrepancyRoutes() {
	const path = "/v1/discrepancies"
	register(s, auth.Finance, exported[Page[finance.Discrepancy]](s, "list-discrepancies", path, "List discrepancies"), s.listDiscrepancies)
	register(s, auth.Finance, financeOperation("get-discrepancy", http.MethodGet, path+"/{id}", "Read a discrepancy"), s.getDiscrepancy)
	resolve := financeOperation("resolve-discrepancy", http.MethodPost, path+"/{id}/resolve", "Resolve a discrepancy")
	resolve.Description = "It is recorded under the name of the key's holder. One that is already resolved gives 409."
	register(s, auth.Finance, resolve, s.resolveDiscrepancy)
}

func (s *Server) listDiscrepancies(ctx context.Context, in *discrepanciesInput) (*huma.StreamResponse, error) {
	filter := store.DiscrepancyFilter{
		Status: in.Status, Kind: in.Kind, Gateway: in.Gateway, Currency: in.Currency, Largest: in.Order == "largest", Limit: in.Limit + 1,
	}
	if in.PaymentIntent != "" {
		var ok bool
		if filter.PaymentID, ok = models.ParseID(models.PaymentPrefix, in.PaymentIntent); !ok {
			return nil, models.Invalid("payment_intent", "must be a payment's id")
		}
	}
	if in.Format != export.JSON {
		return s.download(s.Finance.DiscrepanciesFile(ctx, filter, in.Format)), nil
	}
	if err := in.readCursor(&filter.After); err != nil {
		return nil, err
	}
	rows, err := s.Finance.Discrepancies(ctx, filter)
	return streamPage(rows, in.Limit, func(d finance.Discrepancy) any { return d.Place }), err
}

func (s *Server) getDiscrepancy(ctx context.Context, in *OneDiscrepancy) (*jsonOutput[finance.Discrepancy], error) {
	id, err := pathID(models.DiscrepancyPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	d, err := s.Finance.Discrepancy(ctx, id)
	return &jsonOutput[finance.Discrepancy]{d}, err
}

func (s *Server) resolveDiscrepancy(ctx context.Context, in *resolveInput) (*jsonOutput[finance.Discrepancy], error) {
	id, err := pathID(models.DiscrepancyPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	d, err := s.Finance.Resolve(ctx, id, in.caller.Name, in.Body)
	return &jsonOutput[finance.Discrepancy]{d}, err
}
