package gate

import (
	"cmp"
	"context"
	"errors"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// Agent returns the agents' door for one connection. It offers no way to decide.
func (r *Runtime) Agent(peer door.Peer) door.Agent {
	if peer.Channel == core.Console || peer.Channel == "" { // only Operator opens that channel
		peer.Channel = core.CLI
	}
	local := r.localAgent(caller{Peer: peer})
	if r.team.Node != nil {
		return teamAgent{local}
	}
	return local
}

func (r *Runtime) localAgent(c caller) agentDoor {
	return agentDoor{proposer{r, c}, r.plugins.Toolbox(c.Peer, r.hides(c))}
}

type agentDoor struct {
	proposer
	door.Toolbox
}

func (a agentDoor) PluginStatus(ctx context.Context, device string) ([]door.Plugin, error) {
	plugins, err := a.Toolbox.PluginStatus(ctx, device)
	return a.r.withCalibration(ctx, a.caller, device, plugins), err
}

func (a agentDoor) Attend(ctx context.Context, ready func()) error {
	r := a.r
	leave := r.connections.attend(a.caller)
	r.watchers.touch(statusNews)
	if ready != nil {
		ready()
	}
	select {
	case <-ctx.Done():
	case <-r.open.Done():
	}
	last := leave()
	r.watchers.touch(statusNews)
	if r.open.Err() != nil {
		return errStopping
	}
	if last {
		r.depart(a.caller)
	}
	return nil
}

// proposer is the part of a door through which requests are made.
type proposer struct {
	r      *Runtime
	caller caller
}

func (p proposer) Propose(ctx context.Context, proposal door.Proposal) (core.Request, error) {
	req, err := p.r.propose(ctx, p.caller, proposal)
	if req.EditedBy == "" { // the text is the caller's own
		req = p.r.revealed(ctx, p.caller, req)
	}
	return p.forProposer(ctx, req), coded(err)
}

// coded gives an error that is no refusal of ours a code, and keeps its whole message.
func coded(err error) error {
	if err == nil || errors.Is(err, context.Canceled) {
		return err
	}
	code := core.Invalid
	if e, ok := errors.AsType[*core.Error](err); ok {
		code = e.Code
	} else if e, ok := errors.AsType[*ending](err); ok && e.state == core.Denied {
		code = core.Forbidden
	} else if errors.Is(err, adb.ErrUnavailable) || errors.Is(err, adb.ErrNoServer) {
		code = core.Unavailable
	}
	return &core.Error{Code: code, Message: err.Error()}
}

// own returns one of the caller's requests. Another agent's does not exist for it.
func (p proposer) own(ctx context.Context, id string) (core.Request, error) {
	req, err := p.r.request(ctx, id)
	if err == nil && !p.caller.owns(req) && !p.caller.isOperator() {
		return core.Request{}, noSuchRequest(id)
	}
	return req, err
}

func (p proposer) Wait(ctx context.Context, w door.Waiting, progress func(string)) (door.Outcome, error) {
	r := p.r
	over := time.After(cmp.Or(w.Hold, r.config().Approval.Wait))
	news, leave := r.queue.awaited.join(w.ID)
	defer leave()
	if t := r.queue.ticket(w.ID); t != nil {
		news = &t.bulletin
	}
	for told, last := "", w.Hold < 0; ; {
		next := news.changed.next()
		req, err := p.own(ctx, w.ID)
		if err != nil || req.State.Settled() || last {
			return door.Outcome{Request: p.forProposer(ctx, req), Operators: r.attending()}, err
		}
		if message := cmp.Or(req.Note, news.latest()); progress != nil && message != told && message != "" {
			progress(message)
			told = message
		}
		select {
		case <-next:
		case <-over:
			last = true
		case <-ctx.Done():
			return door.Outcome{}, ctx.Err()
		case <-r.life.Done():
			return door.Outcome{}, errStopping
		}
	}
}

func (p proposer) Cancel(ctx context.Context, id string) (core.Request, error) {
	if _, err := p.own(ctx, id); err != nil {
		return core.Request{}, err
	}
	withdrawn := ends(core.Cancelled, "%s cancelled it", p.caller.Name)
	req, err := p.r.change(ctx, id, update{actor: p.caller.Name, apply: withdrawn.beforeRunning})
	if !errors.Is(err, core.Conflict) {
		return req, err
	}
	t := p.r.queue.ticket(id)
	if t == nil {
		return p.own(ctx, id)
	}
	t.stop(withdrawn)
	// It had begun to run: say how it really came out.
	outcome, err := p.Wait(ctx, door.Waiting{ID: id, Hold: stopGrace}, nil)
	return outcome.Request, err
}
