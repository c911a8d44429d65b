package main

import (
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
)

// gateSources returns the text of the files under core, less the tests, by folder.
func gateSources(t *testing.T) map[string]string {
	t.Helper()
	sources := map[string]string{}
	err := filepath.WalkDir("core", func(path string, _ fs.DirEntry, err error) error {
		if err != nil || !strings.HasSuffix(path, ".go") || strings.HasSuffix(path, "_test.go") {
			return err
		}
		text, err := os.ReadFile(path)
		sources[filepath.ToSlash(filepath.Dir(path))] += string(text)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return sources
}

// docs/architecture.md tells an auditor how much there is to read.
func TestTheTrustedPackagesStaySmall(t *testing.T) {
	const budget = 4600
	sources, lines := gateSources(t), 0
	for _, name := range []string{"ledger", "rules", "aim", "executor"} {
		source, found := sources["core/internal/"+name]
		if !found {
			t.Fatalf("there is no package %s", name)
		}
		lines += strings.Count(source, "\n")
	}
	if lines > budget {
		t.Errorf("they have %d lines, and may have %d; move out what can only delay, refuse or record", lines, budget)
	}
}

func TestNoTypeOfTheGateHasOverThirtyMethods(t *testing.T) {
	receiver := regexp.MustCompile(`(?m)^func \((?:\w+ )?\*?(\w+)`)
	for folder, source := range gateSources(t) {
		methods := map[string]int{}
		for _, m := range receiver.FindAllStringSubmatch(source, -1) {
			methods[m[1]]++
		}
		for name, n := range methods {
			if n > 30 {
				t.Errorf("%s: %s has %d methods; split it along its jobs", folder, name, n)
			}
		}
	}
}
