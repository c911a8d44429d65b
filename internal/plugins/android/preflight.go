package android

import (
	"context"
	"errors"
	"fmt"
	"os/exec"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/onoff"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/base/schema"
)

// Preflight is the Data of android.preflight.
type Preflight struct {
	// Ready says that no check failed.
	Ready  bool    `json:"ready"`
	Checks []Check `json:"checks"`
}

// Check is one finding. It holds nothing that is on the screen.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	// Remedy is what a person can do, unless all is well.
	Remedy string `json:"remedy,omitempty"`
	// Err is set where Detail is an error's text, which can quote the phone.
	Err error `json:"-"`
}

// Status grades a [Check].
type Status string

// The grades. What only warns leaves the main tools working.
const (
	OK   Status = "ok"
	Warn Status = "warn"
	Fail Status = "fail"
)

const (
	oldestSDK  = 26 // Android 8
	newestSDK  = 37 // Android 17
	lowBattery = 15
	lowStorage = 500e6
	askDoctor  = "put the output of `tapgate doctor --device SERIAL` in a bug ticket"
)

func preflightTool() core.Capability {
	return core.Capability{
		Name:        "preflight",
		Description: "Check that the phone can be read and driven, with a remedy for each problem.",
		Parameters:  schema.Of[noParams](),
		Headless:    true,
		Tool:        tool(groupDevices, core.Read),
		Similes:     words("health check, diagnose, self test"),
		Keywords:    words("ready, troubleshoot, not working"),
		Prepare:     summarised("Check that the phone can be read and driven"),
		Run:         preflight,
	}
}

func preflight(ctx context.Context, call *core.Call) (core.Result, error) {
	found := RunPreflight(ctx, call.Phone.Device(), call.Phone.Look)
	lines := []string{either(found.Ready, "The phone is ready.", "The phone is not ready.")}
	for _, c := range found.Checks {
		lines = append(lines, printable.Line(fmt.Sprintf("%s %s: %s%s", c.Status, c.Name, c.Detail, either(c.Remedy == "", "", ". The person can: "+c.Remedy))))
	}
	return report(found, lines...), nil
}

// RunPreflight checks a phone, and changes nothing on it. look reads its screen.
func RunPreflight(ctx context.Context, phone *adb.Device, look func(context.Context, adb.ObserveOptions) (*adb.Observation, error)) Preflight {
	checks := []Check{
		check(ctx, "android", phone.Info, Fail, gradeRelease),
		check(ctx, "screen", phone.State, Fail, gradeState),
		gradeInput(phone.ProbeInput(ctx)),
	}
	checks = append(checks, gradeLook(look(ctx, adb.ObserveOptions{Tree: true, Picture: true}))...)
	checks = append(checks, checkReach(ctx, phone)...)
	checks = append(checks,
		check(ctx, "battery", phone.Battery, Warn, gradeBattery),
		check(ctx, "storage", phone.Storage, Warn, gradeStorage),
		gradeOCR(),
	)
	failed := slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Fail })
	return Preflight{Ready: !failed, Checks: checks}
}

// checkReach looks at the limits of Android's own commands, most of which a working helper lifts.
func checkReach(ctx context.Context, phone *adb.Device) []Check {
	helper := check(ctx, "helper", phone.HelperStatus, Warn, gradeHelper)
	checks := []Check{helper}
	if helper.Status != OK {
		checks = append(checks, check(ctx, "unicode", phone.UnicodeKeyboard, Warn, gradeKeyboard))
	}
	return append(checks, check(ctx, "accessibility", func(ctx context.Context) (string, error) {
		return phone.Setting(ctx, "secure", "enabled_accessibility_services")
	}, Warn, gradeAccessibility))
}

func gradeHelper(s adb.HelperStatus) Check {
	if s.Version == "" {
		return passIf(false, Warn, "not installed, so a screen takes seconds to read, and one with a video cannot be read", "run `tapgate helper install`")
	}
	return passIf(s.Sound(), Warn, either(s.Sound(), s.String(), "it does not work, so Android's own commands are used"), "see why with `tapgate helper status`")
}

// check grades what read returns. unreadable is the status if it returns an error.
func check[T any](ctx context.Context, name string, read func(context.Context) (T, error), unreadable Status, grade func(T) Check) Check {
	value, err := read(ctx)
	if err != nil {
		return broken(name, unreadable, err)
	}
	c := grade(value)
	c.Name = name
	return c
}

func problem(name string, status Status, detail, remedy string) Check {
	return Check{Name: name, Status: status, Detail: detail, Remedy: remedy}
}

func broken(name string, status Status, err error) Check {
	return Check{Name: name, Status: status, Detail: fmt.Sprint(err), Remedy: askDoctor, Err: err}
}

func passIf(good bool, otherwise Status, detail, remedy string) Check {
	if good {
		return Check{Status: OK, Detail: detail}
	}
	return Check{Status: otherwise, Detail: detail, Remedy: remedy}
}

func gradeRelease(i adb.Info) Check {
	return passIf(i.SDK >= oldestSDK && i.SDK <= newestSDK, Warn,
		fmt.Sprintf("%s %s, Android %s (API %d)", i.Manufacturer, i.Name, i.Android, i.SDK), "use Android 8 to 17, whose commands tapgate knows")
}

func gradeState(s adb.State) Check {
	detail := fmt.Sprintf("%s at %d dpi, %s, %s", s.Size, s.Density, onoff.Word(s.Awake), either(s.Locked, "locked", "unlocked"))
	if len(s.Unknown) > 0 {
		return passIf(false, Fail, "the phone does not say: "+strings.Join(s.Unknown, ", "), askDoctor)
	}
	if s.Locked {
		return passIf(false, Fail, detail, "unlock the phone")
	}
	return passIf(s.Awake, Warn, detail, "turn the screen on; an approved action also does")
}

func gradeInput(err error) Check {
	switch {
	case err == nil:
		return Check{Name: "input", Status: OK, Detail: "taps and keys are accepted"}
	case errors.Is(err, adb.ErrDenied):
		return problem("input", Fail, "the phone refuses taps and keys", `turn on "USB debugging (Security settings)" in the developer options, and restart the phone`)
	}
	return broken("input", Fail, err)
}

func gradeLook(o *adb.Observation, err error) []Check {
	if err != nil {
		return []Check{problem("look", Warn, "the screen was not read, or may not be", "go to the home screen, and check again")}
	}
	tree := Check{Name: "tree", Status: OK, Detail: count(len(o.Tree.Elements()), "element")}
	switch {
	case errors.Is(o.TreeErr, adb.ErrAutomationBusy):
		tree = problem("tree", Fail, "another automation tool is reading this phone", "stop Appium, or whichever tool it is")
	case errors.Is(o.TreeErr, adb.ErrNotIdle), errors.Is(o.TreeErr, adb.ErrNoWindow):
		tree = problem("tree", Warn, o.TreeErr.Error(), "go to a still screen, and check again")
	case o.TreeErr != nil: // its text can quote the dump
		tree = problem("tree", Fail, "the screen's elements could not be read", "restart the phone; if that does not help, "+askDoctor)
	}
	return []Check{tree, gradePicture(o)}
}

func gradePicture(o *adb.Observation) Check {
	if o.Picture == nil {
		return broken("picture", Fail, o.PictureErr)
	}
	size := o.Picture.Bounds().Size()
	detail := fmt.Sprintf("%dx%d", size.X, size.Y)
	switch {
	case o.Blank:
		return problem("picture", Warn, "black: the window is secure, or the screen is off", "go to the home screen, and check again")
	case size.X != o.State.Size.Width || size.Y != o.State.Size.Height:
		return problem("picture", Warn, fmt.Sprintf("%s, but the screen is %s", detail, o.State.Size), "set the screen's resolution back to its default")
	}
	return Check{Name: "picture", Status: OK, Detail: detail}
}

func gradeKeyboard(installed bool) Check {
	return passIf(installed, Warn, either(installed, "any text can be typed", "only ASCII can be typed"), "install the helper, or ADBKeyboard (com.android.adbkeyboard)")
}

func gradeAccessibility(services string) Check {
	return passIf(services == "", Warn, either(services == "", "no service is on", "a service such as TalkBack is on, and stops each time the screen's elements are read"),
		"keep agents off this phone while someone relies on the service")
}

func gradeBattery(b adb.Battery) Check {
	return passIf(!b.Present || b.Plugged || b.Percent > lowBattery, Warn, describeBattery(b), "charge the phone")
}

func gradeStorage(s adb.Space) Check {
	return passIf(s.Available >= lowStorage, Warn, byteSize(s.Available)+" free", "free some space")
}

func gradeOCR() Check {
	_, err := exec.LookPath("tesseract")
	if err != nil {
		return problem("ocr", Warn, "tesseract is not installed", "install tesseract on this computer, to read screens that have no tree")
	}
	return Check{Name: "ocr", Status: OK, Detail: "tesseract is installed"}
}
