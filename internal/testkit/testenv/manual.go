package testenv

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// Generated holds the end of a page under docs to want, or rewrites it if update is set.
// That part follows a comment in the page, which names the command that rewrites it.
func Generated(t testing.TB, page, want string, update bool) {
	t.Helper()
	path := filepath.Join(Root(), "docs", page)
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	const opening, closing = "<!-- The rest is generated: ", " -->\n"
	prose, rest, _ := strings.Cut(strings.ReplaceAll(string(text), "\r\n", "\n"), opening)
	command, written, found := strings.Cut(rest, closing)
	switch {
	case !found:
		t.Fatalf("docs/%s does not say where its generated part begins", page)
	case update:
		if err := os.WriteFile(path, []byte(prose+opening+command+closing+want), 0o600); err != nil {
			t.Fatal(err)
		}
	case written != want:
		t.Errorf("docs/%s has drifted from the code; run: %s", page, command)
	}
}
