package shell

import (
	"bufio"
	"cmp"
	"compress/gzip"
	"encoding/base64"
	"fmt"
	"hash"
	"io"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"mvdan.cc/sh/v3/expand"
)

// eachLine reads the input's lines, without their newlines, while visit returns true.
func (p *Process) eachLine(visit func(line string) bool) int {
	return p.eachInput(func(_ string, r io.Reader) {
		lines := bufio.NewReader(r)
		for {
			line, _ := lines.ReadString('\n')
			if line == "" || !visit(strings.TrimSuffix(line, "\n")) {
				return
			}
		}
	})
}

func (p *Process) allLines() (lines []string, code int) {
	code = p.eachLine(func(line string) bool { lines = append(lines, line); return true })
	return lines, code
}

func (p *Process) sayLines(lines []string) {
	for _, line := range lines {
		p.Say("%s", line)
	}
}

func (o options) number(letter byte, otherwise int) int {
	if n, err := strconv.Atoi(o[letter]); err == nil && n >= 0 {
		return n
	}
	return otherwise
}

// fromBasic turns a basic regular expression into an extended one.
var fromBasic = strings.NewReplacer(`\\`, `\\`,
	`\|`, `|`, `\(`, `(`, `\)`, `)`, `\{`, `{`, `\}`, `}`, `\+`, `+`, `\?`, `?`,
	`|`, `\|`, `(`, `\(`, `)`, `\)`, `{`, `\{`, `}`, `\}`, `+`, `\+`, `?`, `\?`).Replace

func (p *Process) grepPattern(opts options) (*regexp.Regexp, error) {
	expr := opts['e']
	if !opts.has('e') {
		expr = p.Shift()
	}
	if opts.has('F') {
		expr = regexp.QuoteMeta(expr)
	} else if !opts.has('E') && p.Name != "egrep" {
		expr = fromBasic(expr)
	}
	expr = "(?:" + strings.ReplaceAll(expr, "\n", "|") + ")"
	for letter, format := range map[byte]string{'w': `\b%s\b`, 'x': "^%s$"} {
		if opts.has(letter) {
			expr = fmt.Sprintf(format, expr)
		}
	}
	if opts.has('i') {
		expr = "(?i)" + expr
	}
	return regexp.Compile(expr)
}

func grep(p *Process) int {
	opts := p.options("emA")
	expr, err := p.grepPattern(opts)
	if err != nil {
		return p.Fail(2, "grep: bad REGEX: %v", err)
	}
	matches, limit, after := 0, opts.number('m', math.MaxInt), 0
	code := p.eachLine(func(line string) bool {
		matched := matches < limit && expr.MatchString(line) != opts.has('v')
		after--
		if matched {
			matches, after = matches+1, opts.number('A', 0)
		}
		switch {
		case after < 0 || opts.has('c') || opts.has('q'):
		case opts.has('o'):
			p.sayLines(expr.FindAllString(line, -1))
		default:
			p.Say("%s", line)
		}
		return (matches < limit || after > 0) && (matches == 0 || !opts.has('q'))
	})
	if opts.has('c') {
		p.Say("%d", matches)
	}
	return max(2*code, exitCode(matches > 0))
}

func head(p *Process) int {
	opts := p.options("nc")
	if opts.has('c') {
		return p.eachInput(func(_ string, r io.Reader) { _, _ = io.CopyN(p.Stdout, r, int64(opts.number('c', 0))) })
	}
	left := opts.number('n', 10)
	return p.eachLine(func(line string) bool {
		left--
		if left >= 0 {
			p.Say("%s", line)
		}
		return left > 0
	})
}

func tail(p *Process) int {
	opts := p.options("nc")
	return p.eachInput(func(_ string, r io.Reader) {
		data, _ := io.ReadAll(r)
		if opts.has('c') {
			_, _ = p.Stdout.Write(data[tailStart(opts, 'c', len(data)):])
			return
		}
		lines := slices.Collect(strings.Lines(string(data)))
		fmt.Fprint(p.Stdout, strings.Join(lines[tailStart(opts, 'n', len(lines)):], ""))
	})
}

func tailStart(opts options, letter byte, length int) int {
	n := opts.number(letter, 10)
	if strings.HasPrefix(opts[letter], "+") {
		return min(max(n-1, 0), length)
	}
	return max(length-n, 0)
}

func wc(p *Process) int {
	opts := p.options("")
	return p.eachInput(func(name string, r io.Reader) {
		counts, inWord := map[byte]int{}, false
		for buffer, err := make([]byte, 1<<16), error(nil); err == nil; {
			var n int
			n, err = r.Read(buffer)
			counts['c'] += n
			for _, b := range buffer[:n] {
				space := b == ' ' || b == '\n' || b == '\t'
				if b == '\n' {
					counts['l']++
				} else if !space && !inWord {
					counts['w']++
				}
				inWord = !space
			}
		}
		var columns []string
		for _, letter := range []byte("lwc") {
			if len(opts) == 0 || opts.has(letter) {
				columns = append(columns, strconv.Itoa(counts[letter]))
			}
		}
		p.Say("%s", strings.TrimSuffix(strings.Join(append(columns, name), " "), " -"))
	})
}

func cut(p *Process) int {
	opts := p.options("dfc")
	separator := cmp.Or(opts['d'], "\t")
	if opts.has('c') {
		separator = ""
	}
	from, to, isRange := strings.Cut(opts['f']+opts['c'], "-")
	bounds := options{'a': from, 'b': to}
	first, last := max(bounds.number('a', 1), 1), bounds.number('b', math.MaxInt)
	if !isRange {
		last = first
	}
	return p.eachLine(func(line string) bool {
		if parts := strings.Split(line, separator); len(parts) > 1 {
			end := min(last, len(parts))
			line = strings.Join(parts[min(first-1, end):end], separator)
		}
		return p.Say("%s", line) == 0
	})
}

var characterRange = regexp.MustCompile(`.-.`)

func characterSet(set string) []rune {
	set, _, _ = expand.Format(&expand.Config{}, "%b", []string{set})
	return []rune(characterRange.ReplaceAllStringFunc(set, func(span string) (all string) {
		for ends, r := []rune(span), []rune(span)[0]; r <= ends[2]; r++ {
			all += string(r)
		}
		return all
	}))
}

func tr(p *Process) int {
	remove := p.options("").has('d')
	from, to := characterSet(p.Shift()), characterSet(p.Shift())
	data, _ := io.ReadAll(interruptible{p, p.Stdin})
	fmt.Fprint(p.Stdout, strings.Map(func(r rune) rune {
		switch i := slices.Index(from, r); {
		case i < 0:
			return r
		case remove || len(to) == 0:
			return -1
		default:
			return to[min(i, len(to)-1)]
		}
	}, string(data)))
	return 0
}

func sortLines(p *Process) int {
	opts := p.options("")
	lines, code := p.allLines()
	slices.SortFunc(lines, func(a, b string) int {
		var x, y float64
		if opts.has('n') { // a line without a number counts as 0
			_, _ = fmt.Sscan(a, &x)
			_, _ = fmt.Sscan(b, &y)
		}
		return cmp.Or(cmp.Compare(x, y), cmp.Compare(a, b))
	})
	if opts.has('r') {
		slices.Reverse(lines)
	}
	if opts.has('u') {
		lines = slices.Compact(lines)
	}
	p.sayLines(lines)
	return code
}

func uniq(p *Process) int {
	lines, code := p.allLines()
	p.sayLines(slices.Compact(lines))
	return code
}

func encodeBase64(p *Process) int {
	opts := p.options("w")
	return p.eachInput(func(_ string, r io.Reader) {
		if opts.has('d') {
			_, _ = io.Copy(p.Stdout, base64.NewDecoder(base64.StdEncoding, r))
			return
		}
		data, _ := io.ReadAll(r)
		text := []byte(base64.StdEncoding.EncodeToString(data))
		for line := range slices.Chunk(text, cmp.Or(opts.number('w', 76), len(text), 1)) {
			p.Say("%s", line)
		}
	})
}

// compress is gzip as a filter, at its fastest whatever level is asked for.
func compress(p *Process) int {
	p.options("")
	return p.eachInput(func(_ string, r io.Reader) {
		w, _ := gzip.NewWriterLevel(p.Stdout, gzip.BestSpeed)
		_, _ = io.Copy(w, r)
		w.Close()
	})
}

func checksum(algorithm func() hash.Hash) Program {
	return func(p *Process) int {
		return p.eachInput(func(name string, r io.Reader) {
			sum := algorithm()
			_, _ = io.Copy(sum, r)
			p.Say("%x  %s", sum.Sum(nil), name)
		})
	}
}

func seq(p *Process) int {
	bounds := options{'a': p.Arg(len(p.Args) - 2), 'b': p.Arg(len(p.Args) - 1)}
	for n := bounds.number('a', 1); n <= bounds.number('b', 0) && p.Err() == nil; n++ {
		p.Say("%d", n)
	}
	return 0
}

func yes(p *Process) int {
	lines := []byte(strings.Repeat(cmp.Or(strings.Join(p.Args, " "), "y")+"\n", 4096))
	for p.Err() == nil {
		if _, err := p.Stdout.Write(lines); err != nil {
			break
		}
	}
	return p.Killed()
}
