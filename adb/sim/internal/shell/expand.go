package shell

import (
	"context"
	"fmt"
	"io"
	"io/fs"
	"regexp"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/pattern"
	"mvdan.cc/sh/v3/syntax"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

// Get implements [expand.Environ].
func (sh *shell) Get(name string) expand.Variable {
	value, set := sh.vars[name]
	switch n, err := strconv.Atoi(name); {
	case name == "@" || name == "*":
		return expand.Variable{Set: true, Kind: expand.Indexed, List: append([]string{}, sh.params...)}
	case name == "?":
		value, set = strconv.Itoa(sh.status), true
	case name == "#":
		value, set = strconv.Itoa(len(sh.params)), true
	case name == "PWD":
		value, set = sh.dir, true
	case strings.HasPrefix(name, "HOME "): // ~user, which would otherwise be looked up on the host
		value, set = "~"+name[len("HOME "):], true
	case err == nil && n >= 1 && n <= len(sh.params):
		value, set = sh.params[n-1], true
	}
	if !set {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

// Each implements [expand.Environ].
func (sh *shell) Each(yield func(string, expand.Variable) bool) {
	for name := range sh.vars {
		if !yield(name, sh.Get(name)) {
			return
		}
	}
}

// Set implements [expand.WriteEnviron].
func (sh *shell) Set(name string, v expand.Variable) error {
	sh.vars[name] = v.String()
	return nil
}

func (sh *shell) expansion(ctx context.Context, streams IO) *expand.Config {
	return &expand.Config{
		Env: sh,
		CmdSubst: func(out io.Writer, cmd *syntax.CmdSubst) error {
			inner := streams
			inner.Stdout = out
			sh.substituted = sh.fork().list(ctx, inner, cmd.Stmts)
			return nil
		},
		ProcSubst: func(*syntax.ProcSubst) (string, error) { return "", fs.ErrInvalid },
		ReadDir2: func(dir string) ([]fs.DirEntry, error) {
			infos, _ := sh.sys.FS.List(sh.path(dir)) // a pattern that matches nothing stays as it is
			entries := make([]fs.DirEntry, len(infos))
			for i, info := range infos {
				entries[i] = info
			}
			return entries, nil
		},
	}
}

func (sh *shell) fields(ctx context.Context, streams IO, words []*syntax.Word) ([]string, error) {
	return expand.Fields(sh.expansion(ctx, streams), words...)
}

func (sh *shell) literal(ctx context.Context, streams IO, word *syntax.Word) (string, error) {
	return expand.Literal(sh.expansion(ctx, streams), word)
}

func (sh *shell) matches(ctx context.Context, streams IO, word *syntax.Word, subject string) bool {
	glob, err := expand.Pattern(sh.expansion(ctx, streams), word)
	return err == nil && globMatches(glob, subject)
}

func globMatches(glob, subject string) bool {
	expr, err := pattern.Regexp(glob, pattern.EntireString)
	if err != nil {
		return false
	}
	matched, _ := regexp.MatchString(expr, subject)
	return matched
}

func (sh *shell) redirect(ctx context.Context, streams IO, redirects []*syntax.Redirect) (IO, error) {
	for _, r := range redirects {
		target, err := sh.literal(ctx, streams, r.Word)
		if err != nil {
			return streams, err
		}
		switch r.Op {
		case syntax.RdrIn:
			if streams.Stdin, err = sh.sys.FS.Open(sh.path(target)); err != nil {
				err = fmt.Errorf("can't open %s: %w", target, err)
			}
		case syntax.WordHdoc:
			streams.Stdin = strings.NewReader(target + "\n")
		case syntax.Hdoc, syntax.DashHdoc:
			target, err = expand.Document(sh.expansion(ctx, streams), r.Hdoc)
			streams.Stdin = strings.NewReader(target)
		default:
			streams, err = sh.redirectOutput(streams, r, target)
		}
		if err != nil {
			return streams, err
		}
	}
	return streams, nil
}

func (sh *shell) redirectOutput(streams IO, r *syntax.Redirect, target string) (IO, error) {
	if r.Op == syntax.DplOut {
		target = "/proc/self/fd/" + target
	}
	out, err := sh.create(streams, target, r.Op == syntax.AppOut || r.Op == syntax.AppAll)
	switch {
	case err != nil:
		return streams, fmt.Errorf("can't create %s: %w", target, err)
	case r.Op == syntax.RdrAll || r.Op == syntax.AppAll:
		streams.Stdout, streams.Stderr = out, out
	case r.N == nil || r.N.Value == "1":
		streams.Stdout = out
	case r.N.Value == "2":
		streams.Stderr = out
	}
	return streams, nil
}

func (sh *shell) create(streams IO, name string, keep bool) (io.Writer, error) {
	switch name {
	case "/dev/stdout", "/proc/self/fd/1":
		return streams.Stdout, nil
	case "/dev/stderr", "/proc/self/fd/2":
		return streams.Stderr, nil
	case "/dev/tty":
		if streams.TTY == nil {
			return nil, vfs.ErrNotExist
		}
		return streams.TTY, nil
	}
	return sh.sys.FS.Create(sh.path(name), keep)
}
