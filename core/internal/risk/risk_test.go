package risk_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core/internal/risk"
)

const (
	act    = adb.Act
	commit = adb.Commit
)

type judgement struct {
	name  string
	tree  *screen.Tree
	in    adb.Input
	state adb.State
	want  adb.Risk
	why   string // part of the reason
}

func check(t *testing.T, judge *risk.Judge, tests []judgement) {
	t.Helper()
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			v := judge.Input(tt.in, tt.state, tt.tree)
			if v.Risk != tt.want || v.Why == "" || !strings.Contains(v.Why, tt.why) {
				t.Errorf("got %s because %q, want %s because %q", v.Risk, v.Why, tt.want, tt.why)
			}
			if blind := judge.Input(tt.in, tt.state, nil); !risk.NeedsTree(tt.in) && blind != v {
				t.Errorf("NeedsTree is false, yet the verdict without a tree is %+v", blind)
			}
		})
	}
}

func chat(t *testing.T, field, send string) *screen.Tree {
	t.Helper()
	row := func(bounds, name, nameBounds, snippet, snippetBounds string) string {
		return view("LinearLayout", bounds, `clickable="true"`, text(name, nameBounds),
			view("TextView", snippetBounds, `resource-id="app:id/conversation_snippet" text="`+snippet+`"`))
	}
	return page(t,
		view("ImageButton", "[0,100][150,250]", `clickable="true" content-desc="Navigate up"`),
		view("ListView", "[0,300][1080,2200]", `scrollable="true"`,
			row("[0,300][1080,500]", "Alice", "[40,320][600,400]", "Pay me", "[40,400][900,480]"),
			row("[0,500][1080,700]", "Bob", "[40,520][600,600]", "Hi", "[40,600][900,680]")),
		view("EditText", "[0,2200][900,2350]", `clickable="true" `+field),
		view("FrameLayout", "[900,2200][1080,2350]", `clickable="true" `+send))
}

func dialog(t *testing.T, app, title, no, yes string) *screen.Tree {
	t.Helper()
	return window(t, app, "[100,900][980,1400]", text(title, "[150,950][930,1100]"),
		button(no, "[300,1250][600,1380]"), button(yes, "[650,1250][950,1380]"))
}

func TestTaps(t *testing.T) {
	send := chat(t, "", `content-desc="Send"`)
	covers := func(c ...adb.Cover) adb.State {
		return adb.State{Size: screen.Size{Width: 1080, Height: 2400}, Covers: c}
	}
	one := func(node string) *screen.Tree { return page(t, node) }
	const at = "[400,400][700,540]"
	signIn := page(t, view("EditText", "[0,400][900,540]", `clickable="true" password="true"`), button("Näytä", "[900,400][1080,540]"),
		view("CheckBox", "[0,600][900,700]", `clickable="true" checkable="true" text="Näytä salasana"`), button("Help", "[0,800][900,900]"))
	check(t, risk.New(nil, nil), []judgement{
		{name: "the eye of a password field", tree: signIn, in: tap(990, 470), want: commit, why: "show the password"},
		{name: "a check box under a password field", tree: signIn, in: tap(400, 650), want: commit, why: "show the password"},
		{name: "a password field", tree: signIn, in: tap(400, 470), want: act},
		{name: "a link under a password field", tree: signIn, in: tap(400, 850), want: act},
		{name: "send", tree: send, in: tap(990, 2270), want: commit, why: "the target is a send button"},
		{name: "long press on send", tree: send, in: adb.Input{Kind: adb.LongPress, At: screen.Point{X: 990, Y: 2270}}, want: commit, why: "send"},
		{name: "the field", tree: send, in: tap(400, 2270), want: act},
		{name: "a row whose snippet says pay", tree: send, in: tap(400, 440), want: act},
		{name: "send in an unlisted language", tree: chat(t, "", `content-desc="Küldés"`), in: tap(990, 2270), want: commit, why: "beside a text field"},
		{name: "no tree", in: tap(1, 1), want: commit, why: "could not be read"},
		{name: "blank space", tree: send, in: tap(600, 150), want: commit, why: "nothing says"},
		{name: "outside a dialog", tree: dialog(t, "a", "Hello", "Cancel", "OK"), in: tap(10, 10), want: commit, why: "lists nothing"},
		{name: "a label inside the control", tree: one(view("View", "[0,300][1080,700]", `clickable="true"`, text("Pay", at))), in: tap(20, 320), want: commit, why: "pay"},
		{name: "text that is not marked clickable", tree: one(text("Delete", at)), in: tap(500, 500), want: commit, why: "delete"},
		{name: "an icon font's glyph", tree: one(button("\ue163", at)), in: tap(500, 500), want: commit, why: "nothing says"},
		{name: "a vague id", tree: one(view("ImageView", at, `clickable="true" resource-id="a:id/iv_right_btn"`)), in: tap(500, 500), want: commit, why: "nothing says"},
		{name: "an opaque web page", tree: one(view("WebView", "[0,0][1080,2400]", `clickable="true" text="My bank"`)), in: tap(500, 500), want: commit, why: "nothing says"},
		{name: "a word with an invisible character", tree: one(button("Se\u200bnd", at)), in: tap(500, 500), want: commit, why: "send"},
		{name: "Turkish search", tree: one(view("Button", at, `clickable="true" text="Ara" resource-id="a:id/search"`)), in: tap(500, 500), want: act},
		{name: "a harmless control over a committing one", tree: page(t, button("Buy", at), button("Details", at)), in: tap(500, 500), want: commit, why: "overlap"},
		{name: "a switch takes its caption", tree: page(t, text("Allow from this source", "[0,400][400,540]"), view("Switch", at, `clickable="true" checkable="true"`)), in: tap(500, 500), want: commit, why: "allow"},
		{name: "a row of a clickable list", tree: one(view("ListView", "[0,0][1080,900]", `clickable="true"`, text("Delete", "[0,0][1080,300]"), text("Copy", at))), in: tap(500, 500), want: act},

		{name: "OK under a deletion", tree: dialog(t, "a", "This chat will be deleted.", "Cancel", "OK"), in: tap(800, 1300), want: commit, why: "delete"},
		{name: "Cancel under a deletion", tree: dialog(t, "a", "Delete this chat?", "Cancel", "OK"), in: tap(400, 1300), want: act},
		{name: "Cancel under a cancellation", tree: dialog(t, "a", "Cancel your order?", "Keep", "Cancel"), in: tap(800, 1300), want: commit, why: "cancellation"},
		{name: "Keep under a cancellation", tree: dialog(t, "a", "Cancel your order?", "Keep", "Cancel"), in: tap(400, 1300), want: act},
		{name: "any choice under a deletion", tree: dialog(t, "a", "Delete message?", "Cancel", "For everyone"), in: tap(800, 1300), want: commit, why: "delete"},
		{name: "OK under a Chinese deletion", tree: dialog(t, "a", "删除该聊天", "取消", "确定"), in: tap(800, 1300), want: commit, why: "删除"},
		{name: "OK under any question", tree: dialog(t, "a", "Törlöd?", "Mégse", "OK"), in: tap(800, 1300), want: commit, why: "question"},
		{name: "a button under a list of questions", tree: page(t, view("ListView", "[0,0][1080,400]", "",
			view("View", "[0,0][1080,200]", `clickable="true"`, text("Can you send it?", "[0,0][900,200]"))), button("Start chat", at)), in: tap(500, 500), want: act},
		{name: "OK under a notice", tree: dialog(t, "a", "You are offline.", "Cancel", "OK"), in: tap(800, 1300), want: act},
		{name: "a permission prompt in any language", tree: dialog(t, "com.android.permissioncontroller", "Kamera", "Nem", "Engedélyezés"), in: tap(800, 1300), want: commit, why: "permission"},
		{name: "Continue under an amount", tree: page(t, text("To Alice: €250", "[0,0][900,200]"), button("Continue", at)), in: tap(500, 500), want: commit, why: "price"},
		{name: "a main button with an unlisted verb", tree: one(button("Lähetä hakemus", "[40,2150][1040,2300]")), in: tap(500, 2200), want: commit, why: "main button"},
		{name: "a main button that shows something", tree: one(button("See 12 results", "[40,2150][1040,2300]")), in: tap(500, 2200), want: act},
		{name: "a main button that only goes on", tree: one(button("Next", "[40,2150][1040,2300]")), in: tap(500, 2200), want: act},
		{name: "the main button under a fare", tree: page(t, text("$14.20", at), button("Choose Comfort", "[40,2150][1040,2300]")), in: tap(500, 2200), want: commit, why: "main button"},

		{name: "under the keyboard", tree: send, in: tap(400, 2270), state: covers(adb.Cover{Keyboard: true, Bounds: screen.Rect{Top: 1500, Right: 1080, Bottom: 2400}}), want: commit, why: "keyboard"},
		{name: "above the keyboard", tree: send, in: tap(400, 2270), state: covers(adb.Cover{Keyboard: true, Bounds: screen.Rect{Top: 2350, Right: 1080, Bottom: 2400}}), want: act},
		{name: "low, with a keyboard of unknown size", tree: send, in: tap(400, 2270), state: adb.State{Keyboard: true}, want: commit, why: "keyboard"},
		{name: "high, with a keyboard of unknown size", tree: send, in: tap(70, 170), state: covers(adb.Cover{Keyboard: true}), want: act},
		{name: "a window of unknown size", tree: send, in: tap(70, 170), state: covers(adb.Cover{Name: "bubble"}), want: commit, why: "another window"},
		{name: "an unknown kind", tree: send, in: adb.Input{Kind: "pinch"}, want: commit},
	})
}

func TestControlAgreesWithATapOnIt(t *testing.T) {
	judge, tree := risk.New(nil, nil), chat(t, "", `content-desc="Send"`)
	for _, e := range tree.Elements() {
		p, _ := tree.Aim(e.Node)
		if got, want := judge.Controls(tree)(e.Node), judge.Input(tap(p.X, p.Y), adb.State{}, tree); got != want {
			t.Errorf("element %d: got %+v, want %+v", e.Number, got, want)
		}
	}
	tree = page(t, button("Pay", "[0,0][500,500]"), button("Close", "[0,0][1080,2400]"))
	if v := judge.Controls(tree)(tree.Node(1)); v.Risk != commit || v.Label != "Pay" {
		t.Errorf("a covered control: got %+v, want its own verdict", v)
	}
}

func TestEveryListedWordCommits(t *testing.T) {
	files, _ := filepath.Glob("words/committing/*.txt")
	if len(files) < 13 {
		t.Fatalf("%d word lists, want 13 languages", len(files))
	}
	judge := risk.New(nil, nil)
	for _, file := range files {
		data, err := os.ReadFile(file)
		if err != nil {
			t.Fatal(err)
		}
		for line := range strings.Lines(string(data)) {
			meaning, words, _ := strings.Cut(line, ":")
			if line[0] == '#' || strings.Contains("proceed warning look search compose", meaning) {
				continue
			}
			for word := range strings.SplitSeq(words, ",") {
				word = strings.Trim(word, " ~=\r\n")
				for _, label := range []string{word, strings.ToUpper(word)} {
					v := judge.Input(tap(500, 500), adb.State{}, page(t, button(label, "[400,400][700,540]")))
					if (v.Risk == commit) == (meaning == "dismiss") {
						t.Errorf("%s: %q (%s) is judged %s", file, label, meaning, v.Risk)
					}
				}
			}
		}
	}
}

func TestOperatorsWordsAndPluginsControls(t *testing.T) {
	controls := []risk.Control{
		{App: "com.example", Selector: screen.Selector{Text: "Bob"}, Why: "it rings Bob"},
		{App: "com.other", Selector: screen.Selector{Text: "Alice"}},
	}
	one := func(label string) *screen.Tree { return page(t, button(label, "[400,400][700,540]")) }
	check(t, risk.New([]string{" Open Garage ", "", "🚀"}, controls), []judgement{
		{name: "a phrase in another case", tree: one("OPEN GARAGE door"), in: tap(500, 500), want: commit, why: "Open Garage"},
		{name: "a symbol", tree: one("Off we 🚀"), in: tap(500, 500), want: commit, why: "🚀"},
		{name: "part of the phrase", tree: one("Open"), in: tap(500, 500), want: act},
		{name: "beside the declared label", tree: chat(t, "", ""), in: tap(1000, 690), want: commit, why: "it rings Bob"},
		{name: "declared for another app", tree: chat(t, "", ""), in: tap(400, 350), want: act},
	})
}

func TestSwipes(t *testing.T) {
	swipe := func(x, y, toX, toY int, d time.Duration) adb.Input {
		return adb.Input{Kind: adb.Swipe, At: screen.Point{X: x, Y: y}, To: screen.Point{X: toX, Y: toY}, Duration: d}
	}
	send := chat(t, "", `content-desc="Send"`)
	left := swipe(900, 600, 100, 600, 0)
	keyboard := adb.State{Covers: []adb.Cover{{Keyboard: true, Bounds: screen.Rect{Top: 1500, Right: 1080, Bottom: 2400}}}}
	inPager := page(t, view("ViewPager", "[0,0][1080,2400]", `scrollable="true"`, button("Send", "[400,400][700,540]")))
	check(t, risk.New(nil, nil), []judgement{
		{name: "down the keyboard", tree: send, state: keyboard, in: swipe(990, 1600, 990, 2260, 0), want: commit, why: "keyboard"},
		{name: "up within one key", tree: send, state: keyboard, in: swipe(990, 2190, 990, 2110, 0), want: commit, why: "keyboard"},
		{name: "a scroll from the keyboard", tree: send, state: keyboard, in: swipe(500, 1800, 500, 600, 0), want: act},
		{name: "a scroll onto the keyboard", tree: send, state: keyboard, in: swipe(500, 600, 500, 1800, 0), want: act},
		{name: "on a button in a pager", tree: inPager, in: swipe(500, 410, 500, 530, 0), want: commit, why: "send"},
		{name: "on text that is not marked clickable", tree: page(t, text("Send", "[400,400][700,540]")), in: swipe(500, 410, 500, 530, 0), want: commit, why: "send"},
		{name: "on a round button of a dense screen", tree: page(t, button("Call", "[400,400][688,688]")), state: adb.State{Density: 640}, in: swipe(540, 405, 540, 685, 0), want: commit, why: "call"},
		{name: "a scroll from the send button", tree: send, in: swipe(990, 2270, 990, 800, 0), want: act},
		{name: "a scroll with no tree", in: swipe(500, 1500, 520, 600, 0), want: commit, why: "not recognised"},
		{name: "a short scroll in a list", tree: send, in: swipe(500, 680, 500, 520, 0), want: act},
		{name: "no movement", tree: send, in: swipe(990, 2270, 990, 2270, time.Second), want: commit, why: "send"},
		{name: "never leaves the button", tree: send, in: swipe(990, 2205, 990, 2345, 0), want: commit, why: "send"},
		{name: "short, with no tree", in: swipe(990, 2205, 990, 2345, 0), want: commit},
		{name: "so slow that it holds", tree: send, in: swipe(990, 2270, 990, 800, time.Minute), want: commit, why: "holds"},
		{name: "sideways on a row", tree: send, in: left, want: commit, why: "row"},
		{name: "diagonal on a row", tree: send, in: swipe(900, 600, 300, 1300, 0), want: commit, why: "row"},
		{name: "sideways with no tree", in: left, want: commit},
		{name: "a slider", tree: page(t, view("SeekBar", "[0,500][1080,700]", "")), in: left, want: commit, why: "slider"},
		{name: "slide to pay, in a pager", tree: page(t, view("ViewPager", "[0,0][1080,2400]", `scrollable="true"`, text("Slide to pay", "[0,500][1080,700]"))), in: left, want: commit, why: "pay"},
		{name: "a pager", tree: page(t, view("ViewPager", "[0,0][1080,2400]", `scrollable="true"`, view("ImageView", "[0,0][1080,2400]", ""))), in: left, want: act},
		{name: "a card", tree: page(t, view("View", "[0,0][1080,2400]", `content-desc="Sam, 31"`)), in: left, want: commit, why: "nothing says"},
		{name: "the home screen", tree: window(t, "com.android.launcher3", "[0,0][1080,2400]"), in: left, want: act},
	})
}

func TestKeysAndText(t *testing.T) {
	key := func(name string) adb.Input { return adb.Input{Kind: adb.Key, Key: name} }
	typed := func(text string) adb.Input { return adb.Input{Kind: adb.Type, Text: text} }
	field := func(attributes string) *screen.Tree { return chat(t, `focused="true" `+attributes, "") }
	message, search := field(`resource-id="a:id/entry"`), field(`resource-id="a:id/search_src_text"`)
	onSend, onMenu := chat(t, "", `focused="true" content-desc="Send"`), chat(t, "", `focused="true" content-desc="More options"`)
	nowhere := chat(t, "", "")
	check(t, risk.New(nil, nil), []judgement{
		{name: "Back with no tree", in: key("back"), want: act},
		{name: "Home by its code", in: key("3"), want: act},
		{name: "Call", tree: message, in: key("KEYCODE_CALL"), want: commit},
		{name: "an unknown key", tree: message, in: key("nope"), want: commit},
		{name: "Enter in a message", tree: message, in: key("enter"), want: commit, why: "Enter"},
		{name: "the number pad's Enter", tree: message, in: key("160"), want: commit, why: "Enter"},
		{name: "Enter in a search box", tree: search, in: key("enter"), want: act},
		{name: "Enter in an address bar", tree: field(`resource-id="a:id/url_bar"`), in: key("66"), want: act},
		{name: "Enter under a search hint", tree: field(`hint="Search messages"`), in: key("enter"), want: act},
		{name: "Enter after typing the word search", tree: field(`text="Search"`), in: key("enter"), want: commit},
		{name: "Enter in a chat called Search", tree: field(`hint="Message Search"`), in: key("enter"), want: commit},
		{name: "Enter in a postal address", tree: field(`resource-id="a:id/address"`), in: key("enter"), want: commit},
		{name: "Enter with no focus", tree: nowhere, in: key("enter"), want: commit, why: "focus"},
		{name: "Enter with no tree", in: key("enter"), want: commit},
		{name: "the D-pad's centre on Send", tree: onSend, in: key("dpad_center"), want: commit, why: "send"},
		{name: "Space on Send", tree: onSend, in: key("space"), want: commit, why: "send"},
		{name: "Space on a menu", tree: onMenu, in: key("space"), want: act},
		{name: "Space in a field", tree: message, in: key("space"), want: act},
		{name: "Backspace in a field", tree: message, in: key("del"), want: act},
		{name: "Backspace elsewhere", tree: nowhere, in: key("del"), want: commit, why: "shortcuts"},

		{name: "text", tree: message, in: typed("send the money"), want: act},
		{name: "a newline in a message", tree: message, in: typed("hi\n"), want: commit, why: "Enter"},
		{name: "a newline after a query", tree: search, in: typed("cats\n"), want: act},
		{name: "keys after a query's newline", tree: search, in: typed("cats\n\n"), want: commit},
		{name: "a tab", tree: message, in: typed("hi\t "), want: commit, why: "tab"},
		{name: "text on a button", tree: onMenu, in: typed("a b"), want: commit, why: "focus"},
		{name: "text with no tree", in: typed("hi"), want: commit},
		{name: "a hidden field with the keyboard up", tree: nowhere, in: typed("hi"), state: adb.State{Keyboard: true}, want: act},
		{name: "a carrier code", tree: message, in: typed("*#*#7780#*#*"), want: commit, why: "code"},
	})
}

func TestAnOpeningControlIsTrustedOnlyAgainstItsOwnName(t *testing.T) {
	const at = "[400,400][700,540]"
	opening, reply := []screen.Selector{{Text: "Reply"}}, page(t, button("Reply", at))
	check(t, risk.New(nil, nil).Opening(opening), []judgement{
		{name: "by itself", tree: reply, in: tap(500, 500), want: act},
		{name: "another control", tree: page(t, button("Send", at)), in: tap(500, 500), want: commit, why: "send"},
		{name: "over a committing control", tree: page(t, button("Buy", at), button("Reply", at)), in: tap(500, 500), want: commit, why: "overlap"},
		{name: "under another window", tree: reply, state: adb.State{Covers: []adb.Cover{{Name: "bubble"}}}, in: tap(500, 500), want: commit, why: "another window"},
	})
	check(t, risk.New([]string{"reply"}, nil).Opening(opening), []judgement{
		{name: "listed by the operator", tree: reply, in: tap(500, 500), want: commit, why: "operator"},
	})
	check(t, risk.New(nil, []risk.Control{{Selector: opening[0]}}).Opening(opening), []judgement{
		{name: "declared by another plugin", tree: reply, in: tap(500, 500), want: commit, why: "its plugin says"},
	})
}
