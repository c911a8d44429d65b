package wire

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strings"
	"time"
)

const (
	maxPath    = 1024
	maxChunk   = 64 << 10
	maxEntries = 500_000 // in the listing of one folder
)

var le = binary.LittleEndian

// File is what the phone says of a path.
type File struct {
	Name     string
	Dir      bool
	Link     bool
	Size     int64
	Modified time.Time
}

// Sync speaks the file transfer service. The V2 requests report sizes past 4 GiB.
type Sync struct {
	io.ReadWriter
	StatV2, ListV2 bool
}

// Stat describes path, or gives fs.ErrNotExist or fs.ErrPermission.
func (s Sync) Stat(path string) (File, error) {
	id, size := "STAT", 16
	if s.StatV2 {
		id, size = "STA2", 72
	}
	if err := s.request(id, path); err != nil {
		return File{}, err
	}
	record, err := s.record(size, id)
	switch {
	case err != nil:
		return File{}, err
	case s.StatV2 && le.Uint32(record[4:]) == 13: // EACCES
		return File{}, fs.ErrPermission
	case s.StatV2 == (le.Uint32(record[4:]) != 0): // an errno, or no mode
		return File{}, fs.ErrNotExist
	default:
		return parseFile(record, s.StatV2), nil
	}
}

// List describes a folder's entries. One that cannot be read looks empty.
func (s Sync) List(path string) ([]File, error) {
	request, entry, size := "LIST", "DENT", 20
	if s.ListV2 {
		request, entry, size = "LIS2", "DNT2", 76
	}
	if err := s.request(request, path); err != nil {
		return nil, err
	}
	var files []File
	for range maxEntries {
		record, err := s.record(size, entry, "DONE")
		if err != nil || string(record[:4]) == "DONE" {
			return files, err
		}
		file := parseFile(record, s.ListV2)
		if file.Name, err = s.text(le.Uint32(record[size-4:]), maxPath); err != nil {
			return nil, err
		}
		if file.Name != "." && file.Name != ".." {
			files = append(files, file)
		}
	}
	return nil, Refusal(fmt.Sprintf("the folder has more than %d entries", maxEntries))
}

// Receive copies the file at path to w.
func (s Sync) Receive(path string, w io.Writer) error {
	if err := s.request("RECV", path); err != nil {
		return err
	}
	buf := make([]byte, maxChunk)
	for {
		record, err := s.record(8, "DATA", "DONE")
		if err != nil || string(record[:4]) == "DONE" {
			return err
		}
		n := le.Uint32(record[4:])
		if n > maxChunk {
			return fmt.Errorf("a chunk of %d bytes is past the protocol's limit", n)
		}
		if err := fill(s, buf[:n]); err != nil {
			return err
		}
		if _, err := w.Write(buf[:n]); err != nil {
			return err
		}
	}
}

// Send copies r to the file at path. The caller closes the connection after an error.
func (s Sync) Send(path string, r io.Reader, modified time.Time) error {
	if err := s.request("SEND", fmt.Sprintf("%s,%d", path, 0o100644)); err != nil {
		return err
	}
	// A refusal can come at any time, and the phone may stop reading after it.
	reply, sent := make(chan error, 1), make(chan error, 1)
	go func() {
		_, err := s.record(8, "OKAY")
		reply <- err
	}()
	go func() { sent <- s.sendChunks(r, modified) }()
	select {
	case err := <-reply:
		return err
	case err := <-sent:
		if source := (sourceError{}); errors.As(err, &source) {
			return source.error
		}
		return <-reply
	}
}

type sourceError struct{ error }

func (s Sync) sendChunks(r io.Reader, modified time.Time) error {
	buf := append(make([]byte, 0, 8+maxChunk), "DATA"...)[:8+maxChunk]
	for {
		n, readErr := r.Read(buf[8:])
		if n > 0 {
			le.PutUint32(buf[4:], uint32(n)) //nolint:gosec // at most maxChunk
			if _, err := s.Write(buf[:8+n]); err != nil {
				return err
			}
		}
		if errors.Is(readErr, io.EOF) {
			_, err := s.Write(le.AppendUint32([]byte("DONE"), uint32(modified.Unix()))) //nolint:gosec // the protocol's width
			return err
		}
		if readErr != nil {
			return sourceError{readErr}
		}
	}
}

func (s Sync) request(id, path string) error {
	if len(path) > maxPath || strings.ContainsRune(path, 0) {
		return fmt.Errorf("a path with a NUL character or more than %d bytes %w", maxPath, ErrBadRequest)
	}
	_, err := s.Write(append(le.AppendUint32([]byte(id), uint32(len(path))), path...)) //nolint:gosec // at most maxPath
	return err
}

// record reads size bytes that start with one of ids, or a refusal.
func (s Sync) record(size int, ids ...string) ([]byte, error) {
	record := make([]byte, size)
	if err := fill(s, record[:8]); err != nil {
		return nil, err
	}
	for _, id := range ids {
		if string(record[:4]) == id {
			return record, fill(s, record[8:])
		}
	}
	if string(record[:4]) != "FAIL" {
		return nil, fmt.Errorf("unexpected reply %q in a file transfer", record[:4])
	}
	text, err := s.text(le.Uint32(record[4:]), maxChunk)
	if err != nil {
		return nil, err
	}
	return nil, Refusal(text)
}

func (s Sync) text(length, limit uint32) (string, error) {
	if length > limit {
		return "", fmt.Errorf("a text of %d bytes is past the protocol's limit", length)
	}
	return readText(s, int(length))
}

func parseFile(record []byte, v2 bool) File {
	mode, size, modified := le.Uint32(record[4:]), int64(le.Uint32(record[8:])), int64(le.Uint32(record[12:]))
	if v2 {
		mode, size, modified = le.Uint32(record[24:]), int64(le.Uint64(record[40:])), int64(le.Uint64(record[56:])) //nolint:gosec // signed on the phone
	}
	kind := mode & 0o170000
	return File{Dir: kind == 0o040000, Link: kind == 0o120000, Size: size, Modified: time.Unix(modified, 0)}
}
