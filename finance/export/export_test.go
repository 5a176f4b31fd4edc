package export

import (
	"bytes"
	"encoding/csv"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"testing"
	"time"

	"github.com/google/uuid"
	"github.com/stretchr/testify/require"
	"github.com/xuri/excelize/v2"
)

var errBroken = errors.New("the database has gone")

// counting is a table of the numbers from 1, which ends in err if that is set.
func counting(rows int, err error) Table[int] {
	return Table[int]{
		Name: "Numbers", Heading: map[string]int{"rows": rows},
		Columns: []Column[int]{{"n", func(n int) any { return Number(fmt.Sprint(n)) }}, {"id", func(int) any { return uuid.NewString() }}},
		Items: func(yield func(int, error) bool) {
			for n := range rows {
				if !yield(n+1, nil) {
					return
				}
			}
			if err != nil {
				yield(0, err)
			}
		},
	}
}

func TestLongTableGoesOnInAnotherSheet(t *testing.T) {
	t.Parallel()
	var file bytes.Buffer
	table := counting(4, nil)
	table.Columns = table.Columns[:1]
	require.NoError(t, writeWorkbook(&file, table.Name, table.header(), table.rows, 3))
	book, err := excelize.OpenReader(&file)
	require.NoError(t, err)
	require.Equal(t, []string{"Numbers", "Numbers 2"}, book.GetSheetList())
	for sheet, want := range map[string][][]string{"Numbers": {{"n"}, {"1"}, {"2"}}, "Numbers 2": {{"n"}, {"3"}, {"4"}}} {
		rows, err := book.GetRows(sheet)
		require.NoError(t, err)
		require.Equal(t, want, rows)
	}
	require.Equal(t, excelize.TotalRows, maxSheetRows)
}

// get downloads a file from a server whose writes time out after the given time.
func get(t *testing.T, file File, writeTimeout time.Duration) (status int, body []byte, err error) {
	server := httptest.NewUnstartedServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		if file.Serve(w, slog.New(slog.DiscardHandler)) != nil {
			w.WriteHeader(http.StatusServiceUnavailable)
		}
	}))
	server.Config.WriteTimeout = writeTimeout
	server.Start()
	defer server.Close()
	request, _ := http.NewRequestWithContext(t.Context(), http.MethodGet, server.URL, nil)
	response, err := server.Client().Do(request)
	require.NoError(t, err)
	defer response.Body.Close()
	body, err = io.ReadAll(response.Body)
	return response.StatusCode, body, err
}

func (t Table[T]) file(format Format) File {
	return File{t.Name, format, func(w io.Writer) error { return t.Write(w, format) }}
}

func TestFailedDownloadNeverLooksComplete(t *testing.T) {
	t.Parallel()
	for format, parse := range map[Format]func([]byte) error{
		JSON: func(body []byte) error { return json.Unmarshal(body, new(any)) },
		CSV:  func(body []byte) error { _, err := csv.NewReader(bytes.NewReader(body)).ReadAll(); return err },
		XLSX: func(body []byte) error { _, err := excelize.OpenReader(bytes.NewReader(body)); return err },
	} {
		_, body, err := get(t, counting(3, nil).file(format), 0)
		require.NoError(t, errors.Join(err, parse(body)), format)

		status, body, _ := get(t, counting(3, errBroken).file(format), 0)
		require.Equal(t, http.StatusServiceUnavailable, status, "nothing had been sent, so it is a plain error")
		require.Empty(t, body)

		_, body, err = get(t, counting(12_000, errBroken).file(format), 0)
		require.ErrorIs(t, err, io.ErrUnexpectedEOF, format)
		require.Error(t, parse(body), format)
	}
}

func TestDownloadOutlastsTheServersWriteTimeout(t *testing.T) {
	t.Parallel()
	_, body, err := get(t, counting(5000, nil).file(CSV), time.Nanosecond)
	require.NoError(t, err)
	require.Equal(t, 5001, bytes.Count(body, []byte("\n")))
}
