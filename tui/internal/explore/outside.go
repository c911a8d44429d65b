package explore

import (
	"fmt"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/tui/internal/page"
)

// addRun keeps a capability that the person ran by its name, on whichever screen of the console.
func (rec *recorder) addRun(c door.Capability, ran core.Request) (remark string) {
	rec.recording.markReported(ran)
	if rec.recording == nil {
		return ""
	}
	if ran.Device != "" && ran.Device != rec.device.ID {
		return notRecorded + "it ran on another phone"
	}
	return rec.recording.addRequest(c, ran)
}

// markReported notes that the person hears of a request by other means than [recorder.reportOutside].
func (r *recording) markReported(of core.Request) {
	if r != nil {
		r.reported[of.ID] = true
	}
}

// noteOutside hears of what else changes the phone during a recording, such as an agent. A replay would lack it.
func (rec *recorder) noteOutside(e door.Event) {
	r := e.Request
	if rec.recording == nil || e.Kind != door.RequestChanged || !e.State.Settled() || r.Device != rec.device.ID || r.Parent != "" || !r.Ran || r.Risk == core.Read {
		return
	}
	if !rec.shown || !rec.env.State.IsOwn(r) {
		rec.recording.outside = append(rec.recording.outside, *r)
		rec.reportOutside()
	}
}

// reportOutside waits until this screen is in front.
func (rec *recorder) reportOutside() {
	if rec.recording == nil || !rec.shown {
		return
	}
	var news []core.Request
	for _, r := range rec.recording.outside {
		if !rec.recording.reported[r.ID] {
			rec.recording.markReported(r)
			news = append(news, r)
		}
	}
	rec.recording.outside = nil
	if len(news) > 0 {
		more := page.When(len(news) > 1, fmt.Sprintf(", and %d more", len(news)-1))
		rec.env.Fail(fmt.Errorf("not recorded, since it was not done in Explore: %s (by %s)%s", news[0].Summary, news[0].Agent, more))
	}
}
