package digest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/digest"
)

func noTools(door.Capability) string { return "" }

func plugin(name string, capabilities int) door.Plugin {
	p := door.Plugin{Info: core.Info{Name: name, Description: strings.Repeat("é", 200), Instructions: strings.Repeat("ü", 9000) + "The end."}}
	for i := range capabilities {
		p.Capabilities = append(p.Capabilities, door.Capability{Name: fmt.Sprint(name, ".action_", i), Description: strings.Repeat("d", 900), Relevance: 1})
	}
	return p
}

func TestAnIndexFitsHoweverManyPluginsThereAre(t *testing.T) {
	for count, want := range map[int]string{1: "action_9()", 16: `"action_9"`, 100: `"p99"`, 500: "more plugins"} {
		var all []door.Plugin
		for i := range count {
			all = append(all, plugin(fmt.Sprint("p", i), 10))
		}
		if got := digest.JSON(digest.Index(all, noTools)); len(got) > digest.IndexSize || !strings.Contains(got, want) {
			t.Errorf("%d plugins take %d bytes, and should hold %s: %s", count, len(got), want, got)
		}
	}
}

func TestLongInstructionsComeWholeOnlyByThePluginsName(t *testing.T) {
	for _, capabilities := range []int{5, 500} {
		all := []door.Plugin{plugin("big", capabilities)}
		if got := digest.JSON(digest.Search("action", all, all, noTools)); len(got) > digest.SearchSize || !strings.Contains(got, "query big") {
			t.Errorf("a search gave %d bytes: %s", len(got), got)
		}
		if got := digest.Search(" Big", all, all, noTools)[0].Instructions; got != all[0].Instructions {
			t.Errorf("its name gave %d bytes of instructions", len(got))
		}
	}
}

func TestTextLosesOnlyWhatTheDataSays(t *testing.T) {
	rows := []map[string]any{{"a": 1, "b": "<x>"}, {"a": 2}}
	for _, tt := range []struct {
		result core.Result
		want   string
	}{
		{core.Result{Text: "Rows: 2\n{\"b\":\"<x>\", \"a\":1}\n{\"a\":2}\nA note.", Data: rows}, "Rows: 2\nA note."},
		{core.Result{Text: `{"a":2}`, Data: rows[1]}, ""},
		{core.Result{Text: `{"a":3}`, Data: rows}, `{"a":3}`},
		{core.Result{Text: "null"}, "null"},
	} {
		if got := digest.Text(tt.result); got != tt.want {
			t.Errorf("%q became %q, want %q", tt.result.Text, got, tt.want)
		}
	}
}
