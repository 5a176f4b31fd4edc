package store

import (
	"context"
	"testing"
	"testing/synctest"
	"time"

	"github.com/stretchr/testify/assert"
)

func TestUnderOverloadBegunWorkGoesFirstAndNewWorkIsRefusedQuickly(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var batches [][]string
		b := newBatcher(func(_ context.Context, inputs []string, _ string) ([]string, error) {
			batches = append(batches, inputs)
			time.Sleep(freshPatience - time.Millisecond)
			return inputs, nil
		})
		defer b.close()
		join := func(call func(string) (string, error), name string) {
			go func() {
				out, err := call(name)
				assert.NoError(t, err)
				assert.Equal(t, name, out)
			}()
			synctest.Wait()
		}
		join(b.offer, "running")
		join(b.offer, "new")
		time.Sleep(freshPatience/2 + time.Millisecond)
		for range maxBatch - 1 {
			join(b.offer, "new") // one slow statement is no overload while all who wait fit in the next
		}

		assert.True(t, b.behind())
		began := time.Now()
		_, err := b.offer("one too many")
		assert.ErrorIs(t, err, ErrBacklog)
		assert.Equal(t, began, time.Now())

		_, err = b.do("callback")
		assert.NoError(t, err)
		synctest.Wait()
		assert.Equal(t, []string{"callback", "new"}, batches[1][:2])
		assert.Len(t, batches[1], 1+minRoom, "after a slow batch, little new work joins the next")
	})
}
