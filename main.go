// Command tapgate is a console where a person approves what AI agents do on Android phones.
package main

import (
	"os"

	"github.com/tapgate/tapgate/internal/doors/cli"
)

func main() { os.Exit(cli.Main()) }
