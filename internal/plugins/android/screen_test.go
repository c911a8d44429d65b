package android_test

import (
	"fmt"
	"image/png"
	"os"
	"regexp"
	"testing"

	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

// find returns the first group of a pattern in the answer.
func (a answer) find(pattern string) string {
	a.t.Helper()
	match := regexp.MustCompile(pattern).FindStringSubmatch(a.text)
	if match == nil {
		a.t.Fatalf("the answer does not match %s:\n%s", pattern, a.text)
	}
	return match[1]
}

func (a answer) element(label string) string {
	a.t.Helper()
	return a.find(`\[(\d+)\] \w+ "` + regexp.QuoteMeta(label) + `"`)
}

func TestLookListsTheScreen(t *testing.T) {
	d := start(t, "")
	d.open(notes)
	for _, tool := range []string{"look", "observe"} {
		a := d.ok(core.Read, tool, `{}`).says("App: "+notes, "540x1200", "unlocked", "keyboard hidden", `"Notes"`, `"Note 02"`)
		want(t, "the number of pictures", len(a.images), 0)
	}
	number := d.ok(core.Read, "look", `{}`).element("Note 02")
	d.ok(core.Read, "ui_dump", `{}`).says(`id="`+notes+`:id/search"`, "scrollable", "["+number+"] ")
	d.ok(core.Read, "look", `{"all_elements":true}`).says("FrameLayout")
	want(t, "the number of inputs", len(d.Phone.Inputs()), 0)
}

func TestScreenshot(t *testing.T) {
	d := start(t, "")
	want(t, "the number of pictures", len(d.ok(core.Read, "screenshot", `{}`).images), 1)

	file, err := os.Open(d.ok(core.Read, "screenshot", `{"include_base64":false}`).find(`Saved as (.*)`))
	must(t, err)
	defer file.Close()
	saved, err := png.DecodeConfig(file)
	must(t, err)
	want(t, "the saved picture's height", saved.Height, 1200)

	d.open(notes)
	d.Phone.SetFault(sim.SecureWindow, true)
	d.ok(core.Read, "screenshot", `{}`).says("secure")
	d.ok(core.Read, "look", `{"include_image":true}`).says("secure", `"Note 01"`)
	d.ends(core.Failed, "ocr", `{}`).says("secure")

	d.Phone.SetFault(sim.CutScreenshot, true)
	want(t, "the pictures in place of a broken one", len(d.ends(core.Failed, "screenshot", `{}`).images), 0)
	d.ok(core.Read, "look", `{"include_image":true}`).says("No picture", `"Note 01"`)
}

func TestScreenState(t *testing.T) {
	d := start(t, "")
	d.open(sim.SettingsPackage)
	d.open(notes)
	d.Phone.Rotate(1)
	d.ok(core.Read, "screen_state", `{}`).says("App: "+notes, "1200x540", "90°").hides(sim.SettingsPackage)
	d.ok(core.Read, "screen_state", `{"include_stack":true}`).says(sim.SettingsPackage)
	d.Phone.Lock()
	d.ok(core.Read, "screen_state", `{}`).says(", locked")
}

func TestOCRFindsWordsWhereTheyCanBeTapped(t *testing.T) {
	t.Cleanup(func() {
		if t.Skipped() {
			exercised.Store("android_ocr", true)
		}
	})
	testenv.Program(t, "tesseract")
	d := start(t, "", sim.NewPhone(sim.Pixel8()))
	d.open(sim.SettingsPackage)
	saved := d.ok(core.Read, "screenshot", `{"include_base64":false}`).find(`Saved as (.*)`)
	d.ok(core.Read, "ocr", jsonf(`{"screenshot_path":%s}`, saved)).says(`"Connected devices"`)

	d.Phone.SetFault(sim.NeverIdle, true)
	a := d.ok(core.Read, "look", `{}`).says("never comes to rest", "OCR")
	d.ends(core.Failed, "ui_dump", `{}`).says("never comes to rest")
	d.ok(core.Commit, "tap", fmt.Sprintf(`{"x":%s,"y":%s}`, a.find(`"Connected devices" @(\d+)`), a.find(`"Connected devices" @\d+,(\d+)`)))
	d.wantScreen("Bluetooth")
}

func TestWithoutTesseractThePictureRemains(t *testing.T) {
	t.Setenv("PATH", "")
	d := start(t, "")
	d.Phone.SetFault(sim.NeverIdle, true)
	want(t, "the number of pictures", len(d.ok(core.Read, "look", `{}`).says("tesseract program is not installed").images), 1)
	d.ends(core.Failed, "ocr", `{}`).says("ask the person to install it")

	write(t, d.shared("list.png"), d.shared("other.png"))
	d.ends(core.Failed, "ocr", `{"screenshot_path":"list.png"}`).says("not a PNG or JPEG")
	d.ends(core.Failed, "ocr", `{"screenshot_path":"../../../config.yaml"}`).says("outside the folders")
}
