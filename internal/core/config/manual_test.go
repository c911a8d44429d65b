package config_test

import (
	"os"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/core/config"
)

var quoted = regexp.MustCompile("`([^`]+)`")

func TestTheManualListsEveryKey(t *testing.T) {
	for heading, keys := range map[string][]string{
		"Keys":    leaves(""),
		"Policy":  offered("policy: [{unknown: 1}]"),
		"Budgets": offered("budgets: [{unknown: 1}]"),
	} {
		var listed []string
		for _, row := range manualTable(t, heading) {
			for _, key := range quoted.FindAllStringSubmatch(row[0], -1) {
				listed = append(listed, key[1])
			}
		}
		equal(t, "the keys under "+heading+" in docs/configuration.md", slices.Sorted(slices.Values(listed)), keys)
	}
}

func TestTheManualsDefaultsChangeNothing(t *testing.T) {
	for _, row := range manualTable(t, "Keys") {
		if value := quoted.FindStringSubmatch(row[1]); value != nil {
			text := nested(strings.Trim(row[0], "`"), value[1])
			equal(t, text, parse(t, text), parse(t, ""))
		}
	}
}

// manualTable returns the cells of the first table under a heading.
func manualTable(t *testing.T, heading string) (rows [][]string) {
	t.Helper()
	page, err := os.ReadFile("../../../docs/configuration.md")
	check(t, err)
	table := regexp.MustCompile(`(?s)\n## ` + heading + `\s.*?---\|\s+(.*?)\n\s*\n`).FindSubmatch(page)
	if table == nil {
		t.Fatalf("docs/configuration.md has no table under %s", heading)
	}
	for line := range strings.Lines(string(table[1])) {
		rows = append(rows, strings.Split(strings.Trim(line, "| \r\n"), " | "))
	}
	return rows
}

// offered returns the keys that Parse offers in place of an unknown one.
func offered(text string) []string {
	_, err := config.Parse([]byte(text), "config.yaml")
	if err == nil || !strings.Contains(err.Error(), "unknown key") {
		return nil
	}
	_, keys, _ := strings.Cut(err.Error(), "use one of ")
	return strings.Split(keys, ", ")
}

// leaves returns the dotted paths that begin with prefix and have no fixed keys below them.
func leaves(prefix string) (paths []string) {
	for _, key := range offered(nested(prefix+"unknown", "1")) {
		if below := leaves(prefix + key + "."); below != nil {
			paths = append(paths, below...)
		} else {
			paths = append(paths, prefix+key)
		}
	}
	return paths
}

func nested(path, value string) string {
	return "{" + strings.ReplaceAll(path, ".", ": {") + ": " + value + strings.Repeat("}", 1+strings.Count(path, "."))
}
