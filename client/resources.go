package client

import (
	"context"
	"errors"
	"fmt"
	"iter"
	"net/http"
	"net/url"
	"strings"
)

const (
	paymentsPath = "/v1/payment_intents"
	refundsPath  = "/v1/refunds"
	maxKeyLength = 255
)

// pathOf refuses an empty id, which would otherwise address the list.
func pathOf(collection, id string) (string, error) {
	if strings.Trim(id, ".") == "" {
		return "", errors.New("payonce: the id is empty")
	}
	return collection + "/" + url.PathEscape(id), nil
}

func get[T resource](ctx context.Context, c *Client, collection, id string) (*T, error) {
	path, err := pathOf(collection, id)
	if err != nil {
		return nil, err
	}
	got, err := do[T](ctx, c, call{method: http.MethodGet, path: path})
	return got.value, err
}

// create posts under an idempotency key. A replay is the first reply, however
// old, so reread fetches the present state in its place.
func create[T resource](ctx context.Context, c *Client, path, key string, body any, reread func(*T) (*T, error)) (*T, error) {
	if strings.TrimSpace(key) == "" || !isPrintableASCII(key) || len(key) > maxKeyLength {
		return nil, errors.New("payonce: the idempotency key must be 1 to 255 printable ASCII characters")
	}
	got, err := do[T](ctx, c, call{
		method: http.MethodPost, path: path, body: body, movesMoney: true,
		header: http.Header{"Idempotency-Key": {key}},
	})
	if err != nil || !got.replayed {
		return got.value, err
	}
	current, err := reread(got.value)
	if err != nil {
		return nil, fmt.Errorf("%w: %w", ErrOutcomeUnknown, err)
	}
	return current, nil
}

type page[T any] struct {
	Data       []T    `json:"data"`
	NextCursor string `json:"next_cursor"`
}

func (p page[T]) complete() bool { return p.Data != nil }

func getPage[T any](ctx context.Context, c *Client, path string, query url.Values, cursor string) (*page[T], error) {
	filled := url.Values{}
	for name := range query {
		if value := query.Get(name); value != "" {
			filled.Set(name, value)
		}
	}
	if cursor != "" {
		filled.Set("cursor", cursor)
	}
	got, err := do[page[T]](ctx, c, call{method: http.MethodGet, path: path + "?" + filled.Encode()})
	return got.value, err
}

// list fetches pages as the caller reaches them. An error is the last thing it yields.
func list[T any](ctx context.Context, c *Client, path string, query url.Values) iter.Seq2[*T, error] {
	return func(yield func(*T, error) bool) {
		for cursor := ""; ; {
			page, err := getPage[T](ctx, c, path, query, cursor)
			if err != nil {
				yield(nil, err)
				return
			}
			for i := range page.Data {
				if !yield(&page.Data[i], nil) {
					return
				}
			}
			if cursor = page.NextCursor; cursor == "" {
				return
			}
		}
	}
}

func listUnderPayment[T any](ctx context.Context, c *Client, paymentID, name string) iter.Seq2[*T, error] {
	path, err := pathOf(paymentsPath, paymentID)
	if err != nil {
		return func(yield func(*T, error) bool) { yield(nil, err) }
	}
	return list[T](ctx, c, path+"/"+name, nil)
}
