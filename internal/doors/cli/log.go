package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"iter"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/store"
	"github.com/tapgate/tapgate/internal/doors/api"
)

const (
	tableRows = 50
	pageSize  = 500
)

func (p *program) logCommand() *cobra.Command {
	var q core.Query
	var seen bool
	cmd := &cobra.Command{
		Use:   "log",
		Short: "Search, verify or export the journal",
		Long: fmt.Sprintf("Lists requests, newest first: the last %d or, with --json, all.\n\n", tableRows) +
			"With --since, it sums up by agent what waits, what was sent or changed, and what\nfailed, expired or is unknown. Reads and routine acts are only counted.",
		Example: "  tapgate log --since 2h\n  tapgate log --since last --seen\n  tapgate log --state denied --agent claude-code\n  tapgate log --search \"team a\" --json",
	}
	cmd.RunE = p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
		defer p.notePruned(ctx, o)
		if cmd.Flags().Changed("since") {
			if cmd.Flags().Changed("limit") || p.json {
				q.Limit = cmp.Or(q.Limit, math.MaxInt32)
			}
			q.Limit = cmp.Or(q.Limit, recapRows)
			return p.printRecap(ctx, o, q, seen)
		}
		if p.json {
			return p.printArray(journal(ctx, o, q))
		}
		if !cmd.Flags().Changed("limit") {
			q.Limit = tableRows
		}
		requests, err := o.Requests(ctx, q)
		if err != nil {
			return err
		}
		return printList(p, requests, "No requests.", []string{"TIME", "ID", "STATE", "RISK", "AGENT", "DECIDED BY", "SUMMARY"},
			func(r core.Request) []string {
				return []string{when(r.CreatedAt), r.ID, string(r.State), string(r.Risk), r.Agent, decider(r.Decision), r.Summary}
			})
	})
	queryFlags(cmd, &q)
	cmd.Flags().Func("since", "sum up what has happened since `WHEN`: 2h, 3d, a date, a time, or last for your last look", func(text string) (err error) {
		q.Since, err = parseSince(text, time.Now())
		return err
	})
	cmd.Flags().BoolVar(&seen, "seen", false, "count this --since as a look, as opening the console does")
	cmd.PreRunE = func(*cobra.Command, []string) error {
		filtered := slices.ContainsFunc([]string{"search", "agent", "device", "capability", "risk", "state"}, cmd.Flags().Changed)
		if seen && (filtered || !cmd.Flags().Changed("since") || !q.Since.IsZero()) {
			return usagef("--seen goes with --since last and no filter, so that nothing counts as seen that was left out")
		}
		return nil
	}
	cmd.AddCommand(p.verifyCommand(), p.exportCommand())
	return cmd
}

// notePruned says that a listing is not all that ever happened. Any failure to reach the store is the listing's to report.
func (p *program) notePruned(ctx context.Context, o *api.Operator) {
	if status, err := o.Status(ctx); err == nil && !status.Pruned.At.IsZero() {
		p.note("Retention has pruned %s.", describePruned(status.Pruned))
	}
}

func describePruned(pruned store.Pruned) string {
	if pruned.At.IsZero() {
		return ""
	}
	return fmt.Sprintf("%s (last at %s, to keep to %s)", pruned, when(pruned.At), pruned.Limit)
}

func decider(d *core.Decision) string {
	switch {
	case d == nil:
		return ""
	case d.Kind == core.ByOperator:
		return d.By
	}
	return string(d.Kind)
}

func queryFlags(cmd *cobra.Command, q *core.Query) {
	flags := cmd.Flags()
	flags.StringVar(&q.Search, "search", "", "only those with these `WORDS`")
	flags.StringVar(&q.Agent, "agent", "", "only this agent's, by `NAME`")
	flags.StringVarP(&q.Device, "device", "d", "", "only this phone's, by `ID`")
	flags.StringVar(&q.Capability, "capability", "", "only this capability's, by `NAME`")
	choiceFlag(cmd, "risk", "only this `RISK`", risks, func(r core.Risk) { q.Risk = r })
	choiceFlag(cmd, "state", "only this `STATE`, or these if repeated", states, func(s core.State) { q.States = append(q.States, s) })
	countFlag(cmd, &q.Limit, "limit", 0, "at most `N`; 0 is all")
}

// journal yields what a query selects a page at a time, so that a long journal takes no more memory.
func journal(ctx context.Context, o *api.Operator, q core.Query) iter.Seq2[core.Request, error] {
	return func(yield func(core.Request, error) bool) {
		page := q
		page.Limit = pageSize
		for count := 0; ; {
			if q.Limit > 0 {
				page.Limit = min(pageSize, q.Limit-count)
			}
			requests, err := o.Requests(ctx, page)
			if err != nil {
				yield(core.Request{}, err)
				return
			}
			for _, r := range requests {
				page.After = r.ID
				if !yield(r, nil) {
					return
				}
			}
			count += len(requests)
			if len(requests) < page.Limit || count == q.Limit {
				return
			}
		}
	}
}

// printArray leaves the array open after an error, so that it cannot pass for the whole.
func (p *program) printArray(requests iter.Seq2[core.Request, error]) error {
	before, end := "[\n", "[]\n"
	for r, err := range requests {
		if err != nil {
			return err
		}
		p.markSeen(r)
		item, err := marshal(r, "  ", "  ")
		if err != nil {
			return err
		}
		if _, err := fmt.Fprintf(p.stdout, "%s  %s", before, item); err != nil {
			return err
		}
		before, end = ",\n", "\n]\n"
	}
	_, err := fmt.Fprint(p.stdout, end)
	return err
}

func (p *program) verifyCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "verify",
		Short: "Check that nothing in the journal was edited or removed",
		RunE: p.asOperator(func(ctx context.Context, o *api.Operator, _ []string) error {
			v, err := o.Verify(ctx)
			switch {
			case err != nil:
				return err
			case len(v.Problems) == 0:
				defer p.notePruned(ctx, o)
				return p.print(v, fmt.Sprintf("The journal is intact: %d entries, %d requests.", v.Entries, v.Requests))
			}
			return errors.Join(p.print(v, strings.Join(v.Problems, "\n")), errors.New("the journal has been changed or damaged"))
		}),
	}
}
