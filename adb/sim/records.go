package sim

import (
	"fmt"
	"maps"
	"slices"
	"time"
)

// InputKind says what reached the phone.
type InputKind string

// The kinds of input.
const (
	Tap       InputKind = "tap"
	LongPress InputKind = "long_press"
	Swipe     InputKind = "swipe"
	Key       InputKind = "key"
	Text      InputKind = "text"
)

// Input is one touch, key or piece of text that the phone received, whether
// or not anything reacted to it.
type Input struct {
	Kind     InputKind
	X, Y     int
	ToX, ToY int
	Duration time.Duration
	Key      string // without KEYCODE_: "BACK"
	Text     string
	App      string // the package that was in front
}

func (in Input) String() string {
	switch in.Kind {
	case Key:
		return "key " + in.Key
	case Text:
		return fmt.Sprintf("text %q", in.Text)
	case Swipe:
		return fmt.Sprintf("swipe %d,%d to %d,%d", in.X, in.Y, in.ToX, in.ToY)
	}
	return fmt.Sprintf("%s %d,%d", in.Kind, in.X, in.Y)
}

// Effect is something that happened in the world: a message sent, an app installed.
type Effect struct {
	App, Kind string
	Fields    map[string]string
}

func (e Effect) String() string {
	line := e.App + " " + e.Kind
	for _, name := range slices.Sorted(maps.Keys(e.Fields)) {
		line += fmt.Sprintf(" %s=%q", name, e.Fields[name])
	}
	return line
}

// Streams counts the connections to a phone's services.
type Streams struct {
	Opened int // in all
	Open   int // now
	Peak   int // at once
}

type records struct {
	inputs    []Input
	effects   []Effect
	commands  []string
	streams   Streams
	onInput   func(Input)
	onEffect  func(Effect)
	onCommand func(string)
}

// Inputs returns every input received, oldest first.
func (p *Phone) Inputs() []Input { return read(p, func() []Input { return slices.Clone(p.inputs) }) }

// Effects returns every effect, oldest first.
func (p *Phone) Effects() []Effect {
	return read(p, func() []Effect { return slices.Clone(p.effects) })
}

// Commands returns every command line, as it was received.
func (p *Phone) Commands() []string {
	return read(p, func() []string { return slices.Clone(p.commands) })
}

// Streams returns the count of streams.
func (p *Phone) Streams() Streams { return read(p, func() Streams { return p.streams }) }

// Forget empties the record of inputs, effects, commands and closed streams.
func (p *Phone) Forget() {
	p.with(func() {
		p.inputs, p.effects, p.commands = nil, nil, nil
		p.streams.Opened, p.streams.Peak = 0, p.streams.Open
	})
}

// OnInput calls hook after each input has taken effect and before its command
// returns. The hook may block, use the phone or unplug it.
func (p *Phone) OnInput(hook func(Input)) { p.with(func() { p.onInput = hook }) }

// OnEffect is [Phone.OnInput] for effects.
func (p *Phone) OnEffect(hook func(Effect)) { p.with(func() { p.onEffect = hook }) }

// OnCommand calls hook with each command line before it runs. The hook may
// block, use the phone or unplug it.
func (p *Phone) OnCommand(hook func(line string)) { p.with(func() { p.onCommand = hook }) }

// record appends an event to its list and queues the hook.
func record[T any](p *Phone, list *[]T, hook func(T), event T) {
	*list = append(*list, event)
	if hook != nil {
		p.deferred = append(p.deferred, func() { hook(event) })
	}
}

func (p *Phone) effect(app, kind string, pairs ...string) {
	record(p, &p.effects, p.onEffect, Effect{app, kind, fromPairs(pairs)})
}

func fromPairs(pairs []string) map[string]string {
	fields := map[string]string{}
	for pair := range slices.Chunk(pairs, 2) {
		fields[pair[0]] = pair[1]
	}
	return fields
}
