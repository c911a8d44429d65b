package shell

import (
	"archive/tar"
	"cmp"
	"compress/gzip"
	"io"
	"path"
	"strings"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

// archive is tar, which only creates.
func archive(p *Process) int {
	opts := p.options("fC")
	if !opts.has('c') {
		return p.Fail(1, "tar: the simulated tar needs -c")
	}
	if cmp.Or(opts['f'], "-") == "-" {
		opts['f'] = "/dev/stdout"
	}
	out, err := p.Create(opts['f'])
	if err != nil {
		return p.Fail(1, "tar: %s: %v", opts['f'], err)
	}
	if opts.has('z') {
		zipped := gzip.NewWriter(out)
		defer zipped.Close()
		out = zipped
	}
	w := tar.NewWriter(out)
	defer w.Close()
	return p.eachFile(func(files *vfs.FS, name string) error {
		top := path.Join(opts['C'], name)
		return walk(p, top, func(member string, info vfs.Info) error {
			header := &tar.Header{Name: strings.TrimPrefix(name+member[len(top):], "/"), Mode: int64(info.Mode.Perm()), ModTime: info.ModTime}
			if info.IsDir() {
				header.Name += "/"
				return w.WriteHeader(header)
			}
			header.Size = info.Size
			content, err := files.Open(info.Path)
			if err = cmp.Or(err, w.WriteHeader(header)); err == nil {
				_, err = io.Copy(w, content)
			}
			return err
		})
	})
}
