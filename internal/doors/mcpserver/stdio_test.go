package mcpserver

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"sync/atomic"
	"testing"
	"testing/synctest"

	"github.com/tapgate/tapgate/core"
	"github.com/tapgate/tapgate/core/door"
)

// tallying is a door that answers a status at once, and holds a wait until it is cancelled.
type tallying struct {
	counted
	statuses, waits, cancels atomic.Int64
}

func (*tallying) Skills(context.Context, string) ([]door.Plugin, error) { return nil, nil }

func (a *tallying) PluginStatus(context.Context, string) ([]door.Plugin, error) {
	a.statuses.Add(1)
	return nil, nil
}

func (a *tallying) Wait(ctx context.Context, w door.Waiting, _ func(string)) (door.Outcome, error) {
	if w.Hold < 0 { // it only reads, as at a real door
		return door.Outcome{}, nil
	}
	a.waits.Add(1)
	<-ctx.Done()
	return door.Outcome{}, ctx.Err()
}

func (a *tallying) Cancel(context.Context, string) (core.Request, error) {
	a.cancels.Add(1)
	return core.Request{}, nil
}

// piped is a client that writes lines, and reads only when told to.
type piped struct {
	*tallying
	in      io.Writer
	answers *bufio.Scanner
}

func pipe(t *testing.T) piped {
	serverIn, in := io.Pipe()
	out, serverOut := io.Pipe()
	c := piped{new(tallying), in, bufio.NewScanner(out)}
	go func() {
		_ = Serve(t.Context(), Lines(serverIn, serverOut), Options{Connect: func(string) door.Agent { return c.tallying }})
	}()
	t.Cleanup(func() {
		in.Close()
		out.Close()
	})
	fmt.Fprintln(in, `{"jsonrpc":"2.0","id":0,"method":"initialize","params":{"protocolVersion":"2025-06-18","capabilities":{},"clientInfo":{"name":"a","version":"1"}}}`)
	c.answers.Scan()
	return c
}

func (c piped) call(id int, tool, arguments string) {
	fmt.Fprintf(c.in, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":%q,"arguments":%s}}`+"\n", id, tool, arguments)
}

func (c piped) cancel(id int) {
	fmt.Fprintf(c.in, `{"jsonrpc":"2.0","method":"notifications/cancelled","params":{"requestId":%d}}`+"\n", id)
}

func TestUnreadAnswersDoNotPileUp(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const calls = 2000
		c := pipe(t)
		c.call(-1, "android_request", `{"id":"held"}`)
		for id := range calls {
			c.call(1+id, "android_plugin_status", `{}`)
		}
		c.cancel(calls)
		synctest.Wait()
		if made := c.statuses.Load(); made > maxAtWork {
			t.Fatalf("%d answers were made for a client that reads none", made)
		}
		c.cancel(-1)
		if synctest.Wait(); c.cancels.Load() != 1 {
			t.Error("a held call could not be withdrawn past the backlog")
		}
		for range calls { // all but the one that never started, and the held one
			c.answers.Scan()
		}
		if synctest.Wait(); c.statuses.Load() != calls-1 {
			t.Errorf("%d calls ran, want %d", c.statuses.Load(), calls-1)
		}
	})
}

func TestHeldCallsBlockNoOthers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const held = 3 * maxAtWork
		c := pipe(t)
		for id := range held {
			c.call(1+id, "android_request", fmt.Sprintf(`{"id":"r%d"}`, id))
		}
		c.call(-1, "android_plugin_status", `{}`)
		if c.answers.Scan(); c.waits.Load() != held || c.statuses.Load() != 1 {
			t.Errorf("%d calls are held, and the answer is %s", c.waits.Load(), c.answers.Text())
		}
	})
}
