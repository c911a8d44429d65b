package registry

import (
	"context"
	"fmt"
	"strings"

	"github.com/tapgate/tapgate/core"
)

// models is the [core.Models] service. It never falls back on a second
// handler, which would send the phone's screen to a company that was not chosen.
type models struct{ plugins *catalog }

func (m models) Complete(ctx context.Context, kind core.ModelKind, prompt core.Prompt) (core.Message, error) {
	owner, handler, err := m.choose(kind)
	if err != nil {
		return core.Message{}, err
	}
	reply, err := guard(ctx, owner.log(), workLimit, func(ctx context.Context) (core.Message, error) { return handler.Complete(ctx, prompt) })
	if err != nil {
		return core.Message{}, fmt.Errorf("%s: %w", owner.info.Name, err)
	}
	reply.FromModel = true
	return reply, nil
}

// choose returns the handler of highest priority, or says what each plugin with models is waiting for.
func (m models) choose(kind core.ModelKind) (owner *loaded, best core.ModelHandler, err error) {
	var remedies strings.Builder
	for _, s := range m.plugins.all() {
		p, err := s.state()
		if err != nil {
			if _, owns := s.plugin.(core.ModelOwner); owns {
				fmt.Fprintf(&remedies, "; %s: %v", s.config.Name, err)
			}
			continue
		}
		for _, handler := range p.models {
			if handler.Kind == kind && (owner == nil || handler.Priority > best.Priority) {
				owner, best = p, handler
			}
		}
	}
	if owner == nil {
		return nil, best, core.Errorf(core.Unavailable, "no %s model is connected%s", kind, &remedies)
	}
	return owner, best, nil
}
