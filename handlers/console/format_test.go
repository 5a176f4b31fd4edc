package console

import (
	"testing"

	"github.com/stretchr/testify/require"
)

func TestFigureGroupsThousandsAndKeepsEveryDigit(t *testing.T) {
	t.Parallel()
	for number, want := range map[string]string{
		"0": "0", "999.99": "999.99", "1000": "1,000", "-100.00": "−100.00", "-1234.5678": "−1,234.5678", "999999999999.999": "999,999,999,999.999",
	} {
		require.Equal(t, want, figure(number))
	}
}

func TestColumnsStackUpToARoundTop(t *testing.T) {
	t.Parallel()
	chart := newColumnChart([]column{{Day: "2027-01-04", Parts: []part{{Count: 15}, {Count: 6}}}})
	require.Equal(t, []tick{{"100.00%", 0}, {"66.67%", 10}, {"33.33%", 20}, {"0.00%", 30}}, chart.Ticks)
	require.Equal(t, []part{{Count: 15, Start: "50.00%", Size: "50.00%"}, {Count: 6, Start: "30.00%", Size: "20.00%"}}, chart.Columns[0].Parts)
	require.True(t, newColumnChart([]column{{Day: "2027-01-04"}}).Empty)
}
