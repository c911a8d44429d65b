package main

import (
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
)

var (
	link    = regexp.MustCompile(`\B\[([^\]]*)\]\(([^)#:\s]*)(?:#([^)]*))?\)`)
	heading = regexp.MustCompile(`(?m)^#+ (.*)$`)
	example = regexp.MustCompile("(?s)```.*?```")
	unsaid  = regexp.MustCompile(`[^\pL\pN _-]`) // in an anchor
	goName  = regexp.MustCompile("^`(?:(\\w+)\\.)?(\\w+)`$")
)

// A link names a file that exists, a heading in that page, or a function in that source file.
func TestTheManualsLinksLeadSomewhere(t *testing.T) {
	top, _ := filepath.Glob("*.md")
	pages, _ := filepath.Glob("docs/*.md")
	if len(pages) == 0 {
		t.Fatal("the manual has no pages")
	}
	read := func(path string) string {
		text, _ := os.ReadFile(path) // a folder has none
		return string(text)
	}
	for _, page := range append(top, pages...) {
		for _, m := range link.FindAllStringSubmatch(example.ReplaceAllString(read(page), ""), -1) {
			target, anchor, name := filepath.Join(filepath.Dir(page), m[2]), m[3], goName.FindStringSubmatch(m[1])
			if m[2] == "" {
				target = page
			}
			_, err := os.Stat(target)
			switch {
			case err != nil:
				t.Errorf("%s: %s leads to no file", page, m[0])
			case anchor != "" && !slices.Contains(anchors(read(target)), anchor):
				t.Errorf("%s: %s leads to no heading", page, m[0])
			case name != nil && strings.HasSuffix(target, ".go") && name[2] != "go" && !declares(read(target), name[1], name[2]):
				t.Errorf("%s: %s leads to no function", page, m[0])
			}
		}
	}
}

func anchors(page string) (all []string) {
	for _, m := range heading.FindAllStringSubmatch(page, -1) {
		all = append(all, strings.ReplaceAll(unsaid.ReplaceAllString(strings.ToLower(m[1]), ""), " ", "-"))
	}
	return all
}

func declares(source, receiver, name string) bool {
	if receiver != "" {
		receiver = `\(\w+ \*?` + receiver + `\) `
	}
	return regexp.MustCompile(`(?m)^func ` + receiver + name + `\b`).MatchString(source)
}
