package client

import (
	"context"
	"encoding/json"
	"fmt"
	"iter"
	"strings"
	"time"
)

// Event is one change, from the feed or a webhook. It can arrive more than
// once, and webhooks can arrive out of order: compare versions.
type Event struct {
	ID string `json:"id"`
	// Type is "payment_intent." or "refund." and then the new status, or "updated".
	Type      string          `json:"type"`
	Timestamp time.Time       `json:"timestamp"`
	Data      json.RawMessage `json:"data"`

	// Payment or Refund is Data decoded. Both are nil for a kind of event added after this client.
	Payment *Payment `json:"-"`
	Refund  *Refund  `json:"-"`
	// Cursor, on an event from the feed, is where to resume once it is handled.
	// Resuming misses nothing, and may repeat events from the same page.
	Cursor string `json:"-"`
}

// UnmarshalJSON also fills Payment or Refund.
func (e *Event) UnmarshalJSON(data []byte) error {
	type envelope Event
	if err := json.Unmarshal(data, (*envelope)(e)); err != nil {
		return fmt.Errorf("decode the event: %w", err)
	}
	switch {
	case strings.HasPrefix(e.Type, "payment_intent."):
		return json.Unmarshal(e.Data, &e.Payment)
	case strings.HasPrefix(e.Type, "refund."):
		return json.Unmarshal(e.Data, &e.Refund)
	}
	return nil
}

// Events iterates over the account's events after cursor, oldest first, and
// ends when it has caught up. An empty cursor is the beginning.
func (c *Client) Events(ctx context.Context, cursor string) iter.Seq2[*Event, error] {
	return c.events(ctx, cursor, false)
}

// FollowEvents is [Client.Events], but waits for more until ctx ends.
func (c *Client) FollowEvents(ctx context.Context, cursor string) iter.Seq2[*Event, error] {
	return c.patient().events(ctx, cursor, true)
}

func (c *Client) events(ctx context.Context, start string, follow bool) iter.Seq2[*Event, error] {
	return func(yield func(*Event, error) bool) {
		for cursor := start; ; {
			page, err := getPage[Event](ctx, c, "/v1/events", nil, cursor)
			if err == nil && len(page.Data) == 0 {
				if !follow {
					return
				}
				err = sleep(ctx, minPoll)
			}
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page.Data {
				event := &page.Data[i]
				event.Cursor = cursor
				if i == len(page.Data)-1 {
					event.Cursor = page.NextCursor
				}
				if !yield(event, nil) {
					return
				}
			}
			cursor = page.NextCursor
		}
	}
}
