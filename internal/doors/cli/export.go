package cli

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/adb/screen"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/api"
)

// sample is one line of training data: an action, its screen, and what was decided.
type sample struct {
	ID         string          `json:"id"`
	Timestamp  time.Time       `json:"timestamp"`
	ActionType string          `json:"action_type"`
	Details    json.RawMessage `json:"details"`
	Summary    string          `json:"summary"`
	Risk       core.Risk       `json:"risk"`
	App        string          `json:"app"`
	Target     *core.Target    `json:"target"`
	Agent      string          `json:"agent"`
	Claim      string          `json:"agent_reason"`
	Screenshot []byte          `json:"screenshot"`
	UIDump     *screen.Tree    `json:"ui_dump"`
	Decision   string          `json:"decision"`
	DecidedBy  string          `json:"decided_by"`
	Reason     string          `json:"reason"`
	State      core.State      `json:"state"`
}

func (p *program) exportCommand() *cobra.Command {
	q := core.Query{Oldest: true}
	cmd := &cobra.Command{
		Use:   "export [FILE]",
		Short: "Write requests, their screens and decisions as JSON Lines",
		Args:  arguments("[FILE]"),
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, args []string) error {
			write := func(w io.Writer) error { return export(ctx, o, q, w) }
			if len(args) == 0 || args[0] == "-" {
				return write(p.stdout)
			}
			return replaceFile(args[0], write)
		}),
	}
	queryFlags(cmd, &q)
	return cmd
}

func export(ctx context.Context, o *api.Operator, q core.Query, w io.Writer) error {
	out := bufio.NewWriter(w)
	for r, err := range journal(ctx, o, q) {
		if err != nil {
			return err
		}
		snapshot, err := o.Snapshot(ctx, r.ID)
		if err != nil && !errors.Is(err, core.NotFound) {
			return err
		}
		line, err := marshal(sampleOf(r, snapshot), "", "")
		if err != nil {
			return err
		}
		if _, err := out.Write(append(line, '\n')); err != nil {
			return err
		}
	}
	return out.Flush()
}

func sampleOf(r core.Request, snapshot core.Snapshot) sample {
	s := sample{
		ID: r.ID, Timestamp: r.CreatedAt, ActionType: r.Capability, Details: r.Params, Summary: r.Summary, Risk: r.Risk, App: r.App,
		Target: r.Target, Agent: r.Agent, Claim: r.Reason, Screenshot: snapshot.JPEG, UIDump: snapshot.Tree, Decision: "none", State: r.State,
	}
	if d := r.Decision; d != nil {
		s.Decision, s.DecidedBy, s.Reason = string(core.Denied), d.By, d.Reason
		if d.Kind == core.ByDefault { // its words are a cause, not a name
			s.DecidedBy, s.Reason = string(d.Kind), d.By
		}
		if d.Approved {
			s.Decision = string(core.Approved)
		}
	}
	return s
}

// replaceFile writes a private file, and leaves what was there if that fails.
func replaceFile(path string, write func(io.Writer) error) error {
	if target, err := filepath.EvalSymlinks(path); err == nil {
		path = target
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return errors.New(path + " is not a plain file; name one, or none to write to standard output")
	}
	f, err := os.CreateTemp(filepath.Dir(path), filepath.Base(path)+".*")
	if err != nil {
		return fmt.Errorf("cannot write %s: %w", path, errors.Unwrap(err))
	}
	defer os.Remove(f.Name())
	if err := errors.Join(write(f), f.Close()); err != nil {
		return err
	}
	return os.Rename(f.Name(), path)
}
