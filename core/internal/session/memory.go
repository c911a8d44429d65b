package session

import (
	"context"
	"encoding/json"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/store/kv"
)

const maxValueBytes = 1 << 20

// Memory is one plugin's working memory of one session.
type Memory struct {
	values kv.Bucket[json.RawMessage]
	prefix string
}

// Memory returns what a plugin remembers of the caller's session.
func (c Caller) Memory(records store.Records, plugin string) Memory {
	return Memory{kv.Bucket[json.RawMessage]{Records: records, Kind: "working_memory"}, c.Session() + plugin + "."}
}

// Remember is as in [core.Gate].
func (m Memory) Remember(ctx context.Context, key string, value any) error {
	data, err := json.Marshal(value)
	if err != nil {
		return err
	}
	if len(data) > maxValueBytes {
		return core.Errorf(core.Limited, "a value in working memory takes up to 1 MB; use a table for more")
	}
	return m.values.Set(ctx, m.prefix+key, data, ledger.Now().Add(Life))
}

// Recall is as in [core.Gate].
func (m Memory) Recall(ctx context.Context, key string, value any) (bool, error) {
	data, found, err := m.values.Get(ctx, m.prefix+key)
	if !found {
		return false, err
	}
	return true, json.Unmarshal(data, value)
}
