package registry

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/secrets"
)

const (
	maxListed     = 20 // requests in one provider
	denialsRecent = time.Hour
	// lookCapability is the tool whose rules also govern the screen provider.
	lookCapability = "android.look"
)

func (t toolbox) builtinProviders() []*provider {
	builtin := func(name, description string, position int, get func(context.Context, *core.Call) (core.Provided, error)) *provider {
		return &provider{
			Provider: core.Provider{Name: name, Description: description, Position: position, Dynamic: true, Get: get},
			owner:    core.Info{Name: "android"},
		}
	}
	return []*provider{
		builtin("device", "The phone that your calls go to", -100, provideDevice),
		builtin("memories", "What plugins have noted for you from your earlier actions", -50, t.provideMemories),
		builtin("denials", "Your requests that were denied in the last hour, and why", 50, t.provideDenials),
		builtin("waiting", "Your requests that have not ended yet", 60, t.provideWaiting),
		builtin("screen", "The text and controls on the phone's screen", 100, provideScreen),
	}
}

var noPhone = core.Provided{Text: "No phone can be read now: none is ready or chosen, or tapgate is paused."}

func provideDevice(_ context.Context, call *core.Call) (core.Provided, error) {
	if call.Phone == nil {
		return noPhone, nil
	}
	d := call.Phone.Info()
	d.App = "" // which app is in front is the screen's to tell, under the policy
	text := fmt.Sprintf("Phone: %s (%s)", d.Name(), d.ID)
	if d.Android != "" {
		text += ", Android " + d.Android
	}
	if d.Battery != nil {
		text += fmt.Sprintf(", battery %d%%", *d.Battery)
	}
	if d.Locked {
		text += ", locked"
	}
	return core.Provided{Text: text, Values: map[string]string{"device": d.ID, "model": d.Model}, Data: d}, nil
}

func provideScreen(ctx context.Context, call *core.Call) (core.Provided, error) {
	if call.Phone == nil {
		return noPhone, nil
	}
	look, err := call.Phone.Look(ctx, adb.ObserveOptions{Tree: true})
	if err != nil {
		return core.Provided{}, err
	}
	app := look.State.App
	if ruling := call.Explain(lookCapability, app, core.Read); ruling.Effect != core.Allow {
		return core.Provided{Text: "The policy does not let you read this screen without asking."}, nil
	}
	provided := core.Provided{Values: map[string]string{"app": app, "activity": look.State.Activity}}
	if look.Tree == nil {
		provided.Text = fmt.Sprintf("Screen of %s: it cannot be read as text: %v", app, look.TreeErr)
		return provided, nil
	}
	provided.Text = fmt.Sprintf("Screen of %s:\n%s", app, look.Tree.Describe())
	// Its numbers are now the ones that the agent will aim by.
	return provided, call.Phone.Shown(ctx, look, 0)
}

// own is what an agent is told of one of its requests.
type own struct {
	ID      string     `json:"id"`
	State   core.State `json:"state"`
	Summary string     `json:"summary"`
	Remark  string     `json:"remark,omitempty"`
}

func (t toolbox) provideWaiting(ctx context.Context, _ *core.Call) (core.Provided, error) {
	return t.provideRequests(ctx, "Your open requests", time.Time{}, core.Pending, core.Approved, core.Running)
}

func (t toolbox) provideDenials(ctx context.Context, _ *core.Call) (core.Provided, error) {
	return t.provideRequests(ctx, "Recently denied", time.Now().Add(-denialsRecent), core.Denied)
}

func (t toolbox) provideRequests(ctx context.Context, title string, since time.Time, states ...core.State) (core.Provided, error) {
	requests, err := t.ownRequests(ctx, since, states)
	listed, lines := []own{}, []string{}
	for _, req := range requests {
		o := own{ID: req.ID, State: req.State, Summary: req.Summary, Remark: req.Note}
		if req.State == core.Denied && req.Decision != nil {
			o.Remark = req.Decision.Reason
		}
		listed = append(listed, o)
		lines = append(lines, strings.TrimSuffix(fmt.Sprintf("%s (%s, %s): %s", o.Summary, o.ID, o.State, o.Remark), ": "))
	}
	return core.Provided{Text: list(title, lines), Data: listed}, err
}

// ownRequests goes by name and channel: anyone on stdio can take the name of a token's holder.
func (t toolbox) ownRequests(ctx context.Context, since time.Time, states []core.State) (found []core.Request, err error) {
	q := core.Query{Agent: t.peer.Name, States: states, Limit: 5 * maxListed}
	for {
		page, err := t.r.opts.Store.List(ctx, q)
		recent := false
		for _, req := range page {
			if req.UpdatedAt.Before(since) {
				continue
			}
			recent = true
			if req.Agent == t.peer.Name && req.Channel == t.peer.Channel && len(found) < maxListed {
				found = append(found, secrets.ForAgent(req))
			}
		}
		if err != nil || !recent || len(page) < q.Limit || len(found) == maxListed {
			return found, err
		}
		q.After = page[len(page)-1].ID
	}
}

func (t toolbox) provideMemories(ctx context.Context, _ *core.Call) (core.Provided, error) {
	memories, _, err := t.r.memories.Get(ctx, t.peer.Name)
	memories = slices.DeleteFunc(memories, func(m memory) bool { return !m.isFor(t.peer.Channel) })
	var lines []string
	for _, m := range memories {
		lines = append(lines, m.Text)
	}
	return core.Provided{Text: list("Memories", lines), Data: append([]memory{}, memories...)}, err
}

func list(title string, lines []string) string {
	if len(lines) == 0 {
		return title + ": none."
	}
	return title + ":\n- " + strings.Join(lines, "\n- ")
}
