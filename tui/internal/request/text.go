// Package request is how every screen shows a request, and how it makes one of
// the operator's own.
package request

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Describe is all that a person needs to decide a request, the effect first.
// tree, which may be nil, is the screen that it was made on.
//
// Words from outside cannot pose as a line of tapgate's own: a message's further
// lines stand behind a bar, and all other newlines are escaped.
func Describe(state *live.State, r *core.Request, tree *screen.Tree) (text widget.Text) {
	item := func(lead canvas.Span, spans ...canvas.Span) {
		for i := range spans {
			spans[i].Text = printable.Line(spans[i].Text)
		}
		text.Item(lead, spans...)
	}
	bullet := canvas.Muted.Text("· ")
	text = summary(r)
	if !strings.Contains(r.Summary, r.To) {
		item(canvas.Muted.Text("→ "), canvas.Strong(r.To))
	}
	for _, detail := range r.Details {
		item(canvas.Plain("  "), canvas.Plain(detail))
	}
	if parent := state.Request(r.Parent); parent != nil && !slices.Contains(r.Details, "A step of: "+parent.Summary) {
		item(canvas.Plain("  "), canvas.Plain("A step of: "+parent.Summary))
	}
	for _, typed := range r.Drafts(tree) {
		item(canvas.Plain("  "), canvas.Muted.Text("with the text "), canvas.Strong(`"`+typed+`"`))
	}
	if len(r.Options) > 1 {
		for _, option := range r.Options {
			item(canvas.Accent.Text("◦ "), canvas.Plain(option))
		}
	}
	if len(r.Changes) > 0 {
		text.Add(canvas.Warning.Badge("CHANGED"), canvas.Warning.Text(" since it was approved"))
	}
	for _, change := range r.Changes {
		if change.Kind != screen.Added {
			item(canvas.Danger.Strong("− "), canvas.Danger.Text(change.Before))
		}
		if change.Kind != screen.Removed {
			item(canvas.Success.Strong("+ "), canvas.Success.Strong(change.After))
		}
	}
	for _, warning := range r.Warnings {
		item(canvas.Warning.Strong("! "), canvas.Warning.Text(warning))
	}
	text.Add()
	if r.Reason != "" {
		item(canvas.Accent.Text("» "), canvas.Accent.Text(r.Agent+" says: "), canvas.Plain(r.Reason))
	} else if r.Channel != core.Console {
		item(canvas.Accent.Text("» "), canvas.Accent.Text(r.Agent), canvas.Muted.Text(" gives no reason"))
	}
	if r.Why != "" && r.State == core.Pending {
		item(bullet, canvas.Muted.Text("Asks because: "), canvas.Plain(r.Why))
	}
	if r.Unrecognised != nil && r.State == core.Pending && r.Channel != core.Console {
		item(bullet, canvas.Muted.Text("If it only navigates, call it harmless: a "+calibrate.Describe(*r.Unrecognised)+" is then an act, on every phone."))
	}
	if len(r.Roles) > 0 {
		item(bullet, canvas.Muted.Text(fmt.Sprint("Only for the roles ", r.Roles)))
	}
	if r.UndoOf != "" {
		item(bullet, canvas.Muted.Text("It undoes request "+r.UndoOf))
	}
	if r.RetryOf != "" {
		item(bullet, canvas.Muted.Text("Proposed again by "+r.ProposedBy+", after it had expired"))
	}
	if r.Deferred && r.State == core.Pending {
		item(bullet, canvas.Muted.Text("Left for later; if it would now do something else, it asks again"))
	}
	if r.EditedBy != "" {
		item(bullet, canvas.Muted.Text("Edited by "+r.EditedBy+"; the agent is told. It had proposed "+string(r.Proposed)))
	}
	call := r.Capability + otherParams(r)
	if r.Device != "" {
		call += " on " + state.DeviceName(r.Device)
	}
	item(bullet, canvas.Muted.Text(call))
	return text
}

// Context is what a request's plugin found that bears on it, such as the messages
// that it answers. Others wrote that, so each of its lines stands behind a bar.
func Context(r *core.Request) (text widget.Text) {
	if len(r.Context) == 0 {
		return nil
	}
	text.Add()
	if r.Deferred || r.State != core.Pending {
		text.Add(canvas.Muted.Text("When it was asked:"))
	}
	for _, fact := range r.Context {
		text = append(text, Fact(fact))
	}
	return text
}

// Fact is one paragraph of a request's [Context].
func Fact(fact core.Fact) widget.Paragraph {
	line := canvas.Line{canvas.Plain(printable.Line(fact.Text))}
	if fact.Label != "" {
		line = slices.Insert(line, 0, canvas.Muted.Text(printable.Line(fact.Label)+": "))
	}
	return widget.Paragraph{Lead: canvas.Accent.Text("▎ "), Text: line, Quoted: true}
}

// stepsParams names the parameter of a capability that its requests' details list as steps.
var stepsParams = map[string]string{"android.plan": "steps", "android.flow": "flows", "android.macro": "macro"}

// otherParams lists the parameters that the summary and the details do not quote or spell out.
func otherParams(r *core.Request) string {
	var params map[string]json.RawMessage
	if json.Unmarshal(r.Params, &params) != nil {
		return strings.TrimRight(" "+string(r.Params), " ")
	}
	said := r.Summary + "\n" + strings.Join(r.Details, "\n")
	var list strings.Builder
	for _, name := range slices.Sorted(maps.Keys(params)) {
		value := string(params[name])
		quoted := value[0] == '"' && quotes(said, params[name])
		steps, hasSteps := stepsParams[r.Capability]
		if !quoted && (!hasSteps || name != steps) {
			list.WriteString(" " + name + "=" + value)
		}
	}
	return list.String()
}

// Past describes a request that no longer waits: how it stands, what a person may do
// next, and what it was. Its inputs can be many, and so come after that.
func Past(state *live.State, r *core.Request, tree *screen.Tree, next widget.Text) widget.Text {
	text := slices.Concat(outcome(state, r), next, Describe(state, r, tree))
	if len(r.Inputs) > 0 {
		text.Add()
	}
	for _, input := range r.Inputs {
		text.Item(canvas.Muted.Text("› "), canvas.Muted.Text(printable.Line(input)))
	}
	return append(text, Context(r)...)
}

// outcome says where a request stands, and who decided it.
func outcome(state *live.State, r *core.Request) (text widget.Text) {
	mark := StateMark(r.State)
	line := canvas.Line{mark.Style.Fg.Strong(string(r.State))}
	if d := r.Decision; d != nil && d.Approved {
		line = append(line, canvas.Muted.Text(" · approved"+Decider(d)))
		if d.Answer != "" {
			line = append(line, canvas.Muted.Text(", who answered "+d.Answer))
		}
	}
	if r.Revise != "" {
		line = canvas.Line{canvas.Warning.Strong("sent back: "), canvas.Plain(printable.Line(r.Revise))}
	}
	text.Item(mark, line...)
	if news := News(state, r); news != "" {
		text.Item(canvas.Plain("  "), canvas.Plain(news))
	}
	switch {
	case !r.State.Settled() || r.State == core.Succeeded:
	case r.Ran:
		text.Item(canvas.Plain("  "), canvas.Warning.Text("The phone was, or may have been, changed."))
	default:
		text.Item(canvas.Plain("  "), canvas.Muted.Text("Nothing ran."))
	}
	return text
}

// Decider names who or what decided, to follow a verb.
func Decider(d *core.Decision) string {
	if d.Kind == core.ByOperator {
		return " by " + d.By
	}
	return " (" + d.By + ")"
}

// News is why a request ended badly, what it waits for, or how far it has come.
func News(state *live.State, r *core.Request) string {
	return cmp.Or(r.Error, r.Note, state.Progress(r.ID))
}

// Lead writes whom a request reaches, in at most a third of the row, and then its summary. It returns where that ends.
func Lead(row canvas.Canvas, x int, r *core.Request) int {
	if r.To != "" {
		x = row.Sub(0, 0, x+row.W/3, 1).Text(x, 0, canvas.Strong(r.To)) + 2
	}
	return row.Text(x, 0, canvas.Plain(Headline(r)))
}

// RiskTag names what kind of request it is, in six cells.
func RiskTag(r *core.Request) canvas.Span {
	switch {
	case len(r.Options) > 0:
		return canvas.Warning.Strong("ASKS  ")
	case r.Unrecognised != nil:
		return canvas.Warning.Text("unsure")
	case r.Risk == core.Commit:
		return canvas.Danger.Strong("COMMIT")
	}
	return canvas.Muted.Text(fmt.Sprintf("%-6s", r.Risk))
}

// Color is that of a request's frame and target.
func Color(r *core.Request) canvas.Color {
	switch {
	case r.Unrecognised != nil:
		return canvas.Warning
	case r.Risk == core.Commit && len(r.Options) == 0:
		return canvas.Danger
	}
	return canvas.Accent
}

// StateMark is a state's sign, and a space.
func StateMark(s core.State) canvas.Span {
	switch s {
	case core.Pending:
		return canvas.Warning.Text("○ ")
	case core.Approved, core.Running:
		return canvas.Accent.Text("► ")
	case core.Succeeded:
		return canvas.Success.Text("✓ ")
	case core.Failed, core.Denied:
		return canvas.Danger.Text("✗ ")
	case core.Unknown:
		return canvas.Danger.Strong("? ")
	}
	return canvas.Warning.Text("– ")
}
