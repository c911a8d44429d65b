package adb

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"
)

// ADBKeyboard is a separate app that types whatever is broadcast to it.
const (
	unicodeKeyboardApp = "com.android.adbkeyboard"
	unicodeKeyboard    = unicodeKeyboardApp + "/.AdbIME"
)

const (
	// keysPerCall keeps bursts short, since fields drop characters from long ones.
	keysPerCall    = 10
	deletesPerCall = 100
	bindTimeout    = 3 * time.Second
)

// stockTypist types ASCII with the input command, and anything else with ADBKeyboard.
type stockTypist struct{ d *Device }

func notASCII(r rune) bool { return r < ' ' || r > '~' }

func (t stockTypist) CanType(ctx context.Context, text string) error {
	i := strings.IndexFunc(text, notASCII)
	if i < 0 {
		return nil
	}
	r, _ := utf8.DecodeRuneInString(text[i:])
	culprit := fmt.Sprintf("%q (%U)", r, r)
	if f := t.d.phone.focus.Load(); f != nil && f.password {
		culprit = "a character of the password"
	}
	installed, err := t.d.UnicodeKeyboard(ctx)
	switch {
	case errors.Is(err, ErrDenied):
		return fmt.Errorf("%w: %s needs ADBKeyboard, and keyboards cannot be switched: %w", ErrUntypable, culprit, err)
	case err == nil && !installed:
		return fmt.Errorf("%w: %s is not ASCII; ask the person to install ADBKeyboard (%s) on the phone", ErrUntypable, culprit, unicodeKeyboardApp)
	default:
		return err
	}
}

// UnicodeKeyboard reports whether ADBKeyboard is installed, which text beyond
// ASCII needs. A phone that will not say gives [ErrDenied].
func (d *Device) UnicodeKeyboard(ctx context.Context) (bool, error) {
	return get(ctx, d, reads("List the keyboards"), func(ctx context.Context) (bool, error) {
		all, err := d.ask(ctx, "ime", "list", "-a", "-s")
		return slices.Contains(strings.Fields(all), unicodeKeyboard), err
	})
}

func (t stockTypist) Type(ctx context.Context, text string) error {
	return t.d.do(ctx, commits("Type %d characters", utf8.RuneCountInString(text)), func(ctx context.Context) error {
		if strings.ContainsFunc(text, notASCII) {
			return t.typeUnicode(ctx, text)
		}
		var calls [][]string
		for _, chunk := range inputChunks(text) {
			calls = append(calls, []string{"input", "text", chunk})
		}
		return t.d.changeInSteps(ctx, calls...)
	})
}

// inputChunks also ends a chunk inside each "%s", which input would type as a
// space however it is quoted.
func inputChunks(text string) []string {
	var chunks []string
	for text != "" {
		chunk := text[:min(len(text), keysPerCall)]
		if i := strings.Index(chunk, "%s"); i >= 0 {
			chunk = chunk[:i+1]
		}
		chunks, text = append(chunks, chunk), text[len(chunk):]
	}
	return chunks
}

// Clear deletes both ways, since End stops at the end of the cursor's own line.
func (t stockTypist) Clear(ctx context.Context, length int) error {
	keys := []string{strconv.Itoa(int(keyMoveEnd))}
	for _, key := range []Keycode{keyDel, keyForwardDel} {
		keys = append(keys, slices.Repeat([]string{strconv.Itoa(int(key))}, length)...)
	}
	var calls [][]string
	for batch := range slices.Chunk(keys, deletesPerCall) {
		calls = append(calls, append([]string{"input", "keyevent"}, batch...))
	}
	return t.d.do(ctx, commits("Clear the focused field"), func(ctx context.Context) error {
		return t.d.changeInSteps(ctx, calls...)
	})
}

// changeInSteps makes one change out of several commands.
func (d *Device) changeInSteps(ctx context.Context, steps ...[]string) error {
	for i, words := range steps {
		if err := d.change(ctx, words...); err != nil && i > 0 {
			return cutOff(err)
		} else if err != nil {
			return err
		}
	}
	return nil
}

func (t stockTypist) typeUnicode(ctx context.Context, text string) (err error) {
	restore, err := t.restoreSteps(ctx)
	if err != nil {
		return err
	}
	defer func() {
		// The person gets their keyboard back even if the call was cancelled.
		if restoreErr := t.d.changeInSteps(context.WithoutCancel(ctx), restore...); restoreErr != nil {
			err = errors.Join(err, cutOff(fmt.Errorf("the keyboard was not switched back; ask the person to choose theirs in Settings: %w", restoreErr)))
		}
	}()
	if err := t.switchKeyboard(ctx); err != nil {
		return err
	}
	// Naming the package keeps the text from other apps that listen for it.
	return t.d.change(ctx, "am", "broadcast", "-a", "ADB_INPUT_B64", "-p", unicodeKeyboardApp,
		"--es", "msg", base64.StdEncoding.EncodeToString([]byte(text)))
}

// restoreSteps are the commands that would put the keyboards back as they are now.
func (t stockTypist) restoreSteps(ctx context.Context) ([][]string, error) {
	current, err := t.d.setting(ctx, "secure", "default_input_method")
	if err != nil {
		return nil, err
	}
	if current == "" {
		return nil, fmt.Errorf("%w: the phone does not say which keyboard is in use, so it could not be restored", ErrUntypable)
	}
	enabled, err := t.d.ask(ctx, "ime", "list", "-s")
	if err != nil {
		return nil, err
	}
	steps := [][]string{{"ime", "set", current}}
	if !slices.Contains(strings.Fields(enabled), unicodeKeyboard) {
		steps = append(steps, []string{"ime", "disable", unicodeKeyboard})
	}
	return steps, nil
}

// switchKeyboard waits for ADBKeyboard to start: a broadcast sent sooner is lost without a word.
func (t stockTypist) switchKeyboard(ctx context.Context) error {
	for _, verb := range []string{"enable", "set"} {
		if err := t.d.change(ctx, "ime", verb, unicodeKeyboard); err != nil {
			return err
		}
	}
	_, err := await(ctx, bindTimeout, func() (bool, error) {
		out, err := t.d.run(ctx, job{line: "dumpsys input_method | grep mBoundToMethod="})
		return !strings.Contains(out.Stdout, "mBoundToMethod=false"), err
	})
	return err
}
