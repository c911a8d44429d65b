package sim

import (
	"fmt"
	"image"
	"maps"
	"slices"
	"strings"
)

// Fault is something that goes wrong on real phones. [Fault.Describe] says what.
type Fault string

// The faults.
var (
	DroppedKeys = fault("dropped-keys", "`input text` loses characters when given more than 12 at once")
	CutText     = fault("cut-text", "`input text` loses the last character when given more than 16 at once")
	IMEDenied   = fault("ime-denied", "`ime` throws a SecurityException")
	DollarIME   = fault("dollar-ime", "the user's keyboard has a `$` in its id")

	MultipleDisplays = fault("multiple-displays", "two displays: `screencap` without `-d` warns before the image")
	Folded           = fault("folded", "two displays, and the first is off: `screencap` without `-d` is black")
	NoGetDisplays    = fault("no-get-displays", "`cmd display get-displays` is missing")
	LegacyShell      = fault("legacy-shell", "no shell v2, and `shell:` turns LF into CRLF")
	HugeScreen       = fault("huge-screen", "a 1440x3040 panel with a grainy picture that compresses badly")
	SecureWindow     = fault("secure-window", "screenshots are black below the status bar; the tree still reads")
	CutScreenshot    = fault("cut-screenshot", "`screencap` stops half way")
	StalledTransfer  = fault("stalled-transfer", "screenshots and pulls stop half way and never end")

	NeverIdle       = fault("never-idle", "dumps fail with `could not get idle state`, exit 0")
	AutomationTaken = fault("automation-taken", "another UiAutomation client is connected: dumps are `Killed`")
	FlakyDump       = fault("flaky-dump", "every other dump, the first included, crashes and prints nothing")
	TalkBack        = fault("talkback", "an accessibility service is on; each dump has the effect `suspended`")
	SurrogateEmoji  = fault("surrogate-emoji", "dumps write emoji as two surrogate references")
	Unlabelled      = fault("unlabelled", "each screen gains a checkbox with no text, description or id")
	EmptyDump       = fault("empty-dump", "dumps fail with `null root node`, exit 0")
	CutDump         = fault("cut-dump", "dumps stop half way")
	DumpWarning     = fault("dump-warning", "a linker warning precedes each dump")

	TallScreen      = fault("tall-screen", "a 1080x2424 panel")
	SizeOverride    = fault("size-override", "size and density are overridden to two thirds")
	Landscape       = fault("landscape", "the phone is on its side")
	UpsideDown      = fault("upside-down", "the phone is upside down")
	ShiftedLayout   = fault("shifted-layout", "a banner pushes each screen down")
	KeyboardOverlap = fault("keyboard-overlap", "apps do not make room for the keyboard")
	BlinkingCursor  = fault("blinking-cursor", "the text cursor blinks from one screenshot to the next")
	StaleFocus      = fault("stale-focus", "`dumpsys window` opens with an old ANR that names another app")
	Cutout          = fault("cutout", "a camera cutout: up to Android 13, plain dumps lose as much at the bottom")
	EdgeHandle      = fault("edge-handle", "the launcher has a window of type 2226 at the edge, as on Samsung")
	BusyApp         = fault("busy-app", "a full `dumpsys input_method` waits 5 s for the app")

	SpacedSerial  = fault("spaced-serial", "the phone is listed under an mDNS name with a space")
	NoPermissions = fault("no-permissions", "the phone is listed as `no permissions (…)`")
	OfflineGhost  = fault("offline-ghost", "an offline `emulator-5562` is listed too")
	Unauthorized  = fault("unauthorized", "the debugging prompt has not been accepted")
	SharedSerial  = fault("shared-serial", "the serial is `0123456789ABCDEF`, as on every phone with this fault")
	ListedTwice   = fault("listed-twice", "the phone is listed a second time, by address")
	InputDenied   = fault("input-denied", "`input`, `settings put` and `pm grant` throw a SecurityException, as on Xiaomi")
	WorkProfile   = fault("work-profile", "a work profile holds `com.example.work`; Secure Folder refuses `pm list packages`, also without `--user`")
	LockedAsleep  = fault("locked-asleep", "the phone is locked and its screen is off")
	NoSystemKeys  = fault("no-system-keys", "`monkey` exits 251, as on an emulator")
	ContentDenied = fault("content-denied", "the SMS and call log providers refuse the shell")
	CutAfterInput = fault("cut-after-input", "the link breaks after an input has taken effect, before its reply")

	DualSIM           = fault("dual-sim", "two SIM slots: mobile data is the setting `mobile_data2`")
	InstallRestricted = fault("install-restricted", "installs fail with `INSTALL_FAILED_USER_RESTRICTED`, as on Xiaomi")
)

var faultDescriptions = map[Fault]string{}

func fault(name Fault, description string) Fault {
	faultDescriptions[name] = description
	return name
}

// Faults returns every fault, by name.
func Faults() []Fault { return slices.Sorted(maps.Keys(faultDescriptions)) }

// Describe says what the phone does while the fault is on.
func (f Fault) Describe() string { return faultDescriptions[f] }

// ParseFault reads a fault's name. Its error lists the names.
func ParseFault(name string) (Fault, error) {
	f := Fault(strings.ToLower(strings.TrimSpace(name)))
	if f.Describe() == "" {
		return "", fmt.Errorf("no fault is called %q; choose from %s", name, Faults())
	}
	return f, nil
}

// SetFault switches a fault on or off.
func (p *Phone) SetFault(f Fault, on bool) {
	p.with(func() {
		p.faults[f] = on
		switch f {
		case DollarIME:
			p.settings[currentIME] = pick(on, dollarIME, stockIME)
			p.settings[enabledIMEs] = p.settings[currentIME]
		case TalkBack:
			p.settings["secure/accessibility_enabled"] = pick(on, "1", "0")
			p.settings["secure/enabled_accessibility_services"] = pick(on, talkBackPackage+"/"+talkBackPackage+".TalkBackService", "")
		case SizeOverride:
			p.sizeOverride, p.densityOver = pick(on, p.panel().Mul(2).Div(3), image.Point{}), pick(on, p.opts.Density*2/3, 0)
		case DualSIM:
			p.props["persist.radio.multisim.config"] = pick(on, "dsds", "")
			p.settings["global/multi_sim_data_call"], p.settings["global/mobile_data2"] = "2", p.settings[dataToggle.key]
		case Landscape:
			p.rotate(pick(on, 1, 0))
		case UpsideDown:
			p.rotate(pick(on, 2, 0))
		case LockedAsleep:
			p.asleep = on
			pick(on, p.lockSecurely, p.unlock)()
		}
		p.deferred = slices.AppendSeq(p.deferred, maps.Values(p.watchers))
	})
}

func (p *Phone) has(f Fault) bool { return read(p, func() bool { return p.faults[f] }) }

const talkBackPackage = "com.google.android.marvin.talkback"
