package tui_test

import (
	"bytes"
	"context"
	"fmt"
	"io"
	"sync"
	"testing"
	"time"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/muesli/termenv"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/tui/internal/consoletest"
	"github.com/tapgate/tapgate/tui/internal/shell"
)

// terminal is what the real program writes to, at 160 by 48.
type terminal struct {
	*tea.Program
	tb      testing.TB
	mu      sync.Mutex
	writes  int
	awaited []byte
	rows    int // written with what was awaited
	seen    chan struct{}
}

func openTerminal(b testing.TB, operator door.Operator, profile termenv.Profile, first string) *terminal {
	return openTerminalWith(b, shell.Options{Operator: operator, Profile: profile}, nil, first)
}

func openTerminalWith(b testing.TB, opts shell.Options, keyboard io.Reader, first string) *terminal {
	t := &terminal{tb: b, seen: make(chan struct{}, 1)}
	opts.Terminal, opts.Now = t, time.Now
	model, err := shell.New(b.Context(), opts)
	if err != nil {
		b.Fatal(err)
	}
	t.Program = model.Program(tea.WithInput(keyboard), tea.WithOutput(io.Discard))
	var running sync.WaitGroup
	b.Cleanup(func() {
		running.Wait()
		model.Close()
	})
	t.timeTo(first, func() {
		running.Go(func() { _, _ = t.Run() }) // it ends with the benchmark's context
		t.Send(tea.WindowSizeMsg{Width: 160, Height: 48})
	})
	return t
}

func (t *terminal) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if t.writes++; t.awaited != nil && bytes.Contains(p, t.awaited) {
		t.awaited, t.rows = nil, bytes.Count(p, []byte("\x1b[m"))
		t.seen <- struct{}{}
	}
	return len(p), nil
}

// timeTo times from a cause until text is written.
func (t *terminal) timeTo(text string, cause func()) time.Duration {
	if _, timed := t.tb.(*testing.B); timed {
		time.Sleep(50 * time.Millisecond) // for the console to come to rest
	}
	t.mu.Lock()
	t.awaited = []byte(text)
	t.mu.Unlock()
	start := time.Now()
	cause()
	select {
	case <-t.seen:
	case <-time.After(time.Minute):
		t.tb.Fatalf("%q was never written", text)
	}
	return time.Since(start)
}

func TestProgramWritesOnlyWhatChanges(t *testing.T) {
	t.Parallel()
	// No event follows the first, so nothing but a key changes a row once the capabilities are listed.
	term := openTerminal(t, replay{tillGate(t).Operator, door.Event{Kind: door.Sync}}, termenv.TrueColor, "errands.post")
	term.timeTo("type to search", func() { term.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune(":")}) })
	term.timeTo("Nothing matches", func() { term.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("zzz")}) })
	if term.timeTo("zzzz", func() { term.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("z")}) }); term.rows != 1 {
		t.Errorf("typing a letter wrote %d rows", term.rows)
	}
	if term.timeTo("zzzz", func() { term.Send(tea.WindowSizeMsg{Width: 160, Height: 48}) }); term.rows != 48 {
		t.Errorf("a resize wrote %d rows", term.rows)
	}
}

// crowded is a runtime whose requests were all made on one screen.
type crowded struct {
	replay
	screen core.Snapshot
}

func (c crowded) Snapshot(context.Context, string) (core.Snapshot, error) { return c.screen, nil }

// BenchmarkKeyToFrame moves up from the end of the queue, until the next request's text is written.
func BenchmarkKeyToFrame(b *testing.B) {
	g := tillGate(b)
	first := g.Propose("android.tap", `{"text":"Pay"}`)
	screen, err := g.Operator.Snapshot(b.Context(), first.ID)
	if err != nil {
		b.Fatal(err)
	}
	open := make([]core.Request, 10_000)
	for i := range open {
		open[i] = first
		open[i].ID, open[i].Reason = fmt.Sprint(i), fmt.Sprintf("reason%d.", i)
	}
	for _, profile := range []termenv.Profile{termenv.TrueColor, termenv.ANSI256} {
		b.Run(profile.Name(), func(b *testing.B) {
			t := openTerminal(b, crowded{replay{g.Operator, door.Event{Kind: door.Sync, Open: open}}, screen}, profile, open[0].Reason)
			t.Send(tea.KeyMsg{Type: tea.KeyEnd})
			var took []time.Duration
			for b.Loop() {
				took = append(took, t.timeTo(open[len(open)-2-len(took)].Reason, func() { t.Send(tea.KeyMsg{Type: tea.KeyUp}) }))
			}
			reportSpread(b, took)
		})
	}
}

// BenchmarkProposalToFrame goes from an agent's call, through the store, until the request is written.
func BenchmarkProposalToFrame(b *testing.B) {
	g := tillGate(b)
	t := openTerminal(b, g.Operator, termenv.TrueColor, "Pixel 8")
	var took []time.Duration
	for b.Loop() {
		var r core.Request
		text := fmt.Sprintf(`"job %d"`, len(took))
		took = append(took, t.timeTo(text, func() { r = g.Propose("errands.act", `{"text":`+text+`}`) }))
		g.Deny(r, "")
	}
	reportSpread(b, took)
}

// BenchmarkIdle counts the frames written while 100 phones do nothing.
func BenchmarkIdle(b *testing.B) {
	phones := make([]*sim.Phone, 100)
	for i := range phones {
		phones[i] = sim.NewPhone(sim.Pixel8())
	}
	t := openTerminal(b, consoletest.Gate(b, gatetest.Options{Phones: phones}).Operator, termenv.TrueColor, "Pixel 8")
	time.Sleep(10 * time.Second) // for every phone to be introduced
	written := func() int {
		t.mu.Lock()
		defer t.mu.Unlock()
		return t.writes
	}
	before := written()
	for b.Loop() {
		time.Sleep(time.Second)
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(float64(written()-before), "frames")
}
