package agentlist

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/page"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// ruleKey tells apart two rules that say the same.
func ruleKey(r door.Rule) string { return r.ID + strconv.Itoa(r.Number) }

func ruleTitle(r door.Rule) string { return "Rule " + strconv.Itoa(r.Number) }

func (s *Screen) ruleRow(c canvas.Canvas, r door.Rule) {
	color := map[core.Effect]canvas.Color{core.Allow: canvas.Success, core.Ask: canvas.Warning, core.Deny: canvas.Danger}[r.Effect]
	what := cmp.Or(r.Capability, page.When(r.Flow != "", "a trusted flow"), page.When(r.Risk != "", "every "+string(r.Risk)), "everything")
	for _, name := range slices.Backward(slices.Sorted(maps.Keys(r.Params))) {
		if values := strings.Join(r.Params[name], ", "); values != "false" { // a switch that is off says little, and the details have it
			what += " " + name + " " + values
		}
	}
	var scope string
	for _, part := range [][2]string{{" by ", r.Agent}, {" in ", r.App}, {" on ", s.env.State.DeviceName(r.Device)}} {
		if part[1] != "" {
			scope += part[0] + part[1]
		}
	}
	c.Right(0, canvas.Plain(strconv.Itoa(r.Decided))).Text(0, 0,
		canvas.Muted.Text(fmt.Sprintf("%-2d ", r.Number)), color.Strong(fmt.Sprintf("%-6s", r.Effect)), canvas.Plain(what), canvas.Muted.Text(scope))
}

func (s *Screen) describeRule(r door.Rule) (text widget.Text) {
	use := "It has decided nothing yet."
	if r.Decided > 0 {
		use = fmt.Sprintf("It has decided %s, the last on %s.", widget.Count(r.Decided, "request"), r.LastDecided.Local().Format("2 Jan at 15:04"))
	}
	text.Add(canvas.Muted.Text(use))
	return append(text, request.Rule(s.env.State, r.Rule)...)
}

func (s *Screen) removeCommand() page.Command {
	r, selected := s.rules.Selected()
	state := s.env.State
	cannot := cmp.Or(state.CannotDecide(), page.When(state.Status.You.Role != core.Owner, "only an owner changes the rules"), page.When(!selected, "there is no rule"))
	return page.Command{Action: keys.RemoveRule, Hint: true, Disabled: cannot, Run: func() {
		question := &widget.Confirm{Title: fmt.Sprintf("Remove rule %d from the config?", r.Number), Text: s.describeRule(r), Yes: "Remove"}
		if r.Effect != core.Allow {
			question.Color = canvas.Danger
			question.Text.Add()
			question.Text.Add(canvas.Danger.Strong("What it holds back may then run without asking."))
		}
		question.OnYes = func() {
			s.env.Tell(fmt.Sprintf("Removed rule %d.", r.Number), func(ctx context.Context) error { return s.env.Operator.RemoveRule(ctx, r.ID) })
		}
		s.env.Open(question)
	}}
}
