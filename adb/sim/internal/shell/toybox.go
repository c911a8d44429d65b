package shell

import (
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"io"
	"path"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

var toybox = map[string]Program{
	"cat": cat, "dd": dd, "ls": ls, "rm": rm, "mkdir": mkdir, "cp": cp, "mv": cp, "touch": touch, "chmod": chmod,
	"stat": stat, "find": find, "du": du, "mktemp": mktemp, "truncate": truncate,
	"grep": grep, "egrep": grep, "head": head, "tail": tail, "wc": wc, "sed": sed, "cut": cut, "tr": tr,
	"sort": sortLines, "uniq": uniq, "base64": encodeBase64, "gzip": compress, "tar": archive, "seq": seq, "yes": yes, "sleep": sleep,
	"md5sum": checksum(md5.New), "sha1sum": checksum(sha1.New), "sha256sum": checksum(sha256.New),
	"realpath": realpath, "readlink": realpath,
	"basename": func(p *Process) int { return p.Say("%s", path.Base(p.Arg(0))) },
	"dirname":  func(p *Process) int { return p.Say("%s", path.Dir(p.Arg(0))) },
	"whoami":   func(p *Process) int { return p.Say("shell") },
	"id":       id,
}

// options holds a tool's short options, by letter.
type options map[byte]string

func (o options) has(letter byte) bool { _, ok := o[letter]; return ok }

// options removes the short options from the arguments. The letters in valued
// take a value, and -5 stands for -n 5.
func (p *Process) options(valued string) options {
	found := options{}
	var operands []string
	for len(p.Args) > 0 {
		switch arg := p.Shift(); {
		case arg == "--":
			operands, p.Args = append(operands, p.Args...), nil
		case len(arg) < 2 || arg[0] != '-':
			operands = append(operands, arg)
		case arg[1] >= '0' && arg[1] <= '9':
			found['n'] = arg[1:]
		default:
			found.add(arg[1:], valued, p.Shift)
		}
	}
	p.Args = operands
	return found
}

func (o options) add(letters, valued string, next func() string) {
	for i := range len(letters) {
		letter, value := letters[i], letters[i+1:]
		if strings.IndexByte(valued, letter) < 0 {
			o[letter] = ""
			continue
		}
		if value == "" {
			value = next()
		}
		if letter == 'e' && o.has(letter) { // each -e adds a line
			value = o[letter] + "\n" + value
		}
		o[letter] = value
		return
	}
}

// eachFile calls do for each operand, and reports the failures as toybox does.
func (p *Process) eachFile(do func(files *vfs.FS, name string) error) int {
	code := 0
	for _, name := range p.Args {
		if err := do(p.shell.sys.FS, name); err != nil {
			code = p.Fail(1, "%s: %s: %v", p.Name, name, err)
		}
	}
	return code
}

// eachInput reads each operand, or stdin if there is none.
func (p *Process) eachInput(read func(name string, r io.Reader)) int {
	if len(p.Args) == 0 {
		p.Args = []string{"-"}
	}
	return p.eachFile(func(files *vfs.FS, name string) (err error) {
		r := p.Stdin
		if name != "-" {
			r, err = files.Open(p.Path(name))
		}
		if err == nil {
			read(name, interruptible{p, r})
		}
		return err
	})
}

// interruptible stops reading once its process is signalled.
type interruptible struct {
	p *Process
	r io.Reader
}

func (i interruptible) Read(b []byte) (int, error) {
	if err := i.p.Err(); err != nil {
		return 0, err
	}
	return i.r.Read(b)
}

func id(p *Process) int {
	if p.Flag("-u") {
		return p.Say("2000")
	}
	return p.Say("uid=2000(shell) gid=2000(shell) groups=2000(shell),1004(input),1007(log) context=u:r:shell:s0")
}

func sleep(p *Process) int {
	d, err := seconds(p.Arg(0))
	if err != nil {
		return p.Fail(1, "sleep: Not a number '%s'", p.Arg(0))
	}
	if !Sleep(p, d) {
		return p.Killed()
	}
	return 0
}
