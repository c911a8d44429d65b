// Package app builds a tapgate with plugins of your own:
//
//	func main() { app.Main(notes.New()) }
package app

import (
	"os"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/doors/cli"
)

// Main runs the command line, with extra beside the built-in plugins, and exits.
func Main(extra ...core.Plugin) { os.Exit(cli.Main(extra...)) }
