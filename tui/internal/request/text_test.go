package request

import (
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/live"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

func TestAPastRequestSaysWhatItWasBeforeHowItRan(t *testing.T) {
	r := &core.Request{State: core.Failed, Error: "no such chat", Summary: "Send it", Inputs: []string{"Open WhatsApp"}, Ran: true}
	text, last := Past(&live.State{}, r, nil, nil), -1
	for _, want := range []string{"failed", "no such chat", "may have been", "Send it", "Open WhatsApp"} {
		at := slices.IndexFunc(text, func(p widget.Paragraph) bool { return len(p.Text) > 0 && strings.Contains(p.Text[0].Text, want) })
		if at <= last {
			t.Errorf("%q is in paragraph %d, want it after %d", want, at, last)
		}
		last = at
	}
}
