package shell

import (
	"bytes"
	"os"
	"strings"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/charmbracelet/x/ansi"

	"github.com/tapgate/tapgate/tui/internal/graphics"
)

// Program returns the program that runs the console. Bubble Tea sets the
// terminal up and reads it, but each frame is written as soon as it is drawn:
// Bubble Tea's renderer polls, which either delays a key or wakes an idle console.
func (m *Model) Program(more ...tea.ProgramOption) *tea.Program {
	return tea.NewProgram(m.Painter(), append([]tea.ProgramOption{
		tea.WithContext(m.ctx), tea.WithAltScreen(), tea.WithMouseCellMotion(), tea.WithOutput(frameless{os.Stdout}), tea.WithFPS(1),
	}, more...)...)
}

// Painter returns the model that [Model.Program] runs.
func (m *Model) Painter() tea.Model { return &painter{console: m} }

// painter writes the rows of each frame that differ from the terminal's.
type painter struct {
	console *Model
	rows    []string
	pixels  graphics.Layer
	hover   bool
}

func (p *painter) Init() tea.Cmd { return p.console.Init() }

func (p *painter) View() string { return "" }

func (p *painter) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	var changed strings.Builder
	switch msg.(type) {
	case tea.WindowSizeMsg, resumed:
		p.rows = nil
		changed.WriteString(p.pixels.Clear())
	}
	_, next := p.console.Update(msg)
	p.trackMouse(p.console.frame.Hover())
	rows := strings.Split(p.console.View(), "\n")
	for y, row := range rows {
		if y >= len(p.rows) || row != p.rows[y] {
			changed.WriteString(ansi.CursorPosition(1, y+1) + row)
		}
	}
	if p.console.quitting {
		changed.WriteString(p.pixels.Clear())
	} else {
		changed.WriteString(p.pixels.Update(&p.console.frame, p.console.env.Picture))
	}
	p.rows = rows
	if changed.Len() > 0 {
		// With wrapping off, a glyph that the terminal finds wider spoils only its own row.
		p.console.env.Emit(ansi.SetModeSynchronizedOutput + ansi.ResetModeAutoWrap + changed.String() +
			ansi.SetModeAutoWrap + ansi.ResetModeSynchronizedOutput)
	}
	return p, next
}

// trackMouse keeps a passing mouse from waking the screens that do not follow it.
func (p *painter) trackMouse(hover bool) {
	if hover == p.hover {
		return
	}
	p.hover = hover
	if hover {
		p.console.env.Emit(ansi.SetModeMouseAnyEvent)
	} else {
		p.console.env.Emit(ansi.ResetModeMouseAnyEvent + ansi.SetModeMouseButtonEvent)
	}
}

// frameless is a terminal that drops Bubble Tea's own empty frames, which start at home.
type frameless struct{ *os.File }

func (f frameless) Write(p []byte) (int, error) {
	if bytes.HasPrefix(p, []byte(ansi.CursorHomePosition)) {
		return len(p), nil
	}
	return f.File.Write(p)
}
