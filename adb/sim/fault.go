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
const (
	DroppedKeys Fault = "dropped-keys"
	CutText     Fault = "cut-text"
	IMEDenied   Fault = "ime-denied"
	DollarIME   Fault = "dollar-ime"

	MultipleDisplays Fault = "multiple-displays"
	Folded           Fault = "folded"
	NoGetDisplays    Fault = "no-get-displays"
	LegacyShell      Fault = "legacy-shell"
	HugeScreen       Fault = "huge-screen"
	SecureWindow     Fault = "secure-window"
	CutScreenshot    Fault = "cut-screenshot"
	StalledTransfer  Fault = "stalled-transfer"

	NeverIdle       Fault = "never-idle"
	AutomationTaken Fault = "automation-taken"
	FlakyDump       Fault = "flaky-dump"
	TalkBack        Fault = "talkback"
	SurrogateEmoji  Fault = "surrogate-emoji"
	Unlabelled      Fault = "unlabelled"
	EmptyDump       Fault = "empty-dump"
	CutDump         Fault = "cut-dump"
	DumpWarning     Fault = "dump-warning"

	TallScreen      Fault = "tall-screen"
	SizeOverride    Fault = "size-override"
	Landscape       Fault = "landscape"
	UpsideDown      Fault = "upside-down"
	ShiftedLayout   Fault = "shifted-layout"
	KeyboardOverlap Fault = "keyboard-overlap"
	BlinkingCursor  Fault = "blinking-cursor"
	StaleFocus      Fault = "stale-focus"
	Cutout          Fault = "cutout"
	EdgeHandle      Fault = "edge-handle"
	BusyApp         Fault = "busy-app"

	SpacedSerial  Fault = "spaced-serial"
	NoPermissions Fault = "no-permissions"
	OfflineGhost  Fault = "offline-ghost"
	Unauthorized  Fault = "unauthorized"
	SharedSerial  Fault = "shared-serial"
	ListedTwice   Fault = "listed-twice"
	InputDenied   Fault = "input-denied"
	WorkProfile   Fault = "work-profile"
	LockedAsleep  Fault = "locked-asleep"
	NoSystemKeys  Fault = "no-system-keys"
	ContentDenied Fault = "content-denied"
	CutAfterInput Fault = "cut-after-input"

	DualSIM           Fault = "dual-sim"
	InstallRestricted Fault = "install-restricted"
)

var faultDescriptions = map[Fault]string{
	DroppedKeys: "`input text` loses characters when given more than 12 at once",
	CutText:     "`input text` loses the last character when given more than 16 at once",
	IMEDenied:   "`ime` throws a SecurityException",
	DollarIME:   "the user's keyboard has a `$` in its id",

	MultipleDisplays: "two displays: `screencap` without `-d` warns before the image",
	Folded:           "two displays, and the first is off: `screencap` without `-d` is black",
	NoGetDisplays:    "`cmd display get-displays` is missing",
	LegacyShell:      "no shell v2, and `shell:` turns LF into CRLF",
	HugeScreen:       "a 1440x3040 panel with a grainy picture that compresses badly",
	SecureWindow:     "screenshots are black below the status bar; the tree still reads",
	CutScreenshot:    "`screencap` stops half way",
	StalledTransfer:  "screenshots and pulls stop half way and never end",

	NeverIdle:       "dumps fail with `could not get idle state`, exit 0",
	AutomationTaken: "another UiAutomation client is connected: dumps are `Killed`",
	FlakyDump:       "every other dump, the first included, crashes and prints nothing",
	TalkBack:        "an accessibility service is on; each dump has the effect `suspended`",
	SurrogateEmoji:  "dumps write emoji as two surrogate references",
	Unlabelled:      "each screen gains a checkbox with no text, description or id",
	EmptyDump:       "dumps fail with `null root node`, exit 0",
	CutDump:         "dumps stop half way",
	DumpWarning:     "a linker warning precedes each dump",

	TallScreen:      "a 1080x2424 panel",
	SizeOverride:    "size and density are overridden to two thirds",
	Landscape:       "the phone is on its side",
	UpsideDown:      "the phone is upside down",
	ShiftedLayout:   "a banner pushes each screen down",
	KeyboardOverlap: "apps do not make room for the keyboard",
	BlinkingCursor:  "the text cursor blinks from one screenshot to the next",
	StaleFocus:      "`dumpsys window` opens with an old ANR that names another app",
	Cutout:          "a camera cutout: up to Android 13, plain dumps lose as much at the bottom",
	EdgeHandle:      "the launcher has a window of type 2226 at the edge, as on Samsung",
	BusyApp:         "a full `dumpsys input_method` waits 5 s for the app",

	SpacedSerial:  "the phone is listed under an mDNS name with a space",
	NoPermissions: "the phone is listed as `no permissions (…)`",
	OfflineGhost:  "an offline `emulator-5562` is listed too",
	Unauthorized:  "the debugging prompt has not been accepted",
	SharedSerial:  "the serial is `0123456789ABCDEF`, as on every phone with this fault",
	ListedTwice:   "the phone is listed a second time, by address",
	InputDenied:   "`input`, `settings put` and `pm grant` throw a SecurityException, as on Xiaomi",
	WorkProfile:   "a work profile holds `com.example.work`; Secure Folder refuses `pm list packages`, also without `--user`",
	LockedAsleep:  "the phone is locked and its screen is off",
	NoSystemKeys:  "`monkey` exits 251, as on an emulator",
	ContentDenied: "the SMS and call log providers refuse the shell",
	CutAfterInput: "the link breaks after an input has taken effect, before its reply",

	DualSIM:           "two SIM slots: mobile data is the setting `mobile_data2`",
	InstallRestricted: "installs fail with `INSTALL_FAILED_USER_RESTRICTED`, as on Xiaomi",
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
