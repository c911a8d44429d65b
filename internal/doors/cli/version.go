package cli

import "runtime/debug"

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
