package shell

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"
)

// sedCommand is one of s, p, d and q, with up to two addresses.
type sedCommand struct {
	from, to    func(number int, line string) bool
	active      bool
	verb        byte
	expr        *regexp.Regexp
	replacement string
	flags       string
}

var (
	sedAddress = `(\d+|/(?:[^/\\]|\\.)*/)`
	sedHead    = regexp.MustCompile(`^[\s;]*(?:` + sedAddress + `(?:,` + sedAddress + `)?)?\s*([spdq])`)
	sedGroup   = regexp.MustCompile(`\\(\d)`)
)

func parseSed(script string, extended bool) (commands []*sedCommand, err error) {
	compile := func(expr string) *regexp.Regexp {
		if !extended {
			expr = fromBasic(expr)
		}
		compiled, bad := regexp.Compile(expr)
		if bad != nil {
			err = bad
		}
		return compiled
	}
	address := func(text string) func(int, string) bool {
		if text == "" {
			return nil
		}
		if n, err := strconv.Atoi(text); err == nil {
			return func(number int, _ string) bool { return number == n }
		}
		expr := compile(text[1 : len(text)-1])
		return func(_ int, line string) bool { return expr.MatchString(line) }
	}
	for strings.Trim(script, " ;\n") != "" {
		head := sedHead.FindStringSubmatch(script)
		if head == nil {
			return nil, fmt.Errorf("bad pattern '%s'", script)
		}
		c := &sedCommand{from: address(head[1]), to: address(head[2]), verb: head[3][0]}
		script = script[len(head[0]):]
		if c.verb == 's' {
			parts := substitution(script)
			if parts == nil {
				return nil, fmt.Errorf("bad pattern 's%s'", script)
			}
			c.expr, c.flags, script = compile(parts[1]), parts[3], script[len(parts[0]):]
			c.replacement = sedGroup.ReplaceAllString(strings.NewReplacer("$", "$$", `\&`, "&", "&", "${0}", `\/`, "/").Replace(parts[2]), "$${$1}")
		}
		commands = append(commands, c)
	}
	return commands, err
}

// substitution splits /expression/replacement/flags, whatever the delimiter.
func substitution(script string) []string {
	if script == "" {
		return nil
	}
	return regexp.MustCompile(fmt.Sprintf(`^%[1]s((?:[^%[1]s\\]|\\.)*)%[1]s((?:[^%[1]s\\]|\\.)*)%[1]s([gp]*)`,
		fmt.Sprintf(`\x{%x}`, script[0]))).FindStringSubmatch(script)
}

func (c *sedCommand) applies(number int, line string) bool {
	switch {
	case c.from == nil:
		return true
	case c.active:
		c.active = !c.to(number, line)
		return true
	}
	starts := c.from(number, line)
	c.active = starts && c.to != nil
	return starts
}

func (c *sedCommand) substitute(line string) string {
	if strings.Contains(c.flags, "g") {
		return c.expr.ReplaceAllString(line, c.replacement)
	}
	at := c.expr.FindStringSubmatchIndex(line)
	return line[:at[0]] + string(c.expr.ExpandString(nil, c.replacement, line, at)) + line[at[1]:]
}

func sed(p *Process) int {
	opts := p.options("e")
	if !opts.has('e') {
		opts['e'] = p.Shift()
	}
	commands, err := parseSed(opts['e'], opts.has('E') || opts.has('r'))
	if err != nil {
		return p.Fail(1, "sed: %v", err)
	}
	number := 0
	return p.eachLine(func(line string) bool {
		number++
		more := true
		for _, c := range commands {
			switch {
			case !more || !c.applies(number, line):
			case c.verb == 'd':
				return true
			case c.verb == 'q':
				more = false
			case c.verb == 'p':
				p.Say("%s", line)
			case c.expr.MatchString(line):
				line = c.substitute(line)
				if strings.Contains(c.flags, "p") {
					p.Say("%s", line)
				}
			}
		}
		if !opts.has('n') {
			p.Say("%s", line)
		}
		return more
	})
}
