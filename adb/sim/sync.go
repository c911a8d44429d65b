package sim

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"strconv"
	"strings"
	"time"

	"github.com/tapgate/tapgate/adb/sim/internal/vfs"
)

const (
	maxSyncPath = 1024
	maxSyncData = 64 << 10
)

// syncSession is one sync: stream. An error ends it, after a FAIL.
type syncSession struct {
	phone  *Phone
	stream io.ReadWriter
	buffer []byte
}

func (p *Phone) serveSync(_ context.Context, stream io.ReadWriter) {
	s := syncSession{p, stream, make([]byte, 8+maxSyncData)}
	for {
		id, length, err := s.header()
		if err != nil || id == "QUIT" {
			return
		}
		name, err := s.body(length, maxSyncPath, "path too long")
		if err == nil {
			err = s.handle(id, string(name))
		}
		if err != nil {
			_ = s.send("FAIL", uint32(len(err.Error())), []byte(err.Error())) // the stream ends either way
			return
		}
	}
}

func (s syncSession) header() (string, uint32, error) {
	_, err := io.ReadFull(s.stream, s.buffer[:8])
	return string(s.buffer[:4]), binary.LittleEndian.Uint32(s.buffer[4:]), err
}

func (s syncSession) body(length, limit uint32, tooLong string) ([]byte, error) {
	if length > limit {
		_, _ = io.CopyN(io.Discard, s.stream, int64(length)) // so that the client gets to read why
		return nil, errors.New(tooLong)
	}
	_, err := io.ReadFull(s.stream, s.buffer[:length])
	return s.buffer[:length], err
}

func (s syncSession) send(id string, fields ...any) error {
	message := []byte(id)
	for _, field := range fields {
		message, _ = binary.Append(message, binary.LittleEndian, field) // each has a fixed size
	}
	return writeAll(s.stream, message)
}

var syncFeatures = map[string]string{"STA2": "stat_v2", "LST2": "stat_v2", "LIS2": "ls_v2", "RCV2": "sendrecv_v2", "SND2": "sendrecv_v2"}

func (s syncSession) handle(id, name string) error {
	files := s.phone.system.FS
	if feature := syncFeatures[id]; feature != "" && !s.phone.offers(feature) {
		return fmt.Errorf("unknown command %08x", binary.LittleEndian.Uint32([]byte(id)))
	}
	switch id {
	case "STAT":
		return s.send(id, shortStat(files.Lstat(name)))
	case "LST2":
		return s.send(id, longStat(files.Lstat(name)))
	case "STA2":
		return s.send(id, longStat(files.Stat(name)))
	case "LIST", "LIS2":
		return s.list(name, id == "LIS2")
	case "RECV":
		return s.receive(name)
	case "RCV2":
		if _, flags, err := s.header(); err != nil || flags != 0 {
			return errors.New("unknown flags")
		}
		return s.receive(name)
	case "SEND":
		comma := strings.LastIndex(name, ",")
		mode, err := strconv.ParseUint(name[comma+1:], 0, 32)
		if comma < 0 || err != nil {
			return errors.New("missing , in ID_SEND")
		}
		return s.store(name[:comma], uint32(mode))
	case "SND2":
		var setup struct{ ID, Mode, Flags uint32 }
		if err := binary.Read(s.stream, binary.LittleEndian, &setup); err != nil || setup.Flags != 0 {
			return errors.New("unknown flags")
		}
		return s.store(name, setup.Mode)
	}
	return fmt.Errorf("unknown command %08x", binary.LittleEndian.Uint32([]byte(id)))
}

func shortStat(info vfs.Info, err error) (stat [3]uint32) {
	if err != nil {
		return stat
	}
	return [3]uint32{info.UnixMode(), uint32(info.Size), uint32(info.ModTime.Unix())}
}

type statV2 struct {
	Errno                 vfs.Errno
	Device, Inode         uint64
	Mode, Links, UID, GID uint32
	Size                  int64
	Times                 [3]int64
}

func longStat(info vfs.Info, err error) (stat statV2) {
	if errors.As(err, &stat.Errno) {
		return stat
	}
	at := info.ModTime.Unix()
	return statV2{Mode: info.UnixMode(), Links: 1, UID: shellUID, GID: shellUID, Size: info.Size, Times: [3]int64{at, at, at}}
}

func (s syncSession) list(dir string, long bool) error {
	entries, err := s.phone.system.FS.List(dir)
	if err == nil { // a folder that cannot be read looks empty
		self, _ := s.phone.system.FS.Stat(dir)
		parent := self
		self.Path, parent.Path = ".", ".."
		entries = append([]vfs.Info{self, parent}, entries...)
	}
	for _, entry := range entries {
		stat := pick[any](long, longStat(entry, nil), shortStat(entry, nil))
		if err := s.send(pick(long, "DNT2", "DENT"), stat, uint32(len(entry.Name())), []byte(entry.Name())); err != nil {
			return err
		}
	}
	return s.send("DONE", make([]byte, pick(long, 72, 16)))
}

func (s syncSession) receive(name string) error {
	file, err := s.phone.system.FS.Open(name)
	if err != nil {
		return fmt.Errorf("%s failed: %w", pick(errors.Is(err, vfs.ErrIsDir), "read", "open"), err)
	}
	stalled := s.phone.has(StalledTransfer)
	for {
		n, _ := io.ReadFull(file, s.buffer[8:])
		if n == 0 {
			return s.send("DONE", uint32(0))
		}
		binary.LittleEndian.PutUint32(s.buffer[copy(s.buffer, "DATA"):], uint32(n))
		if err := writeAll(s.stream, s.buffer[:8+pick(stalled, n/2, n)]); err != nil {
			return err
		}
		if stalled {
			_, _ = io.Copy(io.Discard, s.stream) // until the client gives up
			return io.ErrClosedPipe
		}
	}
}

// store reads the whole file even if it cannot keep it, since the client
// reads no reply before it has sent all.
func (s syncSession) store(name string, mode uint32) error {
	files := s.phone.system.FS
	file, refusal := s.phone.createFile(name)
	for {
		id, length, err := s.header()
		if err == nil && id == "DONE" {
			if refusal != nil {
				return fmt.Errorf("couldn't create file: %w", refusal)
			}
			_ = errors.Join(files.Chmod(name, fs.FileMode(mode)), files.Touch(name, time.Unix(int64(length), 0))) // /dev/null has neither
			return s.send("OKAY", uint32(0))
		}
		var data []byte
		if err == nil && id != "DATA" {
			err = errors.New("invalid data message")
		} else if err == nil {
			data, err = s.body(length, maxSyncData, "oversize data message")
		}
		if err != nil {
			if refusal == nil {
				_ = files.Remove(name) // adbd leaves no partial file
			}
			return err
		}
		_, _ = file.Write(data) // memory takes every write
	}
}
