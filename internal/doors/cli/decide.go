package cli

import (
	"context"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"strconv"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/calibrate"
	"github.com/tapgate/tapgate/internal/doors/api"
)

func (p *program) approveCommand() *cobra.Command {
	v := door.Verdict{Approve: true}
	var always bool
	cmd := &cobra.Command{
		Use:   "approve ID",
		Short: "Approve a request",
		Long: `Approves a request as you last saw it. One that has changed since is shown, and
not approved until you repeat the command.`,
		Example:           "  tapgate approve k3x9w2m7qa --grant 15m\n  tapgate approve k3x9w2m7qa --always",
		Args:              arguments("ID"),
		ValidArgsFunction: p.completeWaiting,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) (err error) {
			if v.AllApps && v.Grant == 0 {
				return usagef("--all-apps needs --grant")
			}
			if always && (v.Grant > 0 || v.Harmless || v.Answer+v.Reason != "") {
				return usagef("--always goes with no other flag than --revision")
			}
			v.ID = args[0]
			if v.Revision == 0 {
				if v.Revision, err = p.seenRevision(ctx, o, v.ID); err != nil {
					return err
				}
			}
			if always {
				return p.allowAlways(ctx, o, door.Allowing{ID: v.ID, Revision: v.Revision})
			}
			return p.decide(ctx, o, v, "Approved")
		}),
	}
	durationFlag(cmd, &v.Grant, "grant", "also let this agent act in this app, on this phone, for this `LONG`")
	cmd.Flags().BoolVar(&v.AllApps, "all-apps", false, "make the grant cover every app that is not denied")
	cmd.Flags().BoolVar(&always, "always", false, "also write the narrowest rule that allows it to the config")
	cmd.Flags().BoolVar(&v.Harmless, "harmless", false, "also remember that its control, which was not recognised, only navigates")
	cmd.Flags().StringVar(&v.Answer, "answer", "", "the `OPTION` to choose, if the request is a question")
	cmd.Flags().StringVar(&v.Reason, "reason", "", "`TEXT` for the agent and the journal")
	countFlag(cmd, &v.Revision, "revision", 1, "approve only if it is at revision `N`")
	return cmd
}

func (p *program) denyCommand() *cobra.Command {
	var v door.Verdict
	cmd := &cobra.Command{
		Use:               "deny ID",
		Short:             "Deny a request",
		Args:              arguments("ID"),
		ValidArgsFunction: p.completeWaiting,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			v.ID = args[0]
			return p.decide(ctx, o, v, "Denied")
		}),
	}
	cmd.Flags().StringVar(&v.Reason, "reason", "", "`TEXT` for the agent and the journal")
	return cmd
}

func (p *program) reviseCommand() *cobra.Command {
	return &cobra.Command{
		Use:               "revise ID CHANGE",
		Short:             "Send a request back, for its agent to change and propose again",
		Example:           `  tapgate revise k3x9w2m7qa "say Friday instead"`,
		Args:              arguments("ID", "CHANGE"),
		ValidArgsFunction: p.completeWaiting,
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			return p.decide(ctx, o, door.Verdict{ID: args[0], Revise: true, Reason: args[1]}, "Sent back")
		}),
	}
}

func (p *program) decide(ctx context.Context, o *api.Operator, v door.Verdict, done string) error {
	r, err := o.Decide(ctx, v)
	if err != nil {
		return err
	}
	if r.Revision > 1 {
		_ = os.Remove(p.seenFile(r.ID))
	}
	text := fmt.Sprintf("%s %s: %s", done, r.ID, printable.Line(r.Summary))
	if v.Harmless && r.Unrecognised != nil {
		text += "\nA " + calibrate.Describe(*r.Unrecognised) + " is now an act; `tapgate harmless` lists such controls."
	}
	if v.Grant > 0 {
		text += fmt.Sprintf("\n%s may act without asking for %s; `tapgate grants` shows where.", printable.Line(r.Agent), v.Grant)
	}
	return p.print(r, text)
}

// seenRevision returns the revision to approve: the first, or a later one that a command has shown.
func (p *program) seenRevision(ctx context.Context, o *api.Operator, id string) (int, error) {
	r, err := o.Request(ctx, id)
	if err != nil || r.Revision == 1 || r.State != core.Pending {
		return r.Revision, err
	}
	if seen, _ := os.ReadFile(p.seenFile(r.ID)); string(seen) == strconv.Itoa(r.Revision) {
		return r.Revision, nil
	}
	p.markSeen(r)
	return 0, fmt.Errorf("request %s has changed, and was not approved:\n\n%s\nTo approve it as it now stands, repeat the command or add --revision %d",
		r.ID, describeRequest(r), r.Revision)
}

// markSeen remembers which revised requests were shown. If it cannot, approving one takes --revision.
func (p *program) markSeen(requests ...core.Request) {
	for _, r := range requests {
		if r.State == core.Pending && r.Revision > 1 {
			path := p.seenFile(r.ID)
			_ = os.MkdirAll(filepath.Dir(path), 0o700)
			_ = os.WriteFile(path, []byte(strconv.Itoa(r.Revision)), 0o600)
		}
	}
}

// seenFile is empty, and so names no file, if there is no home folder.
func (p *program) seenFile(id string) string {
	home, err := p.home()
	if err != nil {
		return ""
	}
	return filepath.Join(string(home), "seen", url.QueryEscape(id)+".revision")
}

func (p *program) pauseCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "pause",
		Short: "Pause all agents at once, even across a restart",
		RunE:  p.setPaused(true, "Paused. Nothing runs until `tapgate resume`."),
	}
}

func (p *program) resumeCommand() *cobra.Command {
	return &cobra.Command{Use: "resume", Short: "Let agents go on after a pause", RunE: p.setPaused(false, "Resumed.")}
}

func (p *program) setPaused(paused bool, done string) runFunc {
	return p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
		if err := o.Pause(ctx, paused); err != nil {
			return err
		}
		if status, err := o.Status(ctx); err == nil { // such as a pause that the store has yet to take
			for _, problem := range status.Problems {
				p.note("%s", problem)
			}
		}
		return p.print(map[string]bool{"paused": paused}, done)
	})
}
