// Package kv keeps typed values in a store's records, as JSON. An update is a
// compare-and-set that is repeated until it wins, so no runtime loses another's.
package kv

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
)

// Bucket is one kind of record, with its Go type.
type Bucket[T any] struct {
	Records store.Records
	Kind    string
}

// Get returns a value, or the zero value and false if there is none.
func (b Bucket[T]) Get(ctx context.Context, key string) (value T, found bool, err error) {
	record, err := b.load(ctx, key)
	if err != nil {
		return value, false, err
	}
	value, err = b.decode(record)
	return value, record.Version > 0, err
}

// Set replaces a value. A zero expires keeps it for ever.
func (b Bucket[T]) Set(ctx context.Context, key string, value T, expires time.Time) error {
	return b.replace(ctx, key, expires, func(store.Record) (T, error) { return value, nil })
}

// Update changes a value atomically, starting from the zero value if there is
// none. change may run more than once; its error leaves the value as it was.
func (b Bucket[T]) Update(ctx context.Context, key string, expires time.Time, change func(*T) error) error {
	return b.replace(ctx, key, expires, func(old store.Record) (T, error) {
		value, err := b.decode(old)
		if err == nil {
			err = change(&value)
		}
		return value, err
	})
}

func (b Bucket[T]) replace(ctx context.Context, key string, expires time.Time, next func(old store.Record) (T, error)) error {
	for {
		old, err := b.load(ctx, key)
		if err != nil {
			return err
		}
		value, err := next(old)
		if err != nil {
			return err
		}
		data, err := json.Marshal(value)
		if err != nil || bytes.Equal(data, old.Value) && expires.Equal(old.Expires) { // a write costs an fsync
			return err
		}
		err = b.Records.Put(ctx, store.Record{Kind: b.Kind, Key: key, Value: data, Version: old.Version + 1, Expires: expires})
		if !errors.Is(err, core.Conflict) {
			return err
		}
	}
}

// Delete removes a value, if there is one.
func (b Bucket[T]) Delete(ctx context.Context, key string) error {
	return b.Records.Delete(ctx, b.Kind, key)
}

// All returns the values in order of key. It never returns nil without an error.
func (b Bucket[T]) All(ctx context.Context) ([]T, error) {
	records, err := b.Records.All(ctx, b.Kind)
	if err != nil {
		return nil, err
	}
	values := make([]T, len(records))
	for i, record := range records {
		if err := json.Unmarshal(record.Value, &values[i]); err != nil {
			return nil, err
		}
	}
	return values, nil
}

// load returns the zero Record if there is none.
func (b Bucket[T]) load(ctx context.Context, key string) (store.Record, error) {
	record, err := b.Records.Get(ctx, b.Kind, key)
	if errors.Is(err, core.NotFound) {
		return store.Record{}, nil
	}
	return record, err
}

func (Bucket[T]) decode(record store.Record) (value T, err error) {
	if record.Version > 0 {
		err = json.Unmarshal(record.Value, &value)
	}
	return value, err
}
