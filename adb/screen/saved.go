package screen

import (
	"bytes"
	"fmt"
	"regexp"
	"unicode/utf8"
)

const saveAgain = "save the screen with: adb exec-out uiautomator dump /dev/tty"

// otherFormats are the files that people take for a dump. The first that fits names one.
var otherFormats = []struct{ mark, cause string }{
	{`"value"\s*:\s*"(<|\\u003[cC])`, `it is Appium's JSON reply, with the page source escaped inside; save its "value" alone, as jq -r .value does`},
	{`"attributes"\s*:\s*\{`, "it is Maestro's JSON hierarchy, not XML; " + saveAgain},
	{`\A\s*[\[{]\s*["{\]}]|\A\s*"<`, "it is JSON, not XML; " + saveAgain},
	{`<XCUIElementType`, "it is the page source of an iOS device, and tapgate reads only Android's"},
}

// ParseSaved is [Parse] for a file that a person or another tool saved. It names
// another format, and refuses text that Parse would read garbled.
func ParseSaved(file []byte) (*Tree, error) {
	tree, err := Parse(file)
	if len(file) > MaxDumpBytes {
		return nil, err
	}
	if err != nil {
		text, _ := decode(file) // Parse has reported any failure
		for _, format := range otherFormats {
			if regexp.MustCompile(format.mark).Match(text) {
				return nil, fmt.Errorf("%w: %s", ErrNotXML, format.cause)
			}
		}
		return nil, err
	}
	utf16 := bytes.HasPrefix(file, []byte("\xff\xfe")) || bytes.HasPrefix(file, []byte("\xfe\xff"))
	if !utf16 && !utf8.Valid(file) {
		return nil, fmt.Errorf("%w: its text is not UTF-8, so it was probably saved in a legacy code page such as Windows-1252 or GBK; convert it to UTF-8, or %s", ErrNotXML, saveAgain)
	}
	return tree, nil
}
