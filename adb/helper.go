package adb

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"slices"
	"sync/atomic"
	"time"
)

// The helper is two of agent-device's apps: one reads the screen, and the other is a keyboard.
const (
	HelperApp         = "com.callstack.agentdevice.snapshothelper"
	HelperKeyboardApp = "com.callstack.agentdevice.imehelper"
)

const (
	// helperConsent marks a phone on which the person let tapgate run the
	// helper. The packages alone are no sign of that: anyone can use their names.
	// It holds the SHA-256 sums of the files that were installed, and no app can write it.
	helperConsent = "/data/local/tmp/tapgate-agent-device"
	// helperRest is how long stock commands are used after the helper has failed.
	helperRest = 30 * time.Second

	// appiumConsent marks a phone on which an earlier release installed Appium's server.
	appiumConsent = "/data/local/tmp/tapgate-helper"
	appiumApp     = "io.appium.uiautomator2.server"
)

// HelperApps lists every package that installing or removing the helper can change.
func HelperApps() []string {
	return []string{HelperApp, HelperKeyboardApp, appiumApp, appiumApp + ".test"}
}

// helper is what is known of the helper on one phone.
type helper struct {
	enabled atomic.Pointer[bool]          // nil until the phone has been asked
	doubt   atomic.Pointer[string]        // why it must not run, or ""; nil until its files have been checked
	failure atomic.Pointer[helperFailure] // nil once it has worked again
	partial atomic.Bool                   // a package of it was missing when the phone was last asked
}

type helperFailure struct {
	err error
	at  time.Time
}

func (h *helper) wanted() bool {
	enabled := h.enabled.Load()
	return enabled != nil && *enabled
}

func (h *helper) trusted() bool {
	doubt := h.doubt.Load()
	return h.wanted() && doubt != nil && *doubt == ""
}

func (h *helper) works() bool {
	failure := h.failure.Load()
	return h.trusted() && (failure == nil || time.Since(failure.at) > helperRest)
}

func (h *helper) reset(enabled bool) {
	h.enabled.Store(&enabled)
	h.partial.Store(false)
	h.doubt.Store(new(""))
	h.failure.Store(nil)
}

// Fastest returns a rig that reads and types with the helper where
// [Device.InstallHelper] has put it, and is otherwise [Stock].
func Fastest(d *Device) *Rig { return &Rig{Device: d, Camera: stockCamera{d}, helped: true} }

// Quick reports whether a tree now costs less than a picture.
func (r *Rig) Quick() bool { return r.helped && r.Device.phone.helper.works() }

// LacksHelper reports that r would use the helper, and that the phone was last seen without it.
func (r *Rig) LacksHelper() bool {
	h := &r.Device.phone.helper
	enabled, failure := h.enabled.Load(), h.failure.Load()
	gone := h.partial.Load() || failure != nil && errors.Is(failure.err, errHelperGone)
	return r.helped && enabled != nil && (!*enabled || gone)
}

// HelperDoubt says why the helper that the person had installed is not run, or is "".
func (r *Rig) HelperDoubt() string {
	h := &r.Device.phone.helper
	if doubt := h.doubt.Load(); doubt != nil && h.wanted() {
		return *doubt
	}
	return ""
}

// helperEnabled reports whether the helper may run. It asks the phone only what
// it has not yet said, and leaves it to stock commands to tell what is wrong with the link.
func (d *Device) helperEnabled(ctx context.Context) bool {
	h := &d.phone.helper
	if h.enabled.Load() == nil {
		_, _, _ = d.consents(ctx)
	}
	if h.wanted() && h.doubt.Load() == nil {
		_, _ = d.checkHelper(ctx)
	}
	return h.trusted()
}

func (d *Device) consents(ctx context.Context) (helper, appium bool, err error) {
	out, err := d.run(ctx, job{line: command("ls", helperConsent, appiumConsent)})
	if err != nil {
		return false, false, err
	}
	found := slices.Collect(lines(out.Stdout))
	helper = slices.Contains(found, helperConsent)
	d.phone.helper.enabled.Store(new(helper))
	return helper, slices.Contains(found, appiumConsent), nil
}

// HelperStatus is how the helper stands on a phone.
type HelperStatus struct {
	// Enabled says that the person had tapgate install it, and so lets it run.
	Enabled bool `json:"enabled"`
	// Version is empty unless it is enabled and both of its packages are on the phone.
	Version string `json:"version,omitempty"`
	// Problem is why it is not run, or why it last failed if it has not worked since.
	Problem string `json:"problem,omitempty"`
	// Appium says that the server which an earlier release installed has not been cleared away.
	Appium bool `json:"appium,omitempty"`
}

// Sound reports that the helper works, or is not wanted.
func (s HelperStatus) Sound() bool { return !s.Enabled || s.Version != "" && s.Problem == "" }

// String completes a sentence that begins "the helper".
func (s HelperStatus) String() string {
	switch {
	case !s.Enabled && s.Appium:
		return "is not installed, and Appium's server from an earlier tapgate is no longer used; installing or removing the helper uninstalls that"
	case !s.Enabled:
		return "is not installed by tapgate, so Android's own commands are used"
	case s.Version == "":
		return "was uninstalled outside tapgate; install it again, or remove it"
	case s.Problem != "":
		return s.Version + " failed, so Android's own commands are used: " + s.Problem
	}
	return s.Version + " is installed"
}

// HelperStatus checks the helper's files anew, and does not run it.
func (d *Device) HelperStatus(ctx context.Context) (HelperStatus, error) {
	return get(ctx, d, reads("Check the helper"), func(ctx context.Context) (status HelperStatus, err error) {
		status.Enabled, status.Appium, err = d.consents(ctx)
		if !status.Enabled {
			return status, err
		}
		if status.Problem, err = d.checkHelper(ctx); err != nil {
			return status, err
		}
		if failure := d.phone.helper.failure.Load(); failure != nil && status.Problem == "" {
			status.Problem = failure.err.Error()
		}
		if status.Version, err = d.helperVersion(ctx); err == nil {
			d.phone.helper.partial.Store(status.Version == "")
		}
		return status, err
	})
}

// helperVersion is empty unless both packages are on the phone.
func (d *Device) helperVersion(ctx context.Context) (string, error) {
	if installed, err := d.installed(ctx, HelperKeyboardApp); !installed || err != nil {
		return "", err
	}
	out, err := d.ask(ctx, "dumpsys", "package", HelperApp)
	version, _ := parseVersion(out)
	return version, err
}

// InstallHelper installs the helper's packages, and lets every [Fastest] rig on
// this phone run those very files. It grants them no permission. It also uninstalls an
// Appium server that tapgate installed.
func (d *Device) InstallHelper(ctx context.Context, apks ...Upload) error {
	return d.do(ctx, commits("Install the helper").on(HelperApp), func(ctx context.Context) error {
		note := []string{"echo"}
		for i, apk := range apks {
			sum := sha256.New()
			apk.Content = io.TeeReader(apk.Content, sum)
			if err := d.install(ctx, apk); err != nil {
				return cutOffIf(i > 0, fmt.Errorf("%s: %w", apk.Name, err))
			}
			note = append(note, fmt.Sprintf("%x", sum.Sum(nil)))
		}
		if _, err := d.checked(ctx, job{line: command(note...) + " >" + helperConsent, changes: true}); err != nil {
			return cutOff(err)
		}
		d.phone.helper.reset(true)
		return cutOff(d.removeAppium(ctx))
	})
}

// RemoveHelper uninstalls the helper, and an Appium server that tapgate
// installed. It succeeds on a phone with neither.
func (d *Device) RemoveHelper(ctx context.Context) error {
	return d.do(ctx, commits("Uninstall the helper").on(HelperApp), func(ctx context.Context) error {
		if err := d.change(ctx, "rm", "-f", helperConsent); err != nil {
			return err
		}
		d.phone.helper.reset(false)
		err := d.restoreKeyboard(ctx)
		if err == nil {
			err = d.uninstallAny(ctx, HelperKeyboardApp, HelperApp)
		}
		if err == nil {
			err = d.removeAppium(ctx)
		}
		return cutOff(err)
	})
}

// removeAppium leaves alone a server that Appium itself installed.
func (d *Device) removeAppium(ctx context.Context) error {
	_, ours, err := d.consents(ctx)
	if !ours {
		return err
	}
	if err := d.uninstallAny(ctx, appiumApp+".test", appiumApp); err != nil {
		return err
	}
	return d.change(ctx, "rm", "-f", appiumConsent)
}

// uninstallAny uninstalls those of the packages that the phone has.
func (d *Device) uninstallAny(ctx context.Context, packages ...string) error {
	for _, pkg := range packages {
		installed, err := d.installed(ctx, pkg)
		if installed {
			err = d.change(ctx, "pm", "uninstall", pkg)
		}
		if err != nil {
			return fmt.Errorf("%s: %w", pkg, err)
		}
	}
	return nil
}
