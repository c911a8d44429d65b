package sim

import (
	"io"
	"sync"
)

// socket is a service's end of its stream. Like the socket between adbd and a
// command it has a buffer, so that writes made during one packet share the next.
type socket struct {
	*io.PipeReader
	input *io.PipeWriter

	changed *sync.Cond
	output  []byte
	limit   int
	closed  bool
}

func newSocket(limit int) *socket {
	s := &socket{changed: sync.NewCond(new(sync.Mutex)), limit: limit}
	s.PipeReader, s.input = io.Pipe()
	return s
}

func (s *socket) Write(b []byte) (written int, err error) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for written < len(b) {
		switch room := min(s.limit-len(s.output), len(b)-written); {
		case s.closed:
			return written, io.ErrClosedPipe
		case room == 0:
			s.changed.Wait()
		default:
			s.output, written = append(s.output, b[written:written+room]...), written+room
			s.changed.Broadcast()
		}
	}
	return written, nil
}

// Close leaves what has been written to be taken.
func (s *socket) Close() error {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	s.closed = true
	s.changed.Broadcast()
	return s.PipeReader.Close()
}

// take waits for output, and exchanges it for a used buffer. It is empty once there will be no more.
func (s *socket) take(used []byte) (output []byte) {
	s.changed.L.Lock()
	defer s.changed.L.Unlock()
	for len(s.output) == 0 && !s.closed {
		s.changed.Wait()
	}
	output, s.output = s.output, used[:0]
	s.changed.Broadcast()
	return output
}
