package handlers

import (
	"context"
	"net/http"

	"github.com/payonce/payonce/auth"
	"github.com/payonce/payonce/finance"
)

// SignoffRequest names the days to sign off.
type SignoffRequest struct {
	From string `json:"from" example:"2027-01-01"`
	To   string `json:"to" example:"2027-01-31" doc:"Included. It must be over."`
}

type signoffInput struct {
	Admitted
	Body SignoffRequest
}

type signoffsInput struct {
	Admitted
	Paging
}

type oneSignoffInput struct {
	Admitted
	ID string `path:"id"`
}

func (s *Server) signoffRoutes() {
	const path = "/v1/signoffs"
	sign := financeOperation("create-signoff", http.MethodPost, path, "Sign off a period")
	sign.DefaultStatus = http.StatusCreated
	sign.Description = "Freezes the report of those days for good, under the name of the key's holder. A day is signed once; a second time gives 409."
	register(s, auth.Finance, sign, s.signOff)
	register(s, auth.Finance, financeOperation("list-signoffs", http.MethodGet, path, "List sign-offs, the latest period first"), s.listSignoffs)
	register(s, auth.Finance, financeOperation("get-signoff", http.MethodGet, path+"/{id}", "Read a sign-off and the report that it froze"), s.getSignoff)
}

func (s *Server) signOff(ctx context.Context, in *signoffInput) (*jsonOutput[finance.SignedReport], error) {
	period, err := s.Finance.Period(in.Body.From, in.Body.To)
	if err != nil {
		return nil, err
	}
	signed, err := s.Finance.SignOff(ctx, period, in.caller.Name)
	return &jsonOutput[finance.SignedReport]{signed}, err
}

func (s *Server) listSignoffs(ctx context.Context, in *signoffsInput) (*jsonOutput[Page[finance.Signoff]], error) {
	var before string
	if err := in.readCursor(&before); err != nil {
		return nil, err
	}
	rows, err := s.Finance.Signoffs(ctx, before, in.Limit+1)
	return newPage(rows, in.Limit, itself, func(row finance.Signoff) any { return row.From }), err
}

func (s *Server) getSignoff(ctx context.Context, in *oneSignoffInput) (*jsonOutput[finance.SignedReport], error) {
	id, err := pathID(finance.SignoffPrefix, in.ID)
	if err != nil {
		return nil, err
	}
	signed, err := s.Finance.SignedReport(ctx, id)
	return &jsonOutput[finance.SignedReport]{signed}, err
}
