package widget

import (
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
)

const lowBattery = 15

// DeviceCondition is a phone's sign with a space, and the one thing most worth saying of it.
func DeviceCondition(d core.Device) (mark, condition canvas.Span) {
	mark = canvas.Success.Text("● ")
	switch {
	case !d.Ready():
		return canvas.Danger.Text("✗ "), canvas.Danger.Text(d.State)
	case d.Locked:
		return canvas.Warning.Text("○ "), canvas.Warning.Text("locked")
	case d.Battery == nil:
		return mark, condition
	case *d.Battery <= lowBattery:
		return mark, canvas.Warning.Strong(fmt.Sprintf("!%d%%", *d.Battery))
	}
	return mark, canvas.Muted.Text(fmt.Sprintf("%d%%", *d.Battery))
}

// DeviceFacts is all that is known of a phone, led by the remedy if it is not usable.
func DeviceFacts(d core.Device) (text Text) {
	if !d.Ready() {
		text.Item(canvas.Danger.Strong("✗ "), canvas.Danger.Strong(d.State+": "), canvas.Plain(d.Remedy))
		text.Add()
	}
	text.Field("Model", d.Model)
	text.Field("Alias", d.Alias)
	text.Field("Serial", d.Serial)
	if d.Android != "" {
		text.Field("Android", fmt.Sprintf("%s (API %d)", d.Android, d.SDK))
	}
	if d.Battery != nil {
		text.Field("Battery", fmt.Sprintf("%d%%", *d.Battery))
	}
	if d.Locked {
		text.Field("Screen", "locked")
	} else if d.Ready() {
		text.Field("Screen", "unlocked")
	}
	text.Field("In front", d.App)
	text.Field("Host", d.Server)
	text.Field("Groups", strings.Join(d.Groups, ", "))
	text.Field("Leased to", d.LeasedTo)
	text.Field("Driven by", d.DrivenBy)
	if d.LacksHelper && d.Ready() {
		text.Add()
		text = append(text, HelperOffer(d)...)
	}
	return text
}

// HelperOffer says what a phone without the helper would gain by it.
func HelperOffer(d core.Device) (text Text) {
	text.Add(canvas.Strong("Make " + d.Name() + " faster"))
	text.Add(canvas.Plain("With the helper, it is read at once, even in a video, and takes any text."))
	text.Add(canvas.Accent.Text("tapgate helper install --device " + d.ID))
	return text
}

// NoPhone says how to attach one.
func NoPhone() (text Text) {
	text.Add(canvas.Strong("Attach a phone"))
	text.Add(canvas.Plain("Turn on USB debugging in its developer options, and plug it in."))
	text.Add(canvas.Accent.Text("tapgate demo"), canvas.Plain(" needs no phone."))
	return text
}
