package risk_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/risk"
	"github.com/tapgate/tapgate/internal/base/apk"
)

// The screens here are in Finnish, which no word list holds, wherever words are not the point.

const spot = "[400,400][700,540]"

func clickable(class, bounds, attributes string, children ...string) string {
	return view(class, bounds, `clickable="true" `+attributes, children...)
}

func id(name string) string { return `resource-id="app:id/` + name + `" ` }

// list has rows of 200 px from y=300. Each is its lines of text, parted by "|".
func list(attributes string, rows ...string) string {
	var all []string
	for i, row := range rows {
		var lines []string
		top := 300 + 200*i
		for k, line := range strings.Split(row, "|") {
			if !strings.HasPrefix(line, "<") {
				line = text(line, fmt.Sprintf("[40,%d][800,%d]", top+60*k, top+60*k+60))
			}
			lines = append(lines, line)
		}
		all = append(all, clickable("LinearLayout", fmt.Sprintf("[0,%d][1080,%d]", top, top+200), "", lines...))
	}
	return view("RecyclerView", "[0,300][1080,2000]", `scrollable="true" `+attributes, all...)
}

// strip has four controls across the screen at top. The first is selected, unless selected is false.
func strip(top int, attributes string, selected bool, labels ...string) string {
	var all []string
	for i, label := range labels {
		all = append(all, clickable("FrameLayout", fmt.Sprintf("[%d,%d][%d,%d]", 270*i, top, 270*i+270, top+150),
			fmt.Sprintf(`content-desc="%s" selected="%t"`, label, selected && i == 0)))
	}
	return view("LinearLayout", fmt.Sprintf("[0,%d][1080,%d]", top, top+150), attributes, all...)
}

var (
	firstRow = tap(860, 400)
	composer = clickable("EditText", "[0,2200][900,2350]", "")
	chats    = list("", "Aino|Nähdään pian|12:30", "Eero|Kiitos|11:02")
)

func TestStructureIsEvidenceInAnyLanguage(t *testing.T) {
	toolbar := page(t, view("ViewGroup", "[0,100][1080,250]", id("toolbar"),
		clickable("ImageButton", "[0,100][150,250]", `content-desc="Siirry ylös"`),
		clickable("LinearLayout", "[150,100][640,250]", "", text("Aino", "[160,120][400,230]")),
		view("LinearLayoutCompat", "[660,100][1080,250]", "",
			clickable("Button", "[660,100][810,250]", `content-desc="Haku" `+id("menu_search")),
			clickable("Button", "[810,100][960,250]", `content-desc="Poista"`),
			clickable("ImageView", "[960,100][1080,250]", `content-desc="Lisäasetukset"`))))
	tile := func(label string) *screen.Tree {
		return page(t, clickable("LinearLayout", "[400,400][700,700]", "", clickable("ImageButton", "[470,410][630,570]", id("icon")), text(label, "[400,600][700,680]")))
	}
	feed := view("RecyclerView", "[0,0][1080,2400]", `scrollable="true"`, clickable("ViewGroup", "[0,1900][1080,2400]", "", button("Like", "[270,2250][540,2400]")))
	check(t, risk.New(nil, nil), []judgement{
		{name: "a button with unknown words", tree: page(t, button("Poista", spot)), in: tap(500, 500), want: commit, why: "not recognised"},
		{name: "up", tree: toolbar, in: tap(70, 170), want: act},
		{name: "a toolbar's title", tree: toolbar, in: tap(300, 170), want: act},
		{name: "search", tree: toolbar, in: tap(730, 170), want: act},
		{name: "overflow", tree: toolbar, in: tap(1020, 170), want: act},
		{name: "a toolbar's action", tree: toolbar, in: tap(880, 170), want: commit},
		{name: "the left corner of a right-to-left screen", tree: page(t, text("שלום", spot), clickable("View", "[0,100][150,250]", "")), in: tap(70, 170), want: commit},
		{name: "a tab", tree: page(t, strip(2250, "", true, "Koti", "Puhelut", "Oma", "Muut")), in: tap(400, 2300), want: act},
		{name: "a bar of actions", tree: page(t, strip(2250, id("bottom_tabs"), false, "Jaa", "Poista", "Oma", "Muut")), in: tap(400, 2300), want: commit},
		{name: "a liked post's bar", tree: page(t, strip(2250, "", true, "Like", "Frobnicate", "Share")), in: tap(400, 2300), want: commit},
		{name: "choices in mid-screen", tree: page(t, strip(1200, "", true, "Kyllä", "Ei", "Ehkä", "Muu")), in: tap(400, 1250), want: commit},
		{name: "Following as a tab", tree: page(t, strip(300, id("tabs"), true, "For you", "Following")), in: tap(400, 350), want: act},
		{name: "Following as a count", tree: page(t, button("1,328 following", spot)), in: tap(500, 500), want: act},
		{name: "Following as a button", tree: page(t, button("Following", spot)), in: tap(500, 500), want: commit, why: "following"},
		{name: "a verb on a tab", tree: page(t, strip(300, id("tabs"), true, "Home", "Delete")), in: tap(400, 350), want: commit, why: "delete"},
		{name: "an app's icon", tree: window(t, "com.android.launcher3", "[0,0][1080,2400]", clickable("TextView", "[400,400][650,700]", `text="Google Pay"`)), in: tap(500, 500), want: act},
		{name: "an icon in a tile", tree: tile("Gallery"), in: tap(550, 500), want: act},
		{name: "an icon in a committing tile", tree: tile("Pay"), in: tap(550, 500), want: commit, why: "pay"},
		{name: "a noun in an id", tree: page(t, clickable("ImageView", spot, id("tweet_profile_image"))), in: tap(500, 500), want: act},
		{name: "a verb in such an id", tree: page(t, clickable("ImageView", spot, id("share_profile_image"))), in: tap(500, 500), want: commit, why: "share"},
		{name: "an icon's id on a button with words", tree: page(t, clickable("Button", spot, id("btn_close")+`text="Sulje tili"`)), in: tap(500, 500), want: commit},
		{name: "a tab bar over a feed", tree: page(t, feed, strip(2250, "", true, "Koti", "Haku", "Oma", "Muut")), in: tap(400, 2300), want: act},
		{name: "a floating button over a feed", tree: page(t, feed, clickable("ImageButton", "[330,2250][480,2400]", `content-desc="Compose"`)), in: tap(400, 2300), want: act},
		{name: "a button beside a picker", tree: window(t, "a", "[100,300][980,1400]", view("TimePicker", "[100,600][980,1400]", ""), button("Lähetä", spot)), in: tap(500, 500), want: commit},
		{name: "a button on a page of filters", tree: page(t, text("Filters", "[0,100][400,200]"), button("Julkaise", spot)), in: tap(500, 500), want: commit},
		{name: "a filter", tree: page(t, text("Filters", "[0,100][400,200]"), clickable("CheckBox", spot, `text="Puuvilla"`)), in: tap(500, 500), want: act},
		{name: "a row that may lie under an unknown button", tree: page(t, button("Osta", "[700,350][1000,450]"), chats), in: firstRow, want: commit, why: "overlap"},
	})
}

func TestBarsAndPickers(t *testing.T) {
	var many []string
	for i := range 20 {
		many = append(many, clickable("View", fmt.Sprintf("[0,%d][400,%d]", 100*i, 100*i+100), fmt.Sprintf(`text="Väri" selected="%t"`, i == 0)))
	}
	besidePage := page(t, clickable("View", "[0,300][1080,2250]", `content-desc="Tilaa"`),
		clickable("View", "[0,2250][540,2400]", `content-desc="Koti" selected="true"`), clickable("View", "[540,2250][1080,2400]", `content-desc="Oma"`))
	check(t, risk.New(nil, nil), []judgement{
		{name: "many upright tabs", tree: page(t, view("TabWidget", "[0,0][400,2000]", "", many...)), in: tap(200, 550), want: act},
		{name: "tabs beside their page", tree: besidePage, in: tap(800, 2300), want: act},
		{name: "a button beside a title that scrolls", in: tap(1000, 2300), want: commit, tree: page(t, view("LinearLayout", "[0,2250][1080,2400]", "",
			clickable("TextView", "[0,2250][700,2400]", `text="Laulu" selected="true"`), clickable("ImageView", "[930,2250][1080,2400]", `content-desc="Tykkää"`)))},
		{name: "that page", tree: besidePage, in: tap(800, 1000), want: commit},
		{name: "tabs that name places", tree: page(t, strip(2250, "", false, "Home", "Zaps", "Library", "Profile")), in: tap(400, 2300), want: act},
		{name: "actions beside places", tree: page(t, strip(2250, "", false, "Details", "Zap", "Edit", "More")), in: tap(400, 2300), want: commit},
		{name: "a title with no toolbar", tree: page(t, clickable("TextView", "[200,100][800,220]", `text="Aino"`)), in: tap(500, 150), want: act},
		{name: "a button in its place", tree: page(t, button("Aloita", "[200,100][800,220]")), in: tap(500, 150), want: commit},
		{name: "a drop-down list", tree: page(t, clickable("Spinner", spot, "", text("Viikko", spot))), in: tap(500, 500), want: act},
		{name: "a section", tree: page(t, list("", "Kehittäjä|"+clickable("View", "[960,320][1060,480]", `content-desc="Expand"`))), in: firstRow, want: act},
		{name: "an empty web view", tree: page(t, clickable("WebView", spot, "")), in: tap(500, 500), want: commit},
	})
}

func TestHarmlessWordsAskWhereTheyMayCommit(t *testing.T) {
	const foot, under = "[40,2200][1040,2340]", "[0,1500][360,1860]"
	fields := clickable("EditText", "[40,600][1040,700]", "") + clickable("EditText", "[40,750][1040,850]", "")
	raised := clickable("EditText", "[0,1300][900,1450]", `content-desc="Message"`)
	fare := text("14,20 €", "[40,900][400,1000]")
	for name, tt := range map[string]struct {
		control, around string
		in              adb.Input
	}{
		"the end of a form":       {button("Change email", foot), fields, tap(500, 2300)},
		"the top of a form":       {button("Create", "[820,110][1080,230]"), fields, tap(900, 150)},
		"Cancel under a fare":     {button("Cancel", foot), fare, tap(500, 2300)},
		"Select under a price":    {button("Select", spot), fare, tap(500, 500)},
		"a bot's key":             {button("Balance", under), raised, tap(200, 1600)},
		"a sticker":               {view("GridView", "[0,1500][1080,2400]", "", clickable("ImageView", under, `content-desc="Sticker"`)), raised, tap(200, 1600)},
		"a chip with no text":     {clickable("View", "[40,2070][180,2170]", `content-desc="No"`), composer, tap(100, 2100)},
		"an answer of many words": {list("", "Se esittää olevansa joku jonka tunnen oikein hyvin"), text("Miksi?", "[40,120][900,220]"), firstRow},
		"an app's own settings":   {list("", "Deregister|This device", "Build|1.2"), text("Settings", "[40,120][900,220]"), firstRow},
	} {
		t.Run(name, func(t *testing.T) {
			check(t, risk.New(nil, nil), []judgement{
				{name: "alone", tree: page(t, tt.control), in: tt.in, want: act},
				{name: "there", tree: page(t, tt.control, tt.around), in: tt.in, want: commit},
			})
		})
	}
}

func TestWordsMustCoverTheWholeLabel(t *testing.T) {
	judge := risk.New(nil, nil)
	for want, labels := range map[adb.Risk][]string{
		act: {"Settings", "Sync options", "Order history", "View Aino's trip", "Notifications, 2 new items", "12KFollowers", "Photo by Aino at row 1, column 2", "Mais opções", "Next"},
		commit: {"Close account", "Back up now", "Open account", "Select plan", "Sync contacts", "Search and destroy", "View & zap", "Settings, zap", "Zap settings",
			"Video chat", "Group call", "Skip delivery", "Show my location", "Find a driver", "Done", "Retry", "Mais settings", "Swap profile picture",
			"See you", "Audio", "Play sound", "Open to work", "Notifications, On",
			"Ligação de voz", "Clear call log", "Turn off Find My Device", "👍", "❤️ 3"},
	} {
		for _, label := range labels {
			if v := judge.Input(tap(500, 500), adb.State{}, page(t, button(strings.ReplaceAll(label, "&", "&amp;"), spot))); v.Risk != want {
				t.Errorf("%q is %s because %s, want %s", label, v.Risk, v.Why, want)
			}
		}
	}
}

func TestPrices(t *testing.T) {
	for want, texts := range map[bool][]string{
		true:  {"S/\u00a011", "R$ 5,90", "4,99 €", "12 zł", "199 Kč", "1 500 Ft", "KES 200", "200NGN", "Rp15.000", "Rs. 40", "R 50", "49,- kr", "30元", "100 บาท", "٢٥ ر.س", "₦500"},
		false: {"12:30", "Room 12", "5 km", "1/2", "4.8 stars", "r 5", "$", "3 items", "Top 10"},
	} {
		for _, text := range texts {
			if risk.IsPrice(text) != want {
				t.Errorf("IsPrice(%q) = %t", text, !want)
			}
		}
	}
}

func TestOnlyContentRowsAreHarmless(t *testing.T) {
	in := func(app string, nodes ...string) *screen.Tree { return window(t, app, "[0,0][1080,2400]", nodes...) }
	heading := func(words string) string { return text(words, "[40,120][900,220]") }
	callButton := clickable("ImageView", "[930,320][1060,480]", id("call_button"))
	preference := view("TextView", "[40,300][800,360]", `resource-id="android:id/title" text="Tyhjennä välimuisti"`)
	check(t, risk.New(nil, nil), []judgement{
		{name: "a chat", tree: page(t, chats), in: firstRow, want: act},
		{name: "two lines among their like", tree: page(t, list("", "Aino|Hei", "Eero|Moi")), in: firstRow, want: act},
		{name: "a chat with a number", tree: page(t, list("", "+358 40 5550100|Hei|12:30")), in: firstRow, want: act},
		{name: "a search's suggestion", tree: page(t, clickable("EditText", "[0,100][1080,250]", `focused="true" `+id("search_src_text")), list("", "kissa")), in: firstRow, want: act},
		{name: "a row that can be held", tree: page(t, strings.ReplaceAll(list("", "Ostoslista"), "clickable=", `long-clickable="true" clickable=`)), in: firstRow, want: act},
		{name: "a message that can be held", tree: page(t, view("ListView", "[0,300][1080,2200]", "", clickable("TextView", spot, `long-clickable="true" text="Moi"`)), composer), in: tap(500, 500), want: act},
		{name: "a row's number", tree: page(t, list("", "Kahvila|Torikatu|Auki|"+clickable("TextView", "[0,320][40,360]", `text="1"`))), in: tap(20, 340), want: act},
		{name: "a switch drawn by hand", tree: page(t, list("", "Roaming|Off", "Eero|Moi")), in: firstRow, want: commit},
		{name: "a description that warns", tree: page(t, list("", "Danger zone|Permanently erases everything that you have", "Eero|Moi")), in: tap(860, 490), want: commit},
		{name: "a command as long as a headline", tree: page(t, list("", "I want to go and delete my account and all my data")), in: firstRow, want: commit},
		{name: "a big button on a page that stands still", tree: page(t, view("ScrollView", "[0,0][1080,2400]", "", clickable("View", "[240,200][900,900]", ""))), in: firstRow, want: commit},
		{name: "a row's own button", tree: page(t, list("", "Aino|Hei|12:30|"+button("Seuraa", "[820,320][1060,480]"))), in: firstRow, want: commit},
		{name: "a row's own Cancel", tree: page(t, list("", "Order 7|Soup|12:30|"+button("Cancel", "[820,320][1060,480]"))), in: firstRow, want: commit},
		{name: "a menu", tree: page(t, list("", "Poista", "Arkistoi", "Estä")), in: firstRow, want: commit},
		{name: "a verb with its description", tree: page(t, list("", "Suspend deliveries|Until further notice", "Eero|Moi")), in: firstRow, want: commit},
		{name: "a row of settings", tree: page(t, list("", preference+"|12 Mt|Eilen 12:30", "Eero|Moi")), in: firstRow, want: commit},
		{name: "a row among switches", tree: page(t, list("", "Kirjaudu ulos|Kaikki laitteet", "Synkronointi|"+view("Switch", "[900,520][1060,680]", `checkable="true"`))), in: firstRow, want: commit},
		{name: "a sheet's row", tree: page(t, view("FrameLayout", "[0,300][1080,2400]", id("design_bottom_sheet"), chats)), in: firstRow, want: commit},
		{name: "a share target", tree: page(t, heading("Send to"), chats), in: firstRow, want: commit},
		{name: "a share target, by id", tree: page(t, list(id("share_targets"), "Aino|Hei|12:30")), in: firstRow, want: commit},
		{name: "a payment card", tree: page(t, list("", "Visa|•••• 4242|12/29", "Lasku|14 päivää")), in: firstRow, want: commit},
		{name: "a choice under a price", tree: page(t, heading("Yhteensä 25 €"), list("", "Lasku|Myöhemmin", "Pankki|Heti")), in: firstRow, want: commit},
		{name: "a poll's option", tree: page(t, list("", "Pizza|40 %|4 ääntä", "Sushi|60 %|6 ääntä")), in: firstRow, want: commit},
		{name: "an answer", tree: page(t, heading("Tuletko?"), list("", "Kyllä|Paikalla", "En|Poissa")), in: firstRow, want: commit},
		{name: "a contact's number", tree: page(t, list("", "+358 40 5550100|Matkapuhelin", "Eero|Moi")), in: firstRow, want: commit, why: "call"},
		{name: "a number after its kind", tree: page(t, list("", "Puh. 040 5550100|Auki", "Eero|Moi")), in: firstRow, want: commit, why: "call"},
		{name: "a number in Arabic digits", tree: page(t, list("", "٠٥٥٥٥٥٠١٠٠|جوال", "Eero|Moi")), in: firstRow, want: commit, why: "call"},
		{name: "a short number", tree: in("com.android.contacts", list("", "112|Koti", "Eero|Moi")), in: firstRow, want: commit, why: "call"},
		{name: "a chat app's calls", tree: page(t, heading("Calls"), chats), in: firstRow, want: commit, why: "call"},
		{name: "a dialer's favourite", tree: in("com.android.dialer", clickable("FrameLayout", spot, id("speed_dial_tile"), text("Home", spot))), in: tap(500, 500), want: commit},
		{name: "a call log's row", tree: in("com.android.dialer", chats), in: firstRow, want: commit, why: "call"},
		{name: "one that has a call button", tree: in("com.android.dialer", list("", "Aino|Koti|12:30|"+callButton)), in: firstRow, want: act},
	})
}

func TestSuggestedRepliesAsk(t *testing.T) {
	notification := func(inner string) *screen.Tree {
		return window(t, "com.android.systemui", "[0,0][1080,2400]", clickable("FrameLayout", "[0,200][1080,700]", id("expandableNotificationRow"), text("Aino", "[40,220][400,300]"), inner))
	}
	unnamed := window(t, "com.android.systemui", "[0,0][1080,2400]", view("ScrollView", "[0,100][1080,2400]", id("notification_stack_scroller"),
		clickable("FrameLayout", "[0,200][1080,700]", "", clickable("Button", spot, `content-desc="Not now"`))))
	tests := []judgement{
		{name: "the notification itself", tree: notification(""), in: tap(900, 250), want: act},
		{name: "in one that has no id", tree: unnamed, in: tap(500, 500), want: commit, why: "suggested"},
	}
	for _, words := range []string{"Selvä", "OK", "No thanks", "See you", "Later"} {
		tests = append(tests,
			judgement{name: words + " above a composer", tree: page(t, button(words, "[40,2050][400,2170]"), composer), in: tap(200, 2100), want: commit, why: "suggested"},
			judgement{name: words + " high in a chat", tree: page(t, button(words, spot), composer), in: tap(500, 500), want: commit},
			judgement{name: words + " in a notification", tree: notification(button(words, spot)), in: tap(500, 500), want: commit, why: "suggested"},
			judgement{name: words + " by id", tree: page(t, view("LinearLayout", spot, id("smart_reply_view"), button(words, spot))), in: tap(500, 500), want: commit, why: "suggested"})
	}
	check(t, risk.New(nil, nil), tests)
}

func TestSwitchesSayHowTheyMove(t *testing.T) {
	toggle := func(class, attributes string) string {
		return view(class, "[900,320][1060,480]", `checkable="true" `+attributes)
	}
	for name, tt := range map[string]struct {
		tree *screen.Tree
		want string
	}{
		"a row's switch":           {page(t, list("", "Notifications|"+toggle("Switch", `checked="true"`))), "on → off"},
		"one that takes taps too":  {page(t, list("", "Location|"+toggle("Switch", `clickable="true"`))), "off → on"},
		"a check box":              {page(t, list("", "Privacy|"+toggle("CheckBox", ""))), "off → on"},
		"a toolkit's own":          {page(t, clickable("View", "[0,300][1080,500]", `checkable="true" checked="true" content-desc="Verkkovierailu"`)), "on → off"},
		"one with a verb":          {page(t, list("", "Allow tracking|"+toggle("Switch", ""))), "off → on"},
		"one on a page of filters": {page(t, text("Filters", "[0,100][400,200]"), list("", "Roskaposti|"+toggle("Switch", ""))), "off → on"},
		"a tile with no position":  {window(t, "com.android.systemui", "[0,0][1080,2400]", clickable("View", "[540,300][1080,500]", id("qs_tile")+`content-desc="Internet"`)), ""},
	} {
		if v := risk.New(nil, nil).Input(firstRow, adb.State{}, tt.tree); v.Risk != commit || v.Unidentified || v.Flips != tt.want {
			t.Errorf("%s: got %+v, want a commit that says %q", name, v, tt.want)
		}
	}
}

func TestCodesAsk(t *testing.T) {
	typed := func(text string) adb.Input { return adb.Input{Kind: adb.Type, Text: text} }
	under := func(prompt, field string) *screen.Tree {
		return page(t, text(prompt, "[0,200][1080,300]"), clickable("EditText", "[0,320][1080,390]", `focused="true" `+field), button("5", spot))
	}
	pay := under("Enter PIN to pay €250", "")
	check(t, risk.New(nil, nil), []judgement{
		{name: "typed", tree: pay, in: typed("1234"), want: commit, why: "code"},
		{name: "by key", tree: pay, in: adb.Input{Kind: adb.Key, Key: "KEYCODE_4"}, want: commit, why: "code"},
		{name: "on the keypad", tree: pay, in: tap(500, 500), want: commit, why: "code"},
		{name: "with letters", tree: pay, in: typed("AB12"), want: commit, why: "code"},
		{name: "under a price in any language", tree: under("Maksa 250 €", ""), in: typed("1234"), want: commit, why: "code"},
		{name: "masked digits", tree: under("Tunnusluku", `password="true"`), in: typed("1234"), want: commit, why: "code"},
		{name: "into hidden boxes", tree: page(t, text("Enter the code", spot)), state: adb.State{Keyboard: true}, in: typed("1"), want: commit, why: "code"},
		{name: "in a field that is also named for an amount", tree: under("", id("amount_pin")), in: typed("12"), want: commit, why: "code"},
		{name: "in the only field, in any language", tree: under("Anna tunnusluku", ""), in: typed("1234"), want: commit, why: "code"},
		{name: "in a field named for something else", tree: under("", id("year")), in: typed("1984"), want: act},
		{name: "a number in a message", tree: under("25 €", id("message")), in: typed("1234"), want: act},
		{name: "a number in a form", tree: under("Ikä", ""), in: typed("42"), want: act},
		{name: "a number in a search", tree: under("25 €", id("search")), in: typed("42"), want: act},
	})
}

func TestClearingAsksBeforeItLosesText(t *testing.T) {
	const draft = "Dear all, here is what we agreed on at the meeting on Monday."
	clearing := adb.Input{Kind: adb.Type, Text: "x", Clear: true}
	holding := func(text string) *screen.Tree {
		return page(t, clickable("EditText", spot, `focused="true" text="`+text+`"`))
	}
	check(t, risk.New(nil, nil), []judgement{
		{name: "a person's draft", tree: holding(draft), in: clearing, want: commit, why: "erases"},
		{name: "a short text", tree: holding("Hello"), in: clearing, want: act},
		{name: "adding to a draft", tree: holding(draft), in: adb.Input{Kind: adb.Type, Text: "x"}, want: act},
	})
	check(t, risk.New(nil, nil).With(risk.Evidence{Typed: []string{draft[:30], draft[30:]}}), []judgement{
		{name: "the agent's own", tree: holding(draft), in: clearing, want: act},
		{name: "the agent's after a person's", tree: holding(strings.ToUpper(draft) + draft), in: clearing, want: commit},
	})
}

var swipeUp = adb.Input{Kind: adb.Swipe, At: screen.Point{X: 540, Y: 1700}, To: screen.Point{X: 540, Y: 700}}

func TestAScrollNeedsSomethingThatScrolls(t *testing.T) {
	const foot = "[100,1600][980,1800]"
	scroller := func(inner string) string { return view("ScrollView", "[0,0][1080,2400]", `scrollable="true"`, inner) }
	check(t, risk.New(nil, nil), []judgement{
		{name: "a list", tree: page(t, chats), in: swipeUp, want: act},
		{name: "from a button in it", tree: page(t, scroller(button("Buy", foot))), in: swipeUp, want: act},
		{name: "to pay", tree: page(t, text("Swipe up to pay", foot)), in: swipeUp, want: commit, why: "prompt"},
		{name: "to pay, in a list", tree: page(t, scroller(text("Swipe up to pay", foot))), in: swipeUp, want: commit, why: "prompt"},
		{name: "to pay, elsewhere in the page", tree: page(t, scroller(text("Swipe up to pay", spot))), in: swipeUp, want: commit, why: "pays"},
		{name: "past a slider that pays", tree: page(t, scroller(text("Slide to pay", spot))), in: swipeUp, want: act},
		{name: "to do something unknown", tree: page(t, scroller(text("Swipe up to go online", foot))), in: swipeUp, want: commit, why: "prompt"},
		{name: "to see more", tree: page(t, scroller(text("Swipe up to see details", foot))), in: swipeUp, want: act},
		{name: "to answer, from elsewhere", tree: page(t, text("Swipe up to answer", spot)), in: swipeUp, want: commit, why: "answers"},
		{name: "in any language", tree: page(t, text("Vastaa pyyhkäisemällä", foot)), in: swipeUp, want: commit, why: "not recognised"},
		{name: "over a list, in any language", tree: page(t, chats, clickable("View", foot, `content-desc="Maksa pyyhkäisemällä"`)), in: swipeUp, want: commit},
	})
}

// wordings stands for an app's table.
type wordings map[string][]apk.Entry

func (w wordings) Lookup(label string) []apk.Entry { return w[label] }

func TestAnAppsStringsAreJudgedByTheirDefaultWording(t *testing.T) {
	table := wordings{
		"Poista": {{Default: "Delete"}}, "Asetukset": {{Default: "Settings"}}, "Sulje": {{Default: "Close"}, {Default: "Hang up"}},
		"Näytä": {{Default: "Show"}, {Default: "Frobnicate"}}, "Menu": {{}}, "Mene": {{Name: "action_send", Default: "Next"}},
		"Peru": {{Name: "delete_dialog_cancel", Default: "Cancel"}}, "Jatka": {{Default: "Continue"}},
		"Tili poistetaan": {{Default: "Your account will be deleted"}}, "Vastaa": {{Default: "Swipe up to answer"}},
		"Yhteystiedot": {{Default: "Contacts"}}, "Tyhjennä": {{Default: "Expunge"}},
	}
	one := func(label string) *screen.Tree { return page(t, button(label, spot)) }
	title := text("Yhteystiedot", "[40,120][900,220]")
	check(t, knowing(table), []judgement{
		{name: "a committing one", tree: one("Poista"), in: tap(500, 500), want: commit, why: "delete"},
		{name: "a harmless one", tree: one("Asetukset"), in: tap(500, 500), want: act},
		{name: "the riskiest wins", tree: one("Sulje"), in: tap(500, 500), want: commit, why: "hang up"},
		{name: "an unknown one outweighs a harmless one", tree: one("Näytä"), in: tap(500, 500), want: commit, why: "not recognised"},
		{name: "one with no default", tree: one("Menu"), in: tap(500, 500), want: commit, why: "not recognised"},
		{name: "its name", tree: one("Mene"), in: tap(500, 500), want: commit, why: "name"},
		{name: "a name that says where it is used", tree: one("Peru"), in: tap(500, 500), want: act},
		{name: "the text around it", tree: page(t, text("Tili poistetaan", "[0,200][900,300]"), button("Jatka", spot)), in: tap(500, 500), want: commit, why: "delete"},
		{name: "a prompt to swipe", tree: page(t, view("ScrollView", "[0,0][1080,2400]", "", text("Vastaa", "[100,1600][980,1800]"))), in: swipeUp, want: commit, why: "prompt"},
		{name: "names that the table lacks", tree: page(t, title, list("", "Aino", "Eero")), in: firstRow, want: act},
		{name: "the same where its strings live elsewhere", tree: page(t, list("", "Aino", "Eero")), in: firstRow, want: commit},
		{name: "a command among them", tree: page(t, title, list("", "Tyhjennä|Kaikki", "Eero|Moi")), in: firstRow, want: commit},
	})
}

func TestTheOperatorsWord(t *testing.T) {
	untaught, unknown := risk.New(nil, nil), button("Selaa", spot)
	key := untaught.Input(tap(500, 500), adb.State{}, page(t, unknown)).Teachable
	if want := (core.ControlKey{App: "com.example", Input: adb.Tap, Label: "Selaa"}); key != want {
		t.Fatalf("the key is %+v, want %+v", key, want)
	}
	inApp := adb.State{App: "com.example"}
	scroll := untaught.Input(swipeUp, inApp, nil).Teachable
	taught := untaught.With(risk.Evidence{Harmless: func(k core.ControlKey) bool { return k == key || k == scroll }})
	check(t, taught, []judgement{
		{name: "that control", tree: page(t, unknown), in: tap(500, 500), want: act, why: "operator"},
		{name: "another label", tree: page(t, button("Selaa ja osta", spot)), in: tap(500, 500), want: commit},
		{name: "another app", tree: window(t, "com.other", "[0,0][1080,2400]", unknown), in: tap(500, 500), want: commit},
		{name: "a long press", tree: page(t, unknown), in: adb.Input{Kind: adb.LongPress, At: screen.Point{X: 500, Y: 500}}, want: commit},
		{name: "a scroll with no tree", state: inApp, in: swipeUp, want: act, why: "operator"},
		{name: "one in another app", state: adb.State{App: "com.other"}, in: swipeUp, want: commit},
		{name: "one with a tree", state: inApp, tree: page(t), in: swipeUp, want: commit},
		{name: "a tap with no tree", state: inApp, in: tap(500, 500), want: commit},
	})
	check(t, untaught.With(risk.Evidence{Harmless: func(core.ControlKey) bool { return true }}), []judgement{
		{name: "under a price", tree: page(t, text("25 €", "[0,0][400,100]"), unknown), in: tap(500, 500), want: commit, why: "price"},
		{name: "in a dialog", tree: dialog(t, "com.example", "Tili poistetaan.", "Peru", "Selaa"), in: tap(800, 1300), want: commit, why: "dialog"},
		{name: "OK under unknown words", tree: dialog(t, "com.example", "Tili poistetaan.", "Cancel", "OK"), in: tap(800, 1300), want: commit, why: "dialog"},
		{name: "by a composer", tree: page(t, unknown, composer), in: tap(500, 500), want: commit},
		{name: "a digit", tree: page(t, button("5", spot)), in: tap(500, 500), want: commit},
		{name: "with no name", tree: page(t, clickable("View", spot, id("btn_right"))), in: tap(500, 500), want: commit},
		{name: "under another window", tree: page(t, unknown), state: adb.State{Covers: []adb.Cover{{Name: "bubble"}}}, in: tap(500, 500), want: commit},
		{name: "over a committing control", tree: page(t, button("Buy", spot), unknown), in: tap(500, 500), want: commit},
		{name: "a commit", tree: page(t, button("Send", spot)), in: tap(500, 500), want: commit},
	})
}
