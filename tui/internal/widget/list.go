package widget

import (
	"slices"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/tui/internal/canvas"
)

// Mover is something that the movement keys work on.
type Mover interface {
	// Move goes n rows down, or up if n is negative, and stops at either end.
	Move(n int)
	// Page is how many rows show at once.
	Page() int
}

// OnWheel has each turn of the mouse wheel over c move m by that many rows.
func OnWheel(c canvas.Canvas, m Mover, rows int) {
	c.OnMouse(func(e tea.MouseEvent) bool {
		turn := canvas.Wheel(e)
		if turn != 0 {
			m.Move(rows * turn)
		}
		return turn != 0
	})
}

// List is rows with a selection that follows its item's ID when rows move. It
// draws only the rows in sight.
type List[T any] struct {
	ID  func(T) string
	Row func(c canvas.Canvas, item T)
	// Height, if set, is how many rows an item takes in that many columns. Otherwise it takes one.
	Height func(item T, width int) int
	// Strict selects nothing when the selected item leaves. Otherwise its
	// neighbour takes over, and a list with items always has a selection.
	Strict bool
	// OnSelect, if set, hears when the selection comes to another item.
	OnSelect func(T)
	// OnClick, if set, hears of a click on a row, after it is selected.
	OnClick func(T)

	items       []T
	selected    bool
	id          string // of the selection
	cursor      int    // where the selection is, or last was
	top, height int
}

// Set replaces the items. The list keeps the slice, which must not change
// without another Set.
func (l *List[T]) Set(items []T) {
	l.items = items
	if l.selected && l.Select(l.id) {
		return
	}
	l.selected = false
	if !l.Strict {
		l.selectAt(l.cursor)
	}
}

// Items returns what was last set.
func (l *List[T]) Items() []T { return l.items }

// Selected returns the selected item, if there is one.
func (l *List[T]) Selected() (item T, ok bool) {
	if l.selected {
		item = l.items[l.cursor]
	}
	return item, l.selected
}

// Index is the row that is, or last was, selected.
func (l *List[T]) Index() int { return l.cursor }

// Select moves the selection to an item, and reports whether it is there.
func (l *List[T]) Select(id string) bool {
	i := l.cursor
	if i >= len(l.items) || l.ID(l.items[i]) != id {
		i = slices.IndexFunc(l.items, func(item T) bool { return l.ID(item) == id })
	}
	if i >= 0 {
		l.selectAt(i)
	}
	return i >= 0
}

func (l *List[T]) selectAt(i int) {
	if len(l.items) == 0 {
		return
	}
	l.cursor = max(0, min(i, len(l.items)-1))
	item := l.items[l.cursor]
	moved := !l.selected || l.ID(item) != l.id
	l.selected, l.id = true, l.ID(item)
	if moved {
		tell(l.OnSelect, item)
	}
}

// Move implements [Mover]. With no selection, one step down selects the row
// that took the last selection's place.
func (l *List[T]) Move(n int) {
	if !l.selected && n > 0 {
		n--
	}
	l.selectAt(l.cursor + n)
}

// Page implements [Mover].
func (l *List[T]) Page() int { return max(1, l.height) }

// listMargin is the columns that the selection's mark and the scroll bar take.
const listMargin = 3

func (l *List[T]) rowsOf(item T, width int) int {
	if l.Height == nil {
		return 1
	}
	return l.Height(item, width-listMargin)
}

// Rows is how many rows the whole list takes in that many columns.
func (l *List[T]) Rows(width int) (rows int) {
	for _, item := range l.items {
		rows += l.rowsOf(item, width)
	}
	return rows
}

// topFor is the first item in sight on c when the given one is the last.
func (l *List[T]) topFor(last int, c canvas.Canvas) int {
	top := min(last, len(l.items)-1)
	for room := c.H; top >= 0; top-- {
		room -= l.rowsOf(l.items[top], c.W)
		if room < 0 {
			break
		}
	}
	return top + 1
}

// Draw draws the rows in sight, with a scroll bar if there are others.
func (l *List[T]) Draw(c canvas.Canvas, focused bool) {
	l.height = c.H
	l.top = max(0, min(max(l.top, l.topFor(l.cursor, c)), l.cursor, l.topFor(len(l.items), c)))
	OnWheel(c, l, 1)
	for i, rest := l.top, c; i < len(l.items) && rest.H > 0; i++ {
		var row canvas.Canvas
		item, current := l.items[i], l.selected && i == l.cursor
		row, rest = rest.SplitY(l.rowsOf(item, c.W))
		if current && focused {
			row.Fill(canvas.Surface)
			row.Text(0, 0, canvas.Accent.Strong("▸"))
		} else if current {
			row.Text(0, 0, canvas.Muted.Text("▹"))
		}
		l.Row(row.Sub(2, 0, row.W-listMargin, row.H), item)
		row.OnMouse(func(e tea.MouseEvent) bool {
			if canvas.Clicked(e) && l.Select(l.ID(item)) {
				tell(l.OnClick, item)
			}
			return false // the panel beneath takes the focus
		})
	}
	scrollBar(c, l.top, len(l.items))
}

func scrollBar(c canvas.Canvas, top, total int) {
	if total <= c.H || c.H == 0 {
		return
	}
	size := max(1, c.H*c.H/total)
	start := (c.H - size) * top / (total - c.H)
	for y := range size {
		c.Text(c.W-1, start+y, canvas.Muted.Text("▐"))
	}
}
