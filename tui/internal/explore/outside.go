package explore

import (
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
)

// record keeps a capability that the person ran by its name, on whichever screen of the console.
func (s *Screen) record(c door.Capability, ran core.Request) (remark string) {
	if s.recording.tells(ran); s.recording == nil {
		return ""
	}
	if ran.Device != "" && ran.Device != s.device.ID {
		return notRecorded + "it ran on another phone"
	}
	return s.recording.addRequest(c, ran)
}

// tells notes that the person hears of a request by other means than [Screen.reportOutside].
func (r *recording) tells(of core.Request) {
	if r != nil {
		r.told[of.ID] = true
	}
}

// noteOutside hears of what else changes the phone during a recording, such as an agent. A replay would lack it.
func (s *Screen) noteOutside(e door.Event) {
	r := e.Request
	if s.recording == nil || e.Kind != door.RequestChanged || !e.State.Settled() || r.Device != s.device.ID || r.Parent != "" || !r.Ran || r.Risk == core.Read {
		return
	}
	if !s.shown || !s.isOwn(r) {
		s.recording.outside = append(s.recording.outside, *r)
		s.reportOutside()
	}
}

// reportOutside waits until this screen is in front.
func (s *Screen) reportOutside() {
	if s.recording == nil || !s.shown {
		return
	}
	var news []core.Request
	for _, r := range s.recording.outside {
		if !s.recording.told[r.ID] {
			s.recording.tells(r)
			news = append(news, r)
		}
	}
	if s.recording.outside = nil; len(news) > 0 {
		more := page.When(len(news) > 1, fmt.Sprintf(", and %d more", len(news)-1))
		s.env.Fail(fmt.Errorf("not recorded, since it was not done in Explore: %s (by %s)%s", news[0].Summary, news[0].Agent, more))
	}
}

func (s *Screen) isOwn(r *core.Request) bool {
	return r.Channel == core.Console && r.Agent == s.env.State.Status.You.Name
}
