package config

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"
)

const oneGateway = "gateways:\n  - name: shop\n    driver: test\n    currencies: [usd]\n"

type driverSettings struct {
	Key     string   `yaml:"key,required"`
	Secrets []string `yaml:"secrets"`
	Login   *struct {
		User string `yaml:"user,required"`
	} `yaml:"login"`
}

func parseAll(source string) (Config, driverSettings, error) {
	var own driverSettings
	c, err := Parse([]byte(source))
	if err == nil && len(c.Gateways) > 0 {
		err = c.Gateways[len(c.Gateways)-1].Decode(&own)
	}
	return c, own, err
}

func TestDefaults(t *testing.T) {
	for _, source := range []string{"", "# nothing yet\n", "---\ngateways:\nmetrics_listen:\n"} {
		c, err := Parse([]byte(source))
		require.NoError(t, err, source)
		require.Equal(t, Config{Listen: "127.0.0.1:8080", PublicURL: "http://127.0.0.1:8080", LogLevel: "info", Timezone: time.UTC}, c)
	}
}

func TestGatewayHoweverSaved(t *testing.T) {
	source := "timezone: Africa/Lusaka\n" + oneGateway +
		"    base_url: http://localhost:1/x/\n    rate_limit: 0.5\n    first_check: 3m\n    accept_new: false\n    key: k # note\n"
	for _, saved := range []string{source, "\uFEFF" + strings.ReplaceAll(source, "\n", "\r\n"), strings.TrimSpace(source)} {
		c, own, err := parseAll(saved)
		require.NoError(t, err)
		require.Equal(t, "Africa/Lusaka", c.Timezone.String())
		require.Equal(t, "k", own.Key)
		c.Gateways[0].own = nil
		require.Equal(t, Gateway{
			Name: "shop", Driver: "test", Currencies: []string{"USD"}, BaseURL: "http://localhost:1/x", RateLimit: 0.5, FirstCheck: 3 * time.Minute,
		}, c.Gateways[0])
	}
}

func TestValuesStayAsTyped(t *testing.T) {
	t.Setenv("AWKWARD", "a: b # \"${OTHER}\"\n")
	t.Setenv("PART", "mid")
	for typed, want := range map[string]string{
		"0123": "0123", "1e5": "1e5", "0x1F": "0x1F", "1_000": "1_000", "1.10": "1.10", "true": "true", "!!str 007": "007",
		"123456789012345678901234567890": "123456789012345678901234567890",
		"pa$$word$PART":                  "pa$$word$PART",
		"a${PART}b":                      "amidb",
		"${AWKWARD}":                     `a: b # "${OTHER}"`,
		"|\n      block\n":               "block",
	} {
		_, own, err := parseAll(oneGateway + "    key: " + typed + "\n")
		require.NoError(t, err, typed)
		require.Equal(t, want, own.Key)
	}
}

func TestAnchors(t *testing.T) {
	c, own, err := parseAll("gateways:\n  - &first {name: a, driver: test, currencies: [USD], key: shared}\n  - <<: *first\n    name: b\n")
	require.NoError(t, err)
	require.Equal(t, "b shared", c.Gateways[1].Name+" "+own.Key)
	require.True(t, c.Gateways[1].AcceptNew)
}

func TestRefusalsNameTheFieldAndNoSecret(t *testing.T) {
	t.Setenv("BLANK", " ")
	keyed := oneGateway + "    key: hush\n"
	for _, tt := range [][2]string{
		{"lisen: hush", "lisen: unknown field"},
		{"listen: hush", "listen: must be a host and port"},
		{"listen: a:1\nlisten: hush", "listen: is given twice"},
		{"timezone: hush", "timezone: must be an IANA name"},
		{"log_level: hush", "log_level: must be"},
		{"max_in_flight: -1", "max_in_flight: must be a whole number"},
		{"database_url: postgres://u:hush@db\ndata_dir: d", "not both"},
		{"database_url: ${NOT_SET_ANYWHERE}", "database_url: the environment variable NOT_SET_ANYWHERE is not set"},
		{"public_url: http://hush.example.com", "public_url: must be HTTPS"},
		{"public_url: http://127.0.0.1.example.com", "public_url: must be HTTPS"},
		{"public_url: https://u:hush@example.com", "public_url: must have no user name"},
		{"listen: :8080\n" + keyed, "public_url: is required"},
		{"hush", "the file must hold fields"},
		{"listen: a:1\n---\nlisten: hush", "one YAML document"},
		{"\xff\xfeh\x00", "UTF-8"},
		{oneGateway, "gateways[shop].key: is required"},
		{oneGateway + "    key:\n", "gateways[shop].key: is empty"},
		{oneGateway + "    key: ${BLANK}\n", "gateways[0].key: the environment variable BLANK is empty"},
		{oneGateway + "    key: [hush]\n", "key: must be a single value"},
		{oneGateway + "    key: \"hush\n", "line 5: not valid YAML"},
		{oneGateway + "    key: *hush\n", "key: names no anchor"},
		{keyed + "    kee: hush\n", "gateways[shop].kee: unknown field"},
		{keyed + "    secrets: [hush, \"  \"]\n", "secrets[1]: is empty"},
		{keyed + "    secrets: hush\n", "secrets: must be a list"},
		{keyed + "    secrets: [${BLANK}]\n", "in quotes"},
		{keyed + "    login: {user hush}\n", "line 6"},
		{keyed + "    login: {}\n", "login.user: is required"},
		{keyed + "    base_url: http://hush.example.com\n", "base_url: must be HTTPS"},
		{keyed + "    rate_limit: .nan\n", "rate_limit: must be a number"},
		{keyed + "    first_check: 2\n", "first_check: must be a duration"},
		{keyed + "    accept_new: hush\n", "accept_new: must be true or false"},
		{keyed + "  - {name: SHOP, driver: test, currencies: [USD]}\n", "name: is used by two gateways"},
		{strings.Replace(keyed, "shop", "a/hush", 1), "gateways[0].name: must be"},
		{strings.Replace(keyed, "usd", "dollars", 1), "currencies[0]: must be an ISO 4217 code"},
		{strings.Replace(keyed, "usd", "", 1), "currencies: is required"},
	} {
		t.Run(tt[1], func(t *testing.T) {
			_, _, err := parseAll(tt[0])
			require.ErrorContains(t, err, tt[1])
			require.NotContains(t, err.Error(), "hush")
		})
	}
}

func TestDataDirIsBesideTheFile(t *testing.T) {
	path := filepath.Join(t.TempDir(), "payonce.yaml")
	require.NoError(t, os.WriteFile(path, []byte("data_dir: data\n"), 0o600))
	c, err := Load(path)
	require.NoError(t, err)
	require.Equal(t, filepath.Join(filepath.Dir(path), "data"), c.DataDir)
}

func FuzzParse(f *testing.F) {
	f.Add(oneGateway + "    key: &a [*a, {<<: *a}]\n")
	f.Add("? [a]\n: !!str\n")
	f.Fuzz(func(t *testing.T, source string) {
		if c, _, err := parseAll(source); err == nil {
			require.NotNil(t, c.Timezone)
		}
	})
}
