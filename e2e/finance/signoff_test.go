package finance_test

import (
	"net/http"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/finance"
	"github.com/payonce/payonce/models"
)

var marchDays = apptest.Body{"from": "2026-03-01", "to": "2026-03-31"}

func TestSignoffFreezesAndLateLinesGoToTheNextPeriod(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	early := "2026-03-10 10:00:05,collection,," + b.paid("k1", "100.00") + ",100.00,3.00\n"
	b.at("2026-03-31T22:30:00Z")
	late := "2026-03-31 22:30:05,collection,," + b.paid("k2", "50.00") + ",50.00,1.50\n"
	b.Finance().Post("/v1/signoffs", marchDays).Problem(http.StatusUnprocessableEntity, models.CodeInvalid)

	b.at("2026-04-02T10:00:00Z")
	b.state("from=2026-03-01&to=2026-03-15", early)
	created := b.Finance().Post("/v1/signoffs", marchDays)
	require.Equal(t, http.StatusCreated, created.Status, "%s", created.Body)
	signed := apptest.Decode[finance.SignedReport](created)
	require.Equal(t, "Finance Tester", signed.SignedBy)
	require.Equal(t, "2026-03-16 to 2026-03-31", finance.DayRanges(signed.Coverage[0].Without))
	require.Equal(t, []string{"1 / 3.00", "0.00"}, []string{shown(signed.Rows[0].Statement.Fees), signed.Rows[0].Statement.Difference.String()})

	frozen := map[string]string{"/v1/signoffs/" + signed.ID: string(created.Body)}
	for _, path := range []string{"reconciliation?" + march, "reconciliation?from=2026-03-09&to=2026-04-01", "journal?" + march} {
		frozen["/v1/reports/"+path] = string(b.Finance().Get("/v1/reports/" + path).Body)
	}
	void := func(id string) *apptest.Response {
		return b.Finance().Post("/v1/statements/"+id+"/void", apptest.Body{"note": "Wrong file."})
	}
	require.Equal(t, http.StatusOK, void(b.state(march, late)).Status, "nothing of it is frozen yet")
	whole := b.state(march, early+late)
	for path, body := range frozen {
		require.JSONEq(t, body, string(b.Finance().Get(path).Body), path)
	}
	carried := b.row(april).Statement
	require.Equal(t, []any{"1 / 1.50", "0.00", int64(1)}, []any{shown(carried.Fees), carried.Difference.String(), carried.LateLines})
	require.Equal(t, "2 / 4.50", shown(b.row("from=2026-03-01&to=2026-04-30").Statement.Fees))
	require.Equal(t, signed.Rows, reportOf(b.inZone("Africa/Nairobi"), march).Rows)

	b.Finance().Post("/v1/signoffs", apptest.Body{"from": "2026-03-31", "to": "2026-04-01"}).Problem(http.StatusConflict, models.CodeConflict)
	b.at("2026-04-03T10:00:00Z")
	apptest.Decode[finance.Signoff](b.Finance().Post("/v1/signoffs", apptest.Body{"from": "2026-04-01", "to": "2026-04-02"}))
	void(whole).Problem(http.StatusConflict, models.CodeConflict)
	require.Equal(t, "1 / 1.50", shown(b.row(april).Statement.Fees))
	list := everyPage[finance.Signoff](b.Finance(), "/v1/signoffs?limit=1")
	require.Len(t, list, 2)
	require.Equal(t, signed.Signoff, list[1])
}

func TestStatementFromTheMiddleOfADayDoesNotCoverIt(t *testing.T) {
	t.Parallel()
	b := newBooks(t, "UTC", "2026-03-10T10:00:00Z")
	b.state("from=2026-03-08&to=2026-03-10", "2026-03-10 10:00:00,collection,,"+b.paid("k1", "100.00")+",100.00,3.00\n")
	require.Equal(t, "2026-03-08 to 2026-03-10", finance.DayRanges(reportOf(b.Finance(), march).Coverage[0].With))
	b.at("2026-03-11T10:00:00Z")
	require.Equal(t, "2026-03-01 to 2026-03-07, 2026-03-10 to 2026-03-11", finance.DayRanges(reportOf(b.Finance(), march).Coverage[0].Without))
}
