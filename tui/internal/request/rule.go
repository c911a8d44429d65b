package request

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// Rule says all that a rule holds, a key to a line.
func Rule(state *live.State, r policy.Rule) (text widget.Text) {
	what := cmp.Or(r.Capability, "any capability")
	if r.Flow != "" {
		what = "the flow " + r.Flow
	}
	if r.Risk != "" {
		what += " (" + string(r.Risk) + ")"
	}
	text.Field(map[core.Effect]string{core.Allow: "Allows", core.Ask: "Asks for", core.Deny: "Denies"}[r.Effect], what)
	for _, name := range slices.Sorted(maps.Keys(r.Params)) {
		text.Item(widget.Label("Only if"), canvas.Plain(name+" is "), canvas.Strong(strings.Join(r.Params[name], " or ")))
	}
	agent := cmp.Or(r.Agent, "any")
	if r.Channel != "" {
		agent += ", over " + string(r.Channel)
	}
	text.Field("Agent", agent)
	text.Field("App", r.App)
	phone := r.Device
	if name := state.DeviceName(phone); name != phone {
		phone = name + " (" + phone + ")"
	}
	text.Field("Phone", phone)
	if len(r.Roles) > 0 {
		text.Field("Approvers", strings.Trim(fmt.Sprint(r.Roles), "[]"))
	}
	text.Field("Reason", r.Reason)
	return text
}
