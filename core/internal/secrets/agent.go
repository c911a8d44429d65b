package secrets

import "github.com/tapgate/tapgate/core"

// ForAgent returns a request without what is for operators alone.
func ForAgent(req core.Request) core.Request {
	req.Context = nil
	if undo := req.Undo(); undo != nil {
		req.Result = new(*req.Result)
		req.Result.Undo = &core.Undo{Capability: undo.Capability, Params: undo.Params}
	}
	approved := req.Decision != nil && req.Decision.Approved && req.Decision.Kind == core.ByOperator
	if !req.Private || approved || req.State == core.Succeeded {
		return req
	}
	if req.Target != nil {
		req.Why = "" // it quotes the target's words
	}
	req.Summary = "Run " + req.Capability + " (its details are for the person who decides)"
	req.Details, req.Warnings, req.Changes, req.Resolved, req.Target, req.Unrecognised = nil, nil, nil, nil, nil, nil
	req.To, req.Binding = "", ""
	return req
}
