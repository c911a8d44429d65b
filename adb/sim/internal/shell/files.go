package shell

import (
	"cmp"
	"fmt"
	"io"
	"io/fs"
	"path"
	"strconv"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

func cat(p *Process) int {
	p.options("")
	return p.eachInput(func(_ string, r io.Reader) { _, _ = io.Copy(p.Stdout, r) })
}

func ls(p *Process) int {
	opts := p.options("")
	if len(p.Args) == 0 {
		p.Args = []string{"."}
	}
	show := func(name string, info vfs.Info) {
		if opts.has('l') {
			fmt.Fprintf(p.Stdout, "%s 1 shell shell %d %s ", info.Mode, info.Size, info.ModTime.Format("2006-01-02 15:04"))
		}
		p.Say("%s", name)
	}
	return p.eachFile(func(files *vfs.FS, name string) error {
		info, err := files.Stat(p.Path(name))
		if err == nil && (!info.IsDir() || opts.has('d')) {
			show(name, info)
			return nil
		}
		entries, err := files.List(p.Path(name))
		for _, entry := range entries {
			if opts.has('a') || opts.has('A') || !strings.HasPrefix(entry.Name(), ".") {
				show(entry.Name(), entry)
			}
		}
		return err
	})
}

func rm(p *Process) int {
	opts := p.options("")
	return p.eachFile(func(files *vfs.FS, name string) error {
		switch info, err := files.Stat(p.Path(name)); {
		case err != nil && opts.has('f'):
			return nil
		case info.IsDir() && !opts.has('r') && !opts.has('R'):
			return vfs.ErrIsDir
		}
		return files.Remove(p.Path(name))
	})
}

func mkdir(p *Process) int {
	parents := p.options("m").has('p')
	return p.eachFile(func(files *vfs.FS, name string) error {
		if _, err := files.Stat(p.Path(name)); err == nil && !parents {
			return vfs.ErrExist
		}
		if _, err := files.Stat(path.Dir(path.Clean(p.Path(name)))); err != nil && !parents {
			return err
		}
		return files.MkdirAll(p.Path(name))
	})
}

// walk visits a file and, if it is a folder, all that it holds.
func walk(p *Process, name string, visit func(name string, info vfs.Info) error) error {
	files := p.shell.sys.FS
	info, err := files.Stat(p.Path(name))
	if err != nil {
		return err
	}
	entries, _ := files.List(p.Path(name)) // a file has none
	err = visit(name, info)
	for _, entry := range entries {
		if err == nil && entry.Type() != fs.ModeSymlink {
			err = walk(p, strings.TrimSuffix(name, "/")+"/"+entry.Name(), visit)
		}
	}
	return err
}

// cp is also mv.
func cp(p *Process) int {
	p.options("")
	if len(p.Args) < 2 {
		return p.Fail(1, "%s: Need 2 arguments", p.Name)
	}
	last := len(p.Args) - 1
	destination := p.Path(p.Args[last])
	p.Args = p.Args[:last]
	return p.eachFile(func(files *vfs.FS, source string) error {
		target := destination
		if info, _ := files.Stat(target); info.IsDir() {
			target = path.Join(target, path.Base(source))
		}
		if strings.HasPrefix(vfs.Resolve(target)+"/", vfs.Resolve(p.Path(source))+"/") {
			return vfs.ErrExist
		}
		err := walk(p, source, func(name string, info vfs.Info) error {
			return duplicate(files, info, path.Join(target, name[len(strings.TrimSuffix(source, "/")):]))
		})
		if err == nil && p.Name == "mv" {
			err = files.Remove(p.Path(source))
		}
		return err
	})
}

func duplicate(files *vfs.FS, source vfs.Info, target string) error {
	if source.IsDir() {
		return files.MkdirAll(target)
	}
	r, err := files.Open(source.Path)
	if err != nil {
		return err
	}
	w, err := files.Create(target, false)
	if err == nil {
		_, err = io.Copy(w, r)
	}
	return err
}

func touch(p *Process) int {
	p.options("dt")
	return p.eachFile(func(files *vfs.FS, name string) error {
		_, err := files.Create(p.Path(name), true)
		return err
	})
}

func truncate(p *Process) int {
	size, err := strconv.ParseInt(p.options("s")['s'], 10, 64)
	if err != nil || size < 0 {
		return p.Fail(1, "truncate: Needs -s")
	}
	return p.eachFile(func(files *vfs.FS, name string) error {
		old, openErr := files.Open(p.Path(name))
		w, err := files.Create(p.Path(name), false)
		kept := int64(0)
		if openErr == nil {
			kept, _ = io.CopyN(w, old, size)
		}
		w.WriteZeros(size - kept)
		return err
	})
}

func chmod(p *Process) int {
	mode := p.Shift()
	perm, err := strconv.ParseUint(mode, 8, 32)
	if err != nil {
		return p.Fail(1, "chmod: the simulated chmod takes an octal mode, not '%s'", mode)
	}
	return p.eachFile(func(files *vfs.FS, name string) error { return files.Chmod(p.Path(name), fs.FileMode(perm)) })
}

func stat(p *Process) int {
	format := cmp.Or(p.options("c")['c'], "  File: %n\n  Size: %s\t %F")
	return p.eachFile(func(files *vfs.FS, name string) error {
		info, err := files.Stat(p.Path(name))
		if err != nil {
			return err
		}
		kind := "regular file"
		if info.IsDir() {
			kind = "directory"
		}
		p.Say("%s", strings.NewReplacer("%n", name, "%s", fmt.Sprint(info.Size), "%F", kind,
			"%Y", fmt.Sprint(info.ModTime.Unix()), "%a", fmt.Sprintf("%o", info.Mode.Perm())).Replace(format))
		return nil
	})
}

func find(p *Process) int {
	glob, kind := cmp.Or(p.Option("-name"), "*"), p.Option("-type")
	anyCase, ending := p.Option("-iname"), "\n"
	if p.Flag("-print0") {
		ending = "\x00"
	}
	named := func(name string) bool {
		return globMatches(glob, name) && (anyCase == "" || globMatches(strings.ToLower(anyCase), strings.ToLower(name)))
	}
	depth, unlimited := strconv.Atoi(p.Option("-maxdepth"))
	return p.eachFile(func(_ *vfs.FS, top string) error {
		return walk(p, top, func(name string, info vfs.Info) error {
			near := unlimited != nil || strings.Count(path.Clean(name), "/")-strings.Count(path.Clean(top), "/") <= depth
			if near && named(info.Name()) && (kind == "" || (kind == "d") == info.IsDir()) {
				fmt.Fprint(p.Stdout, name, ending)
			}
			return nil
		})
	})
}

func du(p *Process) int {
	p.options("d")
	return p.eachFile(func(_ *vfs.FS, top string) error {
		kilobytes := int64(0)
		err := walk(p, top, func(_ string, info vfs.Info) error {
			kilobytes += (info.Size + 4095) / 4096 * 4
			return nil
		})
		p.Say("%d\t%s", kilobytes, top)
		return err
	})
}

func mktemp(p *Process) int {
	opts := p.options("p")
	name := strings.TrimRight(cmp.Or(p.Arg(0), "tmp.XXXXXX"), "X") + fmt.Sprintf("%06d", p.PID)
	if !strings.Contains(name, "/") {
		name = path.Join(cmp.Or(opts['p'], p.shell.vars["TMPDIR"]), name)
	}
	p.Args = []string{name}
	create := touch
	if opts.has('d') {
		create = mkdir
	}
	if code := create(p); code != 0 {
		return code
	}
	return p.Say("%s", name)
}

func realpath(p *Process) int {
	p.options("")
	return p.eachFile(func(files *vfs.FS, name string) error {
		info, err := files.Stat(p.Path(name))
		if err == nil {
			p.Say("%s", info.Path)
		}
		return err
	})
}
