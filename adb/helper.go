package adb

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"sync"
	"time"
)

// The helper is Appium's UiAutomator2 server: an app, and a test package that runs it.
const (
	HelperApp     = "io.appium.uiautomator2.server"
	HelperTestApp = HelperApp + ".test"
)

const (
	// helperConsent marks a phone on which the person let tapgate run the
	// helper. The packages alone are no sign of that: Appium installs them too.
	helperConsent = "/data/local/tmp/tapgate-helper"
	helperStop    = "am force-stop " + HelperApp
	// helperLine stops the helper when the link to the phone breaks, however that
	// comes about. It would otherwise stay open to the network.
	helperLine = "trap '" + helperStop + " </dev/null >/dev/null 2>&1' EXIT; trap exit HUP; " +
		"am instrument -w -e disableAnalytics true -e DISABLE_SUPPRESS_ACCESSIBILITY_SERVICES true " +
		HelperTestApp + "/androidx.test.runner.AndroidJUnitRunner & wait"

	// HelperIdle is how long after its last use the helper is stopped.
	HelperIdle = 2 * time.Minute
	// helperRest is how long stock commands are used after the helper has failed.
	helperRest  = 30 * time.Second
	helperStart = 20 * time.Second
)

// helper is the state of the helper on one phone.
type helper struct {
	mu      sync.Mutex
	refused bool // the phone is known to bear no consent
	session *helperSession
	failure error
	failed  time.Time
}

// helperSession is one run of the helper. Its context ends when the helper has.
type helperSession struct {
	d    *Device
	id   string
	ctx  context.Context
	end  context.CancelCauseFunc
	idle *time.Timer
	film film
}

// runningHelper returns the helper if it is up, and counts that as a use.
func (d *Device) runningHelper() *helperSession {
	h := &d.phone.helper
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.session == nil || h.session.ctx.Err() != nil {
		return nil
	}
	h.session.idle.Reset(HelperIdle)
	return h.session
}

// running does not count as a use.
func (h *helper) running() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.session != nil && h.session.ctx.Err() == nil
}

func (h *helper) worthTrying() bool {
	h.mu.Lock()
	defer h.mu.Unlock()
	return !h.refused && time.Since(h.failed) > helperRest
}

func (h *helper) update(change func()) {
	h.mu.Lock()
	defer h.mu.Unlock()
	change()
}

func (h *helper) fail(err error) { h.update(func() { h.failure, h.failed = err, time.Now() }) }

// startedHelper returns the helper, starting it if need be, or nil if stock commands must do.
func (d *Device) startedHelper(ctx context.Context) *helperSession {
	h := &d.phone.helper
	if s := d.runningHelper(); s != nil || !h.worthTrying() {
		return s
	}
	release, err := d.claimAutomation(ctx)
	if err != nil {
		return nil
	}
	defer release()
	if s := d.runningHelper(); s != nil || !h.worthTrying() {
		return s
	}
	s, err := d.startHelper(ctx)
	switch {
	case s != nil:
		h.update(func() { h.session, h.failure = s, nil })
	case err != nil && ctx.Err() == nil:
		h.fail(err)
	}
	return s
}

func (d *Device) helperAllowed(ctx context.Context) (bool, error) {
	out, err := d.run(ctx, job{line: command("test", "-e", helperConsent)})
	if err == nil {
		d.phone.helper.update(func() { d.phone.helper.refused = out.ExitCode != 0 })
	}
	return err == nil && out.ExitCode == 0, err
}

// startHelper returns nil and no error where the helper should not run now.
func (d *Device) startHelper(ctx context.Context) (*helperSession, error) {
	if allowed, err := d.helperAllowed(ctx); !allowed {
		return nil, err
	}
	// Starting it turns the screen on, which a read must not do.
	if v, err := d.view(ctx); err != nil || !v.Awake {
		return nil, err
	}
	s := &helperSession{d: d}
	// What answers already is someone's Appium session, or an app posing as the helper.
	if conn, err := s.dial(ctx, helperPort); err == nil {
		conn.Close()
		return nil, fmt.Errorf("another program, such as Appium, already listens on the phone's port %d", helperPort)
	}
	s.ctx, s.end = context.WithCancelCause(context.WithoutCancel(ctx))
	ctx, cancel := withTimeout(ctx, helperStart)
	defer cancel()
	abandon := context.AfterFunc(ctx, func() { s.end(context.Cause(ctx)) })
	p, err := d.start(s.ctx, job{line: helperLine})
	if err == nil {
		go s.attend(p)
		err = s.open(s.ctx)
	}
	if !abandon() || err != nil {
		s.end(err)
		return nil, fmt.Errorf("start the helper: %w", context.Cause(s.ctx))
	}
	s.idle = time.AfterFunc(HelperIdle, func() { s.stop(nil) })
	return s, nil
}

// attend ends the session when the helper exits or the link breaks.
func (s *helperSession) attend(p *process) {
	defer p.conn.Close()
	said := &cappedText{limit: 4 << 10}
	_, _ = io.Copy(said, p) // however it ends, the helper is gone
	if s.ctx.Err() == nil {
		err := fmt.Errorf("the helper ended: %s", excerpt(cmp.Or(p.stderr.text.String(), said.text.String(), "the link to the phone broke")))
		s.d.phone.helper.fail(err)
		s.end(err)
	}
}

// stop returns once a stock dump can work again. A cause keeps the helper off for a while.
func (s *helperSession) stop(cause error) {
	ctx, cancel := withTimeout(context.WithoutCancel(s.ctx), callTimeout)
	defer cancel()
	release, err := s.d.claimAutomation(ctx)
	if err == nil {
		defer release()
	}
	s.idle.Stop()
	if s.ctx.Err() != nil {
		return
	}
	if cause != nil {
		s.d.phone.helper.fail(cause)
	}
	s.end(errors.New("the helper was stopped"))
	_, _ = s.d.run(ctx, job{line: helperStop}) // hanging up does the same, only not at once
}

// HelperStatus is how the helper stands on a phone.
type HelperStatus struct {
	// Enabled says that the person had tapgate install it, and so lets it run.
	Enabled bool `json:"enabled"`
	// Version is empty unless both of its packages are on the phone.
	Version string `json:"version,omitempty"`
	Running bool   `json:"running"`
	// Problem is why it last failed, if it has not worked since.
	Problem string `json:"problem,omitempty"`
}

// Sound reports that the helper works, or is not wanted.
func (s HelperStatus) Sound() bool { return !s.Enabled || s.Version != "" && s.Problem == "" }

// String completes a sentence that begins "the helper".
func (s HelperStatus) String() string {
	switch {
	case !s.Enabled:
		return "is not installed by tapgate, so Android's own commands are used"
	case s.Version == "":
		return "was uninstalled outside tapgate; install it again, or remove it"
	case s.Running:
		return s.Version + " is running"
	case s.Problem != "":
		return s.Version + " failed, so Android's own commands are used: " + s.Problem
	}
	return s.Version + " is installed, and starts when the screen is read"
}

// HelperStatus does not start the helper.
func (d *Device) HelperStatus(ctx context.Context) (HelperStatus, error) {
	return get(ctx, d, reads("Check the helper"), func(ctx context.Context) (status HelperStatus, err error) {
		if status.Enabled, err = d.helperAllowed(ctx); err != nil {
			return status, err
		}
		h := &d.phone.helper
		status.Running = h.running()
		h.update(func() {
			if h.failure != nil {
				status.Problem = h.failure.Error()
			}
		})
		if installed, err := d.installed(ctx, HelperTestApp); !installed || err != nil {
			return status, err
		}
		out, err := d.ask(ctx, "dumpsys", "package", HelperApp)
		status.Version, _ = parseVersion(out)
		return status, err
	})
}

// InstallHelper installs the helper's packages, and lets every [Fastest] rig
// on this phone run it. It grants them no permission.
func (d *Device) InstallHelper(ctx context.Context, apks ...Upload) error {
	return d.do(ctx, commits("Install the helper").on(HelperApp), func(ctx context.Context) error {
		ctx, cancel := withDefaultTimeout(ctx, slowTimeout)
		defer cancel()
		if err := d.beforeChange(ctx); err != nil {
			return err
		}
		d.stopHelper()
		for _, apk := range apks {
			if err := d.install(ctx, apk); err != nil {
				return fmt.Errorf("%s: %w", apk.Name, err)
			}
		}
		err := d.change(ctx, "touch", helperConsent)
		d.phone.helper.update(func() {
			d.phone.helper.refused, d.phone.helper.failure, d.phone.helper.failed = false, nil, time.Time{}
		})
		return err
	})
}

// RemoveHelper stops and uninstalls the helper. It succeeds on a phone without it.
func (d *Device) RemoveHelper(ctx context.Context) error {
	return d.do(ctx, commits("Uninstall the helper").on(HelperApp), func(ctx context.Context) error {
		if err := d.change(ctx, "rm", "-f", helperConsent); err != nil {
			return err
		}
		d.stopHelper()
		d.phone.helper.update(func() { d.phone.helper.refused, d.phone.helper.failure = true, nil })
		for _, pkg := range []string{HelperTestApp, HelperApp} {
			installed, err := d.installed(ctx, pkg)
			if installed {
				err = d.change(ctx, "pm", "uninstall", pkg)
			}
			if err != nil {
				return fmt.Errorf("%s: %w", pkg, err)
			}
		}
		return nil
	})
}

func (d *Device) stopHelper() {
	if s := d.runningHelper(); s != nil {
		s.stop(nil)
	}
}
