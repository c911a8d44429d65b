package apptest

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// replays makes every look at the phone find a recorded screen.
func (l lab) replays(name string) {
	l.t.Helper()
	dump, err := os.ReadFile(testenv.Corpus(l.t, "screens", name))
	l.check(err)
	l.check(l.Phone.ShowDump(dump, nil))
	l.Phone.OnCommand(func(string) { _ = l.Phone.ShowDump(dump, nil) })
}

func TestYouTubeSearchOnRecordedScreens(t *testing.T) {
	t.Parallel()
	const query = "telugu movies 2024 full movie hindi"
	l := start(t, "youtube", sim.Pixel8())
	l.replays("youtube/results-1280x2856.xml")
	req := l.free("youtube.search", "query", query)
	wantColumn(t, req, "title", "2024 Latest Telugu Full Movies | Telugu New Movies 2024 | Indian Video Guru")
	wantColumn(t, req, "channel", "Indian Video Guru")
	wantColumn(t, req, "length", "80 videos")

	// Its one video is an advertisement, and these are not the results for another query.
	l.ends(core.Failed, "a video is not on the screen", "youtube.play", "query", query)
	if slices.ContainsFunc(l.Phone.Inputs(), func(in sim.Input) bool { return in.Kind == sim.Tap }) {
		t.Errorf("the inputs were %v", l.Phone.Inputs())
	}
	l.ends(core.Failed, `not "bread"`, "youtube.search", "query", "bread")

	for _, name := range []string{"home-empty-1280x2856.xml", "search-typed.xml", "search-suggestions-1280x2856.xml", "voice-retry.xml"} {
		l.replays("youtube/" + name)
		l.ends(core.Failed, "was not found", "youtube.search", "query", "Telugu movie")
	}
	l.replays("permission/record-audio-youtube.xml")
	l.ends(core.Failed, "permissioncontroller\" is in front", "youtube.search", "query", query)
}

func TestGmailsRecordedFirstRunReadsAsSignedOut(t *testing.T) {
	t.Parallel()
	for _, name := range []string{"welcome-1080x1794.xml", "welcome-1080x2220.xml"} {
		l := start(t, "gmail", sim.Pixel8())
		l.replays("gmail/" + name)
		l.wantStatus(false, "signed out")
		l.ends(core.Failed, "signed out", "gmail.inbox")
		if inputs := l.Phone.Inputs(); len(inputs) > 0 {
			t.Errorf("the inputs were %v", inputs)
		}
	}
}

// None of the recorded Gmail and YouTube screens has a control that sends, likes or subscribes.
func TestNoCommittingLocatorMatchesARecordedScreenByMistake(t *testing.T) {
	var checked int
	for _, app := range apps() {
		if app.Name != "gmail" && app.Name != "youtube" {
			continue
		}
		files, _ := filepath.Glob(testenv.Corpus(t, "screens", app.Name, "*.xml"))
		for _, file := range files {
			dump, err := os.ReadFile(file)
			tree, parseErr := screen.Parse(dump)
			if err != nil || parseErr != nil {
				t.Fatal(err, parseErr)
			}
			checked++
			for _, locator := range app.Info().Locators {
				if locator.Commits && slices.ContainsFunc(locator.Selectors, func(s screen.Selector) bool { return len(tree.FindAll(s)) > 0 }) {
					t.Errorf("%s.%s matches in %s", app.Name, locator.Name, strings.TrimPrefix(file, testenv.Corpus(t)))
				}
			}
		}
	}
	if checked == 0 {
		t.Error("the corpus has no screen of either app")
	}
}
