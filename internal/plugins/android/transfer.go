package android

import (
	"context"
	"crypto/sha256"
	"errors"
	"fmt"
	"hash"
	"io"
	"path/filepath"
	"time"

	"github.com/tapgate/tapgate/adb"
	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/internal/base/worded"
)

// transferTimeout only bounds a transfer that keeps moving; package adb ends one that stalls.
const transferTimeout = 2 * time.Hour

var errFileChanged = worded.Error("the file has changed since it was approved; nothing was put on the phone", core.ErrStale)

func digestOf(h hash.Hash) string { return fmt.Sprintf("sha256:%x", h.Sum(nil)) }

// intendUpload binds an approval to a file's content.
func (p *plugin) intendUpload(path string) (core.Intent, error) {
	file, err := p.files.open(path)
	if err != nil {
		return core.Intent{}, err
	}
	defer file.Close()
	h := sha256.New()
	size, err := io.Copy(h, file)
	return core.Intent{
		Details: []string{fmt.Sprintf("%s, %s", file.Name(), byteSize(size)), digestOf(h)},
		Risk:    core.Commit, Binding: digestOf(h), Timeout: transferTimeout,
	}, err
}

// upload streams the approved file. It is hashed again on its way, and the
// phone gets its last bytes only if it is still the same.
func (p *plugin) upload(call *core.Call, path string, send func(adb.Upload) error) error {
	file, err := p.files.open(path)
	if err != nil {
		return err
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	err = send(adb.Upload{
		Name: filepath.Base(path), Size: info.Size(), Progress: progressOf(call),
		Content: &boundReader{file: file, hash: sha256.New(), digest: call.Intent.Binding},
	})
	if errors.Is(err, errFileChanged) {
		return errFileChanged
	}
	return err
}

// boundReader ends with an error unless all that it gave has the digest.
type boundReader struct {
	file   io.Reader
	hash   hash.Hash
	digest string
}

func (r *boundReader) Read(p []byte) (int, error) {
	n, err := r.file.Read(p)
	r.hash.Write(p[:n])
	if errors.Is(err, io.EOF) && digestOf(r.hash) != r.digest {
		err = errFileChanged
	}
	return n, err
}

// progressOf reports each tenth of a transfer.
func progressOf(call *core.Call) adb.Progress {
	reported := int64(-1)
	return func(done, total int64) {
		if tenth := min(10, done*10/max(total, 1)); tenth > reported {
			reported = tenth
			call.Progress(fmt.Sprintf("%s of %s", byteSize(done), byteSize(total)))
		}
	}
}

// replacing binds an approval to there being a file to replace.
const replacing = "replaces"

// intendDownload checks where a file would go. Replacing one cannot be undone.
func (p *plugin) intendDownload(what, path string, overwrite bool) (core.Intent, error) {
	to, err := p.files.locate(path)
	if err != nil {
		return core.Intent{}, err
	}
	defer to.root.Close()
	intent := core.Intent{Summary: fmt.Sprintf("Copy %s from the phone to %s", what, to), Risk: core.Act, Timeout: transferTimeout}
	replaces, err := to.vacant(overwrite)
	if replaces {
		intent.Summary += ", replacing the file there"
		intent.Risk, intent.Why, intent.Binding = core.Commit, "it replaces a file on this computer", replacing
	}
	return intent, err
}

func (p *plugin) download(ctx context.Context, call *core.Call, from, path string) (core.Result, error) {
	to, err := p.files.locate(path)
	if err != nil {
		return core.Result{}, err
	}
	defer to.root.Close()
	saved, progress := savedFile{Path: to.String()}, progressOf(call)
	err = to.write(call.Intent.Binding == replacing, func(w io.Writer) error {
		return call.Phone.Device().Pull(ctx, from, w, func(done, total int64) {
			saved.Bytes = done
			progress(done, total)
		})
	})
	if err != nil {
		return core.Result{}, err
	}
	return report(saved, fmt.Sprintf("Saved %s as %s", byteSize(saved.Bytes), saved.Path)), nil
}
