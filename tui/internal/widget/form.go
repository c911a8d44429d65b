package widget

import (
	"encoding/json"
	"maps"
	"slices"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/google/jsonschema-go/jsonschema"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// Form edits a JSON object, with a field for each property of its schema.
type Form struct {
	Title  string
	About  string
	Submit string // what enter does: "Run"
	Schema *jsonschema.Schema
	// Values fills the fields. Those that are not edited go back unchanged.
	Values json.RawMessage
	// Secret names properties that start empty and are typed unseen.
	Secret []string
	// OnSubmit hears of the object once every field holds its kind of value.
	OnSubmit func(values json.RawMessage)
	// AtLongest starts on the field with the longest value instead of the first.
	AtLongest bool
	// Editor, if set, has a text edited in the person's own editor.
	Editor func(text string, done func(edited string, err error))

	room    int // the most rows that one field may take
	fields  []*field
	list    List[*field]
	problem error
}

// Refused returns the form as it was typed, showing why it was not accepted,
// to be opened again.
func (f *Form) Refused(err error) *Form {
	f.problem = err
	return f
}

func (f *Form) start() {
	if f.list.ID != nil {
		return
	}
	schema := f.Schema
	if schema == nil {
		schema = &jsonschema.Schema{}
	}
	var values map[string]json.RawMessage
	if len(f.Values) > 0 {
		f.problem = json.Unmarshal(f.Values, &values)
	}
	names := slices.Concat(schema.Required, slices.Sorted(maps.Keys(values)), schema.PropertyOrder, slices.Sorted(maps.Keys(schema.Properties)))
	for i, name := range names {
		if slices.Contains(names[:i], name) {
			continue
		}
		property, secret := schema.Properties[name], slices.Contains(f.Secret, name)
		if property == nil {
			property = &jsonschema.Schema{}
		}
		if secret {
			delete(values, name)
		}
		field := newField(name, property, slices.Contains(schema.Required, name), values[name])
		field.in.masked = secret
		f.fields = append(f.fields, field)
	}
	f.list = List[*field]{ID: func(f *field) string { return f.name }, Row: f.row, Height: f.height}
	f.list.Set(f.fields)
	if f.AtLongest && len(f.fields) > 0 {
		f.list.Select(slices.MaxFunc(f.fields, func(a, b *field) int { return len(a.in.Value()) - len(b.in.Value()) }).name)
	}
}

func labelWidth(width int) int { return min(18, width/3) }

// height lets a field grow into a text area.
func (f *Form) height(field *field, width int) int {
	if field.in.masked {
		return 1
	}
	return min(field.in.height(width-labelWidth(width)), f.room)
}

func (f *Form) row(c canvas.Canvas, field *field) {
	label, value := c.SplitX(labelWidth(c.W))
	name := canvas.Line{canvas.Plain(field.name)}
	if field.required {
		name = append(name, canvas.Warning.Text("*"))
	}
	label.Sub(0, 0, label.W-1, 1).Text(0, 0, name...)
	current, _ := f.list.Selected()
	field.in.draw(value, field == current)
}

// Draw implements [Dialog].
func (f *Form) Draw(c canvas.Canvas, _ keys.Map, press func(string)) {
	f.start()
	const noteRows = 4
	about := canvas.Wrap(dialogInnerWidth(c), canvas.Muted.Text(f.About))
	about = about[:min(len(about), 3)]
	around := len(about) + 1 + noteRows + 1
	f.room = max(1, c.H-2-around-min(len(f.fields)-1, 3))
	box := DialogBox(c, Panel{Title: f.Title}, around+f.list.Rows(dialogInnerWidth(c)))
	top, rest := box.SplitY(len(about) + 1)
	top.Lines(about)
	fields, rest := rest.SplitY(rest.H - noteRows - 1)
	f.list.Draw(fields, false)
	note, buttons := rest.SplitY(rest.H - 1)
	lines := canvas.Wrap(note.W, f.note()...)
	_, note = note.SplitY(min(1, noteRows-len(lines)))
	note.Lines(lines)
	x := Button(buttons, 0, "enter", f.Submit, canvas.Accent, func() { press("enter") })
	x = Button(buttons, x, "esc", "Cancel", canvas.Muted, func() { press("esc") })
	hint := func(key, label string) {
		if x+len(key+label) < buttons.W {
			x = buttons.Text(x, 0, canvas.Accent.Text(key), canvas.Muted.Text(label)) + 2
		}
	}
	if len(f.fields) > 1 {
		hint("tab", " next")
	}
	if field, ok := f.list.Selected(); ok && field.free() {
		if f.Editor != nil {
			hint("ctrl+g", " editor")
		}
		hint("ctrl+j", " new line")
	}
}

func (f *Form) note() canvas.Line {
	field, ok := f.list.Selected()
	switch {
	case f.problem != nil:
		return canvas.Line{canvas.Danger.Strong("✗ " + f.problem.Error())}
	case !ok:
		return canvas.Line{canvas.Muted.Text("It takes no parameters.")}
	case len(field.options()) > 0:
		return canvas.Line{canvas.Accent.Text("← → "), canvas.Muted.Text("choose. "), canvas.Plain(field.schema.Description)}
	}
	return canvas.Line{canvas.Muted.Text("(" + field.expects() + ") "), canvas.Plain(field.schema.Description)}
}

// Key implements [Dialog].
func (f *Form) Key(key tea.KeyMsg, _ keys.Map) bool {
	f.start()
	f.problem = nil
	field, ok := f.list.Selected()
	switch {
	case key.Type == tea.KeyEsc:
		return true
	case key.Type == tea.KeyEnter && !key.Alt:
		return f.submit()
	case !ok:
	case key.Type == tea.KeyCtrlG && f.Editor != nil && field.free():
		f.edit(field)
	case key.Type == tea.KeyDown && field.in.moveRow(1), key.Type == tea.KeyUp && field.in.moveRow(-1):
	case key.Type == tea.KeyTab, key.Type == tea.KeyDown:
		f.list.selectAt((f.list.Index() + 1) % len(f.fields))
	case key.Type == tea.KeyShiftTab, key.Type == tea.KeyUp:
		f.list.selectAt((f.list.Index() + len(f.fields) - 1) % len(f.fields))
	case key.Type == tea.KeyRight && len(field.options()) > 0:
		field.cycle(1)
	case key.Type == tea.KeyLeft && len(field.options()) > 0:
		field.cycle(-1)
	case field.in.key(key):
		field.kept = nil
	}
	return false
}

func (f *Form) edit(field *field) {
	before := field.plainText()
	f.Editor(before, func(edited string, err error) {
		f.problem = err
		if err == nil && edited != before {
			field.setText(edited)
			field.kept = nil
		}
	})
}

func (f *Form) submit() bool {
	values := map[string]json.RawMessage{}
	for _, field := range f.fields {
		value, err := field.value()
		if err != nil {
			f.problem = err
			f.list.Select(field.name)
			return false
		}
		if value != nil {
			values[field.name] = value
		}
	}
	object, _ := json.Marshal(values) // each value has been checked
	f.OnSubmit(object)
	return true
}
