package external

import (
	"os"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/plugins/external/internal/manifest"
)

func TestTheManualListsEveryMethod(t *testing.T) {
	for name := range methods {
		wantRow(t, "plugin-protocol.md", name)
	}
}

func TestTheManualListsEveryKeyOfAManifest(t *testing.T) {
	for _, part := range []any{manifest.Manifest{}, manifest.Tool{}, manifest.Locator{}} {
		for _, field := range reflect.VisibleFields(reflect.TypeOf(part)) {
			if key, _, _ := strings.Cut(field.Tag.Get("json"), ","); key != "" && key != "-" {
				wantRow(t, "plugin-reference.md", key)
			}
		}
	}
}

// wantRow looks for name in the first column of the page's tables.
func wantRow(t *testing.T, page, name string) {
	t.Helper()
	text, err := os.ReadFile("../../../docs/" + page)
	if err != nil {
		t.Fatal(err)
	}
	if !regexp.MustCompile("(?m)^\\|[^|\n]*`" + regexp.QuoteMeta(name) + "`").Match(text) {
		t.Errorf("docs/%s has no row for %s", page, name)
	}
}
