package page

import (
	"slices"
	"time"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const (
	toastTime   = 4 * time.Second
	failureTime = 12 * time.Second
)

// Open lays a dialog over the screen.
func (e *Env) Open(d widget.Dialog) {
	if form, ok := d.(*widget.Form); ok {
		form.Editor = e.Editor
	}
	e.dialogs = append(e.dialogs, d)
}

// Covered reports whether a dialog is open.
func (e *Env) Covered() bool { return len(e.dialogs) > 0 }

type toast struct {
	message string
	color   canvas.Color
	until   time.Time
}

// Toast tells the person something for a few seconds.
func (e *Env) Toast(message string) {
	e.toast = toast{message, canvas.Foreground, e.now().Add(toastTime)}
}

// Fail tells the person of an error, for longer than a toast.
func (e *Env) Fail(err error) {
	e.toast = toast{"✗ " + err.Error(), canvas.Danger, e.now().Add(failureTime)}
}

// OverlayKey dismisses the toast, and hands a key to the top dialog. It reports whether there was one.
func (e *Env) OverlayKey(key tea.KeyMsg) (taken bool) {
	e.toast = toast{}
	top := len(e.dialogs) - 1
	if top >= 0 && e.dialogs[top].Key(key, e.Keys) {
		e.dialogs = slices.Delete(e.dialogs, top, top+1) // it may have opened another
	}
	return top >= 0
}

// DrawOverlay draws the top dialog over the whole terminal, and the toast over the screen's part of it.
func (e *Env) DrawOverlay(whole, body canvas.Canvas) {
	if e.Covered() {
		whole.OnMouse(func(tea.MouseEvent) bool { return true })
		e.dialogs[len(e.dialogs)-1].Draw(whole, e.Keys, func(name string) {
			key, _ := keys.Parse(name) // a button names a key of the table
			e.OverlayKey(key)
		})
	}
	if whole.Now().Before(e.toast.until) {
		widget.Toast(body, e.toast.color, e.toast.message)
		whole.RedrawAt(e.toast.until)
	}
}
