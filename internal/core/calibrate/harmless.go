package calibrate

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"slices"
	"unicode/utf8"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
)

// Limits, far above real use.
const (
	MaxHarmless = 2000
	maxLabel    = 500 // bytes of a label and an id together
)

// Harmless is the controls that an operator said only navigate. They hold on every phone.
type Harmless []core.ControlKey

var teachable = []adb.InputKind{adb.Tap, adb.LongPress, adb.Swipe, adb.Key, adb.Type}

// Has reports whether a control is among them.
func (h Harmless) Has(c core.ControlKey) bool { return slices.Contains(h, plainControl(c)) }

// plainControl gives labels that look the same one form, as a file's editor may not keep it.
func plainControl(c core.ControlKey) core.ControlKey {
	c.Label = screen.Plain(c.Label)
	return c
}

// CheckControl says why a control cannot be called harmless, if it cannot.
func CheckControl(c core.ControlKey) error {
	switch {
	case adb.CheckPackage(c.App) != nil:
		return fmt.Errorf("the control's app is %.80q; give a package such as com.android.settings", c.App)
	case !slices.Contains(teachable, c.Input):
		return fmt.Errorf("the control's input is %.40q; give one of %v", c.Input, teachable)
	case c.ID == "" && screen.Plain(c.Label) == "" && c.Input != adb.Swipe:
		return errors.New("the control needs a label or an id")
	case len(c.ID)+len(c.Label) > maxLabel || !utf8.ValidString(c.ID) || !utf8.ValidString(c.Label):
		return fmt.Errorf("the control's label and id must be text of up to %d bytes", maxLabel)
	}
	return nil
}

// Ref is a short name for a control, which is the same everywhere.
func Ref(c core.ControlKey) string {
	sum := sha256.Sum256(fmt.Appendf(nil, "%q", []string{c.App, string(c.Input), c.ID, c.Label}))
	return fmt.Sprintf("%x", sum[:5])
}

// Describe says which input on which control c is, in words that are safe to show.
func Describe(c core.ControlKey) string {
	what := string(c.Input) + " on"
	if c.Input == adb.LongPress {
		what = "long press on"
	}
	if c.Label != "" {
		what += fmt.Sprintf(" %q", c.Label)
	}
	if c.ID != "" {
		what += " #" + c.ID
	}
	if c.Label == "" && c.ID == "" {
		what = "scroll of a screen that cannot be read"
	}
	return printable.Line(what + " in " + c.App)
}

// Apply returns the controls after a change, newest first, and the change that undoes it.
func (h Harmless) Apply(c Change) (after Harmless, undo Change, err error) {
	kept, revoked := setOf(h), setOf(c.Revoke)
	after = Harmless{}
	for _, control := range c.Harmless {
		if err := CheckControl(control); err != nil {
			return nil, Change{}, err
		}
		control = plainControl(control)
		delete(revoked, control)
		if !kept[control] {
			kept[control] = true
			after = append(after, control)
			undo.Revoke = append(undo.Revoke, control)
		}
	}
	for _, control := range h {
		if revoked[control] {
			undo.Harmless = append(undo.Harmless, control)
		} else {
			after = append(after, control)
		}
	}
	if len(after) > MaxHarmless {
		return nil, Change{}, fmt.Errorf("that makes %d harmless controls, and %d are kept at most; revoke some first", len(after), MaxHarmless)
	}
	return after, undo, nil
}

func setOf(h Harmless) map[core.ControlKey]bool {
	set := make(map[core.ControlKey]bool, len(h))
	for _, control := range h {
		set[plainControl(control)] = true
	}
	return set
}
