package tui_test

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/charmbracelet/x/ansi"
	"github.com/muesli/termenv"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/core/config"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// replay is a runtime whose only event is a given one.
type replay struct {
	door.Operator
	sync door.Event
}

func (r replay) Watch(ctx context.Context, _ door.Watching, f func(door.Event)) error {
	f(r.sync)
	<-ctx.Done()
	return nil
}

// frayed is a runtime whose stream of events ends when it is cut.
type frayed struct {
	door.Operator
	cuts chan context.CancelFunc
}

func (r frayed) Watch(ctx context.Context, w door.Watching, f func(door.Event)) error {
	ctx, cut := context.WithCancel(ctx)
	r.cuts <- cut
	return errors.Join(r.Operator.Watch(ctx, w, f), errors.New("the line was cut"))
}

func TestReconnectsAndMissesNothing(t *testing.T) {
	t.Parallel()
	g := tillGate(t)
	line := frayed{g.Operator, make(chan context.CancelFunc, 2)}
	c := consoletest.Open(t, g, consoletest.Options{Operator: line})
	r := asks(c, "errands.act", "one")
	(<-line.cuts)()
	c.Want("OFFLINE", "the line was cut").Read().Press(keys.Approve).Want("not connected")
	c.Propose("errands.act", `{"text":"two"}`)
	c.Pass(5 * time.Second).WantNo("OFFLINE").Want("Queue (2)").Read().Press(keys.Approve)
	wantState(t, c, r, core.Succeeded)
}

func TestEveryScreenFillsEveryTerminalExactly(t *testing.T) {
	c := atTill(t)
	asks(c, "android.tap", "Pay")
	asks(c, "errands.act", "支付 👩‍👧 é")
	for _, screen := range []keys.Action{keys.ShowQueue, keys.ShowDevices, keys.ShowExplore, keys.ShowPlugins, keys.ShowJournal} {
		for _, overlay := range []keys.Action{keys.Down, keys.Help, keys.Palette, keys.Filter} {
			c.Resize(80, 24).Key("esc").Press(screen, overlay)
			for _, size := range [][2]int{{1, 1}, {39, 30}, {40, 12}, {61, 17}, {160, 48}} {
				lines := strings.Split(c.Resize(size[0], size[1]).Model.View(), "\n")
				for _, line := range lines {
					if ansi.StringWidth(line) != size[0] || len(lines) != size[1] {
						t.Fatalf("%s with %s at %v: %d lines, one of them %d wide:\n%s", screen, overlay, size, len(lines), ansi.StringWidth(line), c.Text())
					}
				}
			}
		}
	}
}

func TestWithoutColourAllIsStillSaid(t *testing.T) {
	t.Parallel()
	c := consoletest.Open(t, tillGate(t), consoletest.Options{Profile: termenv.Ascii})
	asks(c, "android.tap", "Pay")
	c.Want("▸ test-agent", "COMMIT", "Checkout", "┏━", "a Approve")
	for _, sequence := range strings.Split(c.Model.View(), "\x1b[")[1:] {
		if codes, _, _ := strings.Cut(sequence, "m"); strings.Trim(codes, "0147;") != "" || strings.Contains(codes, "40") {
			t.Fatalf("the frame sets a colour: %q", codes)
		}
	}
}

func TestOwnThemeIsTriedLive(t *testing.T) {
	c := atTill(t)
	dir := filepath.Join(c.Home, "themes")
	if err := errors.Join(os.Mkdir(dir, 0o700), os.WriteFile(filepath.Join(dir, "mine.yaml"), []byte(`background: "#010203"`), 0o600)); err != nil {
		t.Fatal(err)
	}
	mine := func() bool { return strings.Contains(c.Model.View(), "48;2;1;2;3") }
	c.Press(keys.Palette).Type("theme").Key("enter").Type("mine").Until("the preview", mine)
	if c.Key("esc"); mine() {
		t.Error("a theme that was cancelled stayed")
	}
	c.Press(keys.Theme).Type("mine").Key("enter").Until("the theme", mine)
}

func TestReboundKeyIsShownAndUsed(t *testing.T) {
	t.Parallel()
	c := consoletest.Open(t, tillGate(t), consoletest.Options{Console: config.Console{Keys: map[string][]string{"approve": {"f5"}}}})
	r := asks(c, "errands.act", "one")
	c.Want("f5 Approve", "f5 approve").Press(keys.Help).Want(" f5  ", "  Approve the request").Key("esc").Read().Key("a")
	wantState(t, c, r, core.Pending)
	c.Key("f5")
	wantState(t, c, r, core.Succeeded)
}

// parrot is a model that runs one errand and then says so.
type parrot struct{}

func (parrot) Info() core.Info                 { return core.Info{Name: "parrot"} }
func (parrot) Capabilities() []core.Capability { return nil }

func (parrot) Models() []core.ModelHandler {
	const pay = `{"capability":"android.tap","params":{"text":"Pay"},"reason":"the bill"}`
	return []core.ModelHandler{{Kind: core.LargeModel, Complete: func(_ context.Context, p core.Prompt) (core.Message, error) {
		if len(p.Messages) > 1 {
			return core.Message{FromModel: true, Text: "All paid."}, nil
		}
		return core.Message{FromModel: true, Calls: []core.ToolCall{{ID: "1", Name: "run", Arguments: []byte(pay)}}}, nil
	}}}
}

func TestBuiltInAgentIsGivenAGoal(t *testing.T) {
	c := atTill(t, parrot{})
	c.Press(keys.Palette).Type("goal").Key("enter").Type("pay the bill").Key("enter").Want("AGENT", "a Approve")
	wantEffects(t, c, "")
	c.Read().Press(keys.Approve, keys.Confirm).Want("AGENT ENDED", "All paid.")
	wantEffects(t, c, "paid")
	c.Press(keys.Goal).Want("Goal: pay the bill").Key("esc").WantNo("AGENT")

	c.Press(keys.Goal).Type("again").Key("enter").Want("a Approve").Press(keys.Goal, keys.Confirm).Want("cancelled")
}

func TestTabsKeepTheirNamesAt80Columns(t *testing.T) {
	t.Parallel()
	c := consoletest.Open(t, tillGate(t), consoletest.Options{})
	c.Propose("android.tap", `{"text":"Help"}`)
	c.Want("1 Queue (1)  2 Devices  3 Explore  4 Calibrate  5 Plugins  6 Journal  7 Agents")
	for i := range 9 {
		c.Propose("errands.act", fmt.Sprintf(`{"text":"job%d"}`, i))
	}
	c.Want("1 Queue (10)  2 Devices  3 Explore  4 Calibrate  5 Plugins  6 Journal  7 Agents")
	c.Resize(120, 24).Want("7 Agents", "○ no agent")
}
