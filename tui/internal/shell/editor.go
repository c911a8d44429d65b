package shell

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"runtime"
	"strings"
	"unicode/utf8"

	tea "github.com/charmbracelet/bubbletea"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"
	"mvdan.cc/sh/v3/shell"
)

// maxEdited is the most bytes that are taken back from an editor.
const maxEdited = 64 << 10

// resumed is the message that the console has the terminal back, and what to do first.
type resumed func()

// edit lends the terminal to the person's editor, on a file that only they can read.
func (m *Model) edit(text string, done func(string, error)) {
	cmd, err := editorCommand(m.opts.Editor)
	if err != nil {
		done("", err)
		return
	}
	path, err := writeDraft(text)
	if err != nil {
		done("", fmt.Errorf("the editor cannot be given the text: %w", err))
		return
	}
	cmd.Args, cmd.Stdout = append(cmd.Args, path), os.Stdout
	m.lend = tea.ExecProcess(cmd, func(err error) tea.Msg {
		return resumed(func() {
			if err != nil {
				done("", errors.Join(fmt.Errorf("%s ended with %w, so the text is as it was", cmd.Args[0], err), os.Remove(path)))
				return
			}
			done(takeDraft(path, text))
		})
	})
}

// editorCommand takes a program's path as it stands, and otherwise splits words as a shell does.
func editorCommand(editor string) (*exec.Cmd, error) {
	usual := "vi"
	if runtime.GOOS == "windows" {
		usual = "notepad"
	}
	editor = cmp.Or(strings.TrimSpace(editor), usual)
	cmd := exec.Command(editor)
	if _, err := exec.LookPath(editor); err == nil {
		return cmd, nil
	}
	if words, err := shell.Fields(editor, nil); err == nil && len(words) > 0 {
		if _, err := exec.LookPath(words[0]); err == nil {
			return exec.Command(words[0], words[1:]...), nil
		}
	}
	return nil, fmt.Errorf("the editor %q cannot be found; set EDITOR to one that is installed", editor)
}

func writeDraft(text string) (path string, err error) {
	file, err := os.CreateTemp("", "tapgate-*.txt")
	if err != nil {
		return "", err
	}
	_, err = file.WriteString(text + "\n")
	if err = errors.Join(err, file.Close()); err != nil {
		return "", errors.Join(err, os.Remove(file.Name()))
	}
	return file.Name(), nil
}

// takeDraft reads the file back without what editors add, and removes it. One
// that cannot be used is left, since it holds the person's work.
func takeDraft(path, before string) (string, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(transform.NewReader(file, unicode.BOMOverride(transform.Nop)), maxEdited+1))
	switch err = errors.Join(err, file.Close()); {
	case err != nil:
		return "", err
	case string(data) == before+"\n":
		return before, os.Remove(path)
	case len(data) > maxEdited:
		return "", fmt.Errorf("the text is over %d KB, so it was not taken; it is in %s", maxEdited>>10, path)
	case !utf8.Valid(data):
		return "", fmt.Errorf("the text was not saved as UTF-8, so it was not taken; it is in %s", path)
	}
	text := strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))
	return strings.TrimRight(text, "\n"), os.Remove(path)
}
