package configedit_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/base/configedit"
)

func TestOnlyTheEntryChanges(t *testing.T) {
	const entry = "  x:\n    package: \"p\"\n    enabled: true\n"
	enable, remove := configedit.Enable("x", "p"), configedit.Remove("x")
	for _, tt := range []struct {
		name          string
		edit          configedit.Edit
		before, after string
	}{
		{"empty", enable, "", "plugins:\n" + entry},
		{"only a comment", enable, "# mine", "# mine\nplugins:\n" + entry},
		{"after a flush list", enable, "policy:\n- {effect: deny}   # no\n\n# end\n", "policy:\n- {effect: deny}   # no\nplugins:\n" + entry + "\n# end\n"},
		{"empty section", enable, "Plugins: # none\nadb: {}\n", "Plugins: # none\n" + entry + "adb: {}\n"},
		{"null section", enable, "plugins: ~ # none\n", "plugins: {\"x\": {\"enabled\": true, \"package\": \"p\"}} # none\n"},
		{"beside another", enable, "plugins:\n  é:\n    a: |\n      # text\n\n# next\nadb:\n", "plugins:\n  é:\n    a: |\n      # text\n" + entry + "\n# next\nadb:\n"},
		{"keeps settings", enable, "plugins:\n  X: {é: 1, package: 'o''ld', enabled: no} # mine\n", "plugins:\n  X: {é: 1, package: \"p\", enabled: true} # mine\n"},
		{"Windows", enable, "\ufeffadb: {}\r\n", "\ufeffadb: {}\r\n" + strings.ReplaceAll("plugins:\n"+entry, "\n", "\r\n")},
		{"JSON", enable, "{\n\t\"plugins\": {}\n}\n", "{\n\t\"plugins\": {\"x\": {\"enabled\": true, \"package\": \"p\"}}\n}\n"},
		{"remove block", remove, "plugins:\n" + entry + "  # about y\n  y: {}\n", "plugins:\n  # about y\n  y: {}\n"},
		{"remove first", remove, `{"plugins": {"x": {"a": "}"}, "y": {}}}`, `{"plugins": {"y": {}}}`},
		{"remove last", remove, "{\"plugins\": {\n \"y\": {},\n \"x\": {\"a\": {\"b\": \"}\"}}\n}, \"adb\": {}}", "{\"plugins\": {\n \"y\": {}\n}, \"adb\": {}}"},
		{"would change an alias", enable, "plugins:\n  x: &a {package: old}\n  y: *a\n", ""},
		{"would break an alias", remove, "plugins:\n  x: &a {package: old}\n  y: *a\n", ""},
		{"broken already", enable, "plugin: {}\n", ""},
		{"UTF-16", enable, "\xff\xfea\x00d\x00b\x00:\x00\n\x00", ""},
	} {
		t.Run(tt.name, func(t *testing.T) {
			dir := t.TempDir()
			file, link := filepath.Join(dir, "real.yaml"), filepath.Join(dir, "config.yaml")
			if os.WriteFile(file, []byte(tt.before), 0o600) != nil || os.Chmod(file, 0o640) != nil || os.Symlink(file, link) != nil {
				t.Fatal("cannot write the config")
			}
			saved, err := configedit.Apply(link, filepath.Join(dir, "lock"), tt.edit, true)
			got, _ := os.ReadFile(file)
			if tt.after == "" {
				if err == nil || string(got) != tt.before {
					t.Fatalf("got %q and the error %v, want a refusal and no change", got, err)
				}
				return
			}
			old, _ := os.ReadFile(saved)
			info, _ := os.Stat(file)
			if err != nil || string(got) != tt.after || string(old) != tt.before || info.Mode() != 0o640 {
				t.Errorf("got %q (%v), the backup %q and the error %v\nwant %q", got, info.Mode(), old, err, tt.after)
			}
		})
	}
}
