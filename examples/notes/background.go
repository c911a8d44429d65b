package notes

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/tapgate/tapgate/core"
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

// Subscriptions note each request whose outcome somebody should check.
func (p *Plugin) Subscriptions() []core.Subscription {
	return []core.Subscription{{Kind: core.RequestSettled, Handle: func(ctx context.Context, e core.Event) error {
		if e.Request.State != core.Unknown {
			return nil
		}
		_, err := p.started.Load().book.Add(ctx, "tapgate", "Check how request "+e.Request.ID+" ended")
		return err
	}}}
}

// remindOf stores a task, so the reminder survives a restart.
func (s *started) remindOf(ctx context.Context, note Note, after time.Duration) error {
	tasks, err := core.Lookup[core.Tasks](s.Services)
	if err != nil {
		return err
	}
	return tasks.Schedule(ctx, core.TaskSpec{Name: note.ID, Worker: "remind", NotBefore: note.At.Add(after)})
}

// Workers hold the code behind the reminders.
func (p *Plugin) Workers() []core.Worker {
	return []core.Worker{{Name: "remind", Run: func(ctx context.Context, _ *core.Call, task core.TaskSpec) (time.Duration, error) {
		return 0, p.started.Load().remind(ctx, core.Filter{Column: "id", Op: core.Eq, Value: task.Name})
	}}}
}

// remind asks the operator outside any action. If nobody answers, the task backs off and asks again.
func (s *started) remind(ctx context.Context, which core.Filter) error {
	notes, err := s.book.Latest(ctx, 1, which)
	if err != nil || len(notes) == 0 {
		return err
	}
	approvals, err := core.Lookup[core.Approvals](s.Services)
	if err != nil {
		return err
	}
	answer, err := approvals.Ask(ctx, core.YesOrNo(fmt.Sprintf("%s noted %q. Keep the note?", notes[0].Author, notes[0].Text)))
	switch {
	case errors.Is(err, core.Forbidden): // dismissed
		return nil
	case answer == "no":
		_, err = s.book.Remove(ctx, which)
	}
	return err
}
