package adb

import (
	"bytes"
	"context"
	"io"
	"net"
	"testing"

	"github.com/tapgate/tapgate/adb/internal/wire"
	"github.com/tapgate/tapgate/adb/sim"
	"github.com/tapgate/tapgate/internal/testkit/testenv"
)

func listen(t *testing.T) net.Listener {
	t.Helper()
	l := must(new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0"))(t)
	t.Cleanup(func() { _ = l.Close() })
	return l
}

// killServer returns once the server has gone.
func killServer(ctx context.Context, c *Client) {
	if conn, err := c.connect(ctx); err == nil {
		defer conn.Close()
		_ = wire.Request(conn, "host:kill", wire.MaxRequest)
		_, _ = io.Copy(io.Discard, conn)
	}
}

func TestThroughTheRealServer(t *testing.T) {
	testenv.Program(t, "adb")
	// The server keeps to itself: its own key, no discovery, no emulator ports, no USB phone.
	t.Setenv("HOME", t.TempDir())
	t.Setenv("TMPDIR", t.TempDir())
	t.Setenv("ADB_MDNS", "0")
	t.Setenv("ADB_EMU", "0")
	t.Setenv("ADB_USB", "0")
	t.Setenv("ADB_LOCAL_TRANSPORT_MAX_PORT", "0")
	free := listen(t)
	check(t, free.Close())
	tunnel, ctx := NewClient(Options{Address: free.Addr().String()}), t.Context()
	t.Cleanup(func() { killServer(context.WithoutCancel(ctx), tunnel) })
	_, err := tunnel.Devices(ctx) // a server started here would keep the tunnel from coming back
	wantError(t, err, ErrNoServer)
	t.Setenv("ADB_SERVER_SOCKET", "tcp:"+free.Addr().String())
	client := NewClient(Options{Address: free.Addr().String()})

	phone, adbd := sim.NewPhone(small), listen(t)
	go phone.ServeADBD(adbd)                       //nolint:errcheck // it ends with the listener
	equal(t, len(must(client.Devices(ctx))(t)), 0) // which starts the server
	next := track(t, client)
	attach := func() *bench {
		equal(t, must(client.Connect(ctx, adbd.Addr().String()))(t), adbd.Addr().String())
		return &bench{Rig: Stock(client.Device(next(1).entries[0])), phone: phone}
	}

	b := attach().openChat(t)
	check(t, b.typeIn(ctx, "it's 100%s real\n"))
	equal(t, b.sent(), []string{"it's 100%s real"})
	look := b.look(t)
	equal(t, []any{look.State.App, look.TreeErr, look.PictureErr}, []any{sim.MessagesPackage, nil, nil})
	equal(t, must(b.Device.Shell(ctx, "cat; echo err >&2; exit 3"))(t), Output{Stderr: "err\n", ExitCode: 3})

	var pulled bytes.Buffer
	check(t, b.Device.Push(ctx, upload(binary), aFile, false))
	check(t, b.Device.Pull(ctx, aFile, &pulled, nil))
	equal(t, pulled.String() == binary, true)
	check(t, b.Device.Install(ctx, upload(string(sim.APK("com.example.new", "1.0")))))

	phone.Forget()
	phone.OnInput(func(sim.Input) { killServer(ctx, client) })
	wantError(t, b.Send(ctx, tapInput), ErrCutOff)
	phone.OnInput(nil)
	next(-1)
	next(0) // Track has started a new server
	check(t, attach().Send(ctx, tapInput))
	equal(t, len(phone.Inputs()), 2)
}
