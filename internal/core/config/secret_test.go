package config_test

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/core/config"
)

func TestSecret(t *testing.T) {
	home := t.TempDir()
	dir := filepath.Join(home, "secrets")
	check(t, os.Mkdir(dir, 0o700))
	for name, content := range map[string]string{
		"plain": " hunter2 \n", "Notepad": "\ufeffhunter2\r\n", "wide": "\xff\xfeh\x00i\x00\r\x00\n\x00", "work-pin": "from the file",
		"lines": "hunter2\nhunter3", "empty": "\n", "huge": strings.Repeat("hunter2", 3000), "open": "hunter2",
	} {
		check(t, os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	t.Setenv("TAPGATE_SECRET_WORK_PIN", "from the variable")
	for name, want := range map[string]string{"plain": " hunter2 ", "notepad": "hunter2", "wide": "hi", "work-pin": "from the variable"} {
		got, err := config.Secret(home, name)
		check(t, err)
		equal(t, name, got, want)
	}
	refused := map[string]core.Code{"lines": core.Invalid, "empty": core.Invalid, "huge": core.Invalid, "../secrets/plain": core.Invalid, "none": core.NotFound}
	if runtime.GOOS != "windows" {
		check(t, os.Chmod(filepath.Join(dir, "open"), 0o640))
		refused["open"] = core.Forbidden
	}
	for name, want := range refused {
		if got, err := config.Secret(home, name); got != "" || !errors.Is(err, want) || strings.Contains(err.Error(), "hunter") {
			t.Errorf("Secret(%q) = %q, %v; want %v, without the value", name, got, err, want)
		}
	}
}

func TestHomeIsMadePrivate(t *testing.T) {
	dir := t.TempDir()
	t.Chdir(dir)
	t.Setenv("TAPGATE_HOME", "new/home")
	home, err := config.Home()
	check(t, err)
	equal(t, "the home", home, filepath.Join(dir, "new", "home"))
	info, err := os.Stat(home)
	check(t, err)
	if runtime.GOOS != "windows" {
		equal(t, "its mode", info.Mode().Perm(), fs.FileMode(0o700))
	}
}
