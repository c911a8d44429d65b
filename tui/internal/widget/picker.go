package widget

import (
	"strconv"

	tea "github.com/charmbracelet/bubbletea"
	"github.com/sahilm/fuzzy"

	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
)

// Choice is one thing that a [Picker] offers.
type Choice struct {
	Label    string
	Detail   string
	Tag      string // at the end of the row, such as a key
	Keywords string // found by a search, but not shown
	Pick     func()
}

// Search returns the indexes of the choices that match a query: those whose
// label matches fuzzily, best first, then those with its words elsewhere.
func Search(query string, choices []Choice) []int {
	labels := make([]string, len(choices))
	for i, choice := range choices {
		labels[i] = choice.Label
	}
	var found []int
	listed := make([]bool, len(choices))
	for _, match := range fuzzy.Find(query, labels) {
		found, listed[match.Index] = append(found, match.Index), true
	}
	matches := Matcher(query)
	for i, choice := range choices {
		if !listed[i] && matches(choice.Label, choice.Detail, choice.Keywords) {
			found = append(found, i)
		}
	}
	return found
}

// Picker chooses one of many by fuzzy search.
type Picker struct {
	Title   string
	Choices []Choice
	Start   int // the choice that is selected first
	// OnMove, if set, hears which choice is selected, and of Start again if
	// the picker is cancelled: enough for a preview.
	OnMove func(index int)

	in         *input
	list       List[int]
	labelWidth int
}

// Add offers one more choice.
func (p *Picker) Add(label, detail string, pick func()) {
	p.Choices = append(p.Choices, Choice{Label: label, Detail: detail, Pick: pick})
}

func (p *Picker) start() {
	if p.in != nil {
		return
	}
	p.in = newInput("", "type to search")
	p.list = List[int]{ID: strconv.Itoa, Row: p.row}
	p.list.Set(Search("", p.Choices))
	p.list.Select(strconv.Itoa(p.Start))
	p.list.OnSelect = p.OnMove
	for _, choice := range p.Choices {
		p.labelWidth = max(p.labelWidth, canvas.Width(canvas.Plain(choice.Label)))
	}
}

func (p *Picker) row(c canvas.Canvas, i int) {
	choice := p.Choices[i]
	c = c.Right(0, canvas.Accent.Text(choice.Tag))
	end := c.Text(0, 0, canvas.Plain(choice.Label))
	c.Text(max(end, min(p.labelWidth, c.W/2))+2, 0, canvas.Muted.Text(choice.Detail))
}

// Draw implements [Dialog].
func (p *Picker) Draw(c canvas.Canvas, _ keys.Map, press func(string)) {
	p.start()
	p.list.OnClick = func(int) { press("enter") }
	rows := max(1, min(len(p.Choices), 14))
	field, rest := DialogBox(c, Panel{Title: p.Title, Note: "enter picks · esc cancels"}, rows+1).SplitY(1)
	p.in.draw(field, true)
	p.list.Draw(rest, true)
	if len(p.list.Items()) == 0 {
		Empty(rest, "Nothing matches.")
	}
}

// Key implements [Dialog].
func (p *Picker) Key(key tea.KeyMsg, _ keys.Map) bool {
	p.start()
	switch key.Type {
	case tea.KeyEsc:
		tell(p.OnMove, p.Start)
		return true
	case tea.KeyEnter:
		i, ok := p.list.Selected()
		if ok {
			p.Choices[i].Pick()
		}
		return ok
	case tea.KeyUp, tea.KeyShiftTab, tea.KeyCtrlP:
		p.list.Move(-1)
	case tea.KeyDown, tea.KeyTab, tea.KeyCtrlN:
		p.list.Move(1)
	case tea.KeyPgUp:
		p.list.Move(-p.list.Page())
	case tea.KeyPgDown:
		p.list.Move(p.list.Page())
	default:
		if p.in.key(key) {
			p.list.Set(Search(p.in.Value(), p.Choices))
			p.list.Move(-len(p.Choices))
		}
	}
	return false
}
