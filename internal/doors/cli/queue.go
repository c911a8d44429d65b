package cli

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/api"
)

var waitingRequests = core.Query{States: []core.State{core.Pending}, Oldest: true}

func (p *program) queueCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "queue",
		Short: "List the requests that wait for a person",
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
			requests, err := o.Requests(ctx, waitingRequests)
			if err != nil {
				return err
			}
			p.markSeen(requests...)
			return printList(p, requests, "Nothing is waiting.", []string{"ID", "RISK", "AGENT", "DEVICE", "EXPIRES", "SUMMARY"},
				func(r core.Request) []string {
					if r.Unrecognised != nil {
						r.Summary += " (not recognised)"
					}
					if r.Revision > 1 {
						r.Summary += fmt.Sprintf(" (revision %d: %s)", r.Revision, revised(r))
					}
					return []string{r.ID, string(r.Risk), r.Agent, r.Device, left(r.ExpiresAt), r.Summary}
				})
		}),
	}
}

func (p *program) showCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "show ID",
		Short:             "Show one request in full",
		Args:              arguments("ID"),
		ValidArgsFunction: p.completeWaiting,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			r, err := o.Request(ctx, args[0])
			if err != nil {
				return err
			}
			p.markSeen(r)
			shown := r
			if snapshot, err := o.Snapshot(ctx, r.ID); err == nil { // not every request has a screen
				for _, draft := range r.Drafts(snapshot.Tree) {
					shown.Details = append(slices.Clip(shown.Details), `with the text "`+draft+`"`)
				}
			}
			return p.print(r, describeRequest(shown))
		}),
	}
}

func (p *program) completeWaiting(cmd *cobra.Command, args []string, _ string) (ids []string, _ cobra.ShellCompDirective) {
	if o, err := p.runningOperator(); err == nil && len(args) == 0 {
		requests, _ := o.Requests(cmd.Context(), waitingRequests) // with no runtime there is nothing to offer
		for _, r := range requests {
			ids = append(ids, cobra.CompletionWithDesc(r.ID, printable.Line(r.Summary)))
		}
	}
	return ids, cobra.ShellCompDirectiveNoFileComp
}

func describeRequest(r core.Request) string {
	var f facts
	var known []string
	f.add("Request", fmt.Sprintf("%s, revision %d", r.ID, r.Revision))
	f.add("State", string(r.State), r.Note)
	f.add("Summary", append([]string{r.Summary}, r.Details...)...)
	f.add("Risk", string(r.Risk))
	f.add("Asks because", r.Why)
	if r.Unrecognised != nil && r.State == core.Pending {
		f.add("Not recognised", calibrate.Describe(*r.Unrecognised), "If it only navigates, approve with --harmless.")
	}
	f.add("Warning", r.Warnings...)
	for _, fact := range r.Context {
		known = append(known, fact.Label+": "+fact.Text)
	}
	f.add("Context", known...)
	f.add("Changed", describeChanges(r.Changes)...)
	f.add("Answers", r.Options...)
	f.add("Capability", r.Capability+" "+string(r.Params))
	f.add("Edited by", r.EditedBy)
	f.add("As proposed", string(r.Proposed))
	f.add("Inputs", r.Inputs...)
	f.add("Step of", r.Parent)
	f.add("Retry of", r.RetryOf)
	f.add("Undoes", r.UndoOf)
	f.add("Proposed by", r.ProposedBy)
	if undo := r.Undo(); undo != nil {
		f.add("To undo it", undo.Summary, "tapgate undo "+r.ID)
	}
	f.add("Device", r.Device)
	f.add("App", r.App)
	if t := r.Target; t != nil {
		f.add("Target", fmt.Sprintf("%q %s at %s", t.Label, t.Bounds, t.Point))
	}
	f.add("Agent", fmt.Sprintf("%s, by %s, at %s", r.Agent, r.Channel, when(r.CreatedAt)))
	f.add("Agent says", r.Reason)
	if r.State == core.Pending {
		f.add("Expires in", left(r.ExpiresAt))
	}
	if d := r.Decision; d != nil {
		f.add("Decision", describeDecision(d)+", at "+when(d.At), d.Answer, d.Reason)
	}
	if r.State.Settled() && r.State != core.Succeeded {
		f.add("Error", r.Error)
		f.add("Anything ran", strconv.FormatBool(r.Ran))
	}
	if r.Result == nil {
		return f.String()
	}
	if n := len(r.Result.Images); n > 0 {
		f.add("Images", fmt.Sprintf("%d, which --json prints", n))
	}
	return f.String() + "\n" + describeResult(r.Result)
}

func describeDecision(d *core.Decision) string {
	verb := "denied"
	if d.Approved {
		verb = "approved"
	}
	if d.Kind == core.ByDefault { // its words are a cause, not a name
		return verb + " (" + d.By + ")"
	}
	return verb + " by " + d.By
}

func describeResult(result *core.Result) string {
	if result.Text != "" || result.Data == nil {
		return result.Text
	}
	data, _ := marshal(result.Data, "", "  ") // it came from JSON
	return string(data)
}

func describeChanges(changes []screen.Change) (lines []string) {
	for _, c := range changes {
		if c.Kind == screen.Changed {
			lines = append(lines, fmt.Sprintf("%q is now %q", c.Before, c.After))
		} else {
			lines = append(lines, fmt.Sprintf("%q was %s", c.Before+c.After, c.Kind))
		}
	}
	return lines
}

// revised says why a request is past its first revision.
func revised(r core.Request) string {
	switch {
	case len(r.Changes) > 0:
		return strings.Join(describeChanges(r.Changes), "; ")
	case r.EditedBy != "":
		return "edited by " + r.EditedBy
	}
	return r.Why
}
