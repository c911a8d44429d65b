package adb

import (
	"cmp"
	"context"
	"errors"
	"regexp"
	"slices"
	"strings"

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
	// Unknown names what the phone did not say, of "awake", "locked", "size" and
	// "windows". It then counts as off, as locked, as having no point to touch, and as covered.
	Unknown []string `json:"unknown,omitempty"`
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
	clip      clip
}

// dumpInputMethod leaves out the app's and the keyboard's own dumps, each of
// which can take seconds. Before Android 12 it cannot, and stops waiting for them.
const dumpInputMethod = "dumpsys -t 1 input_method --dump-priority CRITICAL"

var stateCommands = []string{
	"dumpsys power | grep Wakefulness",
	dumpInputMethod + " | grep mInputShown=",
	"dumpsys window policy",
	"dumpsys window displays",
	"dumpsys window windows",
}

// Releases and makers name these differently, and each has a second source.
var (
	wakefulness     = regexp.MustCompile(`Wakefulness(?:Locked\(\))?=(\w+)`)
	interactive     = regexp.MustCompile(`interactiveState=(\w+)`)
	dreaming        = regexp.MustCompile(` dreaming=(true|false)`)
	keyguardShowing = regexp.MustCompile(` showing=(true|false)`)
	monitorShowing  = regexp.MustCompile(`mIsShowing=(true|false)`)
)

// keyguard cuts the lock screen's part out of "dumpsys window policy".
func keyguard(policy string) string {
	_, section, _ := strings.Cut(policy, "KeyguardServiceDelegate")
	return section
}

func parseAwake(power, policy string) (awake, known bool) {
	if state := find(wakefulness, power); state != "" {
		return state == "Awake", true
	}
	state := find(interactive, keyguard(policy))
	return (state == "INTERACTIVE_STATE_AWAKE" || state == "2") && find(dreaming, keyguard(policy)) != "true", state != ""
}

func parseLocked(policy string) (locked, known bool) {
	showing := cmp.Or(find(keyguardShowing, keyguard(policy)), find(monitorShowing, policy))
	return showing != "false", showing != ""
}

func (d *Device) guardedView(ctx context.Context) (view, error) {
	return get(ctx, d, reads("Read which app is in front"), d.view)
}

func (d *Device) view(ctx context.Context) (view, error) {
	dumps, out, err := d.askEach(ctx, stateCommands...)
	if err != nil {
		return view{}, err
	}
	v, ok := parseView(dumps[0], dumps[1], dumps[2], dumps[3], dumps[4])
	if !ok {
		return view{}, cmp.Or(judge("dumpsys", out), errors.New("the phone says nothing of its screen"))
	}
	return v, nil
}

// parseView fails only if the phone has said nothing. It never guesses that one is awake and unlocked.
func parseView(power, inputMethod, policy, displays, windows string) (view, bool) {
	display := wm.Parse(displays, windows)
	awake, awakeKnown := parseAwake(power, policy)
	locked, lockedKnown := parseLocked(policy)
	v := view{State: State{
		Focus: display.Focus.Title, Awake: awake, Locked: locked,
		Size: display.Size, Density: display.Density, Rotation: display.Rotation,
		Covers: covers(display),
	}, clip: clip{display.AppSize, display.Size}}
	v.App, v.Activity = inFront(display)
	for _, w := range display.Windows {
		v.add(w)
	}
	v.Keyboard = slices.ContainsFunc(v.Covers, func(c Cover) bool { return c.Keyboard })
	if !v.Keyboard && strings.Contains(inputMethod, "mInputShown=true") {
		v.Keyboard, v.Covers = true, append(v.Covers, Cover{Name: "keyboard", Keyboard: true})
	}

	known := []bool{awakeKnown, lockedKnown, v.Size != screen.Size{}, display.Listed}
	for i, name := range []string{"awake", "locked", "size", "windows"} {
		if !known[i] {
			v.Unknown = append(v.Unknown, name)
		}
	}
	return v, slices.Contains(known, true)
}

// add notes what a visible window means for the rest.
func (v *view) add(w wm.Window) {
	v.secure = v.secure || w.Secure
	titleApp, _ := wm.Component(w.Title)
	switch app := cmp.Or(w.Package, titleApp); {
	case w.Kind == wm.StatusBar && !grownIntoShade(w):
		v.statusBar = w.Frame.Bottom
	case w.Kind == wm.NavigationBar && w.Frame.Top > v.Size.Height/2:
		v.clip.app.Height = min(v.clip.app.Height, w.Frame.Top)
	case w.Kind == wm.NavigationBar && w.Frame.Left > v.Size.Width/2:
		v.clip.app.Width = min(v.clip.app.Width, w.Frame.Left)
	case w.Kind != wm.Vendor && titleApp != "" && app != v.App:
		v.Beside = append(v.Beside, app)
	}
}

// grownIntoShade is how the status bar shows the shade, or a notification that pops
// up, until Android 11 gives those a window of their own, NotificationShade.
func grownIntoShade(w wm.Window) bool {
	return w.Kind == wm.StatusBar && w.Frame.Height() > w.Frame.Width()/4
}

// inFront prefers the window's owner to its title, which an app can choose.
func inFront(display wm.Display) (app, activity string) {
	titleApp, titleActivity := wm.Component(display.Focus.Title)
	app = cmp.Or(display.Focus.Package, titleApp, display.App)
	switch app {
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
	if !display.Listed {
		return []Cover{{Name: "unknown"}}
	}
	front := slices.IndexFunc(display.Windows, func(w wm.Window) bool { return w.ID == display.Focus.ID })
	if front < 0 {
		front = slices.IndexFunc(display.Windows, func(w wm.Window) bool { return w.Kind == wm.Application })
	}
	var found []Cover
	for i, w := range display.Windows {
		for _, bounds := range w.Touchable {
			switch {
			case w.Kind == wm.Keyboard:
				found = append(found, Cover{Name: "keyboard", Keyboard: true, Bounds: bounds})
			case grownIntoShade(w) && w.ID != display.Focus.ID:
				found = append(found, Cover{Name: "NotificationShade", Bounds: bounds})
			case w.Kind == wm.StatusBar, w.Kind == wm.NavigationBar:
			case i < front || front < 0:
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
