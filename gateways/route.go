package gateways

import (
	"cmp"
	"maps"
	"slices"
	"strings"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/telemetry"
)

// Set is the configured gateways, in the order in which they are offered payments.
type Set []*Gateway

// NewSet makes each configured gateway. Env's WebhookURL is the address that their names go below.
func NewSet(settings []config.Gateway, drivers map[string]Factory, env Env, t *telemetry.Telemetry) (Set, error) {
	var set Set
	for _, s := range settings {
		factory, ok := drivers[s.Driver]
		if !ok {
			return nil, s.Invalid("driver", "must be one of "+strings.Join(slices.Sorted(maps.Keys(drivers)), ", "))
		}
		own := env
		own.WebhookURL += "/" + s.Name
		g, err := newGateway(s, factory, own, t)
		if err != nil {
			return nil, err
		}
		set = append(set, g)
	}
	return set, nil
}

// Named finds a gateway, or returns nil.
func (s Set) Named(name string) *Gateway {
	for _, g := range s {
		if g.Name == name {
			return g
		}
	}
	return nil
}

// Methods are the ways in which a currency can be paid.
func (s Set) Methods(currency string) []models.MethodType {
	var methods []models.MethodType
	for _, g := range s {
		if g.takes(g.Method, currency) && !slices.Contains(methods, g.Method) {
			methods = append(methods, g.Method)
		}
	}
	return methods
}

func (g *Gateway) takes(method models.MethodType, currency string) bool {
	return g.settings.AcceptNew && g.Method == method && slices.Contains(g.settings.Currencies, currency)
}

// Route gives a draft to the first gateway that fits its method, currency and
// operator, and returns the payment with its gateway, phone and operator settled.
func (s Set) Route(draft *models.Payment) (*models.Payment, *Gateway, error) {
	p, tried, readable := *draft, false, false
	for _, g := range s {
		if !g.takes(p.Method, p.Currency) || cmp.Or(draft.Gateway, g.Name) != g.Name {
			continue
		}
		fits := p.Method == models.MethodCard
		for i := 0; i < len(g.Markets) && !fits; i++ {
			if market := g.Markets[i]; market.Currency == p.Currency {
				number, ok := readPhone(draft.Phone, market.Country)
				tried, readable = true, readable || ok
				p.Phone = number.e164
				p.Operator, fits = market.operatorFor(number, draft)
			}
		}
		if fits {
			p.Gateway = g.Name
			return &p, g, g.Driver.Check(&p)
		}
	}
	if tried && !readable {
		return nil, nil, models.Invalid("method.phone", "is not a mobile number")
	}
	return nil, nil, models.Refuse(models.CodeNoGateway, "No gateway takes new payments by this method, in this currency and from this operator.")
}

// operatorFor names the operator that a market would charge, and reports whether it can.
func (m Market) operatorFor(number phone, draft *models.Payment) (string, bool) {
	if number.e164 == "" || m.Country != "" && number.country != m.Country {
		return "", false
	}
	operator := cmp.Or(OperatorName(draft.Operator), number.operator)
	// Numbers move between operators, so a caller who names a gateway knows better than the prefix.
	if draft.Gateway != "" && draft.Operator == "" && m.Sole {
		operator = m.Operators[0]
	}
	return operator, m.Operators == nil || slices.Contains(m.Operators, operator)
}
