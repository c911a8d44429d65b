package adb

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"image"
	"image/jpeg"
	"io"
	"net/http"
	"net/textproto"
	"strconv"
	"sync"
	"time"
)

// The helper's own screenshot command runs "screencap -p", which is slower
// than the stock camera. Its stream of JPEG frames is the quick way.
const (
	// filmLinger is how long the stream stays open after a picture. It costs the phone battery.
	filmLinger = 5 * time.Second
	// filmPatience covers the half second for which the helper dozes while it has no viewer.
	filmPatience   = 1500 * time.Millisecond
	maxFrameBytes  = 32 << 20
	maxFramePixels = 64 << 20
)

// film is the helper's stream of frames, while someone may want one.
type film struct {
	mu   sync.Mutex
	reel *reel
}

// reel is one connection to the stream.
type reel struct {
	ctx    context.Context
	linger *time.Timer

	mu   sync.Mutex
	next *frame
}

// frame is a picture that has yet to arrive.
type frame struct {
	arrived chan struct{}
	jpeg    []byte
	after   *frame
}

func (s *helperSession) currentReel() *reel {
	s.film.mu.Lock()
	defer s.film.mu.Unlock()
	if r := s.film.reel; r != nil && r.ctx.Err() == nil && r.linger.Reset(filmLinger) {
		return r
	}
	ctx, end := context.WithCancelCause(s.ctx)
	r := &reel{ctx: ctx, linger: time.AfterFunc(filmLinger, func() { end(nil) }), next: &frame{arrived: make(chan struct{})}}
	go func() { end(s.play(r)) }()
	s.film.reel = r
	return r
}

func (s *helperSession) play(r *reel) error {
	conn, err := s.dial(r.ctx, filmPort)
	if err != nil {
		return err
	}
	defer conn.Close()
	if _, err := io.WriteString(conn, "GET / HTTP/1.0\r\n\r\n"); err != nil {
		return err
	}
	// mime/multipart hands over a part only when the next has begun, which is a frame late.
	limited := &io.LimitedReader{R: conn, N: maxFrameBytes}
	stream := textproto.NewReader(bufio.NewReader(limited))
	if _, err := http.ReadResponse(stream.R, nil); err != nil {
		return err
	}
	for {
		limited.N = maxFrameBytes
		data, err := readFrame(stream)
		if err != nil {
			return err
		}
		r.mu.Lock()
		f := r.next
		r.next = &frame{arrived: make(chan struct{})}
		f.jpeg, f.after = data, r.next
		r.mu.Unlock()
		close(f.arrived)
	}
}

func readFrame(stream *textproto.Reader) (data []byte, err error) {
	for boundary := ""; boundary == ""; {
		if boundary, err = stream.ReadLine(); err != nil {
			return nil, err
		}
	}
	header, err := stream.ReadMIMEHeader()
	if err != nil {
		return nil, err
	}
	size, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || size < 0 || size > maxFrameBytes {
		return nil, errors.New("a frame has no usable length")
	}
	data = make([]byte, size)
	_, err = io.ReadFull(stream.R, data)
	return data, err
}

// capture passes over the frame that is on its way, since that was taken before the call.
func (s *helperSession) capture(ctx context.Context) (image.Image, error) {
	ctx, cancel := withTimeout(ctx, filmPatience)
	defer cancel()
	r := s.currentReel()
	r.mu.Lock()
	f := &frame{after: r.next}
	r.mu.Unlock()
	for range 2 {
		select {
		case <-f.after.arrived:
			f = f.after
		case <-r.ctx.Done():
			return nil, context.Cause(r.ctx)
		case <-ctx.Done():
			return nil, context.Cause(ctx)
		}
	}
	if size, err := jpeg.DecodeConfig(bytes.NewReader(f.jpeg)); err != nil || size.Width*size.Height > maxFramePixels {
		return nil, fmt.Errorf("the helper sent no usable picture in %d bytes", len(f.jpeg))
	}
	return jpeg.Decode(bytes.NewReader(f.jpeg))
}
