package wire

import (
	"bytes"
	"errors"
	"io"
	"io/fs"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"
)

// peer answers with a fixed reply, and keeps what it was sent.
type peer struct {
	io.Reader
	sent bytes.Buffer
}

func (p *peer) Write(b []byte) (int, error) { return p.sent.Write(b) }

func replying(reply string) *peer {
	return &peer{Reader: iotest.OneByteReader(strings.NewReader(reply))}
}

func counted(id, data string) string {
	return string(le.AppendUint32([]byte(id), uint32(len(data)))) + data
}

func TestRequest(t *testing.T) {
	tests := []struct {
		name, request, reply, sent string
		want                       error
	}{
		{"accepted", "host:x", "OKAY", "0006host:x", nil},
		{"refused", "host:x", "FAIL0006closed", "0006host:x", Refusal("closed")},
		{"hung up", "host:x", "OK", "0006host:x", io.ErrUnexpectedEOF},
		{"too long to send", "host:toolong", "OKAY", "", ErrBadRequest},
		{"a NUL would cut it short", "a\x00b", "OKAY", "", ErrBadRequest},
	}
	for _, tt := range tests {
		t.Run(tt.name, func(t *testing.T) {
			p := replying(tt.reply)
			if err := Request(p, tt.request, 10); !errors.Is(err, tt.want) || p.sent.String() != tt.sent {
				t.Errorf("sent %q with error %v, want %q and %v", &p.sent, err, tt.sent, tt.want)
			}
		})
	}
}

func TestShellPartsTheStreams(t *testing.T) {
	packets := counted("\x01", "out") + counted("\x02", "err") + counted("\x01", "") + counted("\x01", "put") + counted("\x03", "\x07")
	var stderr strings.Builder
	p := Shell(replying(packets), &stderr)
	out, err := io.ReadAll(p)
	if string(out) != "output" || stderr.String() != "err" || p.ExitCode() != 7 || err != nil {
		t.Errorf("got %q, %q, exit %d, %v", out, &stderr, p.ExitCode(), err)
	}
	for cut := range len(packets) {
		if _, err := io.ReadAll(Shell(replying(packets[:cut]), io.Discard)); !errors.Is(err, io.ErrUnexpectedEOF) {
			t.Errorf("cut after %d bytes: error %v, want an unexpected end", cut, err)
		}
	}
}

func TestMarkedKeepsEveryByte(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		pieces := rapid.SliceOf(rapid.OneOf(rapid.String(), rapid.SampledFrom([]string{exitMark, ":tap", "0\n", "\r\n"})))
		output := strings.Join(pieces.Draw(t, "output"), "")
		var r io.Reader = strings.NewReader(output + exitMark + "137\n")
		if rapid.Bool().Draw(t, "trickle") {
			r = iotest.OneByteReader(r)
		}
		p := Marked(r)
		if got, err := io.ReadAll(p); string(got) != output || p.ExitCode() != 137 || err != nil {
			t.Fatalf("got %q, exit %d, %v", got, p.ExitCode(), err)
		}
	})
}

func TestMarkedWithoutItsMarkIsBroken(t *testing.T) {
	if got, err := io.ReadAll(Marked(replying("half:"))); string(got) != "half:" || !errors.Is(err, io.ErrUnexpectedEOF) {
		t.Errorf("got %q, %v", got, err)
	}
}

func TestStatPastFourGiB(t *testing.T) {
	record := append([]byte("STA2"), make([]byte, 68)...)
	le.PutUint32(record[24:], 0o100644)
	le.PutUint64(record[40:], 5<<30)
	if file, err := (Sync{ReadWriter: replying(string(record)), StatV2: true}).Stat("/a"); file.Size != 5<<30 || file.Dir || err != nil {
		t.Errorf("got %+v, %v", file, err)
	}
	if _, err := (Sync{ReadWriter: replying("STAT" + strings.Repeat("\x00", 12))}).Stat("/a"); !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("all zeros: error %v, want fs.ErrNotExist", err)
	}
}

func FuzzReplies(f *testing.F) {
	for _, seed := range []string{
		"OKAY00040029", "FAIL0006closed", counted("\x01", "x") + counted("\x03", "\x00"), "x" + exitMark + "0\n",
		counted("DATA", "x") + counted("DONE", ""), counted("FAIL", "open failed"), "DATA\xff\xff\xff\xff",
		"DENT" + strings.Repeat("\x00", 12) + "\xff\xff\xff\x7f",
	} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, reply string) {
		var out bytes.Buffer
		within := func(what string) {
			if out.Len() > len(reply) {
				t.Errorf("%s made %d bytes of %d", what, out.Len(), len(reply))
			}
			out.Reset()
		}
		if p := replying(reply); Request(p, "host:version", MaxRequest) == nil {
			_, _ = ReadString(p)
		}
		_, _ = io.Copy(&out, Shell(replying(reply), io.Discard))
		within("Shell")
		_, _ = io.Copy(&out, Marked(replying(reply)))
		within("Marked")
		_ = Sync{ReadWriter: replying(reply)}.Receive("/a", &out)
		within("Receive")
		for _, v2 := range []bool{false, true} {
			_, _ = Sync{replying(reply), v2, v2}.Stat("/a")
			_, _ = Sync{replying(reply), v2, v2}.List("/a")
		}
	})
}
