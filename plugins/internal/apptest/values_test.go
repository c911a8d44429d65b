package apptest

import (
	"math/rand/v2"
	"net/url"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit/contacts"
)

func TestNumbersAsPeopleWriteThem(t *testing.T) {
	for written, want := range map[string]contacts.Number{
		"+1 555 0100": "+15550100", "+1 (555) 010-0": "+15550100", "tel:+1.555.0100": "+15550100", "001 555 0100": "+15550100",
		"+44 (0)20 7946 0000": "+442079460000", "(+49) 30/1234–567": "+49301234567", "(020) 7946 0000": "02079460000", "112": "112",
		"\u202a+1\u00a0555\u20110100\u202c": "+15550100", "＋１５５５０１００": "+15550100", "٠١٠٠ ١٢٣ ٤٥٦٧": "01001234567",
		"": "", "12": "", "*#06#": "", "555 0100 x12": "", "555,0100": "", "1+555": "", "+0 555 0100": "", "1234567890123456": "",
	} {
		if got, err := contacts.ParseNumber(written); got != want || (err == nil) != (want != "") {
			t.Errorf("ParseNumber(%q) = %q, %v; want %q", written, got, err, want)
		}
	}
}

func TestSameLine(t *testing.T) {
	for _, tt := range []struct {
		a, b contacts.Number
		want bool
	}{
		{"+442079460000", "02079460000", true},
		{"+12025550100", "2025550100", true},
		{"+12025550100", "12025550100", true},
		{"+12025550100", "5550100", false},
		{"+15550100", "+445550100", false},
		{"+15550112", "112", false},
		{"", "", false},
	} {
		if tt.a.Same(tt.b) != tt.want || tt.b.Same(tt.a) != tt.want {
			t.Errorf("%q and %q are the same line: want %t", tt.a, tt.b, tt.want)
		}
	}
}

func TestAnyValueSurvivesALink(t *testing.T) {
	var known appkit.Catalog
	link := known.Link("a test", "this test", "https://example.com/{PATH}?a={A}&b={B}")
	alphabet := strings.Split("a & = # ? / % + ; \" ' \n \x00 é 🙂 {B} %20 \u202e", " ")
	random := rand.New(rand.NewPCG(7, 7))
	text := func() (s string) {
		for range random.IntN(6) {
			s += append(alphabet, " ")[random.IntN(len(alphabet)+1)]
		}
		return s
	}
	for range 2000 {
		path, a, b := text(), text(), text()
		data := link.With(path, a, b).Data
		u, err := url.Parse(data)
		if err != nil || u.Path != "/"+path || u.Query().Get("a") != a || u.Query().Get("b") != b || len(u.Query()) > 2 || strings.ContainsAny(data, "+ #") {
			t.Fatalf("%q, %q and %q became %s", path, a, b, data)
		}
	}
}
