package apptest

import (
	"slices"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/adb/sim/ui"
)

// These screens have the layout of real dumps, in words of our own, and in a
// language for which their app has no strings.

func showing(t *testing.T, plugin, pkg string, screen sim.Screen) lab {
	t.Helper()
	t.Parallel()
	phone := sim.Pixel8()
	phone.Apps = []sim.App{{Package: pkg, Screens: map[string]sim.Screen{"main": screen}}}
	return start(t, plugin, phone)
}

func TestWhatsAppsHomeIsKnownByItsIDs(t *testing.T) {
	for _, id := range []string{"fab", "fabText"} {
		t.Run(id, func(t *testing.T) {
			l := showing(t, "whatsapp", whatsApp, func(*sim.Context) *ui.View {
				return ui.Column(ui.List(ui.Item(func() {}, ui.Text("Kuoro").ID("conversations_row_contact_name"))), ui.Icon("+", "Uusi keskustelu", func() {}).ID(id))
			})
			wantColumn(t, l.free("whatsapp.chats"), "name", "Kuoro")
		})
	}
}

func TestXsCountsNeedNoLanguage(t *testing.T) {
	l := showing(t, "x", "com.twitter.android", func(*sim.Context) *ui.View {
		row := func(words, likes string) *ui.View {
			return ui.Column(ui.Row(ui.Icon("♥", "", nil), ui.Text(likes)).ID("inline_like")).ID("row").Desc(words)
		}
		return ui.Column(ui.List(
			row("Vapur @vapur Onaylı hesap.    Seferler başladı.  Saat 7'de.          3 saat önce.  2 yanıt.  1.204 beğeni. ", "1.204"),
			row("Vapur @vapur.    5 likes, they say.          15 Ağu. ", ""),
		), ui.Icon("⌂", "", nil).ID("channels"))
	})
	type post struct {
		Text  string
		Likes int
	}
	if got, want := data[[]post](t, l.free("x.timeline")), []post{{"Seferler başladı.  Saat 7'de", 1204}, {"5 likes, they say", 0}}; !slices.Equal(got, want) {
		t.Errorf("read %v, want %v", got, want)
	}
}

func TestYouTubesLikeWithoutACount(t *testing.T) {
	t.Parallel()
	l := start(t, "youtube", sim.Pixel8())
	l.inside("com.google.android.youtube", func(c *sim.Context) { c.Rows("videos", "id", "ryeBread002")[0]["uncounted"] = "1" })
	l.free("youtube.play", "video", "ryeBread002")
	l.approved(`Like "Rye bread, start to finish, Corner Bakery" on YouTube`, "youtube.like")
	l.did("liked", "video", "ryeBread002")
}
