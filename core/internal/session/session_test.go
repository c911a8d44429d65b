package session_test

import (
	"testing"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
	"github.com/tapgate/tapgate/core/internal/session"
	"pgregory.net/rapid"
)

// Whatever a client calls itself and its connection, its key names it and nobody else.
func TestAKeyNamesOneCaller(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		c := session.Caller{Peer: door.Peer{
			Name: rapid.String().Draw(t, "name"), Connection: rapid.String().Draw(t, "connection"),
			Channel: rapid.SampledFrom([]core.Channel{core.Stdio, core.HTTP, core.CLI}).Draw(t, "channel"),
		}}
		if back, ok := session.Parse(c.Key()); !ok || back != c {
			t.Fatalf("%s is read as %+v", c.Key(), back)
		}
		again := c
		again.Connection += "2"
		if shared := again.Session() == c.Session(); shared != (c.Channel == core.CLI) {
			t.Fatalf("two connections over %s share a session: %v", c.Channel, shared)
		}
	})
}
