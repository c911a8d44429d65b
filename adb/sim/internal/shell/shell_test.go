package shell_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func run(t *testing.T, line string, find func([]string) shell.Program) (string, int) {
	system := &shell.System{FS: vfs.New(time.Now, nil), Find: find}
	var stdout, stderr strings.Builder
	code := system.Run(t.Context(), "cd /data/local/tmp\n"+line, shell.IO{Stdin: strings.NewReader(""), Stdout: &stdout, Stderr: &stderr})
	return stdout.String(), code
}

func none([]string) shell.Program { return nil }

func TestAgreesWithMkshAndTheHostsTools(t *testing.T) {
	mksh := testenv.Program(t, "mksh")
	for _, line := range []string{
		`echo a$a "b  c" 'd'\''e' \# 1\.2 # comment`,
		`x=$(echo 1; exit 3); echo $? $x ${y:-z} $((x + 2)); y=$?; echo $y`,
		`false && echo a || echo b; ! true; echo $?`,
		`(exit 4); echo $?; { echo a; exit 5; }; echo never`,
		`for i in 1 2 3; do if [ $i = 2 ]; then continue; elif [ $i -gt 2 ]; then echo big; else echo $i; fi; done`,
		`f() { echo $# $2; return 7; }; f a b; echo $?; case abc in x) echo x;; a*|q) echo a;; esac`,
		`set -e; false || echo a; false; echo never`,
		`trap 'echo bye' EXIT; sh -c 'echo $1' x y`,
		"cat <<END\n$((1+1))\nEND",
		`echo 'a\tb'; printf '%s-%d\n' a 1 b 2`,
		`printf 'a b c\nd\n' | while read x y; do echo "$y/$x"; done`,
		`echo a >f; echo b >>f; cat <f; cat none 2>/dev/null; echo $?; cat f none 2>&1 >/dev/null | wc -l`,
		`yes | head -n 2; seq 5 | tail -n 2; seq 5 | tail -n +5; seq 20 | grep -c 1`,
		`seq 12 | grep -e '^3' -e '1\|9' -m 3; seq 5 | grep -A1 -E '(2|7)+'; echo Ab | grep -io B; echo | grep -q x`,
		`seq 9 | sed -n '/3/,/5/p;7s/\(.\)/<\1&>/p'; echo aXa | sed 's|a|b|g'; seq 3 | sed 2d`,
		`echo a:b:c | cut -d: -f2-; echo abc | tr a-b X | tr -d '\n'; printf '10\n9\n9\n' | sort -n | uniq`,
		`echo hi | base64 | base64 -d; echo hi | sha256sum; echo hi | md5sum; echo a b | xargs echo x`,
		`mkdir -p a/b; touch a/b/X.txt a/y; cp -R a c; mv c/y c/z; rm -r a; echo * c/* no*; ls c; find c -iname 'x*' -type f -print0`,
		`truncate -s 5000000000 big; stat -c %s big; head -c 3 big | wc -c; mkdir big`,
		"echo 'a\r\nb'",
		`nonesuch`,
	} {
		cmd := exec.Command(mksh, "-c", line)
		cmd.Dir = t.TempDir()
		want, err := cmd.Output()
		if err != nil && !errors.As(err, new(*exec.ExitError)) {
			t.Fatal(err)
		}
		if got, code := run(t, line, none); got != string(want) || code != cmd.ProcessState.ExitCode() {
			t.Errorf("%s\n gave %q, exit %d\n want %q, exit %d", line, got, code, want, cmd.ProcessState.ExitCode())
		}
	}
}

func TestTheHostIsOutOfReach(t *testing.T) {
	dir := filepath.ToSlash(t.TempDir())
	if err := os.WriteFile(dir+"/mine", []byte("host data"), 0o700); err != nil {
		t.Fatal(err)
	}
	t.Setenv("HOST_VALUE", "host data")
	output, _ := run(t, strings.ReplaceAll(`cat D/mine; cat <D/mine; echo D/m* $HOST_VALUE; D/mine; rm D/mine; echo >D/new`, "D/", dir+"/"), none)
	if entries, _ := os.ReadDir(dir); len(entries) != 1 || entries[0].Name() != "mine" || output != dir+"/m*\n" {
		t.Errorf("the output is %q, and the host's folder holds %v", output, entries)
	}
}

func TestEndlessRecursionEnds(t *testing.T) {
	if _, code := run(t, "f() { f; }; f", none); code != 1 {
		t.Errorf("exit code %d, want 1", code)
	}
}

func TestQuotedArgumentsArriveIntact(t *testing.T) {
	rapid.Check(t, func(rt *rapid.T) {
		args := rapid.SliceOf(rapid.StringOf(rapid.RuneFrom([]rune("a '\"\\$`*?~#;&|\r\n\t{,}é😃")))).Draw(rt, "args")
		line := "probe"
		for _, arg := range args {
			line += " '" + strings.ReplaceAll(arg, "'", `'\''`) + "'"
		}
		var got []string
		run(t, line, func(args []string) shell.Program { got = args[1:]; return nil })
		if !slices.Equal(got, args) {
			rt.Errorf("%s arrived as %q", line, got)
		}
	})
}
