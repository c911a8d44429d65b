// Package testenv finds what tests need from outside the repository: the
// recorded corpus and programs that we did not write.
package testenv

import (
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

// root is found before any test can change the working directory, which go
// test sets to the package's folder.
var root = func() string {
	dir, _ := os.Getwd()
	for ; dir != filepath.Dir(dir); dir = filepath.Dir(dir) {
		if _, err := os.Stat(filepath.Join(dir, "go.mod")); err == nil {
			break
		}
	}
	return dir
}()

// Root returns the repository's top folder.
func Root() string { return root }

// Corpus returns a path inside the recordings from real phones, which lie in
// ../shared/corpus beside the repository, or calls [Missing].
func Corpus(t testing.TB, elem ...string) string {
	t.Helper()
	dir := filepath.Join(Root(), "..", "shared", "corpus")
	if _, err := os.Stat(dir); err != nil {
		Missing(t, "the recorded corpus at "+dir)
	}
	return filepath.Join(append([]string{dir}, elem...)...)
}

// Program returns the path of a program on PATH, or calls [Missing].
func Program(t testing.TB, name string) string {
	t.Helper()
	path, err := exec.LookPath(name)
	if err != nil {
		Missing(t, name)
	}
	return path
}

// Missing skips the test for want of something. In CI it fails the test
// instead, so that a broken set-up cannot pass for a green run.
func Missing(t testing.TB, what string) {
	t.Helper()
	if os.Getenv("CI") != "" {
		t.Fatalf("%s is missing, and CI requires it", what)
	}
	t.Skipf("%s is missing", what)
}

// ShortTempDir is t.TempDir with a path short enough to hold Unix sockets.
func ShortTempDir(t testing.TB) string {
	t.Helper()
	dir, err := os.MkdirTemp("", "tg") //nolint:usetesting // t.TempDir's path holds the test's name
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = os.RemoveAll(dir) })
	return dir
}

// NodeTools returns the folder that holds the npm packages for tests, or calls [Missing].
func NodeTools(t testing.TB) string {
	t.Helper()
	Program(t, "node")
	dir := filepath.Join(Root(), "testdata", "node")
	if _, err := os.Stat(filepath.Join(dir, "node_modules")); err != nil {
		Missing(t, "testdata/node/node_modules (run `npm ci` there)")
	}
	return dir
}
