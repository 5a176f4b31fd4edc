package config

import (
	"errors"
	"fmt"
	"maps"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/payonce/payonce/models"
)

// Gateway is one entry under gateways: the settings that all drivers have, and
// the rest for its driver to Decode.
type Gateway struct {
	Name       string        `yaml:"name,required"`
	Driver     string        `yaml:"driver,required"`
	Currencies []string      `yaml:"currencies,required"` // upper case
	BaseURL    string        `yaml:"base_url"`            // without a final slash; "" is the driver's default
	RateLimit  float64       `yaml:"rate_limit"`          // status queries a second; 0 is the driver's default
	FirstCheck time.Duration `yaml:"first_check"`         // 0 is the driver's default
	AcceptNew  bool          `yaml:"accept_new"`

	own mapping
}

// A name goes into webhook URLs and metric labels as it is.
var gatewayName = regexp.MustCompile(`^[A-Za-z0-9][A-Za-z0-9_-]{0,63}$`)

// Decode fills a struct from the driver's own fields, by `yaml` tags, and
// refuses any other field. Text must not be blank unless its tag says "blank";
// a field tagged "required" must be there.
func (g Gateway) Decode(into any) error { return decode(g.own, g.path(), into) }

// Invalid refuses one of the gateway's fields; message continues a sentence that starts with its name.
func (g Gateway) Invalid(field, message string) error { return fault(child(g.path(), field), message) }

func (g Gateway) path() string { return "gateways[" + g.Name + "]" }

func parseGateways(entries []mapping) ([]Gateway, error) {
	var all []Gateway
	for i, entry := range entries {
		g, err := parseGateway(entry, fmt.Sprintf("gateways[%d]", i))
		if err != nil {
			return nil, err
		}
		if slices.ContainsFunc(all, func(other Gateway) bool { return strings.EqualFold(other.Name, g.Name) }) {
			return nil, g.Invalid("name", "is used by two gateways")
		}
		all = append(all, g)
	}
	return all, nil
}

func parseGateway(entry mapping, path string) (Gateway, error) {
	g := Gateway{AcceptNew: true, own: maps.Clone(entry)}
	common := mapping{}
	for _, name := range fieldNames(reflect.TypeFor[Gateway]()) {
		if value, ok := entry[name]; ok {
			common[name] = value
			delete(g.own, name)
		}
	}
	if err := decode(common, path, &g); err != nil {
		return g, err
	}
	if !gatewayName.MatchString(g.Name) {
		return g, errors.New(path + ".name: must be at most 64 letters, digits, - and _, starting with a letter or digit")
	}
	var err error
	for i, code := range g.Currencies {
		if g.Currencies[i], err = models.ParseCurrency(code); err != nil {
			return g, g.Invalid(fmt.Sprintf("currencies[%d]", i), err.Error())
		}
	}
	if g.BaseURL != "" {
		if g.BaseURL, err = baseURL(g.BaseURL); err != nil {
			return g, g.Invalid("base_url", err.Error())
		}
	}
	return g, nil
}
