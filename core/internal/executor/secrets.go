package executor

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/internal/aim"
	"github.com/tapgate/tapgate/core/internal/ledger"
	"github.com/tapgate/tapgate/core/internal/secrets"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/base/otp"
)

const maxResultBytes = 16 << 20

// hidden returns all that the run must keep out of what is recorded or shown.
func (x *run) hidden() secrets.Values {
	x.mu.Lock()
	defer x.mu.Unlock()
	return slices.Concat(x.learnt, x.job.hidden)
}

func (x *run) learn(values secrets.Values) {
	x.mu.Lock()
	defer x.mu.Unlock()
	x.learnt = append(x.learnt, values...)
}

// redact records what a step has shown of some values, such as the field that
// text lands in, also in the requests that it is a step of.
func (x *run) redact(ctx context.Context, values secrets.Values) {
	x.learn(values)
	x.e.Vault.Learn(values)
	if x.request == nil || len(values) == 0 {
		return
	}
	err := x.request.change(ctx, func(req *core.Request) error { // a store that cannot be written holds the step up anyway
		if !append(x.hidden(), x.e.Vault.NotIn(x.job.params)...).Record(req, wording(x.job, req)) {
			return ledger.ErrMoved
		}
		return nil
	})
	if err == nil && values.HasPassword() {
		x.e.erase(ctx)
	}
	if parent := x.request.parent; parent != nil {
		parent.redact(ctx, values)
	}
}

// seal keeps a job's real parameters for after a restart, which only an open request that is no step outlasts.
func (e *Executor) seal(ctx context.Context, req core.Request, j *job) error {
	if req.State.Settled() || j.parent != nil {
		return nil
	}
	return e.Vault.Seal(ctx, req, j.params)
}

// erase removes from the store's files what has been deleted or overwritten.
func (e *Executor) erase(ctx context.Context) {
	if eraser, ok := e.Store.(store.Eraser); ok {
		if err := eraser.Erase(ctx); err != nil && ctx.Err() == nil {
			e.Log.Warn("erase deleted data", "error", err)
		}
	}
}

// scrubResult makes a result fit to store: encoded, bounded and free of secrets.
func (x *run) scrubResult(hidden secrets.Values, result core.Result) (core.Result, error) {
	size := len(result.Text) + len(result.LogEntry)
	for _, image := range result.Images {
		size += len(image.Data)
	}
	if result.Data != nil {
		data, err := json.Marshal(result.Data)
		if err != nil {
			return core.Result{}, fmt.Errorf("its result cannot be written as JSON: %w", err)
		}
		size += len(data)
		result.Data = json.RawMessage(data)
	}
	if size > maxResultBytes {
		return core.Result{}, fmt.Errorf("its result takes %d bytes and the limit is 16 MB", size)
	}
	var seen []secrets.Code
	if x.job.Risk == core.Read || len(result.Images) > 0 || strings.Contains(result.Text, otp.Mask) {
		x.mu.Lock()
		seen = x.codes
		x.mu.Unlock()
	}
	x.e.Vault.Withhold(codeReader(x.job), hidden.ScrubResult(&result, seen))
	if x.e.Vault.Given(x.request.id) != "" {
		result.Text = strings.TrimSpace(result.Text + "\n" + secrets.GivenNote)
	}
	return result, nil
}

// codeReader names whom codes are masked for: a session at a phone.
func codeReader(j *job) string { return j.caller.Session() + j.device }

func (h gateHandle) MaskedCodes() []core.MaskedCode { return h.x.e.Vault.Withheld(codeReader(h.x.job)) }

func (h gateHandle) GiveCodes(ctx context.Context, codes []core.MaskedCode) error {
	x := h.x
	ctx, done, err := h.enter(ctx, "give a one-time code")
	if err != nil {
		return err
	}
	defer done()
	lineage := x.lineage()
	return x.permit(ctx, aim.Action{Risk: core.Commit, Summary: "Tell the agent a one-time code"}, func(aim.Action) error {
		return x.e.Vault.Give(codeReader(x.job), lineage[len(lineage)-1].id, codes)
	})
}

func (h gateHandle) HasSecret(capability string, params json.RawMessage) bool {
	entry, err := h.x.e.Plugins.Lookup(capability)
	return err == nil && len(secrets.InParams(core.Capability{Secret: entry.Secret}, params)) > 0
}
