package adb

import (
	"context"
	"fmt"
	"io"
	"regexp"
	"strconv"
)

// APKs are the installed files of an app.
type APKs struct {
	VersionCode int64
	// Paths holds the base first, then any splits.
	Paths []string
}

// APKs finds a package's files, which the shell may read.
func (d *Device) APKs(ctx context.Context, pkg string) (APKs, error) {
	if err := CheckPackage(pkg); err != nil {
		return APKs{}, err
	}
	return get(ctx, d, reads("Find the files of %s", pkg).on(pkg), func(ctx context.Context) (apks APKs, err error) {
		user, err := d.user(ctx)
		if err != nil {
			return apks, err
		}
		parts, _, err := d.askEach(ctx,
			command("pm", "path", "--user", user, pkg), command("pm", "list", "packages", "--user", user, "--show-versioncode", pkg))
		if err != nil {
			return apks, err
		}
		apks.Paths = pmList(parts[0])
		if apks.Paths == nil {
			return apks, fmt.Errorf("%s is %w", pkg, ErrNotInstalled)
		}
		version := regexp.MustCompile(`package:` + regexp.QuoteMeta(pkg) + ` versionCode:(\d+)`)
		apks.VersionCode, err = strconv.ParseInt(find(version, parts[1]), 10, 64)
		if err != nil {
			return apks, fmt.Errorf("pm gave no version of %s: %s", pkg, excerpt(parts[1]))
		}
		return apks, nil
	})
}

// ReadParts gives access to any part of a file, fetching only what is read,
// a megabyte at a time. The reader serves one goroutine, until ctx ends.
func (d *Device) ReadParts(ctx context.Context, name string) (*io.SectionReader, error) {
	file, err := d.Stat(ctx, name)
	if err != nil {
		return nil, err
	}
	return io.NewSectionReader(&parts{ctx: ctx, device: d, file: file}, 0, file.Size), nil
}

// parts keeps the window of a file that was last fetched.
type parts struct {
	ctx    context.Context
	device *Device
	file   File
	start  int64
	window string
}

func (p *parts) ReadAt(into []byte, offset int64) (n int, err error) {
	for n < len(into) {
		at := offset + int64(n)
		if at < p.start || at >= p.start+int64(len(p.window)) {
			if err := p.fetch(at); err != nil {
				return n, err
			}
		}
		n += copy(into[n:], p.window[at-p.start:])
	}
	return n, nil
}

// fetch uses dd, since the protocol for files can only send one whole.
func (p *parts) fetch(at int64) error {
	const block, blocks = 64 << 10, 16
	name, start := p.file.Path, at/block*block
	return p.device.doOnPaths(p.ctx, reads("Read part of %s", name), func(ctx context.Context) error {
		line := command("dd", "if="+name, fmt.Sprint("bs=", block), fmt.Sprint("skip=", at/block), fmt.Sprint("count=", blocks))
		out, err := p.device.run(ctx, job{line: line + " 2>/dev/null"})
		if err != nil {
			return err
		}
		if int64(len(out.Stdout)) != min(block*blocks, p.file.Size-start) {
			return fmt.Errorf("%s cannot be read, or has just changed", name)
		}
		p.start, p.window = start, out.Stdout
		return nil
	}, name)
}
