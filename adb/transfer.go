package adb

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"time"

	"github.com/tapgate/tapgate/adb/internal/wire"
)

// Progress is told how many of a transfer's bytes have gone through. It may be nil.
type Progress func(done, total int64)

// Upload is a file on its way to the phone. It is streamed, never held.
type Upload struct {
	// Name is what the person is shown.
	Name string
	// Content must hold Size bytes. An error from it, even after the last of
	// them, ends the upload with nothing changed; a check of a hash belongs there.
	Content  io.Reader
	Size     int64
	Progress Progress
}

// meter counts a transfer's bytes, and keeps its deadline away while they flow.
type meter struct {
	watch       watchdog
	progress    Progress
	done, total int64
}

func (m *meter) Write(p []byte) (int, error) {
	m.watch.feed()
	m.done += int64(len(p))
	if m.progress != nil {
		m.progress(m.done, m.total)
	}
	return len(p), nil
}

// localError is a failure of this machine's end of a transfer.
type localError struct{ error }

func (e localError) Unwrap() error { return e.error }

// uploadReader gives an upload's last bytes only once the content has ended well.
type uploadReader struct {
	content io.Reader
	left    int64
}

func (u Upload) reader(watch watchdog) io.Reader {
	return io.TeeReader(&uploadReader{u.Content, u.Size}, &meter{watch: watch, progress: u.Progress, total: u.Size})
}

func (r *uploadReader) Read(p []byte) (int, error) {
	n, err := io.ReadFull(r.content, p[:min(int64(len(p)), r.left)])
	r.left -= int64(n)
	if err == nil && r.left == 0 {
		if _, err = io.ReadFull(r.content, make([]byte, 1)); errors.Is(err, io.EOF) {
			return n, io.EOF
		} else if err == nil {
			err = errors.New("it is longer than its stated size")
		}
	} else if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		err = errors.New("it is shorter than its stated size")
	}
	if err != nil {
		return 0, localError{fmt.Errorf("read the file: %w", err)}
	}
	return n, nil
}

// localWriter marks the errors of where a download goes.
type localWriter struct{ io.Writer }

func (w localWriter) Write(p []byte) (int, error) {
	n, err := w.Writer.Write(p)
	if err != nil {
		err = localError{err}
	}
	return n, err
}

// withSync runs one file transfer session.
func (d *Device) withSync(ctx context.Context, session func(wire.Sync, watchdog) error) error {
	ctx, watch := withWatchdog(ctx)
	defer watch.close()
	features, err := d.features(ctx)
	if err != nil {
		return err
	}
	conn, err := d.open(ctx, "sync:")
	if err != nil {
		return err
	}
	defer conn.Close()
	err = session(wire.Sync{ReadWriter: conn, StatV2: slices.Contains(features, "stat_v2"), ListV2: slices.Contains(features, "ls_v2")}, watch)

	refusal, refused := errors.AsType[wire.Refusal](err)
	switch {
	case err == nil, errors.As(err, new(localError)), errors.Is(err, fs.ErrNotExist), errors.Is(err, fs.ErrPermission):
		return err
	case errors.Is(err, wire.ErrBadRequest):
		return invalid("%w", err)
	case refused:
		return failure("the transfer", string(refusal))
	default:
		return broken(ctx, err)
	}
}

// Pull copies a file from the phone to w, as a stream.
func (d *Device) Pull(ctx context.Context, remote string, w io.Writer, progress Progress) error {
	return d.doOnPaths(ctx, reads("Read the file %s", remote).private(), func(ctx context.Context) error {
		return d.pull(ctx, remote, w, progress)
	}, remote)
}

func (d *Device) pull(ctx context.Context, remote string, w io.Writer, progress Progress) error {
	file, err := d.statFile(ctx, remote)
	if err != nil {
		return err
	}
	return d.withSync(ctx, func(s wire.Sync, watch watchdog) error {
		return s.Receive(remote, io.MultiWriter(localWriter{w}, &meter{watch: watch, progress: progress, total: file.Size}))
	})
}

// ReadFile returns the first limit bytes of a file, and whether there are more.
func (d *Device) ReadFile(ctx context.Context, remote string, limit int) (data []byte, more bool, err error) {
	head := &headWriter{cappedText{limit: max(limit, 0)}}
	err = d.doOnPaths(ctx, reads("Read the file %s", remote).private(), func(ctx context.Context) error {
		if err := d.pull(ctx, remote, head, nil); !head.cut {
			return err
		}
		return nil
	}, remote)
	return []byte(head.text.String()), head.cut, err
}

// headWriter ends a download once it has enough.
type headWriter struct{ cappedText }

func (h *headWriter) Write(p []byte) (int, error) {
	if n, err := h.cappedText.Write(p); !h.cut {
		return n, err
	}
	return 0, io.ErrShortWrite
}

// Push copies a file to the phone, making its folders. The file appears whole
// or not at all. Without overwrite, one that is there gives fs.ErrExist.
func (d *Device) Push(ctx context.Context, u Upload, remote string, overwrite bool) error {
	effect := commits("Copy %s (%d bytes) to %s on the phone", u.Name, u.Size, remote)
	if overwrite {
		effect.Summary += ", replacing any file there"
	}
	return d.doOnPaths(ctx, effect, func(ctx context.Context) error {
		if err := d.requireRoom(ctx, remote, overwrite); err != nil {
			return err
		}
		if err := d.beforeChange(ctx); err != nil {
			return err
		}
		partial := path.Join(path.Dir(remote), ".tapgate-"+rand.Text())
		err := d.withSync(ctx, func(s wire.Sync, watch watchdog) error { return s.Send(partial, u.reader(watch), time.Now()) })
		if err != nil {
			return fmt.Errorf("copy to %s: %w", remote, err) // the phone deletes what it has received
		}
		if err = d.change(ctx, "mv", "-f", partial, remote); err != nil {
			_ = d.change(context.WithoutCancel(ctx), "rm", "-f", partial) // the first error is the one to tell
		}
		return err
	}, remote)
}
