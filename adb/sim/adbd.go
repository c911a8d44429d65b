package sim

import (
	"bufio"
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"net"
	"strings"
	"sync"
)

const (
	versionChecksummed = 0x01000000 // Android 8
	versionUnchecked   = 0x01000001
)

// ServeADBD answers `adb connect` until the listener is closed, and then ends
// its connections. It asks for no authentication, so listen on loopback only.
func (p *Phone) ServeADBD(l net.Listener) error {
	var links sync.WaitGroup
	defer links.Wait()
	ctx, stop := context.WithCancel(context.Background())
	defer stop()
	return acceptAll(l, func(conn net.Conn) {
		links.Go(func() { (&adbdLink{phone: p, conn: conn, streams: map[uint32]*adbdStream{}}).serve(ctx) })
	})
}

type adbdHeader struct {
	Command                             [4]byte
	Arg0, Arg1, Length, Checksum, Magic uint32
}

// adbdLink is one adb server's connection.
type adbdLink struct {
	phone   *Phone
	conn    net.Conn
	maxData uint32
	running sync.WaitGroup
	writing sync.Mutex

	mu      sync.Mutex
	streams map[uint32]*adbdStream
	lastID  uint32
}

type adbdStream struct {
	id, peer uint32
	incoming chan []byte   // the peer's one WRTE in flight
	acked    chan struct{} // the peer's OKAY for ours
	end      context.CancelFunc
}

func (l *adbdLink) serve(ctx context.Context) {
	defer l.running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	context.AfterFunc(ctx, func() { l.conn.Close() })
	l.maxData = pick[uint32](l.phone.since(android9), 1<<20, 256<<10)
	for in := bufio.NewReader(l.conn); ; {
		header, payload, err := l.receive(in)
		if err != nil || l.handle(ctx, header, payload) != nil {
			return
		}
	}
}

func (l *adbdLink) receive(in io.Reader) (header adbdHeader, payload []byte, err error) {
	if err := binary.Read(in, binary.LittleEndian, &header); err != nil {
		return header, nil, err
	}
	if header.Magic != ^binary.LittleEndian.Uint32(header.Command[:]) || header.Length > l.maxData {
		return header, nil, errors.New("bad header")
	}
	payload = make([]byte, header.Length)
	_, err = io.ReadFull(in, payload)
	return header, payload, err
}

func (l *adbdLink) send(command string, arg0, arg1 uint32, payload []byte) error {
	header := adbdHeader{[4]byte([]byte(command)), arg0, arg1, uint32(len(payload)), 0, ^binary.LittleEndian.Uint32([]byte(command))}
	if !l.phone.since(android9) || command == "CNXN" {
		for _, b := range payload {
			header.Checksum += uint32(b)
		}
	}
	head, _ := binary.Append(nil, binary.LittleEndian, header) // its size is fixed
	l.writing.Lock()
	defer l.writing.Unlock()
	parts := pick(len(payload) == 0, net.Buffers{head}, net.Buffers{head, payload})
	_, err := parts.WriteTo(l.conn)
	return err
}

func (l *adbdLink) handle(ctx context.Context, header adbdHeader, payload []byte) error {
	l.mu.Lock()
	stream := l.streams[header.Arg1]
	l.mu.Unlock()
	switch command := string(header.Command[:]); {
	case command == "CNXN":
		return l.connect(header.Arg1)
	case command == "OPEN":
		return l.open(ctx, header.Arg0, strings.TrimSuffix(string(payload), "\x00"))
	case stream == nil: // already closed
	case command == "CLSE":
		stream.end()
	case command == "OKAY":
		offer(stream.acked, struct{}{})
	case command == "WRTE" && !offer(stream.incoming, payload):
		return errors.New("WRTE before OKAY")
	}
	return nil
}

func offer[T any](to chan<- T, value T) bool {
	select {
	case to <- value:
		return true
	default:
		return false
	}
}

func (l *adbdLink) connect(peerMaxData uint32) error {
	l.mu.Lock()
	for _, stream := range l.streams {
		stream.end()
	}
	l.mu.Unlock()
	p := l.phone
	if p.has(Unauthorized) {
		const token = 1
		return l.send("AUTH", token, 0, make([]byte, 20))
	}
	l.maxData = min(l.maxData, max(peerMaxData, 4096))
	banner := fmt.Sprintf("device::ro.product.name=%s;ro.product.model=%s;ro.product.device=%[1]s;features=%[3]s", p.opts.Product, p.opts.Model, p.features())
	return l.send("CNXN", pick[uint32](p.since(android9), versionUnchecked, versionChecksummed), l.maxData, []byte(banner))
}

func (l *adbdLink) open(ctx context.Context, peer uint32, name string) error {
	service := l.phone.open(name)
	if service == nil || l.phone.has(Unauthorized) {
		return l.send("CLSE", 0, peer, nil)
	}
	stream := &adbdStream{peer: peer, incoming: make(chan []byte, 1), acked: make(chan struct{}, 1)}
	ctx, stream.end = context.WithCancel(ctx)
	l.mu.Lock()
	l.lastID++
	stream.id, l.streams[l.lastID] = l.lastID, stream
	l.mu.Unlock()
	err := l.send("OKAY", stream.id, peer, nil)
	socket := newSocket(int(min(l.maxData, 256<<10)))
	l.running.Go(func() { l.phone.run(ctx, service, socket) })
	l.running.Go(func() { l.deliver(ctx, stream, socket.input) })
	l.running.Go(func() { l.forward(ctx, stream, socket) })
	return err
}

// deliver passes the peer's data to the service.
func (l *adbdLink) deliver(ctx context.Context, stream *adbdStream, to io.Writer) {
	for {
		select {
		case data := <-stream.incoming:
			if writeAll(to, data) != nil || l.send("OKAY", stream.id, stream.peer, nil) != nil {
				return
			}
		case <-ctx.Done():
			return
		}
	}
}

// forward passes the service's output to the peer, and closes the stream after it.
func (l *adbdLink) forward(ctx context.Context, stream *adbdStream, from *socket) {
	for data := from.take(nil); len(data) > 0; data = from.take(data) {
		if l.send("WRTE", stream.id, stream.peer, data) != nil {
			break
		}
		select {
		case <-stream.acked:
		case <-ctx.Done():
		}
	}
	stream.end()
	l.mu.Lock()
	delete(l.streams, stream.id)
	l.mu.Unlock()
	_ = l.send("CLSE", stream.id, stream.peer, nil) // a broken link has closed it already
}
