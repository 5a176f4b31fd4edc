package api_test

import (
	"encoding/json"
	"testing"

	"github.com/danielgtaylor/huma/v2"
	"github.com/stretchr/testify/assert"
	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
)

func TestThePublishedSchemasAcceptWhatIsSent(t *testing.T) {
	t.Parallel()
	w := apptest.New(t)
	published := apptest.Decode[struct {
		Components struct{ Schemas map[string]*huma.Schema }
		Paths      map[string]map[string]struct {
			Responses map[string]struct {
				Content map[string]struct{ Schema *huma.Schema }
			}
		}
	}](w.Get("/openapi.json"))
	registry := huma.NewMapRegistry("#/components/schemas/", huma.DefaultSchemaNamer)
	for name, schema := range published.Components.Schemas {
		registry.Map()[name] = schema
	}
	faults := func(path string, body []byte) []error {
		var value any
		require.NoError(t, json.Unmarshal(body, &value))
		schema, result := published.Paths[path]["get"].Responses["200"].Content["application/json"].Schema, &huma.ValidateResult{}
		huma.Validate(registry, schema, huma.NewPathBuffer(nil, 0), huma.ModeReadFromServer, value, result)
		return result.Errors
	}

	id := w.Await(w.Create("paid", cardJSON).Payment().ID, models.StatusSucceeded).ID
	w.Await(w.Create("declined", apptest.Card("pm_card_chargeDeclined")).Payment().ID, models.StatusFailed)
	refund := apptest.Decode[struct{ ID string }](w.Refund(id, "refund", apptest.Body{"amount": "10.00"}))
	finance, today := w.Finance(), w.App.Finance.Today()
	finance.Post("/v1/statements?gateway=stripe&currency=USD", "date,type,id,amount\n2026-03-10 12:00,collection,A,5\n", "Content-Type", "text/csv")
	for path, r := range map[string]*apptest.Response{
		intents:                      w.Get(intents),
		intents + "/{id}":            w.Get(intents + "/" + id),
		intents + "/{id}/history":    w.Get(intents + "/" + id + "/history"),
		"/v1/refunds/{id}":           w.Get("/v1/refunds/" + refund.ID),
		"/v1/statements":             finance.Get("/v1/statements"),
		"/v1/discrepancies":          finance.Get("/v1/discrepancies"),
		"/v1/reports/reconciliation": finance.Get("/v1/reports/reconciliation?from=" + today + "&to=" + today),
	} {
		assert.Empty(t, faults(path, r.Body), path)
	}

	wrong := apptest.Decode[map[string]any](w.Get(intents + "/" + id))
	wrong["failure"] = map[string]any{}
	body, err := json.Marshal(wrong)
	require.NoError(t, err)
	require.NotEmpty(t, faults(intents+"/{id}", body), "a failure that is there is still described")
}
