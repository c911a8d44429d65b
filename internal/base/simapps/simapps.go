// Package simapps holds simulated copies of the apps that tapgate has plugins
// for. Their ids, descriptions and links follow recordings and public automation
// code; their layout and content are made up.
package simapps

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// All returns them, for [sim.Options].Apps. They are in English and Portuguese.
func All() []sim.App {
	apps := []sim.App{whatsApp(), telegram(), gmail(), instagram(), x(), youTube(), spotify(), dialer(), playStore()}
	for i := range apps {
		apps[i].Languages = map[string]sim.Translations{"pt": portuguese}
	}
	return append([]sim.App{sim.ADBKeyboard()}, apps...)
}

// first returns a table's first row with those columns and values, or nil.
func first(c *sim.Context, table string, where ...string) sim.Row {
	if rows := c.Rows(table, where...); len(rows) > 0 {
		return rows[0]
	}
	return nil
}

// matching returns the rows in which each word of the query is part of one of the columns.
func matching(rows []sim.Row, query string, columns ...string) []sim.Row {
	return slices.DeleteFunc(rows, func(row sim.Row) bool {
		var text string
		for _, column := range columns {
			text += strings.ToLower(row[column]) + " "
		}
		return slices.ContainsFunc(strings.Fields(strings.ToLower(query)), func(word string) bool { return !strings.Contains(text, word) })
	})
}

// flip turns a column on or off, and has the effect on or off with the given fields.
func flip(c *sim.Context, row sim.Row, column, on, off string, fields ...string) func() {
	return func() {
		c.Effect(either(row[column] == "", on, off), fields...)
		row[column] = either(row[column] == "", "1", "")
	}
}

func either[T any](condition bool, yes, no T) T {
	if condition {
		return yes
	}
	return no
}

func avatar(name string, colour uint32) *ui.View {
	return ui.Icon(strings.ToUpper(string([]rune(cmp.Or(name, "?"))[:1])), "", nil).Fill(colour).Ink(0xffffff)
}

// bubble sets a message on its sender's side.
func bubble(text *ui.View, own bool, colour uint32) *ui.View {
	text.Pad(14, 10).Round(16)
	if own {
		return ui.Row(ui.Space(), text.Fill(colour))
	}
	return ui.Row(text.Fill(0xeceff1), ui.Space())
}

// picture stands in for a photo or a video.
func picture(height int, colour uint32) *ui.View {
	return ui.Column().Class("android.widget.FrameLayout").Height(height).Fill(colour)
}
