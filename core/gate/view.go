package gate

import (
	"context"
	"slices"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
)

// view is the screen that someone last saw or made, and so aims from. The zero
// value is none.
type view struct {
	known bool
	epoch int64
	seen  *sight // nil if they made it, and have not looked since
}

func viewOf(s *sight) view { return view{known: true, epoch: s.epoch, seen: s} }

// changedByOthers refuses an input that is aimed from a screen which someone else has since changed.
func changedByOthers(c caller, ph phone, from view, now *sight) error {
	other, changed := ph.history.OtherSince(from.epoch, c.seat())
	if !from.known || !changed || c.isOperator() || from.seen.same(now) {
		return nil
	}
	return ends(core.Stale, "%s has used the phone since this screen was seen, and it has changed; look again", other)
}

// same reports whether two trees are known to say the same.
func (s *sight) same(now *sight) bool {
	return s != nil && s.Tree != nil && now.Tree != nil && s.app() == now.app() &&
		len(aim.Changes(s.Tree, now.Tree, now.At.Sub(s.At), s.app())) == 0
}

// anotherChat notices what no input of ours did: the person's opening another chat by hand.
func anotherChat(seen, now *sight) error {
	if seen == nil {
		return nil
	}
	if was, is := seen.Tree.Chat(), now.Tree.Chat(); was != "" && is != "" && was != is {
		return ends(core.Stale, "the chat on the screen is no longer %s; look again", quote(was))
	}
	return nil
}

// replay learns from the journal who changed a phone before the runtime started.
func (r *Runtime) replay(ctx context.Context, device string, s *station) {
	const newest = 100
	past, err := r.store.List(context.WithoutCancel(ctx), core.Query{Device: device, Limit: newest})
	if err != nil {
		s.history.Changed("unknown", "someone")
	}
	for _, req := range slices.Backward(past) {
		if c := callerOf(req); req.Ran {
			r.connections.setView(c.seat()+device, view{known: true, epoch: s.history.Changed(c.seat(), c.Name)})
		}
	}
}

const spoiledWarning = "Another input has reached the phone since this was aimed, so the screen may have changed. If it has, this will not run as shown."

// warnSpoiled tells the person of the waiting inputs whose screen is no longer known to be as shown.
func (r *Runtime) warnSpoiled(ctx context.Context, device string) {
	unwarned := func(req core.Request) bool {
		return req.State == core.Pending && req.Device == device && !slices.Contains(req.Warnings, spoiledWarning)
	}
	epoch := r.station(device).history.Epoch()
	for _, seen := range r.queue.matching(unwarned) {
		t := r.queue.ticket(seen.ID)
		if t == nil {
			continue
		}
		// A recovered request has no shot yet, but its target says that it was aimed.
		if s := t.work().shot; s == nil && seen.Target == nil || s != nil && (!s.dependsOnScreen() || s.on.epoch == epoch) {
			continue
		}
		// The recheck holds whether or not this is written.
		_, _ = r.change(ctx, seen.ID, update{actor: runtimeActor, apply: func(req *core.Request) error {
			if !unwarned(*req) || req.Revision != seen.Revision {
				return errMoved
			}
			req.Warnings = append(slices.Clip(req.Warnings), spoiledWarning)
			return nil
		}})
	}
}
