package e2e

import (
	"debug/elf"
	"flag"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/internal/doors/cli"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

var installs = flag.Bool("installs", false, "test the ways to install: GoReleaser's files in dist/, and go install of HEAD")

// newcomer returns a machine, and a folder outside the checkout to install into.
func newcomer(t *testing.T) (*machine, string) {
	if !*installs {
		t.Skip("needs -installs, after GoReleaser has run; .ci/run does both")
	}
	t.Parallel()
	return newMachine(t, freePort(t), ""), t.TempDir()
}

// released returns the one file in dist/ that matches a pattern.
func released(t *testing.T, pattern string) string {
	t.Helper()
	found := must(filepath.Glob(filepath.Join(testenv.Root(), "dist", pattern)))(t)
	if len(found) != 1 {
		t.Fatalf("dist/%s matches %q, want one file", pattern, found)
	}
	return found[0]
}

func releasedVersion(t *testing.T) string {
	return "v" + decode[struct{ Version string }](t, string(must(os.ReadFile(released(t, "metadata.json")))(t))).Version
}

func wantFiles(t *testing.T, dir string, names ...string) {
	t.Helper()
	for _, name := range names {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || info.Size() == 0 || info.Mode()&0o004 == 0 {
			t.Errorf("%s is missing, empty or private", name)
		}
	}
}

func manPages(dir string) []string {
	pages := []string{dir + "/tapgate.1.gz"}
	for _, cmd := range cli.Commands().Commands() {
		if !cmd.Hidden {
			pages = append(pages, dir+"/tapgate-"+cmd.Name()+".1.gz")
		}
	}
	return pages
}

func (m *machine) wantVersion(pattern string) {
	m.t.Helper()
	if got := m.tapgate("--version"); !regexp.MustCompile("^tapgate version " + pattern + "\n$").MatchString(got) {
		m.t.Errorf("--version prints %q, want %s", got, pattern)
	}
}

// approveInDemo lets the demo's agent send its first message.
func (m *machine) approveInDemo() {
	c := m.console("demo", 120, 40, "demo")
	screen := func() string { return c.tmux("capture-pane", "-p") }
	c.want(`Tap "Send SMS"`)
	c.pressUntil("Escape", func() bool { return !c.shows("go to the queue") })
	selected := regexp.MustCompile(`▸ [^│]*Tap "Send`)
	c.pressUntil("j", func() bool { return selected.MatchString(screen()) })
	c.pressUntil("a", func() bool { return c.shows("y confirm") })
	sent := regexp.MustCompile(`Tap "Send SMS" in Messages[^│]* succeeded`)
	if sent.MatchString(screen()) {
		m.t.Fatalf("the message went before it was confirmed:\n%s", screen())
	}
	c.pressUntil("y", func() bool { return sent.MatchString(screen()) })
}

func TestInstallFromArchive(t *testing.T) {
	m, dir := newcomer(t)
	m.run("tar", "-xzf", released(t, "*_linux_"+runtime.GOARCH+".tar.gz"), "-C", dir)
	wantFiles(t, dir, "LICENSE", "README.md", "docs/commands.md", "packaging/tapgate.service",
		"completions/tapgate.bash", "completions/_tapgate", "completions/tapgate.fish", "completions/tapgate.ps1")
	wantFiles(t, dir, manPages("man/man1")...)

	m.program = filepath.Join(dir, "tapgate")
	binary := must(elf.Open(m.program))(t)
	defer binary.Close()
	if libraries := must(binary.ImportedLibraries())(t); len(libraries) > 0 {
		t.Errorf("the program needs %q, which a user's system may lack", libraries)
	}
	m.wantVersion(regexp.QuoteMeta(releasedVersion(t)))
	m.approveInDemo()
}

func TestInstallFromDeb(t *testing.T) {
	m, dir := newcomer(t)
	m.run(testenv.Program(t, "dpkg-deb"), "--raw-extract", released(t, "*_"+runtime.GOARCH+".deb"), dir)
	wantFiles(t, dir, "usr/lib/systemd/system/tapgate.service", "usr/share/doc/tapgate/copyright", "usr/share/doc/tapgate/docs/teams.md",
		"usr/share/bash-completion/completions/tapgate", "usr/share/zsh/vendor-completions/_tapgate", "usr/share/fish/vendor_completions.d/tapgate.fish")
	wantFiles(t, dir, manPages("usr/share/man/man1")...)
	for _, pattern := range []string{"DEBIAN/*inst", "etc", "usr/lib/systemd/system/*.wants"} {
		if found := must(filepath.Glob(filepath.Join(dir, pattern)))(t); len(found) > 0 {
			t.Errorf("%q could enable the service", found)
		}
	}
	m.program = filepath.Join(dir, "usr/bin/tapgate")
	m.wantVersion(regexp.QuoteMeta(releasedVersion(t)))
}

// The module comes from a local clone and its dependencies from the module
// cache, so run "go mod download" first.
func TestInstallWithGo(t *testing.T) {
	const module = "github.com/tapgate/tapgate"
	m, dir := newcomer(t)
	clone := filepath.Join(dir, "clone")
	run := func(env []string, program string, args ...string) string {
		t.Helper()
		var complaints strings.Builder
		cmd := exec.CommandContext(t.Context(), program, args...)
		cmd.Dir, cmd.Env, cmd.Stderr = dir, append(os.Environ(), env...), &complaints
		out, err := cmd.Output()
		if err != nil {
			t.Fatalf("%s %q: %v\n%s", program, args, err, &complaints)
		}
		return strings.TrimSpace(string(out))
	}

	// Go cannot fetch from a shallow history, so HEAD's tree gets a commit of its
	// own. That also keeps real versions out of the module cache.
	run(nil, "git", "clone", "--quiet", "--bare", "--no-tags", "--single-branch", testenv.Root(), clone)
	commit := run(nil, "git", "-C", clone, "-c", "user.name=test", "-c", "user.email=test@example.com", "commit-tree", "-m", "HEAD", "HEAD^{tree}")
	served := filepath.Join(dir, "tapgate.git")
	run(nil, "git", "init", "--quiet", "--bare", "--initial-branch=main", served)
	run(nil, "git", "-C", served, "fetch", "--quiet", clone, commit+":refs/heads/main")

	run([]string{
		"GOBIN=" + dir, "GONOPROXY=" + module, "GOSUMDB=off", "GOPROXY=file://" + run(nil, "go", "env", "GOMODCACHE") + "/cache/download",
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://" + served + ".insteadOf", "GIT_CONFIG_VALUE_0=https://" + module,
	}, "go", "install", "-gcflags="+module+"/...=-dwarf=false -N -l", module+"@latest") // at its new path, all of it compiles again

	m.program = filepath.Join(dir, "tapgate")
	m.wantVersion(`v0\.0\.0-\d{14}-` + commit[:12])
	m.approveInDemo()
}
