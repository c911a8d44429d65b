package screen

import "fmt"

// Point is a place on the screen, in phone pixels from the top left corner.
type Point struct {
	X int `json:"x"`
	Y int `json:"y"`
}

// String returns "540,1200".
func (p Point) String() string { return fmt.Sprintf("%d,%d", p.X, p.Y) }

// Size is a width and a height in pixels.
type Size struct {
	Width  int `json:"width"`
	Height int `json:"height"`
}

// String returns "1080x2400".
func (s Size) String() string { return fmt.Sprintf("%dx%d", s.Width, s.Height) }

// Rect is an area of the screen. It holds its left and top edges, but not its
// right and bottom ones. An inverted Rect, as dumps give for a view that has
// scrolled out of sight, is empty.
type Rect struct {
	Left   int `json:"left"`
	Top    int `json:"top"`
	Right  int `json:"right"`
	Bottom int `json:"bottom"`
}

// String returns the dump's notation, "[0,0][1080,2400]".
func (r Rect) String() string {
	return fmt.Sprintf("[%d,%d][%d,%d]", r.Left, r.Top, r.Right, r.Bottom)
}

// Width is never negative.
func (r Rect) Width() int { return max(0, r.Right-r.Left) }

// Height is never negative.
func (r Rect) Height() int { return max(0, r.Bottom-r.Top) }

// Area is the number of pixels in r.
func (r Rect) Area() int { return r.Width() * r.Height() }

// Empty reports whether r holds no point.
func (r Rect) Empty() bool { return r.Right <= r.Left || r.Bottom <= r.Top }

// Center lies inside r unless r is empty.
func (r Rect) Center() Point {
	return Point{r.Left + r.Width()/2, r.Top + r.Height()/2}
}

// Contains reports whether p lies in r.
func (r Rect) Contains(p Point) bool {
	return r.Left <= p.X && p.X < r.Right && r.Top <= p.Y && p.Y < r.Bottom
}

// Intersect returns what r and o share, or the zero Rect.
func (r Rect) Intersect(o Rect) Rect {
	r = Rect{max(r.Left, o.Left), max(r.Top, o.Top), min(r.Right, o.Right), min(r.Bottom, o.Bottom)}
	if r.Empty() {
		return Rect{}
	}
	return r
}

// level reports whether r and o share a line of the screen.
func (r Rect) level(o Rect) bool { return r.Top < o.Bottom && o.Top < r.Bottom }

func (r Rect) union(o Rect) Rect {
	switch {
	case o.Empty():
		return r
	case r.Empty():
		return o
	}
	return Rect{min(r.Left, o.Left), min(r.Top, o.Top), max(r.Right, o.Right), max(r.Bottom, o.Bottom)}
}

// Overlaps reports whether r and o share a pixel.
func (r Rect) Overlaps(o Rect) bool { return !r.Intersect(o).Empty() }
