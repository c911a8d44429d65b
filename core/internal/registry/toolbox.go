package registry

import (
	"cmp"
	"context"
	"log/slog"
	"slices"
	"sync"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// toolbox is one agent's view of the plugins.
type toolbox struct {
	r      *Registry
	peer   door.Peer
	hidden func(*Entry) bool
}

// Toolbox returns an agent's view. hidden picks the capabilities that it is wholly denied.
func (r *Registry) Toolbox(peer door.Peer, hidden func(*Entry) bool) door.Toolbox {
	return toolbox{r, peer, hidden}
}

func (t toolbox) visible(p *loaded) []*Entry {
	return slices.DeleteFunc(slices.Clone(p.entries), t.hidden)
}

// plugins leaves out those that are denied to the agent in every capability.
func (t toolbox) plugins() []*loaded {
	return slices.DeleteFunc(t.r.running(), func(p *loaded) bool { return len(p.entries) > 0 && len(t.visible(p)) == 0 })
}

func (t toolbox) Skills(_ context.Context, query string) ([]door.Plugin, error) {
	words := queryWords(query)
	plugins, best := []door.Plugin{}, map[string]int{}
	for _, p := range t.plugins() {
		entries, scores := t.visible(p), map[*Entry]int{}
		if len(words) > 0 {
			for _, e := range entries {
				scores[e] = relevance(e, words)
			}
			entries = slices.DeleteFunc(entries, func(e *Entry) bool { return scores[e] == 0 })
			if len(entries) == 0 {
				continue
			}
			slices.SortStableFunc(entries, func(a, b *Entry) int { return cmp.Compare(scores[b], scores[a]) })
			best[p.info.Name] = scores[entries[0]]
		}
		plugin := p.describe(entries)
		for i, e := range entries {
			plugin.Capabilities[i].Relevance = scores[e]
		}
		plugins = append(plugins, plugin)
	}
	slices.SortStableFunc(plugins, func(a, b door.Plugin) int { return cmp.Compare(best[b.Name], best[a.Name]) })
	return plugins, nil
}

func (t toolbox) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	running := t.plugins()
	plugins := make([]door.Plugin, len(running))
	var group sync.WaitGroup
	for i, p := range running {
		entries := t.visible(p)
		plugins[i] = p.describe(entries)
		group.Go(func() { plugins[i].Status = p.status(ctx, t.r.opts.Host, entries, t.peer, device) })
	}
	group.Wait()
	return plugins, ctx.Err()
}

func (t toolbox) Cycle(ctx context.Context, c door.Cycling) (core.Request, error) {
	p, err := t.r.plugin(c.Plugin)
	if err != nil {
		return core.Request{}, err
	}
	if p.heartbeat.Run == nil {
		return core.Request{}, core.Errorf(core.NotFound, "the plugin %s has no heartbeat; nothing ran", c.Plugin)
	}
	return t.r.opts.Host.Agent(t.peer).Propose(ctx, door.Proposal{
		Capability: c.Plugin + "." + heartbeatName, Device: c.Device, Reason: c.Reason, IdempotencyKey: c.IdempotencyKey,
	})
}

// status asks a plugin how it is. One that cannot say is not ready.
func (p *loaded) status(ctx context.Context, host Host, entries []*Entry, peer door.Peer, device string) *core.Status {
	status := core.Status{Ready: true}
	if reporter, ok := p.plugin.(core.StatusReporter); ok {
		var err error
		if status, err = peek(ctx, host, p.base, peer, p.info, device, reporter.Status); err != nil {
			status = core.Status{Message: err.Error()}
		}
	}
	status.RateLimits = slices.Clip(status.RateLimits)
	for _, e := range entries {
		if allowance, limited := host.Allowance(ctx, e.Name, e.RateLimit); limited {
			allowance.Capability = e.Name
			status.RateLimits = append(status.RateLimits, allowance)
		}
	}
	return &status
}

// peek runs a plugin's code with a read-only call.
func peek[T any](ctx context.Context, host Host, log *slog.Logger, peer door.Peer, info core.Info, device string,
	f func(context.Context, *core.Call) (T, error),
) (T, error) {
	values := make(chan T, 1)
	err := host.Peek(ctx, peer, info, device, func(ctx context.Context, call *core.Call) error {
		value, err := guard(ctx, log, peekLimit, func(ctx context.Context) (T, error) { return f(ctx, call) })
		values <- value
		return err
	})
	if err != nil {
		var none T
		return none, err
	}
	return <-values, nil
}
