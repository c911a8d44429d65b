package notes

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"sync/atomic"

	"github.com/tapgate/tapgate/core"
)

// Diary is a plugin that only listens. It writes a line for each event to
// diary.log in its own folder, for a person to follow with tail.
type Diary struct{ log atomic.Pointer[slog.Logger] }

var _ interface {
	core.ServiceOwner
	core.Subscriber
} = (*Diary)(nil)

// NewDiary returns the plugin.
func NewDiary() *Diary { return &Diary{} }

// Info names no dependency: an event that nobody emits just never comes.
func (*Diary) Info() core.Info {
	return core.Info{Name: "diary", Description: "Writes what happens to a file", Priority: 10}
}

// Capabilities are none.
func (*Diary) Capabilities() []core.Capability { return nil }

// Services keep the file open for as long as the plugin runs.
func (d *Diary) Services() []core.Service {
	return []core.Service{core.NewService("file", d.open, func(_ context.Context, file *os.File) error { return file.Close() })}
}

func (d *Diary) open(_ context.Context, r core.Resources) (*os.File, error) {
	file, err := os.OpenFile(filepath.Join(r.Dir, "diary.log"), os.O_WRONLY|os.O_CREATE|os.O_APPEND, 0o600)
	d.log.Store(slog.New(slog.NewTextHandler(file, nil))) // it quotes what agents wrote
	return file, err
}

// Subscriptions take the runtime's events and another plugin's alike.
func (d *Diary) Subscriptions() (all []core.Subscription) {
	for _, kind := range []core.EventKind{
		Added, core.RequestDecided, core.RequestStarted, core.DevicesChanged, core.MessageReceived, core.MessageSent,
	} {
		all = append(all, core.Subscription{Kind: kind, Handle: d.write})
	}
	return all
}

func (d *Diary) write(ctx context.Context, e core.Event) error {
	text := e.Text
	switch note, noted := e.Data.(Note); {
	case noted:
		text = note.Text
	case e.Request != nil:
		text = fmt.Sprintf("%s: %s", e.Request.Summary, e.Request.State)
	case e.Kind == core.DevicesChanged:
		text = fmt.Sprint("phones: ", len(e.Devices))
	}
	d.log.Load().InfoContext(ctx, string(e.Kind), "text", text)
	return nil
}
