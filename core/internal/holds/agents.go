package holds

import (
	"context"
	"time"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/session"
)

// AgentPause holds an agent by its name, so that a new connection does not escape it.
type AgentPause struct {
	Agent string `json:"agent"`
	By    string `json:"by"`
}

// PausedAgents lists the pauses of single agents.
func (h *Holds) PausedAgents(ctx context.Context) ([]AgentPause, error) { return h.paused.All(ctx) }

// PauseAgent holds an agent's requests, or lets them go on.
func (h *Holds) PauseAgent(ctx context.Context, by, agent string, paused bool) (err error) {
	note := "paused the agent "
	if paused {
		err = h.paused.Set(ctx, agent, AgentPause{agent, by}, time.Time{})
	} else {
		note, err = "resumed the agent ", h.paused.Delete(ctx, agent)
	}
	if err != nil {
		return err
	}
	return h.journal.Note(ctx, by, note+agent)
}

func (h *Holds) checkAgent(ctx context.Context, c session.Caller) error {
	if pause, paused, err := h.paused.Get(ctx, c.Name); err != nil {
		return Unreadable(err)
	} else if paused {
		return &Hold{Note: pause.By + " has paused this agent; it runs when they let it go on", Yields: true, Lasting: true}
	}
	return nil
}

// Disconnect shuts one connection out for as long as its session could last.
func (h *Holds) Disconnect(ctx context.Context, by string, c session.Caller) error {
	return h.disconnected.Set(ctx, c.Key(), by, ledger.Now().Add(session.Life))
}

// Disconnected refuses a connection that has been shut out. A store that cannot say so takes no request either.
func (h *Holds) Disconnected(ctx context.Context, c session.Caller) error {
	if c.IsOperator() {
		return nil
	}
	if by, found, _ := h.disconnected.Get(ctx, c.Key()); found {
		return core.Errorf(core.Forbidden, "%s disconnected you from the phone; stop, and tell the person", by)
	}
	return nil
}
