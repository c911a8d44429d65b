package adb

import (
	"context"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

func TestTypingPutsExactlyTheText(t *testing.T) {
	tests := []struct {
		name, text string
		faults     []sim.Fault
	}{
		{"the shell's own characters", "a$a # `id` $(id) ; & | > * ~", nil},
		{"quotes", `it's "so" \n`, nil},
		{"a literal %s", "Some%sText%s! 100%%s", nil},
		{"no added backslashes", "1.2.3", nil},
		{"a leading dash, and spaces at the ends", "-d  1 ", nil},
		{"a field that drops fast keys", "123456789012345678", []sim.Fault{sim.DroppedKeys}},
		{"a field that loses the end", "filed the expense", []sim.Fault{sim.CutText}},
		{"no shell v2", "it's $5", []sim.Fault{sim.LegacyShell}},
		{"Unicode with a quote", "中文'输入test שלום! ☝😃", []sim.Fault{sim.SurrogateEmoji}},
		{"a keyboard with a $ in its name", "é", []sim.Fault{sim.DollarIME}},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			b := newBench(t, small, tt.faults...).openChat(t)
			b.phone.Install(sim.ADBKeyboard())
			before := b.keyboards()
			check(t, b.typeIn(t.Context(), tt.text))
			equal(t, b.node(t, draft).Text, tt.text)
			equal(t, b.keyboards(), before)
		})
	}
}

func (b *bench) keyboards() [2]string {
	return [2]string{b.phone.Setting("secure", "default_input_method"), b.phone.Setting("secure", "enabled_input_methods")}
}

func TestUntypableTextIsRefusedWhole(t *testing.T) {
	b := newBench(t, small).openChat(t)
	in := Input{Kind: Type, Text: "ok\n很"}
	wantError(t, b.Check(t.Context(), in), ErrUntypable, "'很' (U+5F88)", "install ADBKeyboard")
	wantError(t, b.Send(t.Context(), in), ErrUntypable)
	wantError(t, b.typeIn(t.Context(), "a\x1bb"), ErrUntypable, "U+001B")

	b.phone.Install(sim.ADBKeyboard())
	b.phone.SetFault(sim.IMEDenied, true)
	err := b.Send(t.Context(), in)
	wantError(t, err, ErrDenied, "Security settings")
	if strings.Contains(err.Error(), "install ADBKeyboard") {
		t.Errorf("an installed keyboard is reported missing: %v", err)
	}
	equal(t, len(b.phone.Inputs()), 0)
}

func TestKeyboardIsRestoredWhenTypingIsCancelled(t *testing.T) {
	b := newBench(t, small).openChat(t)
	b.phone.Install(sim.ADBKeyboard())
	before := b.keyboards()
	ctx, cancel := context.WithCancel(t.Context())
	b.phone.OnCommand(func(line string) {
		if strings.Contains(line, "ADB_INPUT_B64") {
			cancel()
		}
	})
	wantError(t, b.typeIn(ctx, "é"), ErrCutOff)
	equal(t, b.keyboards(), before)
}

func TestNewlineIsEnter(t *testing.T) {
	b := newBench(t, small).openChat(t)
	check(t, b.typeIn(t.Context(), "one\r\ntwo\nthree"))
	equal(t, b.sent(), []string{"one", "two"})
	equal(t, b.node(t, draft).Text, "three")
}

func TestWrongTextIsNeverSubmitted(t *testing.T) {
	b := newBench(t, small).openChat(t)
	b.loses("e", "expense")
	wantError(t, b.typeIn(t.Context(), "the expense\n"), ErrMismatch, `"the expens"`)
	equal(t, b.sent(), nil)

	// Once Enter has been pressed, a failure no longer means that nothing was sent.
	wantError(t, b.Send(t.Context(), Input{Kind: Type, Text: "fine\nexpense\n", Clear: true}), ErrCutOff)
	equal(t, b.sent(), []string{"fine"})
}

func TestClearFirst(t *testing.T) {
	for _, sdk := range []int{26, 36} {
		b := newBench(t, on(sdk)).openChat(t)
		check(t, b.typeIn(t.Context(), strings.Repeat("old ", 30)))
		check(t, b.Send(t.Context(), Input{Kind: Type, Text: "new", Clear: true}))
		equal(t, b.node(t, draft).Text, "new")
		check(t, b.Send(t.Context(), Input{Kind: Type, Clear: true}))
		equal(t, b.node(t, draft).Text, "Text message")
	}
}

func TestTypingNeedsAField(t *testing.T) {
	b := newBench(t, small)
	wantError(t, b.typeIn(t.Context(), "hello"), nil, "tap the field first")
	equal(t, len(b.phone.Inputs()), 0)
}

func TestPasswordsStayOutOfErrors(t *testing.T) {
	b := newBench(t, small)
	b.phone.Install(sim.App{Package: "com.example.login", Screens: map[string]sim.Screen{
		"main": func(c *sim.Context) *ui.View { return ui.Column(c.Field("secret", "Password").Password()) },
	}})
	check(t, b.Send(t.Context(), Input{Kind: Launch, App: "com.example.login"}))
	b.tap(t, screen.Selector{ResourceID: "secret"})
	check(t, b.typeIn(t.Context(), "hunter2"))

	untypable := b.typeIn(t.Context(), "hunter§")
	wantError(t, untypable, ErrUntypable)
	b.loses("ense")
	mismatch := b.typeIn(t.Context(), "hunter expense")
	wantError(t, mismatch, ErrMismatch)
	if text := untypable.Error() + mismatch.Error(); strings.Contains(text, "hunter") || strings.Contains(text, "§") {
		t.Errorf("the password shows in %q", text)
	}
}

// loses makes the phone drop those bursts of characters without a word.
func (b *bench) loses(bursts ...string) {
	for _, burst := range bursts {
		b.phone.Replay(sim.Reply{Command: "input text " + burst})
	}
}
