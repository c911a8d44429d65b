package kit_test

import (
	"testing"

	"github.com/tapgate/tapgate/plugins/internal/kit"
)

func TestNamesAndWordsThatLookTheSameMatch(t *testing.T) {
	for typed, shown := range map[string]string{
		"mum's group": "Mum’s  Group", "Year 3-4": "Year 3–4", "Elternabend": "Eltern\u00adabend", "José": "\u2068Jose\u0301\u2069", "Us ❤": "Us ❤\ufe0f",
	} {
		if !kit.SameName(typed, shown) || !kit.Contains("News of "+shown+" today", typed) {
			t.Errorf("%q does not match %q", typed, shown)
		}
	}
	if kit.SameName("Mums group", "Mum’s group") || kit.SameName("Jose", "José") {
		t.Error("names that look different match")
	}
}
