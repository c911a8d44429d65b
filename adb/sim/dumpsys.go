package sim

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

var dumps = map[string]func(*Phone, *call){
	"window": dumpWindow, "activity": dumpActivities, "power": dumpPower, "input_method": dumpInputMethod, "trust": dumpTrust,
	"battery": dumpBattery, "notification": dumpNotifications, "package": dumpPackage, "media_session": dumpMediaSession,
	"display": dumpDisplay, "SurfaceFlinger": dumpSurfaceFlinger, "input": dumpInput, "telephony.registry": dumpTelephony,
	"lock_settings": dumpLockSettings,
}

// runDumpsys waits for a busy app after the input method manager's own state, unless that alone is asked for.
func runDumpsys(p *Phone, c *call) int {
	const appTimeout = 5 * time.Second
	seconds, _ := strconv.Atoi(cmp.Or(c.Option("-t"), "10"))
	critical := c.Option("--dump-priority") == "CRITICAL" && p.since(android12)
	waits := c.Arg(0) == "input_method" && !critical && p.has(BusyApp)
	code := held(dumpService)(p, c)
	if limit := time.Duration(seconds) * time.Second; waits && shell.Sleep(c, min(limit, appTimeout)) && limit < appTimeout {
		c.Say("\n*** SERVICE 'input_method' DUMP TIMEOUT (%dms) EXPIRED ***\n", limit.Milliseconds())
	}
	return code
}

func dumpService(p *Phone, c *call) int {
	name := c.Shift()
	switch dump := dumps[name]; {
	case name == "" || name == "-l":
		c.Say("Currently running services:\n  %s", strings.Join(slices.Sorted(maps.Keys(dumps)), "\n  "))
	case dump == nil:
		c.Fail(0, "Can't find service: %s", name)
	default:
		dump(p, c)
	}
	return 0
}

func dumpActivities(p *Phone, c *call) {
	if c.Arg(0) == "recents" {
		dumpRecents(p, c)
		return
	}
	c.Say("ACTIVITY MANAGER ACTIVITIES (dumpsys activity activities)\nDisplay #0 (activities from top to bottom):")
	for i, a := range slices.Backward(p.stack) {
		c.Say("    * Hist  #%d: %s\n      packageName=%s processName=%[3]s", i, a.record(), a.app.Package)
	}
	if !p.asleep && !p.locked {
		c.Say("    %s%s\n\n  ResumedActivity: %[2]s", pick(p.since(android13), "topResumedActivity=", "mResumedActivity: "), p.top().record())
	}
	c.Say("  KeyguardController:\n    mKeyguardShowing=%t\n    mKeyguardGoingAway=false\n    mOccluded=false", p.locked)
}

func dumpPower(p *Phone, c *call) {
	name := pick(p.opts.SDK == android11 && strings.EqualFold(p.opts.Manufacturer, "samsung"), "getWakefulnessLocked()", "mWakefulness")
	c.Say("POWER MANAGER (dumpsys power)\n\nPower Manager State:\n  %s=%s\n  mWakefulnessChanging=false", name, pick(p.asleep, "Asleep", "Awake"))
	c.Say("  mIsPowered=%t\n  mBatteryLevel=%d\n  mStayOn=%t\n", p.charging, p.battery, toggle{key: stayAwake}.on(p))
	c.Say("Display Power: %s", pick(p.since(android14), "com.android.server.power.PowerManagerService$1@"+identity("power"), "state="+pick(p.asleep, "OFF", "ON")))
}

func dumpInputMethod(p *Phone, c *call) {
	shown := p.scene().keyboard != nil
	c.Say("Current Input Method Manager state:\n  %s=%s", pick(p.since(android16), "mSelectedMethodId", "mCurMethodId"), p.settings[currentIME])
	c.Say("  mBoundToMethod=%t", p.keyboardBound())
	c.Say("  %smInputShown=%t", pick(p.since(android14), "", fmt.Sprintf("mShowRequested=%t mShowExplicitlyRequested=false mShowForced=false ", shown)), shown)
}

func dumpLockSettings(p *Phone, c *call) {
	c.Say("Current lock settings service state:\n\nUser State:\n  User 0\n    Quality: 0")
	if kind := pick(p.credential == "", "None", "Pin"); p.since(android11) {
		c.Say("    CredentialType: %s", pick(p.since(android15), strings.ToUpper(kind), kind))
	}
}

func dumpTrust(p *Phone, c *call) {
	c.Say("Trust manager state:\n User \"Owner\" (id=0, flags=0xc13) (current): trusted=0, trustManaged=0, deviceLocked=%d, strongAuthRequired=0x0",
		pick(p.locked && p.credential != "", 1, 0))
}

func dumpInput(p *Phone, c *call) {
	c.Say("INPUT MANAGER (dumpsys input)\n\n      SurfaceOrientation: %d", p.currentRotation())
}

func dumpBattery(p *Phone, c *call) {
	switch level, err := strconv.Atoi(c.Arg(2)); {
	case c.Arg(0) == "set" && c.Arg(1) == "level" && err == nil:
		p.fakedBattery = &level
		return
	case c.Arg(0) == "reset":
		p.fakedBattery = nil
		return
	}
	c.Say("Current Battery Service state:%s", pick(p.fakedBattery != nil, "\n  (UPDATES STOPPED -- use 'reset' to restart)", ""))
	c.Say("  AC powered: false\n  USB powered: %t\n  Wireless powered: false%s", p.charging, pick(p.since(android14), "\n  Dock powered: false", ""))
	c.Say("  Max charging current: 500000\n  Max charging voltage: 5000000\n  Charge counter: 3797000\n  status: %d\n  health: 2\n  present: true", pick(p.charging, 2, 3))
	c.Say("  level: %d\n  scale: 100\n  voltage: 4210\n  temperature: 287\n  technology: Li-ion%s", *cmp.Or(p.fakedBattery, &p.battery), pick(p.since(android16), "\n  Capacity level: 3", ""))
}

func (p *Phone) noticeKey(n Notification) string {
	uid := shellUID
	if app := p.app(n.Package); app != nil {
		uid = app.uid
	}
	return fmt.Sprintf("0|%s|%d|%s|%d", n.Package, n.id, cmp.Or(n.Tag, "null"), uid)
}

func (p *Phone) printNotice(c *call, n Notification, unredacted bool) {
	extra := func(text string) string {
		switch {
		case text == "":
			return "null"
		case unredacted:
			return "String (" + text + ")"
		}
		return "String" + pick(p.since(android13), fmt.Sprintf(" [length=%d]", len([]rune(text))), "")
	}
	key, flags := p.noticeKey(n), pick(p.since(android15), "AUTO_CANCEL", "0x10")
	if n.Ongoing {
		flags = pick(p.since(android15), "ONGOING_EVENT", "0x2")
	}
	c.Say("    NotificationRecord(0x0%s: pkg=%s user=UserHandle{0} id=%d tag=%s importance=3 key=%s: Notification(channel=default shortcut=null contentView=null vibrate=null sound=null defaults=0x0 flags=%s color=0x00000000 vis=PRIVATE))",
		identity(key), n.Package, n.id, cmp.Or(n.Tag, "null"), key, flags)
	c.Say("      uid=%s userId=0\n      opPkg=%s\n      flags=%s\n      pri=0\n      key=%s\n      seen=true\n      groupKey=%[4]s", key[strings.LastIndex(key, "|")+1:], n.Package, flags, key)
	c.Say("      notification=\n            when=%d", n.posted.UnixMilli())
	if labels := append(pick(n.Reply, []string{"Reply"}, nil), n.Actions...); len(labels) > 0 {
		c.Say("            actions={")
		for i, label := range labels {
			c.Say(`                [%d] "%s" -> PendingIntent{%s: PendingIntentRecord{%[3]s %s startService}}`, i, label, identity(key, i), n.Package)
		}
		c.Say("              }")
	}
	c.Say("            extras={")
	c.Say("                android.title=%s\n                android.subText=null\n                android.text=%s\n                android.showWhen=Boolean (true)", extra(n.Title), extra(n.Text))
	c.Say("            }\n      publicNotification=\n            None\n      mCreationTimeMs=%d", n.posted.UnixMilli())
}

func dumpNotifications(p *Phone, c *call) {
	unredacted := c.Flag("--noredact")
	c.Say("Current Notification Manager state:%s", pick(len(p.notices) > 0, "\n  Notification List:", ""))
	for _, n := range p.notices {
		p.printNotice(c, n, unredacted)
	}
	c.Say("  \n  mUseAttentionLight=false\n\n  Snoozed notifications:")
}

func dumpPackage(p *Phone, c *call) {
	app := p.app(c.Arg(0))
	if app == nil {
		fmt.Fprint(c.Stdout, pick(p.since(android10), "Unable to find package: "+c.Arg(0)+"\n", ""))
		return
	}
	c.Say("Packages:\n  Package [%s] (%s):\n    %s=%d", app.Package, identity(app.uid), pick(p.since(android14), "appId", "userId"), app.uid)
	c.Say("    codePath=%s\n    versionCode=%d minSdk=26 targetSdk=%d\n    versionName=%s", strings.TrimSuffix(app.apkPath(), "/base.apk"), app.versionCode(), p.opts.SDK, app.Version)
	c.Say("    splits=[base]\n    flags=[ %sHAS_CODE ALLOW_CLEAR_USER_DATA ]", pick(app.system, "SYSTEM ", ""))
	c.Say("    User 0: installed=true hidden=false suspended=false stopped=%t enabled=%d\n      runtime permissions:", app.pid == 0, pick(app.disabled, 3, 0))
	for _, name := range slices.Sorted(maps.Keys(app.granted)) {
		c.Say("        %s: granted=%t", name, app.granted[name])
	}
}

func dumpMediaSession(p *Phone, c *call) {
	m, t := p.media, p.media.track()
	c.Say("MEDIA SESSION SERVICE (dumpsys media_session)\n\n  Sessions Stack - have %d sessions:", min(len(m.tracks), 1))
	if len(m.tracks) == 0 {
		return
	}
	state := pick(p.since(android14), pick(m.playing, "PLAYING(3)", "PAUSED(2)"), pick(m.playing, "3", "2"))
	c.Say("    session %s/session (userId=0)\n      package=%[1]s\n      active=true", m.app)
	c.Say("      state=PlaybackState {state=%s, position=0, buffered position=0, speed=1.0, updated=0, actions=566, custom actions=[], active item id=%d, error=null}", state, m.current)
	c.Say("      metadata: size=3, description=%s, %s, %s", t.Title, cmp.Or(t.Artist, "null"), cmp.Or(t.Album, "null"))
}

func dumpSurfaceFlinger(p *Phone, c *call) {
	ids, _ := p.displays()
	for i, id := range pick(p.since(android10), ids, nil) {
		c.Say(`Display %s (HWC display %d): port=%[2]d pnpId=GGL displayName="SIM_display_%[2]d"`, id, i)
	}
}

func dumpDisplay(p *Phone, c *call) {
	_, active := p.displays()
	size := p.size()
	c.Say("DISPLAY MANAGER (dumpsys display)")
	c.Say("  mViewports=[DisplayViewport{type=INTERNAL, valid=true, isActive=true, displayId=0, uniqueId='local:%s', physicalPort=0, orientation=%d, logicalFrame=Rect(0, 0 - %d, %d), physicalFrame=Rect(0, 0 - %[3]d, %[4]d), deviceWidth=%[3]d, deviceHeight=%[4]d}]",
		active, p.currentRotation(), size.X, size.Y)
}

func runDisplay(p *Phone, c *call) int {
	if verb := c.Shift(); verb != "get-displays" || !p.since(android13) || p.faults[NoGetDisplays] {
		return unknownCommand(c, verb)
	}
	ids, active := p.displays()
	size := p.size()
	c.Say("Displays:")
	for i, id := range ids {
		c.Say(`Display id %d: DisplayInfo{"Built-in Screen", displayId %[1]d, real %d x %d, rotation %d, state %s, type INTERNAL, uniqueId "local:%s", density %d}`,
			pick(id == active, 0, i+1), size.X, size.Y, p.currentRotation(), pick(id == active && !p.asleep, "ON", "OFF"), id, p.density())
	}
	return 0
}
