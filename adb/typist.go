package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"
)

const (
	// keysPerCall keeps bursts short, since fields drop characters from long ones.
	keysPerCall    = 10
	deletesPerCall = 100
	// longText is the length from which short bursts cost more than another way.
	longText = 50
)

// keyboard returns the best one to borrow, or nil.
func (r *Rig) keyboard(ctx context.Context) (*keyboard, error) {
	if r.helped && r.Device.helperEnabled(ctx) {
		return r.Device.findKeyboard(ctx, helperKeyboard, adbKeyboard)
	}
	return r.Device.findKeyboard(ctx, adbKeyboard)
}

// withoutKeys leaves out the characters that are sent as Enter and Tab.
var withoutKeys = strings.NewReplacer("\r", "", "\n", "", "\t", "")

func notASCII(r rune) bool { return r < ' ' || r > '~' }

// CanType gives [ErrUntypable] if text could not be typed on this phone. It changes nothing.
func (r *Rig) CanType(ctx context.Context, text string) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%w: it is not valid UTF-8", ErrUntypable)
	}
	text = withoutKeys.Replace(text)
	if i := strings.IndexFunc(text, unicode.IsControl); i >= 0 {
		control, _ := utf8.DecodeRuneInString(text[i:])
		return fmt.Errorf("%w: it holds the control character %U", ErrUntypable, control)
	}
	i := strings.IndexFunc(text, notASCII)
	if i < 0 {
		return nil
	}
	first, _ := utf8.DecodeRuneInString(text[i:])
	culprit := fmt.Sprintf("%q (%U)", first, first)
	if f := r.Device.phone.focus.Load(); f != nil && f.password {
		culprit = "a character of the password"
	}
	k, err := get(ctx, r.Device, reads("List the keyboards"), r.keyboard)
	switch {
	case errors.Is(err, ErrDenied):
		return fmt.Errorf("%w: %s needs another keyboard, and keyboards cannot be switched: %w", ErrUntypable, culprit, err)
	case err == nil && k == nil:
		return fmt.Errorf("%w: %s is not ASCII; ask the person to install tapgate's helper, or to install ADBKeyboard (%s), on the phone", ErrUntypable, culprit, adbKeyboard.app)
	default:
		return err
	}
}

// typeRun types text without newlines or tabs: ASCII with the input command, and
// anything else with a borrowed keyboard.
func (r *Rig) typeRun(ctx context.Context, text string) error {
	return r.Device.do(ctx, commits("Type %d characters", utf8.RuneCountInString(text)), func(ctx context.Context) error {
		before := r.Device.phone.focus.Load()
		// Only text that can be read back is hurried.
		hurry := len(text) >= longText && before != nil && before.editable && !before.password
		ascii := !strings.ContainsFunc(text, notASCII)
		if !ascii || hurry && r.helped && r.Device.helperEnabled(ctx) {
			k, err := r.keyboard(ctx)
			switch {
			case k != nil:
				return r.Device.typeWith(ctx, *k, text)
			case !ascii:
				return cmp.Or(err, fmt.Errorf("%w: the keyboard that it needs is gone", ErrUntypable))
			}
		}
		if hurry && r.Device.upTo(ctx, android11) {
			return r.Device.typeAtOnce(ctx, text, before.text)
		}
		return r.Device.changeInSteps(ctx, textCalls(text, keysPerCall)...)
	})
}

// typeAtOnce is for releases on which each input command starts a Java process.
// If the field drops characters, it takes the text back and types it in bursts.
func (d *Device) typeAtOnce(ctx context.Context, text, before string) error {
	const keysAtOnce = 250 // within the time that a command is given
	if err := d.changeInSteps(ctx, textCalls(text, keysAtOnce)...); err != nil {
		return err
	}
	tree, err := d.dump(ctx)
	if err != nil {
		return cutOff(err)
	}
	arrived := addedTo(before, focusedField(tree).text)
	if arrived == "" || arrived == text || !isSubsequence(arrived, text) {
		return nil // the caller reads the field back
	}
	return cutOff(d.changeInSteps(ctx, slices.Concat(keyCalls(slices.Repeat([]Keycode{keyDel}, len(arrived))), textCalls(text, keysPerCall))...))
}

// addedTo returns what was put into before to make after: all of after, if before was only a hint.
func addedTo(before, after string) string {
	for cursor := len(before); cursor >= 0 && len(after) >= len(before); cursor-- {
		if strings.HasPrefix(after, before[:cursor]) && strings.HasSuffix(after, before[cursor:]) {
			return after[cursor : cursor+len(after)-len(before)]
		}
	}
	return after
}

func isSubsequence(part, whole string) bool {
	for _, r := range part {
		var found bool
		if _, whole, found = strings.Cut(whole, string(r)); !found {
			return false
		}
	}
	return true
}

// textCalls also ends a call inside each "%s", which input would type as a
// space however it is quoted.
func textCalls(text string, size int) (calls [][]string) {
	for text != "" {
		chunk := text[:min(len(text), size)]
		if i := strings.Index(chunk, "%s"); i >= 0 {
			chunk = chunk[:i+1]
		}
		calls, text = append(calls, []string{"input", "text", chunk}), text[len(chunk):]
	}
	return calls
}

func keyCalls(keys []Keycode) (calls [][]string) {
	for batch := range slices.Chunk(keys, deletesPerCall) {
		words := []string{"input", "keyevent"}
		for _, key := range batch {
			words = append(words, strconv.Itoa(int(key)))
		}
		calls = append(calls, words)
	}
	return calls
}

// erase empties a field of at most length characters. It deletes both ways, since
// End stops at the end of the cursor's own line.
func (r *Rig) erase(ctx context.Context, length int) error {
	keys := slices.Concat([]Keycode{keyMoveEnd}, slices.Repeat([]Keycode{keyDel}, length), slices.Repeat([]Keycode{keyForwardDel}, length))
	return r.Device.do(ctx, commits("Clear the focused field"), func(ctx context.Context) error {
		before := r.Device.phone.focus.Load()
		err := r.Device.changeInSteps(ctx, keyCalls(keys)...)
		if err == nil && before != nil { // the same field is typed into next
			r.Device.phone.focus.Store(&field{editable: before.editable, password: before.password})
		}
		return err
	})
}

// changeInSteps makes one change out of several commands.
func (d *Device) changeInSteps(ctx context.Context, steps ...[]string) error {
	for i, words := range steps {
		if err := d.change(ctx, words...); err != nil {
			return cutOffIf(i > 0, err)
		}
	}
	return nil
}
