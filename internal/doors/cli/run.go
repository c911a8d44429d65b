package cli

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/google/jsonschema-go/jsonschema"
	"github.com/spf13/cobra"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

const (
	// cliAgent is the name under which scripts propose.
	cliAgent = "cli"
	// withdrawLimit bounds what is still done after an interrupt.
	withdrawLimit = 15 * time.Second
)

func (p *program) runCommand() *cobra.Command {
	var proposal door.Proposal
	cmd := &cobra.Command{
		Use:   "run CAPABILITY [KEY=VALUE...]",
		Short: "Propose an action from a script, through the same gate",
		Long: `Proposes an action as the agent "cli", waits until it has ended, and prints the
request. A value is text where the capability takes text, and otherwise JSON.`,
		Example: "  tapgate run android.look\n  tapgate run android.tap text=Settings --reason \"check the Wi-Fi\"\n  tapgate run android.key key=back --no-wait --json",
		Args:    arguments("CAPABILITY", "[KEY=VALUE...]"),
		RunE: func(cmd *cobra.Command, args []string) error {
			values, err := keyValues(args[1:])
			if err != nil {
				return err
			}
			connect, err := p.agents(core.CLI)
			if err != nil {
				return err
			}
			agent := connect(cliAgent)
			proposal.Capability = args[0]
			if len(values) > 0 {
				plugins, err := agent.Skills(cmd.Context(), "")
				if err := cmp.Or(err, typeParams(plugins, &proposal, values)); err != nil {
					return err
				}
			}
			r, err := p.proposeAndWait(cmd.Context(), agent, proposal)
			if err != nil {
				return err
			}
			return p.printOutcome(r)
		},
	}
	deviceFlag(cmd, &proposal.Device)
	cmd.Flags().StringVar(&proposal.Reason, "reason", "", "`TEXT` that tells the operator why")
	cmd.Flags().StringVar(&proposal.IdempotencyKey, "idempotency-key", "", "a `KEY` by which a retry finds the first request")
	cmd.Flags().BoolVar(&proposal.Detached, "no-wait", false, "print the request at once, and leave it in the queue")
	cmd.Flags().BoolVar(&proposal.Deferred, "detach", false, "as --no-wait, but it may wait for hours; not for what acts on the present screen")
	return cmd
}

// printOutcome prints a request, and fails if it has ended in anything but success.
func (p *program) printOutcome(r core.Request) error {
	return cmp.Or(p.print(r, describeRequest(r)), failure(r))
}

// failure is nil unless the request has ended in anything but success.
func failure(r core.Request) error {
	if !r.State.Settled() || r.State == core.Succeeded {
		return nil
	}
	return fmt.Errorf("request %s: %s: %s", r.ID, r.State, r.Error)
}

func keyValues(args []string) (map[string]string, error) {
	values := map[string]string{}
	for _, arg := range args {
		key, value, ok := strings.Cut(arg, "=")
		_, repeated := values[key]
		switch {
		case !ok || key == "":
			return nil, usagef("%q is not KEY=VALUE; quote a value that holds spaces", arg)
		case repeated:
			return nil, usagef("%s is given twice", key)
		case !utf8.ValidString(arg):
			return nil, usagef("%q is not UTF-8 text", arg)
		}
		values[key] = value
	}
	return values, nil
}

// typeParams types the values by the capability's schema, so that text=007
// stays text. Refusing what does not fit is left to the gate.
func typeParams(plugins []door.Plugin, proposal *door.Proposal, values map[string]string) (err error) {
	var properties map[string]*jsonschema.Schema
	for _, plugin := range plugins {
		for _, c := range plugin.Capabilities {
			if c.Name == proposal.Capability && c.Parameters != nil {
				properties = c.Parameters.Properties
			}
		}
	}
	// As in a tool call, these belong to the proposal unless the capability has them too.
	common := map[string]*string{"device": &proposal.Device, "reason": &proposal.Reason, "idempotency_key": &proposal.IdempotencyKey}
	params := map[string]any{}
	for key, value := range values {
		switch {
		case properties[key] == nil && common[key] != nil:
			*common[key] = value
		case takesText(properties[key]) || !json.Valid([]byte(value)):
			params[key] = value
		default:
			params[key] = json.RawMessage(value)
		}
	}
	proposal.Params, err = marshal(params, "", "")
	return err
}

func takesText(s *jsonschema.Schema) bool {
	return s != nil && (s.Type == "string" || slices.Contains(s.Types, "string"))
}

// proposeAndWait proposes and, unless the proposal is detached, returns the request
// once it has ended. An interrupt withdraws it, and so does the end of this process.
func (p *program) proposeAndWait(ctx context.Context, agent door.Agent, proposal door.Proposal) (core.Request, error) {
	if proposal.Detached || proposal.Deferred {
		return agent.Propose(ctx, proposal)
	}
	attending, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	attended := make(chan error, 2)
	go func() { attended <- agent.Attend(attending, func() { attended <- nil }) }()
	select {
	case err := <-attended:
		if err != nil {
			return core.Request{}, err
		}
	case <-ctx.Done():
		return core.Request{}, ctx.Err()
	}
	r, err := agent.Propose(ctx, proposal)
	if err != nil {
		return r, err
	}
	if r.State == core.Pending {
		p.note("Request %s waits for a person's approval: %s", r.ID, r.Summary)
	}
	return p.await(ctx, agent, r)
}

// await returns a request once it has ended. An interrupt cancels it.
func (p *program) await(ctx context.Context, proposer door.Proposer, r core.Request) (core.Request, error) {
	for told := ""; !r.State.Settled(); {
		outcome, err := proposer.Wait(ctx, door.Waiting{ID: r.ID, Hold: time.Minute}, func(message string) {
			if message != told {
				p.note("%s", message)
			}
			told = message
		})
		if ctx.Err() != nil {
			withdrawing, cancel := context.WithTimeout(context.WithoutCancel(ctx), withdrawLimit)
			outcome.Request, err = proposer.Cancel(withdrawing, r.ID)
			cancel()
			if !outcome.Request.State.Settled() {
				err = cmp.Or(err, errors.New("it was still running when the command was interrupted"))
			}
		}
		if err != nil {
			return r, fmt.Errorf("the end of request %s is not known: %w; see `tapgate show %[1]s`", r.ID, err)
		}
		r = outcome.Request
	}
	return r, nil
}
