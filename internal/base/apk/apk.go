// Package apk reads an Android app's own strings, so that a label in any of
// the app's languages can be traced to its default wording.
//
// Only the resource table, resources.arsc, is read: what that costs does not
// depend on the app's code and pictures. A damaged or oversized file gives an
// error, never a part of its strings.
package apk

import (
	"archive/zip"
	"bufio"
	"errors"
	"fmt"
	"io"
	"os"
	"slices"
)

// The limits are several times what Android's own table needs: it has 32 MB
// and over 80 languages.
const (
	maxDirectory = 16 << 20  // bytes of the zip's list of files
	maxTable     = 256 << 20 // bytes of one resource table, which is never held whole
	maxChunk     = 64 << 20  // bytes of one pool or type, which is
	maxValues    = 2 << 20   // wordings in all languages
	maxKept      = 32 << 20  // bytes of their text that are kept
	maxWording   = 512       // bytes: a longer text is no label
)

var (
	errDamaged  = errors.New("its resource table is damaged")
	errTooLarge = errors.New("it is larger than any app's resources should be")
)

// File is one of an app's APKs, as an [io.SectionReader] or a [bytes.Reader] gives it.
type File interface {
	io.ReaderAt
	Size() int64
}

// Open is [Read] for files on this computer.
func Open(paths ...string) (*Strings, error) {
	b := newBuilder()
	for _, path := range paths {
		if err := b.open(path); err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
	}
	return b.finish(), nil
}

// Read returns the strings of an app's base APK and language splits, in any order.
func Read(files ...File) (*Strings, error) {
	b := newBuilder()
	for _, file := range files {
		if err := b.readAPK(file); err != nil {
			return nil, err
		}
	}
	return b.finish(), nil
}

func (b *builder) open(path string) error {
	f, err := os.Open(path)
	if err != nil {
		return errors.Unwrap(err) // the caller names the file
	}
	defer f.Close()
	info, err := f.Stat()
	if err != nil {
		return err
	}
	return b.readAPK(io.NewSectionReader(f, 0, info.Size()))
}

func (b *builder) readAPK(file File) error {
	source := &limitedFile{file, maxDirectory}
	archive, err := zip.NewReader(source, file.Size())
	if errors.Is(err, zip.ErrFormat) {
		return errors.New("it is not an APK, or only a part of one")
	} else if err != nil {
		return err
	}
	at := slices.IndexFunc(archive.File, func(f *zip.File) bool { return f.Name == "resources.arsc" })
	switch {
	case at < 0 && slices.ContainsFunc(archive.File, func(f *zip.File) bool { return f.Name == "AndroidManifest.xml" }):
		return nil // an app need have no resources
	case at < 0:
		return errors.New("it is a zip file but not an APK; if it is a bundle of APKs, unpack it first")
	case archive.File[at].UncompressedSize64 > maxTable:
		return errTooLarge
	}
	source.left = maxTable
	table, err := archive.File[at].Open()
	if err != nil {
		return err
	}
	defer table.Close()
	if err = b.readTable(bufio.NewReader(table)); err == nil {
		_, err = io.Copy(io.Discard, table) // the checksum is compared at the end
	}
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, zip.ErrChecksum) {
		return errDamaged
	}
	return err
}

// limitedFile refuses to read more than left bytes.
type limitedFile struct {
	file io.ReaderAt
	left int
}

func (r *limitedFile) ReadAt(p []byte, offset int64) (int, error) {
	r.left -= len(p)
	if r.left < 0 {
		return 0, errTooLarge
	}
	return r.file.ReadAt(p, offset)
}
