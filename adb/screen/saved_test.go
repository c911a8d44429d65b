package screen_test

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/simplifiedchinese"
	"golang.org/x/text/encoding/unicode"

	"github.com/tapgate/tapgate/adb/screen"
)

func TestASavedScreenIsReadRightOrItsFaultIsNamed(t *testing.T) {
	saved := func(text string, e encoding.Encoding) string {
		file, err := e.NewEncoder().String(`<hierarchy rotation="0"><node text="` + text + `" bounds="[0,0][9,9]"/></hierarchy>`)
		if err != nil {
			t.Fatal(err)
		}
		return file
	}
	powerShell := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)
	for file, cause := range map[string]string{
		saved("Caf├⌐", powerShell):                                            "PowerShell",
		saved("Café", unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM)): "byte order mark",
		`{"value":"<hierarchy><node text='Caf\u00e9'/></hierarchy>"}`:         "Appium",
		`b'<hierarchy><node text="Caf\xc3\xa9"/></hierarchy>'`:                "Python",
		"UI hierchary dumped to: /sdcard/window_dump.xml\r\n":                 "still on the phone",
		"\x89PNG\r\n":                      "picture",
		saved("Café", charmap.Windows1252): "code page",
		saved("设置", simplifiedchinese.GBK): "code page",
		`{"sessionId":"1","value":"<?xml version='1.0'?>\r\n<hierarchy index=\"0\"><node text=\"a\"/></hierarchy>"}`: "Appium",
		`{"value": "\u003chierarchy\u003e"}`:                                            "Appium",
		"Running on emulator-5554\n{\n  \"attributes\" : { },\n  \"children\" : [ ]\n}": "Maestro",
		"\ufeff[{\"text\":\"OK\"}]":                                                     "is JSON",
		`<AppiumAUT><XCUIElementTypeApplication/></AppiumAUT>`:                          "iOS",
	} {
		if _, err := screen.ParseSaved([]byte(file)); !errors.Is(err, screen.ErrNotXML) || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.40q gives %v, want %q", file, err, cause)
		}
	}
	for _, e := range []encoding.Encoding{unicode.UTF8, unicode.UTF8BOM, powerShell} {
		for _, text := range []string{"OK", "Café", "Café 设置"} {
			if tree, err := screen.ParseSaved([]byte(saved(text, e))); err != nil || tree.Roots[0].Text != text {
				t.Errorf("%v gives %s, %v", e, tree.XML(), err)
			}
		}
	}
}

func TestAContainerThatIsInvisibleForWantOfBoundsHidesNoSoundChild(t *testing.T) {
	tree := parse(t, `<hierarchy><node bounds="[0,0][1080,2400]">
<node visible-to-user="false" clickable="true" bounds="[0,900][1080,300]"><node visible-to-user="false" bounds="[0,0][0,0]">
<node text="Shown" bounds="[0,300][500,400]"/><node text="Gone" visible-to-user="false" bounds="[0,400][500,500]"/>
</node></node></node></hierarchy>`).Front()
	if listing := tree.Describe(); !strings.Contains(listing, "Shown") || strings.Contains(listing, "Gone") || tree.Hit(screen.Point{X: 9, Y: 350}) == nil {
		t.Errorf("the screen lists:\n%s", listing)
	}
}

func TestImpossibleBoundsHideNoSoundChild(t *testing.T) {
	const sound = "[0,0][1080,2400]"
	for _, bounds := range []string{"[0,0][0,0]", "[0,2400][1080,300]", "[2147483647,2147483647][-2147483648,-2147483648]", "[-3000,0][-1920,2400]"} {
		for _, containers := range [][3]string{{sound, bounds, sound}, {sound, sound, bounds}, {sound, bounds, bounds}, {"[0,0][0,0]", "[0,0][0,0]", sound}} {
			tree, err := screen.Parse(fmt.Appendf(nil, `<hierarchy><node bounds=%q><node scrollable="true" bounds=%q><node bounds="[0,0][0,0]">
<node clickable="true" bounds=%q><node text="Shown" bounds="[0,300][500,400]"/></node>
<node clickable="true" bounds="[0,2500][1080,2400]"><node text="Gone" bounds="[0,2500][500,2400]"/></node>
</node></node></node></hierarchy>`, containers[0], containers[1], containers[2]))
			if err != nil {
				t.Fatal(err)
			}
			shown, err := tree.Find(screen.Selector{Text: "Shown"})
			if err != nil {
				t.Fatalf("%v: %v", containers, err)
			}
			listing := tree.Describe()
			if at, ok := tree.Aim(shown); !ok || at != (screen.Point{X: 250, Y: 350}) || !strings.Contains(listing, "Shown") || strings.Contains(listing, "Gone") {
				t.Errorf("%v: aimed at %v, %v in\n%s", containers, at, ok, listing)
			}
		}
	}
}
