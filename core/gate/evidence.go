package gate

import (
	"slices"
	"sync"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// vouched reports whether an input that the judge does not recognise is a tap
// on what its plugin knows, in its own app: a control that it declares as not
// committing, or a row that it picked from a list.
func (s *shot) vouched() bool {
	j, aim, target := s.by, s.aim, s.verdict.Target
	if !s.verdict.Unrecognised || j == nil || j.entry.Generic || s.input.Kind != adb.Tap || target == nil || !j.targets(target.Package) {
		return false
	}
	if aim.Node != nil && aim.Node.Row() != nil { // only Go code can name a node
		return true
	}
	isTarget := func(n *screen.Node) bool { return n == target || n.Control() == target }
	return slices.ContainsFunc(j.entry.Plugin.Locators, func(l core.Locator) bool {
		named := aim.Locator == l.Name || aim.Locator == j.entry.Plugin.Name+"."+l.Name
		return !l.Commits && (named || slices.ContainsFunc(l.Selectors, func(selector screen.Selector) bool {
			return slices.ContainsFunc(s.on.Tree.FindAll(selector), isTarget)
		}))
	})
}

// typing is what agents last typed, so that they may clear it again
// unasked. It is kept only in memory.
type typing struct {
	mu     sync.Mutex
	pieces []typedPiece
}

type typedPiece struct{ device, app, field, text string }

func (t *typing) note(device string, s *shot) {
	const kept = 128
	field := s.on.Tree.Focused()
	if s.input.Kind != adb.Type || field == nil || field.Password {
		return
	}
	t.mu.Lock()
	defer t.mu.Unlock()
	t.pieces = append(t.pieces[max(0, len(t.pieces)-kept):], typedPiece{device, field.Package, field.ResourceID, s.input.Text})
}

// into returns what was typed into the field that s would clear.
func (t *typing) into(device string, s *shot) (texts []string) {
	if !s.input.Clear || s.on.Tree.Focused() == nil {
		return nil
	}
	field := s.on.Tree.Focused()
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, p := range t.pieces {
		if p.device == device && p.app == field.Package && p.field == field.ResourceID {
			texts = append(texts, p.text)
		}
	}
	return texts
}
