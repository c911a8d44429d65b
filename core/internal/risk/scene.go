package risk

import (
	"cmp"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// scene is a Judge at work on one screen. It works out each fact about the
// screen once, so that judging every control takes linear time.
type scene struct {
	*Judge
	tree   *screen.Tree
	facts  map[fact]any
	ids    map[string]phrase
	said   map[string]phrase
	looked map[[2]string][]apk.Entry
}

type fact struct {
	name      string
	of, other *screen.Node
}

func (j *Judge) scene(tree *screen.Tree) *scene {
	return &scene{Judge: j, tree: tree, facts: map[fact]any{}, ids: map[string]phrase{}, said: map[string]phrase{}, looked: map[[2]string][]apk.Entry{}}
}

func once[T any](s *scene, f fact, work func() T) T {
	known, ok := s.facts[f].(T)
	if !ok {
		known = work()
		s.facts[f] = known
	}
	return known
}

// id returns the words of n's resource id.
func (s *scene) id(n *screen.Node) phrase {
	p, ok := s.ids[n.ResourceID]
	if !ok {
		p = slices.Clip(idPhrase(n.ID()))
		s.ids[n.ResourceID] = p
	}
	return p
}

// phrase is [newPhrase], which is slow outside ASCII, once for each text. The result must not be changed.
func (s *scene) phrase(text string) phrase {
	p, ok := s.said[text]
	if !ok {
		p = slices.Clip(newPhrase(text))
		s.said[text] = p
	}
	return p
}

// within reports whether the id of n, or of a view around it, has one of these words.
func (s *scene) within(n *screen.Node, words ...string) bool {
	for ; n != nil; n = n.Parent {
		if s.id(n).hasAny(words...) {
			return true
		}
	}
	return false
}

// contents is what a view holds, itself included.
type contents struct {
	labelled []*screen.Node // those in sight
	fields   []*screen.Node // likewise
	texts    int            // labelled nodes, in sight or not
	scrolls  bool
}

func (s *scene) contents(scope *screen.Node) contents {
	return once(s, fact{name: "contents", of: scope}, func() (c contents) {
		for n := range scope.All() {
			c.scrolls = c.scrolls || n.Scrollable
			if (n.Editable() || n.Password) && !n.Visible().Empty() {
				c.fields = append(c.fields, n)
			}
			if isLabelled(n) {
				if c.texts++; !n.Visible().Empty() {
					c.labelled = append(c.labelled, n)
				}
			}
		}
		return c
	})
}

// shows reports whether some text in sight in scope passes the named test.
func (s *scene) shows(scope *screen.Node, name string, test func(n *screen.Node, text string) bool) bool {
	return once(s, fact{name: name, of: scope}, func() bool {
		return slices.ContainsFunc(s.contents(scope).labelled, func(n *screen.Node) bool {
			return slices.ContainsFunc(ownTexts(n), func(text string) bool { return test(n, text) })
		})
	})
}

func (s *scene) showsPrice(scope *screen.Node) bool {
	return once(s, fact{name: "price or amount", of: scope}, func() bool {
		return s.shows(scope, "price", func(_ *screen.Node, text string) bool { return IsPrice(text) || isCurrencySign(text) }) ||
			slices.ContainsFunc(s.contents(scope).fields, func(n *screen.Node) bool { return IsPrice(n.Text) })
	})
}

// neighbours returns n and the siblings just before and after it.
func neighbours(n *screen.Node) []*screen.Node {
	const reach = 6
	if n.Parent == nil {
		return []*screen.Node{n}
	}
	all := n.Parent.Children
	i, _ := slices.BinarySearchFunc(all, n, func(a, b *screen.Node) int { return cmp.Compare(a.Order, b.Order) })
	return all[max(0, i-reach):min(len(all), i+reach+1)]
}

// holds reports whether one of the first views in n passes test. A row or a button has few.
func holds(n *screen.Node, test func(*screen.Node) bool) bool {
	const most = 80
	for inner := range n.All() {
		if inner.Order > n.Order+most {
			break
		}
		if test(inner) {
			return true
		}
	}
	return false
}

func window(n *screen.Node) *screen.Node {
	for n.Parent != nil {
		n = n.Parent
	}
	return n
}

func lineage(n *screen.Node) []*screen.Node {
	return slices.AppendSeq([]*screen.Node{n}, n.Ancestors())
}

func isLarge(n *screen.Node) bool { return 3*n.Bounds.Area() > window(n).Bounds.Area() }

// spans reports whether n takes at least that many hundredths of its window's width.
func spans(n *screen.Node, percent int) bool {
	return 100*n.Bounds.Width() >= percent*window(n).Bounds.Width()
}

func sameLine(a, b screen.Rect) bool { return a.Top < b.Bottom && b.Top < a.Bottom }

func classEnds(n *screen.Node, kinds ...string) bool {
	return slices.ContainsFunc(kinds, func(kind string) bool { return strings.HasSuffix(n.Class, kind) })
}

func isList(n *screen.Node) bool { return classEnds(n, "ListView", "GridView", "RecyclerView") }

// isScroller includes a list that is too short to scroll just now.
func isScroller(n *screen.Node) bool {
	return n.Scrollable || isList(n) || classEnds(n, "ScrollView", "WebView")
}

// scrollerOf returns the nearest list or scrolling view around n, or nil.
func scrollerOf(n *screen.Node) *screen.Node {
	for a := range n.Ancestors() {
		if isScroller(a) {
			return a
		}
	}
	return nil
}

// isCanvas reports whether n's name says nothing about what is drawn in it.
func isCanvas(n *screen.Node) bool {
	return classEnds(n, "WebView", "SurfaceView", "TextureView") || n.Description == "Web View"
}

func isLauncher(n *screen.Node) bool {
	return strings.Contains(n.Package, "launcher") || n.Package == "com.miui.home"
}

const systemUI = "com.android.systemui"

// ownTexts leaves out what a field holds, which an agent may have typed.
func ownTexts(n *screen.Node) []string {
	var texts []string
	for i, text := range [...]string{n.Text, n.Description, n.Hint} {
		if text != "" && text != "null" && strings.TrimSpace(text) != "" && !slices.Contains(texts, text) && (i > 0 || !n.Editable() && !n.Password) {
			texts = append(texts, text)
		}
	}
	return texts
}

func isLabelled(n *screen.Node) bool { return len(ownTexts(n)) > 0 }
