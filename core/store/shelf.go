package store

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"time"

	"github.com/tapgate/tapgate/core"
)

// Shelf is one kind of record, with its Go type.
type Shelf[T any] struct {
	Records Records
	Kind    string
}

// Get returns a value, or the zero value and false if there is none.
func (s Shelf[T]) Get(ctx context.Context, key string) (value T, found bool, err error) {
	record, err := s.load(ctx, key)
	if err != nil {
		return value, false, err
	}
	value, err = s.decode(record)
	return value, record.Version > 0, err
}

// Set replaces a value. A zero expires keeps it for ever.
func (s Shelf[T]) Set(ctx context.Context, key string, value T, expires time.Time) error {
	return s.replace(ctx, key, expires, func(Record) (T, error) { return value, nil })
}

// Update changes a value atomically, starting from the zero value if there is
// none. change may run more than once; its error leaves the value as it was.
func (s Shelf[T]) Update(ctx context.Context, key string, expires time.Time, change func(*T) error) error {
	return s.replace(ctx, key, expires, func(old Record) (T, error) {
		value, err := s.decode(old)
		if err == nil {
			err = change(&value)
		}
		return value, err
	})
}

func (s Shelf[T]) replace(ctx context.Context, key string, expires time.Time, next func(old Record) (T, error)) error {
	for {
		old, err := s.load(ctx, key)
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
		err = s.Records.Put(ctx, Record{Kind: s.Kind, Key: key, Value: data, Version: old.Version + 1, Expires: expires})
		if !errors.Is(err, core.Conflict) {
			return err
		}
	}
}

// Delete removes a value, if there is one.
func (s Shelf[T]) Delete(ctx context.Context, key string) error {
	return s.Records.Delete(ctx, s.Kind, key)
}

// All returns the values in order of key. It never returns nil without an error.
func (s Shelf[T]) All(ctx context.Context) ([]T, error) {
	records, err := s.Records.All(ctx, s.Kind)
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
func (s Shelf[T]) load(ctx context.Context, key string) (Record, error) {
	record, err := s.Records.Get(ctx, s.Kind, key)
	if errors.Is(err, core.NotFound) {
		return Record{}, nil
	}
	return record, err
}

func (Shelf[T]) decode(record Record) (value T, err error) {
	if record.Version > 0 {
		err = json.Unmarshal(record.Value, &value)
	}
	return value, err
}
