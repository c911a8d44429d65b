package screen

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"
)

const saveAgain = "save the screen with: adb exec-out uiautomator dump /dev/tty"

// otherFormats are the files that people take for a dump. The first that fits names one.
var otherFormats = []struct{ mark, cause string }{
	{`"value"\s*:\s*"(<|\\u003[cC])`, `it is Appium's JSON reply, with the page source escaped inside; save its "value" alone, as jq -r .value does`},
	{`"attributes"\s*:\s*\{`, "it is Maestro's JSON hierarchy, not XML; " + saveAgain},
	{`\A\s*[\[{]\s*["{\]}]|\A\s*"<`, "it is JSON, not XML; " + saveAgain},
	{`\A\s*(b?'|b")<`, "it is a string as Python prints it, with its characters escaped; write the page source itself to the file"},
	{`<\x00+h\x00+i\x00`, "it is UTF-32, or UTF-16 with no byte order mark; convert it to UTF-8, or " + saveAgain},
	{`\A\s*UI hierchary dumped to: \S+\s*\z`, "it is only uiautomator's message, and the dump is still on the phone; " + saveAgain},
	{`\A.PNG`, "it is a picture; " + saveAgain},
	{`<XCUIElementType`, "it is the page source of an iOS device, and tapgate reads only Android's"},
}

// ParseSaved is [Parse] for a file that a person or another tool saved. It names
// another format, and refuses text that Parse would read garbled.
func ParseSaved(file []byte) (*Tree, error) {
	tree, err := Parse(file)
	if len(file) > MaxDumpBytes {
		return nil, err
	}
	text, _ := decode(file) // Parse has reported any failure
	wrapping := text
	if err == nil { // a dump can parse from inside a quoted string, with its escapes for text
		wrapping = text[:dumpStart.FindIndex(text)[1]]
	}
	for _, format := range otherFormats {
		if regexp.MustCompile(format.mark).Match(wrapping) {
			return nil, fmt.Errorf("%w: %s", ErrNotXML, format.cause)
		}
	}
	switch utf16 := bytes.HasPrefix(file, []byte("\xff\xfe")) || bytes.HasPrefix(file, []byte("\xfe\xff")); {
	case err != nil:
		return nil, err
	case !utf16 && !utf8.Valid(file):
		return nil, fmt.Errorf("%w: its text is not UTF-8, so it was probably saved in a legacy code page such as Windows-1252 or GBK; convert it to UTF-8, or %s", ErrNotXML, saveAgain)
	case utf16 && misread(text):
		return nil, fmt.Errorf("%w: its text was garbled by a legacy code page, as Windows PowerShell's > does; in cmd.exe, %s", ErrNotXML, saveAgain)
	}
	return tree, nil
}

// misread reports whether text is what a Windows console makes of UTF-8.
func misread(text []byte) bool {
	for _, page := range []*charmap.Charmap{charmap.CodePage437, charmap.CodePage850, charmap.Windows1252} {
		if raw, err := page.NewEncoder().Bytes(text); err == nil && len(raw) < len(text) && utf8.Valid(raw) {
			return true
		}
	}
	return false
}
