package store_test

import (
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"github.com/tapgate/tapgate/core"
)

func TestSQLiteFilesArePrivate(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("files have no Unix modes")
	}
	s := sqliteSite(t)
	s.open("a").add(request("r1", core.Pending))
	files, err := filepath.Glob(s.location + "*")
	check(t, err)
	equal(t, "the database, its log and its shared memory", len(files), 3)

	restored := sqliteSite(t) // as from a backup that kept no modes
	for _, file := range files {
		data, err := os.ReadFile(file)
		check(t, err)
		copied := restored.location + strings.TrimPrefix(file, s.location)
		check(t, os.WriteFile(copied, data, 0o644))
		files = append(files, copied)
	}
	restored.open("a").wantIntact(1)
	for _, file := range files {
		info, err := os.Stat(file)
		check(t, err)
		equal(t, "the mode of "+file, info.Mode(), fs.FileMode(0o600))
	}
}

func TestSQLiteTakesAnyPath(t *testing.T) {
	s := sqliteSite(t)
	s.location += " 100% #é&mode=ro"
	s.open("a").add(request("r1", core.Pending))
	_, err := os.Stat(s.location + "-wal")
	check(t, err)
}

func TestSQLiteLeavesADamagedFileAlone(t *testing.T) {
	s := sqliteSite(t)
	content := strings.Repeat("not a database\n", 100)
	check(t, os.WriteFile(s.location, []byte(content), 0o600))
	_, err := s.factory(t.Context(), s.location, "a")
	wantError(t, err, core.Unavailable, s.location, "damaged", "backup")
	after, err := os.ReadFile(s.location)
	check(t, err)
	equal(t, "the file", string(after), content)
}

func TestSQLiteGivesBackPrunedSpace(t *testing.T) {
	s := sqliteSite(t)
	a := s.open("a")
	for i := range 20 {
		fill(a, fmt.Sprint(i), core.Succeeded)
	}
	a.prune(0, 3*fillSize)
	check(t, a.Close())
	info, err := os.Stat(s.location)
	check(t, err)
	if info.Size() > 4*fillSize {
		t.Errorf("the file has %d bytes after pruning to %d", info.Size(), 3*fillSize)
	}
}
