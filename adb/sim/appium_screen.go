package sim

import (
	"bufio"
	"bytes"
	"context"
	"fmt"
	"hash/crc32"
	"image"
	"image/jpeg"
	"io"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/image/draw"

	"github.com/tapgate/tapgate/adb/sim/internal/shell"
)

var (
	dumpTag        = regexp.MustCompile(`<node( [^>]*?)( ?/)?>|</node>`)
	classAttribute = regexp.MustCompile(` class="([\w.]+)`)
	// The server leaves these out where they are empty, and has no NAF.
	leftOut = strings.NewReplacer(` NAF="true"`, "", ` resource-id=""`, "", ` content-desc=""`, "", ` hint=""`, "")
)

// pageSource rewrites a dump as the server writes one: each view is an element
// named for its class, and the windows' roots stand side by side, topmost first.
func pageSource(dump []byte, size image.Point, rotation int) string {
	var b strings.Builder
	fmt.Fprintf(&b, "<?xml version='1.0' encoding='UTF-8' standalone='yes' ?>\r\n"+`<hierarchy index="0" class="hierarchy" rotation="%d" width="%d" height="%d">`, rotation, size.X, size.Y)
	var open []string
	for _, tag := range dumpTag.FindAllStringSubmatch(string(dump), -1) {
		if tag[1] == "" {
			last := len(open) - 1
			fmt.Fprintf(&b, "\r\n%s</%s>", strings.Repeat("  ", len(open)), open[last])
			open = open[:last]
			continue
		}
		name := "android.view.View"
		if class := classAttribute.FindStringSubmatch(tag[1]); class != nil {
			name = class[1]
		}
		fmt.Fprintf(&b, "\r\n%s<%s%s displayed=\"true\"%s>", strings.Repeat("  ", len(open)+1), name, leftOut.Replace(tag[1]), tag[2])
		if tag[2] == "" {
			open = append(open, name)
		}
	}
	return b.String() + "\r\n</hierarchy>"
}

// serveFrames streams the display as JPEG pictures, once the viewer has said anything.
func (s *appiumServer) serveFrames(ctx context.Context, stream io.ReadWriter) {
	const boundary = "--BoundaryString"
	viewer := bufio.NewReader(stream)
	if _, err := viewer.Peek(1); err != nil {
		return
	}
	go viewer.WriteTo(io.Discard) //nolint:errcheck // it ends with the stream
	shell.Sleep(ctx, s.phone.opts.Timing.HelperDoze)
	_, err := io.WriteString(stream, "HTTP/1.0 200 OK\r\nServer: Android Screenshot Socket Server\r\nConnection: close\r\n"+
		"Content-Type: multipart/x-mixed-replace; boundary="+boundary+"\r\n\r\n")
	for err == nil {
		// The encoding counts towards the time that a picture takes.
		begun, picture := time.Now(), read(s.phone, s.phone.frame).Pixels()
		data := s.frames.encode(picture, int(setting[float64](s, "mjpegScalingFactor")), int(setting[float64](s, "mjpegServerScreenshotQuality")))
		shell.Sleep(ctx, s.phone.opts.Timing.HelperPicture-time.Since(begun))
		_, err = fmt.Fprintf(stream, "%s\r\nContent-type: image/jpg\r\nContent-Length: %d\r\n\r\n%s\r\n\r\n", boundary, len(data), data)
		shell.Sleep(ctx, time.Second/time.Duration(max(1, setting[float64](s, "mjpegServerFramerate")))-time.Since(begun))
	}
}

// frameCache keeps recent frames, because encoding one here can take longer
// than the phone that is modelled would.
type frameCache struct {
	mu      sync.Mutex
	picture *image.RGBA
	content uint32
	frames  map[frameKey][]byte
}

type frameKey struct {
	content          uint32
	percent, quality int
}

const maxCachedFrames = 16

func (c *frameCache) encode(picture *image.RGBA, percent, quality int) []byte {
	c.mu.Lock()
	defer c.mu.Unlock()
	if picture != c.picture {
		c.picture, c.content = picture, crc32.ChecksumIEEE(picture.Pix)
	}
	key := frameKey{c.content, percent, quality}
	if data, ok := c.frames[key]; ok {
		return data
	}
	if c.frames == nil || len(c.frames) == maxCachedFrames {
		c.frames = map[frameKey][]byte{}
	}
	scaled := picture
	if percent != 100 {
		scaled = image.NewRGBA(image.Rectangle{Max: picture.Rect.Size().Mul(percent).Div(100)})
		draw.NearestNeighbor.Scale(scaled, scaled.Rect, picture, picture.Rect, draw.Src, nil)
	}
	var b bytes.Buffer
	_ = jpeg.Encode(&b, scaled, &jpeg.Options{Quality: quality}) // a Buffer takes every write
	c.frames[key] = b.Bytes()
	return b.Bytes()
}
