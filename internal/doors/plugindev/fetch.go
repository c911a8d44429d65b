package plugindev

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/tapgate/tapgate/internal/plugins/external"
)

// npmSpec is a registry's package, with a version or a tag if need be. It leaves
// out git addresses, whose packages npm builds by running their scripts.
var npmSpec = regexp.MustCompile(`^(@\w[\w.-]*/)?\w[\w.-]*(@[\w.^~<>=|* +-]+)?$`)

// stagingProject gives pi-droid an empty stand-in: tapgate supplies that module
// itself, so a package that depends on it needs no download of it.
const stagingProject = `{
  "private": true,
  "dependencies": {"pi-droid": "file:supplied", "@artemisai/pi-droid": "file:supplied"},
  "overrides": {"pi-droid": "$pi-droid", "@artemisai/pi-droid": "$@artemisai/pi-droid"}
}`

// Fetched is a package that is at hand, and not yet installed.
type Fetched struct {
	*external.Package
	// Spec is what its entry in the config names.
	Spec string

	loader  external.Loader
	staging string // empty for a folder, which is used where it lies
}

// Fetch gets a folder, an npm tarball or an npm package. Nothing of it is run.
func Fetch(ctx context.Context, loader external.Loader, source string) (*Fetched, error) {
	path, isPath := strings.CutPrefix(source, "file:")
	path, err := filepath.Abs(path)
	if err != nil {
		return nil, err
	}
	f := &Fetched{loader: loader}
	switch info, err := os.Stat(path); {
	case err == nil && info.IsDir():
		f.Spec = "file:" + path
		f.Package, err = loader.Open(path)
		return f, err
	case err == nil && (strings.HasSuffix(path, ".tgz") || strings.HasSuffix(path, ".tar.gz")):
		source = path
	case err == nil, isPath, !npmSpec.MatchString(source):
		return nil, fmt.Errorf("%s is not a folder, a .tgz file or the name of an npm package", source)
	}
	if err := f.download(ctx, source); err != nil {
		return nil, errors.Join(err, f.Discard())
	}
	return f, nil
}

func (f *Fetched) download(ctx context.Context, source string) (err error) {
	packages := filepath.Dir(f.loader.InstallDir("any"))
	if err := os.MkdirAll(packages, 0o700); err != nil {
		return err
	}
	if f.staging, err = os.MkdirTemp(packages, ".new"); err != nil {
		return err
	}
	project := filepath.Join(f.staging, "package.json")
	if err := errors.Join(
		os.WriteFile(project, []byte(stagingProject), 0o600),
		os.Mkdir(filepath.Join(f.staging, "supplied"), 0o700),
		os.WriteFile(filepath.Join(f.staging, "supplied", "package.json"), []byte(`{"name": "pi-droid", "version": "0.2.0"}`), 0o600),
	); err != nil {
		return err
	}
	npm := exec.CommandContext(ctx, "npm", "install", "--prefix", f.staging, "--save", "--ignore-scripts", "--git=git-dependencies-are-not-allowed",
		"--legacy-peer-deps", "--no-audit", "--no-fund", "--no-update-notifier", "--loglevel=error", "--", source)
	npm.Dir = f.staging
	if out, err := npm.CombinedOutput(); err != nil {
		return fmt.Errorf("npm could not fetch %s: %w\n%.1500s", source, err, out)
	}
	var installed struct{ Dependencies map[string]string }
	data, err := os.ReadFile(project)
	if err := errors.Join(err, json.Unmarshal(data, &installed)); err != nil {
		return err
	}
	for name, version := range installed.Dependencies {
		if version != "file:supplied" {
			f.Spec = name
			f.Package, err = f.loader.Open(filepath.Join(f.staging, "node_modules", name))
			return err
		}
	}
	return fmt.Errorf("%s is not a plugin", source)
}

// Install puts a downloaded package in place as the plugin of that name, and
// calls enable. If that fails, the package that was there is put back.
func (f *Fetched) Install(name string, enable func() error) error {
	if f.staging == "" {
		return enable()
	}
	dir, former := f.loader.InstallDir(name), f.staging+".former"
	if err := os.Rename(dir, former); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	err := os.Rename(f.staging, dir)
	if err == nil {
		err = enable()
	}
	if err != nil {
		_ = os.RemoveAll(dir)
		_ = os.Rename(former, dir) // there may have been none
		return err
	}
	return os.RemoveAll(former)
}

// Discard removes a download that was not installed.
func (f *Fetched) Discard() error { return os.RemoveAll(f.staging) }
