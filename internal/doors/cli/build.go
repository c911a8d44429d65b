package cli

import (
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/gate"
	"github.com/tapgate/tapgate/plugins"
)

// plugins returns those that are compiled in.
func (p *program) plugins() []core.Plugin { return append(plugins.Builtin(), p.extra...) }

// gateOptions are what this build puts into every runtime.
func (p *program) gateOptions() gate.Options {
	return gate.Options{Version: version(), Plugins: p.plugins()}
}
