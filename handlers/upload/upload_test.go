package upload

import (
	"io"
	"net/http"
	"os"
	"strings"
	"testing"
	"testing/iotest"
	"time"

	"github.com/stretchr/testify/require"
)

type connection struct {
	http.ResponseWriter
	read, write time.Time
}

func (c *connection) SetReadDeadline(t time.Time) error  { c.read = t; return nil }
func (c *connection) SetWriteDeadline(t time.Time) error { c.write = t; return nil }

func TestAWholeFileGetsTimeToImport(t *testing.T) {
	c := &connection{}
	content, err := io.ReadAll(Reader(c, strings.NewReader("file")))
	require.NoError(t, err)
	require.Equal(t, "file", string(content))
	require.WithinDuration(t, time.Now().Add(importPatience), c.read, time.Minute)
	require.Equal(t, c.read, c.write)
}

func TestAFailedUploadNamesItsCause(t *testing.T) {
	for cause, want := range map[error]error{os.ErrDeadlineExceeded: ErrStalled, &http.MaxBytesError{}: ErrTooLarge, io.ErrUnexpectedEOF: ErrBroken} {
		c := &connection{}
		_, err := io.ReadAll(Reader(c, iotest.ErrReader(cause)))
		require.Same(t, want, err)
		require.True(t, c.write.After(time.Now()))
		require.LessOrEqual(t, time.Until(c.read), stallPatience)
	}
}
