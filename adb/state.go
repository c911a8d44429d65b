package adb

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/sync/errgroup"

	"github.com/tapgate/tapgate/adb/internal/wm"
	"github.com/tapgate/tapgate/adb/screen"
)

// State is what the phone shows, short of its contents.
type State struct {
	// App owns the window in front: the system UI, when that is the shade or the
	// lock screen. Activity is a full class name. Each is empty when not known.
	App      string `json:"app"`
	Activity string `json:"activity"`
	// Focus is the title of the window that takes keys, which may be a popup or the shade.
	Focus    string `json:"focus"`
	Awake    bool   `json:"awake"`
	Locked   bool   `json:"locked"`
	Keyboard bool   `json:"keyboard"`
	// Covers lie above the app. A stock dump leaves them out.
	Covers []Cover `json:"covers,omitempty"`
	// Beside are the other apps whose screens show: split, floating, or under a dialog.
	Beside []string `json:"-"`
	// Size is the whole display as it is now rotated, after any override.
	Size    screen.Size `json:"size"`
	Density int         `json:"density"`
	// Rotation counts quarter turns, from 0 to 3.
	Rotation int `json:"rotation"`
}

// Cover is a window that would take a touch meant for the app.
type Cover struct {
	Name     string `json:"name"`
	Keyboard bool   `json:"keyboard,omitempty"`
	// Bounds is empty when the extent is not known.
	Bounds screen.Rect `json:"bounds,omitzero"`
}

// State reads what the phone shows, in the time of one round trip.
func (d *Device) State(ctx context.Context) (State, error) {
	v, err := d.guardedView(ctx)
	return v.State, err
}

// view is a State with what comparing pictures needs.
type view struct {
	State
	statusBar int  // its height, or 0
	secure    bool // a window on the screen is hidden from pictures
}

var stateCommands = []string{
	"dumpsys power | grep mWakefulness=",
	"dumpsys input_method | grep mInputShown=",
	"dumpsys window policy",
	"dumpsys window displays",
	"dumpsys window windows",
}

var (
	wakefulness     = regexp.MustCompile(`mWakefulness=(\w+)`)
	keyguardShowing = regexp.MustCompile(`(?s)KeyguardServiceDelegate.*?\sshowing=(true|false)`)
	keyguardSecure  = regexp.MustCompile(`(?s)KeyguardServiceDelegate.*?\ssecure=(true|false)`)
)

func (d *Device) guardedView(ctx context.Context) (view, error) {
	return get(ctx, d, reads("Read which app is in front"), d.view)
}

// stateDumps takes two streams beside the helper, whose tree would otherwise have to wait for it.
func (d *Device) stateDumps(ctx context.Context) ([]string, Output, error) {
	if !d.phone.helper.running() {
		return d.askEach(ctx, stateCommands...)
	}
	var first []string
	var side errgroup.Group
	side.Go(func() (err error) {
		first, _, err = d.askEach(ctx, stateCommands[:2]...)
		return err
	})
	rest, out, err := d.askEach(ctx, stateCommands[2:]...)
	err = cmp.Or(err, side.Wait())
	return append(first, rest...), out, err
}

func (d *Device) view(ctx context.Context) (view, error) {
	dumps, out, err := d.stateDumps(ctx)
	if err != nil {
		return view{}, err
	}
	v, ok := parseView(dumps[0], dumps[1], dumps[2], dumps[3], dumps[4])
	if !ok {
		return view{}, cmp.Or(judge("dumpsys", out), errors.New("the phone does not say its screen's size, or whether it is on and locked"))
	}
	return v, nil
}

// parseView fails rather than guess that a phone is awake and unlocked.
func parseView(power, inputMethod, policy, displays, windows string) (view, bool) {
	display := wm.Parse(displays, windows)
	awake, locked := find(wakefulness, power), find(keyguardShowing, policy)
	v := view{State: State{
		Focus: display.Focus.Title, Awake: awake == "Awake", Locked: locked == "true",
		Size: display.Size, Density: display.Density, Rotation: display.Rotation,
		Covers: covers(display),
	}}
	v.App, v.Activity = inFront(display)

	for _, w := range display.Windows {
		v.secure = v.secure || w.Secure
		if titleApp, _ := wm.Component(w.Title); titleApp != "" && cmp.Or(w.Package, titleApp) != v.App {
			v.Beside = append(v.Beside, cmp.Or(w.Package, titleApp))
		}
		// Up to Android 10 the open shade is the status bar, grown to the whole screen.
		if w.Kind == wm.StatusBar && w.Frame.Bottom < v.Size.Height/6 {
			v.statusBar = w.Frame.Bottom
		}
	}
	v.Keyboard = slices.ContainsFunc(v.Covers, func(c Cover) bool { return c.Keyboard })
	if !v.Keyboard && strings.Contains(inputMethod, "mInputShown=true") {
		v.Keyboard, v.Covers = true, append(v.Covers, Cover{Name: "keyboard", Keyboard: true})
	}
	return v, awake != "" && locked != "" && v.Size.Width > 0 && v.Size.Height > 0
}

// inFront prefers the window's owner to its title, which an app can choose.
func inFront(display wm.Display) (app, activity string) {
	titleApp, titleActivity := wm.Component(display.Focus.Title)
	switch app = cmp.Or(display.Focus.Package, titleApp, display.App); app {
	case display.App:
		return app, display.Activity
	case titleApp:
		return app, titleActivity
	default:
		return app, ""
	}
}

// covers leaves out the system bars, which lie over every screen.
func covers(display wm.Display) []Cover {
	var found []Cover
	above := slices.ContainsFunc(display.Windows, func(w wm.Window) bool { return w.ID == display.Focus.ID })
	for _, w := range display.Windows {
		above = above && w.ID != display.Focus.ID
		for _, bounds := range w.Touchable {
			if w.Kind == wm.Keyboard {
				found = append(found, Cover{Name: "keyboard", Keyboard: true, Bounds: bounds})
			} else if w.Kind == wm.Other && above {
				found = append(found, Cover{Name: w.Title, Bounds: bounds})
			}
		}
	}
	return found
}

// Activity is one entry of the back stack.
type Activity struct {
	App  string `json:"app"`
	Name string `json:"name"`
	Task int    `json:"task"`
}

// Activities lists the back stack, topmost first.
func (d *Device) Activities(ctx context.Context) ([]Activity, error) {
	return get(ctx, d, reads("Read the stack of activities"), func(ctx context.Context) ([]Activity, error) {
		dump, err := d.ask(ctx, "dumpsys", "activity", "activities")
		return parseActivities(dump), err
	})
}

// Up to Android 10 each activity is listed twice: under Hist and under Run.
var activityRecord = regexp.MustCompile(`(?:Hist|Run) +#\d+: ActivityRecord\{(\w+) u\d+ ([^\s}]+)\}? t(\d+)`)

func parseActivities(dump string) []Activity {
	stack, seen := []Activity{}, map[string]bool{}
	for _, match := range activityRecord.FindAllStringSubmatch(dump, -1) {
		if app, name := wm.Component(match[2]); !seen[match[1]] {
			seen[match[1]] = true
			stack = append(stack, Activity{App: app, Name: name, Task: number(match[3])})
		}
	}
	return stack
}
