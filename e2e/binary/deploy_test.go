//go:build unix

package binary_test

import (
	"encoding/json"
	"fmt"
	"net"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/apptest"
	"github.com/payonce/payonce/models"
	"github.com/payonce/payonce/store/dbtest"
)

func readRepository(t *testing.T, path string) string {
	t.Helper()
	text, err := os.ReadFile(filepath.Join("..", "..", path))
	require.NoError(t, err)
	return string(text)
}

// check runs an outside tool on a file of the given name and content, and returns what it says.
func check(t *testing.T, name, content, program string, args ...string) string {
	t.Helper()
	file := filepath.Join(t.TempDir(), name)
	require.NoError(t, os.WriteFile(file, []byte(content), 0o600))
	out, err := exec.CommandContext(t.Context(), dbtest.Need(t, program), append(args, file)...).CombinedOutput()
	require.NoError(t, err, "%s", out)
	return string(out)
}

func TestAlertsFireWhenTheyShould(t *testing.T) {
	t.Parallel()
	out, err := exec.CommandContext(t.Context(), dbtest.Need(t, "promtool"), "test", "rules", "../../deploy/alerts_test.yaml").CombinedOutput()
	require.NoError(t, err, "%s", out)
}

func TestEachAlertIsTestedAndHasInstructions(t *testing.T) {
	t.Parallel()
	alerts := regexp.MustCompile(`alert: (\w+)`).FindAllStringSubmatch(readRepository(t, "deploy/alerts.yaml"), -1)
	require.NotEmpty(t, alerts)
	for _, alert := range alerts {
		require.Contains(t, readRepository(t, "deploy/alerts_test.yaml"), alert[1])
		require.Contains(t, readRepository(t, "docs/operations.md"), "`"+alert[1]+"`")
	}
}

func TestTheDashboardsQueriesParse(t *testing.T) {
	t.Parallel()
	var dashboard struct {
		Panels []struct{ Targets []struct{ Expr string } }
	}
	require.NoError(t, json.Unmarshal([]byte(readRepository(t, "deploy/dashboard.json")), &dashboard))
	require.NotEmpty(t, dashboard.Panels)
	rules := []string{"groups:\n- name: dashboard\n  rules:"}
	for i, panel := range dashboard.Panels {
		query := strings.ReplaceAll(panel.Targets[0].Expr, "$__rate_interval", "5m")
		rules = append(rules, fmt.Sprintf("  - {record: panel_%d, expr: %q}", i, query))
	}
	check(t, "rules.yaml", strings.Join(rules, "\n"), "promtool", "check", "rules")
}

func TestSystemdAcceptsTheUnit(t *testing.T) {
	t.Parallel()
	unit := strings.ReplaceAll(readRepository(t, "deploy/payonce.service"), "/usr/local/bin", installDir)
	require.NotContains(t, check(t, "payonce.service", unit, "systemd-analyze", "verify"), "payonce.service")
}

func TestEveryMetricThatIsWatchedIsServed(t *testing.T) {
	t.Parallel()
	free, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
	require.NoError(t, err)
	d := newDeployment(t, databaseAt(dbtest.New(t))+"\nmetrics_listen: "+free.Addr().String())
	d.Token = d.newKey("shop")
	require.NoError(t, free.Close())
	d.serve()
	d.Create("key", approved())
	d.Await(d.Create("key", approved()).Payment().ID, models.StatusSucceeded)

	served := string(apptest.NewCaller(t, "http://"+free.Addr().String()).Get("/metrics").Body)
	watched := readRepository(t, "deploy/alerts.yaml") + readRepository(t, "deploy/dashboard.json")
	for _, metric := range regexp.MustCompile(`payonce_\w+`).FindAllString(watched, -1) {
		require.True(t, regexp.MustCompile("(?m)^"+metric+"[{ ]").MatchString(served), "%s is not served", metric)
	}
	for _, labels := range []string{`route="/v1/payment_intents"`, `route="/webhooks/`, `type="payment_intent.succeeded"`} {
		require.Contains(t, served, labels)
	}
}
