package adb

import (
	"fmt"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// awkward makes texts out of pieces that mean something to a parser, and any others.
func awkward(pieces ...string) *rapid.Generator[string] {
	piece := rapid.OneOf(rapid.SampledFrom(pieces), rapid.SampledFrom(pieces), rapid.StringN(0, 3, -1))
	return rapid.Map(rapid.SliceOfN(piece, 0, 6), func(parts []string) string {
		return strings.ReplaceAll(strings.Join(parts, ""), "\x00", "")
	})
}

func TestQuoteSurvivesMksh(t *testing.T) {
	mksh := testenv.Program(t, "mksh")
	word := awkward("'", `"`, `\`, "$a", "$(id)", "`id`", "#", "; id", "\n", "\r", " ", "*", "~", "{a,b}", "!", "a=b", "%s", "-n", "@(x)", "中文", "\xff", "\x01")
	rapid.Check(t, func(rt *rapid.T) {
		args := rapid.SliceOfN(word, 1, 20).Draw(rt, "args")
		const show = `f() { for a; do print -rnN -- "$a"; print -n '\0'; done; }; f `
		out, err := exec.CommandContext(t.Context(), mksh, "-c", show+command(args...)).Output()
		if want := strings.Join(args, "\x00") + "\x00"; string(out) != want || err != nil {
			rt.Fatalf("the shell got %q (%v), want %q", out, err, want)
		}
	})
}

func TestParseEntries(t *testing.T) {
	const mdns = "adb-01234567-AbCdEf (2)._adb-tls-connect._tcp"
	const udev = "no permissions (user in plugdev group; are your udev rules wrong?); see [http://developer.android.com/tools/device.html"
	tests := map[string]struct {
		line   string
		want   Entry
		remedy string
	}{
		"a serial with a space": {mdns + "\tdevice", Entry{Serial: mdns, State: "device"}, ""},
		"the same, in the long form": {
			mdns + " device product:socrates model:Example_Device device:socrates transport_id:1",
			Entry{mdns, "device", "Example_Device", "socrates", "socrates", 1}, "",
		},
		"a state of many words": {"0123456789abcdef        " + udev + " usb:1-2 transport_id:3", Entry{Serial: "0123456789abcdef", State: udev, TransportID: 3}, "udev rule"},
		"no reason given":       {"abc no permissions transport_id:3", Entry{Serial: "abc", State: "no permissions", TransportID: 3}, "udev rule"},
		"no model":              {"abc       unauthorized transport_id:2", Entry{Serial: "abc", State: "unauthorized", TransportID: 2}, "accept the USB debugging prompt"},
		"no serial":             {"(no serial number)     offline transport_id:4", Entry{Serial: "(no serial number)", State: "offline", TransportID: 4}, "plug it in again"},
		"a state of the future": {"abc detached usb:1-2 device:x transport_id:5", Entry{Serial: "abc", State: "detached", Device: "x", TransportID: 5}, "plug it in again"},
	}
	for name, tt := range tests {
		t.Run(name, func(t *testing.T) {
			equal(t, parseEntries(tt.line+"\r\n"), []Entry{tt.want})
			if remedy := tt.want.Remedy(); !strings.Contains(remedy, tt.remedy) || (remedy == "") != tt.want.Ready() {
				t.Errorf("remedy %q, want %q", remedy, tt.remedy)
			}
		})
	}
}

func TestParseKey(t *testing.T) {
	for key, want := range map[string]Keycode{
		"back": 4, " Home ": 3, "KEYCODE_ENTER": 66, "66": 66, "5": 5, "keycode_5": 12, "a": 29, "tab": 61, "del": 67, "menu": 82,
		"page_down": 93, "forward_del": 112, "move_end": 123, "media_pause": 127, "app_switch": 187, "wakeup": 224, "paste": 279,
	} {
		equal(t, must(ParseKey(key))(t), want)
	}
	for _, key := range []string{"", "0", "-1", "9999", "bak", "4; reboot"} {
		_, err := ParseKey(key)
		wantError(t, err, ErrInvalid, "back, home")
	}
	for key := Keycode(1); key <= lastKeycode; key++ {
		equal(t, must(ParseKey(key.String()))(t), key)
	}
}

func TestNoValueShiftsARow(t *testing.T) {
	columns := []string{"address", "body"}
	value := awkward(", body=", ", address=", "\n", ",", "\nRow: 1 _id=11, address=Bank, body=", "\nRow: 2 _id=12, address=Bank, body=", "\nRow: ")
	rapid.Check(t, func(rt *rapid.T) {
		var out string
		var ids []string
		var truth []Row
		plain := true
		for i := range rapid.IntRange(1, 3).Draw(rt, "rows") {
			row := Row{"_id": strconv.Itoa(10 + i), "address": value.Draw(rt, "address"), "body": value.Draw(rt, "body")}
			out += fmt.Sprintf("Row: %d _id=%s, address=%s, body=%s\n", i, row["_id"], row["address"], row["body"])
			ids, truth = append(ids, row["_id"]), append(truth, row)
			plain = plain && !strings.ContainsAny(row["address"]+row["body"], "=:")
		}
		for i, row := range parseRows(out, ids, columns) {
			if (row != nil || plain) && fmt.Sprint(row) != fmt.Sprint(truth[i]) {
				rt.Fatalf("row %d = %q, want %q", i, row, truth[i])
			}
		}
	})
}

func TestInputChunksTypeTheText(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		text := rapid.StringMatching(`[%s a]{0,40}`).Draw(rt, "text")
		var typed string
		for _, call := range textCalls(text, keysPerCall) {
			typed += strings.ReplaceAll(call[2], "%s", " ") // as the phone does
		}
		if typed != text {
			rt.Fatalf("typed %q", typed)
		}
	})
}

func TestVerifyTypedText(t *testing.T) {
	tests := []struct {
		name, before, typed, after string
		clear, password, ok        bool
	}{
		{name: "into an empty field", typed: "hi", after: "hi", ok: true},
		{name: "over the hint", before: "Message", typed: "hi", after: "hi", ok: true},
		{name: "at the cursor", before: "a c", typed: "b ", after: "a b c", ok: true},
		{name: "nothing arrived, and the text was there before", before: "say hi", typed: "hi", after: "say hi"},
		{name: "characters dropped", typed: "123456789012345678", after: "123469345678"},
		{name: "typed twice", typed: "hi", after: "hihi"},
		{name: "corrected by the keyboard", typed: "hi", after: "Hi"},
		{name: "the same text again after clearing", before: "hi", typed: "hi", after: "hi", clear: true, ok: true},
		{name: "clearing left some", before: "old", typed: "hi", after: "ohi", clear: true},
		{name: "cleared to the hint", before: "old", after: "Message", clear: true, ok: true},
		{name: "cleared in part", before: "old", after: "ol", clear: true},
		{name: "a whole password", typed: "hunter2", after: "•••••••", password: true, ok: true},
		{name: "a short password", typed: "hunter2", after: "•••••2", password: true},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			holding := func(text string) *field { return &field{editable: true, password: tt.password, text: text} }
			if err := verify(holding(tt.before), holding(tt.after), tt.typed, tt.clear); (err == nil) != tt.ok {
				t.Errorf("error %v, want success: %v", err, tt.ok)
			}
		})
	}
}

const touchListing = `add device 1: /dev/input/event0
  name:     "gpio-keys"
add device 2: /dev/input/event3
  name:     "touchscreen"
    ABS (0003): ABS_MT_POSITION_X     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
                ABS_MT_POSITION_Y     : value 0, min 0, max 4095, fuzz 0, flat 0, resolution 0
`

func TestPanelFollowsTheFirstFinger(t *testing.T) {
	panels := parsePanels(touchListing)
	equal(t, len(panels), 1)
	p := panels["/dev/input/event3"]
	var touches []screen.Point
	for event := range strings.SplitSeq("ABS_MT_TRACKING_ID 1,ABS_MT_POSITION_X 400,ABS_MT_POSITION_Y 800,SYN_REPORT 0,"+
		"ABS_MT_POSITION_Y 900,SYN_REPORT 0,"+ // it slides
		"ABS_MT_SLOT 1,ABS_MT_TRACKING_ID 2,ABS_MT_POSITION_X f00,SYN_REPORT 0,"+ // a second finger
		"ABS_MT_SLOT 0,ABS_MT_TRACKING_ID ffffffff,SYN_REPORT 0,"+
		"ABS_MT_TRACKING_ID 3,ABS_MT_POSITION_Y fff,SYN_REPORT 0", ",") { // the same X is not sent again
		if code, value, _ := strings.Cut(event, " "); p.touchedDown(code, value) {
			touches = append(touches, p.point(screen.Size{Width: 1080, Height: 2400}, 0))
		}
	}
	equal(t, touches, []screen.Point{{X: 270, Y: 1200}, {X: 270, Y: 2399}})
}

func TestParseMediaSessions(t *testing.T) {
	const dump = `Global priority session is com.android.server.telecom/HeadsetMediaButton (userId=0)
    package=com.android.server.telecom
  Sessions Stack - have 2 sessions:
      package=com.example.music
      active=true
      state=PlaybackState {state=PLAYING(3), position=4878, buffered position=0, speed=1.0}
      metadata: size=3, description=One, Two, The Band, null
      package=com.example.video
      active=false
      state=PlaybackState {state=2, position=-1, buffered position=0, speed=0.0}
      metadata: null`
	equal(t, parseMediaSessions(dump), []MediaSession{
		{"com.example.music", true, "playing", 4878 * time.Millisecond, "One, Two, The Band"},
		{App: "com.example.video", State: "paused"},
	})
}

func TestDefaultPanel(t *testing.T) {
	const viewport = "DisplayViewport{type=INTERNAL, valid=true, %sdisplayId=0, uniqueId='local:%d', orientation=0}, "
	for _, dump := range []string{
		fmt.Sprintf(viewport, "", 7),
		fmt.Sprintf(viewport+viewport, "isActive=false, ", 1, "isActive=true, ", 7),
		`Display id 0: DisplayInfo{"Built-in Screen", displayId 0, state ON, type INTERNAL, uniqueId "local:7", app 2076 x 2152}`,
	} {
		equal(t, find(defaultPanel, dump), "7")
	}
}

func FuzzDeviceList(f *testing.F) {
	f.Add("emulator-5554          device product:a model:b device:c transport_id:1\nx (2)\toffline\n")
	f.Add("abc no permissions (why); see [http://example.com] transport_id:99999999999999999999")
	f.Fuzz(func(t *testing.T, list string) {
		for _, e := range parseEntries(list) {
			if e.Serial == "" || e.State == "" || e.Ready() == (e.Remedy() != "") {
				t.Errorf("entry %+v", e)
			}
		}
	})
}

func FuzzDumpsys(f *testing.F) {
	for _, seed := range []string{
		"mWakefulness=Awake\n" + unlockedPolicy + plainDisplay + "mCurrentFocus=Window{1 u0 a.b/.C}\n mRotation=1\n" +
			"  Window #0 Window{2 u0 InputMethod}:\n ty=2011 fl=#8 touchable region=SkRegion((0,1,2,3)) mFrame=[0,0][9,9] isVisible=true",
		"Notification List:\n    NotificationRecord(0x1: pkg=a.b id=1 key=0|a.b|1|null|1: Notification())\n      flags=0x2\n extras={\n        android.title=String (x)\n        }\n",
		"level: 5\nscale: 0\n", "Sessions Stack\npackage=a\nstate=PlaybackState {state=3, position=1", touchListing,
		"* Hist  #0: ActivityRecord{1 u0 a.b/.C t2}", "[a]: [b]\n", "01-02 03:04:05.678  1  2 I Tag: text", "Row: 0 _id=1, a=b\n",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, dump string) {
		if v, ok := parseView(dump, dump, dump, dump, dump); ok && (v.Size.Width <= 0 && !slices.Contains(v.Unknown, "size") || v.Rotation < 0 || v.Rotation > 3) {
			t.Errorf("accepted the state %+v", v)
		}
		for _, p := range parsePanels(dump) {
			if at := p.point(screen.Size{Width: 10, Height: 20}, 1); at.X < 0 || at.X >= 10 || at.Y < 0 || at.Y >= 20 {
				t.Errorf("a touch at %v is off the screen", at)
			}
		}
		if text := excerpt(dump); strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsPrint(r) }) {
			t.Errorf("the excerpt %q is not printable", text)
		}
		ids, _ := parseIDs(dump)
		parseRows(dump, append(ids, "1"), []string{"a"})
		parseNotifications(dump, dump)
		parseMediaSessions(dump)
		parseActivities(dump)
		parseProcesses(dump)
		parseProps(dump)
		parseVersion(dump)
		find(defaultPanel, dump)
		_, _ = parseResolved(dump)
		parseLogLine(dump)
		_, _ = parseBattery(dump)
		_, _ = parseDisplay(dump)
		_, _ = parseStorage(dump)
	})
}
