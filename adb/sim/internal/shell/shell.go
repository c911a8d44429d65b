package shell

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path"
	"slices"
	"strconv"
	"strings"
	"sync"

	"mvdan.cc/sh/v3/syntax"
)

const self = "/system/bin/sh"

// maxDepth ends runaway recursion before it takes the host's stack.
const maxDepth = 100

type shell struct {
	sys         *System
	dir         string
	vars        map[string]string
	funcs       map[string]*syntax.Stmt
	params      []string
	jobs        *sync.WaitGroup
	status      int
	substituted int // the status of the last $(…)
	depth       int
	onExit      string
	errexit     bool
	leaving     string // exit, return, break or continue, while it unwinds
}

// Run is sh -c line. It returns once the line's background jobs have ended too.
func (s *System) Run(ctx context.Context, line string, streams IO) int {
	p, end := s.start(ctx, self)
	defer end()
	sh := &shell{sys: s, dir: "/", funcs: map[string]*syntax.Stmt{}, jobs: new(sync.WaitGroup), vars: map[string]string{
		"HOME": "/", "USER": "shell", "PATH": "/system/bin", "TMPDIR": "/data/local/tmp",
		"EXTERNAL_STORAGE": "/sdcard", "$": strconv.Itoa(p.PID),
	}}
	defer sh.jobs.Wait()
	return sh.finish(p, streams, sh.source(p, streams, line))
}

// finish runs the EXIT trap.
func (sh *shell) finish(ctx context.Context, streams IO, code int) int {
	sh.leaving = ""
	sh.source(context.WithoutCancel(ctx), streams, sh.onExit)
	return code
}

func (sh *shell) fork() *shell {
	child := *sh
	child.vars, child.funcs, child.onExit = maps.Clone(sh.vars), maps.Clone(sh.funcs), ""
	return &child
}

func complain(streams IO, code int, format string, args ...any) int {
	fmt.Fprintf(streams.Stderr, self+": "+format+"\n", args...)
	return code
}

func (sh *shell) source(ctx context.Context, streams IO, text string) int {
	// The parser drops a CR before an LF, which mksh keeps. It skips a NUL between them.
	text = strings.ReplaceAll(text, "\r\n", "\r\x00\n")
	file, err := syntax.NewParser(syntax.Variant(syntax.LangMirBSDKorn)).Parse(strings.NewReader(text), "")
	switch {
	case err == nil:
		return sh.list(ctx, streams, file.Stmts)
	case strings.Contains(err.Error(), "without closing quote"):
		return complain(streams, 1, "no closing quote")
	}
	return complain(streams, 1, "syntax error: %v", err)
}

func (sh *shell) list(ctx context.Context, streams IO, stmts []*syntax.Stmt) int {
	code := 0
	for _, stmt := range stmts {
		if sh.leaving != "" {
			break
		}
		code = sh.stmt(ctx, streams, stmt)
		if _, simple := stmt.Cmd.(*syntax.CallExpr); simple && code != 0 && sh.errexit && !stmt.Negated {
			sh.leaving = "exit"
		}
	}
	return code
}

// holds runs a condition, whose failure never ends the shell.
func (sh *shell) holds(ctx context.Context, streams IO, stmts ...*syntax.Stmt) bool {
	defer func(errexit bool) { sh.errexit = errexit }(sh.errexit)
	sh.errexit = false
	return sh.list(ctx, streams, stmts) == 0
}

func (sh *shell) stmt(ctx context.Context, streams IO, stmt *syntax.Stmt) int {
	if ctx.Err() != nil {
		sh.leaving = "exit"
		return 128 + int(Signalled(ctx))
	}
	if stmt.Background {
		return sh.background(ctx, streams, *stmt)
	}
	sh.depth++
	defer func() { sh.depth-- }()
	redirected, err := sh.redirect(ctx, streams, stmt.Redirs)
	switch {
	case sh.depth > maxDepth:
		sh.status, sh.leaving = complain(streams, 1, "too deeply nested"), "exit"
	case err != nil:
		sh.status = complain(streams, 1, "%v", err)
	default:
		sh.status = sh.command(ctx, redirected, stmt.Cmd)
	}
	if stmt.Negated {
		sh.status = exitCode(sh.status != 0)
	}
	return sh.status
}

func exitCode(success bool) int {
	if success {
		return 0
	}
	return 1
}

func (sh *shell) background(ctx context.Context, streams IO, stmt syntax.Stmt) int {
	job, end := sh.sys.start(ctx, self)
	child := sh.fork()
	child.jobs = new(sync.WaitGroup)
	stmt.Background, streams.Stdin = false, strings.NewReader("")
	sh.vars["!"] = strconv.Itoa(job.PID)
	sh.jobs.Go(func() {
		defer end()
		child.stmt(job, streams, &stmt)
		child.jobs.Wait()
	})
	return 0
}

func (sh *shell) command(ctx context.Context, streams IO, cmd syntax.Command) int {
	switch cmd := cmd.(type) {
	case nil:
		return 0
	case *syntax.CallExpr:
		return sh.call(ctx, streams, cmd)
	case *syntax.BinaryCmd:
		if cmd.Op == syntax.Pipe {
			return sh.pipe(ctx, streams, cmd)
		}
		if sh.holds(ctx, streams, cmd.X) == (cmd.Op == syntax.AndStmt) && sh.leaving == "" {
			return sh.list(ctx, streams, []*syntax.Stmt{cmd.Y})
		}
		return sh.status
	case *syntax.Block:
		return sh.list(ctx, streams, cmd.Stmts)
	case *syntax.Subshell:
		child := sh.fork()
		return child.finish(ctx, streams, child.list(ctx, streams, cmd.Stmts))
	case *syntax.IfClause:
		for ; cmd != nil; cmd = cmd.Else {
			if sh.holds(ctx, streams, cmd.Cond...) {
				return sh.list(ctx, streams, cmd.Then)
			}
		}
		return 0
	case *syntax.WhileClause:
		return sh.loop(ctx, streams, cmd.Do, func() bool { return sh.holds(ctx, streams, cmd.Cond...) != cmd.Until })
	case *syntax.ForClause:
		return sh.forEach(ctx, streams, cmd)
	case *syntax.CaseClause:
		return sh.choose(ctx, streams, cmd)
	case *syntax.FuncDecl:
		sh.funcs[cmd.Name.Value] = cmd.Body
		return 0
	case *syntax.DeclClause:
		return sh.call(ctx, streams, &syntax.CallExpr{Assigns: cmd.Args})
	}
	return complain(streams, 1, "the simulated shell does not run a %T", cmd)
}

var errBrokenPipe = errors.New("Broken pipe")

func (sh *shell) pipe(ctx context.Context, streams IO, cmd *syntax.BinaryCmd) int {
	reader, writer := io.Pipe()
	left, right := streams, streams
	producer, done := sh.fork(), make(chan struct{})
	producing, stop := context.WithCancel(ctx)
	defer stop()
	left.Stdout, right.Stdin = pipeWriter{writer, stop}, reader
	go func() {
		defer close(done)
		producer.stmt(producing, left, cmd.X)
		writer.Close()
	}()
	code := sh.fork().stmt(ctx, right, cmd.Y)
	reader.CloseWithError(errBrokenPipe)
	<-done
	return code
}

// pipeWriter ends its writer once nobody reads, as SIGPIPE does.
type pipeWriter struct {
	io.Writer
	sigpipe func()
}

func (w pipeWriter) Write(b []byte) (int, error) {
	n, err := w.Writer.Write(b)
	if err != nil {
		w.sigpipe()
	}
	return n, err
}

func (sh *shell) loop(ctx context.Context, streams IO, body []*syntax.Stmt, next func() bool) int {
	code := 0
	for sh.leaving == "" && next() {
		code = sh.list(ctx, streams, body)
		switch sh.leaving {
		case "break":
			sh.leaving = ""
			return code
		case "continue":
			sh.leaving = ""
		}
	}
	return code
}

func (sh *shell) forEach(ctx context.Context, streams IO, cmd *syntax.ForClause) int {
	words, ok := cmd.Loop.(*syntax.WordIter)
	if !ok {
		return complain(streams, 1, "syntax error: unexpected '(('")
	}
	items, err := sh.fields(ctx, streams, words.Items)
	if err != nil {
		return complain(streams, 1, "%v", err)
	}
	return sh.loop(ctx, streams, cmd.Do, func() bool {
		if len(items) == 0 {
			return false
		}
		sh.vars[words.Name.Value], items = items[0], items[1:]
		return true
	})
}

func (sh *shell) choose(ctx context.Context, streams IO, cmd *syntax.CaseClause) int {
	subject, err := sh.literal(ctx, streams, cmd.Word)
	if err != nil {
		return complain(streams, 1, "%v", err)
	}
	for _, item := range cmd.Items {
		if slices.ContainsFunc(item.Patterns, func(word *syntax.Word) bool { return sh.matches(ctx, streams, word, subject) }) {
			return sh.list(ctx, streams, item.Stmts)
		}
	}
	return 0
}

func (sh *shell) call(ctx context.Context, streams IO, cmd *syntax.CallExpr) int {
	sh.substituted = 0
	args, err := sh.fields(ctx, streams, cmd.Args)
	for _, assign := range cmd.Assigns {
		if err == nil && assign.Name != nil && !assign.Naked {
			sh.vars[assign.Name.Value], err = sh.literal(ctx, streams, assign.Value)
		}
	}
	switch {
	case err != nil:
		return complain(streams, 1, "%v", err)
	case len(args) == 0:
		return sh.substituted
	}
	return sh.exec(ctx, streams, args)
}

func (sh *shell) exec(ctx context.Context, streams IO, args []string) int {
	if body := sh.funcs[args[0]]; body != nil {
		defer func(params []string) { sh.params = params }(sh.params)
		sh.params = args[1:]
		code := sh.stmt(ctx, streams, body)
		sh.leaving = strings.TrimPrefix(sh.leaving, "return")
		return code
	}
	program := sh.find(args)
	if program == nil {
		return complain(streams, 127, "%s: inaccessible or not found", args[0])
	}
	p, end := sh.sys.start(ctx, args...)
	defer end()
	p.IO, p.Args, p.shell = streams, slices.Clone(args[1:]), sh
	code := program(p)
	if code == 128+int(Kill) {
		fmt.Fprintln(streams.Stderr, "Killed")
	}
	return code
}

func (sh *shell) find(args []string) Program {
	name := strings.TrimPrefix(args[0], "/system/bin/")
	if program := sh.sys.Find(append([]string{name}, args[1:]...)); program != nil {
		return program
	}
	if program := builtin(name); program != nil {
		return program
	}
	return toybox[name]
}

func (sh *shell) path(name string) string {
	if path.IsAbs(name) {
		return name
	}
	return path.Join(sh.dir, name)
}
