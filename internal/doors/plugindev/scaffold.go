// Package plugindev is the work behind `tapgate plugin`: it writes new plugins,
// fetches packages and runs plugins' tests.
package plugindev

import (
	"embed"
	"errors"
	"fmt"
	"go/token"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"strings"

	"golang.org/x/mod/modfile"
	"golang.org/x/mod/module"
	"golang.org/x/mod/semver"

	"github.com/tapgate/tapgate/internal/plugins/external"
)

const tapgateModule = "github.com/tapgate/tapgate"

//go:embed templates
var templates embed.FS

// Kind is a way to write a plugin.
type Kind string

// The kinds.
const (
	Flow Kind = "flow"
	Node Kind = "node"
	CLI  Kind = "cli"
	Go   Kind = "go"
)

// Scaffold says what plugin to write.
type Scaffold struct {
	Name string
	Kind Kind
	// A Go plugin builds against the checkout of tapgate at Source, or else against its release Version.
	Source, Version string
}

// Write makes the plugin in dir, which must be absent or empty, and returns the names of its files.
func (s Scaffold) Write(dir string) (names []string, err error) {
	if err := external.CheckName(s.Name); err != nil {
		return nil, err
	}
	if entries, _ := os.ReadDir(dir); len(entries) > 0 {
		return nil, fmt.Errorf("%s already holds files; choose another name or folder", dir)
	}
	files, err := s.files()
	if err != nil {
		return nil, err
	}
	for _, f := range files {
		target, mode := filepath.Join(dir, f.name), fs.FileMode(0o644)
		if strings.HasPrefix(f.text, "#!") {
			mode = 0o755
		}
		if err := errors.Join(os.MkdirAll(filepath.Dir(target), 0o755), os.WriteFile(target, []byte(f.text), mode)); err != nil {
			return nil, err
		}
		names = append(names, f.name)
	}
	return names, nil
}

type file struct{ name, text string }

func (s Scaffold) files() (files []file, err error) {
	goName := strings.NewReplacer("-", "", "_", "").Replace(s.Name)
	if !token.IsIdentifier(goName) || goName == "main" {
		goName = "plugin" + goName
	}
	fill := strings.NewReplacer("myplugin", s.Name, "mypackage", goName).Replace
	root := path.Join("templates", string(s.Kind))
	err = fs.WalkDir(templates, root, func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		text, err := templates.ReadFile(name)
		files = append(files, file{strings.TrimSuffix(name[len(root)+1:], ".tmpl"), fill(string(text))})
		return err
	})
	if err != nil || s.Kind != Go {
		return files, err
	}
	moduleFiles, err := s.goModule()
	return append(files, moduleFiles...), err
}

// goModule takes a checkout's own requirements and sums, so that the plugin builds with no download.
func (s Scaffold) goModule() ([]file, error) {
	name := "example.com/" + s.Name
	if s.Source == "" {
		text := "module " + name + "\n\ngo 1.26.0\n"
		if semver.IsValid(s.Version) && !module.IsPseudoVersion(s.Version) {
			text += "\nrequire " + tapgateModule + " " + s.Version + "\n"
		}
		return []file{{"go.mod", text}}, nil
	}
	source, err := filepath.Abs(s.Source)
	if err != nil {
		return nil, err
	}
	text, _ := os.ReadFile(filepath.Join(source, "go.mod"))
	mod, err := modfile.Parse("go.mod", text, nil)
	if err != nil || modfile.ModulePath(text) != tapgateModule {
		return nil, fmt.Errorf("%s is not a checkout of %s", source, tapgateModule)
	}
	sums, err := os.ReadFile(filepath.Join(source, "go.sum"))
	err = errors.Join(err, mod.AddModuleStmt(name), mod.AddRequire(tapgateModule, "v0.0.0"), mod.AddReplace(tapgateModule, "", source, ""))
	if err != nil {
		return nil, err
	}
	mod.SortBlocks()
	text, err = mod.Format()
	return []file{{"go.mod", string(text)}, {"go.sum", string(sums)}}, err
}

// Checkout returns the checkout that this program was built from, if it is still there.
func Checkout() string {
	_, self, _, _ := runtime.Caller(0)
	root := filepath.Join(filepath.Dir(self), "..", "..", "..")
	if _, err := os.Stat(filepath.Join(root, "go.sum")); err != nil || !filepath.IsAbs(root) || strings.Contains(filepath.Base(root), "@") {
		return "" // an "@" marks a release in the module cache
	}
	return root
}
