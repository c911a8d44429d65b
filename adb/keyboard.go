package adb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strings"
)

// keyboard is an app that types whatever is broadcast to it.
type keyboard struct{ app, service, action, extra string }

var (
	helperKeyboard = keyboard{HelperKeyboardApp, ".TestInputMethodService", HelperKeyboardApp + ".ACTION_INPUT_TEXT_B64", "text"}
	adbKeyboard    = keyboard{"com.android.adbkeyboard", ".AdbIME", "ADB_INPUT_B64", "msg"}
)

func (k keyboard) id() string { return k.app + "/" + k.service }

// findKeyboard returns the first of those that the phone has, or nil.
func (d *Device) findKeyboard(ctx context.Context, wanted ...keyboard) (*keyboard, error) {
	all, err := d.ask(ctx, "ime", "list", "-a", "-s")
	for _, k := range wanted {
		if slices.Contains(strings.Fields(all), k.id()) {
			return &k, err
		}
	}
	return nil, err
}

// UnicodeKeyboard reports whether ADBKeyboard is installed, which text beyond
// ASCII needs where there is no helper. A phone that will not say gives [ErrDenied].
func (d *Device) UnicodeKeyboard(ctx context.Context) (bool, error) {
	return get(ctx, d, reads("List the keyboards"), func(ctx context.Context) (bool, error) {
		k, err := d.findKeyboard(ctx, adbKeyboard)
		return k != nil, err
	})
}

// keyboardNote is on the phone for as long as a [swap] may need undoing.
const keyboardNote = "/data/local/tmp/tapgate-keyboard"

// swap is a change from the person's own keyboard to a borrowed one.
type swap struct {
	own, borrowed string
	wasEnabled    bool // the borrowed one
}

// typingLine switches keyboards, types and switches back. The phone's shell
// does the last even if tapgate dies or the cable is pulled.
func (s swap) typingLine(k keyboard, text string) string {
	undo := command("ime", "set", s.own)
	if !s.wasEnabled {
		undo += "; " + command("ime", "disable", s.borrowed)
	}
	return "trap " + Quote("{ "+undo+"; } </dev/null >/dev/null 2>&1") + " EXIT; trap exit HUP; " + strings.Join([]string{
		command("echo", s.own, s.borrowed, fmt.Sprint(s.wasEnabled)) + " >" + keyboardNote,
		command("ime", "enable", s.borrowed),
		command("ime", "set", s.borrowed),
		// A broadcast that comes before the keyboard has started is lost without a word.
		"for i in" + strings.Repeat(" .", 15) + "; do " + dumpInputMethod + " | grep -q mBoundToMethod=false || break; sleep 0.2; done",
		// Naming the package keeps the text from other apps that listen for it.
		command("am", "broadcast", "-a", k.action, "-p", k.app, "--es", k.extra, base64.StdEncoding.EncodeToString([]byte(text))),
	}, " && ")
}

// typeWith borrows a keyboard for one text.
func (d *Device) typeWith(ctx context.Context, k keyboard, text string) error {
	if err := d.restoreKeyboard(ctx); err != nil {
		return err
	}
	current, enabled, err := d.keyboards(ctx)
	if err != nil {
		return err
	}
	if current == "" {
		return fmt.Errorf("%w: the phone does not say which keyboard is in use, so it could not be restored", ErrUntypable)
	}
	// From here on a cancelled call still waits, so that it ends with the keyboard back.
	ctx = context.WithoutCancel(ctx)
	out, err := d.run(ctx, job{line: swap{current, k.id(), slices.Contains(enabled, k.id())}.typingLine(k, text), changes: true})
	if err == nil {
		err = cutOffIf(out.killed(), judge("ime", out))
	}
	if restoreErr := d.restoreKeyboard(ctx); restoreErr != nil {
		return errors.Join(err, cutOff(restoreErr))
	}
	return err
}

func (d *Device) keyboards(ctx context.Context) (current string, enabled []string, err error) {
	if current, err = d.setting(ctx, "secure", "default_input_method"); err != nil {
		return "", nil, err
	}
	list, err := d.ask(ctx, "ime", "list", "-s")
	return current, strings.Fields(list), err
}

// RestoreKeyboard gives the person their keyboard back if typing was cut off so
// hard that the phone could not, as by a restart. Otherwise it changes nothing.
func (d *Device) RestoreKeyboard(ctx context.Context) error {
	return d.do(ctx, acts("Switch back to the person's own keyboard"), d.restoreKeyboard)
}

func (d *Device) restoreKeyboard(ctx context.Context) error {
	note, err := d.run(ctx, job{line: command("cat", keyboardNote)})
	if err == nil && note.ExitCode == 0 {
		err = d.undoSwap(ctx, note.Stdout)
	}
	if err != nil {
		return fmt.Errorf("the person's keyboard may not be back; if not, ask them to choose it in Settings: %w", err)
	}
	return nil
}

// undoSwap respects a keyboard that the person has chosen since.
func (d *Device) undoSwap(ctx context.Context, note string) error {
	current, enabled, err := d.keyboards(ctx)
	if err != nil {
		return err
	}
	var s swap
	_, _ = fmt.Sscan(note, &s.own, &s.borrowed, &s.wasEnabled) // nothing is switched before the note is whole
	var steps [][]string
	// Its own may have been uninstalled since; disabling the borrowed one then makes Android choose.
	if current == s.borrowed && slices.Contains(enabled, s.own) {
		steps = append(steps, []string{"ime", "set", s.own})
	}
	if !s.wasEnabled && slices.Contains(enabled, s.borrowed) {
		steps = append(steps, []string{"ime", "disable", s.borrowed})
	}
	return d.changeInSteps(ctx, append(steps, []string{"rm", "-f", keyboardNote})...)
}
