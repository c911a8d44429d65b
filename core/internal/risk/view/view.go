// Package view answers questions about a single view from its class, flags and
// bounds. It knows no words, keeps nothing and decides nothing.
package view

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// Texts returns what n itself says. It leaves out what a field holds, which an agent may have typed.
func Texts(n *screen.Node) []string {
	var texts []string
	for _, text := range [...]string{drawnText(n), n.Description, n.Hint} {
		if !isBlank(text) && !slices.Contains(texts, text) {
			texts = append(texts, text)
		}
	}
	return texts
}

// IsLabelled reports whether n has any [Texts].
func IsLabelled(n *screen.Node) bool {
	return !isBlank(drawnText(n)) || !isBlank(n.Description) || !isBlank(n.Hint)
}

func drawnText(n *screen.Node) string {
	if n.Text == "" || n.Editable() || n.Password {
		return ""
	}
	return n.Text
}

func isBlank(text string) bool { return text == "null" || strings.TrimSpace(text) == "" }

// Window returns the root above n.
func Window(n *screen.Node) *screen.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

// Within reports whether n or a view around it passes test.
func Within(n *screen.Node, test func(*screen.Node) bool) bool {
	for n != nil && !test(n) {
		n = n.Parent
	}
	return n != nil
}

// Encloses reports whether outer is n or a view around it.
func Encloses(outer, n *screen.Node) bool {
	return Within(n, func(a *screen.Node) bool { return a == outer })
}

// Nearest returns n and the views just around it, at most that many in all.
func Nearest(n *screen.Node, most int) (views []*screen.Node) {
	for ; n != nil && len(views) < most; n = n.Parent {
		views = append(views, n)
	}
	return views
}

// Neighbours returns n and the siblings just before and after it.
func Neighbours(n *screen.Node) []*screen.Node {
	const reach = 6
	if n.Parent == nil {
		return []*screen.Node{n}
	}
	all := n.Parent.Children
	i, _ := slices.BinarySearchFunc(all, n, ByOrder)
	return all[max(0, i-reach):min(len(all), i+reach+1)]
}

// ByOrder compares views by their place in the dump.
func ByOrder(a, b *screen.Node) int { return cmp.Compare(a.Order, b.Order) }

// Inner yields n and the first views in it. A row or a button has few.
func Inner(n *screen.Node) iter.Seq[*screen.Node] {
	const most = 80
	return func(yield func(*screen.Node) bool) {
		for inner := range n.All() {
			if inner.Order > n.Order+most || !yield(inner) {
				return
			}
		}
	}
}

// Find returns the first of n's [Inner] views that passes test, or nil.
func Find(n *screen.Node, test func(*screen.Node) bool) *screen.Node {
	for inner := range Inner(n) {
		if test(inner) {
			return inner
		}
	}
	return nil
}

// Holds reports whether one of n's [Inner] views passes test.
func Holds(n *screen.Node, test func(*screen.Node) bool) bool { return Find(n, test) != nil }

// IsLarge reports whether n covers over a third of its window.
func IsLarge(n *screen.Node) bool { return 3*n.Bounds.Area() > Window(n).Bounds.Area() }

// Spans reports whether n takes at least that many hundredths of its window's width.
func Spans(n *screen.Node, percent int) bool {
	return 100*n.Bounds.Width() >= percent*Window(n).Bounds.Width()
}

// SameLine reports whether a and b share some of their height.
func SameLine(a, b screen.Rect) bool { return a.Top < b.Bottom && b.Top < a.Bottom }

// Is reports whether n's class ends in one of these names.
func Is(n *screen.Node, classes ...string) bool {
	return slices.ContainsFunc(classes, func(class string) bool { return strings.HasSuffix(n.Class, class) })
}

func IsButton(n *screen.Node) bool { return Is(n, "Button") }

func IsPicture(n *screen.Node) bool { return Is(n, "Image", "ImageView") }

func IsList(n *screen.Node) bool { return Is(n, "ListView", "GridView", "RecyclerView") }

func IsSwitch(n *screen.Node) bool {
	return Is(n, "Switch", "SwitchCompat", "SwitchMaterial", "ToggleButton", "SwitchButton")
}

func IsSlider(n *screen.Node) bool {
	kind := n.Kind()
	slides := strings.Contains(kind, "Slide") && !strings.Contains(kind, "Layout")
	return slides || strings.Contains(kind, "SeekBar") || kind == "RatingBar" && n.Tappable()
}

// IsCanvas reports whether n's name says nothing about what is drawn in it.
func IsCanvas(n *screen.Node) bool {
	return Is(n, "WebView", "SurfaceView", "TextureView") || n.Description == "Web View"
}

// InLauncher reports whether n belongs to a home screen.
func InLauncher(n *screen.Node) bool {
	return strings.Contains(n.Package, "launcher") || n.Package == "com.miui.home"
}

// InSystemUI reports whether n belongs to the status bar, the shade or the lock screen.
func InSystemUI(n *screen.Node) bool { return n.Package == "com.android.systemui" }
