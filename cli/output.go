package cli

import (
	"fmt"
	"io"
	"text/tabwriter"
	"time"
)

// newTable aligns tab-separated columns under a header, once it is flushed.
func newTable(out io.Writer, header string) *tabwriter.Writer {
	table := tabwriter.NewWriter(out, 0, 0, 2, ' ', 0)
	fmt.Fprintln(table, header)
	return table
}

func (a *App) localTime(t time.Time) string { return t.In(a.Config.Timezone).Format(time.RFC3339) }
