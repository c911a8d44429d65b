package shell

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"time"

	"mvdan.cc/sh/v3/expand"
)

// builtin returns the commands that act on the shell or run other commands.
func builtin(name string) Program {
	switch name {
	case ":", "true":
		return func(*Process) int { return 0 }
	case "false":
		return func(*Process) int { return 1 }
	case "exit", "return", "break", "continue":
		return leave
	case "echo":
		return echo
	case "printf":
		return printf
	case "test", "[":
		return test
	case "cd":
		return cd
	case "pwd":
		return func(p *Process) int { return p.Say("%s", p.shell.dir) }
	case "read":
		return read
	case "set":
		return func(p *Process) int { p.shell.errexit = p.Arg(0) == "-e"; return 0 }
	case "trap":
		return trap
	case "wait":
		return func(p *Process) int { p.shell.jobs.Wait(); return 0 }
	case "eval":
		return func(p *Process) int { return p.shell.source(p, p.IO, strings.Join(p.Args, " ")) }
	case "sh":
		return subshell
	case "which":
		return which
	case "command", "exec", "toybox", "nohup", "env":
		return wrap
	case "timeout":
		return timeout
	case "xargs":
		return xargs
	}
	return nil
}

func leave(p *Process) int {
	p.shell.leaving = p.Name
	if p.Name == "break" || p.Name == "continue" {
		return 0
	}
	if code, err := strconv.Atoi(p.Arg(0)); err == nil {
		return code & 0xff
	}
	return p.shell.status
}

// echo reads backslash escapes without being asked, as mksh's does.
func echo(p *Process) int {
	flags := ""
	for slices.Contains([]string{"-n", "-e", "-E", "-ne", "-en"}, p.Arg(0)) {
		flags += p.Shift()
	}
	text := strings.Join(p.Args, " ")
	if !strings.Contains(flags, "E") {
		text, _, _ = expand.Format(&expand.Config{}, "%b", []string{text})
	}
	if !strings.Contains(flags, "n") {
		text += "\n"
	}
	fmt.Fprint(p.Stdout, text)
	return 0
}

func printf(p *Process) int {
	for format := p.Shift(); ; {
		text, used, err := expand.Format(&expand.Config{}, format, append([]string{}, p.Args...))
		if err != nil {
			return p.Fail(1, "printf: %v", err)
		}
		fmt.Fprint(p.Stdout, text)
		p.Args = p.Args[used:]
		if used == 0 || len(p.Args) == 0 {
			return 0
		}
	}
}

func test(p *Process) int {
	if p.Name == "[" && len(p.Args) > 0 {
		p.Args = p.Args[:len(p.Args)-1]
	}
	negated := len(p.Args) > 1 && p.Args[0] == "!"
	if negated {
		p.Shift()
	}
	holds, known := p.Arg(0) != "", len(p.Args) < 2
	switch len(p.Args) {
	case 2:
		info, err := p.shell.sys.FS.Stat(p.Path(p.Args[1]))
		holds, known = map[string]bool{
			"-n": p.Args[1] != "", "-z": p.Args[1] == "", "-e": err == nil, "-r": err == nil,
			"-f": err == nil && !info.IsDir(), "-d": info.IsDir(), "-s": info.Size > 0,
		}[p.Args[0]]
	case 3:
		a, _ := strconv.Atoi(p.Args[0])
		b, _ := strconv.Atoi(p.Args[2])
		holds, known = map[string]bool{
			"=": p.Args[0] == p.Args[2], "==": p.Args[0] == p.Args[2], "!=": p.Args[0] != p.Args[2],
			"-eq": a == b, "-ne": a != b, "-lt": a < b, "-le": a <= b, "-gt": a > b, "-ge": a >= b,
		}[p.Args[1]]
	}
	if !known {
		return complain(p.IO, 2, "%s: unexpected operator/operand", p.Name)
	}
	return exitCode(holds != negated)
}

func cd(p *Process) int {
	dir := p.Path(cmp.Or(p.Arg(0), "/"))
	if info, _ := p.shell.sys.FS.Stat(dir); !info.IsDir() {
		return complain(p.IO, 2, "cd: %s: No such file or directory", dir)
	}
	p.shell.dir = dir
	return 0
}

// readLine takes one line and not a byte more.
func readLine(r io.Reader) (string, error) {
	var line []byte
	for next := make([]byte, 1); ; line = append(line, next[0]) {
		if _, err := io.ReadFull(r, next); err != nil || next[0] == '\n' {
			return string(line), err
		}
	}
}

func read(p *Process) int {
	raw := p.Flag("-r")
	line, err := readLine(p.Stdin)
	values := expand.ReadFields(p.shell.expansion(p, p.IO), line, len(p.Args), raw)
	for i, name := range p.Args {
		p.shell.vars[name] = ""
		if i < len(values) {
			p.shell.vars[name] = values[i]
		}
	}
	return exitCode(err == nil)
}

func trap(p *Process) int {
	if action := p.Shift(); p.Flag("EXIT") || p.Flag("0") {
		p.shell.onExit = action
	}
	return 0
}

// subshell is sh: it runs -c's argument, or else the lines of its input.
func subshell(p *Process) int {
	child, code := p.shell.fork(), 0
	if p.Arg(0) == "-c" {
		child.params = p.Args[min(3, len(p.Args)):]
		return child.finish(p, p.IO, child.source(p, p.IO, p.Arg(1)))
	}
	return p.eachInput(func(_ string, script io.Reader) {
		for err := error(nil); err == nil && child.leaving == ""; {
			var line string
			line, err = readLine(script)
			if line != "" {
				code = child.source(p, p.IO, line)
			}
		}
	}) | code
}

func which(p *Process) int {
	if p.shell.find([]string{p.Arg(0)}) == nil {
		return 1
	}
	return p.Say("/system/bin/%s", p.Arg(0))
}

func wrap(p *Process) int {
	if p.Name == "command" && p.Arg(0) == "-v" {
		p.Shift()
		return which(p)
	}
	if len(p.Args) == 0 {
		return 0
	}
	code := p.shell.exec(p, p.IO, p.Args)
	if p.Name == "exec" {
		p.shell.leaving = "exit"
	}
	return code
}

func seconds(text string) (time.Duration, error) {
	if d, err := time.ParseDuration(text); err == nil {
		return d, nil
	}
	return time.ParseDuration(text + "s")
}

func timeout(p *Process) int {
	signal := Terminate
	if p.Arg(0) == "-s" {
		p.Shift()
		signal = ParseSignal(p.Shift())
	}
	limit, err := seconds(p.Shift())
	if err != nil || len(p.Args) == 0 {
		return p.Fail(125, "timeout: Need 2 arguments")
	}
	ctx, cancel := context.WithTimeoutCause(p, limit, signal)
	defer cancel()
	code := p.shell.fork().exec(ctx, p.IO, p.Args)
	if ctx.Err() != nil {
		return 124
	}
	return code
}

// ParseSignal reads a signal's number or name. An unknown name is 0.
func ParseSignal(name string) Signal {
	if n, err := strconv.Atoi(name); err == nil {
		return Signal(n)
	}
	return map[string]Signal{"HUP": Hangup, "INT": Interrupt, "KILL": Kill, "TERM": Terminate}[strings.TrimPrefix(name, "SIG")]
}

func xargs(p *Process) int {
	input, _ := io.ReadAll(p.Stdin)
	if len(p.Args) == 0 {
		p.Args = []string{"echo"}
	}
	return p.shell.fork().exec(p, p.IO, append(p.Args, strings.Fields(string(input))...))
}
