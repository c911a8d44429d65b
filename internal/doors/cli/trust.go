package cli

import (
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/internal/base/flow"
	"github.com/tapgate/tapgate/internal/base/otp"
	"github.com/tapgate/tapgate/internal/base/printable"
	"github.com/tapgate/tapgate/internal/core/policy"
	"github.com/tapgate/tapgate/internal/doors/api"
	"github.com/tapgate/tapgate/internal/doors/suite"
)

// trustFlows writes a rule for each flow on each phone, and shows the owner the steps that it allows.
func (p *program) trustFlows(ctx context.Context, files []suite.File, o testOptions) error {
	if refused := suite.Refusals(files); len(refused) > 0 {
		return errors.Join(p.printResults(refused), errors.New("nothing was trusted"))
	}
	operator, err := p.operator()
	if err != nil {
		return err
	}
	// The channel keeps out an MCP client that gives itself the same name.
	rule := policy.Rule{Effect: core.Allow, Agent: cliAgent, Channel: core.CLI}
	if o.trustToken != "" {
		if err := requireToken(ctx, operator, o.trustToken); err != nil {
			return err
		}
		rule.Agent, rule.Channel = policy.Literal(o.trustToken), core.HTTP
	}
	devices := make([]string, len(o.devices))
	for i, name := range o.devices {
		if devices[i], err = deviceID(ctx, operator, name); err != nil {
			return err
		}
	}
	devices = slices.Compact(slices.Sorted(slices.Values(devices)))
	var added []door.Rule
	var lines []string
	for _, f := range files {
		lines = append(lines, printable.Line(f.Path)+" may do all of this unasked:")
		for depth, step := range f.Flow.All() {
			lines = append(lines, "  "+strings.Repeat("› ", depth)+withoutSecrets(*step, f.Flow.Source.Env))
		}
		for _, device := range devices {
			rule.Flow, rule.Device, rule.Reason = f.Flow.Source.Hash(), policy.Literal(device), "the flow "+printable.Line(filepath.Base(f.Path))
			written, err := operator.AddRule(ctx, door.NewRule{Rule: rule, Device: device})
			if err != nil {
				return fmt.Errorf("%s is not trusted on %s: %w; `tapgate policy list` shows the %d rules before it", f.Path, device, err, len(added))
			}
			added = append(added, written)
			lines = append(lines, fmt.Sprintf("Trusted on %s. To revoke: tapgate policy remove %s", device, written.ID))
		}
	}
	return p.print(added, strings.Join(lines, "\n"))
}

// requireToken keeps a misspelt name from making a rule that waits for whoever is given that name later.
func requireToken(ctx context.Context, operator *api.Operator, name string) error {
	tokens, err := operator.Tokens(ctx)
	if err != nil || slices.ContainsFunc(tokens, func(t api.Token) bool { return strings.EqualFold(t.Name, name) }) {
		return err
	}
	return fmt.Errorf("there is no token %q, so nothing was trusted; `tapgate token list` shows them, and `tapgate token create` makes one", name)
}

// withoutSecrets words a step that types a variable such as PASSWORD by its name, since the output may be a log.
func withoutSecrets(step flow.Step, env map[string]string) string {
	for name, value := range env {
		if step.Command == flow.InputText && value != "" && otp.NamesSecret(name) && strings.Contains(step.Text, value) {
			step.Variable = name
		}
	}
	return step.String()
}
