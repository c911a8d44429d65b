package cli

import (
	"runtime/debug"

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

const modulePath = "github.com/tapgate/tapgate"

// release is set by a release's build, with -ldflags -X.
var release string

// version is tapgate's own, also in a program that embeds it.
func version() string {
	if release != "" {
		return release
	}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, module := range append(build.Deps, &build.Main) {
			if module.Path == modulePath && module.Version != "" {
				return module.Version
			}
		}
	}
	return "(devel)"
}
