package calendar

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/plugins/appkit"
	"github.com/tapgate/tapgate/plugins/internal/kit"
)

type changeParams struct {
	eventParams
	Title       string  `json:"title,omitempty" range:"0 200"`
	Start       string  `json:"start,omitempty" jsonschema:"a time keeps the day, and a day keeps the time; the length stays" range:"0 100"`
	End         string  `json:"end,omitempty" jsonschema:"a time, or an all-day event's last day" range:"0 100"`
	AllDay      bool    `json:"all_day,omitempty" jsonschema:"make it an all-day event"`
	Location    *string `json:"location,omitempty" jsonschema:"empty removes it" range:"0 500"`
	Description *string `json:"description,omitempty" jsonschema:"notes; empty removes them" range:"0 4000"`
}

// edit is a change to one of an event's texts.
type edit struct{ name, column, text string }

// edits leaves out the texts that would stay as they are.
func (p changeParams) edits(row adb.Row) (all []edit) {
	if title := appkit.Tidy(p.Title); title != "" {
		all = append(all, edit{"title", "title", title})
	}
	if p.Location != nil {
		all = append(all, edit{"place", "eventLocation", appkit.Tidy(*p.Location)})
	}
	if p.Description != nil {
		all = append(all, edit{"notes", "description", appkit.Tidy(*p.Description)})
	}
	return slices.DeleteFunc(all, func(ed edit) bool { return ed.text == row[ed.column] })
}

func (ed edit) String() string {
	if ed.text == "" {
		return "remove its " + ed.name
	}
	return fmt.Sprintf("set its %s to %s", ed.name, appkit.Quote(ed.text))
}

// span keeps what the parameters leave open: the day, the time of day or the length.
func (p changeParams) span(now time.Time, old span) (when span, err error) {
	start := moment{Time: old.begin, timed: !old.allDay, hasHalf: true}
	if p.Start != "" {
		if start, err = parseWhen(p.Start, now, now); err == nil && !start.dated {
			start, err = parseWhen(p.Start, now, old.begin)
		}
	}
	switch day := start.Time; {
	case err != nil:
		return when, err
	case p.AllDay:
		start = moment{Time: midnight(day, day.Location())}
	case !start.timed && !old.allDay:
		start = moment{Time: time.Date(day.Year(), day.Month(), day.Day(), old.begin.Hour(), old.begin.Minute(), old.begin.Second(), 0, day.Location()), timed: true, hasHalf: true}
	}
	switch {
	case p.End != "" || start.timed == old.allDay:
		return spanFrom(start, p.End, now)
	case old.allDay:
		return span{start.Time, daysAfter(start.Time, old.dayCount()), true}, nil
	}
	return span{start.Time, start.Add(old.end.Sub(old.begin)), false}, nil
}

// checkOrganizer refuses a change that only the organizer's server could make.
func (e stored) checkOrganizer() error {
	organizer := e.row["organizer"]
	if organizer == "" || strings.EqualFold(organizer, e.row["ownerAccount"]) || e.row["guestsCanModify"] == "1" {
		return nil
	}
	return core.Errorf(core.Forbidden, "that event is an invitation, which only its organizer can change")
}

func change(s *appkit.Session, p changeParams) (appkit.Plan, error) {
	now := phoneTime(s)
	e, err := find(s, p.eventParams, now.Location())
	if err != nil {
		return appkit.Plan{}, err
	}
	when, err := p.span(now, e.shown.span)
	edits, moves := p.edits(e.row), !when.same(e.shown.span)
	err = cmp.Or(e.checkOrganizer(), err)
	switch {
	case err != nil:
		return appkit.Plan{}, err
	case moves && e.series: // its rule, and its exceptions, name the old days and times
		return appkit.Plan{}, core.Errorf(core.Invalid, "a whole series cannot be moved; move one occurrence, or ask the person to do it in their calendar app")
	case !moves && len(edits) == 0:
		return appkit.Plan{}, core.Errorf(core.Invalid, "that would change nothing; give a new title, start, end, location or description")
	}
	changes := kit.Map(edits, edit.String)
	if moves {
		changes = slices.Insert(changes, 0, "move it to "+when.String())
	}
	what := fmt.Sprintf("%s: %s", e, strings.Join(changes, "; "))
	plan := e.plan("Change " + what)
	if e.series {
		plan.Details = append(plan.Details, "Occurrences that were changed by themselves stay as they are.")
	}
	if moves && when.end.Before(now) {
		plan.Warnings = append(plan.Warnings, inThePast)
	}
	plan.Context = func() (facts []core.Fact) {
		for _, ed := range edits {
			if old := e.row[ed.column]; old != "" && ed.column != "title" {
				facts = append(facts, core.Fact{Label: "Its " + ed.name + " now", Text: old})
			}
		}
		if moves {
			facts = append(facts, clashes(s, when, e.shown)()...)
		}
		return facts
	}
	plan.Run = func() (core.Result, error) {
		id := e.row["_id"]
		s.Commit(func(ctx context.Context) (err error) { id, err = e.change(ctx, s.Device(), edits, when); return err })
		s.Confirm(func() error {
			row := eventRow(s, id)
			if row == nil || len(p.edits(row)) > 0 || !e.series && (!shownAt(s, id, when) || e.needsException() && e.stillShown(s)) {
				return errors.New("the agenda does not show the change")
			}
			return nil
		})
		if e.series {
			return core.Result{Text: "Changed " + what + ".", Undo: e.restoring(p.eventParams, edits, false)}, nil
		}
		return core.Result{Text: fmt.Sprintf("Changed %s. Its id is %s.", what, id), Undo: e.restoring(eventParams{ID: id}, edits, moves)}, nil
	}
	return plan, nil
}

// restoring is the change that gives the event its present texts and times back, or nil if none can.
func (e stored) restoring(which eventParams, edits []edit, moved bool) *core.Undo {
	back := changeParams{eventParams: which}
	for _, ed := range edits {
		switch was := e.row[ed.column]; ed.column {
		case "eventLocation":
			back.Location = &was
		case "description":
			back.Description = &was
		default:
			back.Title = was
			if was == "" {
				return nil
			}
		}
	}
	const toTheMinute = "2006-01-02 15:04"
	switch was := e.shown.span; {
	case moved && was.allDay:
		back.Start, back.End, back.AllDay = was.begin.Format(time.DateOnly), was.lastDay().Format(time.DateOnly), true
	case moved:
		back.Start, back.End = was.begin.Format(toTheMinute), was.end.Format(toTheMinute)
	}
	return core.UndoBy("calendar.change", back)
}

// change returns the id of the row that holds the changes.
func (e stored) change(ctx context.Context, phone *adb.Device, edits []edit, when span) (string, error) {
	values := kit.Map(edits, func(ed edit) adb.Value { return adb.Text(ed.column, ed.text) })
	if !when.same(e.shown.span) {
		values = append(values, when.values(e.needsException())...)
	}
	if e.needsException() {
		return e.addException(ctx, phone, values...)
	}
	_, err := phone.Update(ctx, eventsURI, e.where(), values)
	return e.row["_id"], err
}
