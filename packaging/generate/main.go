// Command generate writes a release's man pages and shell completions under build/.
package main

import (
	"errors"
	"log"
	"os"

	"github.com/spf13/cobra/doc"

	"github.com/tapgate/tapgate/internal/doors/cli"
)

func main() {
	// Starting afresh drops the page of a command that has gone.
	if err := errors.Join(os.RemoveAll("build/man"), os.MkdirAll("build/man", 0o755), os.MkdirAll("build/completions", 0o755)); err != nil {
		log.Fatal(err)
	}
	root := cli.Commands()
	root.DisableAutoGenTag = true
	if err := errors.Join(
		doc.GenManTree(root, &doc.GenManHeader{Source: "tapgate", Manual: "tapgate manual"}, "build/man"),
		root.GenBashCompletionFileV2("build/completions/tapgate.bash", true),
		root.GenZshCompletionFile("build/completions/_tapgate"),
		root.GenFishCompletionFile("build/completions/tapgate.fish", true),
		root.GenPowerShellCompletionFileWithDesc("build/completions/tapgate.ps1"),
	); err != nil {
		log.Fatal(err)
	}
}
