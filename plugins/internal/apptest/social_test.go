package apptest

import (
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
)

func TestInstagram(t *testing.T) {
	onBothPhones(t, "instagram", func(t *testing.T, l lab) {
		wantColumn(t, l.free("instagram.search", "query", "trail"), "user", "trailnotes", "trail_runner")
		profile := data[map[string]string](t, l.free("instagram.profile", "user", "https://www.instagram.com/corner.bakery/?hl=en"))
		if profile["name"] != "Corner Bakery" || profile["bio"] != "Open from six" || profile["followers"] != "830" {
			t.Errorf("the profile is %v", profile)
		}
		wantColumn(t, l.free("instagram.feed"), "caption", "First snow on the ridge", "Rye, still warm", "Fog in the valley", "Plum season")

		l.approved(`Like @trailnotes's post that says "first snow" on Instagram`, "instagram.like", "user", "@trailnotes", "words", "first snow")
		l.did("liked", "post", "CxSnow01")
		l.approved(`Like @trailnotes's post CxSnow01 on Instagram`, "instagram.like", "user", "trailnotes", "link", "instagram.com/p/CxSnow01/")
		l.didNothing()
		l.ends(core.Failed, "not on the screen", "instagram.like", "user", "trailnotes", "link", "CxRye002")
		l.didNothing()
		l.refused("say which post", "instagram.like", "user", "trailnotes")

		l.approved("Follow @trailnotes on Instagram", "instagram.follow", "user", "trailnotes")
		l.did("followed", "user", "trailnotes")
		l.ends(core.Succeeded, "", "instagram.follow", "user", "trailnotes")
		l.didNothing()
		if req := l.ends(core.Succeeded, "", "instagram.follow", "user", "trail_runner"); !strings.HasPrefix(req.Result.Text, "Asked to follow") {
			t.Errorf("a private account gave %q", req.Result.Text)
		}
		l.refused("not a user name", "instagram.follow", "user", "a&b=c")

		l.approved(`Comment "Lovely" under @corner.bakery's post CxRye002 on Instagram`, "instagram.comment", "user", "corner.bakery", "link", "CxRye002", "text", "Lovely")
		l.did("commented", "post", "CxRye002", "text", "Lovely")
		l.approved(`Send "a&b=c #1 \"q\" 'r' 100%s + $(id); 🙂" to @corner.bakery on Instagram`, "instagram.direct_message", "user", "corner.bakery", "text", awkwardLine)
		l.did("sent", "to", "corner.bakery", "text", awkwardLine)
	})
}

func TestX(t *testing.T) {
	onBothPhones(t, "x", func(t *testing.T, l lab) {
		wantColumn(t, l.free("x.timeline"), "text", "Night buses are back from Friday", "The ridge path is open again. Mud, mostly", "Line 4 is running on time")
		wantColumn(t, l.free("x.search", "query", "ridge path"), "user", "trailnotes")
		profile := data[struct {
			Name  string
			Posts []struct{ Likes int }
		}](t, l.free("x.profile", "user", "https://x.com/citytransit"))
		if profile.Name != "City Transit" || len(profile.Posts) != 2 || profile.Posts[0].Likes != 12 {
			t.Errorf("the profile is %+v", profile)
		}

		l.approved(`Like @citytransit's post that says "line 4" on X`, "x.like", "user", "citytransit", "words", "line 4")
		l.did("liked", "post", "1003")
		l.ends(core.Failed, "took the like back", "x.like", "user", "citytransit", "link", "https://x.com/citytransit/status/1003?s=20")
		l.did("unliked", "post", "1003")
		l.ends(core.Failed, "has 2 matches", "x.like", "user", "citytransit", "words", "i")
		l.didNothing()

		l.approved(`Reply "Good news" to @citytransit's post that says "night buses" on X, in public`, "x.reply", "user", "citytransit", "words", "night buses", "text", "Good news")
		l.did("replied", "post", "1001", "text", "Good news")
		l.ends(core.Succeeded, "", "x.reply", "user", "trailnotes", "link", "1002", "text", awkwardLine)
		l.did("replied", "post", "1002", "text", awkwardLine)

		l.approved(`Post "hello" on X, in public`, "x.post", "text", "hello")
		l.did("posted", "text", "hello")
		l.ends(core.Succeeded, "", "x.post", "text", awkward)
		l.did("posted", "text", awkward)
		l.ends(core.Failed, "disabled", "x.post", "text", strings.Repeat("六", 141))
		l.didNothing()
		l.refused("280", "x.post", "text", strings.Repeat("a", 281))
	})
}

func TestTextThatThePhoneCannotTypeIsRefusedUnasked(t *testing.T) {
	t.Parallel()
	l := startWith(t, builtin("instagram"), sim.Pixel8(), builtin("whatsapp"), builtin("x"))
	l.check(l.Phone.Uninstall(sim.ADBKeyboard().Package))
	l.refused("helper", "instagram.comment", "user", "ana", "link", "https://www.instagram.com/p/Cabcde/", "text", "Olá")
	l.refused("helper", "x.reply", "user", "ana", "link", "https://x.com/ana/status/1", "text", "Olá")
	l.refused("helper", "whatsapp.send", "to", "Choir", "group", true, "text", "Olá")
	l.touchedNothing()
}
