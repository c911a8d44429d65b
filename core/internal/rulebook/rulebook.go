// Package rulebook is the owner's side of the policy: it suggests rules, writes
// them to the config and counts their use. It rules on no request.
package rulebook

import (
	"context"
	"crypto/sha256"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/configedit"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/store/kv"
)

// Book is safe for concurrent use.
type Book struct {
	Tally
	config  *config.Live
	lock    string
	journal store.Journal
}

// New returns the book of a home folder's config.
func New(home string, live *config.Live, records store.Records, journal store.Journal) *Book {
	return &Book{
		Tally: Tally{
			saved: kv.Bucket[door.RuleUse]{Records: records, Kind: "rule_use"}, unsaved: map[string]door.RuleUse{},
			rules: func() policy.Rules { return live.Current().Policy },
		},
		config: live, lock: filepath.Join(home, configedit.LockFile), journal: journal,
	}
}

func idOf(text string) string { return fmt.Sprintf("%.4x", sha256.Sum256([]byte(text))) }

func ruleID(rule policy.Rule) string { return idOf(configedit.RuleText(rule)) }

// List returns the rules in force.
func (b *Book) List(ctx context.Context) ([]door.Rule, error) {
	if err := b.Flush(ctx); err != nil {
		return nil, err
	}
	listed := []door.Rule{}
	for i, rule := range b.config.Current().Policy {
		use, _, err := b.saved.Get(ctx, idOf(rule.String()))
		if err != nil {
			return nil, err
		}
		listed = append(listed, door.Rule{ID: ruleID(rule), Number: i + 1, Rule: rule, RuleUse: use})
	}
	return listed, nil
}

// Add appends a rule, unless an equal one is there. It is in force when Add returns.
func (b *Book) Add(ctx context.Context, by string, rule policy.Rule) (door.Rule, error) {
	rules := b.config.Current().Policy
	added := door.Rule{ID: ruleID(rule), Number: 1 + index(rules, ruleID(rule)), Rule: rule}
	if added.Number > 0 {
		return added, nil
	}
	if err := b.edit(rules, configedit.AddRule(rule)); err != nil {
		return door.Rule{}, err
	}
	added.Number = len(rules) + 1
	return added, b.journal.Note(ctx, by, "added the rule "+rule.String())
}

// Remove takes a rule out.
func (b *Book) Remove(ctx context.Context, by, id string) error {
	rules := b.config.Current().Policy
	i := index(rules, id)
	if i < 0 {
		return core.Errorf(core.NotFound, "no rule has the ID %q; list the rules again, since the config may have changed", id)
	}
	if err := b.edit(rules, configedit.RemoveRule(i)); err != nil {
		return err
	}
	return b.journal.Note(ctx, by, "removed the rule "+rules[i].String())
}

func index(rules policy.Rules, id string) int {
	return slices.IndexFunc(rules, func(rule policy.Rule) bool { return ruleID(rule) == id })
}

// edit changes the file only if it holds the rules in force. A file that is missing
// or half saved does not, and writing over it would lift the denials that it has lost.
func (b *Book) edit(inForce policy.Rules, edit configedit.Edit) error {
	if err := b.config.Problem(); err != nil {
		return core.Errorf(core.Conflict, "the rules cannot be changed until the config is mended: %v", err)
	}
	path := b.config.Current().Path
	_, err := configedit.Apply(path, b.lock, func(text string) (string, error) {
		if onDisk, err := config.Parse([]byte(text), path); err != nil || !reflect.DeepEqual(onDisk.Policy, inForce) {
			return "", core.Errorf(core.Conflict, "it is being edited; try again in a moment")
		}
		return edit(text)
	}, false)
	if err != nil {
		return core.Errorf(core.Conflict, "the rules were not changed: %v", err)
	}
	b.config.Current() // waits for the file to be taken up
	return nil
}
