// Package page is the contract between the console's shell and its screens.
//
// A screen's methods, and every callback that it hands to its [Env], run one at
// a time on the console's loop, and a frame is drawn after each turn. So a screen
// needs no locks, and must not block: it talks to the runtime only inside [Do]
// and [Loop.Stream].
package page

import (
	"cmp"
	"context"
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/phoneview"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Screen is one tab of the console.
type Screen interface {
	Draw(c canvas.Canvas)
	// Commands is what can be done now. The first for an action is the one that counts.
	Commands() []Command
	// Show and Hide say that it has come to the front, and has left it or the console is closing.
	Show()
	Hide()
	// Event hears of every event, in front or not, after Env.State has.
	Event(door.Event)
}

// Keeper is a [Screen] that may hold unsaved work when the console closes.
type Keeper interface {
	// Keep saves it, and returns what to tell the person, or "".
	Keep() string
}

// KeyTaker is a [Screen] that sees each key before the key table does.
type KeyTaker interface {
	TakeKey(tea.KeyMsg) (taken bool)
}

// Command offers an action to the keyboard, the hint line and the palette.
type Command struct {
	Action keys.Action
	Run    func()
	Hint   bool   // it belongs on the hint line
	Label  string // replaces the key table's
	// Disabled says why it cannot be done now, to whoever tries.
	Disabled string
}

// When returns why if the condition holds, for [Command.Disabled].
func When(condition bool, why string) string {
	if condition {
		return why
	}
	return ""
}

// Moves returns the movement keys' commands for a list or a text.
func Moves(m widget.Mover) []Command {
	var commands []Command
	for action, move := range widget.Movements(m) {
		commands = append(commands, Command{Action: action, Run: move})
	}
	return commands
}

// Browse is [Moves] for a list beside a text, which takes the page keys while it is longer than its panel.
func Browse(list widget.Mover, text *widget.Pager) []Command {
	if !text.Scrolls() {
		return Moves(list)
	}
	return append(Pages(text), Moves(list)...)
}

// Pages is [Moves] for the page keys alone.
func Pages(m widget.Mover) []Command {
	return slices.DeleteFunc(Moves(m), func(c Command) bool { return c.Action != keys.PageUp && c.Action != keys.PageDown })
}

// Env is what the screens share.
type Env struct {
	*Loop
	Operator door.Operator
	State    *live.State
	Keys     keys.Map
	Home     string
	// Front is the screen in sight.
	Front Screen
	// Perform does what an action's key would.
	Perform func(keys.Action)
	// Emit writes a control sequence to the terminal, such as OSC 52.
	Emit func(sequence string)
	// Editor is as in [widget.Form].
	Editor func(text string, done func(edited string, err error))
	// Picture is how phones are drawn.
	Picture phoneview.Mode
	// Chosen is the ID of the phone last chosen on any screen.
	Chosen string
	// EnablePlugin installs the flow plugin in a folder. It is nil if the runtime is on another computer.
	EnablePlugin func(ctx context.Context, dir string) error
	// Record adds a capability that the person ran to Explore's recording, if there is one, and returns what to say of that.
	Record func(door.Capability, core.Request) (remark string)

	dialogs []widget.Dialog
	toast   toast
}

// Phone is the phone last chosen, else the one in ANDROID_SERIAL, else the first that is ready.
func (e *Env) Phone() (core.Device, bool) {
	if device, ok := e.State.Device(cmp.Or(e.Chosen, e.State.Status.You.Serial)); ok {
		return device, true
	}
	if i := slices.IndexFunc(e.State.Devices, core.Device.Ready); i >= 0 {
		return e.State.Devices[i], true
	}
	return core.Device{}, false
}

// ChoosePhone asks which phone the screens should show, and calls chosen once it is [Env.Phone].
func (e *Env) ChoosePhone(title string, chosen func()) {
	current, _ := e.Phone()
	picker := &widget.Picker{Title: title}
	for i, device := range e.State.Devices {
		if device.ID == current.ID {
			picker.Start = i
		}
		picker.Add(device.Name(), device.ID, func() {
			e.Chosen = device.ID
			chosen()
		})
	}
	e.Open(picker)
}

// Key is an action's key, styled for a line of advice.
func (e *Env) Key(a keys.Action) canvas.Span { return canvas.Accent.Strong(e.Keys.Key(a)) }

// Filter returns the command that edits a filter as it is typed and, while
// there is one, the command that clears it.
func (e *Env) Filter(title, current string, set func(string)) []Command {
	commands := []Command{{Action: keys.Filter, Hint: true, Run: func() {
		e.Open(&widget.Prompt{Title: title, Value: current, OnChange: set})
	}}}
	if current != "" {
		commands = append(commands, Command{Action: keys.Back, Hint: true, Label: "clear filter", Run: func() { set("") }})
	}
	return commands
}

// ReadAll returns the command that shows all of a request's text in a dialog.
func (e *Env) ReadAll(r *core.Request, describe func(*core.Request) widget.Text) Command {
	return Command{Action: keys.Open, Label: "read it all", Run: func() {
		e.Open(&widget.Confirm{Title: "Request " + r.ID, Text: describe(r)})
	}}
}

// AskPoint asks for a pixel of a picture.
func (e *Env) AskPoint(on *phoneview.Picture, then func(screen.Point)) {
	e.Open(&widget.Prompt{Title: "Go to", Placeholder: "X,Y in phone pixels", OnSubmit: func(typed string) {
		at, err := on.ParsePoint(typed)
		if err != nil {
			e.Fail(err)
			return
		}
		then(at)
	}})
}

// DrawText draws a text in a panel, at the place to which a pager has scrolled.
func (e *Env) DrawText(c canvas.Canvas, panel widget.Panel, pager *widget.Pager, text widget.Text) {
	pager.Set(text)
	pager.Draw(panel.Draw(c).Pad(1), e.Keys.Key(keys.PageDown))
}
