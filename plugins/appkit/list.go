package appkit

import (
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

// maxPages bounds the scrolling of one read: a page takes a phone three seconds.
const maxPages = 12

// List describes rows on a screen. Each match of Row is one. Its Fields lie
// inside that match or, if it holds nothing, between it and the next.
type List struct {
	Row    Locator
	Fields []Locator
	// Heading says that Row only heads its fields, which follow whatever it holds.
	Heading bool
	// Keep, if set, tells rows from headings and advertisements.
	Keep func(Item) bool
	// Upwards says that the newest row is at the bottom, as in a chat.
	Upwards bool
}

// Item is one row of a [List].
type Item struct {
	// Node is the match of Row, on the look that the item was read from.
	Node *screen.Node
	// Text is Node's words, and Fields are those of the list's fields, in order.
	Text   string
	Fields []string
	tree   *screen.Tree
	end    int // the order of the first node that is not its own
}

func (it Item) String() string {
	parts := slices.DeleteFunc(append([]string{it.Text}, it.Fields...), func(text string) bool { return text == "" })
	return strings.Join(kit.Map(parts, Quote), " ")
}

// Screen is the look that the item was read from.
func (it Item) Screen() *screen.Tree { return it.tree }

func (it Item) owned(nodes []*screen.Node) *screen.Node {
	i, _ := slices.BinarySearchFunc(nodes, it.Node.Order, func(n *screen.Node, order int) int { return n.Order - order })
	if i == len(nodes) || nodes[i].Order >= it.end {
		return nil
	}
	return nodes[i]
}

// Items reads the rows that are on one screen.
func (l List) Items(tree *screen.Tree) []Item {
	rows := l.Row.All(tree)
	fields := kit.Map(l.Fields, func(field Locator) []*screen.Node { return field.All(tree) })
	var items []Item
	for i, row := range rows {
		it := Item{Node: row, Text: kit.Words(row), tree: tree, end: math.MaxInt}
		if i+1 < len(rows) {
			it.end = rows[i+1].Order
		}
		if len(row.Children) > 0 && !l.Heading {
			for n := range row.All() {
				it.end = n.Order + 1
			}
		}
		it.Fields = kit.Map(fields, func(nodes []*screen.Node) string { return kit.Words(it.owned(nodes)) })
		if it.String() != "" && (l.Keep == nil || l.Keep(it)) {
			items = append(items, it)
		}
	}
	return items
}

// In finds a control in a row of the last look.
func (s *Session) In(row Item, control Locator) (*screen.Node, error) {
	nodes := control.All(s.Tree())
	if len(nodes) == 0 {
		node, err := s.Find(control)
		if err != nil {
			return nil, err
		}
		if node != nil {
			nodes = append(nodes, node)
		}
	}
	if node := row.owned(nodes); node != nil {
		return node, nil
	}
	return nil, fmt.Errorf("%s is %w", control.purpose, screen.ErrNotFound)
}

// Listed holds when the list has a row on the screen.
func Listed(l List) Check {
	return func(s *Session) error {
		if len(l.Items(s.Tree())) == 0 {
			return fmt.Errorf("%s shows nothing that reads as %s: there may be none, or the app has changed; look at the screen", s.app.Title, l.Row.purpose)
		}
		return nil
	}
}

// Rows scrolls through a list from where it stands, and returns up to limit
// rows in the order of the screen. An empty list is an error, since it cannot be
// told from one that is no longer understood; look first where it is no surprise.
func (s *Session) Rows(l List, limit int) []Item {
	s.Await(Listed(l))
	var all []Item
	for page := 0; s.Err() == nil; page++ {
		items := l.Items(s.Tree())
		if l.Upwards {
			slices.Reverse(items)
		}
		// The row after the last shows that none of its fields is cut off.
		if all = join(all, items); len(all) > limit || page == maxPages || !s.scroll(l, !l.Upwards) {
			break
		}
	}
	all = all[:min(len(all), limit)]
	if l.Upwards {
		slices.Reverse(all)
	}
	return all
}

// join appends a page to the rows before it, without those that both hold. A
// row that was cut by the screen's edge gains the fields that it lacked.
func join(all, page []Item) []Item {
	same := func(a, b Item) bool {
		return a.Text == b.Text && slices.EqualFunc(a.Fields, b.Fields, func(a, b string) bool { return a == b || a == "" || b == "" })
	}
	shared := min(len(all), len(page))
	for !slices.EqualFunc(all[len(all)-shared:], page[:shared], same) {
		shared--
	}
	for i, it := range page[:shared] {
		for j, field := range it.Fields {
			if field != "" {
				all[len(all)-shared+i].Fields[j] = field
			}
		}
	}
	return append(all, page[shared:]...)
}

// Rewind scrolls a list back to its start.
func (s *Session) Rewind(l List) {
	for page := 0; page < maxPages && s.scroll(l, l.Upwards); page++ {
	}
}

// Match returns the one row on the last look that match accepts. Several are an
// error that lists them. what names the row for errors.
func (s *Session) Match(l List, what string, match func(Item) bool) (Item, error) {
	matches := slices.DeleteFunc(l.Items(s.Tree()), func(it Item) bool { return !match(it) })
	if len(matches) == 0 {
		return Item{}, fmt.Errorf("%s is %w", what, screen.ErrNotFound)
	}
	return kit.OneOf(matches, what, "be more exact, or ask the person", Item.String)
}

// Seek scrolls on until a row matches and shows the given controls. It stops
// at the first screen with a match, on which there must be only one.
func (s *Session) Seek(l List, what string, match func(Item) bool, controls ...Locator) Item {
	s.Await(Listed(l))
	for page := 0; s.Err() == nil; page++ {
		it, err := s.Match(l, what, match)
		for _, control := range controls {
			if err == nil {
				_, err = s.In(it, control)
			}
		}
		if err == nil {
			return it
		}
		if !errors.Is(err, screen.ErrNotFound) || page == maxPages || !s.scroll(l, !l.Upwards) {
			s.Fail(err)
		}
	}
	return Item{Fields: make([]string, len(l.Fields))}
}

// scroll moves a list by part of its height, and reports whether that showed anything new.
func (s *Session) scroll(l List, down bool) bool {
	const shortest = 250 // pixels; the gate takes less for a tap
	if s.look.State.Keyboard && s.scroller(l) != nil {
		s.Do(core.Key("back")) // a swipe on the keyboard would type
		s.Await()
	}
	list, before := s.scroller(l), s.Tree()
	if list == nil || s.Err() != nil {
		return false
	}
	area := list.Visible()
	reach := area.Height() / 4
	if 2*reach < shortest {
		return false
	}
	if !down {
		reach = -reach
	}
	swipe := adb.Input{Kind: adb.Swipe, At: area.Center(), To: area.Center(), Duration: 600 * time.Millisecond}
	swipe.At.Y, swipe.To.Y = swipe.At.Y+reach, swipe.To.Y-reach
	s.Do(core.Input{Input: swipe})
	s.Await()
	return s.Err() == nil && !slices.Equal(before.Texts(), s.Tree().Texts())
}

// scroller returns what scrolls the list: the view around its rows or, between
// two rows that are taller than the screen, the largest that scrolls.
func (s *Session) scroller(l List) (list *screen.Node) {
	if rows := l.Row.All(s.Tree()); len(rows) > 0 {
		for n := range rows[0].Ancestors() {
			if n.Scrollable && !strings.Contains(n.Kind(), "Pager") {
				return n
			}
		}
		return nil
	}
	for n := range s.Tree().All() {
		if n.Scrollable && (list == nil || n.Visible().Area() >= list.Visible().Area()) {
			list = n
		}
	}
	return list
}
