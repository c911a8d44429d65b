package whatsapp

import (
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
	"github.com/tapgate/tapgate/plugins/internal/kit/messenger"
)

// parseChat knows a group by the name before its last message. A row without
// one may be a group too, whose last line is a notice.
func parseChat(row appkit.Item) messenger.Conversation {
	c := messenger.Conversation{Name: row.Text, Last: row.Fields[0], When: row.Fields[2]}
	if c.From = strings.TrimSuffix(strings.TrimSpace(row.Fields[1]), ":"); c.From != "" {
		c.Group = new(true)
	}
	return c
}

// beside finds a part of the bubble that holds a message.
func beside(message appkit.Item, part appkit.Locator) *screen.Node {
	frames, parts := frame.All(message.Screen()), part.All(message.Screen())
	for around := range message.Node.Ancestors() {
		if !slices.Contains(frames, around) {
			continue
		}
		for n := range around.All() {
			if slices.Contains(parts, n) {
				return n
			}
		}
		break
	}
	return nil
}

// parseMessage takes the ticks, which stand beside the time, for the owner's.
func parseMessage(it appkit.Item) appkit.Message {
	m := appkit.Message{Text: it.Text, From: kit.Words(beside(it, writer)), When: kit.Words(beside(it, clock))}
	switch {
	case beside(it, ticks) != nil:
		m.Direction = "out"
	case m.From != "" || m.When != "":
		m.Direction = "in"
	}
	return m
}
