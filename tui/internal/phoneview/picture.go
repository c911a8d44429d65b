package phoneview

import (
	"bytes"
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"image/jpeg"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
)

// maxSide bounds a picture that is decoded; a snapshot's is far smaller.
const maxSide = 8192

// Picture is a snapshot made ready to draw.
type Picture struct {
	Snapshot core.Snapshot
	Size     screen.Size // the phone's, in its pixels
	pixels   *image.RGBA // nil if there is no picture worth drawing
	labels   []label     // the most important first
	controls []screen.Rect
}

// label is the words of one node.
type label struct {
	text   string
	bounds screen.Rect
	drawn  bool // the phone shows these words; otherwise they describe an icon
	field  bool
	button bool // its words stand in its middle
}

// Load decodes a snapshot. That takes tens of milliseconds, so call it off the loop.
func Load(s core.Snapshot) *Picture {
	p := &Picture{Snapshot: s, Size: s.State.Size}
	if !s.Blank {
		p.pixels = decode(s.JPEG)
	}
	if p.Size.Width <= 0 || p.Size.Height <= 0 {
		all := s.Tree.Bounds()
		p.Size = screen.Size{Width: all.Right, Height: all.Bottom}
	}
	for n := range s.Tree.All() {
		bounds := n.Visible()
		if bounds.Empty() {
			continue
		}
		if n.Tappable() {
			p.controls = append(p.controls, bounds)
		}
		if text, drawn := words(n); text != "" {
			p.labels = append(p.labels, label{text, bounds, drawn, n.Editable(), strings.HasSuffix(n.Class, "Button") && !n.Checkable})
		}
	}
	slices.SortStableFunc(p.labels, func(a, b label) int { return cmp.Compare(a.rank(), b.rank()) })
	return p
}

func (l label) rank() int {
	switch {
	case l.field:
		return 0
	case l.drawn:
		return 1
	}
	return 2
}

func decode(data []byte) *image.RGBA {
	if size, err := jpeg.DecodeConfig(bytes.NewReader(data)); err != nil || max(size.Width, size.Height) > maxSide {
		return nil
	}
	img, err := jpeg.Decode(bytes.NewReader(data))
	if err != nil {
		return nil
	}
	pixels := image.NewRGBA(img.Bounds())
	draw.Draw(pixels, pixels.Rect, img, pixels.Rect.Min, draw.Src)
	return pixels
}

func words(n *screen.Node) (text string, drawn bool) {
	switch {
	case n.Password:
		return "••••", true
	case n.Text != "" || n.Hint != "":
		text, drawn = cmp.Or(n.Text, n.Hint), true
	case n.Description == "":
	case len(n.Children) == 0 || n.Tappable() && !slices.ContainsFunc(n.Children, func(child *screen.Node) bool { return child.Text == n.Description }):
		text = "‹" + n.Description + "›" // the phone does not show these words
	}
	text = strings.Join(strings.Fields(text), " ")
	if n.Checked {
		return strings.TrimSpace("[x] " + text), true
	} else if n.Checkable {
		return strings.TrimSpace("[ ] " + text), true
	}
	return text, drawn
}

// background is the colour that an area mostly has: the median of side by side
// samples. Unlike the mean, it keeps edges sharp and leaves no smudge of small print.
func (p *Picture) background(r screen.Rect, side int) color.RGBA {
	width, height := p.pixels.Rect.Dx(), p.pixels.Rect.Dy()
	colors := make([]color.RGBA, 0, 64)
	for row := range side {
		y := (r.Top + r.Height()*(2*row+1)/(2*side)) * height / p.Size.Height
		for column := range side {
			x := (r.Left + r.Width()*(2*column+1)/(2*side)) * width / p.Size.Width
			colors = append(colors, p.pixels.RGBAAt(max(0, min(x, width-1)), max(0, min(y, height-1))))
		}
	}
	slices.SortFunc(colors, func(a, b color.RGBA) int { return brightness(a) - brightness(b) })
	return colors[len(colors)/2]
}

func brightness(c color.RGBA) int { return (299*int(c.R) + 587*int(c.G) + 114*int(c.B)) / 1000 }
