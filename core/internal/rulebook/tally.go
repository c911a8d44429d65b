package rulebook

import (
	"context"
	"maps"
	"sync"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Tally counts what each rule decides. It writes in batches, so that counting
// costs a request nothing; a crash loses the last few seconds.
type Tally struct {
	saved    kv.Bucket[door.RuleUse] // by the hash of the rule's words
	rules    func() policy.Rules
	flushing sync.Mutex

	mu      sync.Mutex
	unsaved map[string]door.RuleUse
}

// Count hears of a request that has entered a state.
func (t *Tally) Count(req core.Request) {
	var by string
	switch d := req.Decision; {
	case req.State == core.Pending:
		by = req.AskedBy
	case d != nil && d.Kind == core.ByRule && (req.State == core.Running || req.State == core.Denied && !d.Approved):
		by = d.By
	}
	cited := policy.Cited(by, t.rules)
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, rule := range cited {
		key := idOf(rule)
		t.unsaved[key] = door.RuleUse{Decided: t.unsaved[key].Decided + 1, LastDecided: req.UpdatedAt}
	}
}

// Flush saves what has been counted.
func (t *Tally) Flush(ctx context.Context) error {
	t.flushing.Lock()
	defer t.flushing.Unlock()
	t.mu.Lock()
	batch := maps.Clone(t.unsaved)
	t.mu.Unlock()
	for key, more := range batch {
		err := t.saved.Update(ctx, key, time.Time{}, func(use *door.RuleUse) error {
			use.Decided, use.LastDecided = use.Decided+more.Decided, more.LastDecided
			return nil
		})
		if err != nil {
			return err
		}
		t.mu.Lock()
		left := t.unsaved[key]
		left.Decided -= more.Decided
		if t.unsaved[key] = left; left.Decided == 0 {
			delete(t.unsaved, key)
		}
		t.mu.Unlock()
	}
	return nil
}
