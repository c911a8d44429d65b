package explore

import (
	"cmp"
	"context"
	"fmt"
	"strconv"
	"strings"
	"unicode"

	"github.com/charmbracelet/x/ansi"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// subject is what the details are about.
type subject struct {
	node  *screen.Node
	at    screen.Point
	exact bool
}

// facts are what takes too long to work out between a key and its frame.
type facts struct {
	of       subject
	selector screen.Selector
	verdict  door.Element
	problem  error

	// current means that they were found on the screen that is shown, and not on the reading before.
	current, asking bool
}

func (f *facts) forget() { f.current = false }

func (s *Screen) subject() subject {
	if at := s.pointer.exact; at != nil {
		return subject{s.outline.node(), *at, true}
	}
	return subject{node: s.outline.node()}
}

// known reports whether the facts are the selection's. Those of its twin on the
// reading before count, so that following the phone does not make them blink.
func (s *Screen) known() bool {
	of, now := s.facts.of, s.subject()
	if of.node != nil && now.node != nil && !s.facts.current && of.node.Bounds == now.node.Bounds && of.node.Label() == now.node.Label() {
		of.node = now.node
	}
	return of == now && now != subject{}
}

// inspect keeps one call in flight, however fast the selection moves.
func (s *Screen) inspect() {
	of, picture := s.subject(), s.view.Picture
	if s.facts.asking || picture == nil || of == (subject{}) || s.facts.current && s.facts.of == of {
		return
	}
	s.facts.asking = true
	look := picture.Snapshot
	look.JPEG = nil
	s.env.Go(func(ctx context.Context) func() {
		found, at := facts{of: of}, of.at
		if of.node != nil {
			if found.selector = look.Tree.SelectorFor(of.node); !of.exact {
				at, _ = look.Tree.Aim(of.node)
			}
		}
		var hit []door.Element
		if hit, found.problem = s.env.Operator.Judge(ctx, door.Judging{Screen: look, At: &at}); len(hit) > 0 {
			found.verdict = hit[0]
		}
		return func() {
			found.current = picture == s.view.Picture
			s.facts = found
			s.inspect()
		}
	})
}

func (s *Screen) plugins(ctx context.Context) ([]door.Plugin, error) {
	return s.env.Operator.Plugins(ctx, door.PluginQuery{})
}

func label(name string) canvas.Span { return canvas.Muted.Text(fmt.Sprintf("%-10s ", name)) }

func (s *Screen) describe() (text widget.Text) {
	n := s.outline.node()
	if at := s.pointer.exact; at != nil {
		text.Item(label("Point"), canvas.Strong(at.String()))
	} else if n == nil {
		return nil
	}
	selector, risk := canvas.Muted.Text("…"), canvas.Line{canvas.Muted.Text("…")}
	if s.known() {
		selector, risk = canvas.Accent.Strong(s.facts.selector.String()), s.describeRisk(n)
	}
	if selector.Text == "" {
		selector = canvas.Muted.Text("none: it is out of sight")
	}
	if n != nil {
		text.Item(label("Selector"), selector, canvas.Warning.Text(page.When(s.known() && s.facts.selector.Nth > 0, " by position: it may not last")))
	}
	if s.pointer.exact != nil || !n.Visible().Empty() {
		text.Item(label("A tap is"), risk...)
	}
	if n != nil {
		text = append(text, attributes(n)...)
	}
	return text
}

func (s *Screen) describeRisk(n *screen.Node) canvas.Line {
	verdict := s.facts.verdict
	if s.facts.problem != nil {
		return canvas.Line{canvas.Danger.Text("unknown: " + s.facts.problem.Error())}
	}
	line := canvas.Line{canvas.Success.Text("an act")}
	if verdict.Risk == core.Commit {
		line = canvas.Line{canvas.Danger.Badge("COMMIT")}
	}
	if n != nil && verdict.Bounds != n.Bounds && verdict.Text != "" && verdict.Text != n.Label() {
		line = append(line, canvas.Plain(` on "`+verdict.Text+`"`))
	}
	if verdict.Risk == core.Commit && verdict.Why != "" {
		line = append(line, canvas.Plain(" because "+verdict.Why))
	}
	return line
}

func attributes(n *screen.Node) (text widget.Text) {
	if !n.Password {
		text.Field("Text", n.Text)
	}
	text.Field("Described", n.Description)
	text.Field("Hint", n.Hint)
	text.Field("ID", n.ResourceID)
	text.Field("Class", n.Class)
	text.Item(label("Bounds"), canvas.Plain(n.Bounds.String()), canvas.Muted.Text(fmt.Sprintf(" %d×%d", n.Bounds.Width(), n.Bounds.Height())))
	if visible := n.Visible(); visible != n.Bounds && !visible.Empty() {
		text.Field("In sight", visible.String())
	}
	var is, isNot []string
	for _, flag := range []struct {
		name string
		set  bool
	}{
		{"clickable", n.Clickable}, {"long-clickable", n.LongClickable}, {"scrollable", n.Scrollable}, {"editable", n.Editable()},
		{"checkable", n.Checkable}, {"checked", n.Checked}, {"selected", n.Selected}, {"enabled", n.Enabled},
		{"focusable", n.Focusable}, {"focused", n.Focused}, {"password", n.Password},
	} {
		if flag.set {
			is = append(is, flag.name)
		} else {
			isNot = append(isNot, flag.name)
		}
	}
	text.Field("Is", strings.Join(is, ", "))
	text.Item(label("Is not"), canvas.Muted.Text(strings.Join(isNot, ", ")))
	text.Field("Package", n.Package)
	text.Field("Index", strconv.Itoa(n.Index))
	return text
}

func (s *Screen) describeChanges() (text widget.Text) {
	for _, c := range s.changes {
		switch c.Kind {
		case screen.Added:
			text.Item(canvas.Success.Strong("+ "), canvas.Plain(c.After))
		case screen.Removed:
			text.Item(canvas.Danger.Strong("- "), canvas.Muted.Text(c.Before))
		case screen.Changed:
			text.Item(canvas.Warning.Strong("~ "), canvas.Muted.Text(c.Before+" → "), canvas.Plain(c.After))
		}
	}
	if text == nil {
		text.Add(canvas.Muted.Text("No words or switches have changed. Act on the phone, or open a saved screen to compare it with this one."))
	}
	return text
}

func (s *Screen) copySelector() {
	selector := s.tree().SelectorFor(s.outline.node()).String()
	s.env.Emit(ansi.SetSystemClipboard(selector))
	s.env.Toast("Copied " + selector)
}

func (s *Screen) copyLocator() {
	n := s.outline.node()
	words := strings.FieldsFunc(strings.ToLower(cmp.Or(n.LastingID(), n.Label())), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name := cmp.Or(strings.Join(words[:min(len(words), 4)], "_"), strings.ToLower(n.Kind()))
	var b strings.Builder
	fmt.Fprintf(&b, "core.Locator{\n\tName: %q,\n\tDescription: %q,\n", name, strings.TrimSpace(n.Label()+" "+n.Kind()))
	fmt.Fprintf(&b, "\tSelectors: []screen.Selector{%s},\n", strings.TrimPrefix(s.tree().SelectorFor(n).GoString(), "screen.Selector"))
	at, size := s.spot(), s.view.Picture.Size
	fmt.Fprintf(&b, "\tReference: screen.Point{X: %d, Y: %d},\n\tReferenceSize: screen.Size{Width: %d, Height: %d},\n", at.X, at.Y, size.Width, size.Height)
	if s.facts.verdict.Risk == core.Commit {
		b.WriteString("\tCommits: true,\n")
	}
	s.env.Emit(ansi.SetSystemClipboard(b.String() + "}"))
	s.env.Toast("Copied the Go locator " + strconv.Quote(name) + ".")
}

// cannotCopy says why the selection has no selector.
func (s *Screen) cannotCopy() string {
	n := s.outline.node()
	if n == nil {
		return "no element is selected"
	}
	return page.When(n.Visible().Empty(), "the element is out of sight")
}
