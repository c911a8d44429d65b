package devices

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

const widestColumn = 36

type column struct {
	title string
	value func(core.Device) canvas.Span
	width int
}

// layOut returns the columns that some phone has a value in, each as wide as it needs.
func layOut(devices []core.Device) []column {
	columns := []column{
		{title: "Phone", value: func(d core.Device) canvas.Span { return canvas.Plain(d.Name()) }},
		{title: "State", value: func(d core.Device) canvas.Span { _, condition := widget.DeviceCondition(d); return condition }},
		{title: "Android", value: func(d core.Device) canvas.Span { return canvas.Plain(d.Android) }},
		{title: "Serial", value: func(d core.Device) canvas.Span { return canvas.Muted.Text(d.Serial) }},
		{title: "Host", value: func(d core.Device) canvas.Span { return canvas.Plain(d.Server) }},
		{title: "Groups", value: func(d core.Device) canvas.Span { return canvas.Muted.Text(strings.Join(d.Groups, ",")) }},
		{title: "Held by", value: func(d core.Device) canvas.Span { return canvas.Warning.Text(cmp.Or(d.DrivenBy, d.LeasedTo)) }},
		{title: "In front", value: func(d core.Device) canvas.Span { return canvas.Muted.Text(d.App) }},
	}
	for i := range columns {
		col := &columns[i]
		for _, d := range devices {
			if width := canvas.Width(col.value(d)); width > 0 {
				col.width = max(col.width, len(col.title), min(width, widestColumn))
			}
		}
	}
	return slices.DeleteFunc(columns, func(col column) bool { return col.width == 0 })
}

func (s *Screen) cells(c canvas.Canvas, value func(column) canvas.Span) {
	for _, col := range s.columns {
		cell, _ := c.SplitX(col.width)
		cell.Text(0, 0, value(col))
		_, c = c.SplitX(col.width + 2)
	}
}

func (s *Screen) row(c canvas.Canvas, d core.Device) {
	mark, _ := widget.DeviceCondition(d)
	_, c = c.SplitX(c.Text(0, 0, mark))
	s.cells(c, func(col column) canvas.Span { return col.value(d) })
}

// Draw implements [page.Screen].
func (s *Screen) Draw(c canvas.Canvas) {
	all, listed := s.env.State.Devices, s.list.Items()
	if len(all) == 0 {
		text := widget.NoPhone()
		text.Add()
		text.Add(canvas.Plain("Over Wi-Fi, "), s.env.Key(keys.Pair), canvas.Plain(" pairs and "), s.env.Key(keys.Connect), canvas.Plain(" connects."))
		c = widget.Panel{Title: "Devices", Focused: true}.Draw(c).Pad(1)
		c.Lines(text.Wrap(c.W))
		return
	}
	most := c.H - 11
	if s.log != nil {
		most = c.H / 3
	}
	top, bottom := c.SplitY(max(4, min(len(all)+3, most)))
	note := widget.Count(len(all), "phone")
	if narrowed := strings.TrimSpace(s.group + " " + widget.FilterNote(s.filter)); narrowed != "" {
		note = fmt.Sprintf("%s · %d of %s", narrowed, len(listed), note)
	}
	top = widget.Panel{Title: "Devices", Note: note, Focused: !s.logFocused, OnClick: func() { s.logFocused = false }}.Draw(top)
	header, rows := top.SplitY(1)
	s.columns = layOut(listed)
	s.cells(header.Sub(4, 0, header.W-5, 1), func(col column) canvas.Span { return canvas.Muted.Strong(col.title) })
	s.list.Draw(rows, !s.logFocused)
	switch d, ok := s.list.Selected(); {
	case s.log != nil:
		s.drawLog(bottom)
	case ok:
		s.drawDetails(bottom, d)
	default:
		widget.Empty(top, "No phone matches.", s.env.Key(keys.Back), canvas.Plain(" shows more."))
	}
}

func (s *Screen) drawDetails(c canvas.Canvas, d core.Device) {
	title, text, checks := d.Name(), widget.DeviceFacts(d), s.describePreflight(d)
	switch {
	case c.W >= 120:
		var left canvas.Canvas
		left, c = c.SplitX(c.W * 2 / 5)
		left = widget.Panel{Title: title}.Draw(left).Pad(1)
		left.Lines(text.Wrap(left.W))
		title, text = "Preflight", checks
	case s.preflights[d.ID] != nil:
		text = slices.Concat(checks, widget.Text{{}}, text)
	}
	s.env.DrawText(c, widget.Panel{Title: title}, &s.facts, text)
}
