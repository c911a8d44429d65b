package demo

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/sim"
)

// nightAgent works before the console opens, so that the demo starts as a person's evening does.
const nightAgent = "night-agent"

const (
	// hurried lets a request expire without keeping the demo waiting.
	hurried = "approval: {timeout: 600ms}\n"
	rules   = `policy:
  # The night agent looks after the settings.
  - {effect: allow, risk: commit, agent: ` + nightAgent + `, capability: settings.change}
`
)

func (d *Demo) configFile() string { return filepath.Join(d.Home, "config.yaml") }

func (d *Demo) setConfig(text string) error { return os.WriteFile(d.configFile(), []byte(text), 0o600) }

// beAway has the person look, and leave. Then one request expires, one changes a
// setting under a rule, one fails, and one is left for them to decide.
func (d *Demo) beAway(ctx context.Context) error {
	if err := d.Operator.MarkSeen(ctx, time.Time{}); err != nil {
		return err
	}
	under := func(config string, steps ...step) scene {
		return scene{func(*sim.Phone) error { return d.setConfig(config) }, steps}
	}
	reply := use("messages", "send", args{"to": "Alex Rivera", "text": "Friday is still good. One o'clock at the usual place?"}, "drafted for you to approve tonight")
	reply.args["detach"] = true
	scenes := []scene{
		under(hurried, use("messages", "send", args{"to": "Sam Lee", "text": "Glad you liked it!"}, "Sam thanked you for the book")),
		under(rules,
			use("messages", "conversations", args{}, "see who has written"),
			use("messages", "read", args{"to": "Alex Rivera"}, "find out about lunch"),
			use("calendar", "agenda", args{"days": 7}, "see whether Friday is free"),
			use("settings", "change", args{"setting": "screen_timeout", "value": "5 minutes"}, "the screen kept turning off while you read"),
			reply),
		brighten(),
	}
	return d.perform(ctx, nightAgent, d.phones[pixel], slices.Values(scenes), 0)
}
