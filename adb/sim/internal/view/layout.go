package view

import (
	"cmp"
	"image"

	"github.com/tapgate/tapgate/adb/sim/internal/paint"
)

// Fill lays content out in area, inside a window that spans frame.
func (w *Window) Fill(content *Spec, frame, area image.Rectangle) {
	decor := &Spec{Class: "android.widget.FrameLayout", Fill: cmp.Or(content.Fill, Paper)}
	holder := &Spec{Class: "android.widget.FrameLayout", ID: "android:id/content"}
	w.Root = &Node{Spec: decor, Frame: frame, Bounds: frame, Nodes: []*Node{
		{Spec: holder, Frame: area, Bounds: area, Nodes: []*Node{w.place(content, area, area)}},
	}}
}

// Float lays content out as a dialog in the middle of area.
func (w *Window) Float(content *Spec, area image.Rectangle) {
	width := min(area.Dx()*5/6, w.px(400))
	size := image.Pt(width, min(w.measure(content, width).Y, area.Dy()))
	frame := image.Rectangle{Max: size}.Add(area.Min).Add(area.Size().Sub(size).Div(2))
	w.Fill(content, frame, frame)
	w.Root.Radius = 24
}

func (w *Window) px(dp int) int { return dp * w.Density / 160 }

func (w *Window) font(s *Spec) paint.Font {
	return paint.Font{Size: max(w.px(cmp.Or(s.TextSize, 16)), 1), Bold: s.Bold}
}

func (w *Window) padding(s *Spec) image.Point { return image.Pt(w.px(s.PadX), w.px(s.PadY)) }

// measure returns the size that s wants when it may be limit pixels wide.
func (w *Window) measure(s *Spec, limit int) image.Point {
	if s.Width > 0 {
		limit = w.px(s.Width)
	}
	pad := w.padding(s).Mul(2)
	size := w.measureContent(s, limit-pad.X).Add(pad)
	if s.Width > 0 {
		size.X = limit
	}
	return image.Pt(min(size.X, limit), max(size.Y, w.px(s.Height)))
}

func (w *Window) measureContent(s *Spec, limit int) (size image.Point) {
	gaps := w.px(s.Gap) * max(len(s.Children)-1, 0)
	switch s.Kind {
	case Label, Field:
		font := w.font(s)
		for _, line := range w.lines(s, limit) {
			size = image.Pt(max(size.X, font.Width(line)), size.Y+font.LineHeight())
		}
	case Row:
		size.X = gaps
		for i, width := range w.widths(s, limit) {
			size = image.Pt(size.X+width, max(size.Y, w.measure(s.Children[i], width).Y))
		}
	default:
		size.Y = gaps
		for _, child := range s.Children {
			wanted := w.measure(child, limit)
			size = image.Pt(max(size.X, wanted.X), size.Y+wanted.Y)
		}
	}
	return size
}

// lines wraps a view's words. A field keeps its last few lines in sight.
func (w *Window) lines(s *Spec, width int) []string {
	const fieldLines = 4
	lines := w.font(s).Wrap(cmp.Or(s.Shown(), s.Glyph), width)
	if s.Kind == Field {
		return lines[max(len(lines)-fieldLines, 0):]
	}
	return lines
}

// share gives each child the length that it wants, and splits what is left
// of total among those that grow.
func (w *Window) share(s *Spec, total int, wants func(child *Spec, left int) int) []int {
	lengths := make([]int, len(s.Children))
	left := total - w.px(s.Gap)*(len(lengths)-1)
	var growing []int
	for i, child := range s.Children {
		if child.Grow && s.Kind != List {
			growing = append(growing, i)
			continue
		}
		lengths[i] = wants(child, max(left, 0))
		left -= lengths[i]
	}
	for _, i := range growing {
		lengths[i] = max(left, 0) / len(growing)
	}
	return lengths
}

func (w *Window) widths(row *Spec, total int) []int {
	return w.share(row, total, func(child *Spec, left int) int { return w.measure(child, left).X })
}

func (w *Window) place(s *Spec, frame, clip image.Rectangle) *Node {
	n := &Node{Spec: s, Frame: frame, Bounds: frame.Intersect(clip)}
	frames := w.arrange(n, w.inner(n))
	for i, child := range s.Children {
		if placed := w.place(child, frames[i], n.Bounds); !placed.Bounds.Empty() {
			placed.index = i
			if s.Kind == List { // a RecyclerView holds only the rows that show
				placed.index = len(n.Nodes)
			}
			n.Nodes = append(n.Nodes, placed)
		}
	}
	return n
}

func (w *Window) inner(n *Node) image.Rectangle {
	pad := w.padding(n.Spec)
	return image.Rectangle{Min: n.Frame.Min.Add(pad), Max: n.Frame.Max.Sub(pad)}
}

// arrange returns the frames of n's children.
func (w *Window) arrange(n *Node, area image.Rectangle) []image.Rectangle {
	frames := make([]image.Rectangle, len(n.Children))
	at := area.Min
	if n.Kind == Row {
		for i, width := range w.widths(n.Spec, area.Dx()) {
			height := w.measure(n.Children[i], width).Y
			frames[i] = image.Rect(0, 0, width, height).Add(at).Add(image.Pt(0, (area.Dy()-height)/2))
			at.X += width + w.px(n.Gap)
		}
		return frames
	}
	if n.Kind == List {
		at.Y -= w.scrolled(n, area)
	}
	heights := w.share(n.Spec, area.Dy(), func(child *Spec, _ int) int { return w.measure(child, area.Dx()).Y })
	for i, child := range n.Children {
		left, width := 0, area.Dx()
		if child.End || child.Center || child.Width > 0 {
			width = w.measure(child, width).X
		}
		if child.End {
			left = area.Dx() - width
		} else if child.Center {
			left = (area.Dx() - width) / 2
		}
		frames[i] = image.Rect(left, 0, left+width, heights[i]).Add(at)
		at.Y += heights[i] + w.px(n.Gap)
	}
	return frames
}

// scrolled returns how much of a list lies above its top edge.
func (w *Window) scrolled(list *Node, area image.Rectangle) int {
	list.list = w.lists
	w.lists++
	excess := w.measureContent(list.Spec, area.Dx()).Y - area.Dy()
	list.overflow = max(excess, 0)
	offset := min(w.Scroll[list.list], list.overflow)
	if list.FromEnd {
		return excess - offset
	}
	return offset
}
