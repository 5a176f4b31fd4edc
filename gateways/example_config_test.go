package gateways_test

import (
	"os"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/payonce/payonce/config"
	"github.com/payonce/payonce/gateways"
	"github.com/payonce/payonce/gateways/airtel"
	"github.com/payonce/payonce/gateways/mpesa"
	"github.com/payonce/payonce/gateways/mtnmomo"
	"github.com/payonce/payonce/gateways/pawapay"
	"github.com/payonce/payonce/gateways/paystack"
	"github.com/payonce/payonce/gateways/stripe"
)

func TestExampleConfigurationBuildsEveryDriver(t *testing.T) {
	t.Parallel()
	example, err := os.ReadFile("../payonce.example.yaml")
	require.NoError(t, err)
	uncommented := strings.ReplaceAll(string(example), "\n  # ", "\n  ")
	settings, err := config.Parse([]byte(regexp.MustCompile(`\$\{\w+\}`).ReplaceAllString(uncommented, "value")))
	require.NoError(t, err)

	factories := map[string]gateways.Factory{
		"stripe": stripe.New, "mtnmomo": mtnmomo.New, "airtel": airtel.New, "mpesa": mpesa.New, "paystack": paystack.New, "pawapay": pawapay.New,
	}
	require.Len(t, settings.Gateways, len(factories))
	for _, gateway := range settings.Gateways {
		_, err := factories[gateway.Driver](gateway, gateways.Env{Now: time.Now})
		require.NoError(t, err)
	}
}
