package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb/screen"
)

// field is the focused element as it was last read.
type field struct {
	editable, password bool
	treeless           bool   // the screen gave no tree, or one with nothing in it
	text               string // empty when it is known to be the hint
	hint               string
	boxes              string // what its row holds, if it is one box of several, as for a code or a card
	at                 time.Time
}

// fieldFreshness lets typing start from the look that has just come before it,
// which saves a tree read.
const fieldFreshness = time.Second

func (r *Rig) readTree(ctx context.Context) (*screen.Tree, error) {
	tree, err := r.tree(ctx)
	r.Device.phone.focus.Store(focusedField(tree))
	return tree, err
}

func focusedField(tree *screen.Tree) *field {
	f := &field{at: time.Now(), treeless: true}
	for n := range tree.All() {
		if n.Tappable() || n.Text != "" {
			f.treeless = false
			break
		}
	}
	if node := tree.Focused(); node != nil {
		f.editable, f.password = node.Editable(), node.Password
		if node.Text != node.Hint {
			f.text = node.Text
		}
		f.hint, f.boxes = node.Hint, boxesBeside(tree, node)
	}
	return f
}

func boxesBeside(tree *screen.Tree, box *screen.Node) string {
	var texts []string
	for n := range tree.All() {
		if n.Editable() && !n.Password && n.Bounds.Top == box.Bounds.Top && n.Bounds.Bottom == box.Bounds.Bottom && n.Text != n.Hint {
			texts = append(texts, n.Text)
		}
	}
	if len(texts) < 3 { // two fields side by side are a first and a last name
		return ""
	}
	return strings.Join(texts, " ")
}

func (r *Rig) focusedField(ctx context.Context) (*field, error) {
	if f := r.Device.phone.focus.Load(); f != nil && (f.editable || f.treeless) && time.Since(f.at) < fieldFreshness {
		return f, nil
	}
	tree, err := r.readTree(ctx)
	if err != nil {
		return nil, fmt.Errorf("cannot read the text field: %w", err)
	}
	return focusedField(tree), nil
}

var errNoField = errors.New("no text field has the focus; tap the field first")

// accepts says why text cannot go into the field, if it cannot. Where the tree
// shows no field, one is still there if the keyboard is up, and may be if there is no tree.
func (f *field) accepts(keyboard, clearFirst bool) error {
	switch {
	case f.editable:
		return nil
	case !f.treeless && !keyboard:
		return errNoField
	case clearFirst:
		return errors.New("the field cannot be read, so it cannot be cleared; empty it with the del key or its own button, and type without clearing")
	}
	return nil
}

// CanTake says why that screen could not take in, if in is text. A screen that
// is off or locked has yet to show whether it can.
func (o *Observation) CanTake(in Input) error {
	all := strokes(in.Text)
	if in.Kind != Type || o.State.Locked || !o.State.Awake || !in.Clear && (len(all) == 0 || all[0].text == "") {
		return nil
	}
	return focusedField(o.Tree).accepts(o.State.Keyboard, in.Clear)
}

// stroke is a run of text, and the key that follows it, if any.
type stroke struct {
	text string
	key  Keycode
}

var newlines = strings.NewReplacer("\r\n", "\n", "\r", "\n")

func strokes(text string) []stroke {
	var all []stroke
	for text = newlines.Replace(text); text != ""; {
		end := strings.IndexAny(text, "\n\t")
		if end < 0 {
			return append(all, stroke{text: text})
		}
		key := KeyEnter
		if text[end] == '\t' {
			key = keyTab
		}
		all, text = append(all, stroke{text[:end], key}), text[end+1:]
	}
	return all
}

// typeText presses Enter or Tab only once the text before it has been read
// back, if the field can be read at all, since either may send it.
func (r *Rig) typeText(ctx context.Context, text string, clearFirst bool) error {
	if err := r.CanType(ctx, text); err != nil {
		return err
	}
	all := strokes(text)
	if len(all) == 0 {
		all = []stroke{{}}
	}
	for i, s := range all {
		err := r.fill(ctx, s.text, clearFirst && i == 0)
		typed := err == nil && s.text != ""
		if err == nil && s.key != 0 {
			err = r.press(ctx, s.key)
			r.Device.phone.focus.Store(nil)
		}
		if err != nil {
			return cutOffIf(i > 0 || typed, err)
		}
	}
	return nil
}

// fill types one run of text into the focused field, and reads it back.
func (r *Rig) fill(ctx context.Context, text string, clearFirst bool) error {
	if text == "" && !clearFirst {
		return nil
	}
	expected := r.Device.phone.focus.Load()
	before, err := r.focusedField(ctx)
	switch {
	case err == nil && before.editable:
	case expected != nil && expected.editable: // the text is meant for a field that was seen
		return cmp.Or(err, errNoField)
	default:
		return r.fillUnseen(ctx, cmp.Or(before, focusedField(nil)), text, clearFirst)
	}
	erase := clearFirst && before.text != ""
	if erase {
		if err := r.erase(ctx, utf8.RuneCountInString(before.text)); err != nil {
			return err
		}
	}
	if text != "" {
		if err := r.typeRun(ctx, text); err != nil {
			return cutOffIf(erase, err)
		}
	}
	r.Device.phone.focus.Store(nil)
	after, err := r.focusedField(ctx)
	if err != nil {
		return cutOff(err)
	}
	err = verify(before, after, text, clearFirst)
	switch {
	case err == nil:
	case reformatted(before, after, text, clearFirst):
		remark(ctx, "The field formats its text, and now holds %q.", after.text)
	case after.boxes != before.boxes && formats(text, after.boxes):
		remark(ctx, "The text was spread over a row of boxes.")
	default:
		return err
	}
	return nil
}

// fillUnseen types into a field that the tree does not show.
func (r *Rig) fillUnseen(ctx context.Context, f *field, text string, clearFirst bool) error {
	state, err := r.Device.State(ctx)
	if err = cmp.Or(err, f.accepts(state.Keyboard, clearFirst)); err != nil {
		return err
	}
	if err = r.typeRun(ctx, text); err == nil {
		remark(ctx, "The text is unchecked, because the field cannot be read; look at the picture before you rely on it.")
	}
	return err
}

// reformatted reports whether the field holds the text, alone or after what it held, formatted in its own way.
func reformatted(before, after *field, text string, cleared bool) bool {
	switch {
	case !after.editable, before.password, after.password, text == "", !cleared && after.text == before.text:
		return false
	}
	return formats(text, after.text) || !cleared && formats(before.text+text, after.text)
}

// verify says how a field differs from what typing should have left in it.
func verify(before, after *field, text string, cleared bool) error {
	switch {
	case !after.editable:
		return fmt.Errorf("%w: the field lost the focus while the text was typed; look at the screen", ErrMismatch)
	case before.password || after.password:
		// It shows a bullet for each character, or nothing at all.
		was, now, typed := width(before.text), width(after.text), width(text)
		if now == typed || !cleared && now == was+typed || was == 0 && now == 0 || text == "" && showsHint(before, after) {
			return nil
		}
		return fmt.Errorf("%w: the password field holds another number of characters; clear it and type again", ErrMismatch)
	case text == "" && (after.text == "" || showsHint(before, after)),
		text != "" && text == after.hint && after.text == "",
		cleared && after.text == text,
		!cleared && inserted(before.text, after.text, text):
		return nil
	default:
		return fmt.Errorf("%w: it holds %q; clear it and type again", ErrMismatch, after.text)
	}
}

// showsHint reports whether a cleared field's text may be its hint. Releases
// that do not name the hint give it as the text of an empty field.
func showsHint(before, after *field) bool {
	leftOver := after.text != before.text && strings.Contains(before.text, after.text)
	return after.hint == "" && !leftOver
}

// inserted reports whether after is before with text put in at the cursor, or
// in place of a selection or the hint.
func inserted(before, after, text string) bool {
	for i := 0; after != before && i+len(text) <= len(after); i++ {
		head, tail := after[:i], after[i+len(text):]
		if after[i:i+len(text)] == text && len(head)+len(tail) <= len(before) &&
			strings.HasPrefix(before, head) && strings.HasSuffix(before, tail) {
			return true
		}
	}
	return false
}

// width counts characters as Java does.
func width(text string) int { return len(utf16.Encode([]rune(text))) }
