package notes

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Heartbeat notes a battery that is running low.
func (p *Plugin) Heartbeat() core.Heartbeat {
	return core.Heartbeat{Every: time.Hour, Risk: core.Read, Headless: true, Run: func(ctx context.Context, call *core.Call) (core.Result, error) {
		s, phone := p.started.Load(), call.Phone.Info()
		if phone.Battery == nil || *phone.Battery >= s.LowBattery {
			return core.Result{Text: "Nothing to note."}, nil
		}
		note, err := s.book.Add(ctx, "heartbeat", fmt.Sprintf("%s is down to %d%%", phone.Name(), *phone.Battery))
		return core.Result{Text: note.Text}, err
	}}
}

const reminder = "reminder"

// remindOf stores a task, so the reminder survives a restart.
func (s *started) remindOf(ctx context.Context, note Note, after time.Duration) error {
	return s.tasks.Schedule(ctx, core.TaskSpec{Name: note.ID, Worker: "remind", NotBefore: note.At.Add(after), Tags: []string{reminder}})
}

// dropReminders cancels those whose notes are gone.
func (s *started) dropReminders(ctx context.Context) error {
	tasks, err := s.tasks.List(ctx, reminder)
	for _, task := range tasks {
		if errors.Is(s.hasNote(ctx, task), errNoNote) {
			err = errors.Join(err, s.tasks.Cancel(ctx, task.Name))
		}
	}
	return err
}

var errNoNote = errors.New("its note is gone")

func (s *started) hasNote(ctx context.Context, task core.TaskSpec) error {
	notes, err := s.book.Latest(ctx, 1, withID(task.Name))
	if err == nil && len(notes) == 0 {
		return errNoNote
	}
	return err
}

// Workers hold the code behind the reminders.
func (p *Plugin) Workers() []core.Worker {
	return []core.Worker{{
		Name: "remind",
		// A reminder that falls due while all is paused waits; a person can ask for any whose note is there.
		ShouldRun:  func(ctx context.Context, _ core.TaskSpec) bool { return !p.started.Load().paused(ctx) },
		CanExecute: func(ctx context.Context, task core.TaskSpec) error { return p.started.Load().hasNote(ctx, task) },
		Run: func(ctx context.Context, _ *core.Call, task core.TaskSpec) (time.Duration, error) {
			return p.started.Load().remind(ctx, task.Name)
		},
	}}
}

func (s *started) paused(ctx context.Context) bool {
	doors, err := core.Lookup[door.Doors](s.Services)
	if err != nil {
		return false
	}
	status, _ := doors.Operator(door.Person{Name: "notes", Role: core.Viewer}).Status(ctx) // in doubt, remind
	return status.Paused
}

// remind asks the operator outside any action. If nobody answers, the task backs off and asks again.
func (s *started) remind(ctx context.Context, id string) (next time.Duration, err error) {
	notes, err := s.book.Latest(ctx, 1, withID(id))
	if err != nil {
		return 0, err
	}
	if len(notes) > 0 {
		approvals, err := core.Lookup[core.Approvals](s.Services)
		if err != nil {
			return 0, err
		}
		answer, err := approvals.Ask(ctx, core.YesOrNo(fmt.Sprintf("%s noted %q. Remind you again in an hour?", notes[0].Author, notes[0].Text)))
		if answer == "yes" || err != nil && !errors.Is(err, core.Forbidden) { // a denial dismisses it
			return time.Hour, err
		}
	}
	return 0, s.tasks.Cancel(ctx, id)
}
