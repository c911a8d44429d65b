// Package wm reads the window manager's dumps, from Android 8 to 17.
package wm

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/screen"
)

// Display is the default display.
type Display struct {
	Size              screen.Size // zero if the dump does not say
	AppSize           screen.Size // less the navigation bar and any cutout, up to Android 13
	Density, Rotation int
	// Focus takes the keys. Its Title is empty if no window does.
	Focus Window
	// App and Activity name the focused activity, which may lie under Focus.
	App, Activity string
	// Windows are the visible ones, topmost first.
	Windows []Window
	// Listed says that the dump lists windows, visible or not.
	Listed bool
}

// Window is one window.
type Window struct {
	ID, Title, Package string
	Kind               Kind
	Secure             bool
	Frame              screen.Rect
	// Touchable is where it takes touches. An empty one stands for an extent that is not known.
	Touchable []screen.Rect
}

// Kind sets apart the windows that every screen has.
type Kind int

// The kinds of [Window].
const (
	Other Kind = iota
	StatusBar
	NavigationBar
	Keyboard
	Application // an activity's
	Vendor      // of a type that a maker has added to the system, such as Samsung's edge handle
)

// firstVendorType lies well above Android's own, which end near 2040.
const firstVendorType = 2100

// Android 8 prints types and flags as numbers, and later releases as names.
var kinds = map[string]Kind{
	"STATUS_BAR": StatusBar, "2000": StatusBar,
	"NAVIGATION_BAR": NavigationBar, "2019": NavigationBar,
	"NAVIGATION_BAR_PANEL": NavigationBar, "2024": NavigationBar,
	"INPUT_METHOD": Keyboard, "2011": Keyboard,
	"BASE_APPLICATION": Application, "1": Application, "APPLICATION": Application, "2": Application,
}

const (
	flagNotTouchable = 0x10
	flagSecure       = 0x2000
)

var (
	displayHead = regexp.MustCompile(`Display: mDisplayId=(\d+)`)
	currentSize = regexp.MustCompile(`cur=(\d+)x(\d+)`)
	appSize     = regexp.MustCompile(` app=(\d+)x(\d+)`)
	anySize     = regexp.MustCompile(`mGlobalConfiguration=.*? mBounds=Rect\(0, 0 - (\d+), (\d+)\)`)
	anyRotation = regexp.MustCompile(`mGlobalConfiguration=.*? mRotation=ROTATION_(0|90|180|270)\b`)
	baseDensity = regexp.MustCompile(`init=.* (\d+)dpi.* cur=`)
	anyDensity  = regexp.MustCompile(`mGlobalConfiguration=.*? (\d+)dpi`)
	focus       = regexp.MustCompile(`mCurrentFocus=Window\{(\w+) u\d+ (.*)\}`)
	focusedApp  = regexp.MustCompile(`mFocusedApp=.*?ActivityRecord\{\w+ u\d+ ([^\s}]+)`)

	windowHead = regexp.MustCompile(`^\d+ Window\{(\w+) u\d+ (.*)\}:`)
	displayID  = regexp.MustCompile(`mDisplayId=(\d+)`)
	owner      = regexp.MustCompile(`package=(\S+)`)
	windowType = regexp.MustCompile(` ty=(\w+)`)
	flags      = regexp.MustCompile(` fl=(#?[\w ]+)`)
	frame      = regexp.MustCompile(`(?:mFrame| frame)=\[(-?\d+),(-?\d+)\]\[(-?\d+),(-?\d+)\]`)
	region     = regexp.MustCompile(`touchable region=SkRegion\((.*)\)`)
	regionPart = regexp.MustCompile(`\((-?\d+),(-?\d+),(-?\d+),(-?\d+)\)`)
)

// Parse reads "dumpsys window displays" and "dumpsys window windows". The focus
// is in the first from Android 10, and in the second before.
func Parse(displays, windows string) Display {
	displays = defaultDisplay(displays)
	either := func(pattern *regexp.Regexp) []string {
		if match := pattern.FindStringSubmatch(displays); match != nil {
			return match
		}
		return groups(pattern, windows)
	}
	d := Display{
		Size: size(groups(currentSize, displays)), AppSize: size(groups(appSize, displays)),
		Density: number(groups(baseDensity, displays)[1]), Rotation: rotation(displays, windows),
	}
	if d.Size == (screen.Size{}) {
		d.Size = size(groups(anySize, windows))
	}
	if d.Density == 0 {
		d.Density = number(groups(anyDensity, windows)[1])
	}
	d.Windows, d.Listed = visibleWindows(windows)
	d.App, d.Activity = Component(either(focusedApp)[1])

	focused := either(focus)
	d.Focus = Window{ID: focused[1], Title: focused[2]}
	if i := slices.IndexFunc(d.Windows, func(w Window) bool { return w.ID == focused[1] }); i >= 0 {
		d.Focus = d.Windows[i]
	}
	return d
}

// rotation passes over those of task snapshots and configurations, which stand in mid-line.
func rotation(displays, windows string) int {
	for _, dump := range []string{displays, windows} {
		for line := range strings.Lines(dump) {
			before, after, _ := strings.Cut(line, "mRotation=")
			word := strings.TrimSpace(after[:min(2, len(after))])
			if len(word) != 1 || word < "0" || word > "3" {
				continue
			}
			if earlier := strings.Fields(before); len(earlier) == 0 || strings.HasPrefix(earlier[len(earlier)-1], "apps=") {
				return number(word)
			}
		}
	}
	return number(groups(anyRotation, windows)[1]) / 90
}

// Component splits PACKAGE/CLASS, and expands a class that starts with a dot.
// Anything else gives two empty strings.
func Component(name string) (pkg, class string) {
	pkg, class, ok := strings.Cut(name, "/")
	if !ok || strings.ContainsAny(name, " \t") {
		return "", ""
	}
	if strings.HasPrefix(class, ".") {
		class = pkg + class
	}
	return pkg, class
}

// defaultDisplay cuts display 0 out of the list, where it need not come first.
func defaultDisplay(dump string) string {
	heads := displayHead.FindAllStringSubmatchIndex(dump, -1)
	for i, head := range heads {
		if dump[head[2]:head[3]] != "0" {
			continue
		}
		if i+1 < len(heads) {
			return dump[head[0]:heads[i+1][0]]
		}
		return dump[head[0]:]
	}
	return dump
}

func visibleWindows(dump string) (windows []Window, listed bool) {
	for block := range strings.SplitSeq(dump, "  Window #") {
		first, _, _ := strings.Cut(block, "\n")
		head := windowHead.FindStringSubmatch(first)
		if head == nil {
			continue
		}
		listed = true
		body := block[len(head[0]):] // an app chooses its title
		if visible(body) && number(groups(displayID, body)[1]) == 0 {
			windows = append(windows, parseWindow(head[1], head[2], body))
		}
	}
	return windows, listed
}

// visible goes by the best sign that the release prints. With none, a window may be.
func visible(body string) bool {
	for _, sign := range []string{"isVisible=", "Surface: shown=", "mHasSurface="} {
		if _, value, found := strings.Cut(body, sign); found {
			return !strings.HasPrefix(value, "false")
		}
	}
	return true
}

func parseWindow(id, title, body string) Window {
	set := strings.Fields(groups(flags, body)[1])
	kind, corners := groups(windowType, body)[1], groups(frame, body)
	w := Window{
		ID: id, Title: title, Package: groups(owner, body)[1],
		Kind:   kinds[kind],
		Secure: hasFlag(set, "SECURE", flagSecure),
		Frame:  rect(corners),
	}
	if number(kind) >= firstVendorType {
		w.Kind = Vendor
	}
	switch given := region.FindStringSubmatch(body); {
	case hasFlag(set, "NOT_TOUCHABLE", flagNotTouchable):
	case given != nil:
		for _, part := range regionPart.FindAllStringSubmatch(given[1], -1) {
			w.Touchable = append(w.Touchable, rect(part))
		}
	case !w.Frame.Empty(), corners[0] == "":
		w.Touchable = []screen.Rect{w.Frame}
	}
	return w
}

func hasFlag(set []string, name string, bit uint64) bool {
	if len(set) > 0 {
		if bits, err := strconv.ParseUint(strings.TrimPrefix(set[0], "#"), 16, 64); err == nil {
			return bits&bit != 0
		}
	}
	return slices.Contains(set, name)
}

// groups is FindStringSubmatch with empty groups for no match.
func groups(pattern *regexp.Regexp, text string) []string {
	if match := pattern.FindStringSubmatch(text); match != nil {
		return match
	}
	return make([]string, 1+pattern.NumSubexp())
}

// size is zero unless both sides are known.
func size(match []string) screen.Size {
	if s := (screen.Size{Width: number(match[1]), Height: number(match[2])}); s.Width > 0 && s.Height > 0 {
		return s
	}
	return screen.Size{}
}

func rect(match []string) screen.Rect {
	return screen.Rect{Left: number(match[1]), Top: number(match[2]), Right: number(match[3]), Bottom: number(match[4])}
}

func number(digits string) int {
	n, err := strconv.ParseInt(digits, 10, 32)
	if err != nil {
		return 0
	}
	return int(n)
}
