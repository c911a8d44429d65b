package android

import (
	"cmp"
	"context"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

// afterLookTimeout leaves room for a tree that fails after ten seconds, and OCR.
const afterLookTimeout = 45 * time.Second

func inputTools() []core.Capability {
	return []core.Capability{{
		Name:        "tap",
		Description: "Tap or long-press. Name the target in one way: element, selector, point, text or resource_id, or x and y.",
		Parameters:  schema.Of[tapParams](),
		Tool:        tool(groupInteract, core.Commit),
		Similes:     words("click, press, touch, long press"),
		Keywords:    words("button, select, toggle"),
		Examples:    []core.Example{{Goal: "tap element 3 and see what follows", Params: []byte(`{"element":3,"look":true}`)}},
		Prepare:     core.WithParams(prepareTap),
		Run:         core.WithParams(sendInput),
	}, {
		Name:        "type",
		Description: "Type into the focused field, and check it. A newline presses Enter, which may send.",
		Parameters:  schema.Of[typeParams](),
		Typed:       []string{"text"},
		Tool:        tool(groupInteract, core.Commit),
		Similes:     words("enter text, write, fill in"),
		Keywords:    words("keyboard, input, field, unicode"),
		Prepare:     core.WithParams(prepareType),
		Run:         core.WithParams(sendInput),
	}, {
		Name:        "swipe",
		Description: "Swipe from one point to another.",
		Parameters:  schema.Of[swipeParams](),
		Tool:        tool(groupInteract, core.Commit),
		Similes:     words("drag, slide, fling"),
		Keywords:    words("gesture, left, right"),
		Prepare:     core.WithParams(prepareSwipe),
		Run:         core.WithParams(sendInput),
	}, {
		Name:        "scroll",
		Description: "Scroll the main list by almost half; down shows what lies below.",
		Parameters:  schema.Of[scrollParams](),
		Includes:    []string{swipeCapability},
		Tool:        tool(groupInteract, core.Commit),
		Similes:     words("page down, page up"),
		Keywords:    words("list, feed, more"),
		Prepare:     core.WithParams(prepareScroll),
		Run:         core.WithParams(sendInput),
	}, {
		Name:        "key",
		Description: "Press a key: back, home, enter, or any Android key name or code.",
		Parameters:  schema.Of[keyParams](),
		Tool:        tool(groupInteract, core.Commit),
		Similes:     words("press key, go back, go home"),
		Keywords:    words("keyevent, keycode, recents, volume"),
		Prepare:     core.WithParams(prepareKey),
		Run:         core.WithParams(sendInput),
	}}
}

// thenLook is the parameter that every action on the screen takes.
type thenLook struct {
	Look bool `json:"look,omitempty" jsonschema:"return the next screen"`
}

func intend(in core.Input) (core.Intent, error) { return core.Intent{Input: &in}, nil }

func sendInput(ctx context.Context, call *core.Call, p thenLook) (core.Result, error) {
	var remarks []string
	hear := func(remark string) { remarks = append(remarks, printable.Line(remark)) }
	result, err := done(call, call.Phone.Do(adb.WithRemarks(ctx, hear), *call.Intent.Input))
	if err != nil {
		return result, err
	}
	result.Text = strings.Join(append([]string{result.Text}, slices.Compact(remarks)...), "\n")
	return p.after(ctx, call, result), nil
}

// after adds the screen that follows an action; reading a tree waits for it to
// come to rest. The action stays done whatever becomes of the look.
func (p thenLook) after(ctx context.Context, call *core.Call, action core.Result) core.Result {
	if !p.Look {
		return action
	}
	timeout := afterLookTimeout
	if deadline, ok := ctx.Deadline(); ok {
		timeout = min(timeout, time.Until(deadline)/2)
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	next, err := look(ctx, call, view{})
	if err != nil {
		action.Text += fmt.Sprintf("\nThe screen that followed could not be read: %v", err)
		return action
	}
	action.Text, action.Images = action.Text+"\n"+next.Text, next.Images
	if action.Data == nil {
		action.Data = next.Data
	}
	return action
}

// named is a control as pi-droid's tools name it.
type named struct {
	Text       string `json:"text,omitempty"`
	ResourceID string `json:"resource_id,omitempty"`
}

func (n named) selector() screen.Selector {
	return screen.Selector{Text: n.Text, ResourceID: n.ResourceID}
}

type scaled struct {
	Scaled bool `json:"scaled,omitempty" jsonschema:"x and y are in the picture's pixels"`
}

type tapParams struct {
	Element  *int   `json:"element,omitempty" jsonschema:"a number from the last look"`
	Selector string `json:"selector,omitempty" jsonschema:"such as: id=delete near=(text=Alice)"`
	Point    string `json:"point,omitempty" jsonschema:"a calibrated point's name"`
	named
	X *float64 `json:"x,omitempty"`
	Y *float64 `json:"y,omitempty"`
	scaled
	LongPressMS int  `json:"long_press_ms,omitempty" range:"0 60000"`
	Double      bool `json:"double,omitempty"`
	thenLook
}

func prepareTap(_ context.Context, _ *core.Call, p tapParams) (core.Intent, error) {
	in, err := p.input()
	return core.Intent{Input: &in}, err
}

func (p tapParams) input() (core.Input, error) {
	in := core.Tap(core.Aim{})
	if p.LongPressMS > 0 {
		in.Kind, in.Duration = adb.LongPress, millis(p.LongPressMS)
	}
	in.Double = p.Double
	if p.Double && p.LongPressMS > 0 {
		return in, invalid("a tap is double or long, not both")
	}
	described := p.Selector != "" || p.Point != "" || p.named != named{}
	if p.Element != nil && *p.Element == 0 && (described || p.X != nil && *p.X != 0 || p.Y != nil && *p.Y != 0) {
		p.Element = nil // some clients fill in every parameter
	}
	ways := strings.Fields(either(p.Element != nil, "element ", "") + either(p.Selector != "", "selector ", "") +
		either(p.Point != "", "point ", "") + either(p.named != named{}, "text/resource_id", ""))
	var err error
	switch {
	case len(ways) > 1:
		err = invalid("a tap has one target, but this gives %s; keep one", strings.Join(ways, " and "))
	case p.Element != nil && *p.Element < 1:
		err = invalid("there is no element %d; numbers start at 1", *p.Element)
	case p.Element != nil:
		in.On.Element = *p.Element
	case p.Selector != "":
		in.On.Selector, err = parseSelector(p.Selector)
	case p.Point != "":
		in.On.Locator = p.Point
	case p.named != named{}:
		in.On.Selector = p.selector()
	case p.X != nil && p.Y != nil:
		in.At, in.On.Scaled = point(*p.X, *p.Y), p.Scaled
	default:
		err = invalid("say what to tap: element, selector, point, text, resource_id, or both x and y")
	}
	return in, err
}

func parseSelector(text string) (screen.Selector, error) {
	s, err := screen.ParseSelector(text)
	return s, asInvalid(err)
}

// point rounds. What is too large for an int stays off every screen.
func point(x, y float64) screen.Point {
	pixel := func(v float64) int { return int(math.Round(max(-1e9, min(v, 1e9)))) }
	return screen.Point{X: pixel(x), Y: pixel(y)}
}

type typeParams struct {
	Text       string `json:"text"`
	ClearFirst bool   `json:"clear_first,omitempty"`
	thenLook
}

const (
	maxTyped = 10_000
	// timePerByte is several times what the stock input command takes.
	timePerByte = 150 * time.Millisecond
)

func prepareType(_ context.Context, _ *core.Call, p typeParams) (core.Intent, error) {
	switch {
	case p.Text == "" && !p.ClearFirst:
		return core.Intent{}, invalid("there is no text to type; to empty the field, add clear_first=true")
	case len(p.Text) > maxTyped:
		return core.Intent{}, invalid("the text has %d bytes, and one call types at most %d; send it in parts", len(p.Text), maxTyped)
	}
	in := core.Type(p.Text)
	in.Clear = p.ClearFirst
	return core.Intent{Input: &in, Timeout: 2*time.Minute + time.Duration(len(p.Text))*timePerByte}, nil
}

type swipeParams struct {
	X1         float64 `json:"x1"`
	Y1         float64 `json:"y1"`
	X2         float64 `json:"x2"`
	Y2         float64 `json:"y2"`
	DurationMS int     `json:"duration_ms,omitempty" default:"300" range:"1 60000"`
	scaled
	thenLook
}

// touchSlop is as far as a finger can move, on the densest screen, and still tap.
const touchSlop = 40

func prepareSwipe(ctx context.Context, call *core.Call, p swipeParams) (core.Intent, error) {
	if math.Hypot(p.X2-p.X1, p.Y2-p.Y1) <= touchSlop {
		state, err := call.Phone.Device().State(ctx)
		if err = cmp.Or(err, mayAlso(call, tapCapability, state.App, core.Act)); err != nil {
			return core.Intent{}, err
		}
	}
	in := adb.Input{Kind: adb.Swipe, At: point(p.X1, p.Y1), To: point(p.X2, p.Y2), Duration: millis(p.DurationMS)}
	return intend(core.Input{Input: in, On: core.Aim{Scaled: p.Scaled}})
}

type scrollParams struct {
	Direction string `json:"direction" enum:"up down"`
	thenLook
}

func prepareScroll(_ context.Context, _ *core.Call, p scrollParams) (core.Intent, error) {
	return intend(core.Scroll(p.Direction))
}

type keyParams struct {
	Key string `json:"key"`
	thenLook
}

func prepareKey(_ context.Context, _ *core.Call, p keyParams) (core.Intent, error) {
	return intend(core.Key(p.Key))
}
