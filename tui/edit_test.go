package tui_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	tea "github.com/charmbracelet/bubbletea"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate/gatetest"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/shell"
)

func wantText(t *testing.T, g *gatetest.Gate, r core.Request, want string) {
	t.Helper()
	var got chatParams
	r = g.Until(func(now core.Request) bool { return now.ID == r.ID && now.EditedBy != "" }, r)
	if err := json.Unmarshal(r.Params, &got); err != nil || got.Text != want {
		t.Errorf("the text is %q (%v), want %q", got.Text, err, want)
	}
}

func TestLongTextIsEditedInATextArea(t *testing.T) {
	c := atTill(t, chats{})
	middle := strings.Repeat("and so on ", 12) + "END"
	r := sends(c, "Ana", "Dear Ana,\n"+middle+"\nBen", 0)
	c.Press(keys.Edit).Want("  Dear Ana,  ", "so on END  ", "  Ben  ", "ctrl+g editor")
	c.Key("ctrl+j").Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("P.S.\r支付"), Paste: true})
	c.Key("up", "up").Type("_").Key("up", "up", "up", "up").Type("_").Key("enter")
	wantText(t, c.Gate, r, "Dea_r Ana,\n"+middle+"\nBe_n\nP.S.\n支付")
}

func TestTextIsEditedInThePersonsEditor(t *testing.T) {
	t.Parallel()
	if _, err := exec.LookPath("sh"); err != nil {
		t.Skip("the editor is a shell script")
	}
	for name, tt := range map[string]struct{ script, shown, want string }{
		"a line is added":      {`echo "on Friday" >>"$2"`, "Friday", "See you\non Friday"},
		"saved as on Windows":  {`printf '\357\273\277On\r\nFriday\r\n\r\n' >"$2"`, "Friday", "On\nFriday"},
		"saved as UTF-16":      {`printf '\377\376F\0r\0i\0\351\0' >"$2"`, "Frié", "Frié"},
		"with a tab":           {`printf 'On\tFriday' >"$2"`, `On\tFriday`, "On\tFriday"},
		"the editor gives up":  {`echo Friday >"$2"; exit 1`, "as it was", "See you"},
		"saved in a code page": {`printf 'Caf\351' >"$2"`, "UTF-8", "See you"},
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := t.TempDir()
			editor, record := filepath.Join(dir, "my editor"), filepath.Join(dir, "draft")
			if err := os.WriteFile(editor, []byte(`printf %s "$2" >"$1"; `+tt.script), 0o600); err != nil {
				t.Fatal(err)
			}
			keyboard, typist, err := os.Pipe()
			if err != nil {
				t.Fatal(err)
			}
			t.Cleanup(func() { _, _ = keyboard.Close(), typist.Close() })
			g := tillGate(t, chats{})
			r := g.Propose("chats.send", `{"to":"Ana","text":"See you"}`)
			term := openTerminalWith(t, shell.Options{Operator: g.Operator, Editor: "sh '" + editor + "' '" + record + "'"}, keyboard, "chats  ")
			term.timeTo("ctrl+g", func() { term.Send(tea.KeyMsg{Type: tea.KeyRunes, Runes: []rune("e")}) })
			if term.timeTo(tt.shown, func() { term.Send(tea.KeyMsg{Type: tea.KeyCtrlG}) }); term.rows != 48 {
				t.Errorf("%d rows were drawn again after the editor", term.rows)
			}
			term.Send(tea.KeyMsg{Type: tea.KeyEnter})
			wantText(t, g, r, tt.want)
			draft, _ := os.ReadFile(record)
			if left := os.Remove(string(draft)) == nil; left != (tt.shown == "UTF-8") {
				t.Errorf("the draft %s was left behind: %v", draft, left)
			}
		})
	}
}
