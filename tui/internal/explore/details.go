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

func (in *inspector) subject() subject {
	if at := in.pointer.exact; at != nil {
		return subject{in.outline.node(), *at, true}
	}
	return subject{node: in.outline.node()}
}

// known reports whether the facts are the selection'in. Those of its twin on the
// reading before count, so that following the phone does not make them blink.
func (in *inspector) known() bool {
	of, now := in.facts.of, in.subject()
	if of.node != nil && now.node != nil && !in.facts.current && of.node.Bounds == now.node.Bounds && of.node.Label() == now.node.Label() {
		of.node = now.node
	}
	return of == now && now != subject{}
}

// inspect keeps one call in flight, however fast the selection moves.
func (in *inspector) inspect() {
	of, picture := in.subject(), in.view.Picture
	if in.facts.asking || picture == nil || of == (subject{}) || in.facts.current && in.facts.of == of {
		return
	}
	in.facts.asking = true
	look := picture.Snapshot
	look.JPEG = nil
	in.env.Go(func(ctx context.Context) func() {
		found, at := facts{of: of}, of.at
		if of.node != nil {
			found.selector = look.Tree.SelectorFor(of.node)
			if !of.exact {
				at, _ = look.Tree.Aim(of.node)
			}
		}
		var hit []door.Element
		hit, found.problem = in.env.Operator.Judge(ctx, door.Judging{Screen: look, At: &at})
		if len(hit) > 0 {
			found.verdict = hit[0]
		}
		return func() {
			found.current = picture == in.view.Picture
			in.facts = found
			in.inspect()
		}
	})
}

func (in *inspector) describe() (text widget.Text) {
	n := in.outline.node()
	if at := in.pointer.exact; at != nil {
		text.Item(widget.Label("Point"), canvas.Strong(at.String()))
	} else if n == nil {
		return nil
	}
	selector, risk := canvas.Muted.Text("…"), canvas.Line{canvas.Muted.Text("…")}
	if in.known() {
		selector, risk = canvas.Accent.Strong(in.facts.selector.String()), in.describeRisk(n)
	}
	if selector.Text == "" {
		selector = canvas.Muted.Text("none: it is out of sight")
	}
	if n != nil {
		text.Item(widget.Label("Selector"), selector, canvas.Warning.Text(page.When(in.known() && in.facts.selector.Nth > 0, " by position: it may not last")))
	}
	if in.pointer.exact != nil || !n.Visible().Empty() {
		text.Item(widget.Label("A tap is"), risk...)
	}
	if n != nil {
		text = append(text, attributes(n)...)
	}
	return text
}

func (in *inspector) describeRisk(n *screen.Node) canvas.Line {
	verdict := in.facts.verdict
	if in.facts.problem != nil {
		return canvas.Line{canvas.Danger.Text("unknown: " + in.facts.problem.Error())}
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
	text.Item(widget.Label("Bounds"), canvas.Plain(n.Bounds.String()), canvas.Muted.Text(fmt.Sprintf(" %d×%d", n.Bounds.Width(), n.Bounds.Height())))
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
	text.Item(widget.Label("Is not"), canvas.Muted.Text(strings.Join(isNot, ", ")))
	text.Field("Package", n.Package)
	text.Field("Index", strconv.Itoa(n.Index))
	return text
}

func (in *inspector) describeChanges() (text widget.Text) {
	for _, c := range in.changes {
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

func (in *inspector) copySelector() {
	selector := in.tree().SelectorFor(in.outline.node()).String()
	in.env.Emit(ansi.SetSystemClipboard(selector))
	in.env.Toast("Copied " + selector)
}

func (in *inspector) copyLocator() {
	n := in.outline.node()
	words := strings.FieldsFunc(strings.ToLower(cmp.Or(n.LastingID(), n.Label())), func(r rune) bool {
		return r > unicode.MaxASCII || !unicode.IsLetter(r) && !unicode.IsDigit(r)
	})
	name := cmp.Or(strings.Join(words[:min(len(words), 4)], "_"), strings.ToLower(n.Kind()))
	var b strings.Builder
	fmt.Fprintf(&b, "core.Locator{\n\tName: %q,\n\tDescription: %q,\n", name, strings.TrimSpace(n.Label()+" "+n.Kind()))
	fmt.Fprintf(&b, "\tSelectors: []screen.Selector{%s},\n", strings.TrimPrefix(in.tree().SelectorFor(n).GoString(), "screen.Selector"))
	at, size := in.spot(), in.view.Picture.Size
	fmt.Fprintf(&b, "\tReference: screen.Point{X: %d, Y: %d},\n\tReferenceSize: screen.Size{Width: %d, Height: %d},\n", at.X, at.Y, size.Width, size.Height)
	if in.facts.verdict.Risk == core.Commit {
		b.WriteString("\tCommits: true,\n")
	}
	in.env.Emit(ansi.SetSystemClipboard(b.String() + "}"))
	in.env.Toast("Copied the Go locator " + strconv.Quote(name) + ".")
}

// cannotCopy says why the selection has no selector.
func (in *inspector) cannotCopy() string {
	n := in.outline.node()
	if n == nil {
		return "no element is selected"
	}
	return page.When(n.Visible().Empty(), "the element is out of sight")
}
