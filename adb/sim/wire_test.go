package sim_test

import (
	"encoding/binary"
	"encoding/xml"
	"fmt"
	"image"
	"io"
	"net"
	"strconv"
	"strings"
	"testing"
	"time"

	"go.uber.org/goleak"

	"github.com/tapgate/tapgate/adb/sim"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

// bench is a phone behind a server, and a client written from the protocol alone.
type bench struct {
	*sim.Phone
	t      testing.TB
	server *sim.Server
}

func noon() time.Time { return time.Date(2026, 3, 2, 12, 0, 0, 0, time.UTC) }

func start(t testing.TB, opts sim.Options) bench {
	opts.Now = noon
	return attach(t, sim.NewPhone(opts))
}

func attach(t testing.TB, p *sim.Phone) bench {
	b := bench{p, t, sim.NewServer(p)}
	t.Cleanup(func() { b.server.Close() })
	return b
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func take(r io.Reader, n int) string {
	data := make([]byte, n)
	must(io.ReadFull(r, data))
	return string(data)
}

func takeString(r io.Reader) string { return take(r, int(must(strconv.ParseUint(take(r, 4), 16, 16)))) }

// request sends each request in turn, and returns the text of the first refusal.
func (b bench) request(requests ...string) (net.Conn, string) {
	conn := must(b.server.Dial(b.t.Context()))
	b.t.Cleanup(func() { conn.Close() })
	for _, request := range requests {
		fmt.Fprintf(conn, "%04x%s", len(request), request)
		if take(conn, 4) == "FAIL" {
			return conn, "FAIL " + takeString(conn)
		}
	}
	return conn, ""
}

func (b bench) host(request string) string {
	conn, refusal := b.request(request)
	if refusal != "" {
		return refusal
	}
	return takeString(conn)
}

func (b bench) open(service string) net.Conn {
	b.t.Helper()
	conn, refusal := b.request("host:transport-any", service)
	if refusal != "" {
		b.t.Fatalf("%s: %s", service, refusal)
	}
	return conn
}

func (b bench) exec(line string) string { return string(must(io.ReadAll(b.open("exec:" + line)))) }

// shell returns -1 as the exit code if the link broke first.
func (b bench) shell(line string) (stdout, stderr string, code int) {
	var streams [4]string
	for rest := must(io.ReadAll(b.open("shell,v2,raw:" + line))); len(rest) > 0; {
		end := 5 + binary.LittleEndian.Uint32(rest[1:])
		streams[rest[0]] += string(rest[5:end])
		rest = rest[end:]
	}
	if streams[3] == "" {
		return streams[1], streams[2], -1
	}
	return streams[1], streams[2], int(streams[3][0])
}

type node struct {
	Text        string `xml:"text,attr"`
	ID          string `xml:"resource-id,attr"`
	Description string `xml:"content-desc,attr"`
	Bounds      string `xml:"bounds,attr"`
	Nodes       []node `xml:"node"`
}

func (n node) locate(label string) (box image.Rectangle) {
	if n.Text == label || n.Description == label || strings.HasSuffix("/"+n.ID, "/"+label) {
		must(fmt.Sscanf(n.Bounds, "[%d,%d][%d,%d]", &box.Min.X, &box.Min.Y, &box.Max.X, &box.Max.Y))
	}
	for _, child := range n.Nodes {
		if box.Empty() {
			box = child.locate(label)
		}
	}
	return box
}

// find returns the bounds of the node with that text, description or id; they are empty if there is none.
func (b bench) find(label string) image.Rectangle {
	b.t.Helper()
	var root node
	if dump := b.exec("uiautomator dump /dev/tty"); xml.Unmarshal([]byte(dump), &root) != nil {
		b.t.Fatalf("no dump: %s", dump)
	}
	return root.locate(label)
}

func (b bench) tapIn(box image.Rectangle) {
	centre := box.Min.Add(box.Max).Div(2)
	b.exec(fmt.Sprintf("input tap %d %d", centre.X, centre.Y))
}

func (b bench) tap(labels ...string) {
	b.t.Helper()
	for _, label := range labels {
		box := b.find(label)
		if box.Empty() {
			b.t.Fatalf("%q is not on the screen, which says %q", label, b.Texts())
		}
		b.tapIn(box)
	}
}

func (b bench) wantEffects(want ...string) {
	b.t.Helper()
	if got := fmt.Sprint(b.Effects()); got != fmt.Sprint(want) {
		b.t.Errorf("effects are %s, want %s", got, want)
	}
}

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		absent, negated := strings.CutPrefix(part, "NOT ")
		if strings.Contains(got, absent) == negated {
			t.Errorf("want %q in:\n%.1500q", part, got)
		}
	}
}
