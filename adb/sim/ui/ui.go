// Package ui describes the screens of simulated apps. A screen is built anew
// from the app's state whenever the phone needs it, and laid out for the
// display's size, density and rotation. Lengths are in dp.
//
//	ui.Column(
//		ui.Bar(c.Back, ui.Title("Team A")),
//		ui.List(bubbles...),
//		ui.Row(c.Field("entry", "Message"), ui.Button("Send", send).ID("send")),
//	)
//
// Containers skip nil children, so [If] can leave a view out.
package ui

import (
	"image/color"

	"github.com/tapgate/tapgate/adb/sim/internal/view"
)

// View is a part of a screen. Its methods change it and return it.
type View struct{ spec view.Spec }

// Spec hands the description to the phone. Apps have no use for it.
func (v *View) Spec() *view.Spec { return &v.spec }

func group(spec view.Spec, children []*View) *View {
	for _, child := range children {
		if child != nil {
			spec.Children = append(spec.Children, &child.spec)
		}
	}
	return &View{spec}
}

// Column stacks its children from the top.
func Column(children ...*View) *View {
	return group(view.Spec{Kind: view.Column, Class: "android.widget.LinearLayout"}, children)
}

// Row sets its children side by side.
func Row(children ...*View) *View {
	return group(view.Spec{Kind: view.Row, Class: "android.widget.LinearLayout", Gap: 8}, children)
}

// List is a column that takes the space left and scrolls. Rows out of sight
// are not in the dump.
func List(rows ...*View) *View {
	return group(view.Spec{Kind: view.List, Class: "androidx.recyclerview.widget.RecyclerView", Grow: true}, rows)
}

// Space takes the room that its neighbours leave.
func Space() *View { return &View{view.Spec{Class: "android.view.View", Grow: true}} }

// Text shows words, wrapped to fit.
func Text(text string) *View {
	return &View{view.Spec{Kind: view.Label, Class: "android.widget.TextView", Text: text}}
}

// Title is a heading.
func Title(text string) *View { return Text(text).Size(22).Bold() }

// Note is small, grey text.
func Note(text string) *View {
	v := Text(text).Size(14)
	v.spec.Ink = view.Muted
	return v
}

// Button shows its text on the accent colour.
func Button(text string, tap func()) *View {
	v := Text(text).Class("android.widget.Button").OnTap(tap).Bold().Center().Pad(20, 0).Height(48).Round(24)
	v.spec.Fill, v.spec.Ink = view.Accent, view.Paper
	return v
}

// Icon is a picture with a content description and no text. The glyph is
// drawn in its place. With a nil tap it is only a picture.
func Icon(glyph, description string, tap func()) *View {
	class := "android.widget.ImageButton"
	if tap == nil {
		class = "android.widget.ImageView"
	}
	v := Text("").Class(class).Desc(description).OnTap(tap).Size(20).Center().Width(48).Height(48).Round(24)
	v.spec.Glyph = glyph
	return v
}

// Field edits *value, which must be the same pointer each time that the screen
// is built. An empty field reports its hint as its text.
func Field(value *string, hint string) *View {
	return &View{view.Spec{
		Kind: view.Field, Class: "android.widget.EditText", Value: value, Hint: hint,
		Fill: view.Tint, Radius: 24, PadX: 16, PadY: 8, Height: 48,
	}}
}

// Switch shows on or off. With a nil tap, the row around it takes the tap.
func Switch(on bool, tap func()) *View {
	v := &View{view.Spec{Kind: view.Switch, Class: "android.widget.Switch", Width: 52, Height: 32}}
	return v.Checked(on).OnTap(tap)
}

// Bar is the top of a screen, led by an arrow unless back is nil.
func Bar(back func(), children ...*View) *View {
	first := If(back != nil, Icon("←", "Navigate up", back))
	return Row(append([]*View{first}, children...)...).Pad(12, 0).Height(64)
}

// Item is a row of a list that holds lines, one above the other.
func Item(tap func(), lines ...*View) *View {
	return Row(Column(lines...).Grow()).OnTap(tap).Pad(20, 12).Height(56)
}

// If returns v when show holds, and nil otherwise.
func If(show bool, v *View) *View {
	if !show {
		return nil
	}
	return v
}

// Each makes a view of every item.
func Each[T any](items []T, build func(T) *View) []*View {
	views := make([]*View, len(items))
	for i, item := range items {
		views[i] = build(item)
	}
	return views
}

// Add appends children to a container.
func (v *View) Add(children ...*View) *View { v.spec = group(v.spec, children).spec; return v }

// ID sets the resource id. "send" becomes PACKAGE:id/send; "android:id/title"
// is kept; "/message_list" is written without a package, as Compose does.
func (v *View) ID(id string) *View { v.spec.ID = id; return v }

// Desc sets the content description.
func (v *View) Desc(description string) *View { v.spec.Description = description; return v }

// Class sets the class that the dump reports.
func (v *View) Class(class string) *View { v.spec.Class = class; return v }

// OnTap makes the view clickable.
func (v *View) OnTap(tap func()) *View { v.spec.OnTap = tap; return v }

// OnHold makes the view long-clickable.
func (v *View) OnHold(hold func()) *View { v.spec.OnHold = hold; return v }

// OnFling sets what a sideways swipe across half of the view does.
func (v *View) OnFling(fling func()) *View { v.spec.OnFling = fling; return v }

// OnEnter sets what Enter does in a field, in place of starting a new line.
func (v *View) OnEnter(enter func()) *View { v.spec.OnEnter = enter; return v }

// Password hides a field's text behind bullets.
func (v *View) Password() *View { v.spec.Password = true; return v }

// Focus gives a field the focus, and raises the keyboard, when it first shows.
func (v *View) Focus() *View { v.spec.AutoFocus = true; return v }

// FocusAtStart is [View.Focus] with the cursor before the field's text.
func (v *View) FocusAtStart() *View { v.spec.CursorFirst = true; return v.Focus() }

// Checked makes the view checkable.
func (v *View) Checked(on bool) *View { v.spec.Checkable, v.spec.Checked = true, on; return v }

// Selected marks the current tab or choice.
func (v *View) Selected(on bool) *View { v.spec.Selected = on; return v }

// Enabled greys the view out when off, so that it swallows taps.
func (v *View) Enabled(on bool) *View { v.spec.Disabled = !on; return v }

// Grow takes an equal share of the room left in the row or column.
func (v *View) Grow() *View { v.spec.Grow = true; return v }

// End moves the view to the right of its column.
func (v *View) End() *View { v.spec.End = true; return v }

// Center centres the view in its column, and its text in the view.
func (v *View) Center() *View { v.spec.Center = true; return v }

// FromEnd starts a list at its last row, as a chat does.
func (v *View) FromEnd() *View { v.spec.FromEnd = true; return v }

// Width fixes the width.
func (v *View) Width(dp int) *View { v.spec.Width = dp; return v }

// Height sets the least height.
func (v *View) Height(dp int) *View { v.spec.Height = dp; return v }

// Pad sets the room inside the view's edges.
func (v *View) Pad(x, y int) *View { v.spec.PadX, v.spec.PadY = x, y; return v }

// Gap sets the room between children.
func (v *View) Gap(dp int) *View { v.spec.Gap = dp; return v }

// Round rounds the corners of the fill.
func (v *View) Round(dp int) *View { v.spec.Radius = dp; return v }

// Size sets the size of the text.
func (v *View) Size(dp int) *View { v.spec.TextSize = dp; return v }

// Bold makes the text heavier.
func (v *View) Bold() *View { v.spec.Bold = true; return v }

// Fill sets the background, as 0xRRGGBB.
func (v *View) Fill(rgb uint32) *View { v.spec.Fill = opaque(rgb); return v }

// Ink sets the colour of the text, as 0xRRGGBB.
func (v *View) Ink(rgb uint32) *View { v.spec.Ink = opaque(rgb); return v }

func opaque(rgb uint32) color.RGBA {
	return color.RGBA{uint8(rgb >> 16), uint8(rgb >> 8), uint8(rgb), 0xff}
}
