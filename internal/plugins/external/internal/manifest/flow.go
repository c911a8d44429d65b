package manifest

import (
	"fmt"
	"io/fs"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/tapgate/tapgate/internal/base/flow"
)

// FlowPath is the tool's flow as a clean path with slashes.
func (t Tool) FlowPath() string { return path.Clean(strings.ReplaceAll(t.Flow, `\`, "/")) }

// checkFlow refuses a parameter that cannot be a variable of a flow.
func (t Tool) checkFlow() error {
	schema, err := t.Schema()
	switch {
	case t.Flow == "":
		return fmt.Errorf(`%s names no flow; add one such as "flow": "flows/send.yaml"`, t.Name)
	case !fs.ValidPath(t.FlowPath()):
		return fmt.Errorf("the flow of %s must be a path inside the plugin's folder", t.Name)
	case t.RequiresDevice != nil && !*t.RequiresDevice:
		return fmt.Errorf("%s runs a flow, which needs a phone: remove requiresDevice", t.Name)
	case t.Command != "" || t.Args != nil || t.Stdin:
		return fmt.Errorf("%s runs a flow, and command, args and stdin are for a program: remove them", t.Name)
	case err != nil:
		return nil //nolint:nilerr // CheckTools reports it
	}
	for _, name := range t.Unchecked {
		if schema == nil || schema.Properties[name] == nil {
			return fmt.Errorf("%s has no parameter %q to leave unchecked", t.Name, name)
		}
	}
	if schema == nil {
		return nil
	}
	if err := t.checkShorthand(schema); err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(schema.Properties)) {
		switch {
		case !flow.IsVariable(name):
			return fmt.Errorf("%s: %q cannot name a flow's variable; use letters, digits and _", t.Name, name)
		case !slices.Contains([]string{"string", "integer", "number", "boolean"}, schema.Properties[name].Type):
			return fmt.Errorf("%s: %s must be a string, an integer, a number or a boolean, since a flow's variable is one value", t.Name, name)
		}
	}
	return nil
}
