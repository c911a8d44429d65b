package wire

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"strconv"
)

// Process is a command's output. Read gives io.EOF only once the command has
// exited; a link that ends sooner gives io.ErrUnexpectedEOF.
type Process interface {
	io.Reader
	// ExitCode is valid after io.EOF.
	ExitCode() int
}

// Ids of shell v2 packets.
const (
	packetStdout     = 1
	packetStderr     = 2
	packetExit       = 3
	packetCloseStdin = 4
)

// CloseStdin is the shell v2 packet that ends a command's input.
var CloseStdin = []byte{packetCloseStdin, 0, 0, 0, 0}

// Shell reads the packets of shell v2, and copies standard error aside.
func Shell(r io.Reader, stderr io.Writer) Process { return &shell{r: r, stderr: stderr} }

type shell struct {
	r      io.Reader
	stderr io.Writer
	left   int64 // of the current stdout packet
	exited bool
	code   int
}

func (s *shell) ExitCode() int { return s.code }

func (s *shell) Read(p []byte) (int, error) {
	for s.left == 0 {
		if s.exited {
			return 0, io.EOF
		}
		if err := s.nextPacket(); err != nil {
			return 0, unexpected(err)
		}
	}
	n, err := s.r.Read(p[:min(int64(len(p)), s.left)])
	s.left -= int64(n)
	return n, unexpected(err)
}

func (s *shell) nextPacket() error {
	var head [5]byte
	if err := fill(s.r, head[:]); err != nil {
		return err
	}
	length := int64(binary.LittleEndian.Uint32(head[1:]))
	var err error
	switch head[0] {
	case packetStdout:
		s.left = length
	case packetStderr:
		_, err = io.CopyN(s.stderr, s.r, length)
	case packetExit:
		if err = fill(s.r, head[:1]); err == nil {
			s.exited, s.code = true, int(head[0])
			// The phone hangs up next. Waiting for that keeps one command's stream from overlapping the next one's.
			_, _ = io.Copy(io.Discard, s.r)
		}
	default:
		_, err = io.CopyN(io.Discard, s.r, length)
	}
	return err
}

// exitMark ends the output of a line made by [WithExitMark].
const exitMark = ":tapgate-exit:"

// longestTrailer is the mark, three digits and a line ending.
const longestTrailer = len(exitMark) + len("255\r\n")

// WithExitMark makes line print its exit code, and read no input, for services
// that can neither report the one nor end the other.
func WithExitMark(line string) string {
	return "(\n" + line + "\n) </dev/null\necho " + exitMark + "$?"
}

// Marked reads the output of a line made by [WithExitMark], without the mark.
func Marked(r io.Reader) Process { return &marked{r: r} }

type marked struct {
	r    io.Reader
	held []byte // read, and not yet handed out
	free int    // how much of held cannot be the trailer
	err  error
	code int
}

func (m *marked) ExitCode() int { return m.code }

func (m *marked) Read(p []byte) (int, error) {
	for m.free == 0 && m.err == nil && len(p) > 0 {
		n, err := m.r.Read(p)
		m.held = append(m.held, p[:n]...)
		m.free, m.err = trailerStart(m.held), err
		if errors.Is(err, io.EOF) {
			m.finish()
		}
	}
	if m.free == 0 {
		return 0, m.err
	}
	n := copy(p, m.held[:m.free])
	m.held, m.free = append(m.held[:0], m.held[n:]...), m.free-n
	return n, nil
}

func (m *marked) finish() {
	digits, found := bytes.CutPrefix(m.held[m.free:], []byte(exitMark))
	code, err := strconv.Atoi(string(bytes.TrimSpace(digits)))
	if !found || err != nil {
		m.free, m.err = len(m.held), io.ErrUnexpectedEOF
	}
	m.code = code
}

// trailerStart finds where the trailer would begin if the stream ended here.
// Holding back no more than that lets a command's lines through as they come.
func trailerStart(b []byte) int {
	for i := max(0, len(b)-longestTrailer); i < len(b); i++ {
		rest, whole := bytes.CutPrefix(b[i:], []byte(exitMark))
		if whole && len(bytes.Trim(rest, "0123456789\r\n")) == 0 || bytes.HasPrefix([]byte(exitMark), b[i:]) {
			return i
		}
	}
	return len(b)
}
