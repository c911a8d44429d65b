package pluginlist

import (
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func failed(p door.Plugin) bool { return p.Error != "" && !p.Dormant && !p.Loading }

// condition is a plugin's sign with a space, and its state in a word or two.
func condition(p door.Plugin) (mark, word canvas.Span) {
	switch {
	case !p.Enabled:
		return canvas.Muted.Text("○ "), canvas.Muted.Text("disabled")
	case p.Loading:
		return canvas.Muted.Text("○ "), canvas.Muted.Text("loading")
	case p.Dormant:
		return canvas.Muted.Text("○ "), canvas.Muted.Text("dormant")
	case failed(p):
		return canvas.Danger.Text("✗ "), canvas.Danger.Text("failed")
	case p.Status == nil:
		return canvas.Success.Text("● "), canvas.Muted.Text("running")
	case !p.Status.Ready:
		return canvas.Warning.Strong("! "), canvas.Warning.Text("not ready")
	}
	return canvas.Success.Text("● "), canvas.Muted.Text("ready")
}

func describe(p door.Plugin, phone string) (text widget.Text) {
	mark, word := condition(p)
	line := canvas.Line{mark.Style.Fg.Strong(word.Text)}
	if p.Status != nil && phone != "" {
		line = append(line, canvas.Muted.Text(" on "+phone))
	}
	if p.Error != "" && p.Error != word.Text {
		line = append(line, canvas.Plain(": "+p.Error))
	} else if p.Status != nil && p.Status.Message != "" {
		line = append(line, canvas.Plain(": "+p.Status.Message))
	}
	text.Item(mark, line...)
	text.Add(canvas.Plain(p.Description))
	for _, warning := range p.Warnings {
		text.Warn(warning)
	}
	text.Field("Apps", strings.Join(p.TargetApps, ", "))
	text.Field("Needs", strings.Join(p.Dependencies, ", "))
	if p.Status != nil {
		describeStatus(&text, *p.Status)
	}
	describeParts(&text, "Services", p.Services)
	describeParts(&text, "Tasks", p.Tasks)
	if len(p.Capabilities) > 0 {
		text.Heading("Capabilities")
		names := make([]string, len(p.Capabilities))
		for i, c := range p.Capabilities {
			names[i] = strings.TrimPrefix(c.Name, p.Name+".")
			if c.RequiresApproval {
				names[i] += " (asks)"
			}
		}
		text.Add(canvas.Plain(strings.Join(names, ", ")))
	}
	if p.Instructions != "" {
		text.Heading("Instructions for agents")
		text.Add(canvas.Plain(strings.ReplaceAll(strings.TrimSpace(p.Instructions), "\r\n", "\n")))
	}
	return text
}

func describeStatus(text *widget.Text, status core.Status) {
	text.Field("Calibrate", strings.Join(status.NeedsCalibration, ", "))
	for _, key := range slices.Sorted(maps.Keys(status.Metadata)) {
		text.Field(key, status.Metadata[key])
	}
	if len(status.RateLimits) > 0 {
		text.Heading("Rate limits")
	}
	for _, limit := range status.RateLimits {
		left := canvas.Plain(strings.TrimSpace(fmt.Sprintf("%s  %d of %d left", limit.Capability, limit.Remaining, limit.Limit)))
		if limit.Remaining == 0 {
			left = canvas.Warning.Strong(left.Text)
		}
		line := canvas.Line{left}
		if !limit.ResetsAt.IsZero() {
			line = append(line, canvas.Muted.Text(", more at "+limit.ResetsAt.Local().Format(time.Stamp)))
		}
		text.Item(canvas.Muted.Text("· "), line...)
	}
}

func describeParts(text *widget.Text, title string, parts []door.Part) {
	if len(parts) > 0 {
		text.Heading(title)
	}
	for _, part := range parts {
		line := canvas.Line{canvas.Plain(part.Name + "  "), canvas.Muted.Text(part.State)}
		if part.Error != "" {
			line = append(line, canvas.Danger.Text("  ✗ "+part.Error))
		}
		text.Item(canvas.Muted.Text("· "), line...)
	}
}
