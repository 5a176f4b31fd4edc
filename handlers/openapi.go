package handlers

import (
	"reflect"
	"slices"
	"strings"
	"sync"

	"github.com/danielgtaylor/huma/v2"
	"github.com/danielgtaylor/huma/v2/adapters/humaecho"
	jsonv2 "github.com/go-json-experiment/json"
	"github.com/labstack/echo/v4"
	"github.com/swaggest/swgui"
	"github.com/swaggest/swgui/v5emb"

	"github.com/payonce/payonce/auth"
)

const apiDescription = `One key makes one payment, never two, and payonce always finds out how it ended.

## Retries

Make an **Idempotency-Key** once for each attempt to pay, save it, and send it on every retry. **A key never expires.**

| What happened | What to do |
|---|---|
| No reply, or an error with "retryable": true | Send the same request with the same key, after Retry-After. |
| 401 after an attempt that went unanswered | Renew the token and send the same key. A refusal speaks of that attempt alone. |
| 201 | The payment exists, declined or not. A repeated key gets the first reply, byte for byte, so read Location for its present state. |
| Status pending or requires_action | Do not pay again. Read the payment with ?wait=30. |
| Status failed, canceled or expired | To try again, make a new key. |
| 409 idempotency_key_reused | The key belongs to a different request. A changed cart needs a new key. |
`

var securitySchemes = []struct {
	role              auth.Role
	name, description string
}{
	{auth.Merchant, "secret_key", "From `payonce keys create --account NAME`. Keep it on your servers."},
	{auth.Checkout, "checkout_token", "From POST /v1/checkouts: one order at one price, for 15 minutes."},
	{auth.Status, "status_token", "From a payment: reads that payment and nothing else."},
	{auth.Finance, "finance_key", "From `payonce keys create --finance NAME`: reads every account, and moves no money."},
}

// huma keeps these settings in globals.
var configureHuma = sync.OnceFunc(func() {
	huma.ValidateStrictCasing = true
	huma.DefaultArrayNullable = false
	huma.NewError = func(status int, _ string, causes ...error) huma.StatusError { return libraryProblem(status, causes) }
	huma.NewErrorWithContext = func(ctx huma.Context, status int, _ string, causes ...error) huma.StatusError {
		problem := libraryProblem(status, causes)
		for name, values := range problem.GetHeaders() {
			ctx.SetHeader(name, values[0])
		}
		return problem
	}
})

func newAPI(e *echo.Echo, version string) huma.API {
	configureHuma()
	config := huma.DefaultConfig("payonce", version)
	config.Info.Description = apiDescription
	// Its hook would add $schema to bodies, and its /docs loads from another host.
	config.CreateHooks, config.DocsPath, config.SchemasPath = nil, "", ""
	strict := huma.Format{Marshal: huma.DefaultJSONFormat.Marshal, Unmarshal: unmarshalStrictly}
	// HTTP allows a space before ";charset", and huma does not trim it.
	config.Formats = map[string]huma.Format{jsonType: strict, jsonType + " ": strict, "json": strict}
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{}
	for _, scheme := range securitySchemes {
		config.Components.SecuritySchemes[scheme.name] = &huma.SecurityScheme{Type: "http", Scheme: "bearer", Description: scheme.description}
	}
	config.OnAddOperation = append(config.OnAddOperation, func(api *huma.OpenAPI, _ *huma.Operation) { allowNulls(api.Components.Schemas) })
	return humaecho.NewV4(e, config)
}

// allowNulls describes the nulls that huma leaves out: those of pointers to structs and to enums.
func allowNulls(registry huma.Registry) {
	// A bare "null" type would not survive the translation to OpenAPI 3.0.
	null := &huma.Schema{Type: huma.TypeObject, Nullable: true, Enum: []any{nil}}
	for name, schema := range registry.Map() {
		t := registry.TypeFromRef("#/components/schemas/" + name)
		if t.Kind() != reflect.Struct {
			continue
		}
		for _, field := range reflect.VisibleFields(t) {
			member, options, _ := strings.Cut(field.Tag.Get("json"), ",")
			switch property := schema.Properties[member]; {
			case property == nil || field.Type.Kind() != reflect.Pointer || strings.Contains(options, "omit"):
			case property.Ref != "":
				property.AnyOf, property.Ref = []*huma.Schema{{Ref: property.Ref}, null}, ""
			case len(property.Enum) > 0 && !slices.Contains(property.Enum, nil):
				property.Enum = append(property.Enum, nil)
			}
		}
	}
}

// unmarshalStrictly refuses what encoding/json would guess at: text that is not
// UTF-8, and a member given twice, whose first value would escape validation.
func unmarshalStrictly(body []byte, into any) error { return jsonv2.Unmarshal(body, into) }

func securityFor(roles auth.Role) []map[string][]string {
	var anyOf []map[string][]string
	for _, scheme := range securitySchemes {
		if roles&scheme.role != 0 {
			anyOf = append(anyOf, map[string][]string{scheme.name: {}})
		}
	}
	return anyOf
}

func (s *Server) docsRoutes() {
	// Left alone, the page would send the description to an outside validator.
	page := v5emb.NewWithConfig(swgui.Config{SettingsUI: map[string]string{"validatorUrl": "null"}})("payonce", "/openapi.json", "/docs/")
	s.GET("/docs", echo.WrapHandler(page))
	s.GET("/docs/*", echo.WrapHandler(page))
}
