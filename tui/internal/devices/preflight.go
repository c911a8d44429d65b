package devices

import (
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/tui/internal/canvas"
	"github.com/tapgate/tapgate/tui/internal/keys"
	"github.com/tapgate/tapgate/tui/internal/request"
	"github.com/tapgate/tapgate/tui/internal/widget"
)

// preflight is the last run of android.preflight on a phone.
type preflight struct {
	running bool
	err     error
	at      time.Time
	found   struct {
		Ready  bool
		Checks []struct{ Name, Status, Detail, Remedy string }
	}
}

var grades = map[string]canvas.Span{
	"ok": canvas.Success.Text("✓"), "warn": canvas.Warning.Strong("!"), "fail": canvas.Danger.Strong("✗"),
}

func (s *Screen) runPreflight(d core.Device) {
	p := &preflight{running: true}
	s.preflights[d.ID] = p
	s.closeLog()
	s.facts.Rewind()
	request.Run(s.env, d.ID, "android.preflight", struct{}{}, func(r core.Request, err error) {
		p.running, p.at, p.err = false, r.UpdatedAt, err
		if err == nil && r.Result != nil {
			p.err = r.Result.Decode(&p.found)
		}
	})
}

func (s *Screen) describePreflight(d core.Device) (text widget.Text) {
	p := s.preflights[d.ID]
	switch {
	case p == nil:
		return widget.Say(s.env.Key(keys.Preflight), canvas.Plain(" checks that this phone can be read and driven. It changes nothing."))
	case p.running:
		return widget.Say(canvas.Muted.Text("Checking…"))
	case p.err != nil:
		return widget.Say(canvas.Danger.Text("✗ " + p.err.Error()))
	}
	verdict := canvas.Danger.Strong("Not ready")
	if p.found.Ready {
		verdict = canvas.Success.Strong("Ready for agents")
	}
	text.Add(verdict, canvas.Muted.Text(" at "+p.at.Local().Format(time.TimeOnly)))
	for _, check := range p.found.Checks {
		lead, words := grades[check.Status], canvas.Line{canvas.Plain(check.Detail)}
		lead.Text += fmt.Sprintf(" %-13s ", check.Name)
		if check.Remedy != "" {
			words = append(words, canvas.Warning.Text(" → "+check.Remedy))
		}
		text.Item(lead, words...)
	}
	return text
}
